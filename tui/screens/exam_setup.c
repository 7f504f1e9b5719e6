/* Chooses the units and the minutes of a mock exam. */
#include "grader/study/standing.h"
#include "tui/screens/exam.h"
#include "workspace/drill.h"

enum { DO_START, DO_TICK, DO_ALL, DO_LONGER, DO_SHORTER, DO_LAST_MARKS, DO_DOWN, DO_UP };
enum { TAG_SHORTER = 1, TAG_LONGER, TAG_UNIT, MINUTES_STEP = 5 };

typedef struct {
    const CourseUnit *unit;
    guint exercises;
    gboolean ticked;
} UnitChoice;

typedef struct {
    View view;
    GArray *units; /* of UnitChoice: those that have something to drill */
    int selected, minutes;
    gboolean follow; /* scroll to the selection */
} ExamSetup;

static UnitChoice *choice_at(const ExamSetup *setup, guint index)
{
    return &g_array_index(setup->units, UnitChoice, index);
}

static guint count_ticked(const ExamSetup *setup)
{
    guint count = 0;
    for (guint i = 0; i < setup->units->len; i++)
        count += (guint)choice_at(setup, i)->ticked;
    return count;
}

static void tick_all(const ExamSetup *setup, gboolean ticked)
{
    for (guint i = 0; i < setup->units->len; i++)
        choice_at(setup, i)->ticked = ticked;
}

static void start(ExamSetup *setup)
{
    App *app = setup->view.app;
    if (!count_ticked(setup)) {
        app_notice(app, INK_WARN, "Choose a unit first, with Space.");
        return;
    }
    g_autoptr(GPtrArray) scopes = g_ptr_array_new();
    for (guint i = 0; i < setup->units->len; i++)
        if (choice_at(setup, i)->ticked)
            g_ptr_array_add(scopes, (gpointer)choice_at(setup, i)->unit->id);
    g_ptr_array_add(scopes, NULL);
    g_autoptr(GError) error = NULL;
    Exam *exam = exam_start(study_course(app->study), study_workspace(app->study),
                            (const char *const *)scopes->pdata, setup->minutes, g_random_int(),
                            drill_now(), &error);
    if (!exam) {
        app_fail(app, error);
        return;
    }
    view_close(&setup->view);
    exam_paper_open(app, exam);
}

/* Opens the stored exam: its paper while it runs, and after that its marks. */
static void open_stored(App *app)
{
    g_autoptr(GError) error = NULL;
    Exam *exam = exam_resume(study_course(app->study), study_workspace(app->study), &error);
    if (!exam)
        app_fail(app, error);
    else if (exam_state(exam, drill_now()) == EXAM_RUNNING)
        exam_paper_open(app, exam);
    else
        exam_review_open(app, exam);
}

static void setup_update(View *view, int action)
{
    ExamSetup *setup = (ExamSetup *)view;
    const int last = (int)setup->units->len - 1;
    if (action == DO_START) {
        start(setup);
    } else if (action == DO_TICK) {
        choice_at(setup, (guint)setup->selected)->ticked ^= TRUE;
    } else if (action == DO_ALL) {
        tick_all(setup, count_ticked(setup) < setup->units->len);
    } else if (action == DO_LONGER || action == DO_SHORTER) {
        const int minutes = setup->minutes + (action == DO_LONGER ? MINUTES_STEP : -MINUTES_STEP);
        setup->minutes = CLAMP(minutes, MINUTES_STEP, EXAM_MOST_MINUTES);
    } else if (action == DO_LAST_MARKS) {
        open_stored(view->app);
    } else {
        setup->selected = CLAMP(setup->selected + (action == DO_DOWN ? 1 : -1), 0, last);
        setup->follow = TRUE;
    }
}

static gboolean setup_offers(const View *view, int action)
{
    return action != DO_LAST_MARKS ||
           exam_stored_state(study_workspace(view->app->study), drill_now()) != EXAM_NONE;
}

static void setup_click(View *view, int tag)
{
    if (tag >= TAG_UNIT)
        ((ExamSetup *)view)->selected = tag - TAG_UNIT;
    setup_update(view, tag >= TAG_UNIT ? DO_TICK : tag == TAG_LONGER ? DO_LONGER : DO_SHORTER);
}

static void add_choice(const ExamSetup *setup, Page *page, guint index)
{
    enum { COUNT_WIDTH = 16 };
    const UnitChoice *choice = choice_at(setup, index);
    const gboolean selected = (int)index == setup->selected;
    Rich *line = page_line(page);
    rich_addf(line, INK_PLAIN, "%s [%s] %s", selected ? "▸" : " ", choice->ticked ? "x" : " ",
              choice->unit->title);
    rich_fit(line, page->width - COUNT_WIDTH);
    rich_addf(line, INK_FAINT, " %2u exercise%s", choice->exercises,
              choice->exercises == 1 ? "" : "s");
    rich_fit(line, page->width);
    rich_mark(line, 0, INK_TAG(TAG_UNIT + index));
    if (selected)
        rich_select(line);
}

static void setup_layout(View *view, int width, int height)
{
    ExamSetup *setup = (ExamSetup *)view;
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    page_text(page, INK_PLAIN,
              "A mock exam has fresh numbers, and no hints or verdicts until it is handed in. It "
              "never touches your answers. Its clock keeps running if you leave.");
    page_gap(page);
    Rich *line = page_line(page);
    rich_add(line, INK_ACCENT | INK_BOLD, "Time  ");
    rich_add(line, INK_ACCENT | INK_TAG(TAG_SHORTER), " ◀ ");
    rich_addf(line, INK_BOLD, "%d minutes", setup->minutes);
    rich_add(line, INK_ACCENT | INK_TAG(TAG_LONGER), " ▶ ");
    page_gap(page);
    page_text(page, INK_ACCENT | INK_BOLD, "Units");
    const int row = page_height(page) + setup->selected;
    for (guint i = 0; i < setup->units->len; i++)
        add_choice(setup, page, i);
    if (setup->follow)
        pane_reveal(&view->panes[0], setup->selected ? row : 0, row);
    setup->follow = FALSE;
}

static void setup_clear(View *view)
{
    g_array_unref(((ExamSetup *)view)->units);
}

static const Binding setup_keys[] = {
    { "Enter", DO_START, "start the exam, and its clock", "start", NULL },
    { "Space x", DO_TICK, "put this unit in, or leave it out", "tick", NULL },
    { "Right l +", DO_LONGER, "five minutes more", "time", "←→" },
    { "Left h -", DO_SHORTER, "five minutes less", NULL, NULL },
    { "a", DO_ALL, "all the units, or none", "all", NULL },
    { "m", DO_LAST_MARKS, "the marks of your last exam", "last marks", NULL },
    { "Down j", DO_DOWN, "down", NULL, NULL },
    { "Up k", DO_UP, "up", NULL, NULL },
};

static const ViewOps setup_ops = {
    .about = "The paper has a part for every two minutes, spread over the skills of the units.",
    VIEW_KEYS(setup_keys),
    .update = setup_update,
    .offers = setup_offers,
    .click = setup_click,
    .layout = setup_layout,
    .clear = setup_clear,
};

static gboolean has_started(Study *study, const GPtrArray *exercises)
{
    for (guint i = 0; i < exercises->len; i++)
        if (standing_of(study, ((const Item *)exercises->pdata[i])->id).started)
            return TRUE;
    return FALSE;
}

/* The units that the learner has started are ticked, or all of them if there are none such. */
void exam_setup_open(App *app)
{
    Course *course = study_course(app->study);
    g_autoptr(GArray) units = g_array_new(FALSE, FALSE, sizeof(UnitChoice));
    for (const CourseUnit *unit = course->units; unit < course->units + course->n_units; unit++) {
        g_autoptr(GPtrArray) exercises =
            drill_exercises(course, (const char *[]){ unit->id, NULL }, NULL);
        if (exercises)
            g_array_append_vals(
                units, &(UnitChoice){ unit, exercises->len, has_started(app->study, exercises) },
                1);
    }
    if (!units->len) {
        app_notice(
            app, INK_WARN,
            "This course has nothing for a mock exam: labs and assessed exercises are left out.");
        return;
    }
    ExamSetup *setup = view_open(app, &setup_ops, sizeof *setup, "Mock exam");
    setup->units = g_steal_pointer(&units);
    setup->minutes = EXAM_USUAL_MINUTES;
    if (!count_ticked(setup))
        tick_all(setup, TRUE);
}

void exam_open(App *app)
{
    const ExamState state = exam_stored_state(study_workspace(app->study), drill_now());
    if (state == EXAM_RUNNING || state == EXAM_OUT_OF_TIME)
        open_stored(app);
    else
        exam_setup_open(app);
}
