/* What the debugger opens on, for a pipe or a script. */
#pragma once

#include "grader/lab/debug/debug.h"
#include "grader/lab/report/report.h"

/* Of the one run that the debugger shows. */
Verdict debug_summary_verdict(const Debuggee *debuggee);

void debug_summary_write(Document *document, const Debuggee *debuggee, const ReportView *view);
cJSON *debug_summary_json(const Debuggee *debuggee);
