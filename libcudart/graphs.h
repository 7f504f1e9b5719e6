/* Graphs of work, and the capturing of a stream's work into one. */
#pragma once

#include "libcudart/process.h"

typedef struct Capture Capture;

/* What the stream is being captured into, or NULL. */
const Capture *capture_of_stream(uint64_t stream);

/* If the call is captured, each of these notes it and returns true. */
bool capture_event_record(uint64_t event, uint64_t stream);
bool capture_event_wait(uint64_t stream, uint64_t event);

/* To be called before the host waits for a stream, or with NULL, for the device. Work that is being
 * captured has not run, so CUDA refuses that. */
CudaError capture_check_wait(Runtime *runtime, const uint64_t *stream);

/* Work that runs a function of the host's. */
typedef struct {
    void (*function)(void *data);
    void *data;
} HostCall;

/* In streams.c: a WorkFunction, whose data is a HostCall. */
CudaError host_call_run(Runtime *runtime, uint64_t stream, const void *data);
