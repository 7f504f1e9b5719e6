/* Works a wrong result through on a small case, for the report. */
#pragma once

#include "grader/lab/checker.h"

/* Runs the smallest failing shape again, on small whole numbers if it is still wrong with those,
 * and follows its first wrong element back (debug/why.h). That is added to the first finding's
 * message, and the report gets the table as its `example`. A run that would take long is left out.
 */
void example_give(Checker *checker);
