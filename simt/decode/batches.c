/* Sorts a kernel's global loads into batches: the loads that can be in flight together.
 *
 * A warp does not stop at a load, but at the first use of its result. So it waits once for each
 * batch, and batches are numbered in the order of those waits. A load joins the earliest batch that
 * it can. It must come after the batch that gives its address or decides whether it runs, and after
 * any batch that a store needs, if that store comes earlier and may be to the same place. Within a
 * region (regions.h) nothing else holds it back, since the assembler moves loads up. It does not
 * pass the start of its region or a barrier, so it also follows each batch that was used before
 * those. No batch reaches into or out of a loop. */
#include "simt/decode/decoder.h"
#include "simt/decode/instr.h"
#include "simt/decode/regions.h"

/* The stores to global memory that a later load might have to stay behind. */
typedef struct {
    uint32_t batch;     /* the latest that they wait for; 0 if none does */
    const Access *like; /* they all use its address register; NULL if they do not */
    int64_t low, high;  /* the offsets from that register between which they lie */
} PendingStores;

typedef struct {
    Code *code;
    GArray *slots;     /* room for instr_slots */
    uint32_t *batches; /* by slot: the latest batch that its value depends on */
    uint32_t used;     /* the latest batch that an instruction has waited for */
    uint32_t floor;    /* no load can join this batch, or an earlier one */
    uint32_t guard;    /* the batch that decides whether the instructions before `guard_end` run */
    uint32_t guard_end;
    uint32_t in_shared; /* the latest batch that has been stored to shared or local memory */
    PendingStores stores;
} Batcher;

static uint32_t latest_batch(const Batcher *batcher, const Instr *instr, SlotRole role)
{
    const GArray *slots = instr_slots(batcher->code, instr, role, batcher->slots);
    uint32_t latest = 0;
    for (guint i = 0; i < slots->len; i++) {
        const Slot slot = g_array_index(slots, Slot, i);
        latest = MAX(latest, slot < 0 ? 0 : batcher->batches[slot]);
    }
    return latest;
}

/* Both sides of a branch may write one register, so it keeps the later of their batches. */
static void set_results(const Batcher *batcher, const Instr *instr, uint32_t batch)
{
    const GArray *slots = instr_slots(batcher->code, instr, SLOTS_RESULTS, batcher->slots);
    for (guint i = 0; i < slots->len; i++) {
        const Slot slot = g_array_index(slots, Slot, i);
        if (slot >= SLOT_SCRATCH)
            batcher->batches[slot] =
                slot_is_temporary(slot) ? batch : MAX(batcher->batches[slot], batch);
    }
}

static void add_store(PendingStores *stores, const Access *access, uint32_t batch)
{
    if (stores->batch == 0)
        *stores = (PendingStores){ 0, access, access->offset, access->offset };
    if (stores->like && stores->like->pattern != access->pattern)
        stores->like = NULL;
    stores->batch = MAX(stores->batch, batch);
    stores->low = MIN(stores->low, access->offset);
    stores->high = MAX(stores->high, access->offset + access->size);
}

/* A load through a `const __restrict__` pointer is marked .nc, and no store can concern it. */
static uint32_t batch_of_stores(const PendingStores *stores, const Instr *instr, const Access *load)
{
    const bool is_apart =
        stores->like && stores->like->pattern == load->pattern &&
        (load->offset >= stores->high || load->offset + load->size <= stores->low);
    return is_apart || instr_has(instr, "nc") ? 0 : stores->batch;
}

static uint32_t add_load(Batcher *batcher, const Instr *instr, const Access *load, uint32_t needed)
{
    const uint32_t behind = MAX(batcher->floor, batch_of_stores(&batcher->stores, instr, load));
    const uint32_t batch = MAX(needed, behind) + 1;
    /* A tile's pieces are moved by the Access after the one that says where it starts. */
    g_array_index(batcher->code->accesses, Access, load->index + (instr->op == OP_MATRIX)).batch =
        batch;
    batcher->code->n_batches = MAX(batcher->code->n_batches, batch);
    return batch;
}

/* Returns the batch that the access's result depends on. */
static uint32_t follow_access(Batcher *batcher, const Instr *instr, const Access *access,
                              uint32_t needed)
{
    if (access->is_shared || instr->op == OP_MBARRIER || instr_has(instr, "local")) {
        batcher->in_shared = MAX(batcher->in_shared, access->kind == ACCESS_READ ? 0 : needed);
        return MAX(needed, batcher->in_shared);
    }
    if (access->kind != ACCESS_READ)
        add_store(&batcher->stores, access, needed);
    else if (!instr_has(instr, "const"))
        return add_load(batcher, instr, access, needed);
    return needed;
}

/* These become no instruction of the GPU's, or are part of the load before them. */
static bool only_renames(const Instr *instr)
{
    return instr->op == OP_MOVE || instr_is(instr, "mov") ||
           (instr->op < OP_LOAD && instr_is(instr, "ld"));
}

static void follow(Batcher *batcher, uint32_t pc)
{
    const Instr *instr = code_instr(batcher->code, pc);
    const Access *access = instr_access(batcher->code, instr);
    if (pc >= batcher->guard_end)
        batcher->guard = 0;
    const uint32_t read = MAX(latest_batch(batcher, instr, SLOTS_ADDRESSES),
                              latest_batch(batcher, instr, SLOTS_OPERANDS));
    const uint32_t needed = MAX(read, batcher->guard);
    if (needed > batcher->used && !only_renames(instr))
        batcher->used = needed;
    if (instr->op == OP_BRANCH) {
        batcher->guard = needed;
        batcher->guard_end = MAX(batcher->guard_end, instr->join);
    } else if (instr->op == OP_ASYNC_WAIT) {
        batcher->floor = batcher->code->n_batches;
    } else if (instr->op == OP_BARRIER || instr->op == OP_MBARRIER || instr->op == OP_FENCE) {
        batcher->floor = MAX(batcher->floor, batcher->used);
    }
    set_results(batcher, instr, access ? follow_access(batcher, instr, access, needed) : needed);
}

void mark_batches(Code *code)
{
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    g_autofree uint32_t *batches = g_new0(uint32_t, code->n_slots + 1);
    g_autofree JumpSources *sources = jump_sources_find(code);
    Batcher batcher = { .code = code, .slots = slots, .batches = batches };
    for (uint32_t pc = 0; pc < code->instrs->len;) {
        const bool starts_loop = sources[pc].lowest != NO_PC && sources[pc].highest >= pc;
        const bool follows_loop = pc > 0 && instr_may_jump_back(code, pc - 1);
        batcher.floor =
            starts_loop || follows_loop ? code->n_batches : MAX(batcher.floor, batcher.used);
        batcher.guard_end = 0;
        batcher.stores = (PendingStores){ 0 };
        for (const uint32_t last = region_end(code, sources, pc); pc <= last; pc++)
            follow(&batcher, pc);
    }
}
