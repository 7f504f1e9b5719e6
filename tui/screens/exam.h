/* The screens of a mock exam. exam_setup.c chooses its units and minutes, exam.c has the paper and
 * the clock, and exam_review.c has the marks. Each closes itself to open the next. */
#pragma once

#include "tui/screens/screens.h"
#include "workspace/exam.h"

void exam_setup_open(App *app);

/* Both take the exam. The first needs one that is running, and the second hands it in. */
void exam_paper_open(App *app, Exam *exam);
void exam_review_open(App *app, Exam *exam);
