/* A kernel's fingerprint: sets of hashes that survive the usual ways of disguising a copy.
 *
 * One set is of the device code's source, after preprocessing. Each expression is parsed, and every
 * part of it is hashed in a normal form: names, types, casts and brackets are gone, `u++`, `++u`
 * and `u = u + 1` are one thing, and the order of a sum's terms or a comparison's sides does not
 * matter. Nor does the order of statements, or the function that they stand in.
 *
 * The other is of the optimised PTX. Each instruction is hashed with those that feed it, so helper
 * functions, temporary variables and dead code, which the compiler removes, leave it as it was. */
#pragma once

#include "grader/lab/build.h"

typedef enum { FINGERPRINT_SOURCE, FINGERPRINT_COMPILED, FINGERPRINT_KINDS } FingerprintKind;

typedef struct {
    guint32 hash;
    guint32 line; /* of the source that it comes from */
} Feature;

typedef struct {
    GArray *features[FINGERPRINT_KINDS]; /* of Feature, by rising hash and each hash once */
} Fingerprint;

/* The fingerprint of a finished optimised build, as text to store. A file that does not compile has
 * only the source's set. The caller owns the result. */
char *fingerprint_text(const Build *optimised);

/* The inverse. NULL, or text that is no fingerprint, gives empty sets. */
Fingerprint fingerprint_parse(const char *text);
void fingerprint_clear(Fingerprint *print);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fingerprint, fingerprint_clear)

/* The rest is for this folder. Each appends Features in any order. */
void fingerprint_source(const Unit *unit, GArray *features);
void fingerprint_compiled(const SimtProgram *program, GArray *features);

static inline guint32 fingerprint_mix(guint32 a, guint32 b)
{
    const guint64 wide = ((guint64)a << 32 | b) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return (guint32)((wide ^ wide >> 29) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9) >> 32);
}
