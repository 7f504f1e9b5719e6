/* What a check found, and the verdicts. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Of several errors, the first in this list wins. */
#define VERDICTS(X)                             \
    X(PASS, "pass")                             \
    X(COMPILE_ERROR, "compile_error")           \
    X(BAD_LAUNCH, "bad_launch")                 \
    X(OUT_OF_BOUNDS, "out_of_bounds")           \
    X(MISALIGNED, "misaligned")                 \
    X(RACE, "race")                             \
    X(BARRIER_DIVERGENCE, "barrier_divergence") \
    X(UNINITIALISED_READ, "uninitialised_read") \
    X(INPUT_MODIFIED, "input_modified")         \
    X(WRONG_RESULT, "wrong_result")             \
    X(LIMIT_EXCEEDED, "limit_exceeded")         \
    X(GOAL_MISSED, "goal_missed")               \
    X(UNSUPPORTED, "unsupported")

#define AS_ENUM(id, name) VERDICT_##id,
typedef enum { VERDICTS(AS_ENUM) VERDICT_COUNT } Verdict;
#undef AS_ENUM

const char *verdict_name(Verdict verdict);

/* The optimiser can invent such a fault, by moving a load out of its guard or by merging arrays, so
 * it is reported only if the -G build shows it as well. */
static inline bool verdict_needs_confirming(Verdict verdict)
{
    return verdict == VERDICT_OUT_OF_BOUNDS || verdict == VERDICT_RACE ||
           verdict == VERDICT_BARRIER_DIVERGENCE || verdict == VERDICT_UNINITIALISED_READ;
}

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

/* The faults whose cause the interpreter cannot tell. It reports the facts, and the grader, which
 * can run the code again, chooses the advice. */
typedef enum {
    SYMPTOM_OTHER,
    SYMPTOM_EMPTY_GRID,     /* a launch has no blocks */
    SYMPTOM_OVERRUN,        /* a kernel's access lies outside its array */
    SYMPTOM_UNWRITTEN,      /* a kernel reads memory that nothing has written */
    SYMPTOM_RACE_IN_BLOCK,  /* between two threads of one block */
    SYMPTOM_RACE_OF_BLOCKS, /* between threads of two blocks */
    SYMPTOM_RACE_WITH_COPY, /* with an asynchronous copy to shared memory */
    SYMPTOM_HOST_SLIP,      /* the runtime has seen a legal call that would explain the fault */
} Symptom;

typedef enum {
    ARRAY_INPUT,
    ARRAY_OUTPUT,
    ARRAY_ALLOCATED, /* by the learner's code */
    ARRAY_SHARED,
    ARRAY_DYNAMIC_SHARED,
    ARRAY_LOCAL,
    ARRAY_OTHER,
} ArrayKind;

/* The members after `symptom` describe the access. */
typedef struct {
    Symptom symptom;
    ArrayKind memory;
    char array[48];   /* its name */
    uint64_t address; /* of its start */
    uint32_t array_size, element_size;
    int64_t offset;  /* like the sizes, in bytes */
    bool both_store; /* of a race: each of the two accesses is a plain store */
    bool names_threads;
    uint32_t thread, other_thread; /* by machine_thread; the other made a race's earlier access */
} FindingFacts;

typedef struct {
    Verdict kind;
    Severity severity;
    uint32_t line;       /* in the learner's file; 0 if there is none */
    uint32_t other_line; /* a race's other access, where an unwritten value came from; or 0 */
    char *message;       /* what happened, with block, thread, array and index; not yet printable */
    char *advice;        /* what to try; may be NULL */
    FindingFacts facts;
} Finding;

/* For a kernel that is given the host's memory, or that touches it. */
#define ADVICE_ON_HOST_MEMORY                                                \
    "Allocate with cudaMalloc and copy the data over, or pass it by value. " \
    "Memory from cudaMallocManaged needs no copy, as both sides can reach it."

/* An empty array that owns its Findings. */
GPtrArray *findings_new(void);

/* Appends a finding, for the caller to complete. `advice` is copied. */
Finding *findings_add(GPtrArray *findings, Verdict kind, Severity severity, uint32_t line,
                      const char *advice, const char *format, ...) G_GNUC_PRINTF(6, 7);

/* Whether two findings are about the same lines, in either order. */
bool findings_share_lines(const Finding *a, const Finding *b);

/* The first error of the kind that wins, or NULL; and that kind, or VERDICT_PASS. */
const Finding *findings_winner(const GPtrArray *findings);
Verdict findings_verdict(const GPtrArray *findings);
