/* A prediction in a learner's words. */
#include "grader/lab/profile/profile.h"

#include "expr/number.h"
#include "grader/lab/report/report_text.h"

#include <math.h>

enum { BAR_WIDTH = 20, MAX_STEPS_LISTED = 12, MAX_KERNELS_EXPLAINED = 3, MAX_LINES_LISTED = 12 };

/* What it means to be held back by each limiter. */
static const char *const meanings[TIMING_LIMITER_COUNT] = {
    [TIMING_DRAM] = "The card's main memory is moving data nearly as fast as it can. Only moving "
                    "fewer bytes will help.",
    [TIMING_L2] = "The cache that all the SMs share is answering requests nearly as fast as it "
                  "can. Ask it for less, or for whole lines of 128 bytes.",
    [TIMING_L1] = "An SM's loads and stores all pass through one unit, which serves 128 bytes a "
                  "cycle. Make fewer accesses, by reusing values in registers.",
    [TIMING_ATOMICS] = "Atomics on the same address take turns. Add up within a warp or a block "
                       "first, and make one atomic for all of it.",
    [TIMING_ISSUE] = "The schedulers start an instruction in most cycles, so only fewer "
                     "instructions will help.",
    [TIMING_FP32] = "The float arithmetic units are busy for most of the time. That is the best "
                    "limiter to have, if all of the arithmetic is needed.",
    [TIMING_INTEGER] = "The integer units are busy for most of the time, often with indices and "
                       "comparisons. Division and % are especially dear.",
    [TIMING_FP64] = "The double-precision units are busy for most of the time. A constant such as "
                    "0.5, in place of 0.5f, is enough to bring them in.",
    [TIMING_SPECIAL] = "The few units that work out roots, exponentials, sines and conversions are "
                       "busy for most of the time.",
    [TIMING_TENSOR] = "The tensor cores are busy for most of the time. That is the best limiter "
                      "for a matrix product to have.",
    [TIMING_BANK_CONFLICTS] = "Lanes of a warp want different words from one bank of shared "
                              "memory, and are served one after another.",
    [TIMING_CONSTANTS] = "Constant memory serves one address at a time, so it is quick only when "
                         "all the lanes of a warp read the same one.",
    [TIMING_SPILLS] = "Values that do not fit in registers, and arrays with a variable index, are "
                      "kept in local memory, which is as slow as global memory.",
    [TIMING_LATENCY] =
        "No unit is near its peak. The warps spend their time waiting for results, and there "
        "is too little other work to do meanwhile.",
    [TIMING_BARRIERS] =
        "No unit is near its peak. The warps spend their time waiting at barriers for the "
        "slowest warp of their block.",
    [TIMING_BLOCK_LAUNCHES] = "The blocks end sooner than an SM can start new ones. Give each "
                              "block more threads, or each thread more work.",
    [TIMING_LAST_WAVE] = "Many SMs have no block to run while the last blocks finish.",
    [TIMING_OVERHEAD] = "Every launch costs about 2 us, however little it does. Do more in each.",
    [TIMING_HOST_LINK] = "Copies between the host and the card are far slower than the card's own "
                         "memory. Keep the data on the card.",
};

static char *three_figures(double value, const char *unit)
{
    const double last = pow(10, floor(log10(value)) - 2);
    return number_format_si(value > 0 ? round(value / last) * last : 0, unit);
}

char *profile_seconds_text(double seconds)
{
    return three_figures(seconds, "s");
}

char *profile_compare_text(double seconds, double other)
{
    const double ratio = MAX(seconds / other, other / seconds);
    const char *way = seconds < other ? "faster" : "slower";
    if (ratio < 1.03)
        return g_strdup("about the same");
    if (ratio < 1.45)
        return g_strdup_printf("about %.0f%% %s", 100 * (ratio - 1), way);
    g_autofree char *times = number_format(ratio < 4 ? ratio : round(ratio), 2);
    return g_strdup_printf("about %s times %s", times, way);
}

/* ---- The summary ---- */

static Document *labelled(Document *document, const char *label)
{
    return document_item(document, INK_FAINT, "%-12s", label);
}

static void write_time(Document *document, const Profile *profile, const ReportView *view)
{
    const Prediction *prediction = profile->prediction;
    const bool is_arithmetic = profile->flops > profile->bytes;
    g_autofree char *time = profile_seconds_text(prediction->seconds);
    g_autofree char *low = profile_seconds_text(prediction->low);
    g_autofree char *high = profile_seconds_text(prediction->high);
    g_autofree char *rate =
        three_figures((is_arithmetic ? profile->flops : profile->bytes) / prediction->seconds,
                      is_arithmetic ? "FLOP/s" : "B/s");
    Document *line = labelled(document, "time");
    document_span(line, INK_ACCENT | INK_BOLD, "%s", time);
    if (profile->shape && report_shows(view, FIGURES_INTENSITY))
        document_span(line, INK_PLAIN, ", which is %s", rate);
    if (profile->measured > 0) {
        g_autofree char *measured = profile_seconds_text(profile->measured);
        const double off = prediction->seconds / profile->measured - 1;
        document_span(labelled(document, "measured"), INK_PLAIN,
                      "%s on your card, so the prediction is %.0f%% too %s", measured,
                      100 * fabs(off), off > 0 ? "long" : "short");
    }
    if (prediction->confident && prediction->calibrated)
        return;
    line = labelled(document, "not certain");
    document_span(line, INK_WARN, "It may be anything from %s to %s.", low, high);
    if (!prediction->calibrated)
        document_span(line, INK_PLAIN,
                      " This comes from the %s's published figures, and has not been checked on "
                      "such a card.",
                      profile->device.name);
    for (guint i = 0; i < prediction->doubts->len; i++)
        document_span(line, INK_PLAIN, " %s", (const char *)prediction->doubts->pdata[i]);
}

static void write_change(Document *document, const TimingChange *change, const ReportView *view)
{
    if (!change->text)
        return;
    g_autofree char *text = report_name_lines(view, change->text);
    g_autofree char *gain = profile_compare_text(1, change->gain);
    g_autofree char *quoted = report_source_line(view, change->line, 58);
    *text = g_ascii_toupper(*text);
    Document *item = labelled(document, "best change");
    document_span(item, INK_PLAIN, "%s: ", text);
    document_span(item, INK_GOOD | INK_BOLD, "%s.", gain);
    if (*quoted)
        document_span(document_line(item, INK_FAINT, "%u | ", report_own_line(view, change->line)),
                      INK_PLAIN, "%s", quoted);
}

static void write_limiter(Document *document, const Prediction *prediction, const ReportView *view)
{
    Document *line = labelled(document, "limiter");
    document_span(line, INK_BOLD, "%s", timing_limiter_name(prediction->limiter).name);
    document_text(line, INK_PLAIN, "%s", meanings[prediction->limiter]);
    write_change(document, &prediction->change, view);
}

void profile_write_summary(Document *document, const Profile *profile, const ReportView *view)
{
    Document *block = report_begin(document, view);
    const Prediction *prediction = profile->prediction;
    Document *title = document_heading(
        block, "%s for the %s", prediction ? "Predicted" : "No prediction", profile->device.name);
    g_autofree char *shape = profile->shape ? report_shape_words(view, profile->shape) : NULL;
    if (shape)
        document_span(title, INK_PLAIN, ", at %s", shape);
    Document *body = document_indent(block, 2);
    if (prediction) {
        write_time(body, profile, view);
        if (report_shows(view, FIGURES_LIMITER))
            write_limiter(body, prediction, view);
    } else if (profile->findings->len == 0) {
        g_autofree char *why = report_name_lines(view, profile->why_not);
        document_text(body, INK_PLAIN, "%s", why);
    }
    for (guint i = 0; i < profile->findings->len; i++) {
        document_gap(block);
        report_write_finding(block, profile->findings->pdata[i], view);
    }
}

/* ---- The details ---- */

static void write_bar(Document *line, Ink ink, double share, int width)
{
    document_bar(line, ink, share, width);
    document_span(line, INK_PLAIN, " %3.0f%%", 100 * share);
}

static double total_seconds(const TimingStep *step)
{
    return step->seconds * step->count;
}

static gint longest_first(gconstpointer a, gconstpointer b)
{
    const double first = total_seconds(*(TimingStep *const *)a);
    const double second = total_seconds(*(TimingStep *const *)b);
    return (first < second) - (first > second);
}

static void write_steps(Document *document, const GPtrArray *steps, const ReportView *view)
{
    document_heading(document, "Launches, copies and sets, longest first");
    Document *body = document_indent(document, 2);
    document_line(body, INK_FAINT, "%4s  %-22s %5s %9s  %s", "line", "", "times", "in all",
                  "limiter");
    for (guint i = 0; i < MIN(steps->len, MAX_STEPS_LISTED); i++) {
        const TimingStep *step = steps->pdata[i];
        g_autofree char *time = profile_seconds_text(total_seconds(step));
        document_line(body, INK_PLAIN, "%4u  %-22.22s %5u %9s  %s",
                      report_own_line(view, step->line),
                      step->kernel ? step->kernel : timing_step_name(step->kind).name, step->count,
                      time, timing_limiter_name(step->limiter).name);
    }
    if (steps->len > MAX_STEPS_LISTED)
        document_line(body, INK_FAINT, "... and %u more", steps->len - MAX_STEPS_LISTED);
}

static void write_placement(Document *document, const TimingStep *step)
{
    g_autofree char *blocks = number_format((double)step->grid.x * step->grid.y * step->grid.z, 3);
    g_autofree char *waves = number_format(step->waves, 3);
    document_text(document, INK_PLAIN,
                  "The grid has %s block%s of %u threads, with %u registers a thread. An SM holds "
                  "%u such block%s, so they make %s wave%s. On average, %.0f%% of an SM's warp "
                  "slots are in use.",
                  blocks, g_str_equal(blocks, "1") ? "" : "s",
                  step->block.x * step->block.y * step->block.z, step->registers,
                  step->blocks_per_sm, step->blocks_per_sm == 1 ? "" : "s", waves,
                  g_str_equal(waves, "1") ? "" : "s", 100 * step->occupancy);
}

static void write_units(Document *document, const TimingStep *step)
{
    document_gap(document);
    document_line(document, INK_BOLD, "How busy each unit is, as a share of its peak");
    for (TimingLimiter unit = 0; unit < TIMING_UNIT_COUNT; unit++)
        if (unit <= TIMING_L1 || unit == TIMING_ISSUE || step->busy[unit] >= 0.005)
            write_bar(document_line(document, INK_PLAIN, "  %-28s", timing_limiter_name(unit).name),
                      step->busy[unit] >= 0.7 ? INK_WARN : INK_ACCENT, step->busy[unit], BAR_WIDTH);
}

static void write_traffic(Document *document, const TimingStep *step)
{
    g_autofree char *l2 = three_figures(step->l2_bytes, "B");
    g_autofree char *read = three_figures(step->dram_read_bytes, "B");
    g_autofree char *written = three_figures(step->dram_write_bytes, "B");
    document_gap(document);
    document_line(document, INK_BOLD, "Where global loads find their data");
    document_line(document, INK_PLAIN, "  L1 hit rate %3.0f%%   %s pass between the SMs and L2",
                  100 * step->l1_hit_rate, l2);
    document_line(document, INK_PLAIN, "  L2 hit rate %3.0f%%   DRAM reads %s and writes %s",
                  100 * step->l2_hit_rate, read, written);
}

static void write_stalls(Document *document, const TimingStep *step)
{
    double total = 1;
    for (TimingStall stall = 0; stall < STALL_COUNT; stall++)
        total += step->stalls[stall];
    document_gap(document);
    document_line(document, INK_BOLD, "A warp takes %.3g cycles for each instruction. It spends",
                  total);
    double rest = total;
    for (TimingStall stall = 0; stall < STALL_COUNT; stall++) {
        if (step->stalls[stall] < total / 50)
            continue;
        rest -= step->stalls[stall];
        document_span(document_line(document, INK_PLAIN, "  %3.0f%% %s",
                                    100 * step->stalls[stall] / total,
                                    timing_stall_name(stall).name),
                      INK_FAINT, " (%s)", timing_stall_name(stall).key);
    }
    document_line(document, INK_PLAIN, "  %3.0f%% issuing the instruction, and shorter waits",
                  100 * rest / total);
}

static void write_kernel(Document *document, const TimingStep *step)
{
    g_autofree char *time = profile_seconds_text(step->seconds);
    document_heading(document, "%s: %s%s", step->kernel, time, step->count > 1 ? " each" : "");
    Document *body = document_indent(document, 2);
    write_placement(body, step);
    write_units(body, step);
    write_traffic(body, step);
    write_stalls(body, step);
}

/* How many lines take longer than this one. */
static guint rank_of(const GArray *lines, const TimingLine *line)
{
    guint rank = 0;
    for (guint i = 0; i < lines->len; i++)
        rank += g_array_index(lines, TimingLine, i).seconds > line->seconds;
    return rank;
}

static void write_lines(Document *document, const Prediction *prediction, const ReportView *view)
{
    document_heading(document, "Time by line");
    Document *body = document_indent(document, 2);
    for (guint i = 0, previous = 0; i < prediction->lines->len; i++) {
        const TimingLine *line = &g_array_index(prediction->lines, TimingLine, i);
        const double share = line->seconds / prediction->seconds;
        if (share < 0.01 || rank_of(prediction->lines, line) >= MAX_LINES_LISTED)
            continue;
        report_write_file_heading(body, view, previous, line->line);
        previous = line->line;
        Document *row = document_line(body, INK_FAINT, "%4u ", report_own_line(view, line->line));
        write_bar(row, INK_ACCENT, share, BAR_WIDTH / 2);
        g_autofree char *text = report_source_line(view, line->line, 54);
        document_span(row, INK_PLAIN, "  %s", text);
    }
    document_text(body, INK_FAINT,
                  "A wait counts on the line that causes it, such as that of a load.");
}

void profile_write_details(Document *document, const Profile *profile, const ReportView *view)
{
    const Prediction *prediction = profile->prediction;
    if (!prediction)
        return;
    Document *block = report_begin(document, view);
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (guint i = 0; i < prediction->steps->len; i++)
        g_ptr_array_add(steps, (gpointer)prediction_step(prediction, i));
    g_ptr_array_sort(steps, longest_first);
    if (steps->len > 1 || prediction_step(prediction, 0)->count > 1)
        write_steps(block, steps, view);
    g_autoptr(GHashTable) explained = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < steps->len && g_hash_table_size(explained) < MAX_KERNELS_EXPLAINED; i++) {
        const TimingStep *step = steps->pdata[i];
        if (step->kernel && (i == 0 || total_seconds(step) >= prediction->seconds / 10) &&
            g_hash_table_add(explained, (gpointer)step->kernel))
            write_kernel(block, step);
    }
    write_lines(block, prediction, view);
}
