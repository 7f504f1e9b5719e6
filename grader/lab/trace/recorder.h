/* Turns the interpreter's events into a Trace's totals and steps. */
#pragma once

#include "grader/lab/trace/trace.h"

typedef struct Recorder Recorder;

/* Records the launch with this number into `trace`, whose lines and steps it fills. */
Recorder *recorder_new(const TraceRequest *request, uint32_t launch, Trace *trace);

/* For SimtOptions.observe, with the Recorder as its data. */
void recorder_observe(const SimtEvent *event, void *data);

/* Counts the last block in. */
void recorder_finish(Recorder *recorder);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)
