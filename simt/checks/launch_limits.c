#include "simt/checks/launch_limits.h"

#include <inttypes.h>

enum { MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535 };

#define SILENT "A GPU refuses such a launch without a word, unless cudaGetLastError is checked."

static void check_block(SimtRun *run, const SimtStep *step)
{
    const Dim3 b = step->block;
    const double threads = (double)b.x * b.y * b.z;
    const uint32_t most = run->options.device.max_threads_per_block;
    const PtxFunction *kernel = program_syntax(run->program, step->kernel);
    const uint32_t *required = kernel->required_threads;
    const char *name = step->kernel->source_name;
    if (threads == 0 || threads > MIN(most, 1024))
        run_stop(
            run, VERDICT_BAD_LAUNCH, step->line,
            "The order is <<<grid, block>>>. For a larger tile, give each thread several "
            "elements. " SILENT,
            "%s is launched with blocks of %u x %u x %u = %.0f threads; a block holds 1 to %u.",
            name, b.x, b.y, b.z, threads, most);
    else if (b.z > MAX_BLOCK_Z)
        run_stop(run, VERDICT_BAD_LAUNCH, step->line,
                 "Put the long side of the block along x. " SILENT,
                 "%s is launched with blockDim.z = %u; the most is %d.", name, b.z, MAX_BLOCK_Z);
    else if (kernel->max_threads && threads > kernel->max_threads)
        run_stop(run, VERDICT_BAD_LAUNCH, step->line,
                 "Raise __launch_bounds__, or launch smaller blocks. " SILENT,
                 "%s is launched with %.0f threads a block, but its __launch_bounds__ allow %u.",
                 name, threads, kernel->max_threads);
    else if (required[0] &&
             (b.x != required[0] || b.y != MAX(required[1], 1) || b.z != MAX(required[2], 1)))
        run_stop(run, VERDICT_BAD_LAUNCH, step->line, SILENT,
                 "%s is launched with another block size than the one it declares.", name);
}

static void check_grid(SimtRun *run, const SimtStep *step)
{
    const Dim3 g = step->grid;
    if (g.x == 0 || g.y == 0 || g.z == 0)
        run_stop(run, VERDICT_BAD_LAUNCH, step->line,
                 "Integer division rounds down: use (n + block - 1) / block, or skip a launch that "
                 "has no work. " SILENT,
                 "%s is launched with a grid of %u x %u x %u blocks; no side may be 0.",
                 step->kernel->source_name, g.x, g.y, g.z);
    else if (g.x > INT32_MAX || g.y > MAX_GRID_YZ || g.z > MAX_GRID_YZ)
        run_stop(run, VERDICT_BAD_LAUNCH, step->line,
                 "Check the grid's size for a negative number. " SILENT,
                 "%s is launched with a grid of %u x %u x %u blocks; the most is %d x %d x %d.",
                 step->kernel->source_name, g.x, g.y, g.z, INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ);
}

static void check_shared(SimtRun *run, const SimtStep *step)
{
    const SimtDevice *device = &run->options.device;
    const gsize opt_in = GPOINTER_TO_SIZE(g_hash_table_lookup(run->shared_opt_ins, step->kernel));
    const uint64_t total = (uint64_t)step->static_shared + step->dynamic_shared;
    const char *name = step->kernel->source_name;
    if (step->static_shared > device->shared_per_block)
        run_stop(run, VERDICT_BAD_LAUNCH, step->line,
                 "Use smaller tiles, or dynamic shared memory with cudaFuncSetAttribute.",
                 "%s declares %u bytes of shared memory; the most that can be declared is %u.",
                 name, step->static_shared, device->shared_per_block);
    else if (total > device->shared_per_block_optin)
        run_stop(run, VERDICT_BAD_LAUNCH, step->line, "Use smaller tiles. " SILENT,
                 "%s is launched with %" PRIu64 " bytes of shared memory a block; the %s has %u.",
                 name, total, device->name, device->shared_per_block_optin);
    else if (opt_in ? step->dynamic_shared >= opt_in : total > device->shared_per_block)
        run_stop(run, VERDICT_BAD_LAUNCH, step->line,
                 "Before the launch, call cudaFuncSetAttribute(kernel, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes). " SILENT,
                 "%s is launched with %u bytes of dynamic shared memory, but may have only %" PRIu64
                 ".",
                 name, step->dynamic_shared,
                 (uint64_t)(opt_in ? opt_in - 1 : device->shared_per_block - step->static_shared));
}

bool launch_limits_check(SimtRun *run, const SimtStep *step)
{
    check_block(run, step);
    check_grid(run, step);
    check_shared(run, step);
    return !run->is_stopped;
}
