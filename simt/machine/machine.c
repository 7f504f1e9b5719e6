/* Makes and frees a machine, and names its threads and its faults. */
#include "simt/machine/exec.h"

#include "simt/address.h"

#include <stdlib.h>
#include <string.h>

/* A warp's registers, then its `unset` masks, then its origins. */
static size_t warp_bytes(const Code *code)
{
    const size_t slots = code->constants->len + code->n_slots;
    return (slots * (sizeof(Lanes) + sizeof(uint32_t) + 1) + 63) / 64 * 64;
}

uint64_t machine_size(const Launch *launch)
{
    return (uint64_t)warp_bytes(launch->code) * launch->n_warps;
}

static void fill(Warp *warp, Slot slot, uint32_t word)
{
    EACH_LANE (l)
        warp->reg[slot].lane[l] = word;
}

static void fill_dimensions(Warp *warp, Slot first, Dim3 size)
{
    fill(warp, first, size.x);
    fill(warp, first + 1, size.y);
    fill(warp, first + 2, size.z);
}

static void fill_special_registers(Warp *warp, const Launch *launch)
{
    const Dim3 block = launch->step.block;
    memset(warp->reg, 0, SLOT_SCRATCH * sizeof(Lanes));
    EACH_LANE (l) {
        const uint32_t thread = warp->index * WARP_SIZE + l;
        warp->reg[SLOT_TID_X].lane[l] = thread % block.x;
        warp->reg[SLOT_TID_Y].lane[l] = thread / block.x % block.y;
        warp->reg[SLOT_TID_Z].lane[l] = thread / block.x / block.y;
        warp->reg[SLOT_LANEID].lane[l] = l;
        warp->reg[SLOT_LANEMASK_EQ].lane[l] = 1U << l;
        warp->reg[SLOT_LANEMASK_LT].lane[l] = (1U << l) - 1;
        warp->reg[SLOT_LANEMASK_LE].lane[l] = (2U << l) - 1;
        warp->reg[SLOT_LANEMASK_GT].lane[l] = ~((2U << l) - 1);
        warp->reg[SLOT_LANEMASK_GE].lane[l] = ~((1U << l) - 1);
    }
    fill_dimensions(warp, SLOT_NTID_X, block);
    fill_dimensions(warp, SLOT_NCTAID_X, launch->step.grid);
    fill(warp, SLOT_WARPID, warp->index);
    fill(warp, SLOT_NSMID, launch->run->options.device.sms);
    fill(warp, SLOT_GRID_BARRIER_HIGH, (uint32_t)(launch->grid_barrier >> 32));
    fill(warp, SLOT_GRID_BARRIER_LOW, (uint32_t)launch->grid_barrier);
    fill(warp, SLOT_DYNAMIC_SHARED, launch->step.dynamic_shared);
}

static void fill_parameters(Warp *warp, const Launch *launch)
{
    for (uint32_t p = 0; p < launch->step.kernel->n_parameters; p++) {
        const uint32_t start = launch->step.kernel->parameters[p]->offset;
        const uint32_t size = launch->step.kernel->parameters[p]->size;
        for (uint32_t at = 0; at < size; at += 4) {
            const Slot slot = launch->code->parameters[p] + (Slot)(at / 4);
            uint32_t word = 0;
            memcpy(&word, launch->step.parameters + start + at, MIN(size - at, 4));
            fill(warp, slot, word);
            warp->origin[slot] =
                launch->step.parameter_states
                    ? state_of_word(launch->step.parameter_states + start + at, MIN(size - at, 4))
                    : STATE_WRITTEN;
            warp->unset[slot] = warp->origin[slot] == STATE_WRITTEN ? 0 : UINT32_MAX;
        }
    }
}

static void warp_init(Warp *warp, const Launch *launch, uint32_t index, void *storage)
{
    const GArray *constants = launch->code->constants;
    const size_t slots = constants->len + launch->code->n_slots;
    uint32_t *masks = (uint32_t *)((Lanes *)storage + slots);
    memset(masks, 0, slots * (sizeof(uint32_t) + 1));
    warp->reg = (Lanes *)storage + constants->len;
    warp->unset = masks + constants->len;
    warp->origin = (uint8_t *)(masks + slots) + constants->len;
    warp->index = index;
    const uint32_t lanes = launch->n_threads - index * WARP_SIZE;
    warp->present = lanes >= WARP_SIZE ? UINT32_MAX : (1U << lanes) - 1;
    for (guint i = 0; i < constants->len; i++)
        fill(warp, -1 - (Slot)i, g_array_index(constants, uint32_t, i));
    fill_special_registers(warp, launch);
    fill_parameters(warp, launch);
}

static void add_shared_memory(Machine *machine)
{
    const GArray *arrays = machine->code->shared;
    machine->n_shared = arrays->len;
    machine->shared = g_memdup2(arrays->data, arrays->len * sizeof(Array));
    Array *dynamic = &machine->shared[DYNAMIC_SHARED];
    dynamic->size = machine->launch->step.dynamic_shared;
    Array *reserved = &machine->shared[RESERVED_SHARED];
    reserved->place = (dynamic->place + dynamic->size + 127) / 128 * 128;
    machine->shared_bytes = reserved->place + reserved->size;
    machine->shared_data = g_malloc0(machine->shared_bytes + ARRAY_SLACK);
    machine->shared_state = g_malloc0(machine->shared_bytes + ARRAY_SLACK);
    for (uint32_t i = DYNAMIC_SHARED; i < machine->n_shared; i++) {
        machine->shared[i].data = machine->shared_data + machine->shared[i].place;
        machine->shared[i].state = machine->shared_state + machine->shared[i].place;
    }
}

Machine *machine_new(Launch *launch, bool is_serial)
{
    static const MachineCore *const cores[] = { ISA_EACH(&machine_core) };
    const Isa isa = isa_best();
    Machine *machine = g_new0(Machine, 1);
    machine->launch = launch;
    machine->run = launch->run;
    machine->code = launch->code;
    machine->instrs = (const Instr *)(void *)launch->code->instrs->data;
    machine->accesses = (const Access *)(void *)launch->code->accesses->data;
    machine->core = cores[isa];
    machine->is_serial = is_serial;
    machine->warps = g_new0(Warp, launch->n_warps);
    machine->slots = lanes_allocate(machine_size(launch));
    for (uint32_t w = 0; w < launch->n_warps; w++)
        warp_init(&machine->warps[w], launch, w,
                  (uint8_t *)machine->slots + w * warp_bytes(launch->code));
    add_shared_memory(machine);
    machine->mbarriers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    patterns_init(&machine->patterns, launch->code->n_patterns, isa);
    machine->pointers = g_new0(Pointer, launch->code->n_patterns + 1);
    return machine;
}

void *machine_attach(Machine *machine, const ObserverOps *ops, size_t size)
{
    Observer **last = &machine->observers;
    while (*last)
        last = &(*last)->next;
    *last = g_malloc0(size);
    **last = (Observer){ ops, machine, NULL };
    return *last;
}

static void warp_clear(Warp *warp)
{
    g_clear_pointer(&warp->copies, g_array_unref);
    EACH_LANE (l)
        g_clear_pointer(&warp->stacks[l], g_array_unref);
}

void machine_free(Machine *machine)
{
    NOTIFY(machine, finish);
    for (Observer *next = NULL; machine->observers; machine->observers = next) {
        next = machine->observers->next;
        g_free(machine->observers);
    }
    for (uint32_t w = 0; w < machine->launch->n_warps; w++)
        warp_clear(&machine->warps[w]);
    g_hash_table_unref(machine->mbarriers);
    patterns_clear(&machine->patterns);
    free(machine->slots);
    g_free(machine->warps);
    g_free(machine->pointers);
    g_free(machine->shared);
    g_free(machine->shared_data);
    g_free(machine->shared_state);
    g_free(machine);
}

Array *machine_array_at(const Machine *machine, uint64_t address)
{
    const uint32_t number = address_number(address);
    const uint32_t region = address_region(address);
    if (region == REGION_SHARED)
        return number >= DYNAMIC_SHARED && number < machine->n_shared ? &machine->shared[number]
                                                                      : NULL;
    if (region != (machine->launch->is_host ? REGION_HOST_LOCAL : REGION_LOCAL))
        return run_array_at(machine->run, address);
    GArray *locals = machine->code->locals;
    return number < locals->len ? &g_array_index(locals, Array, number) : NULL;
}

bool machine_require_serial(Machine *machine)
{
    if (!machine->is_serial) {
        machine->launch->is_abandoned = true;
        machine->is_stopped = true;
    }
    return machine->is_serial;
}

void machine_fault(Machine *machine, Verdict kind, uint32_t line, const char *advice,
                   const char *format, ...)
{
    if (machine->is_stopped || !machine_require_serial(machine))
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    message[0] = g_ascii_toupper(message[0]);
    run_stop(machine->run, kind, line, advice, "%s", message);
    machine->is_stopped = true;
}

void machine_drop_warp(Machine *machine, Warp *warp)
{
    machine->is_doomed = true;
    warp->paths.live = warp->paths.mask = warp->paths.n_waiting = warp->paths.n_joins = 0;
}

Dim3 simt_position(Dim3 size, uint64_t index)
{
    return (Dim3){ (uint32_t)(index % size.x), (uint32_t)(index / size.x % size.y),
                   (uint32_t)(index / size.x / size.y) };
}

char *simt_describe_position(Dim3 size, uint64_t index)
{
    const Dim3 at = simt_position(size, index);
    if (size.z > 1)
        return g_strdup_printf("(%u, %u, %u)", at.x, at.y, at.z);
    return size.y > 1 ? g_strdup_printf("(%u, %u)", at.x, at.y) : g_strdup_printf("%u", at.x);
}

char *simt_describe_thread(Dim3 grid, Dim3 block, uint64_t block_number, uint32_t thread)
{
    g_autofree char *in_block = simt_describe_position(block, thread);
    g_autofree char *in_grid = simt_describe_position(grid, block_number);
    return g_strdup_printf("thread %s of block %s", in_block, in_grid);
}

char *machine_describe_thread(const Machine *machine, uint64_t thread)
{
    const Launch *launch = machine->launch;
    const uint32_t lanes = launch->n_warps * WARP_SIZE;
    if (launch->is_host)
        return g_strdup("the launcher");
    return simt_describe_thread(launch->step.grid, launch->step.block, thread / lanes,
                                (uint32_t)(thread % lanes));
}

char *machine_describe_lane(const Machine *machine, const Warp *warp, uint32_t lane)
{
    const uint64_t warps = machine->block * machine->launch->n_warps + warp->index;
    return machine_describe_thread(machine, warps * WARP_SIZE + lane);
}

void machine_enter_block(Machine *machine, uint64_t block)
{
    const Launch *launch = machine->launch;
    const Dim3 position = simt_position(launch->step.grid, block);
    machine->block = block;
    machine->block_cost = 0;
    machine->live_warps = (uint32_t)((UINT64_C(1) << launch->n_warps) - 1);
    machine->blocked_warps = 0;
    for (uint32_t w = 0; w < launch->n_warps; w++) {
        Warp *warp = &machine->warps[w];
        fill_dimensions(warp, SLOT_CTAID_X, position);
        fill(warp, SLOT_SMID, (uint32_t)(block % MAX(launch->run->options.device.sms, 1)));
        paths_start(&warp->paths, warp->present);
        warp->clock = warp->n_idle_turns = 0;
        warp->poll = NULL;
        warp->is_spinning = false;
    }
    memset(machine->barriers, 0, sizeof machine->barriers);
    NOTIFY(machine, block_start);
    if (!machine->is_serial)
        return; /* the parallel pass does not follow unwritten memory */
    memset(machine->shared_data, POISON, machine->shared_bytes);
    memset(machine->shared_state, STATE_NEVER_WRITTEN, machine->shared_bytes);
    const Array *reserved = &machine->shared[RESERVED_SHARED];
    memset(reserved->data, 0, reserved->size);
    memset(reserved->state, STATE_WRITTEN, reserved->size);
    g_hash_table_remove_all(machine->mbarriers);
}
