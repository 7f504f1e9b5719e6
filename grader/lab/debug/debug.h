/* The debugger's model: a run of a file that can be looked into at any moment.
 *
 * Runs are deterministic, so all that is needed is a way to make the run again: a DebugSubject. It
 * says nothing of labs, which are one client (open.h). A Debuggee makes the run once to list its
 * launches and findings, and again whenever a block is to be kept in a Logbook
 * (simt/observers/logbook.h), or a value is to be followed back to the inputs (why.h).
 *
 * The rest of this folder reads a logbook: values.h its variables and arrays, expression.h what a
 * user asks about them, and steps.h the way from one step to another. Nothing here gives marks. */
#pragma once

#include "grader/lab/debug/why.h"
#include "simt/observers/logbook.h"

typedef struct {
    const char *source;   /* the text that the program's line numbers refer to */
    const char *about;    /* for a title: "n=3"; may be NULL */
    const char *note;     /* a sentence that the user should read first; may be NULL */
    SimtProgram *program; /* compiled with -G */
    SimtOptions options;  /* the device, the budget and the schedule */
    /* Makes a runtime of `program` with these options, sets its memory up, and makes one launch or
     * several, the same each time. It is called on any thread, but on one at a time. */
    Runtime *(*replay)(const SimtOptions *options, gpointer data);
    const LabCase *answers; /* the right outputs, if they are known; or NULL */
    gpointer data;          /* keeps all of the above alive */
    GDestroyNotify free_data;
} DebugSubject;

typedef struct {
    DebugSubject subject;
    GArray *launches;    /* LogbookLaunch; at least one */
    GPtrArray *findings; /* the errors, the verdict's own first, and then the warnings */
    GArray *places;      /* for each finding, its RunPlace, which may be nowhere */
    Why *why;            /* of the first wrong output, if there is one and no error; or NULL */

    /* Where to begin. Whoever made the Debuggee may change these before sharing it. */
    int first_finding; /* or -1 */
    RunPlace start; /* if its step is NO_STEP, the block's first visit to its line or a later one */

    GMutex lock;      /* private */
    Lineage *lineage; /* private */
} Debuggee;

/* Takes the subject's data, even on failure. A run that launches no kernel is an input error that
 * gives the reason. `cancel`, here and below, is a flag that another thread may set, or NULL. */
Debuggee *debuggee_new(const DebugSubject *subject, const gint *cancel, GError **error);
Debuggee *debuggee_ref(Debuggee *debuggee);
void debuggee_unref(Debuggee *debuggee);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Debuggee, debuggee_unref)

/* Makes a finding the one to begin at. */
void debuggee_start_at_finding(Debuggee *debuggee, guint index);

/* Begins at the launch that takes the most steps. A `kernel` that is not NULL, and a `line` that is
 * not 0, admit only the launches with that kernel and with code on that line. False if none is
 * left. */
bool debuggee_start_at_launch(Debuggee *debuggee, const char *kernel, uint32_t line);

/* Begins in another block of the same launch. One that it lacks is an input error. */
gboolean debuggee_start_at_block(Debuggee *debuggee, uint64_t block, GError **error);

/* Keeps one block. One that the run does not reach is an input error. The logbook must be freed
 * before the Debuggee is. Any thread may call this and the next. */
Logbook *debuggee_record(Debuggee *debuggee, uint32_t launch, uint64_t block, const gint *cancel,
                         GError **error);

/* Explains what the whole run leaves at an offset in the global array that starts at `base`. */
Why *debuggee_explain(Debuggee *debuggee, uint64_t base, uint64_t offset, const gint *cancel,
                      GError **error);
