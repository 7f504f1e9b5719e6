#include "timing/shape.h"

#include "simt/machine/paths.h"
#include "simt/machine/pattern.h"

#include <stdlib.h>
#include <string.h>

enum { TABLE_SIZE = 2048, BANKS = 32, TAG_BANKS = 4 };

void shapes_init(ShapeTable *table)
{
    const AccessShape idle = { .space = SPACE_SHARED, .cycles = 1, .least_cycles = 1 };
    table->shapes = g_array_new(FALSE, FALSE, sizeof(AccessShape));
    table->pieces = g_array_sized_new(FALSE, FALSE, sizeof(LinePiece), 1);
    table->keys = lanes_allocate(TABLE_SIZE * sizeof(ShapeKey));
    table->found = g_new0(uint32_t, TABLE_SIZE);
    g_array_append_val(table->shapes, idle);
}

void shapes_clear(ShapeTable *table)
{
    g_array_unref(table->shapes);
    g_array_unref(table->pieces);
    free(table->keys);
    g_free(table->found);
}

/* The addresses of some lanes, from the start of the first active lane's line, in rising order. */
static uint32_t sort_lanes(const ShapeKey *key, uint32_t lanes, int64_t *sorted)
{
    uint32_t count = 0;
    EACH_ACTIVE_LANE (l, lanes & key->mask) {
        const int64_t address = (int64_t)(int32_t)key->delta.lane[l] + key->start;
        uint32_t at = count++;
        for (; at > 0 && sorted[at - 1] > address; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = address;
    }
    return count;
}

static bool lanes_pair_up(const ShapeKey *key, uint32_t partner)
{
    EACH_ACTIVE_LANE (l, key->mask)
        if (key->mask >> (l ^ partner) & 1 && key->delta.lane[l] != key->delta.lane[l ^ partner])
            return false;
    return true;
}

/* The data array serves 128 bytes a cycle, one word from each bank. So a wide access goes a half or
 * a quarter of the warp at a time, or twice as many lanes if they read in pairs. */
static void count_wavefronts(const ShapeKey *key, const AccessSite *site, AccessShape *shape)
{
    const uint32_t size = CLAMP(site->size, 4, 16);
    const uint32_t shift = (uint32_t)__builtin_ctz(size);
    const bool pairs =
        size > 4 && site->kind == ISSUE_LOAD && (lanes_pair_up(key, 1) || lanes_pair_up(key, 2));
    const uint32_t group = LINE_BYTES / size * (1 + pairs);
    const bool shares_words = site->kind != ISSUE_ATOMIC || site->is_increment ||
                              site->is_combined || key->space != SPACE_SHARED;
    for (uint32_t first = 0; first < WARP_SIZE; first += group) {
        int64_t addresses[WARP_SIZE];
        uint8_t wanted[BANKS] = { 0 };
        uint32_t ways = 0;
        const uint32_t count =
            sort_lanes(key, UINT32_MAX >> (WARP_SIZE - group) << first, addresses);
        for (uint32_t i = 0; i < count; i++) {
            uint8_t *bank = &wanted[addresses[i] >> shift & (LINE_BYTES / size - 1)];
            *bank += i == 0 || !shares_words || addresses[i] >> shift != addresses[i - 1] >> shift;
            ways = MAX(ways, *bank);
        }
        shape->cycles += ways;
        shape->least_cycles += ways > 0;
    }
}

static void add_pieces(ShapeTable *table, const int64_t *addresses, uint32_t count,
                       const AccessSite *site, AccessShape *shape)
{
    LinePiece pieces[WARP_SIZE];
    uint32_t bytes = 0;
    uint32_t in_sector = 0; /* the most lanes at one address of the current sector */
    for (uint32_t i = 0, run = 0; i < count; i++) {
        const int32_t line = (int32_t)(addresses[i] >> 7);
        if (i == 0 || pieces[shape->n_pieces - 1].line != line)
            pieces[shape->n_pieces++] = (LinePiece){ .line = line };
        LinePiece *piece = &pieces[shape->n_pieces - 1];
        const uint8_t sector = (uint8_t)(1 << (addresses[i] >> 5 & 3));
        run = i > 0 && addresses[i] == addresses[i - 1] ? run + !site->is_combined : 1;
        const uint32_t added = i == 0 || addresses[i] != addresses[i - 1] ? site->size : 0;
        in_sector = piece->sectors & sector ? in_sector : 0;
        shape->n_sectors += !(piece->sectors & sector);
        piece->sectors |= sector;
        piece->bytes = (uint8_t)MIN(piece->bytes + added, LINE_BYTES);
        piece->passes += run > in_sector;
        in_sector = MAX(in_sector, run);
        shape->most_at_address = MAX(shape->most_at_address, run);
        bytes += added;
    }
    shape->least_sectors = (uint8_t)((bytes + SECTOR_BYTES - 1) / SECTOR_BYTES);
    if (shape->space != SPACE_SHARED)
        g_array_append_vals(table->pieces, pieces, shape->n_pieces);
}

/* The same word of every lane's local memory lies in one line. */
static void add_local_pieces(ShapeTable *table, const ShapeKey *key, const AccessSite *site,
                             AccessShape *shape)
{
    for (uint32_t left = key->mask; left;) {
        const int32_t word = (int32_t)key->delta.lane[first_lane(left)] >> 2;
        LinePiece piece = { .line = word };
        EACH_ACTIVE_LANE (l, left) {
            if ((int32_t)key->delta.lane[l] >> 2 != word)
                continue;
            piece.sectors |= (uint8_t)(1 << l / 8);
            piece.bytes += 4;
            left &= ~(1U << l);
        }
        for (uint32_t w = 0; w < MAX(site->size / 4, 1) && shape->n_pieces < WARP_SIZE; w++) {
            g_array_append_val(table->pieces, piece);
            piece.line++;
            shape->n_pieces++;
            shape->n_sectors += sector_count(piece.sectors);
        }
    }
    shape->cycles = shape->least_cycles = (uint8_t)MAX(site->size / 4, 1);
    shape->least_sectors = LINE_SECTORS * shape->cycles;
}

/* L1 looks up four lines a cycle, if their tags lie in different banks. */
static uint8_t tag_cycles(const LinePiece *pieces, uint32_t count)
{
    uint8_t wanted[TAG_BANKS] = { 0 };
    uint8_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t folded = (uint32_t)(pieces[i].line - pieces[0].line);
        for (uint32_t shift = 16; shift >= 2; shift /= 2)
            folded ^= folded >> shift;
        uint8_t *bank = &wanted[folded % TAG_BANKS];
        ++*bank;
        most = MAX(most, *bank);
    }
    return most;
}

/* The constant cache serves one address at a time. */
static uint8_t count_distinct(const int64_t *addresses, uint32_t count)
{
    uint8_t distinct = 0;
    for (uint32_t i = 0; i < count; i++)
        distinct += i == 0 || addresses[i] != addresses[i - 1];
    return distinct;
}

static uint32_t add_shape(ShapeTable *table, const ShapeKey *key, const AccessSite *site)
{
    AccessShape shape = { .space = key->space, .first_piece = table->pieces->len };
    int64_t addresses[WARP_SIZE];
    const uint32_t count = sort_lanes(key, UINT32_MAX, addresses);
    if (key->space == SPACE_CONSTANT) {
        shape.cycles = count_distinct(addresses, count);
        shape.least_cycles = 1;
    } else if (key->space == SPACE_LOCAL) {
        add_local_pieces(table, key, site, &shape);
    } else {
        count_wavefronts(key, site, &shape);
        add_pieces(table, addresses, count, site, &shape);
    }
    if (key->space == SPACE_SHARED)
        shape.n_pieces = 0;
    const uint8_t for_tags = tag_cycles(shape_pieces(table, &shape), shape.n_pieces);
    shape.cycles = MAX(shape.cycles, for_tags);
    return g_array_append_val(table->shapes, shape)->len - 1;
}

uint32_t shapes_find(ShapeTable *table, const ShapeKey *key, const AccessSite *site)
{
    const uint32_t *delta = key->delta.lane;
    const uint32_t hash =
        (key->mask + key->site * 0x01000193U + key->start * 0x9e37U + delta[1] * 31 +
         delta[10] * 0x3779U + delta[16] * 0x10001U + delta[31] * 257) *
        0x9e3779b1U;
    const uint32_t at = (uint32_t)((uint64_t)hash * TABLE_SIZE >> 32);
    ShapeKey *known = &table->keys[at];
    if (table->found[at] == IDLE_SHAPE || known->site != key->site || known->mask != key->mask ||
        known->start != key->start || known->space != key->space ||
        memcmp(&known->delta, delta, sizeof known->delta) != 0) {
        *known = *key;
        table->found[at] = add_shape(table, key, site);
    }
    return table->found[at];
}
