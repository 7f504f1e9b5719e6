/* How the class did, for the report. */
#pragma once

#include "grader/class/output/results.h"

enum { N_BANDS = 10 };

typedef struct {
    char *id; /* "gemm-work.ridge" */
    guint right, partly, wrong, blank;
} PartTally;

typedef struct {
    const char *id;
    guint handed_in, passed, missed, faulty, unchanged;
} LabTally;

/* Students with something in common. */
typedef struct {
    char *where, *what; /* a part and a mistake, a lab and a verdict, or a lab and a likeness */
    GPtrArray *records;
} Group;

typedef struct {
    guint bands[N_BANDS];                 /* graded students by tenths of the points */
    GPtrArray *parts, *hardest;           /* PartTally, in course order and the hardest first */
    GPtrArray *labs;                      /* LabTally, of labs that anyone handed in */
    GPtrArray *mistakes, *faults, *alike; /* Group, the largest first */
} Statistics;

/* Borrows from `results`. */
Statistics *statistics_new(const Results *results);
void statistics_free(Statistics *statistics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statistics, statistics_free)
