/* Lays out a case of the review: the student's work on the left, and on the right why it waits,
 * what can be decided, and what was found. */
#include "tui/screens/review.h"

#include "grader/class/output/listing.h"

#include <math.h>
#include <string.h>

enum { FINDING_TAG = 1 };

/* ---- The work ---- */

static void add_kernel(Document *work, const char *title, const cJSON *kernel)
{
    document_heading(work, "%s", title);
    listing_write(
        work, kernel,
        (ListingStyle){ .has_notes = TRUE, .on_screen = TRUE, .note_marks = INK_TAG(FINDING_TAG) });
}

static void add_paragraphs(Document *document, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (*g_strstrip(*line))
            document_text(document, INK_PLAIN, "%s", *line);
        else
            document_gap(document);
    }
}

static void add_written(Document *work, const ReviewScreen *screen, const cJSON *json)
{
    document_heading(work, "Question");
    document_markdown(document_add(work, BLOCK_TEXT), json_text(json, "prompt"));
    document_heading(work, "Answer");
    add_paragraphs(work, json_text(json, "answer"));
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, json_member(json, "files"))
        document_text(work, INK_CODE, "%s/%s", screen->queue->folder,
                      cJSON_IsString(name) ? name->valuestring : "");
}

static void add_work(Document *work, const ReviewScreen *screen)
{
    const ReviewCase *reviewed = review_screen_case(screen);
    const Record *record = reviewed->records->pdata[0];
    const char *lab = json_string(reviewed->json, "lab");
    if (review_case_is(reviewed, CASE_WRITTEN))
        add_written(work, screen, reviewed->json);
    const cJSON *kernel = NULL;
    cJSON_ArrayForEach (kernel, json_member(reviewed->json, "choices"))
        if (json_member(kernel, "source"))
            add_kernel(work, json_text(kernel, "value"), kernel);
    cJSON_ArrayForEach (kernel, record->labs)
        if (lab ? g_str_equal(lab, json_text(kernel, "lab"))
                : review_case_is(reviewed, CASE_UPLOAD))
            add_kernel(work, json_text(kernel, "lab"), kernel);
    if (work->blocks)
        return;
    document_heading(work, "Handed in");
    document_text(work, INK_PLAIN, "%s", record->source);
    for (guint i = 0; i < record->notes->len; i++)
        document_text(work, INK_FAINT, "%s", (const char *)record->notes->pdata[i]);
}

/* ---- The case ---- */

static void add_heading(Document *side, const ReviewCase *reviewed)
{
    for (guint i = 0; i < reviewed->records->len; i++) {
        const Record *record = reviewed->records->pdata[i];
        document_span(document_text(side, INK_ACCENT | INK_BOLD, "%s", record->student), INK_PLAIN,
                      " %s", record->name);
    }
    const cJSON *json = reviewed->json, *reason = NULL;
    if (json_member(json, "title"))
        document_span(document_text(side, INK_BOLD, "%s", json_text(json, "item")), INK_FAINT,
                      " %s", json_text(json, "title"));
    document_gap(side);
    cJSON_ArrayForEach (reason, json_member(json, "reasons"))
        if (cJSON_IsString(reason))
            document_span(document_item(side, INK_WARN | INK_BOLD, "! "), INK_PLAIN, "%s",
                          reason->valuestring);
    document_gap(side);
}

static void add_rubric(Document *side, const ReviewScreen *screen, const cJSON *json)
{
    guint index = 0;
    double sum = 0;
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, json_member(json, "rubric")) {
        const gboolean is_ticked = (screen->ticked >> index++ & 1) != 0;
        const double points = json_number(line, "points", 0);
        Document *item =
            document_item(side, INK_ACCENT | INK_BOLD, "%u [%s] ", index, is_ticked ? "x" : " ");
        document_span(item, is_ticked ? INK_BOLD : INK_PLAIN, "%s (%s)", json_text(line, "text"),
                      points_text(points).text);
        sum += is_ticked ? points : 0;
    }
    const double most = json_number(json, "max", 0);
    if (index > 0)
        document_text(side, INK_BOLD, "Ticked: %s of %s", points_text(CLAMP(sum, 0, most)).text,
                      points_text(most).text);
    else
        document_text(side, INK_BOLD, "It is out of %s.", points_text(most).text);
}

static void add_choices(Document *side, const ReviewScreen *screen)
{
    const ReviewCase *reviewed = review_screen_case(screen);
    const cJSON *json = reviewed->json, *choice = NULL;
    const double points = json_number(json, "points", NAN), most = json_number(json, "max", NAN);
    if (review_case_is(reviewed, CASE_WRITTEN))
        add_rubric(side, screen, json);
    else if (review_case_is(reviewed, CASE_LATE))
        document_text(side, INK_BOLD, "%s",
                      g_str_equal(json_text(json, "item"), "bank")
                          ? "How many late days were left before this assignment?"
                          : "How many days late is it? 0 is on time.");
    else if (!isnan(points))
        document_text(side, INK_BOLD, "As computed: %s of %s", points_text(points).text,
                      points_text(most).text);
    else if (!isnan(most))
        document_text(side, INK_BOLD, "There is no computed mark. It is out of %s.",
                      points_text(most).text);
    guint index = 0;
    cJSON_ArrayForEach (choice, json_member(json, "choices")) {
        Document *item = document_item(side, INK_ACCENT | INK_BOLD, "%u ", ++index);
        document_span(item, INK_PLAIN, "%s", json_text(choice, "text"));
        if (!json_member(choice, "source"))
            document_span(item, INK_PLAIN, ": %s points", json_text(choice, "value"));
    }
}

static void add_decided(Document *side, const ReviewScreen *screen)
{
    const Decision *decision = review_decision(screen->queue, review_screen_case(screen));
    g_autoptr(GPtrArray) comments = review_comments(screen->queue, review_screen_case(screen));
    document_gap(side);
    if (decision)
        document_span(document_item(side, INK_GOOD | INK_BOLD, "✓ "), INK_GOOD | INK_BOLD,
                      "Decided: %s = %s", decision->item, decision->value);
    for (guint i = 0; i < comments->len; i++) {
        const Decision *comment = comments->pdata[i];
        const char *line = strchr(comment->item, ':');
        document_span(document_text(side, INK_ACCENT, "Comment%s%s: ", line ? " on line " : "",
                                    line ? line + 1 : ""),
                      INK_PLAIN, "%s", comment->note);
    }
}

static void add_case(Document *side, const ReviewScreen *screen)
{
    const ReviewCase *reviewed = review_screen_case(screen);
    add_heading(side, reviewed);
    add_choices(side, screen);
    add_decided(side, screen);
    if (*json_text(reviewed->json, "solution")) {
        document_heading(side, "A good answer");
        document_markdown(document_add(side, BLOCK_TEXT), json_text(reviewed->json, "solution"));
    }
    if (*json_text(reviewed->json, "text") && !review_case_is(reviewed, CASE_WRITTEN)) {
        document_heading(side, "Findings");
        add_paragraphs(side, json_text(reviewed->json, "text"));
    }
}

/* Scrolls to the first finding, with some of the source above it. */
static void reveal_finding(Pane *pane)
{
    for (int row = 0; row < page_height(pane->page); row++) {
        const Rich *line = page_at(pane->page, row);
        if (rich_width(line) > 0 &&
            TAG_OF(rich_cells(line)[rich_width(line) - 1].ink) == FINDING_TAG) {
            pane->top = MAX(row - pane->area.height / 2, 0);
            return;
        }
    }
}

void review_layout(View *view, int width, int height)
{
    ReviewScreen *screen = (ReviewScreen *)view;
    const int left = width * 3 / 5;
    g_autoptr(Document) work = document_new(), side = document_new();
    add_work(work, screen);
    add_case(side, screen);
    page_add(pane_begin(&view->panes[0], (Rect){ 1, 0, left - 1, height }), work);
    page_add(pane_begin(&view->panes[1], (Rect){ left + 1, 0, width - left - 1, height }), side);
    if (screen->is_new)
        view->panes[0].top = view->panes[1].top = 0;
    if (screen->is_new && !review_case_is(review_screen_case(screen), CASE_WRITTEN))
        reveal_finding(&view->panes[0]);
    screen->is_new = FALSE;
}
