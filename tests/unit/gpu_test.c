/* What needs no driver. tests/e2e/gpu_test.sh has the rest, on a mock. */
#include "tests/unit/suites.h"

#include "base/document/page.h"
#include "grader/lab/gpu/gpu.h"
#include "grader/lab/spec/lab.h"

#include <string.h>
#include <sys/wait.h>

static const char timed[] =
    "{\"device\": \"Card\\u001b\", \"sms\": 100, \"checked\": [\"7\", \"9\"], \"shape\": \"9\","
    " \"seconds\": {\"median\": 0.002, \"fastest\": 0.0009996, \"slowest\": 0.0125, \"runs\": 21},"
    " \"flops\": 1e9, \"bytes\": 4e9, \"flop_rate\": 5e11, \"copy_seconds\": 1.5,"
    " \"peak_name\": \"fp32\", \"peak_flop_rate\": 8e13, \"peak_byte_rate\": 4e12,"
    " \"kernels\": [{\"name\": \"add\", \"blocks\": 1, \"threads\": 64, \"launches\": 3,"
    "                \"blocks_per_sm\": 8, \"occupancy\": 0.25, \"local_bytes\": 16}]}";

static const char *const phrases[] = {
    "On Card\uFFFD, at 9",
    "right on 7, 9",
    "2.00 ms, the median of 21 runs (1.00 ms to 12.5 ms)",
    "1.50 s more",
    "500 GFLOP/s\n",
    "80.0 TFLOP/s (fp32), 4.00 TB/s, ridge 20 FLOP/B",
    "at 0.25 FLOP/B the roof is memory; this reaches 50% of it",
    "add: 1 block of 64, 3 times",
    "8 per SM, occupancy 25%",
    "the card holds 800 such blocks",
    "16 B of local memory",
};

START_TEST(a_report_keeps_its_figures_through_json_and_into_words)
{
    g_autoptr(cJSON) json = json_parse("timed", timed, strlen(timed), NULL);
    g_autoptr(GpuReport) first = gpu_report_from_json(json);
    g_autoptr(cJSON) again = gpu_report_json(first);
    g_autoptr(GpuReport) second = gpu_report_from_json(again);
    g_autoptr(Document) document = document_new();
    gpu_report_write(document, second, &(ReportView){ .file_name = "GPU" });
    g_autofree char *text = document_plain(document, 80);
    ck_assert_msg(strstr(text, phrases[_i]), "%s", text);
}
END_TEST

START_TEST(a_cancelled_measurement_stops_its_worker)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    g_autoptr(GError) error = NULL;
    const gint cancel = 1;
    const GpuRequest request = { .lab = lab, .source = "\xff", .cancel = &cancel };
    ck_assert_ptr_null(gpu_measure(&request, &error));
    ck_assert(g_error_matches(error, GPU_ERROR, GPU_ERROR_CANCELLED));
    ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
}
END_TEST

START_TEST(hidden_devices_are_no_gpu)
{
    g_setenv("CUDA_VISIBLE_DEVICES", _i ? "-1" : "", TRUE);
    ck_assert(!gpu_present());
}
END_TEST

Suite *gpu_suite(void)
{
    Suite *suite = suite_create("gpu");
    TCase *tests = tcase_create("gpu");
    tcase_add_loop_test(tests, a_report_keeps_its_figures_through_json_and_into_words, 0,
                        G_N_ELEMENTS(phrases));
    tcase_add_test(tests, a_cancelled_measurement_stops_its_worker);
    tcase_add_loop_test(tests, hidden_devices_are_no_gpu, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
