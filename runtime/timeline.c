/* Says which of a GPU's engines each piece of work takes, and for how long. The streams' clocks
 * then tell how much of it overlaps. */
#include "runtime/state.h"

static Engine engine_of(TimingStepKind kind)
{
    return kind == TIMING_COPY_TO_DEVICE ? ENGINE_UPLOAD
           : kind == TIMING_COPY_TO_HOST ? ENGINE_DOWNLOAD
                                         : ENGINE_COMPUTE;
}

/* Work that leaves most of the chip idle lets other streams' work run beside it. */
void timeline_spend(Runtime *runtime, Stream *stream, const TimingStep *step, double seconds,
                    bool holds_host)
{
    double share = step->kind == TIMING_KERNEL ? step->waves : 1;
    for (TimingLimiter unit = 0; unit < TIMING_UNIT_COUNT; unit++)
        share = MAX(share, step->busy[unit]);
    const EngineUse use = { engine_of(step->kind), seconds, MIN(share, 1), holds_host };
    stream_take_time(runtime, stream, TIME_SECONDS, &use);
}

static void spend_latest(Runtime *runtime, Stream *stream, bool holds_host)
{
    const SimtSampling *sampling = runtime->device->options.sampling;
    if (!sampling || !sampling->timing || !simt_run_finished(runtime->device))
        return;
    const TimingStep *step = timing_latest(sampling->timing);
    timeline_spend(runtime, stream, step, step->seconds, holds_host);
}

/* The host itself moves pageable memory through a small pinned buffer of the driver's, so it is
 * busy for as long as a large copy lasts. The count of bytes takes every copy for a large one,
 * since it is measured at a small shape and must stand for any. */
void timeline_add_transfer(Runtime *runtime, Stream *stream, SimtTransfer transfer)
{
    const TimingStepKind kind = timing_transfer_kind(&transfer);
    if (kind == TIMING_ON_HOST) { /* the host loads and stores each byte, as in a memcpy */
        runtime->host_access_bytes += transfer.from ? 2 * transfer.size : transfer.size;
        return;
    }
    const Engine engine = engine_of(kind);
    const bool is_pageable =
        engine != ENGINE_COMPUTE && !transfer.to->is_pinned && !transfer.from->is_pinned;
    if (engine != ENGINE_COMPUTE) {
        const EngineUse use = { engine, (double)transfer.size, 1, is_pageable };
        stream_take_time(runtime, stream, TIME_COPIED_BYTES, &use);
        runtime->host_copy_bytes += transfer.size;
    } else if (kind == TIMING_COPY_ON_DEVICE) {
        runtime->device_copy_bytes += transfer.size;
    }
    const bool holds_host = is_pageable && transfer.size > PROMPT_UPLOAD_BYTES;
    if (runtime->ledger)
        ledger_add_transfer(runtime, stream, transfer, holds_host);
    else
        spend_latest(runtime, stream, holds_host);
}

void timeline_add_launch(Runtime *runtime, Stream *stream)
{
    spend_latest(runtime, stream, false);
}
