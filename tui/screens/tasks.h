/* Running kernels as a view's job. A failure of ours becomes a notice, and nothing is called. */
#pragma once

#include "grader/lab/gpu/gpu.h"
#include "grader/lab/report/report.h"
#include "grader/study/study.h"
#include "tui/app/view.h"

/* Checks `source`, and records the run under `file_id`; both are copied. `done` takes the report.
 */
void task_check(View *view, const Lab *lab, const char *file_id, const char *source,
                const char *title, void (*done)(View *view, Report *report));

/* Measures a part's answer with its probe. */
void task_measure(View *view, const Part *part, void (*done)(View *view, guint part, double value));

/* Runs `source` on a real GPU. Here `done` is always called, and borrows the report or the reason
 * why there is none. */
void task_gpu(View *view, const Lab *lab, const char *file_name, const char *source,
              void (*done)(View *view, const GpuReport *report, const GError *error));
