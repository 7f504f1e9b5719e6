/* What the matrix instructions keep in the private fields of matrix.h. */
#pragma once

#include "simt/alu/matrix.h"
#include "simt/alu/types.h"
#include "simt/isa.h"

/* A fragment is made of tiles. In each, the 8 groups of 4 lanes take 8 rows, and a group's lanes
 * take runs of 1, 2 or 4 elements along its row; if transposed, columns. Each bit of a tile's
 * number doubles the area covered, across the groups or along the runs. Tiles past the edge of the
 * matrix wrap round and repeat it. */
enum {
    LAYOUT_ACROSS = 7, /* bit i: the direction of bit i of the tile's number */
    LAYOUT_RUN_2 = 8,
    LAYOUT_RUN_4 = 16,
    LAYOUT_TRANSPOSED = 32,
};

typedef union {
    struct {
        uint32_t a : 5, b : 5, c : 5, d : 5; /* each a Type */
        uint32_t satfinite : 1;
        uint32_t block : 6; /* products that are added up before each rounding */
        uint32_t isa : 2;
    };
    uint32_t flags;
} MatrixFlags;

typedef struct {
    unsigned row, column;
} MatrixPlace;

/* An element's place is the sum of these two: one for the lane, one for its number in the lane. */
static inline MatrixPlace fragment_lane_place(const MatrixFragment *fragment, unsigned lane)
{
    unsigned across = lane / 4, along = lane % 4 << (fragment->layout / LAYOUT_RUN_2 & 3);
    return fragment->layout & LAYOUT_TRANSPOSED ? (MatrixPlace){ along, across }
                                                : (MatrixPlace){ across, along };
}

static inline MatrixPlace fragment_element_place(const MatrixFragment *fragment, unsigned element)
{
    unsigned run = 1U << (fragment->layout / LAYOUT_RUN_2 & 3), tile = element / run;
    unsigned place[] = { element % run, 0 }, covered[] = { 4 * run, 8 };
    for (unsigned bit = 0; bit < 3; bit++) {
        unsigned across = fragment->layout >> bit & 1;
        place[across] += (tile >> bit & 1) * covered[across];
        covered[across] *= 2;
    }
    bool transposed = fragment->layout & LAYOUT_TRANSPOSED;
    return (MatrixPlace){ place[!transposed] & (fragment->rows - 1U),
                          place[transposed] & (fragment->columns - 1U) };
}

/* Each build's matrix_multiply. */
typedef void MatrixProduct(const MatrixOp *op, Lanes *d, const Lanes *a, const Lanes *b,
                           const Lanes *c);
MatrixProduct ISA_EACH(matrix_product);
