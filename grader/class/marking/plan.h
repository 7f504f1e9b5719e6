/* What is being graded: an assignment's items, and the course's labs. */
#pragma once

#include "course/course.h"
#include "grader/class/marking/likeness.h"
#include "grader/lab/spec/lab.h"

/* A right kernel that the course holds. */
typedef struct {
    Likeness likeness;
    GArray *tokens;            /* from likeness_tokens; NULL if the lab has no such kernel */
    gboolean has_own_comments; /* it has comments of its own, which only a copy would share */
    gboolean is_distinctive;   /* the same tokens in an upload are a reason for review */
} ProvidedKernel;

/* A lab. Unless it gives partial credit, which is in points, kernels are scored out of 1, so that
 * cached reports stay valid when its points change. */
typedef struct {
    Lab *lab;
    char *digest;           /* of everything in it that a verdict depends on */
    const char *handed_out; /* the starter in the students' copy of the course, or NULL */
    Likeness starter;
    GArray *starter_tokens; /* from likeness_tokens, of `handed_out` */
    ProvidedKernel solution, reference;
} PlanLab;

typedef struct {
    Course *course;
    const Assignment *assignment;
    char *title; /* of the course and the assignment */
    const Item **items;
    guint n_items;
    double points;        /* the items' together */
    double maximum;       /* what a total is out of */
    GPtrArray *documents; /* the names of the files that its parts ask for, and then NULL */
    GHashTable *labs;     /* id -> PlanLab, for the whole course */
} Plan;

/* `assignment` is NULL for the whole course. Threads may share the result, but not its course. */
Plan *plan_new(Course *course, const char *assignment, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Whether `text`, a Likeness.text, is that of the lab's starter, solution or reference. */
gboolean plan_lab_provides(const PlanLab *lab, guint64 text);

/* The item's lab as `grade` checks it. */
Lab *plan_parse_lab(const Item *item, GError **error);

/* Whether the right kernels of the item's lab get a predicted time. */
gboolean plan_lab_is_timed(const Item *item, const Lab *lab);

/* PlanLab.digest, and from it the name under which a kernel's report is cached. The caller owns
 * the results. */
char *plan_lab_digest(const Item *item, const Lab *lab);
char *plan_content_key(const char *digest, const char *source);
