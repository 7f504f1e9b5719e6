#include "grader/lab/problem/reference.h"

#include <math.h>
#include <string.h>

void ISA_NAME(panel_product)(const double *row, const double *panel, size_t depth, double *sums,
                             double *magnitudes)
{
    double sum[PANEL_WIDTH] = { 0 }, magnitude[PANEL_WIDTH] = { 0 };
    for (size_t k = 0; k < depth; k++)
        for (size_t j = 0; j < PANEL_WIDTH; j++) {
            const double term = row[k] * panel[k * PANEL_WIDTH + j];
            sum[j] += term;
            magnitude[j] += fabs(term);
        }
    memcpy(sums, sum, sizeof sum);
    memcpy(magnitudes, magnitude, sizeof magnitude);
}
