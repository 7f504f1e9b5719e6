/* One `warptutor solve`: its key=value arguments in, its result and working out. */
#pragma once

#include "answers/device.h"
#include "base/json.h"
#include "expr/cexpr.h"

typedef struct {
    GHashTable *values; /* by key, in lower case */
    cJSON *result;
    GPtrArray *working; /* lines of text */
    GStringChunk *texts;
    GError *error; /* the first; after it, the readers below give their fallbacks */
} Query;

/* `keys` are those allowed, separated by spaces. A bad argument sets the query's error. */
Query query_new(char **arguments, const char *keys);
void query_clear(Query *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)

/* Sets the error, unless there is one. */
void query_fail(Query *query, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails unless each of `keys`, separated by spaces, was given. */
void query_require(Query *query, const char *keys);

/* NULL when the key was not given. */
const char *query_text(const Query *query, const char *key);

/* A number in the learner's grammar that is not negative. */
double query_parse_amount(Query *query, const char *key, const char *text, const char *unit);
double query_amount(Query *query, const char *key, const char *unit, double fallback);

/* A whole number from `least` to 2^31 - 1, where K is 1024. */
guint query_whole(Query *query, const char *key, const char *unit, guint least, guint fallback);

/* "200x150", "16,16" or "2000". */
Extent query_extent(Query *query, const char *key, Extent fallback);

/* The device under the key "device", or else the one called `fallback`, which may be NULL. */
const Device *query_device(Query *query, const char *fallback);

/* The caller owns the result, which is NULL after an error. */
CExpr *query_cexpr(Query *query, const char *key);

void query_put(Query *query, const char *key, double value);
void query_say(Query *query, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Text for query_say, which lives as long as the query. */
const char *query_number(Query *query, double value);
const char *query_si(Query *query, double value, const char *unit);
const char *query_size(Query *query, Extent extent);

/* The kinds of `warptutor solve`. Each fills in the query's result and working, or its error.
 *    id  keys  example */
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
