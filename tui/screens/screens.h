/* The screens. Each opens on top of the stack, or leaves a notice of why it cannot. */
#pragma once

#include "base/document/document.h"
#include "base/json.h"
#include "grader/lab/debug/open.h"
#include "grader/lab/gpu/gpu.h"
#include "grader/lab/puzzle/scene.h"
#include "grader/lab/report/report.h"
#include "grader/lab/trace/probe.h"
#include "grader/study/scoreboard.h"
#include "grader/study/study.h"
#include "tui/app/app.h"
#include "tui/app/view.h"
#include "tui/widgets/reading.h"

void home_open(App *app);
void lesson_open(App *app, const Item *item);

/* Opens a lesson that the learner has looked up, which does not move their place in the course.
 * Returns its text, to aim at a match; or NULL if it cannot be read. */
Reading *lesson_look_up(App *app, const Item *item);

/* Acts on a click in a lesson: opens a term's entry, or steps a drawing. `reading` may be NULL. */
void reading_follow(View *view, Reading *reading, int tag);

/* Opens at the entry with the index `term`, or for -1 at the first term that `over` shows. */
void glossary_open(const View *over, int term);
gboolean glossary_is_offered(const App *app);

void search_open(App *app);

/* The mock exam that is under way, or else the choices for a new one. */
void exam_open(App *app);

/* An exercise, or a lab's predictions. */
void question_screen_open(App *app, const Item *item);

/* The skills with their mastery, and a session of drills over `scope`, which is as for drill_new.
 */
void mastery_open(App *app);
void drill_screen_open(App *app, const char *scope);

/* `variant` is NULL for the lab's own file. */
void lab_screen_open(App *app, const Item *item, const char *variant);
void variants_open(App *app, const Item *item);

/* Opens at the debuggee's start, and keeps a reference to it. */
void debugger_open(App *app, Debuggee *debuggee);

/* A document to read and scroll through. Takes it. */
void reader_open(App *app, const char *title, Document *document);

/* Asks for a whole program, over `owner`, and runs it in the playground. */
void playground_ask(View *owner);

void submit_screen_open(App *app);
void calculator_open(App *app);

/* Asks for a student id, over `owner`. student_offer is for the program's start, and asks only
 * until it has been answered once. */
void student_offer(View *owner);
void student_ask(View *owner);

/* ---- Which screen an item opens on, and where the learner stopped ---- */

typedef enum { PLACE_HOME, PLACE_LESSON, PLACE_QUESTION, PLACE_LAB } Place;

/* Opens an item over the course map: its lesson if it is not yet started, else its work. A puzzle
 * has its lesson on its own screen. */
void route_open(App *app, const Item *item);

/* An exercise's question, or a lab, first asking for any prediction not yet made. */
void route_work(App *app, const Item *item);

/* The next item that is not done; home when there is none. */
void route_next(App *app, const Item *item);

/* `item_id` is the item open, or at home the one selected. */
void route_remember(App *app, Place place, const char *item_id);

/* The item last remembered, or NULL. It lasts as long as study_note's result. */
const char *route_last_item(const App *app);

/* Opens the screen that was last remembered, over home. */
void route_resume(App *app);

/* Runs side by side. */
typedef struct {
    const char *name;
    const cJSON *run; /* as from runs.h; a NULL one gets no column */
} NamedRun;

/* A row for each metric that any of them has, unless it is hidden, and, `with_times`, their
 * predicted times first. The best and the worst of a row are marked. */
void compare_write(Document *document, const NamedRun *runs, guint count, gboolean with_times,
                   FigureGroups hidden);

/* Running kernels as a view's job. A failure of ours becomes a notice, and nothing is called. */

/* Checks `source`, and records the run under `file_id`; both are copied. `done` takes the report.
 */
void task_check(View *view, const Lab *lab, const char *file_id, const char *source,
                const char *title, void (*done)(View *view, Report *report));

/* Predicts the time of `source`, which has been found right, and adds it to the last run of
 * `file_id`. `done` is always called, takes the profile and borrows the board. */
typedef void (*Profiled)(View *view, Profile *profile, const Scoreboard *board);
void task_profile(View *view, const Item *item, const char *file_id, const char *source,
                  Profiled done);

/* Readies `source` for the debugger, as debug_open does, at `shape` unless that is NULL. `done`
 * borrows the result. */
void task_debug(View *view, const Lab *lab, const char *source, const DebugAim *aim,
                const Shape *shape, void (*done)(View *view, Debuggee *debuggee));

/* Records a puzzle's picture. `done` is always called, and takes the scene, which is NULL for a run
 * that cannot be drawn. */
void task_scene(View *view, const Lab *lab, const char *source, const Report *report,
                void (*done)(View *view, Scene *scene));

/* Runs a part's probe. `done` borrows the result. */
typedef void (*Measured)(View *view, guint part, const Probe *probe);
void task_measure(View *view, const Part *part, Measured done);

/* Runs `source` on a real GPU. Here `done` is always called, and borrows the report or the reason
 * why there is none. */
void task_gpu(View *view, const Lab *lab, const char *file_name, const char *source,
              void (*done)(View *view, const GpuReport *report, const GError *error));
