/* The kinds of `warptutor solve`. Each fills in the query's result and working, or its error. */
#pragma once

#include "cli/solve/query.h"

/*    id  keys  example */
#define SOLVE_KINDS(X)                                                                             \
    X(occupancy,                                                                                   \
      "device sm_threads sm_blocks sm_regs sm_smem block_threads threads regs smem model",         \
      "device=h100 threads=256 regs=34 smem=8KB")                                                  \
    X(waves, "blocks device sms blocks_per_sm", "blocks=1024 device=h100 blocks_per_sm=6")         \
    X(boundary, "size block device", "size=200x150 block=16x16")                                   \
    X(divergence, "grid block cond device", "grid=8 block=128 cond='threadIdx.x < 40'")            \
    X(loop, "grid block trips warp device", "block=128 trips='5 - i % 3'")                         \
    X(coalescing, "index bytes block", "index='2*tid' bytes=4")                                    \
    X(banks, "index bytes block", "index='32*tid' bytes=4")                                        \
    X(gemm, "m n k bm bn bytes device precision peak bandwidth", "n=4096 bm=32 bn=32 device=g")    \
    X(roofline, "device flops bytes precision peak bandwidth", "device=h100 flops=2e9 bytes=12GB") \
    X(barrier, "times", "times=2,2.3,3")                                                           \
    X(devices, "", "")

#define AS_SOLVER_PROTOTYPE(id, ...) void solve_##id(Query *query);
SOLVE_KINDS(AS_SOLVER_PROTOTYPE)
#undef AS_SOLVER_PROTOTYPE

/* A number as text, within a function that has a `query`. */
#define N(value) query_number(query, (double)(value))
