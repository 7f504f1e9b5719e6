/* Runs a failing file again in some changed way, to learn whether it is then right. The experiments
 * of one check share a budget of instructions, so they take little time and come out the same on
 * every machine. */
#pragma once

#include "grader/lab/checker.h"

typedef struct {
    Checker *checker;
    Shape failing;     /* the smallest shape with the verdict's fault */
    int64_t budget;    /* warp instructions that are left */
    uint32_t n_untold; /* how many experiments have shown nothing */
} Experiments;

typedef struct {
    SimtProgram *program;
    Shape shape;
    /* Parameter i of `solve` gets the argument that is meant for parameter order[i]; or NULL. */
    const uint32_t *order;
    uint64_t max_instructions; /* 0 for as many as one experiment may have */
    void (*observe)(const SimtEvent *event, void *data);
    void *observer_data;
} Experiment;

typedef struct {
    /* VERDICT_PASS if the outputs are right and there is no fault. VERDICT_UNSUPPORTED if the
     * experiment could not be made or was too long, so that it shows nothing. */
    Verdict verdict;
    Runtime *runtime; /* NULL if nothing ran */
    uint64_t instructions;
} ExperimentResult;

Experiments experiments_begin(Checker *checker);

ExperimentResult experiment_run(Experiments *experiments, const Experiment *experiment);
void experiment_result_clear(ExperimentResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExperimentResult, experiment_result_clear)

/* The same, for when only the verdict matters. */
Verdict experiment_verdict(Experiments *experiments, const Experiment *experiment);

/* Whether an experiment with this verdict showed a fault. */
static inline bool experiment_failed(Verdict verdict)
{
    return verdict != VERDICT_PASS && verdict != VERDICT_UNSUPPORTED;
}

/* Whether the experiment is right on the failing shape and on each of the lab's small shapes
 * that it is quick to run. */
bool experiment_is_always_right(Experiments *experiments, Experiment experiment);
