/* NVTX marks, which mean nothing without a profiler. */
#pragma once

typedef unsigned long nvtxRangeId_t;

__WT_INLINE int nvtxRangePushA(const char *) { return 0; }
__WT_INLINE int nvtxRangePop() { return 0; }
__WT_INLINE void nvtxMarkA(const char *) {}
__WT_INLINE nvtxRangeId_t nvtxRangeStartA(const char *) { return 0; }
__WT_INLINE void nvtxRangeEnd(nvtxRangeId_t) {}

#define nvtxRangePush nvtxRangePushA
#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define NVTX3_FUNC_RANGE()

namespace nvtx3 {
struct scoped_range {
    explicit scoped_range(const char *) {}
};
}
