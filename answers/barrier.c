#include "answers/barrier.h"

BarrierWait barrier_solve(const double *times, guint count)
{
    BarrierWait result = { 0 };
    for (guint i = 0; i < count; i++)
        result.last = MAX(result.last, times[i]);
    for (guint i = 0; i < count; i++) {
        result.busy += times[i];
        result.waiting += result.last - times[i];
    }
    if (result.last > 0)
        result.share = result.waiting / (result.last * count);
    return result;
}
