/* What one warp's access to an array costs: sectors in global memory, ways in shared memory. */
#pragma once

#include "expr/cexpr.h"

enum { ACCESS_LANES = 32, SECTOR_BYTES = 32, LINE_BYTES = 128, BANK_COUNT = 32, BANK_BYTES = 4 };

typedef struct {
    guint lanes, bytes;            /* bytes per element: 1, 2, 4, 8 or 16 */
    guint64 address[ACCESS_LANES]; /* in bytes from the array's start, which is aligned */
} AccessQuery;

/* The first warp of the first `block` reads array[index]. A negative index is an error. */
gboolean access_from_index(const CExpr *index, guint bytes, Extent block, AccessQuery *access,
                           GError **error);

typedef struct {
    guint sectors, lines;
    guint useful_bytes; /* distinct bytes asked for */
    double efficiency;  /* useful bytes over the bytes moved */
} Coalescing;

Coalescing access_coalescing(const AccessQuery *access);

/* Lanes are served in phases: all 32 at up to 4 bytes each, 16 at 8 bytes and 8 at 16. */
typedef struct {
    guint ways; /* the most distinct words that one phase needs from one bank; 1 is no conflict */
    guint worst_bank;
    guint phases, wavefronts;
} BankConflicts;

BankConflicts access_banks(const AccessQuery *access);
