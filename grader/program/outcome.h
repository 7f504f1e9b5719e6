/* What a whole program did on the simulated device: its findings, and its launches with their
 * predicted times. No mark comes of it.
 *
 * The program's own process makes the outcome, in libcudart/, and hands it to `exec` or to the
 * tutor as JSON. So that is its one form. Its lines are numbered through the gathered source that
 * it holds (toolchain/gather.h). */
#pragma once

#include "base/document/document.h"
#include "base/json.h"
#include "grader/lab/report/report.h"
#include "runtime/native.h"

/* What a program reads from its environment: the card to stand for; the file that is to get the
 * outcome, which is otherwise printed; and a folder for snapshots (runtime/snapshot.h). */
#define OUTCOME_DEVICE_VARIABLE "WARPTUTOR_DEVICE"
#define OUTCOME_PATH_VARIABLE "WARPTUTOR_OUTCOME"
#define OUTCOME_SNAPSHOTS_VARIABLE "WARPTUTOR_SNAPSHOTS"

enum { OUTCOME_COLUMNS = 100 /* away from a screen */, OUTCOME_MAX_SNAPSHOTS = 64 };

typedef struct {
    const Runtime *runtime; /* NULL for a program that made no CUDA call */
    const Device *device;
    const char *file, *source;
    bool has_timed_itself, was_interrupted;
} ProgramFacts;

/* The caller owns each result. */
cJSON *program_outcome_new(const ProgramFacts *facts);

/* The outcome of a program that does not build, from what the compiler printed. */
cJSON *program_outcome_of_failed_build(const Device *device, const char *log);

/* The outcome of a program that used the device, and was killed before it could report. */
cJSON *program_outcome_of_lost_run(const Device *device);

Verdict program_outcome_verdict(const cJSON *outcome);

/* Appends the findings, the table of launches and the verdict. */
void program_outcome_write(Document *document, const cJSON *outcome);

/* The same with every launch in the table, one of them marked. Their rows are tagged from
 * `first_tag` on. */
void program_outcome_write_on_screen(Document *document, const cJSON *outcome, int marked,
                                     int first_tag);

/* For showing lines of its source. It borrows from the outcome. */
ReportView program_outcome_view(const cJSON *outcome, bool on_screen);

/* Turns it into what `exec --json` prints, in which each line has its own file. */
void program_outcome_publish(cJSON *outcome);
