/* Predicts the time of a file's launch, or of all that its `solve` does, at full size.
 *
 * The file is compiled with optimisation, and by ptxas for its registers and spills. It then runs
 * over sparse memory, and timing/ is given each launch, copy and set in place of the device. Last,
 * the shortest of the blocks that were timed is compared with the lab's reference, so that a file
 * cannot look quick by leaving work undone. Any thread may call the functions here. */
#pragma once

#include "grader/lab/report/report.h"
#include "grader/lab/trace/target.h"
#include "timing/timing.h"

#define PROFILE_DEVICE "h100" /* unless another is asked for */

typedef struct {
    Device device;
    char *shape; /* "4096x4096x4096" when a lab's solve made the launches; or NULL */
    /* The problem's own, with each input read once and each output written once; or 0. */
    double flops, bytes;
    Prediction *prediction; /* NULL if there can be none */
    char *why_not;          /* then the reason, in whole sentences */
    double measured;     /* the seconds that such a card really took, if the caller knows; or 0 */
    GPtrArray *findings; /* of Finding: compile errors, and faults that were met on the way */
} Profile;

/* Without a shape, a lab's is the first of its GPU shapes. Whatever is wrong with the code is in
 * the result. NULL means unfitting arguments or a device that cannot be modelled, our own failure,
 * or that we were cancelled. */
Profile *profile_run(const LaunchTarget *target, const Device *device, GError **error);

/* The same for grading: of a lab's file that check.h found right, on PROFILE_DEVICE. It takes over
 * the check's optimised build, compiles only in the sandbox, and suggests no change. */
Profile *profile_for_mark(const Lab *lab, const char *source, Build *optimised,
                          SharedWorker *compiler, GError **error);

/* A profile that has only the reason why there is no prediction. */
Profile *profile_refused(const Device *device, const char *why_not);

void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Adds `prediction` to an object, and `prediction_error` if that is null. */
void profile_add_json(cJSON *json, const Profile *profile);

/* Appends the time, the limiter and the change most worth making; or why there is no prediction. */
void profile_write_summary(Document *document, const Profile *profile, const ReportView *view);

/* Appends the rest: each launch's units, caches and stalls, and the time by source line. */
void profile_write_details(Document *document, const Profile *profile, const ReportView *view);

/* "2.79 ms". The caller frees it. */
char *profile_seconds_text(double seconds);

/* "about 5 times faster", "about 20% slower" or "about the same", for a time of `seconds` beside
 * one of `other`. The caller frees it. */
char *profile_compare_text(double seconds, double other);
