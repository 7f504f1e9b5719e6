#include "tui/pictures/pictures.h"

#include "grader/lab/trace/probe.h"
#include "tui/app/app.h"

gboolean picture_exists(const Question *question)
{
    return question && question_picture(question);
}

static gboolean launches_kernel(const Part *part)
{
    return part && part->has_probe && probe_is_traced(part_probe(part));
}

/* The part's own probe, or else the first that launches a kernel; NULL if there is none. A lab's
 * probes run its solution, which is not to be shown unasked. */
static const cJSON *find_probe(const Question *question, const Part *part)
{
    for (guint i = 0; !launches_kernel(part) && i < question->n_parts; i++)
        part = &question->parts[i];
    return launches_kernel(part) && !question->item->assessed && !question->item->lab
               ? part_probe(part)
               : NULL;
}

void picture_open(View *owner, const Question *question, const Part *part)
{
    App *app = owner->app;
    const cJSON *settings = question->item->assessed ? NULL : question_picture(question);
    const char *kind = json_string(question_picture(question), "kind");
    const Subject subject = { .probe = (cJSON *)find_probe(question, part),
                              .course_dir = question->item->course->dir };
    const Subject *kernel = subject.probe ? &subject : NULL;
    if (g_strcmp0(kind, "roofline") == 0)
        roofline_open(app, settings);
    else if (g_strcmp0(kind, "occupancy") == 0)
        occupancy_open(app, settings);
    else if (g_strcmp0(kind, "memory") == 0)
        stride_open(app, settings, kernel);
    else if (g_strcmp0(kind, "barrier") == 0)
        arrivals_open(app, settings);
    else if (kernel && !json_member(settings, "size"))
        recording_start(owner, kernel, SUBJECT_OWN_BLOCK, 0, warps_open);
    else
        branch_open(app, settings, kernel);
}

/* Opens the warp view on the course's first kernel that has this picture and a loop. */
static void open_warps(View *owner)
{
    Study *study = owner->app->study;
    for (const char *const *id = study_course(study)->item_ids; *id; id++) {
        const Item *item = course_item(study_course(study), *id, NULL);
        const Question *question =
            item && !item->assessed ? study_question(study, item, NULL) : NULL;
        if (question && json_member(question_picture(question), "cond") &&
            strstr(question_code(question), "for (") && find_probe(question, NULL)) {
            picture_open(owner, question, NULL);
            return;
        }
    }
    branch_open(owner->app, NULL, NULL);
}

static void open_chosen(View *owner, guint choice)
{
    enum { ROOFLINE, OCCUPANCY, WARPS, BRANCH, MEMORY };
    if (choice == ROOFLINE)
        roofline_open(owner->app, NULL);
    else if (choice == OCCUPANCY)
        occupancy_open(owner->app, NULL);
    else if (choice == WARPS)
        open_warps(owner);
    else if (choice == BRANCH)
        branch_open(owner->app, NULL, NULL);
    else if (choice == MEMORY)
        stride_open(owner->app, NULL, NULL);
    else
        arrivals_open(owner->app, NULL);
}

void picture_gallery_open(View *owner)
{
    static const char *const choices[] = {
        "Roofline    what memory allows, and where your kernels lie",
        "Occupancy   what limits the blocks that an SM holds",
        "Warps       a real kernel, line by line and lane by lane",
        "Branch      which warps any condition splits",
        "Memory      lanes onto sectors and onto banks",
        "Barrier     who waits, and for how long",
        NULL,
    };
    menu_open(owner, "Pictures", NULL, choices, open_chosen);
}
