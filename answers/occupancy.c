#include "answers/occupancy.h"

#include "base/error.h"

enum { MOST_REGISTERS_PER_THREAD = 255 };

static guint64 round_up(guint64 value, guint64 unit)
{
    return (value + unit - 1) / unit * unit;
}

static gboolean exceeds(guint need, guint limit)
{
    return limit && need > limit;
}

static guint how_many_fit(guint capacity, guint64 each)
{
    return capacity && each ? (guint)(capacity / each) : OCCUPANCY_UNLIMITED;
}

static void divide_limits(const SmLimits *sm, BlockNeeds block, Occupancy *result)
{
    result->registers_per_warp = (guint64)block.registers * sm->warp_size;
    result->registers_per_block = (guint64)block.registers * block.threads;
    result->shared_per_block = block.shared;
    result->blocks_by[LIMIT_THREADS] = how_many_fit(sm->threads, block.threads);
    result->blocks_by[LIMIT_REGISTERS] = how_many_fit(sm->registers, result->registers_per_block);
}

/* The chip hands out whole warps, and a warp's registers all come from one partition. */
static void round_as_hardware(const SmLimits *sm, BlockNeeds block, Occupancy *result)
{
    const guint warps = result->warps_per_block;
    result->registers_per_warp =
        round_up((guint64)block.registers * sm->warp_size, sm->register_unit);
    result->registers_per_block = result->registers_per_warp * warps;
    result->shared_per_block =
        round_up((guint64)block.shared + sm->shared_reserved, sm->shared_unit);
    result->blocks_by[LIMIT_THREADS] = how_many_fit(sm->threads, (guint64)warps * sm->warp_size);

    const guint per_partition =
        how_many_fit(sm->registers, result->registers_per_warp * sm->partitions);
    result->blocks_by[LIMIT_REGISTERS] = per_partition == OCCUPANCY_UNLIMITED
                                             ? OCCUPANCY_UNLIMITED
                                             : per_partition * sm->partitions / warps;
}

static void apply_block_limits(const SmLimits *sm, BlockNeeds block, Occupancy *result)
{
    if (exceeds(block.threads, sm->threads_per_block))
        result->blocks_by[LIMIT_THREADS] = 0;
    if (exceeds(block.registers, sm->registers_per_thread))
        result->blocks_by[LIMIT_REGISTERS] = 0;
    if (exceeds(block.shared, sm->shared_per_block_optin))
        result->blocks_by[LIMIT_SHARED] = 0;
}

Occupancy occupancy_solve(const SmLimits *sm, BlockNeeds block, OccupancyModel model)
{
    g_assert(block.threads > 0 && (model == OCCUPANCY_TEXTBOOK || sm->register_unit));
    Occupancy result = { .blocks = OCCUPANCY_UNLIMITED };
    result.warps_per_block = (guint)(round_up(block.threads, sm->warp_size) / sm->warp_size);
    if (model == OCCUPANCY_HARDWARE)
        round_as_hardware(sm, block, &result);
    else
        divide_limits(sm, block, &result);
    result.blocks_by[LIMIT_BLOCKS] = how_many_fit(sm->blocks, 1);
    result.blocks_by[LIMIT_SHARED] = how_many_fit(sm->shared, result.shared_per_block);
    apply_block_limits(sm, block, &result);

    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        result.blocks = MIN(result.blocks, result.blocks_by[limit]);
    if (result.blocks == OCCUPANCY_UNLIMITED)
        return result;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (result.blocks_by[limit] == result.blocks)
            result.limiters |= 1U << limit;
    result.warps = result.blocks * result.warps_per_block;
    result.threads = result.blocks * block.threads;
    const double slots =
        model == OCCUPANCY_HARDWARE ? (double)result.warps * sm->warp_size : result.threads;
    result.occupancy = sm->threads ? slots / sm->threads : 0;
    return result;
}

const char *occupancy_limit_name(Limit limit)
{
    static const char *const names[LIMIT_COUNT] = { "threads", "blocks", "registers", "shared" };
    return names[limit];
}

gboolean occupancy_model_parse(const char *name, const SmLimits *sm, OccupancyModel *model,
                               GError **error)
{
    *model = g_ascii_strcasecmp(name, "hardware") == 0 ? OCCUPANCY_HARDWARE : OCCUPANCY_TEXTBOOK;
    if (*model == OCCUPANCY_TEXTBOOK && g_ascii_strcasecmp(name, "textbook") != 0)
        return input_error(error, "the model is 'textbook' or 'hardware', not '%.40s'", name);
    if (*model == OCCUPANCY_HARDWARE && !sm->register_unit)
        return input_error(error, "only NVIDIA's devices have a hardware model; use 'textbook'");
    return TRUE;
}

SmLimits occupancy_custom_sm(guint threads, guint blocks, guint registers, guint shared)
{
    return (SmLimits){ .warp_size = 32,
                       .threads = threads,
                       .blocks = blocks,
                       .registers = registers,
                       .shared = shared,
                       .shared_unit = 128,
                       .register_unit = 256,
                       .partitions = 4 };
}

guint occupancy_register_budget(const SmLimits *sm, BlockNeeds block, guint blocks,
                                OccupancyModel model)
{
    guint enough = 0, too_many = MOST_REGISTERS_PER_THREAD + 1;
    while (too_many - enough > 1) {
        block.registers = (enough + too_many) / 2;
        if (occupancy_solve(sm, block, model).blocks >= blocks)
            enough = block.registers;
        else
            too_many = block.registers;
    }
    return enough;
}

Waves occupancy_waves(guint64 blocks, guint64 per_wave)
{
    g_assert(blocks > 0 && per_wave > 0);
    const guint64 waves = (blocks - 1) / per_wave + 1;
    return (Waves){ .waves = waves,
                    .per_wave = per_wave,
                    .last_wave = blocks - (waves - 1) * per_wave,
                    .utilisation = (double)blocks / ((double)waves * (double)per_wave) };
}
