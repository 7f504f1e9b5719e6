/* A real kernel, traced in the background for the pictures that step through one. */
#pragma once

#include "grader/lab/trace/trace.h"
#include "tui/app/view.h"

/* What to trace: a probe's launch, or else a lab's file through its `solve`. */
typedef struct {
    cJSON *probe;
    const char *course_dir; /* this and `lab` outlive every view */
    const Lab *lab;
    char *source;
} Subject;

Subject subject_copy(const Subject *subject);
void subject_clear(Subject *subject);

typedef struct {
    Subject subject;
    Trace *trace; /* has at least one step */
    Page *source; /* highlighted, from line 1 */
} Recording;

Recording *recording_ref(Recording *recording);
void recording_unref(Recording *recording);

/* The recording is borrowed. */
typedef void (*RecordingReady)(View *owner, Recording *recording, guint line);

#define SUBJECT_OWN_BLOCK G_MAXUINT64

/* Traces one block as `owner`'s job. `ready` gets `line`, or if that is 0 the line that the probe
 * measures. A failure becomes a notice. */
void recording_start(View *owner, const Subject *subject, guint64 block, guint line,
                     RecordingReady ready);

static inline const TraceStep *recording_step(const Recording *recording, guint index)
{
    return &g_array_index(recording->trace->steps, TraceStep, index);
}

/* Titles a picture with the kernel and, since the figures depend on it, the shape that was run. */
void recording_title(const Recording *recording, View *view, const char *picture);

/* Appends a source line with its number, pointed at if it is `current`. */
void recording_add_line(const Recording *recording, Page *page, guint line, gboolean current);
