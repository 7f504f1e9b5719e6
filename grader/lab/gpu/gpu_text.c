/* A GpuReport in words. */
#include "grader/lab/gpu/gpu.h"

#include "grader/lab/report/report_text.h"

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

/* Starts a line with a label in the margin. */
static Document *labelled(Document *document, const char *label)
{
    return document_line(document, INK_FAINT, "  %-9s", label);
}

static void write_speed(Document *document, const GpuReport *report)
{
    const GpuTiming *time = &report->time;
    document_span(labelled(document, "time"), INK_PLAIN, "%s, the median of %u runs (%s to %s)",
                  figure(time->median, "s").text, time->runs, figure(time->fastest, "s").text,
                  figure(time->slowest, "s").text);
    document_span(labelled(document, "copies"), INK_PLAIN, "%s more, to the GPU and back",
                  figure(report->copy_seconds, "s").text);
    Document *rate = labelled(document, "rate");
    document_span(rate, INK_GOOD, "%s",
                  report->flops > 0 ? figure(report->flop_rate, "FLOP/s").text
                                    : figure(report->byte_rate, "B/s").text);
    if (report->cublas.runs)
        document_span(rate, INK_PLAIN, ", %.*f%% of cuBLAS's %s", report->cublas_share < 0.1,
                      100 * report->cublas_share,
                      figure(report->flops / report->cublas.median, "FLOP/s").text);
}

/* This uses the problem's own intensity. The counters' intensity assumes that there are no caches,
 * which is not true of a real card. */
static void write_roofline(Document *document, const GpuReport *report)
{
    const double computing = report->flops / report->peak_flop_rate;
    const double moving = report->bytes / report->peak_byte_rate;
    const double intensity = report->flops / report->bytes;
    const double share = fmax(computing, moving) / report->time.median;
    document_span(labelled(document, "roofline"), INK_PLAIN,
                  "measured: %s (%s), %s, ridge %.3g FLOP/B",
                  figure(report->peak_flop_rate, "FLOP/s").text, report->peak_name,
                  figure(report->peak_byte_rate, "B/s").text,
                  report->peak_flop_rate / report->peak_byte_rate);
    document_span(labelled(document, ""), INK_PLAIN,
                  "at %.*g FLOP/B the roof is %s; this reaches %.*f%% of it",
                  intensity < 999 ? 3 : 4, intensity, computing >= moving ? "arithmetic" : "memory",
                  share < 0.1, 100 * share);
}

static void write_kernel(Document *document, const GpuReport *report, const GpuKernel *kernel)
{
    Document *line = labelled(document, "kernel");
    document_span(line, INK_PLAIN, "%.20s: %" G_GUINT64_FORMAT " block%s of %u", kernel->name,
                  kernel->blocks, kernel->blocks == 1 ? "" : "s", kernel->threads);
    if (kernel->launches > 1)
        document_span(line, INK_PLAIN, ", %u times", kernel->launches);
    if (report->n_kernels > 1)
        document_span(line, INK_PLAIN, ", %s", figure(kernel->seconds, "s").text);
    document_span(labelled(document, ""), INK_PLAIN,
                  "%u registers, %u B shared; %u per SM, occupancy %.3g%%", kernel->registers,
                  kernel->shared_bytes, kernel->blocks_per_sm, 100 * kernel->occupancy);
    const uint32_t room = kernel->blocks_per_sm * report->sms;
    if (kernel->blocks < room)
        document_span(labelled(document, ""), INK_WARN,
                      "the grid leaves room unused: the card holds %u such blocks", room);
    if (kernel->local_bytes)
        document_span(labelled(document, ""), INK_WARN, "%u B of local memory per thread",
                      kernel->local_bytes);
}

void gpu_report_write(Document *document, const GpuReport *report, const ReportView *view)
{
    Document *block = report_begin(document, view);
    Document *title = document_line(block, INK_BOLD, "On %s", report->device);
    if (report->shape)
        document_span(title, INK_BOLD, ", at %s", report->shape);
    if (*report->checked) {
        g_autofree char *shapes = g_strjoinv(", ", report->checked);
        document_span(labelled(block, "right on"), INK_PLAIN, "%s", shapes);
    }
    for (guint i = 0; i < report->findings->len; i++)
        report_write_finding(block, report->findings->pdata[i], view);
    if (report->verdict != VERDICT_PASS)
        return;
    write_speed(block, report);
    write_roofline(block, report);
    for (uint32_t i = 0; i < report->n_kernels; i++)
        write_kernel(block, report, &report->kernels[i]);
}
