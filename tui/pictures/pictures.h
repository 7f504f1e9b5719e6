/* Live pictures of the ideas. `settings` is as question_picture gives it, or NULL for defaults. */
#pragma once

#include "grader/lab/trace/trace.h"
#include "tui/app/app.h"
#include "tui/app/view.h"
#include "tui/pictures/lanes.h"

/* A real kernel, traced in the background for the pictures that step through one. */

/* What to trace: a probe's launch, or else a lab's file through its `solve`. */
typedef struct {
    cJSON *probe;
    const char *course_dir; /* this and `lab` outlive every view */
    const Lab *lab;
    char *source;
    Shape shape; /* of a lab; without sizes, the trace chooses one */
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

/* Lines up the warps of a traced block, which really run one after another, so that they can be
 * shown taking each line, and each trip of a loop, together. */
typedef struct {
    guint line, visit;
    guint32 masks[MAX_WARPS]; /* 0 for a warp that is elsewhere */
} Moment;

/* From an array of TraceStep. Each warp's lines keep their order. The caller owns the result. */
GArray *moments_from_steps(const GArray *steps);

/* `question` may be NULL. */
gboolean picture_exists(const Question *question);

/* The question's picture, on its own numbers unless it is assessed. `part` may be NULL. */
void picture_open(View *owner, const Question *question, const Part *part);

/* Opens a menu of all the pictures. */
void picture_gallery_open(View *owner);

/* `kernel`, which is copied and may be NULL, is the real kernel behind the picture. */
void roofline_open(App *app, const cJSON *settings);
void occupancy_open(App *app, const cJSON *settings);
void branch_open(App *app, const cJSON *settings, const Subject *kernel);
void stride_open(App *app, const cJSON *settings, const Subject *kernel);
void arrivals_open(App *app, const cJSON *settings);

/* Pictures of a traced kernel, which open at `line` if that line ran. Each is a RecordingReady. */
void warps_open(View *owner, Recording *recording, guint line);
void accesses_open(View *owner, Recording *recording, guint line);
void phases_open(View *owner, Recording *recording, guint line);
