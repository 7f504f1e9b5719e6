/* Predictions, a kernel for each limiter, and the scoreboard. tests/e2e/profile_test.sh checks the
 * accuracy over all the recorded times. */
#include "tests/unit/suites.h"

#include "base/files.h"
#include "grader/study/scoreboard.h"

#define OUT "float[540672]=unset"

static const struct {
    const char *file, *kernel, *grid, *block, *arguments;
    TimingLimiter limiter;
    double seconds; /* on an H100 */
} cases[] = {
    { "stream.cu", "copy_wide", "65536", "256", "float[67108864] float[67108864]=unset 16777216",
      TIMING_DRAM, 174e-6 },
    { "stream.cu", "saxpy", "2097152", "32", "float[67108864] float[67108864] 67108864",
      TIMING_BLOCK_LAUNCHES, 1263e-6 },
    { "stream.cu", "copy_grid_stride", "132", "128",
      "float[33554432] float[33554432]=unset 33554432", TIMING_LATENCY, 803e-6 },
    { "stream.cu", "gather", "16384", "256", "float[4194304] float[4194304]=unset 4194303",
      TIMING_L2, 253e-6 },
    { "arithmetic.cu", "banks", "2112", "256", OUT " 1024 32", TIMING_BANK_CONFLICTS, 2122e-6 },
    { "arithmetic.cu", "chains<float,8>", "133", "1024", OUT " 16384", TIMING_LAST_WAVE, 1259e-6 },
    { "arithmetic.cu", "chains<double,4>", "1056", "256", OUT " 16384", TIMING_FP64, 1070e-6 },
    { "arithmetic.cu", "local_array", "2112", "256", OUT " 256 0", TIMING_SPILLS, 172e-6 },
    { "reduce.cu", "every_thread_atomic", "16384", "256", "float[4194304] float[1]=0 4194304",
      TIMING_ATOMICS, 7362e-6 },
    { "units.cu", "barriers", "132", "1024", OUT " 512", TIMING_BARRIERS, 49e-6 },
    { "units.cu", "read_constants", "2112", "256", OUT " 1 256", TIMING_CONSTANTS, 1064e-6 },
};

static char *as_json(const Profile *profile)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    profile_add_json(json, profile);
    return json_format(json);
}

START_TEST(a_kernel_gets_its_time_and_its_limiter_every_time)
{
    g_autofree char *path = g_build_filename("tests/cases/timing", cases[_i].file, NULL);
    g_autofree char *source = file_read_text(path, G_MAXINT, NULL);
    g_auto(GStrv) arguments = g_strsplit(cases[_i].arguments, " ", -1);
    LaunchTarget target = { source, .kernel = cases[_i].kernel,
                            .arguments = (const char *const *)arguments };
    ck_assert(target_parse_dim3(cases[_i].grid, &target.grid, NULL));
    ck_assert(target_parse_dim3(cases[_i].block, &target.block, NULL));
    g_autoptr(Profile) profile = profile_run(&target, device_find("h100", NULL), NULL);
    ck_assert(profile && profile->prediction);
    ck_assert_str_eq(timing_limiter_name(profile->prediction->limiter).key,
                     timing_limiter_name(cases[_i].limiter).key);
    ck_assert_double_eq_tol(profile->prediction->seconds / cases[_i].seconds, 1, 0.15);
    if (_i > 3)
        return;
    g_autoptr(Profile) again = profile_run(&target, device_find("h100", NULL), NULL);
    g_autofree char *first = as_json(profile), *second = as_json(again);
    ck_assert_str_eq(first, second);
}
END_TEST

static const struct {
    Scoreboard board;
    Medal medal;
} boards[] = {
    { { 8, .provided = 10, .limit = 2, .has_passed = true }, MEDAL_GOLD },
    { { 8, .provided = 10, .limit = 2 }, MEDAL_NONE },
    { { 10, .provided = 10, .limit = 2, .has_passed = true }, MEDAL_SILVER },
    { { 14, .before = 20, .provided = 10, .limit = 2, .has_passed = true }, MEDAL_BRONZE },
    { { 14, .before = 12, .provided = 10, .limit = 2, .has_passed = true }, MEDAL_NONE },
    { { 16, .provided = 10, .limit = 2, .has_passed = true }, MEDAL_NONE },
    { { 10, .provided = 10, .limit = 9, .has_passed = true }, MEDAL_GOLD },
    { { 10, .provided = 10, .limit = 13, .has_passed = true }, MEDAL_SILVER },
    { { 3, .limit = 2, .has_passed = true }, MEDAL_SILVER },
    { { 9, .limit = 2, .has_passed = true }, MEDAL_NONE },
};

START_TEST(a_time_earns_its_medal)
{
    ck_assert_int_eq(scoreboard_medal(&boards[_i].board), boards[_i].medal);
}
END_TEST

START_TEST(the_lab_before_solves_the_same_problem)
{
    static const char *const pairs[][2] = { { "gemm-tiled", "gemm-coalesced" },
                                            { "gemm-split", "gemm-pipelined" },
                                            { "gemm-tensor", NULL },
                                            { "transpose", NULL } };
    g_autoptr(Course) course = course_load(".", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const Item *item = course_item(course, pairs[i][0], NULL);
        g_autoptr(Lab) lab = lab_parse(item->id, 0, item->lab, course->dir, NULL);
        g_autoptr(Lab) before = scoreboard_lab_before(course, lab);
        ck_assert_pstr_eq(before ? before->id : NULL, pairs[i][1]);
    }
}
END_TEST

START_TEST(a_card_is_known_by_its_name_and_its_chip)
{
    ck_assert_str_eq(device_of_card("NVIDIA H100 80GB HBM3", 90, 132)->id, "h100");
    ck_assert_str_eq(device_of_card("NVIDIA H200", 90, 132)->id, "h200");
    ck_assert_str_eq(device_of_card("NVIDIA A100-SXM4-40GB", 80, 108)->id, "a100");
    ck_assert_str_eq(device_of_card("NVIDIA A100-SXM4-80GB", 80, 108)->id, "a100-80gb");
    ck_assert_str_eq(device_of_card("NVIDIA GeForce RTX 4060", 89, 24)->id, "rtx4060");
    ck_assert_ptr_null(device_of_card("the GPU", 0, 0));
    ck_assert_ptr_null(device_of_card("NVIDIA H100 PCIe", 90, 114));
    ck_assert_ptr_null(device_of_card("NVIDIA GeForce RTX 4060 Ti", 89, 34));
}
END_TEST

Suite *profile_suite(void)
{
    Suite *suite = suite_create("profile");
    TCase *tests = tcase_create("profile");
    tcase_add_loop_test(tests, a_kernel_gets_its_time_and_its_limiter_every_time, 0,
                        G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, a_time_earns_its_medal, 0, G_N_ELEMENTS(boards));
    tcase_add_test(tests, the_lab_before_solves_the_same_problem);
    tcase_add_test(tests, a_card_is_known_by_its_name_and_its_chip);
    suite_add_tcase(suite, tests);
    return suite;
}
