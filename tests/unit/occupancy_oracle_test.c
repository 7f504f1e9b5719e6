/* The hardware model against NVIDIA's own calculator, cuda_occupancy.h (see mk/oracle.mk). */
#include "tests/unit/suites.h"

#include "answers/occupancy.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#include <stdio.h>

static cudaOccError ask_oracle(const Device *device, BlockNeeds block, cudaOccResult *result)
{
    const SmLimits *sm = &device->sm;
    const cudaOccDeviceProp properties = { .computeMajor = (int)device->arch / 10,
                                           .computeMinor = (int)device->arch % 10,
                                           .maxThreadsPerBlock = (int)sm->threads_per_block,
                                           .maxThreadsPerMultiprocessor = (int)sm->threads,
                                           .regsPerBlock = (int)sm->registers,
                                           .regsPerMultiprocessor = (int)sm->registers,
                                           .warpSize = (int)sm->warp_size,
                                           .sharedMemPerBlock = sm->shared_per_block,
                                           .sharedMemPerMultiprocessor = sm->shared,
                                           .numSms = (int)device->sms,
                                           .sharedMemPerBlockOptin = sm->shared_per_block_optin,
                                           .reservedSharedMemPerBlock = sm->shared_reserved };
    const cudaOccFuncAttributes kernel = { .maxThreadsPerBlock = INT_MAX,
                                           .numRegs = (int)block.registers,
                                           .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                           .maxDynamicSharedSizeBytes =
                                               sm->shared_per_block_optin };
    const cudaOccDeviceState state = { .carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT };
    return cudaOccMaxActiveBlocksPerMultiprocessor(result, &properties, &kernel, &state,
                                                   (int)block.threads, block.shared);
}

static void compare(const Device *device, BlockNeeds block)
{
    static const unsigned factors[LIMIT_COUNT] = { OCC_LIMIT_WARPS, OCC_LIMIT_BLOCKS,
                                                   OCC_LIMIT_REGISTERS, OCC_LIMIT_SHARED_MEMORY };
    const Occupancy ours = occupancy_solve(&device->sm, block, OCCUPANCY_HARDWARE);
    cudaOccResult theirs = { 0 };
    gboolean same = ask_oracle(device, block, &theirs) == CUDA_OCC_SUCCESS &&
                    (int)ours.blocks == theirs.activeBlocksPerMultiprocessor;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        same &= !(ours.limiters & 1U << limit) == !(theirs.limitingFactors & factors[limit]);
    if (!same)
        ck_abort_msg("%s, %u threads, %u registers, %u B: %u blocks, not %d, or other limiters",
                     device->id, block.threads, block.registers, block.shared, ours.blocks,
                     theirs.activeBlocksPerMultiprocessor);
}

/* Every block size with every register count, every shared size, and random mixtures. */
static void sweep(const Device *device)
{
    cudaOccResult result;
    if (ask_oracle(device, (BlockNeeds){ .threads = 32 }, &result) ==
        CUDA_OCC_ERROR_UNKNOWN_DEVICE) {
        printf("SKIPPED occupancy_oracle: this cuda_occupancy.h is older than the %s\n",
               device->name);
        return;
    }
    for (guint threads = 1; threads <= 1025; threads++)
        for (guint registers = 0; registers <= 255; registers++)
            compare(device, (BlockNeeds){ threads, registers, 0 });
    for (guint shared = 0; shared <= device->sm.shared + 1; shared++)
        compare(device, (BlockNeeds){ 32, 16, shared });
    g_autoptr(GRand) random = g_rand_new_with_seed(device->arch);
    for (int round = 0; round < 50000; round++)
        compare(device, (BlockNeeds){ 1 + g_rand_int(random) % 1024, g_rand_int(random) % 129,
                                      g_rand_int(random) % 50000 });
}
#else
static void sweep(const Device *device)
{
    ck_abort_msg("%s was not checked: cuda_occupancy.h is missing. Run scripts/fetch-cuda.",
                 device->id);
}
#endif

START_TEST(hardware_occupancy_equals_the_toolkits)
{
    if (device_at(_i)->arch)
        sweep(device_at(_i));
    else
        ck_assert_uint_eq(device_at(_i)->sm.register_unit, 0);
}
END_TEST

Suite *occupancy_oracle_suite(void)
{
    Suite *suite = suite_create("occupancy_oracle");
    TCase *tests = tcase_create("occupancy_oracle");
    tcase_set_timeout(tests, 30);
    tcase_add_loop_test(tests, hardware_occupancy_equals_the_toolkits, 0, (int)device_count());
    suite_add_tcase(suite, tests);
    return suite;
}
