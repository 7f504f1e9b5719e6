#include "simt/observers/lineage.h"

#include "base/arena.h"
#include "simt/decode/flow.h"
#include "simt/machine/access.h"
#include "simt/machine/exec.h"
#include "simt/observers/observers.h"

#include <string.h>

/* Together these keep a lineage under 125 MiB. */
enum { MAX_NODES = 3 << 20, MAX_SITES = 1 << 19, MAX_FOLLOWED_BYTES = 8 << 20 };

typedef struct {
    Array outline;
    uint32_t *tags;       /* the node of each byte; NULL if there was no room */
    uint32_t first_input; /* the node of its first element, if it is an input; or 0 */
} FollowedArray;

struct LineageStore {
    Arena arena;
    GHashTable *arrays; /* a base address in global memory, to its FollowedArray */
    uint64_t followed_bytes;
};

typedef struct {
    uint32_t byte[4];
} WordTags;

typedef struct {
    uint32_t lanes;  /* those that have any tag; the others' `words` mean nothing */
    WordTags *words; /* NULL until one has */
} SlotTags;

typedef enum {
    EFFECT_NOT_KNOWN_YET,
    EFFECT_DECIDES, /* it gives a predicate */
    EFFECT_COPIES,
    EFFECT_ADDS,
    EFFECT_SUBTRACTS,
    EFFECT_NEGATES,
    EFFECT_MULTIPLIES,
    EFFECT_MULTIPLIES_AND_ADDS,
    EFFECT_DIVIDES,
    EFFECT_OTHER,
} EffectKind;

/* What an instruction does to its operands, and how those without a node are to be read. */
typedef struct {
    EffectKind kind;
    PtxType type;
} Effect;

typedef struct {
    Observer observer;
    Lineage *lineage;
    LineVisits visits;
    SlotTags *slots; /* by warp, then by slot */
    Effect *effects; /* by instruction */
    FollowedArray **shared;
    uint32_t *shared_tags;
    const Warp *warp; /* that runs the present instruction */
    uint32_t site;    /* of its latest node; or 0 */
} LineageObserver;

/* ---- Nodes ---- */

static uint32_t add_site(Lineage *lineage, LineageSite site)
{
    lineage->has_gaps |= lineage->sites->len == MAX_SITES;
    return lineage->has_gaps ? 0 : g_array_append_val(lineage->sites, site)->len - 1;
}

static uint32_t add_node(Lineage *lineage, LineageNode node)
{
    lineage->has_gaps |= lineage->nodes->len == MAX_NODES;
    return lineage->has_gaps ? 0 : g_array_append_val(lineage->nodes, node)->len - 1;
}

/* The nodes of one step share a site, for as long as they concern one array. */
static uint32_t site_for(LineageObserver *self, uint32_t lane, const Array *array, bool is_atomic)
{
    const Machine *machine = self->observer.machine;
    const RunPlace place = visits_place(&self->visits, machine, self->warp, lane);
    const LineageSite *latest = &g_array_index(self->lineage->sites, LineageSite, self->site);
    if (!self->site || latest->place.step != place.step || latest->place.warp != place.warp ||
        (array && (latest->array != array || latest->is_atomic != is_atomic)))
        self->site =
            add_site(self->lineage, (LineageSite){ place, machine->launch->step.grid,
                                                   machine->launch->step.block, array, is_atomic });
    return self->site;
}

static uint32_t make(LineageObserver *self, LineageKind kind, uint32_t lane, uint32_t a, uint32_t b)
{
    const LineageNode node = { kind, (uint8_t)lane, .site = site_for(self, lane, NULL, false),
                               .a = a, .b = b };
    return add_node(self->lineage, node);
}

double lineage_constant(const LineageNode *node)
{
    const uint64_t bits = (uint64_t)node->b << 32 | node->a;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A node, or if that is 0, a number. */
typedef struct {
    uint32_t node;
    double number;
} FlowValue;

static uint32_t as_node(LineageObserver *self, uint32_t lane, FlowValue value)
{
    uint64_t bits;
    memcpy(&bits, &value.number, sizeof bits);
    return value.node ? value.node
                      : make(self, LINEAGE_CONSTANT, lane, (uint32_t)bits, (uint32_t)(bits >> 32));
}

/* Adding zero changes nothing and multiplying by it leaves nothing, so padding makes no nodes. */
static FlowValue combine(LineageObserver *self, LineageKind kind, uint32_t lane, FlowValue a,
                         FlowValue b)
{
    const bool is_sum = kind == LINEAGE_SUM;
    if (!a.node && !b.node)
        return (FlowValue){ 0, is_sum ? a.number + b.number : a.number * b.number };
    const FlowValue plain = a.node ? b : a, other = a.node ? a : b;
    if (!plain.node && plain.number == (is_sum ? 0 : 1))
        return other;
    if (!plain.node && plain.number == 0)
        return plain;
    const uint32_t first = as_node(self, lane, a), second = as_node(self, lane, b);
    return (FlowValue){ make(self, kind, lane, first, second), 0 };
}

static uint32_t mix(LineageObserver *self, uint32_t lane, uint32_t a, uint32_t b)
{
    return a && b && a != b ? make(self, LINEAGE_OTHER, lane, a, b) : MAX(a, b);
}

/* ---- Registers ---- */

static SlotTags *slot_tags(const LineageObserver *self, Slot slot)
{
    return &self->slots[(size_t)self->warp->index * self->observer.machine->code->n_slots + slot];
}

static uint32_t tagged_lanes(const LineageObserver *self, Slot slot, uint32_t words)
{
    return slot < 0 ? 0
                    : slot_tags(self, slot)->lanes | slot_tags(self, slot + (Slot)words - 1)->lanes;
}

static WordTags get_word(const LineageObserver *self, Slot slot, uint32_t lane)
{
    return tagged_lanes(self, slot, 1) >> lane & 1 ? slot_tags(self, slot)->words[lane]
                                                   : (WordTags){ 0 };
}

static void put_word(LineageObserver *self, Slot slot, uint32_t lane, WordTags word)
{
    SlotTags *tags = slot_tags(self, slot);
    tags->lanes &= ~(1U << lane);
    if (!(word.byte[0] | word.byte[1] | word.byte[2] | word.byte[3]))
        return;
    tags->words = tags->words ? tags->words : g_new(WordTags, WARP_SIZE);
    tags->words[lane] = word;
    tags->lanes |= 1U << lane;
}

static void put_value(LineageObserver *self, Slot slot, uint32_t words, uint32_t lane,
                      uint32_t node)
{
    for (Slot w = 0; w < (Slot)words; w++)
        put_word(self, slot + w, lane, (WordTags){ { node, node, node, node } });
}

static void clear_slots(const LineageObserver *self, Slot first, uint32_t count, uint32_t lanes)
{
    for (Slot w = 0; w < (Slot)count; w++)
        slot_tags(self, first + w)->lanes &= ~lanes;
}

static void move_word(LineageObserver *self, Slot to, Slot from, uint32_t lanes)
{
    const uint32_t tagged = tagged_lanes(self, from, 1) & lanes;
    clear_slots(self, to, 1, lanes & ~tagged);
    EACH_ACTIVE_LANE (l, tagged)
        put_word(self, to, l, get_word(self, from, l));
}

static FlowValue operand(LineageObserver *self, Slot slot, uint32_t words, uint32_t lane,
                         const PtxType *type)
{
    uint32_t node = 0, latest = 0;
    for (Slot w = 0; w < (Slot)words; w++) {
        const WordTags word = get_word(self, slot + w, lane);
        for (uint32_t k = 0; k < (type->size == 2 ? 2 : 4); latest = word.byte[k++])
            node = word.byte[k] == latest ? node : mix(self, lane, node, word.byte[k]);
    }
    PtxType read_as = *type;
    read_as.size = words == 2 ? 8 : MIN(type->size, 4);
    return (FlowValue){ node,
                        node ? 0 : ptx_number(&read_as, warp_get(self->warp, slot, words, lane)) };
}

/* ---- Arithmetic ---- */

static PtxType operand_type(const char *mnemonic)
{
    const char *suffix = strrchr(mnemonic, '.');
    suffix = suffix ? suffix + 1 : "";
    const PtxTypeKind kind = g_str_equal(suffix, "bf16") ? PTX_TYPE_BFLOAT
                             : *suffix == 'f'            ? PTX_TYPE_FLOAT
                                                         : PTX_TYPE_SIGNED;
    return (PtxType){ .kind = kind,
                      .size = g_str_has_suffix(suffix, "64")   ? 8
                              : g_str_has_suffix(suffix, "16") ? 2
                                                               : 4 };
}

/* Conversions shift and mask, so such operations pass their operand on. Where that is not all that
 * they do, the sum of the terms will not be the value that was stored, which a reader can check. */
static EffectKind effect_kind(const Instr *instr)
{
    static const struct {
        const char *name;
        EffectKind kind;
    } rows[] = {
        { "setp", EFFECT_DECIDES },
        { "testp", EFFECT_DECIDES },
        { "cvt", EFFECT_COPIES },
        { "shl", EFFECT_COPIES },
        { "and", EFFECT_COPIES },
        { "prmt", EFFECT_COPIES },
        { "add", EFFECT_ADDS },
        { "sub", EFFECT_SUBTRACTS },
        { "neg", EFFECT_NEGATES },
        { "mul", EFFECT_MULTIPLIES },
        { "div", EFFECT_DIVIDES },
        { "fma", EFFECT_MULTIPLIES_AND_ADDS },
        { "mad", EFFECT_MULTIPLIES_AND_ADDS },
    };
    const char *mnemonic = instr->ptx->mnemonic;
    AluOp op;
    if (!alu_find(mnemonic, &op) || op.run != instr->run)
        return EFFECT_COPIES; /* the decoder added it, to widen a result or the like */
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (mnemonic_is(mnemonic, rows[i].name) &&
            (rows[i].kind == EFFECT_DECIDES ||
             !(strstr(mnemonic, "x2") || strstr(mnemonic, ".hi"))))
            return rows[i].kind;
    return EFFECT_OTHER;
}

static const Effect *effect_of(const LineageObserver *self, const Instr *instr)
{
    Effect *effect = &self->effects[instr - self->observer.machine->instrs];
    if (effect->kind == EFFECT_NOT_KNOWN_YET)
        *effect = (Effect){ effect_kind(instr), operand_type(instr->ptx->mnemonic) };
    return effect;
}

static uint32_t compute(LineageObserver *self, const Effect *effect, uint32_t lane,
                        const FlowValue *in)
{
    const FlowValue minus = { 0, -1 };
    switch (effect->kind) {
    case EFFECT_ADDS:
        return combine(self, LINEAGE_SUM, lane, in[0], in[1]).node;
    case EFFECT_SUBTRACTS:
        return combine(self, LINEAGE_SUM, lane, in[0],
                       combine(self, LINEAGE_PRODUCT, lane, in[1], minus))
            .node;
    case EFFECT_NEGATES:
        return combine(self, LINEAGE_PRODUCT, lane, in[0], minus).node;
    case EFFECT_MULTIPLIES:
        return combine(self, LINEAGE_PRODUCT, lane, in[0], in[1]).node;
    case EFFECT_MULTIPLIES_AND_ADDS:
        return combine(self, LINEAGE_SUM, lane, combine(self, LINEAGE_PRODUCT, lane, in[0], in[1]),
                       in[2])
            .node;
    default:
        break;
    }
    if (effect->kind == EFFECT_DIVIDES && !in[1].node && in[1].number != 0 &&
        effect->type.kind == PTX_TYPE_FLOAT)
        return combine(self, LINEAGE_PRODUCT, lane, in[0], (FlowValue){ 0, 1 / in[1].number }).node;
    uint32_t node = 0;
    for (uint32_t i = 0; i < ALU_MAX_SOURCES; i++)
        node = mix(self, lane, node, in[i].node);
    return effect->kind == EFFECT_COPIES || !node ? node : make(self, LINEAGE_OTHER, lane, node, 0);
}

static void follow_arithmetic(LineageObserver *self, const Instr *instr, uint32_t mask)
{
    const Slot sources[ALU_MAX_SOURCES] = { instr->a, instr->b, instr->c, instr->e };
    uint32_t tagged = 0;
    for (uint32_t i = 0; i < ALU_MAX_SOURCES; i++)
        tagged |= tagged_lanes(self, sources[i], 1 + (instr->wide >> i & 1)) & mask;
    const Effect *effect = tagged ? effect_of(self, instr) : NULL;
    tagged = effect && effect->kind != EFFECT_DECIDES ? tagged : 0;
    clear_slots(self, instr->d, instr->words, mask & ~tagged);
    EACH_ACTIVE_LANE (l, tagged) {
        FlowValue in[ALU_MAX_SOURCES] = { { 0 } };
        for (uint32_t i = 0; i < ALU_MAX_SOURCES; i++)
            if (sources[i] != SLOT_ZERO)
                in[i] = operand(self, sources[i], 1 + (instr->wide >> i & 1), l, &effect->type);
        put_value(self, instr->d, instr->words, l, compute(self, effect, l, in));
    }
}

static void follow_select(LineageObserver *self, const Instr *instr, uint32_t mask)
{
    uint32_t chosen = 0;
    EACH_ACTIVE_LANE (l, mask)
        chosen |= (uint32_t)(self->warp->reg[instr->c].lane[l] != 0) << l;
    move_word(self, instr->d, instr->a, chosen);
    move_word(self, instr->d, instr->b, mask & ~chosen);
}

static void follow_field(LineageObserver *self, const Instr *instr, uint32_t mask)
{
    const uint32_t first = (instr->flags & FIELD_SHIFT) / 8;
    const size_t size = (instr->flags & FIELD_HALF ? 2 : 1) * sizeof(uint32_t);
    EACH_ACTIVE_LANE (l, mask) {
        const WordTags a = get_word(self, instr->a, l), b = get_word(self, instr->b, l);
        WordTags result = instr->op == OP_INSERT ? a : (WordTags){ 0 };
        if (instr->op == OP_INSERT)
            memcpy(&result.byte[first], b.byte, size);
        else
            memcpy(result.byte, &a.byte[first], size);
        put_word(self, instr->d, l, result);
    }
}

static void follow_shuffle(LineageObserver *self, const Instr *instr, uint32_t mask)
{
    WordTags offered[WARP_SIZE];
    EACH_LANE (l)
        offered[l] = get_word(self, instr->a, l);
    EACH_ACTIVE_LANE (l, mask) {
        const int32_t source =
            shuffle_source(instr->flags & MODE, (int32_t)l, self->warp->reg[instr->b].lane[l],
                           self->warp->reg[instr->c].lane[l]);
        put_word(self, instr->d, l, offered[source < 0 ? l : (uint32_t)source]);
    }
    clear_slots(self, instr->second, 1, mask);
}

static uint32_t fold(LineageObserver *self, const Instr *instr, uint32_t lane, FlowValue total,
                     FlowValue more)
{
    if (strstr(instr->ptx->mnemonic, ".add") && !strstr(instr->ptx->mnemonic, "x2"))
        return combine(self, LINEAGE_SUM, lane, total, more).node;
    const uint32_t node = mix(self, lane, total.node, more.node);
    return node ? make(self, LINEAGE_OTHER, lane, node, 0) : 0;
}

static void follow_reduction(LineageObserver *self, const Instr *instr, uint32_t mask)
{
    const PtxType type = operand_type(instr->ptx->mnemonic);
    FlowValue total = { 0 };
    EACH_ACTIVE_LANE (l, mask)
        total.node = fold(self, instr, l, total, operand(self, instr->a, 1, l, &type));
    EACH_ACTIVE_LANE (l, mask)
        put_value(self, instr->d, 1, l, total.node);
}

/* ---- Memory ---- */

static void add_inputs(Lineage *lineage, FollowedArray *followed)
{
    const uint32_t size = followed->outline.source.element_size;
    const uint32_t site = add_site(lineage, (LineageSite){ .array = &followed->outline });
    followed->first_input = lineage->nodes->len;
    for (uint32_t offset = 0, node = 0; offset < followed->outline.size; offset++) {
        if (offset % size == 0)
            node = add_node(lineage, (LineageNode){ LINEAGE_INPUT, .site = site, .b = offset });
        followed->tags[offset] = node;
    }
    followed->first_input *= !lineage->has_gaps;
}

static FollowedArray *outline_of(Lineage *lineage, const Array *array)
{
    FollowedArray *followed = ARENA_NEW(&lineage->store->arena, FollowedArray, 1);
    followed->outline = array_outline(array);
    PtxSourceName *source = &followed->outline.source;
    source->name = arena_text(&lineage->store->arena, source->name ? source->name : "");
    source->element_size = source->element_size ? source->element_size : 4;
    return followed;
}

static FollowedArray *follow_global(Lineage *lineage, const Array *array)
{
    struct LineageStore *store = lineage->store;
    FollowedArray *followed = g_hash_table_lookup(store->arrays, &array->base);
    if (followed)
        return followed;
    followed = outline_of(lineage, array);
    g_hash_table_insert(store->arrays, &followed->outline.base, followed);
    store->followed_bytes += array->size;
    lineage->has_gaps |=
        store->followed_bytes > MAX_FOLLOWED_BYTES || !array->data || array->space == SPACE_MANAGED;
    if (lineage->has_gaps)
        return followed;
    followed->tags = arena_own(&store->arena, g_new0(uint32_t, array->size + 1), g_free);
    if (!array->symbol && array->size && array->state[0] == STATE_WRITTEN)
        add_inputs(lineage, followed);
    return followed;
}

/* Some bytes of shared or global memory. `tags` is NULL if they are not followed. */
typedef struct {
    uint32_t *tags;
    const Array *outline;
    uint32_t offset;
} TaggedBytes;

static TaggedBytes bytes_of(LineageObserver *self, const Array *array, uint64_t offset,
                            uint32_t size)
{
    if (!array || array->space == SPACE_LOCAL || array->space == SPACE_HOST ||
        offset > array->size || size > array->size - offset)
        return (TaggedBytes){ 0 };
    if (array->space != SPACE_SHARED) {
        FollowedArray *followed = follow_global(self->lineage, array);
        return (TaggedBytes){ followed->tags ? followed->tags + offset : NULL, &followed->outline,
                              (uint32_t)offset };
    }
    FollowedArray **followed = &self->shared[array - self->observer.machine->shared];
    *followed = *followed ? *followed : outline_of(self->lineage, array);
    return (TaggedBytes){ self->shared_tags + array->place + offset, &(*followed)->outline,
                          (uint32_t)offset };
}

static TaggedBytes bytes_at(LineageObserver *self, uint64_t address, uint32_t size)
{
    const Array *array = machine_array_at(self->observer.machine, address);
    return bytes_of(self, array, array ? address - array->base : 0, size);
}

/* A stored value that no input went into comes back without a node. */
static bool carries_input(const Lineage *lineage, uint32_t tag)
{
    const LineageNode *node = lineage_node(lineage, tag);
    return tag && (node->kind != LINEAGE_STORED || node->a);
}

static void load(LineageObserver *self, TaggedBytes from, uint32_t size, uint32_t *tags,
                 uint32_t lane)
{
    for (uint32_t i = 0; i < size; i++) {
        tags[i] = from.tags && carries_input(self->lineage, from.tags[i]) ? from.tags[i] : 0;
        if (tags[i] && (i == 0 || tags[i] != tags[i - 1])) {
            LineageNode *node = &g_array_index(self->lineage->nodes, LineageNode, tags[i]);
            node->reader = site_for(self, lane, NULL, false);
            node->reader_lane = (uint8_t)lane;
        }
    }
}

/* Each run of bytes with one tag gets a node. In global memory so do those with none, so that it is
 * known who stored them. */
static void store(LineageObserver *self, TaggedBytes to, uint32_t size, const uint32_t *tags,
                  uint32_t lane, bool is_atomic)
{
    for (uint32_t i = 0, node = 0; to.tags && i < size; i++) {
        const bool starts = i == 0 || tags[i] != tags[i - 1];
        if (starts && !tags[i] && to.outline->space == SPACE_SHARED)
            node = 0;
        else if (starts)
            node =
                add_node(self->lineage, (LineageNode){ LINEAGE_STORED, (uint8_t)lane, 0,
                                                       site_for(self, lane, to.outline, is_atomic),
                                                       tags[i], to.offset + i, 0 });
        to.tags[i] = node;
    }
}

/* Local memory lies in slots, so its bytes move as a register's do. */
static void move_local(LineageObserver *self, uint32_t at, uint32_t size, uint32_t *tags,
                       uint32_t lane, bool reads)
{
    for (uint32_t i = 0; i < size; i++, at++) {
        WordTags word = get_word(self, (Slot)(at / 4), lane);
        if (reads) {
            tags[i] = word.byte[at % 4];
        } else {
            word.byte[at % 4] = tags[i];
            put_word(self, (Slot)(at / 4), lane, word);
        }
    }
}

static void follow_lane(LineageObserver *self, const WarpAccess *part, uint32_t lane)
{
    const Access *access = part->access;
    const bool reads = access->kind == ACCESS_READ;
    const uint64_t offset = access_lane_offset(part, lane);
    const uint32_t size = access_lane_size(self->warp, access, lane);
    uint32_t tags[ACCESS_MAX_WORDS * 4] = { 0 };
    for (uint32_t w = 0; !reads && w < access->n_words; w++)
        memcpy(&tags[4 * w], get_word(self, access->words[w], lane).byte, sizeof(WordTags));
    if (part->array->space == SPACE_LOCAL)
        move_local(self, part->array->place + (uint32_t)offset, size, tags, lane, reads);
    else if (reads)
        load(self, bytes_of(self, part->array, offset, size), size, tags, lane);
    else
        store(self, bytes_of(self, part->array, offset, size), size, tags, lane, false);
    for (uint32_t w = 0; reads && w < access->n_words; w++) {
        WordTags word;
        memcpy(word.byte, &tags[4 * w], sizeof word);
        put_word(self, access->words[w], lane, word);
    }
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    LineageObserver *self = (LineageObserver *)observer;
    self->warp = warp;
    for (const WarpAccess *part = parts; part < parts + n; part++) {
        const Opcode op = part->instr->op;
        const bool is_plain =
            op == OP_LOAD || op == OP_POLL || op == OP_STORE || op == OP_ASYNC_COPY;
        EACH_ACTIVE_LANE (l, is_plain ? part->pattern->mask : 0)
            follow_lane(self, part, l);
    }
}

/* An array must be met before a write changes it, since it is then that inputs are told apart. */
static void meet_arrays(LineageObserver *self, const Access *access, uint32_t mask)
{
    EACH_ACTIVE_LANE (l, access->is_shared ? 0 : mask)
        bytes_at(self, access_lane_address(self->warp, access, l), 0);
}

static void follow_atomic(LineageObserver *self, const Instr *instr, uint32_t lane)
{
    const Machine *machine = self->observer.machine;
    const Access *access = &machine->accesses[instr->detail];
    const uint64_t address = access_lane_address(self->warp, access, lane);
    const TaggedBytes place = bytes_at(self, address, access->size);
    const PtxType type = operand_type(instr->ptx->mnemonic);
    uint32_t tags[sizeof(uint64_t)] = { 0 };
    uint64_t bits = 0;
    if (!place.tags)
        return;
    load(self, place, 1, tags, lane);
    memcpy(&bits, machine_array_at(machine, address)->data + place.offset, access->size);
    const FlowValue old = { tags[0], ptx_number(&type, bits) };
    const FlowValue given =
        operand(self, instr->mode == ATOMIC_SWAP ? instr->b : instr->a, instr->words, lane, &type);
    const uint32_t node =
        instr->mode == ATOMIC_EXCHANGE ? given.node : fold(self, instr, lane, old, given);
    for (uint32_t i = 0; i < access->size; i++)
        tags[i] = node;
    store(self, place, access->size, tags, lane, true);
    put_value(self, access->words[0], access->n_words, lane, old.node);
}

/* ---- Matrix instructions ---- */

static void follow_tile(LineageObserver *self, const Instr *instr, const MatrixStep *step)
{
    const MatrixFragment *shape = &step->op.moved;
    const uint32_t size = shape->element_bytes, piece = MIN(size, 4);
    const uint32_t row_bytes = (step->op.column_major ? shape->rows : shape->columns) * size;
    const uint64_t start =
        access_lane_address(self->warp, &self->observer.machine->accesses[step->access], 0);
    const uint64_t stride = (uint64_t)self->warp->reg[instr->a].lane[0] * size;
    for (uint32_t l = 0, byte = 0; l < WARP_SIZE; l++) {
        for (uint32_t w = 0; w < shape->n_words; w++) {
            WordTags word = get_word(self, step->d[w], l);
            for (uint32_t k = 0; k < 4; k += piece, byte += piece) {
                const uint32_t at = step->places[byte / size] + byte % size;
                const TaggedBytes place =
                    bytes_at(self, start + at / row_bytes * stride + at % row_bytes, piece);
                if (step->op.kind == MATRIX_LOAD)
                    load(self, place, piece, &word.byte[k], l);
                else
                    store(self, place, piece, &word.byte[k], l, false);
            }
            if (step->op.kind == MATRIX_LOAD)
                put_word(self, step->d[w], l, word);
        }
    }
}

/* The nodes of a fragment's elements, row by row. The caller frees them. */
static uint32_t *gather_matrix(const LineageObserver *self, const MatrixFragment *fragment,
                               const Slot *slots)
{
    uint32_t *nodes = g_new0(uint32_t, (gsize)fragment->rows * fragment->columns);
    for (uint32_t byte = 0; byte < fragment->n_words * 4U; byte += fragment->element_bytes) {
        EACH_ACTIVE_LANE (l, tagged_lanes(self, slots[byte / 4], 1)) {
            unsigned row = 0, column = 0;
            matrix_position(fragment, l, byte, &row, &column);
            nodes[row * fragment->columns + column] =
                get_word(self, slots[byte / 4], l).byte[byte % 4];
        }
    }
    return nodes;
}

/* An element without a node is taken for zero, as padding and a fresh accumulator are. */
static void follow_product(LineageObserver *self, const MatrixStep *step)
{
    const MatrixOp *op = &step->op;
    g_autofree uint32_t *a = gather_matrix(self, &op->a, step->a);
    g_autofree uint32_t *b = gather_matrix(self, &op->b, step->b);
    g_autofree uint32_t *c = gather_matrix(self, &op->c, step->c);
    for (uint32_t byte = 0; byte < op->d.n_words * 4U; byte += op->d.element_bytes) {
        EACH_LANE (l) {
            unsigned row = 0, column = 0;
            matrix_position(&op->d, l, byte, &row, &column);
            FlowValue sum = { c[row * op->c.columns + column], 0 };
            for (uint32_t k = 0; k < op->a.columns; k++) {
                const FlowValue left = { a[row * op->a.columns + k], 0 };
                const FlowValue right = { b[k * op->b.columns + column], 0 };
                sum = combine(self, LINEAGE_SUM, l, sum,
                              combine(self, LINEAGE_PRODUCT, l, left, right));
            }
            for (uint32_t at = byte; at < byte + op->d.element_bytes; at++) {
                WordTags word = get_word(self, step->d[at / 4], l);
                word.byte[at % 4] = sum.node;
                put_word(self, step->d[at / 4], l, word);
            }
        }
    }
}

/* In ldmatrix, lane 8m + r has the address of row r of matrix m. */
static void follow_rows(LineageObserver *self, const Instr *instr, const MatrixStep *step)
{
    const Access *access = &self->observer.machine->accesses[step->access];
    const bool is_transposed = instr->flags & TRANSPOSED;
    for (uint32_t m = 0; m < (instr->flags & MODE); m++) {
        EACH_LANE (l) {
            WordTags word;
            for (uint32_t half = 0; half < 2; half++) {
                const uint32_t along = l % 4 * 2 + half, across = l / 4;
                const uint64_t row = access_lane_address(self->warp, access,
                                                         8 * m + (is_transposed ? along : across));
                load(self, bytes_at(self, row + 2 * (is_transposed ? across : along), 2), 2,
                     &word.byte[2 * half], l);
            }
            put_word(self, step->d[m], l, word);
        }
    }
}

static void follow_matrix(LineageObserver *self, const Instr *instr, uint32_t mask)
{
    const MatrixStep *step =
        &g_array_index(self->observer.machine->code->matrix_steps, MatrixStep, instr->detail);
    if (mask != UINT32_MAX || instr->op == OP_TRANSPOSE)
        self->lineage->has_gaps = true;
    else if (instr->op == OP_LOAD_MATRIX)
        follow_rows(self, instr, step);
    else if (step->op.kind == MATRIX_MULTIPLY)
        follow_product(self, step);
    else
        follow_tile(self, instr, step);
}

/* ---- The observer ---- */

static void on_instruction(Observer *observer, const Warp *warp, const Instr *instr)
{
    LineageObserver *self = (LineageObserver *)observer;
    const Access *accesses = observer->machine->accesses;
    const uint32_t mask = warp->paths.mask;
    self->warp = warp;
    switch (self->lineage->has_gaps ? OP_JUMP : instr->op) {
    case OP_ALU:
        follow_arithmetic(self, instr, mask);
        break;
    case OP_MOVE:
        for (Slot w = 0; w < instr->words; w++)
            move_word(self, instr->d + w, instr->a + w, mask);
        break;
    case OP_SELECT:
        follow_select(self, instr, mask);
        break;
    case OP_EXTRACT:
    case OP_INSERT:
        follow_field(self, instr, mask);
        break;
    case OP_SHUFFLE:
        follow_shuffle(self, instr, mask);
        break;
    case OP_REDUCE:
        follow_reduction(self, instr, mask);
        break;
    case OP_ATOMIC:
        EACH_ACTIVE_LANE (l, mask)
            follow_atomic(self, instr, l);
        break;
    case OP_MATRIX:
    case OP_LOAD_MATRIX:
    case OP_TRANSPOSE:
        follow_matrix(self, instr, mask);
        break;
    case OP_STORE:
        meet_arrays(self, &accesses[instr->detail], mask);
        break;
    case OP_ASYNC_COPY: /* a lane that reads nothing writes zeros */
        clear_slots(self, accesses[instr->detail].words[0], accesses[instr->detail].n_words, mask);
        break;
    case OP_UNSET:
        clear_slots(self, instr->d, instr->flags, mask);
        break;
    case OP_RECURSE:
        self->lineage->has_gaps = true;
        break;
    default:
        clear_slots(self, instr->d, instr->op == OP_CLOCK ? 2 : 1, mask);
        clear_slots(self, instr->second, 1, mask);
    }
}

static void on_line(Observer *observer, const Warp *warp, const Instr *instr)
{
    visits_note(&((LineageObserver *)observer)->visits, warp, instr);
}

static void on_block_start(Observer *observer)
{
    LineageObserver *self = (LineageObserver *)observer;
    visits_reset(&self->visits, observer->machine);
    memset(self->shared_tags, 0, observer->machine->shared_bytes * sizeof *self->shared_tags);
    self->site = 0;
}

static void on_finish(Observer *observer)
{
    LineageObserver *self = (LineageObserver *)observer;
    const Machine *machine = observer->machine;
    for (size_t i = 0; i < (size_t)machine->launch->n_warps * machine->code->n_slots; i++)
        g_free(self->slots[i].words);
    g_free(self->slots);
    g_free(self->effects);
    g_free(self->shared);
    g_free(self->shared_tags);
}

static void attach(SimtWatcher *watcher, Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .line = on_line,
        .instruction = on_instruction,
        .accesses = on_accesses,
        .finish = on_finish,
    };
    LineageObserver *self = machine_attach(machine, &ops, sizeof *self);
    self->lineage = (Lineage *)watcher;
    self->slots = g_new0(SlotTags, (gsize)machine->launch->n_warps * machine->code->n_slots);
    self->effects = g_new0(Effect, machine->code->instrs->len);
    self->shared = g_new0(FollowedArray *, machine->n_shared);
    self->shared_tags = g_new0(uint32_t, machine->shared_bytes + 1);
    machine->announces_instructions = true;
}

static bool is_on_device(const Array *array)
{
    return array && array->space != SPACE_HOST && array->space != SPACE_LOCAL;
}

/* A copy within the device keeps the nodes, and so who stored the values first. */
static void on_transfer(SimtWatcher *watcher, const SimtTransfer *transfer)
{
    Lineage *lineage = (Lineage *)watcher;
    const FollowedArray *from =
        is_on_device(transfer->from) ? follow_global(lineage, transfer->from) : NULL;
    FollowedArray *to = is_on_device(transfer->to) ? follow_global(lineage, transfer->to) : NULL;
    for (uint64_t i = 0; !to && from && from->tags && i < transfer->size; i++)
        lineage->has_gaps |= carries_input(lineage, from->tags[transfer->from_offset + i]);
    if (!to || lineage->has_gaps)
        return;
    uint32_t *tags = to->tags + transfer->to_offset;
    if (from) {
        memmove(tags, from->tags + transfer->from_offset, transfer->size * sizeof *tags);
        return;
    }
    const LineageSite site = { .place.line = transfer->line, .array = &to->outline };
    const uint32_t node =
        add_node(lineage, (LineageNode){ LINEAGE_STORED, .site = add_site(lineage, site),
                                         .b = (uint32_t)transfer->to_offset });
    for (uint64_t i = 0; i < transfer->size; i++)
        tags[i] = node;
}

static const FollowedArray *followed_at(const Lineage *lineage, uint64_t base, uint64_t offset)
{
    const FollowedArray *followed = g_hash_table_lookup(lineage->store->arrays, &base);
    return followed && followed->tags && offset < followed->outline.size ? followed : NULL;
}

uint32_t lineage_result(const Lineage *lineage, uint64_t base, uint64_t offset)
{
    const FollowedArray *followed = followed_at(lineage, base, offset);
    return followed ? followed->tags[offset] : 0;
}

const Array *lineage_array_at(const Lineage *lineage, uint64_t address)
{
    GHashTableIter iter;
    gpointer followed = NULL;
    g_hash_table_iter_init(&iter, lineage->store->arrays);
    while (g_hash_table_iter_next(&iter, NULL, &followed)) {
        const Array *outline = &((const FollowedArray *)followed)->outline;
        if (address - outline->base < outline->size)
            return outline;
    }
    return NULL;
}

uint32_t lineage_input(const Lineage *lineage, uint64_t address)
{
    const Array *array = lineage_array_at(lineage, address);
    const FollowedArray *followed = array ? followed_at(lineage, array->base, 0) : NULL;
    if (!followed || !followed->first_input)
        return 0;
    return followed->first_input + (uint32_t)((address - array->base) / array->source.element_size);
}

Lineage *lineage_new(void)
{
    Lineage *lineage = g_new(Lineage, 1);
    *lineage = (Lineage){
        .watcher = { attach, on_transfer },
        .nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LineageNode)), 1),
        .sites = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LineageSite)), 1),
        .store = g_new0(struct LineageStore, 1),
    };
    lineage->store->arrays = g_hash_table_new(array_base_hash, g_int64_equal);
    return lineage;
}

void lineage_free(Lineage *lineage)
{
    if (!lineage)
        return;
    g_array_unref(lineage->nodes);
    g_array_unref(lineage->sites);
    g_hash_table_unref(lineage->store->arrays);
    arena_clear(&lineage->store->arena);
    g_free(lineage->store);
    g_free(lineage);
}
