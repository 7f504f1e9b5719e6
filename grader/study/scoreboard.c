#include "grader/study/scoreboard.h"

#include "base/parallel.h"
#include "grader/lab/report/report_text.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two predictions this close may be in either order on a real card. */
#define SAME_SPEED 1.1

const char *medal_name(Medal medal)
{
    static const char *const names[] = { NULL, "bronze", "silver", "gold" };
    return names[medal];
}

static bool solve_the_same(const Lab *a, const Lab *b)
{
    g_autofree char *first = lab_signature(a), *second = lab_signature(b);
    return g_str_equal(first, second) && a->reference == b->reference &&
           g_strcmp0(a->reference_source, b->reference_source) == 0;
}

Lab *scoreboard_lab_before(Course *course, const Lab *lab)
{
    const guint at = map_index(course, lab->id);
    for (guint earlier = at < course->n_items ? at : 0; earlier-- > 0;) {
        const Item *item = course_item(course, course->map[earlier].id, NULL);
        g_autoptr(Lab) other = item && item->lab && !item->assessed
                                   ? lab_parse(item->id, 0, item->lab, course->dir, NULL)
                                   : NULL;
        if (other && other->solution && solve_the_same(lab, other))
            return g_steal_pointer(&other);
    }
    return NULL;
}

/* ---- The rivals' times ---- */

typedef struct {
    const Lab *labs[2];
    double seconds[2];
    const Profile *like;
    const gint *cancel;
} RivalTimes;

/* The name says all that the time depends on. The program's file stands for the model. */
static char *cache_path(const Lab *lab, const Profile *like)
{
    const Device *device = &like->device;
    GStatBuf program = { 0 };
    g_stat("/proc/self/exe", &program);
    g_autofree char *rules = json_format(lab->json);
    g_autofree char *key = g_strdup_printf(
        "%lld %lld %s %u %u %a %a %a %a %s %s %s", (long long)program.st_mtime,
        (long long)program.st_size, device->id, device->arch, device->sms, device->fp32_flops,
        device->fp16_flops, device->bandwidth, device->l2_bytes, like->shape, rules, lab->solution);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_build_filename(g_get_user_cache_dir(), "warptutor", "times", digest, NULL);
}

static double predict_provided(const Lab *lab, const RivalTimes *times)
{
    Shape shape;
    if (!lab_parse_shape(lab, times->like->shape, &shape, NULL))
        return 0;
    const LaunchTarget target = { lab->solution, .lab = lab, .shape = &shape,
                                  .cancel = times->cancel };
    g_autoptr(Profile) profile = profile_run(&target, &times->like->device, NULL);
    return profile && profile->prediction ? profile->prediction->seconds : 0;
}

/* A cache that cannot be read or written costs only time. */
static gboolean time_rival(guint index, G_GNUC_UNUSED guint thread, gpointer data,
                           G_GNUC_UNUSED GError **error)
{
    RivalTimes *times = data;
    const Lab *lab = times->labs[index];
    if (!lab)
        return TRUE;
    g_autofree char *path = cache_path(lab, times->like), *folder = g_path_get_dirname(path);
    g_autofree char *kept = NULL;
    const double known =
        g_file_get_contents(path, &kept, NULL, NULL) ? g_ascii_strtod(kept, NULL) : 0;
    const bool is_known = known > 0 && isfinite(known);
    times->seconds[index] = is_known ? known : predict_provided(lab, times);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!is_known && times->seconds[index] > 0 && g_mkdir_with_parents(folder, 0700) == 0)
        g_file_set_contents(path, g_ascii_dtostr(text, sizeof text, times->seconds[index]), -1,
                            NULL);
    return TRUE;
}

/* cuBLAS cannot be predicted, so it is shown only where docs/gpu.md has measured it. Anywhere else
 * the limit is the roofline: every byte moved once, or every operation at the peak rate. */
static void find_limit(Scoreboard *board, const Lab *lab, const Profile *profile)
{
    const double cublas_fp32 = 51.7e12, cublas_bf16 = 760e12;
    const Device *device = &profile->device;
    const ElementType type = lab->parameters[0].type;
    const bool is_narrow = lab_is_gemm(lab) && (type == ELEMENT_BF16 || type == ELEMENT_HALF);
    if (lab_is_gemm(lab) && (type == ELEMENT_FLOAT || type == ELEMENT_BF16) &&
        g_str_equal(device->id, "h100") && g_str_equal(profile->shape, "4096x4096x4096")) {
        board->limit = profile->flops / (is_narrow ? cublas_bf16 : cublas_fp32);
        board->limit_name = "cuBLAS, as measured";
        return;
    }
    const double peak = MAX(is_narrow ? device->fp16_flops : 0, device->fp32_flops);
    board->limit = fmax(profile->flops / peak, profile->bytes / device->bandwidth);
    board->limit_name = "the roof";
}

Scoreboard scoreboard_make(const Rivals *rivals, const Profile *profile, bool has_passed,
                           const gint *cancel)
{
    const bool has_provided = rivals->shows_provided && rivals->lab->solution;
    RivalTimes times = { { rivals->before, has_provided ? rivals->lab : NULL },
                         .like = profile,
                         .cancel = cancel };
    parallel_for(G_N_ELEMENTS(times.labs), G_N_ELEMENTS(times.labs), time_rival, &times, NULL);
    Scoreboard board = { .seconds = profile->prediction->seconds,
                         .before = times.seconds[0],
                         .before_id = rivals->before ? g_intern_string(rivals->before->id) : NULL,
                         .provided = times.seconds[1],
                         .has_passed = has_passed };
    find_limit(&board, rivals->lab, profile);
    return board;
}

/* ---- Medals ---- */

/* The time that earns a medal. Silver is as fast as the provided kernel, and gold is clearly faster
 * than that or near the limit. None is slower than the lab before. */
static double medal_seconds(const Scoreboard *board, Medal medal)
{
    static const double of_provided[] = { 0, 1.5, SAME_SPEED, 1 / SAME_SPEED };
    static const double of_limit[] = { 0, 4, 2, 1.15 };
    const double slowest =
        board->before > 0 ? MAX(board->before, board->provided) * SAME_SPEED : INFINITY;
    const double by_provided = MIN(board->provided * of_provided[medal], slowest);
    const double by_limit = board->limit * of_limit[medal];
    if (board->provided == 0)
        return by_limit;
    /* Beside a provided kernel that is past the limit, being near the limit is no feat. */
    return board->provided > board->limit ? MAX(by_provided, board->limit * of_limit[MEDAL_GOLD])
                                          : by_provided;
}

Medal scoreboard_medal(const Scoreboard *board)
{
    Medal medal = board->has_passed ? MEDAL_GOLD : MEDAL_NONE;
    while (medal != MEDAL_NONE && board->seconds > medal_seconds(board, medal))
        medal--;
    return medal;
}

/* ---- In words ---- */

void scoreboard_write_warning(Document *document, const Scoreboard *board, const ReportView *view)
{
    /* A lab may be about something other than speed, and then its own kernel is slower too. */
    if (!board->has_passed || board->before == 0 ||
        board->seconds <= MAX(board->before, board->provided) * SAME_SPEED)
        return;
    g_autofree char *slower = profile_compare_text(board->seconds, board->before);
    g_autofree char *now = profile_seconds_text(board->seconds);
    g_autofree char *then = profile_seconds_text(board->before);
    Document *block = report_begin(document, view);
    document_gap(block);
    document_span(document_item(block, INK_WARN | INK_BOLD, "! "), INK_WARN | INK_BOLD,
                  "It passes, but it is predicted to be %s than the lab before: %s, where %s takes "
                  "%s.",
                  slower, now, board->before_id, then);
}

typedef struct {
    const char *name;
    double seconds;
    bool is_this_run;
} BoardRow;

static int slowest_first(const void *a, const void *b)
{
    const BoardRow *first = a, *second = b;
    const int order = (first->seconds < second->seconds) - (first->seconds > second->seconds);
    return order ? order : strcmp(first->name, second->name);
}

static void write_medal(Document *document, const Scoreboard *board)
{
    const Medal medal = scoreboard_medal(board);
    Document *line = document_add(document, BLOCK_TEXT);
    if (!board->has_passed) {
        document_span(line, INK_FAINT, "Medals for speed come once the goals are met.");
        return;
    }
    if (medal)
        document_span(line, INK_GOOD | INK_BOLD, "A %s medal. ", medal_name(medal));
    if (medal < MEDAL_GOLD) {
        g_autofree char *needed = profile_seconds_text(medal_seconds(board, medal + 1));
        document_span(line, INK_PLAIN, "For %s, get to %s. ", medal_name(medal + 1), needed);
    }
    document_span(line, INK_FAINT, "Medals carry no points.");
}

void scoreboard_write(Document *document, const Scoreboard *board, const ReportView *view)
{
    const int name_width = view->is_beside_source ? 19 : 32,
              bar_width = view->is_beside_source ? 14 : 24;
    g_autofree char *before = g_strconcat("the lab before, ", board->before_id, NULL);
    BoardRow rows[] = {
        { "this run", board->seconds, true },
        { "your best so far", board->best, false },
        { view->is_beside_source ? "the lab before" : before, board->before, false },
        { "the provided kernel", board->provided, false },
        { board->limit_name, report_shows(view, FIGURES_INTENSITY) ? board->limit : 0, false },
    };
    qsort(rows, G_N_ELEMENTS(rows), sizeof *rows, slowest_first);
    Document *block = report_begin(document, view);
    document_heading(block, "Times to beat");
    Document *body = document_indent(block, 2);
    for (const BoardRow *row = rows; row < rows + G_N_ELEMENTS(rows) && row->seconds > 0; row++) {
        g_autofree char *time = profile_seconds_text(row->seconds);
        const Ink ink = row->is_this_run ? INK_ACCENT | INK_BOLD : INK_PLAIN;
        document_bar(
            document_line(body, ink, "%-*.*s %8s  ", name_width, name_width, row->name, time), ink,
            row->seconds / rows->seconds, bar_width);
    }
    write_medal(body, board);
}
