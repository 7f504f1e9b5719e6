#include "tui/screens/review.h"

#include "base/list.h"
#include "grader/class/output/outdir.h"
#include "tui/tui.h"

#include <string.h>

enum {
    DO_CHOOSE,
    DO_CONFIRM,
    DO_ACCEPT,
    DO_FULL,
    DO_ZERO,
    DO_TYPE,
    DO_THEIRS,
    DO_GIVE,
    DO_USE,
    DO_COMMENT,
    DO_OPEN,
    DO_UNDO,
    DO_NEXT,
    DO_PREVIOUS,
    DO_SWITCH,
    DO_REGRADE,
    DO_LEAVE,
};

static const Binding review_keys[] = {
    { "1 2 3 4 5 6 7 8 9 0", DO_CHOOSE, "the numbered choice, line of the rubric, or days",
      "choose", "0-9" },
    { "Enter", DO_CONFIRM, "give the points of the ticked lines", "give", NULL },
    { "t", DO_THEIRS, "the upload is the uploader's, whatever id it states", "theirs", NULL },
    { "i", DO_GIVE, "the upload is another student's: type their id", "whose", NULL },
    { "s", DO_USE, "of the student's uploads, this one counts", "use this", NULL },
    { "a", DO_ACCEPT, "accept the computed points", "accept", NULL },
    { "f", DO_FULL, "give full points", "full", NULL },
    { "z", DO_ZERO, "give no points", "zero", NULL },
    { "p", DO_TYPE, "type the points, the days, or the time of handing in", "points", NULL },
    { "o", DO_OPEN, "open the student's document", "open", NULL },
    { "c", DO_COMMENT, "add a comment; start it with 17: to put it on that line", "comment", NULL },
    { "u", DO_UNDO, "take back this case's decision", "undo", NULL },
    { "Right n l", DO_NEXT, "the next case", "next", NULL },
    { "Left b h", DO_PREVIOUS, "the case before", NULL, NULL },
    { "Tab", DO_SWITCH, "scroll the other side", NULL, NULL },
    { "w", DO_REGRADE, "leave, and grade again with the decisions", "regrade", NULL },
    { "q", DO_LEAVE, "leave; every decision is saved", "leave", NULL },
};

static const cJSON *case_member(const ReviewScreen *screen, const char *key)
{
    return json_member(review_screen_case(screen)->json, key);
}

static gboolean review_offers(const View *view, int action)
{
    const ReviewScreen *screen = (const ReviewScreen *)view;
    const ReviewCase *reviewed = review_screen_case(screen);
    const gboolean is_late = review_case_is(reviewed, CASE_LATE);
    const gboolean has_rubric = cJSON_GetArraySize(case_member(screen, "rubric")) > 0;
    switch (action) {
    case DO_CHOOSE:
        return is_late || has_rubric || case_member(screen, "choices");
    case DO_CONFIRM:
        return has_rubric;
    case DO_THEIRS:
        return review_case_is(reviewed, CASE_UPLOAD) && !reviewed->is_doubled;
    case DO_GIVE:
        return review_case_is(reviewed, CASE_UPLOAD);
    case DO_USE:
        return reviewed->is_doubled;
    case DO_ACCEPT:
        return cJSON_IsNumber(case_member(screen, "points")) && !reviewed->is_doubled;
    case DO_FULL:
    case DO_ZERO:
        return !is_late && !reviewed->is_doubled;
    case DO_TYPE:
    case DO_COMMENT:
        return !reviewed->is_doubled;
    case DO_OPEN:
        return cJSON_GetArraySize(case_member(screen, "files")) > 0;
    case DO_UNDO:
        return review_decision(screen->queue, reviewed) != NULL;
    case DO_REGRADE:
        return screen->regrades != NULL;
    default:
        return TRUE;
    }
}

static const char *review_caption(const View *view, int action)
{
    const ReviewCase *reviewed = review_screen_case((const ReviewScreen *)view);
    if (review_case_is(reviewed, CASE_LATE))
        return action == DO_CHOOSE ? "days" : action == DO_TYPE ? "type" : NULL;
    return action == DO_CHOOSE && review_case_is(reviewed, CASE_WRITTEN) ? "tick" : NULL;
}

/* ---- Moving between cases ---- */

/* The lines of the rubric that a stored decision names. */
static guint ticks_of(const ReviewScreen *screen)
{
    const Decision *decision = review_decision(screen->queue, review_screen_case(screen));
    g_auto(GStrv) names = g_strsplit(decision ? decision->value : "", "+", -1);
    guint ticked = 0, index = 0;
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, case_member(screen, "rubric"))
        ticked |= (guint)g_strv_contains((const char *const *)names, json_text(line, "id"))
                  << index++;
    return ticked;
}

static void go_to(ReviewScreen *screen, guint at)
{
    screen->at = at % MAX(screen->queue->cases->len, 1);
    screen->ticked = ticks_of(screen);
    screen->is_new = TRUE;
    view_set_title(&screen->view, "Review %u of %u, %u to decide", screen->at + 1,
                   screen->queue->cases->len, review_count_open(screen->queue));
}

/* Goes to the first open case from `first` on, or stays if there is none. */
static void go_to_open(ReviewScreen *screen, guint first)
{
    const GArray *cases = screen->queue->cases;
    for (guint step = 0; step < cases->len; step++) {
        if (!review_decision(screen->queue,
                             &g_array_index(cases, ReviewCase, (first + step) % cases->len))) {
            go_to(screen, first + step);
            return;
        }
    }
    go_to(screen, screen->at);
    app_notice(screen->view.app, INK_GOOD, "Every case is decided. %s",
               screen->regrades ? "Press w to grade again with the decisions."
                                : "Press q to leave.");
}

/* ---- Deciding ---- */

static gboolean move_on_if(ReviewScreen *screen, gboolean is_decided)
{
    if (is_decided)
        go_to_open(screen, screen->at + 1);
    return is_decided;
}

static gboolean decide(ReviewScreen *screen, const char *value, GError **error)
{
    return move_on_if(screen,
                      review_decide(screen->queue, review_screen_case(screen), value, error));
}

static gboolean points_entered(View *view, const char *typed, GError **error)
{
    ReviewScreen *screen = (ReviewScreen *)view;
    return move_on_if(screen,
                      review_decide_typed(screen->queue, review_screen_case(screen), typed, error));
}

static gboolean owner_entered(View *view, const char *typed, GError **error)
{
    ReviewScreen *screen = (ReviewScreen *)view;
    return move_on_if(screen,
                      review_give_upload(screen->queue, review_screen_case(screen), typed, error));
}

static gboolean comment_entered(View *view, const char *typed, GError **error)
{
    ReviewScreen *screen = (ReviewScreen *)view;
    return review_comment(screen->queue, review_screen_case(screen), typed, error);
}

static void choose(ReviewScreen *screen, GError **error)
{
    const int index = screen->digit - 1;
    const cJSON *choice =
        index >= 0 ? cJSON_GetArrayItem(case_member(screen, "choices"), index) : NULL;
    if (screen->digit >= 0 && review_case_is(review_screen_case(screen), CASE_LATE))
        decide(screen, (char[]){ (char)('0' + screen->digit), 0 }, error);
    else if (choice)
        decide(screen, json_text(choice, "value"), error);
    else if (index >= 0 && index < cJSON_GetArraySize(case_member(screen, "rubric")))
        screen->ticked ^= 1U << index;
}

static void confirm_rubric(ReviewScreen *screen, GError **error)
{
    g_autoptr(GPtrArray) ids = list_new();
    guint index = 0;
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, case_member(screen, "rubric"))
        if (screen->ticked >> index++ & 1)
            list_add(ids, "%s", json_text(line, "id"));
    g_autofree char *value = list_join(ids, "+", G_MAXUINT);
    /* A second Enter must not give the next student nothing. */
    if (ids->len == 0)
        app_notice(screen->view.app, INK_WARN,
                   "Tick a line with its number, or press z for no points.");
    else
        decide(screen, value, error);
}

static void open_documents(const ReviewScreen *screen, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(screen->queue->folder, NULL);
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, case_member(screen, "files")) {
        g_autofree char *path =
            cJSON_IsString(name) ? outdir_document_path(folder, name->valuestring) : NULL;
        if (path && !g_spawn_async(NULL, (char *[]){ "xdg-open", path, NULL }, NULL,
                                   G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                                       G_SPAWN_STDERR_TO_DEV_NULL,
                                   NULL, NULL, NULL, error)) {
            g_prefix_error(error, "Open %s yourself. ", path);
            return;
        }
    }
}

static void ask(View *view, int action)
{
    const ReviewCase *reviewed = review_screen_case((ReviewScreen *)view);
    if (action == DO_GIVE)
        prompt_open(view, "Whose is it?", "The student's id.", NULL, owner_entered);
    else if (action == DO_COMMENT)
        prompt_open(view, "Comment", "The student sees it in their feedback. It changes no mark.",
                    NULL, comment_entered);
    else if (review_case_is(reviewed, CASE_LATE))
        prompt_open(view, "Days", "A whole number of days, or when it was handed in.", NULL,
                    points_entered);
    else
        prompt_open(view, "Points", "The points that it earns.", NULL, points_entered);
}

static void act(ReviewScreen *screen, int action, GError **error)
{
    const ReviewCase *reviewed = review_screen_case(screen);
    switch (action) {
    case DO_CHOOSE:
        choose(screen, error);
        break;
    case DO_CONFIRM:
        confirm_rubric(screen, error);
        break;
    case DO_ACCEPT:
    case DO_FULL:
    case DO_ZERO:
        decide(screen, action == DO_ACCEPT ? "accept" : action == DO_FULL ? "full" : "0", error);
        break;
    case DO_THEIRS:
        owner_entered(&screen->view, "uploader", error);
        break;
    case DO_USE:
        move_on_if(screen, review_use_upload(screen->queue, reviewed, error));
        break;
    case DO_OPEN:
        open_documents(screen, error);
        break;
    case DO_UNDO:
        review_undo(screen->queue, reviewed, error);
        go_to(screen, screen->at);
        break;
    default:
        ask(&screen->view, action);
    }
}

static void review_update(View *view, int action)
{
    ReviewScreen *screen = (ReviewScreen *)view;
    g_autoptr(GError) error = NULL;
    if (action == DO_NEXT || action == DO_PREVIOUS)
        go_to(screen, screen->at + (action == DO_NEXT ? 1 : screen->queue->cases->len - 1));
    else if (action == DO_SWITCH)
        view->focus = !view->focus;
    else if (action == DO_REGRADE || action == DO_LEAVE)
        view_close(view);
    else
        act(screen, action, &error);
    if (action == DO_REGRADE)
        *screen->regrades = TRUE;
    if (error)
        app_fail(view->app, error);
}

/* One binding stands for all the digits, so this notes which it was. */
static gboolean note_digit(View *view, const Key *key)
{
    const gboolean is_digit = key->kind == KEY_PRESSED && g_ascii_isdigit(*key->name);
    ((ReviewScreen *)view)->digit = is_digit ? g_ascii_digit_value(*key->name) : -1;
    return FALSE;
}

static const ViewOps review_ops = {
    .about = "Each decision is written to `overrides.csv` at once, and the next open case follows. "
             "The marks change when the class is graded again.",
    VIEW_KEYS(review_keys),
    .update = review_update,
    .offers = review_offers,
    .caption = review_caption,
    .intercept = note_digit,
    .layout = review_layout,
};

gboolean tui_review(ReviewQueue *queue, gboolean may_regrade, gboolean *regrades, GError **error)
{
    g_autoptr(App) app = app_new(NULL);
    ReviewScreen *screen = view_open(app, &review_ops, sizeof *screen, "Review");
    screen->queue = queue;
    screen->regrades = may_regrade ? regrades : NULL;
    go_to_open(screen, 0);
    return app_run(app, error);
}
