/* One shape of a lab as a case to study: its inputs, the right outputs, and what a file gives. */
#pragma once

#include "grader/lab/problem/oracle.h"
#include "simt/observers/lineage.h"

typedef struct {
    const ProblemArgument *argument;
    uint64_t base;            /* its address, which is the same in every run */
    const Expected *expected; /* this and the rest are NULL but for an output */
    void *got;                /* this and the next are NULL until a run has finished */
    bool *is_wrong;           /* by element */
} CaseBuffer;

typedef struct {
    const Lab *lab;
    Shape shape;
    uint64_t seed;
    bool is_whole;                    /* the inputs are to be small whole numbers */
    SimtProgram *program, *reference; /* with -G; the second is NULL if it is built in */
    SimtOptions options;
} CaseRequest;

typedef struct {
    CaseRequest request; /* borrows all that it points at */
    Problem *problem;
    GPtrArray *expected;
    CaseBuffer buffers[LAB_MAX_PARAMETERS]; /* by parameter; a scalar's `argument` has no size */
} LabCase;

/* Fails for a shape that is too large, for a reference kernel that does not finish, and for whole
 * numbers where the lab's range of inputs has too few. The program must have its `solve`. */
LabCase *lab_case_new(const CaseRequest *request, GError **error);
void lab_case_free(LabCase *lab_case);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabCase, lab_case_free)

/* Calls the file's `solve`. */
Runtime *lab_case_replay(const LabCase *lab_case, const SimtOptions *options);

/* The same with the request's options and this watcher, which may be NULL; and fills in the
 * buffers from what that run leaves. */
Runtime *lab_case_try(LabCase *lab_case, SimtWatcher *watcher);

/* False if no output is known to be wrong. */
bool lab_case_first_wrong(const LabCase *lab_case, uint64_t *base, uint64_t *offset);

/* The buffer that holds this address, or NULL. */
const CaseBuffer *lab_case_buffer_at(const LabCase *lab_case, uint64_t address);

/* Whether an output's element lies within its `length`, so that its value matters. */
bool lab_case_is_compared(const CaseBuffer *output, uint64_t index);

/* What a right result asks of an output's element, as words that follow "x[3] is 5, and ". They
 * name a value as the right one only if no other would do. The caller owns the result. */
char *lab_case_describe_goal(const CaseBuffer *output, uint64_t index);

/* Follows the reference kernel, and gives each parameter's address in that run. NULL if it does
 * not finish. */
Lineage *lab_case_follow_reference(const LabCase *lab_case, uint64_t addresses[LAB_MAX_PARAMETERS],
                                   const gint *cancel);
