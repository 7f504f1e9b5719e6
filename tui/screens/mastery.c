/* The skills, how well each is known, and when each is due. */
#include "tui/screens/screens.h"
#include "workspace/drill.h"

enum { DO_DRILL, DO_DOWN, DO_UP, DO_FIRST, DO_LAST, DO_EXAM };
enum { GAUGE_WIDTH = 10 };

/* A row to drill: everything, a unit or a skill. */
typedef struct {
    SkillMastery skill;
    gboolean is_skill;
} DrillChoice;

typedef struct {
    View view;
    GArray *scopes;
    int selected;
    gboolean follow;
    gint64 now;
} Mastery;

static gboolean is_listed(const Mastery *mastery, const char *skill_id)
{
    for (guint i = 0; i < mastery->scopes->len; i++) {
        const DrillChoice *scope = &g_array_index(mastery->scopes, DrillChoice, i);
        if (scope->is_skill && g_str_equal(scope->skill.id, skill_id))
            return TRUE;
    }
    return FALSE;
}

static void add_unit(Mastery *mastery, const CourseUnit *unit)
{
    Study *study = mastery->view.app->study;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) skills =
        drill_mastery(study_course(study), study_workspace(study), unit->id, mastery->now, &error);
    if (!skills)
        app_fail(mastery->view.app, error);
    if (!skills || !skills->len)
        return;
    const DrillChoice heading = { .skill = { .id = unit->id, .title = unit->title } };
    g_array_append_val(mastery->scopes, heading);
    for (guint i = 0; i < skills->len; i++) {
        const DrillChoice scope = { g_array_index(skills, SkillMastery, i), TRUE };
        if (!is_listed(mastery, scope.skill.id))
            g_array_append_val(mastery->scopes, scope);
    }
}

static void mastery_refresh(View *view)
{
    Mastery *mastery = (Mastery *)view;
    const Course *course = study_course(view->app->study);
    const DrillChoice everything = { .skill.title = "Everything, due and weak skills first" };
    mastery->now = drill_now();
    g_array_set_size(mastery->scopes, 0);
    g_array_append_val(mastery->scopes, everything);
    for (guint u = 0; u < course->n_units; u++)
        add_unit(mastery, &course->units[u]);
}

static void mastery_update(View *view, int action)
{
    Mastery *mastery = (Mastery *)view;
    const int last = (int)mastery->scopes->len - 1, at = mastery->selected;
    const int targets[] = { at, at + 1, at - 1, 0, last, at };
    mastery->selected = CLAMP(targets[action], 0, last);
    mastery->follow = TRUE;
    if (action == DO_EXAM)
        exam_open(view->app);
    if (action == DO_DRILL)
        drill_screen_open(view->app,
                          g_array_index(mastery->scopes, DrillChoice, mastery->selected).skill.id);
}

static void mastery_click(View *view, int tag)
{
    Mastery *mastery = (Mastery *)view;
    if (mastery->selected == tag - 1)
        mastery_update(view, DO_DRILL);
    mastery->selected = tag - 1;
}

static void add_standing(Rich *line, const SkillMastery *skill, gint64 now)
{
    rich_bar(line, skill->mastery < 0.5 ? INK_WARN : INK_GOOD, skill->mastery, GAUGE_WIDTH);
    rich_addf(line, skill->reviews ? INK_PLAIN : INK_FAINT, " %-9s", skill->level);
    if (!skill->reviews)
        return;
    g_autofree char *due = drill_due_text(skill->due, now);
    rich_addf(line, skill->due <= now ? INK_WARN | INK_BOLD : INK_FAINT, "due %s", due);
}

static void mastery_layout(View *view, int width, int height)
{
    enum { STANDING_WIDTH = GAUGE_WIDTH + 28 };
    Mastery *mastery = (Mastery *)view;
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    page_text(page, INK_FAINT,
              "Drills have fresh numbers each time and never touch your answers. "
              "A skill comes due just as it would start to fade.");
    for (int i = 0; i < (int)mastery->scopes->len; i++) {
        const DrillChoice *scope = &g_array_index(mastery->scopes, DrillChoice, i);
        if (!scope->is_skill)
            page_gap(page);
        Rich *line = page_line(page);
        rich_addf(line, scope->is_skill ? INK_PLAIN : INK_ACCENT | INK_BOLD, "%s %s%s",
                  i == mastery->selected ? "▸" : " ", scope->is_skill ? "  " : "",
                  scope->skill.title);
        if (scope->is_skill) {
            rich_fit(line, page->width - STANDING_WIDTH - 1);
            rich_add(line, INK_PLAIN, " ");
            add_standing(line, &scope->skill, mastery->now);
        }
        rich_fit(line, page->width);
        rich_mark(line, 0, INK_TAG(i + 1));
        if (i == mastery->selected)
            rich_select(line);
        if (i == mastery->selected && mastery->follow)
            pane_reveal(&view->panes[0], i ? page_height(page) - 2 : 0, page_height(page) - 1);
    }
    mastery->follow = FALSE;
}

static void mastery_clear(View *view)
{
    g_array_unref(((Mastery *)view)->scopes);
}

static const Binding mastery_keys[] = {
    { "Enter d", DO_DRILL, "drill everything, this unit or this skill", "drill", NULL },
    { "Down j", DO_DOWN, "down", "move", "↑↓" },
    { "e", DO_EXAM, "a timed mock exam", "mock exam", NULL },
    { "Up k", DO_UP, "up", NULL, NULL },
    { "Home g", DO_FIRST, "the first", NULL, NULL },
    { "End G", DO_LAST, "the last", NULL, NULL },
};

static const ViewOps mastery_ops = {
    .about = "Only the first try at each part counts. A hint or the picture lowers its credit.",
    VIEW_KEYS(mastery_keys),
    .update = mastery_update,
    .click = mastery_click,
    .refresh = mastery_refresh,
    .layout = mastery_layout,
    .clear = mastery_clear,
};

void mastery_open(App *app)
{
    Mastery *mastery = view_open(app, &mastery_ops, sizeof *mastery, "Drills");
    mastery->scopes = g_array_new(FALSE, FALSE, sizeof(DrillChoice));
}
