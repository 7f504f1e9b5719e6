/* Plain facts about a learner's code, read from its PTX and its tokens, or seen in a run. */
#pragma once

#include "grader/lab/advice/experiment.h"

/* These return an array of PtxInstruction, which the caller owns: those of the whole program that
 * pass a test, and those of a function and of all that it calls. */
GPtrArray *facts_instructions(const SimtProgram *program, bool (*test)(const PtxInstruction *));
GPtrArray *facts_reached(const SimtFunction *function);

/* The first of the instructions that a function reaches whose mnemonic matches a regular
 * expression, on `line` unless that is 0; or NULL. */
const PtxInstruction *facts_find(const SimtFunction *function, const char *pattern, uint32_t line);

/* The shared arrays that a function reaches, as PtxVariables. The caller owns the array. */
GPtrArray *facts_shared_arrays(const SimtFunction *function);

/* Whether a function reads a special register such as "%tid.y". */
bool facts_uses(const SimtFunction *function, const char *special);

/* How many braces enclose the statement that starts a line. -1 if the line starts none, or if a
 * statement that is put before it would change the meaning of the code. */
int facts_statement_depth(const GArray *tokens, uint32_t line);

/* The last line from `first` to `last` that holds one of `words`, which spaces separate; or 0. */
uint32_t facts_line_with(const GArray *tokens, const char *words, uint32_t first, uint32_t last);

/* How the kernels of a run used one array. */
typedef struct {
    uint32_t read_line, store_line; /* where each first happened, or 0 */
    bool is_skipped; /* of shared memory: some threads of a block store to it, and others do not */
} ArrayUse;

/* What the -G build did on one shape. */
typedef struct {
    ExperimentResult result;
    GHashTable *arrays;    /* ArrayUse, by name */
    uint64_t last_block;   /* the latest to start */
    uint32_t return_line;  /* where threads leave a block whose others go on to a barrier; or 0 */
    uint32_t product_line; /* the first floating-point product */
    bool multiplies_last;  /* the first warp makes its first product after its last global load */
    bool refills_shared;   /* and stores to shared memory again after a barrier, before that */
} RunFacts;

RunFacts facts_watch(Experiments *experiments, const Shape *shape);
void run_facts_clear(RunFacts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunFacts, run_facts_clear)

/* All zeros for an array that no kernel touched. */
ArrayUse facts_array(const RunFacts *facts, const char *name);
