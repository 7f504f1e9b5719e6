/* What one access by a warp asks of memory. A kernel repeats a few shapes at many addresses. */
#pragma once

#include "timing/lower.h"

/* The part of an access that lies in one line of 128 bytes. */
typedef struct {
    int32_t line;    /* counted from the line of the first active lane */
    uint8_t sectors; /* a bit for each */
    uint8_t bytes;
    uint8_t passes; /* of an atomic: sectors sent, since lanes at one address must take turns */
} LinePiece;

typedef struct {
    uint8_t space; /* a Space; managed memory counts as global */
    uint8_t n_pieces, n_sectors;
    uint8_t least_sectors;   /* that could hold the bytes it moves */
    uint8_t cycles;          /* for which it occupies L1 */
    uint8_t least_cycles;    /* without conflicts between banks or tags */
    uint8_t most_at_address; /* lanes */
    uint32_t first_piece;
} AccessShape;

/* The shape of an access in which no lane takes part. */
enum { IDLE_SHAPE = 0 };

/* The addresses of the lanes, as distances from the first active lane's; 0 for the inactive. */
typedef struct {
    Lanes delta;
    uint32_t mask;
    uint32_t site;
    uint32_t start; /* where the first active lane lies in its line */
    Space space;
} ShapeKey;

typedef struct {
    GArray *shapes, *pieces;
    ShapeKey *keys; /* of recent shapes, by hash */
    uint32_t *found;
} ShapeTable;

void shapes_init(ShapeTable *table);
void shapes_clear(ShapeTable *table);
uint32_t shapes_find(ShapeTable *table, const ShapeKey *key, const AccessSite *site);

static inline const AccessShape *shape_at(const ShapeTable *table, uint32_t index)
{
    return &g_array_index(table->shapes, AccessShape, index);
}

static inline const LinePiece *shape_pieces(const ShapeTable *table, const AccessShape *shape)
{
    return &g_array_index(table->pieces, LinePiece, shape->first_piece);
}

static inline uint32_t sector_count(uint32_t sectors)
{
    return (uint32_t)(UINT64_C(0x4332322132212110) >> 4 * sectors & 15);
}
