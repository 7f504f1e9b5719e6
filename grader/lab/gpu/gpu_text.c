/* A GpuReport in words. */
#include "grader/lab/gpu/gpu.h"

#include "grader/lab/report/page.h"

#include <math.h>

typedef struct {
    char text[32];
} Figure;

/* Three significant figures with an SI prefix: "2.79 ms", "49.3 TFLOP/s". */
static Figure figure(double value, const char *unit)
{
    static const char *const prefixes[] = { "n", "u", "m", "", "k", "M", "G", "T", "P" };
    gsize at = 0;
    for (value *= 1e9; value >= 999.5 && at + 1 < G_N_ELEMENTS(prefixes); at++)
        value /= 1e3;
    Figure result;
    const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    g_snprintf(result.text, sizeof result.text, "%.*f %s%s", decimals, value, prefixes[at], unit);
    return result;
}

static void label(const Page *page, const char *text)
{
    page_print(page, TONE_QUIET, "  %-9s", text);
}

static void render_speed(const Page *page, const GpuReport *report)
{
    const GpuTiming *time = &report->time;
    label(page, "time");
    page_print(page, TONE_PLAIN, "%s, the median of %u runs (%s to %s)\n",
               figure(time->median, "s").text, time->runs, figure(time->fastest, "s").text,
               figure(time->slowest, "s").text);
    label(page, "copies");
    page_print(page, TONE_PLAIN, "%s more, to the GPU and back\n",
               figure(report->copy_seconds, "s").text);
    label(page, "rate");
    page_print(page, TONE_GOOD, "%s",
               report->flops > 0 ? figure(report->flop_rate, "FLOP/s").text
                                 : figure(report->byte_rate, "B/s").text);
    if (report->cublas.runs)
        page_print(page, TONE_PLAIN, ", %.*f%% of cuBLAS's %s", report->cublas_share < 0.1,
                   100 * report->cublas_share,
                   figure(report->flops / report->cublas.median, "FLOP/s").text);
    page_print(page, TONE_PLAIN, "\n");
}

/* The problem's own intensity, as the counters' model has no caches and a real card has. */
static void render_roofline(const Page *page, const GpuReport *report)
{
    const double computing = report->flops / report->peak_flop_rate;
    const double moving = report->bytes / report->peak_byte_rate;
    const double intensity = report->flops / report->bytes;
    const double share = fmax(computing, moving) / report->time.median;
    label(page, "roofline");
    page_print(page, TONE_PLAIN, "measured: %s (%s), %s, ridge %.3g FLOP/B\n",
               figure(report->peak_flop_rate, "FLOP/s").text, report->peak_name,
               figure(report->peak_byte_rate, "B/s").text,
               report->peak_flop_rate / report->peak_byte_rate);
    label(page, "");
    page_print(page, TONE_PLAIN, "at %.*g FLOP/B the roof is %s; this reaches %.*f%% of it\n",
               intensity < 999 ? 3 : 4, intensity, computing >= moving ? "arithmetic" : "memory",
               share < 0.1, 100 * share);
}

static void render_occupancy(const Page *page, const GpuKernel *kernel, uint32_t sms)
{
    label(page, "");
    page_print(page, TONE_PLAIN, "%u registers, %u B shared; %u per SM, occupancy %.3g%%\n",
               kernel->registers, kernel->shared_bytes, kernel->blocks_per_sm,
               100 * kernel->occupancy);
    if (kernel->blocks < kernel->blocks_per_sm * sms) {
        label(page, "");
        page_print(page, TONE_WARN, "the grid leaves room unused: the card holds %u such blocks\n",
                   kernel->blocks_per_sm * sms);
    }
    if (kernel->local_bytes) {
        label(page, "");
        page_print(page, TONE_WARN, "%u B of local memory per thread\n", kernel->local_bytes);
    }
}

static void render_kernel(const Page *page, const GpuReport *report, const GpuKernel *kernel)
{
    label(page, "kernel");
    page_print(page, TONE_PLAIN, "%.20s: %" G_GUINT64_FORMAT " block%s of %u", kernel->name,
               kernel->blocks, kernel->blocks == 1 ? "" : "s", kernel->threads);
    if (kernel->launches > 1)
        page_print(page, TONE_PLAIN, ", %u times", kernel->launches);
    if (report->n_kernels > 1)
        page_print(page, TONE_PLAIN, ", %s", figure(kernel->seconds, "s").text);
    page_print(page, TONE_PLAIN, "\n");
    render_occupancy(page, kernel, report->sms);
}

void gpu_report_render(const GpuReport *report, const ReportView *view, TextSink sink, void *data)
{
    g_auto(Page) page = page_open(view->file_name, view->source, sink, data);
    page_print(&page, TONE_HEADING, "On %s", report->device);
    if (report->shape)
        page_print(&page, TONE_HEADING, ", at %s", report->shape);
    page_print(&page, TONE_PLAIN, "\n");
    if (*report->checked) {
        g_autofree char *shapes = g_strjoinv(", ", report->checked);
        label(&page, "right on");
        page_print(&page, TONE_PLAIN, "%s\n", shapes);
    }
    for (guint i = 0; i < report->findings->len; i++)
        page_finding(&page, report->findings->pdata[i]);
    if (report->verdict != VERDICT_PASS)
        return;
    render_speed(&page, report);
    render_roofline(&page, report);
    for (uint32_t i = 0; i < report->n_kernels; i++)
        render_kernel(&page, report, &report->kernels[i]);
}

static void append(G_GNUC_UNUSED Tone tone, const char *text, void *string)
{
    g_string_append(string, text);
}

char *gpu_report_text(const GpuReport *report)
{
    GString *text = g_string_new(NULL);
    gpu_report_render(report, &(ReportView){ .file_name = "GPU" }, append, text);
    return g_string_free(text, FALSE);
}
