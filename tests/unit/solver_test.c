#include "tests/unit/suites.h"

#include "answers/access.h"
#include "answers/divergence.h"
#include "answers/occupancy.h"
#include "answers/roofline.h"

#include <string.h>

static const Extent one_warp = { 32, 1, 1 };

START_TEST(devices_are_found_as_people_spell_them)
{
    ck_assert_str_eq(device_find("RTX 4090", NULL)->id, "rtx4090");
    ck_assert_str_eq(device_find("H100", NULL)->id, "h100");
    ck_assert_double_eq(device_find("a100", NULL)->bandwidth, 1555e9);
    ck_assert_uint_eq(device_find("h100", NULL)->sm.shared_per_block_optin, 232448);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(device_find("h10", &error));
    ck_assert_ptr_nonnull(strstr(error->message, "mi300x"));
}
END_TEST

static const struct {
    BlockNeeds block;
    OccupancyModel model;
    double occupancy;
    guint limiters;
} fits[] = {
    { { 128, 30, 0 }, OCCUPANCY_TEXTBOOK, 1, 1 << LIMIT_THREADS },
    { { 32, 29, 0 }, OCCUPANCY_TEXTBOOK, 0.5, 1 << LIMIT_BLOCKS },
    { { 256, 34, 0 }, OCCUPANCY_TEXTBOOK, 0.875, 1 << LIMIT_REGISTERS },
    { { 256, 34, 0 }, OCCUPANCY_HARDWARE, 0.75, 1 << LIMIT_REGISTERS },
    { { 64, 32, 0 },
      OCCUPANCY_TEXTBOOK,
      1,
      1 << LIMIT_THREADS | 1 << LIMIT_BLOCKS | 1 << LIMIT_REGISTERS },
    { { 256, 0, 41984 }, OCCUPANCY_TEXTBOOK, 0.5, 1 << LIMIT_SHARED },
    { { 256, 0, 41984 }, OCCUPANCY_HARDWARE, 0.375, 1 << LIMIT_SHARED },
    { { 1025, 0, 0 }, OCCUPANCY_TEXTBOOK, 0, 1 << LIMIT_THREADS },
    { { 32, 256, 0 }, OCCUPANCY_HARDWARE, 0, 1 << LIMIT_REGISTERS },
    { { 1024, 65, 0 }, OCCUPANCY_HARDWARE, 0, 1 << LIMIT_REGISTERS },
};

START_TEST(the_tightest_limit_decides_occupancy)
{
    const Occupancy result =
        occupancy_solve(&device_find("a100", NULL)->sm, fits[_i].block, fits[_i].model);
    ck_assert_double_eq(result.occupancy, fits[_i].occupancy);
    ck_assert_uint_eq(result.limiters, fits[_i].limiters);
}
END_TEST

START_TEST(a_register_budget_is_the_most_that_keeps_the_blocks)
{
    const SmLimits *sm = &device_find("a100", NULL)->sm;
    const BlockNeeds block = { .threads = 256 };
    ck_assert_uint_eq(occupancy_register_budget(sm, block, 6, OCCUPANCY_TEXTBOOK), 42);
    ck_assert_uint_eq(occupancy_register_budget(sm, block, 6, OCCUPANCY_HARDWARE), 40);
    ck_assert_uint_eq(occupancy_register_budget(sm, block, 1, OCCUPANCY_HARDWARE), 255);
    ck_assert_uint_eq(occupancy_register_budget(sm, block, 9, OCCUPANCY_HARDWARE), 0);
}
END_TEST

START_TEST(the_last_wave_may_be_nearly_empty)
{
    const Waves waves = occupancy_waves(133, 132);
    ck_assert_uint_eq(waves.waves, 2);
    ck_assert_uint_eq(waves.last_wave, 1);
    ck_assert_uint_eq(occupancy_waves(264, 132).last_wave, 132);
}
END_TEST

static const struct {
    Extent size, block;
    guint64 warps, active, divergent;
} boundaries[] = {
    { { 2000, 1, 1 }, { 512, 1, 1 }, 64, 63, 1 },
    { { 200, 150, 1 }, { 16, 16, 1 }, 1040, 975, 75 },
    { { 96, 1, 1 }, { 48, 1, 1 }, 4, 4, 0 },
    { { 4000000001U, 65535, 1 }, { 32, 1, 1 }, 125000001ULL * 65535, 125000001ULL * 65535, 65535 },
};

START_TEST(only_warps_across_the_edge_diverge)
{
    LaunchShape shape;
    Divergence result;
    ck_assert(
        divergence_boundary(boundaries[_i].size, boundaries[_i].block, 32, &shape, &result, NULL));
    ck_assert_uint_eq(result.warps, boundaries[_i].warps);
    ck_assert_uint_eq(result.active_warps, boundaries[_i].active);
    ck_assert_uint_eq(result.divergent_warps, boundaries[_i].divergent);
}
END_TEST

static Extent random_extent(GRand *random, gint32 x, gint32 y, gint32 z)
{
    Extent extent = { .x = g_rand_int_range(random, 1, x + 1) };
    extent.y = g_rand_int_range(random, 1, y + 1);
    extent.z = g_rand_int_range(random, 1, z + 1);
    return extent;
}

START_TEST(the_closed_form_equals_trying_every_thread)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        const Extent size = random_extent(random, 70, 20, 6),
                     block = random_extent(random, 40, 8, 3);
        LaunchShape shape;
        Divergence closed, tried;
        ck_assert(divergence_boundary(size, block, round % 2 ? 32 : 64, &shape, &closed, NULL));
        g_autofree char *text =
            g_strdup_printf("col < %u && row < %u && blockIdx.z * blockDim.z + threadIdx.z < %u",
                            size.x, size.y, size.z);
        g_autoptr(CExpr) guard = cexpr_compile(text, NULL);
        ck_assert(divergence_branch(&shape, guard, &tried, NULL));
        ck_assert_uint_eq(closed.active_threads, (guint64)extent_volume(size));
        ck_assert_uint_eq(closed.active_warps, tried.active_warps);
        ck_assert_uint_eq(closed.divergent_warps, tried.divergent_warps);
    }
}
END_TEST

START_TEST(a_huge_grid_is_multiplied_or_refused)
{
    const LaunchShape shape = { { 2000000000, 1, 1 }, { 128, 1, 1 }, 32 };
    g_autoptr(CExpr) alike = cexpr_compile("threadIdx.x < 40 || threadIdx.x >= 104", NULL);
    g_autoptr(CExpr) varying = cexpr_compile("i % 2 == 0", NULL);
    Divergence result;
    ck_assert(divergence_branch(&shape, alike, &result, NULL));
    ck_assert_uint_eq(result.active_warps, 6000000000);
    ck_assert_uint_eq(result.divergent_warps, 4000000000);
    ck_assert(!divergence_branch(&shape, varying, &result, NULL));
}
END_TEST

START_TEST(a_loop_diverges_after_its_shortest_thread)
{
    g_autoptr(CExpr) trips = cexpr_compile("5 - i % 3", NULL);
    LoopTrips result;
    ck_assert(
        divergence_loop(&(LaunchShape){ { 8, 1, 1 }, { 128, 1, 1 }, 32 }, trips, 0, &result, NULL));
    ck_assert_uint_eq(result.uniform, 3);
    ck_assert_uint_eq(result.divergent, 2);
}
END_TEST

static const struct {
    const char *index;
    guint bytes, sectors, ways;
} accesses[] = {
    { "tid", 4, 4, 1 },        { "tid + 1", 4, 5, 1 },        { "2 * tid", 4, 8, 2 },
    { "32 * tid", 4, 32, 32 }, { "33 * tid", 4, 32, 1 },      { "7", 4, 1, 1 },
    { "31 - tid", 4, 4, 1 },   { "tid / 2 * 32", 4, 16, 16 }, { "tid", 1, 1, 1 },
    { "tid", 8, 8, 1 },        { "2 * tid", 8, 16, 2 },       { "tid", 16, 16, 1 },
    { "8 * tid", 16, 32, 8 },  { "64 * tid", 2, 32, 32 },
};

START_TEST(the_index_decides_sectors_and_ways)
{
    g_autoptr(CExpr) index = cexpr_compile(accesses[_i].index, NULL);
    AccessQuery access;
    ck_assert(access_from_index(index, accesses[_i].bytes, one_warp, &access, NULL));
    ck_assert_uint_eq(access_coalescing(&access).sectors, accesses[_i].sectors);
    ck_assert_uint_eq(access_banks(&access).ways, accesses[_i].ways);
}
END_TEST

START_TEST(impossible_accesses_are_refused)
{
    g_autoptr(CExpr) index = cexpr_compile("tid - 1", NULL);
    g_autoptr(CExpr) fine = cexpr_compile("tid", NULL);
    AccessQuery access;
    ck_assert(!access_from_index(index, 4, one_warp, &access, NULL));
    ck_assert(!access_from_index(fine, 12, one_warp, &access, NULL));
}
END_TEST

START_TEST(tiles_raise_intensity_to_the_ridge)
{
    const GemmWork naive = roofline_gemm((GemmTiling){ 4096, 4096, 4096, 1, 1, 4 });
    ck_assert_double_eq(naive.flops, 137438953472);
    ck_assert_double_eq(naive.traffic_bytes, 549755813888);
    ck_assert_double_eq(roofline_gemm((GemmTiling){ 4096, 4096, 4096, 128, 128, 4 }).intensity, 32);
    /* 2 rows and 3 columns of tiles: A is loaded three times and B twice. */
    ck_assert_double_eq(roofline_gemm((GemmTiling){ 3, 5, 7, 2, 2, 4 }).ragged_bytes,
                        4 * (3 * 21 + 2 * 35));
    /* A tile larger than the matrices still loads each of them once. */
    ck_assert_double_eq(roofline_gemm((GemmTiling){ 3, 5, 7, 64, 64, 4 }).traffic_bytes,
                        4 * (21 + 35));
    ck_assert(roofline_solve(60e12, 3e12, 20, 1).compute_bound);
    const Roofline slow = roofline_solve(60e12, 3e12, naive.flops, naive.traffic_bytes);
    ck_assert(!slow.compute_bound);
    ck_assert_double_eq(slow.attainable_flops, 0.75e12);
    ck_assert_double_eq_tol(slow.seconds, 0.18325, 1e-5);
}
END_TEST

START_TEST(threads_wait_for_the_last)
{
    const BarrierWait wait = barrier_solve((double[]){ 2.0, 2.3, 3.0, 2.8, 2.4, 1.9, 2.6, 2.9 }, 8);
    ck_assert_double_eq_tol(wait.waiting, 4.1, 1e-12);
    ck_assert_double_eq_tol(wait.share, 4.1 / 24, 1e-12);
    ck_assert_double_eq(barrier_solve((double[]){ 0, 0 }, 2).share, 0);
}
END_TEST

Suite *solver_suite(void)
{
    Suite *suite = suite_create("solver");
    TCase *tests = tcase_create("solver");
    tcase_set_timeout(tests, 30);
    tcase_add_test(tests, devices_are_found_as_people_spell_them);
    tcase_add_loop_test(tests, the_tightest_limit_decides_occupancy, 0, G_N_ELEMENTS(fits));
    tcase_add_test(tests, a_register_budget_is_the_most_that_keeps_the_blocks);
    tcase_add_test(tests, the_last_wave_may_be_nearly_empty);
    tcase_add_loop_test(tests, only_warps_across_the_edge_diverge, 0, G_N_ELEMENTS(boundaries));
    tcase_add_test(tests, the_closed_form_equals_trying_every_thread);
    tcase_add_test(tests, a_huge_grid_is_multiplied_or_refused);
    tcase_add_test(tests, a_loop_diverges_after_its_shortest_thread);
    tcase_add_loop_test(tests, the_index_decides_sectors_and_ways, 0, G_N_ELEMENTS(accesses));
    tcase_add_test(tests, impossible_accesses_are_refused);
    tcase_add_test(tests, tiles_raise_intensity_to_the_ridge);
    tcase_add_test(tests, threads_wait_for_the_last);
    suite_add_tcase(suite, tests);
    return suite;
}
