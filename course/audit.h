/* What an author's checker needs to know about a drawn question, and nobody else does. */
#pragma once

#include "course/question.h"

/* Works out all that drawing put off: text, mistakes, formulas, the picture and the probes. The
 * error names the first expression that has no value. */
gboolean question_audit(const Question *question, GError **error);

/* Equal for two questions with the same parameters, however their options are arranged. */
guint64 question_params_hash(const Question *question);

/* How many sets of parameters were drawn before one met the requirements. */
guint question_attempts(const Question *question);

/* What a mistake gives, even when that is the right answer; NaN when it does not apply. */
double part_mistake_raw(const Part *part, guint mistake, const double *point);

/* Fills `point` with the `index`th of a fixed series of values for the question's symbols. */
void question_sample_point(const Question *question, guint index, double point[MAX_SYMBOLS]);
