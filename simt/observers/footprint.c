/* Notes which bytes of global and constant memory a launch touches. With that, the runtime can tell
 * whether the launch races with other work. Inputs are left out, since nothing may write them. */
#include "simt/footprint.h"

#include "simt/machine/access.h"
#include "simt/observers/observers.h"

#include <string.h>

/* Makes room for the words from `first` up to `end`. A set that grows at least doubles, since a
 * kernel extends it a little at a time. */
static void widen(ByteSet *set, uint32_t first, uint32_t end)
{
    const uint32_t length = set->end - set->first;
    if (length > 0) {
        first = first < set->first ? first - MIN(first, length) : set->first;
        end = end > set->end ? end + length : set->end;
    }
    uint64_t *words = g_new0(uint64_t, end - first);
    if (length > 0)
        memcpy(words + (set->first - first), set->words, length * sizeof *words);
    g_free(set->words);
    *set = (ByteSet){ words, first, end };
}

void byte_set_add(ByteSet *set, uint32_t offset, uint32_t size)
{
    const uint32_t stop = offset + size;
    if (size > 0 && (offset / 64 < set->first || (stop + 63) / 64 > set->end))
        widen(set, offset / 64, (stop + 63) / 64);
    while (offset < stop) {
        const uint32_t count = MIN(stop - offset, 64 - offset % 64);
        set->words[offset / 64 - set->first] |= UINT64_MAX >> (64 - count) << offset % 64;
        offset += count;
    }
}

void byte_set_join(ByteSet *set, const ByteSet *other)
{
    if (!other->words)
        return;
    if (!set->words || other->first < set->first || other->end > set->end)
        widen(set, other->first, other->end);
    for (uint32_t w = other->first; w < other->end; w++)
        set->words[w - set->first] |= other->words[w - other->first];
}

bool byte_set_subtract(ByteSet *set, const ByteSet *other)
{
    for (uint32_t w = MAX(set->first, other->first); w < MIN(set->end, other->end); w++)
        set->words[w - set->first] &= ~other->words[w - other->first];
    return byte_set_first_common(set, set) >= 0;
}

int64_t byte_set_first_common(const ByteSet *a, const ByteSet *b)
{
    for (uint32_t w = MAX(a->first, b->first); w < MIN(a->end, b->end); w++) {
        const uint64_t both = a->words[w - a->first] & b->words[w - b->first];
        if (both)
            return (int64_t)w * 64 + __builtin_ctzll(both);
    }
    return -1;
}

static void array_footprint_free(gpointer data)
{
    ArrayFootprint *part = data;
    for (ByteUse use = 0; use < BYTE_USE_COUNT; use++)
        g_free(part->bytes[use].words);
    g_free(part);
}

SimtFootprint *simt_footprint_new(void)
{
    SimtFootprint *footprint = g_new0(SimtFootprint, 1);
    footprint->arrays = g_hash_table_new_full(NULL, NULL, NULL, array_footprint_free);
    return footprint;
}

void simt_footprint_free(SimtFootprint *footprint)
{
    if (footprint)
        g_hash_table_unref(footprint->arrays);
    g_free(footprint);
}

static ArrayFootprint *part_for(SimtFootprint *footprint, Array *array)
{
    ArrayFootprint *part = g_hash_table_lookup(footprint->arrays, array);
    if (!part) {
        part = g_new0(ArrayFootprint, 1);
        part->array = array;
        g_hash_table_insert(footprint->arrays, array, part);
    }
    return part;
}

static ByteSet *set_for(ArrayFootprint *part, ByteUse use, uint32_t line)
{
    if (!part->lines[use] || (line && line < part->lines[use]))
        part->lines[use] = line;
    return &part->bytes[use];
}

ByteSet *simt_footprint_use(SimtFootprint *footprint, Array *array, ByteUse use, uint32_t line)
{
    return set_for(part_for(footprint, array), use, line);
}

typedef struct {
    Observer observer;
    SimtFootprint *own;      /* joined to the launch's only if the pass is kept */
    ArrayFootprint **latest; /* by an Access's index */
    bool is_only_managed;
} FootprintObserver;

static void note_access(const FootprintObserver *self, const Warp *warp, const WarpAccess *made)
{
    const Access *access = made->access;
    const bool is_atomic = access->kind == ACCESS_UPDATE || access->strength > STRENGTH_VOLATILE;
    const ByteUse use = is_atomic                     ? BYTE_ATOMIC
                        : access->kind == ACCESS_READ ? BYTE_READ
                                                      : BYTE_WRITE;
    const bool knows_changes = use == BYTE_WRITE && self->observer.machine->launch->step.is_serial;
    const Pattern *pattern = made->pattern;
    ArrayFootprint *part = self->latest[access->index];
    if (!part || part->array != made->array)
        part = self->latest[access->index] = part_for(self->own, made->array);
    part->element_size = MAX(part->element_size, access->element_size);
    part->has_volatile_write |= access->kind != ACCESS_READ && (is_atomic || access->strength);
    const bool has_no_gap =
        pattern->size >= 4 && pattern->n_chunks == 1 &&
        4 * (uint32_t)__builtin_popcountll(pattern->chunks->bits) == pattern->span;
    if (!knows_changes && has_no_gap && !access->length) {
        byte_set_add(set_for(part, use, made->instr->line), (uint32_t)made->offset, pattern->span);
        return;
    }
    EACH_ACTIVE_LANE (l, knows_changes || access->length ? pattern->mask : pattern->witnesses) {
        const bool is_same = knows_changes && !(made->changed >> l & 1);
        byte_set_add(set_for(part, is_same ? BYTE_REWRITE : use, made->instr->line),
                     access_lane_offset(made, l), access_lane_size(warp, access, l));
    }
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts,
                        uint32_t count)
{
    const FootprintObserver *self = (FootprintObserver *)observer;
    for (uint32_t i = 0; i < count; i++) {
        const Array *array = parts[i].array;
        if (self->is_only_managed ? array->space == SPACE_MANAGED
                                  : array->space == SPACE_CONSTANT ||
                                        (array->space <= SPACE_MANAGED && !array->is_read_only))
            note_access(self, warp, &parts[i]);
    }
}

void simt_footprint_copy(SimtFootprint *footprint, Array *array, const SimtFootprint *source,
                         const Array *source_array)
{
    const ArrayFootprint *from = g_hash_table_lookup(source->arrays, source_array);
    if (!from)
        return;
    ArrayFootprint *to = part_for(footprint, array);
    for (ByteUse use = 0; use < BYTE_USE_COUNT; use++)
        byte_set_join(set_for(to, use, from->lines[use]), &from->bytes[use]);
    to->element_size = MAX(to->element_size, from->element_size);
    to->has_volatile_write |= from->has_volatile_write;
}

static void finish(Observer *observer)
{
    const Launch *launch = observer->machine->launch;
    SimtFootprint *own = ((FootprintObserver *)observer)->own;
    GHashTableIter iter;
    gpointer array = NULL;
    g_hash_table_iter_init(&iter, own->arrays);
    while (!launch->is_abandoned && g_hash_table_iter_next(&iter, &array, NULL))
        simt_footprint_copy(launch->step.footprint, array, own, array);
    simt_footprint_free(own);
    g_free(((FootprintObserver *)observer)->latest);
}

void footprint_attach(Machine *machine)
{
    static const ObserverOps ops = { .accesses = on_accesses, .finish = finish };
    if (!machine->launch->step.footprint)
        return;
    FootprintObserver *self = machine_attach(machine, &ops, sizeof *self);
    self->own = simt_footprint_new();
    self->latest = g_new0(ArrayFootprint *, machine->code->accesses->len);
    self->is_only_managed = machine->launch->step.footprint->is_only_managed;
}
