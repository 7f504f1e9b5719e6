/* Opens a file in the debugger: a launch given by hand, or a lab's `solve` on the case that shows
 * the file's fault best. That is the smallest shape with the fault, on small whole numbers if it
 * still shows with those, and under whichever schedule brings it out. */
#pragma once

#include "grader/lab/debug/debug.h"
#include "grader/lab/report/report.h"
#include "grader/lab/trace/target.h"

/* What a check has found, and the debugger is to show. */
typedef struct {
    Verdict kind; /* VERDICT_PASS for nothing in particular */
    uint32_t line, other_line;
    Shape shape; /* one that is known to fail; its n_sizes is 0 if there is none */
} DebugAim;

/* For a report's finding of this index, which need not exist. */
DebugAim debug_aim(const Lab *lab, const Report *report, guint finding);

/* With a NULL `aim`, a lab's file is checked first. A file that does not compile is an input error.
 * The target's lab must outlive the result; the rest is copied. */
Debuggee *debug_open(const LaunchTarget *target, const DebugAim *aim, GError **error);
