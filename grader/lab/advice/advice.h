/* Tells a learner why their kernel fails, and says only what has been tested on their code.
 *
 * The interpreter reports what happened. This folder then looks for the cause, in three ways:
 *
 * - pattern.h compares a wrong output with what known mistakes would give.
 * - shapes.h and repairs.h run experiments (experiment.h). The first calls the same code with other
 *   sizes, or with its arguments in another order. The second makes one small change to the
 *   compiled code, such as adding a barrier, and sees whether the fault goes away.
 * - facts.h reads the compiled code and watches it run: which indices it uses, which threads leave
 *   early, which arrays it never touches.
 *
 * example.h then works a wrong result through on a small case.
 *
 * advice.c turns their results into sentences. A finding that nothing explains gets no advice.
 * None of this changes a verdict, and none of it runs for a kernel that is right. draft.h is apart
 * from the rest: it writes a `solve` for a file that has none. */
#pragma once

#include "grader/lab/checker.h"

/* Gives the findings of a finished check their advice. They must be sorted, with the verdict set.
 */
void advice_give(Checker *checker);
