/* What is remembered of kernel runs, to set them side by side. A run is a small JSON object in the
 * study's notes, and lasts as long as study_note's result. None of this is ever graded. */
#pragma once

#include "grader/lab/gpu/gpu.h"
#include "grader/lab/report/report.h"
#include "grader/study/scoreboard.h"
#include "grader/study/study.h"

/* A file's name without ".cu": "gemm-tiled", or "gemm-tiled.wide" for a variant. Free it. */
char *runs_file_id(const char *lab_id, const char *variant);

/* The id under which the provided kernel's run is kept, which no file has. Free it. */
char *runs_provided_id(const char *lab_id);

/* Keeps the report as the last run of `file_id`. */
void runs_record(Study *study, const char *file_id, const char *source, const Report *report);

/* For a run made outside the tutor: whether `source` is the text of the learner's own file for the
 * lab. No other is kept. */
gboolean runs_is_own_file(const Study *study, const char *lab_id, const char *source);

/* Makes the last run of `file_id` the lab's best, if it is right and beats it: by score, then by
 * the fewest instructions, sectors and shared-memory wavefronts together. */
void runs_offer_as_best(Study *study, const char *lab_id, const char *file_id);

/* Adds a profile, at the lab's own shape on PROFILE_DEVICE, to the last run of `file_id`. With a
 * `board`, a pass may also become the lab's fastest. */
void runs_add_prediction(Study *study, const char *file_id, const Profile *profile,
                         const Scoreboard *board);

/* Of the lab's fastest run that passed: its predicted seconds, or 0; and its medal's name, or NULL.
 */
double runs_fastest_seconds(const Study *study, const char *lab_id);
const char *runs_medal(const Study *study, const char *lab_id);

void runs_add_gpu(Study *study, const char *file_id, const GpuReport *gpu);

/* NULL if there is none, if the lab has changed since, or if `source` is given and the run was of
 * another text. */
const cJSON *runs_last(const Study *study, const char *file_id, const char *source);
const cJSON *runs_best(const Study *study, const char *lab_id);

/* `run` may be NULL, which gives "not run", FALSE, "-" and NaN. */
const char *run_verdict_words(const cJSON *run);
gboolean run_passed(const cJSON *run);
gboolean run_is_right(const cJSON *run); /* whether or not it met the goals */
const char *run_metric(const cJSON *run, const Metric *metric);
double run_metric_value(const cJSON *run, const Metric *metric);
double run_intensity(const cJSON *run);
double run_flop_rate(const cJSON *run); /* on a real GPU */

/* Whether a prediction has been tried, and its time and rate if it gave them. */
gboolean run_was_profiled(const cJSON *run);
double run_predicted_seconds(const cJSON *run);
double run_predicted_flop_rate(const cJSON *run);
const char *run_limiter(const cJSON *run); /* or "-" */
