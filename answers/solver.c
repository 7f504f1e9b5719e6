#include "answers/solver.h"

#include "answers/access.h"
#include "answers/divergence.h"
#include "answers/occupancy.h"
#include "answers/roofline.h"
#include "base/error.h"

#include <math.h>

/* A record is written as a list of X(field, value) rows. */
#define AS_NAME(name, value) #name,
#define AS_VALUE(name, value) value,
#define RETURN_RECORD(call, FIELDS)                         \
    static const char *const names[] = { FIELDS(AS_NAME) }; \
    const ExprValue values[] = { FIELDS(AS_VALUE) };        \
    return return_record(call, names, values, G_N_ELEMENTS(values))

#define NUMBER(value) expr_number((double)(value))

static gboolean return_record(const ExprCall *call, const char *const *names,
                              const ExprValue *values, guint count)
{
    ExprValue *items = call_return_list(call, count);
    for (guint i = 0; i < count; i++) {
        if (values[i].kind == EXPR_NUMBER && !isfinite(values[i].number))
            return input_error(call->error, "its %s is not a finite number", names[i]);
        items[i] = values[i];
    }
    call->result->kind = EXPR_RECORD;
    call->result->fields = names;
    return TRUE;
}

static gboolean read_whole(const ExprCall *call, ExprValue value, guint32 *result)
{
    if (value.kind != EXPR_NUMBER || value.number < 0 || value.number >= G_MAXUINT32 ||
        value.number != rint(value.number))
        return input_error(call->error, "sizes and limits are whole numbers below 2^32");
    *result = (guint32)value.number;
    return TRUE;
}

/* Reads the argument at `index`, if the call has one. */
static gboolean whole_argument(const ExprCall *call, guint index, guint32 *result)
{
    return index >= call->count || read_whole(call, call->arguments[index], result);
}

static gboolean extent_argument(const ExprCall *call, guint index, Extent *extent)
{
    if (index >= call->count)
        return TRUE;
    const ExprValue *value = &call->arguments[index];
    const ExprValue list = value->kind == EXPR_LIST ? *value : expr_list(value, 1);
    if (list.count < 1 || list.count > 3)
        return input_error(call->error, "a size is a number, or a list of up to three");
    guint32 sizes[3] = { 1, 1, 1 };
    for (guint i = 0; i < list.count; i++)
        if (!read_whole(call, list.items[i], &sizes[i]))
            return FALSE;
    *extent = (Extent){ sizes[0], sizes[1], sizes[2] };
    return TRUE;
}

static gboolean all_positive(const ExprCall *call)
{
    for (guint i = 0; i < call->count; i++)
        if (call->arguments[i].number <= 0)
            return input_error(call->error, "argument %u must be above 0", i + 1);
    return TRUE;
}

#define DEVICE_FIELDS(X)                                     \
    X(id, expr_text(device->id))                             \
    X(name, expr_text(device->name))                         \
    X(arch, NUMBER(device->arch))                            \
    X(sms, NUMBER(device->sms))                              \
    X(fp32_flops, NUMBER(device->fp32_flops))                \
    X(fp16_flops, NUMBER(device->fp16_flops))                \
    X(bf16_flops, NUMBER(device->bf16_flops))                \
    X(bandwidth, NUMBER(device->bandwidth))                  \
    X(warp_size, NUMBER(sm->warp_size))                      \
    X(sm_threads, NUMBER(sm->threads))                       \
    X(sm_warps, NUMBER((double)sm->threads / sm->warp_size)) \
    X(sm_blocks, NUMBER(sm->blocks))                         \
    X(sm_regs, NUMBER(sm->registers))                        \
    X(sm_smem, NUMBER(sm->shared))                           \
    X(block_threads, NUMBER(sm->threads_per_block))          \
    X(block_smem, NUMBER(sm->shared_per_block))              \
    X(block_smem_optin, NUMBER(sm->shared_per_block_optin))  \
    X(smem_reserved, NUMBER(sm->shared_reserved))            \
    X(smem_unit, NUMBER(sm->shared_unit))                    \
    X(reg_unit, NUMBER(sm->register_unit))                   \
    X(partitions, NUMBER(sm->partitions))

static gboolean run_device(const ExprCall *call)
{
    const Device *device = device_find(call->arguments[0].text, call->error);
    if (!device)
        return FALSE;
    const SmLimits *sm = &device->sm;
    RETURN_RECORD(call, DEVICE_FIELDS);
}

static gboolean read_sm(const ExprCall *call, ExprValue value, SmLimits *sm)
{
    if (value.kind == EXPR_TEXT) {
        const Device *device = device_find(value.text, call->error);
        if (device)
            *sm = device->sm;
        return device != NULL;
    }
    if (value.kind != EXPR_LIST || value.count != LIMIT_COUNT)
        return input_error(call->error, "an SM is a device's id, or the list [threads, blocks, "
                                        "registers, shared bytes]");
    guint32 limits[LIMIT_COUNT] = { 0 };
    for (guint i = 0; i < LIMIT_COUNT; i++)
        if (!read_whole(call, value.items[i], &limits[i]))
            return FALSE;
    *sm = occupancy_custom_sm(limits[0], limits[1], limits[2], limits[3]);
    return TRUE;
}

/* The SM and the threads come first, and the model last. */
static gboolean read_occupancy_call(const ExprCall *call, SmLimits *sm, BlockNeeds *block,
                                    OccupancyModel *model)
{
    if (!read_sm(call, call->arguments[0], sm) || !whole_argument(call, 1, &block->threads))
        return FALSE;
    if (block->threads == 0)
        return input_error(call->error, "a block has at least 1 thread");
    return occupancy_model_parse(call->arguments[4].text, sm, model, call->error);
}

#define OCCUPANCY_FIELDS(X)                                    \
    X(blocks, NUMBER(result.blocks))                           \
    X(warps, NUMBER(result.warps))                             \
    X(threads, NUMBER(result.threads))                         \
    X(occupancy, NUMBER(result.occupancy))                     \
    X(limiter, limiters[0])                                    \
    X(limiters, expr_list(limiters, n_limiters))               \
    X(by_threads, NUMBER(result.blocks_by[LIMIT_THREADS]))     \
    X(by_blocks, NUMBER(result.blocks_by[LIMIT_BLOCKS]))       \
    X(by_registers, NUMBER(result.blocks_by[LIMIT_REGISTERS])) \
    X(by_shared, NUMBER(result.blocks_by[LIMIT_SHARED]))       \
    X(warps_per_block, NUMBER(result.warps_per_block))         \
    X(regs_per_warp, NUMBER(result.registers_per_warp))        \
    X(regs_per_block, NUMBER(result.registers_per_block))      \
    X(smem_per_block, NUMBER(result.shared_per_block))

static gboolean run_occupancy(const ExprCall *call)
{
    SmLimits sm = { 0 };
    BlockNeeds block = { 0 };
    OccupancyModel model = OCCUPANCY_TEXTBOOK;
    if (!read_occupancy_call(call, &sm, &block, &model) ||
        !whole_argument(call, 2, &block.registers) || !whole_argument(call, 3, &block.shared))
        return FALSE;
    const Occupancy result = occupancy_solve(&sm, block, model);
    if (!result.limiters)
        return input_error(call->error, "nothing limits the blocks on this SM");
    ExprValue *limiters = arena_alloc(call->arena, LIMIT_COUNT * sizeof *limiters);
    guint n_limiters = 0;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (result.limiters & 1U << limit)
            limiters[n_limiters++] = expr_text(occupancy_limit_name(limit));
    RETURN_RECORD(call, OCCUPANCY_FIELDS);
}

static gboolean run_register_budget(const ExprCall *call)
{
    SmLimits sm = { 0 };
    BlockNeeds block = { 0 };
    OccupancyModel model = OCCUPANCY_TEXTBOOK;
    guint32 blocks = 0;
    return read_occupancy_call(call, &sm, &block, &model) &&
           whole_argument(call, 2, &block.shared) && whole_argument(call, 3, &blocks) &&
           call_return(call, NUMBER(occupancy_register_budget(&sm, block, blocks, model)));
}

#define WAVES_FIELDS(X)                    \
    X(waves, NUMBER(result.waves))         \
    X(last_wave, NUMBER(result.last_wave)) \
    X(utilisation, NUMBER(result.utilisation))

static gboolean run_waves(const ExprCall *call)
{
    if (!all_positive(call))
        return FALSE;
    const Waves result =
        occupancy_waves((guint64)call->arguments[0].number, (guint64)call->arguments[1].number);
    RETURN_RECORD(call, WAVES_FIELDS);
}

#define DIVERGENCE_FIELDS(X)                                    \
    X(blocks, NUMBER(result->blocks))                           \
    X(threads, NUMBER(result->threads))                         \
    X(warps, NUMBER(result->warps))                             \
    X(active_warps, NUMBER(result->active_warps))               \
    X(divergent_warps, NUMBER(result->divergent_warps))         \
    X(idle_warps, NUMBER(result->warps - result->active_warps)) \
    X(active_threads, NUMBER(result->active_threads))           \
    X(efficiency, NUMBER(result->efficiency))

static gboolean return_divergence(const ExprCall *call, const Divergence *result)
{
    RETURN_RECORD(call, DIVERGENCE_FIELDS);
}

static gboolean run_boundary(const ExprCall *call)
{
    Extent size = { 0 }, block = { 0 };
    guint32 warp_size = 32;
    LaunchShape shape;
    Divergence result;
    return extent_argument(call, 0, &size) && extent_argument(call, 1, &block) &&
           whole_argument(call, 2, &warp_size) &&
           divergence_boundary(size, block, warp_size, &shape, &result, call->error) &&
           return_divergence(call, &result);
}

static CExpr *c_argument(const ExprCall *call, guint index)
{
    CExpr *expr = cexpr_compile(call->arguments[index].text, call->error);
    if (!expr)
        g_prefix_error(call->error, "in '%.80s': ", call->arguments[index].text);
    return expr;
}

/* Reads (grid, block, C text, ...), with the warp size at `warp_size_at`. */
static CExpr *read_launch(const ExprCall *call, guint warp_size_at, LaunchShape *shape)
{
    *shape = (LaunchShape){ .warp_size = 32 };
    if (!extent_argument(call, 0, &shape->grid) || !extent_argument(call, 1, &shape->block) ||
        !whole_argument(call, warp_size_at, &shape->warp_size) ||
        !launch_shape_check(shape, call->error))
        return NULL;
    return c_argument(call, 2);
}

static gboolean run_divergence(const ExprCall *call)
{
    LaunchShape shape;
    Divergence result;
    g_autoptr(CExpr) condition = read_launch(call, 3, &shape);
    return condition && divergence_branch(&shape, condition, &result, call->error) &&
           return_divergence(call, &result);
}

static gboolean run_active_lanes(const ExprCall *call)
{
    LaunchShape shape;
    guint64 mask = 0;
    g_autoptr(CExpr) condition = read_launch(call, 4, &shape);
    return condition &&
           divergence_mask(&shape, condition, (guint64)call->arguments[3].number, &mask,
                           call->error) &&
           call_return(call, NUMBER(__builtin_popcountll(mask)));
}

#define LOOP_FIELDS(X)                     \
    X(uniform, NUMBER(result.uniform))     \
    X(divergent, NUMBER(result.divergent)) \
    X(efficiency, NUMBER(result.efficiency))

static gboolean run_loop(const ExprCall *call)
{
    LaunchShape shape;
    LoopTrips result;
    g_autoptr(CExpr) trips = read_launch(call, 4, &shape);
    if (!trips ||
        !divergence_loop(&shape, trips, (guint64)call->arguments[3].number, &result, call->error))
        return FALSE;
    RETURN_RECORD(call, LOOP_FIELDS);
}

static gboolean read_access(const ExprCall *call, AccessQuery *access)
{
    guint32 bytes = 0;
    Extent block = { ACCESS_LANES, 1, 1 };
    g_autoptr(CExpr) index = c_argument(call, 0);
    return index && whole_argument(call, 1, &bytes) && extent_argument(call, 2, &block) &&
           access_from_index(index, bytes, block, access, call->error);
}

#define COALESCING_FIELDS(X)                     \
    X(sectors, NUMBER(result.sectors))           \
    X(lines, NUMBER(result.lines))               \
    X(useful_bytes, NUMBER(result.useful_bytes)) \
    X(efficiency, NUMBER(result.efficiency))

static gboolean run_coalescing(const ExprCall *call)
{
    AccessQuery access;
    if (!read_access(call, &access))
        return FALSE;
    const Coalescing result = access_coalescing(&access);
    RETURN_RECORD(call, COALESCING_FIELDS);
}

#define BANKS_FIELDS(X)          \
    X(ways, NUMBER(result.ways)) \
    X(wavefronts, NUMBER(result.wavefronts))

static gboolean run_banks(const ExprCall *call)
{
    AccessQuery access;
    if (!read_access(call, &access))
        return FALSE;
    const BankConflicts result = access_banks(&access);
    RETURN_RECORD(call, BANKS_FIELDS);
}

#define GEMM_FIELDS(X)                             \
    X(flops, NUMBER(result.flops))                 \
    X(blocks, NUMBER(result.blocks))               \
    X(traffic_bytes, NUMBER(result.traffic_bytes)) \
    X(intensity, NUMBER(result.intensity))

static gboolean run_gemm(const ExprCall *call)
{
    if (!all_positive(call))
        return FALSE;
    const ExprValue *a = call->arguments;
    const GemmWork result = roofline_gemm((GemmTiling){ a[0].number, a[1].number, a[2].number,
                                                        a[3].number, a[4].number, a[5].number });
    RETURN_RECORD(call, GEMM_FIELDS);
}

#define ROOFLINE_FIELDS(X)                               \
    X(ridge, NUMBER(result.ridge))                       \
    X(intensity, NUMBER(result.intensity))               \
    X(attainable_flops, NUMBER(result.attainable_flops)) \
    X(seconds, NUMBER(result.seconds))                   \
    X(bound, expr_text(roofline_bound_name(&result)))

static gboolean run_roofline(const ExprCall *call)
{
    if (!all_positive(call))
        return FALSE;
    const ExprValue *a = call->arguments;
    const Roofline result = roofline_solve(a[0].number, a[1].number, a[2].number, a[3].number);
    RETURN_RECORD(call, ROOFLINE_FIELDS);
}

#define BARRIER_FIELDS(X)              \
    X(waiting, NUMBER(result.waiting)) \
    X(busy, NUMBER(result.busy))       \
    X(last, NUMBER(result.last))       \
    X(share, NUMBER(result.share))

static gboolean run_barrier(const ExprCall *call)
{
    const ExprValue list = call->arguments[0];
    double *times = arena_alloc(call->arena, list.count * sizeof *times);
    for (guint i = 0; i < list.count; i++) {
        if (list.items[i].kind != EXPR_NUMBER || list.items[i].number < 0)
            return input_error(call->error, "times are numbers, and not negative");
        times[i] = list.items[i].number;
    }
    const BarrierWait result = barrier_solve(times, list.count);
    RETURN_RECORD(call, BARRIER_FIELDS);
}

const Function solver_functions[] = {
    { "device", "id", "t", 1, 1, .run = run_device },
    { "occupancy", "sm, threads, regs, smem, model", "?wwwt", 5, 5, .run = run_occupancy },
    { "register_budget", "sm, threads, smem, blocks, model", "?wwwt", 5, 5,
      .run = run_register_budget },
    { "waves", "blocks, per_wave", "w", 2, 2, .run = run_waves },
    { "boundary", "size, block[, warp_size]", "??w", 2, 3, .run = run_boundary },
    { "divergence", "grid, block, condition[, warp_size]", "??tw", 3, 4, .run = run_divergence },
    { "active_lanes", "grid, block, condition, warp[, warp_size]", "??tw", 4, 5,
      .run = run_active_lanes },
    { "loop", "grid, block, trips, warp[, warp_size]", "??tw", 4, 5, .run = run_loop },
    { "coalescing", "index, bytes[, block]", "tw?", 2, 3, .run = run_coalescing },
    { "banks", "index, bytes[, block]", "tw?", 2, 3, .run = run_banks },
    { "gemm", "m, n, k, bm, bn, bytes", "n", 6, 6, .run = run_gemm },
    { "roofline", "peak, bandwidth, flops, bytes", "n", 4, 4, .run = run_roofline },
    { "barrier", "times", "l", 1, 1, .run = run_barrier },
    { 0 },
};
