/* `solve occupancy` and `solve waves`. */
#include "cli/solve/query.h"

#include "answers/occupancy.h"

typedef struct {
    SmLimits sm;
    BlockNeeds block;
    OccupancyModel model;
    Occupancy result;
} OccupancyCase;

static SmLimits read_sm(Query *query, const Device *device)
{
    SmLimits sm = device ? device->sm : occupancy_custom_sm(0, 0, 0, 0);
    sm.threads = query_whole(query, "sm_threads", "threads", 1, sm.threads);
    sm.blocks = query_whole(query, "sm_blocks", "blocks", 1, sm.blocks);
    sm.registers = query_whole(query, "sm_regs", "registers", 1, sm.registers);
    sm.shared = query_whole(query, "sm_smem", "B", 1, sm.shared);
    sm.threads_per_block = query_whole(query, "block_threads", "threads", 1, sm.threads_per_block);
    if (query_text(query, "sm_smem"))
        sm.shared_per_block_optin = 0;
    if (!sm.threads && device)
        query_fail(query, "%s has no stated limit on threads; add sm_threads=...", device->name);
    if (!sm.threads)
        query_fail(query, "give device=..., or sm_threads=... and the SM's other limits");
    return sm;
}

static void say_threads(Query *query, const OccupancyCase *fit)
{
    const SmLimits *sm = &fit->sm;
    const guint blocks = fit->result.blocks_by[LIMIT_THREADS];
    if (sm->threads_per_block && fit->block.threads > sm->threads_per_block)
        query_say(query, "  threads    a block may have only %s", N(sm->threads_per_block));
    else if (fit->model == OCCUPANCY_HARDWARE)
        query_say(query, "  threads    %u warps / %u per block -> %u", sm->threads / sm->warp_size,
                  fit->result.warps_per_block, blocks);
    else
        query_say(query, "  threads    %s / %s -> %u", N(sm->threads), N(fit->block.threads),
                  blocks);
}

static void say_registers(Query *query, const OccupancyCase *fit)
{
    const SmLimits *sm = &fit->sm;
    const Occupancy *result = &fit->result;
    const guint blocks = result->blocks_by[LIMIT_REGISTERS];
    if (sm->registers_per_thread && fit->block.registers > sm->registers_per_thread) {
        query_say(query, "  registers  a thread may have only %u", sm->registers_per_thread);
    } else if (fit->model == OCCUPANCY_HARDWARE) {
        const guint share = sm->registers / sm->partitions;
        const guint warps = (guint)(share / result->registers_per_warp);
        query_say(query, "  registers  %u x %u rounds up to %s per warp (units of %u)",
                  fit->block.registers, sm->warp_size, N(result->registers_per_warp),
                  sm->register_unit);
        query_say(query, "             each of %u partitions holds %s / %s -> %u warps",
                  sm->partitions, N(share), N(result->registers_per_warp), warps);
        query_say(query, "             %u warps / %u per block -> %u", warps * sm->partitions,
                  result->warps_per_block, blocks);
    } else {
        query_say(query, "  registers  %s / (%u x %s) -> %u", N(sm->registers),
                  fit->block.registers, N(fit->block.threads), blocks);
    }
}

static void say_shared(Query *query, const OccupancyCase *fit)
{
    const SmLimits *sm = &fit->sm;
    if (sm->shared_per_block_optin && fit->block.shared > sm->shared_per_block_optin) {
        query_say(query, "  shared     a block may have only %s B", N(sm->shared_per_block_optin));
        return;
    }
    query_say(query, "  shared     %s B / %s B -> %u", N(sm->shared),
              N(fit->result.shared_per_block), fit->result.blocks_by[LIMIT_SHARED]);
    if (fit->result.shared_per_block != fit->block.shared)
        query_say(query, "             (%s B plus %s B reserved, in units of %u B)",
                  N(fit->block.shared), N(sm->shared_reserved), sm->shared_unit);
    if (sm->shared_per_block && fit->block.shared > sm->shared_per_block)
        query_say(query,
                  "             (past %s B, the kernel must opt in with cudaFuncSetAttribute)",
                  N(sm->shared_per_block));
}

static void say_limits(Query *query, const OccupancyCase *fit)
{
    const guint *blocks_by = fit->result.blocks_by;
    query_say(query, "Blocks that each limit allows:");
    say_threads(query, fit);
    if (blocks_by[LIMIT_BLOCKS] != OCCUPANCY_UNLIMITED)
        query_say(query, "  blocks     %u", blocks_by[LIMIT_BLOCKS]);
    if (blocks_by[LIMIT_REGISTERS] != OCCUPANCY_UNLIMITED)
        say_registers(query, fit);
    if (blocks_by[LIMIT_SHARED] != OCCUPANCY_UNLIMITED)
        say_shared(query, fit);
}

static void report_fit(Query *query, const OccupancyCase *fit)
{
    const Occupancy *result = &fit->result;
    query_put(query, "blocks_per_sm", result->blocks);
    query_put(query, "warps_per_sm", result->warps);
    query_put(query, "threads_per_sm", result->threads);
    query_put(query, "occupancy", result->occupancy);
    cJSON *limiters = cJSON_AddArrayToObject(query->result, "limiters");
    g_autoptr(GString) names = g_string_new(NULL);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (result->limiters & 1U << limit) {
            cJSON_AddItemToArray(limiters, cJSON_CreateString(occupancy_limit_name(limit)));
            g_string_append_printf(names, "%s%s", names->len ? " and " : "",
                                   occupancy_limit_name(limit));
        }
    if (!result->blocks) {
        query_say(query, "Not one block fits, so the launch fails. Limited by %s.", names->str);
        return;
    }
    query_say(query, "Blocks per SM: %s, limited by %s", N(result->blocks), names->str);
    query_say(query, "Warps per SM: %s (%s threads)", N(result->warps), N(result->threads));
    if (fit->model == OCCUPANCY_HARDWARE)
        query_say(query, "Occupancy: %u / %u warps = %s%%", result->warps,
                  fit->sm.threads / fit->sm.warp_size, N(100 * result->occupancy));
    else
        query_say(query, "Occupancy: %s / %s threads = %s%%", N(result->threads),
                  N(fit->sm.threads), N(100 * result->occupancy));
}

void solve_occupancy(Query *query)
{
    const Device *device = query_device(query, NULL);
    OccupancyCase fit = { .sm = read_sm(query, device) };
    query_require(query, "threads");
    fit.block.threads = query_whole(query, "threads", "threads", 1, 1);
    fit.block.registers = query_whole(query, "regs", "registers", 0, 0);
    fit.block.shared = query_whole(query, "smem", "B", 0, 0);
    const char *model = query_text(query, "model");
    if (!model)
        model = device && device->sms ? "hardware" : "textbook";
    if (query->error || !occupancy_model_parse(model, &fit.sm, &fit.model, &query->error))
        return;

    fit.result = occupancy_solve(&fit.sm, fit.block, fit.model);
    model = fit.model == OCCUPANCY_HARDWARE ? "hardware" : "textbook";
    cJSON_AddStringToObject(query->result, "model", model);
    query_say(query, "Blocks of %s threads on %s, by the %s model.", N(fit.block.threads),
              device ? device->name : "this SM", model);
    say_limits(query, &fit);
    if (fit.block.registers && !fit.sm.registers)
        query_say(query, "  (regs limits nothing here, as sm_regs is not given)");
    if (fit.block.shared && !fit.sm.shared)
        query_say(query, "  (smem limits nothing here, as sm_smem is not given)");
    report_fit(query, &fit);
}

void solve_waves(Query *query)
{
    const Device *device = query_device(query, NULL);
    query_require(query, device && device->sms ? "blocks" : "blocks sms");
    const guint blocks = query_whole(query, "blocks", "blocks", 1, 1);
    const guint sms = query_whole(query, "sms", "", 1, device ? device->sms : 1);
    const guint each = query_whole(query, "blocks_per_sm", "blocks", 1, 1);
    if (query->error)
        return;
    const Waves waves = occupancy_waves(blocks, (guint64)sms * each);
    query_put(query, "waves", (double)waves.waves);
    query_put(query, "last_wave", (double)waves.last_wave);
    query_put(query, "utilisation", waves.utilisation);
    query_say(query, "A wave: %s SMs x %s = %s blocks", N(sms), N(each), N(waves.per_wave));
    query_say(query, "Waves: %s / %s rounds up to %s, the last with %s blocks", N(blocks),
              N(waves.per_wave), N(waves.waves), N(waves.last_wave));
    query_say(query, "Utilisation: %s / (%s x %s) = %s%%", N(blocks), N(waves.waves),
              N(waves.per_wave), N(100 * waves.utilisation));
}
