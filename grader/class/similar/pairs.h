/* Finds the kernels that resemble another: a classmate's, a provided solution or one of an earlier
 * term. That is evidence for a person to weigh, and changes no mark.
 *
 * Two kernels are compared by the features that their fingerprints (fingerprint.h) share. Features
 * of the starter, and those that most of the class has, count for nothing; the rest count for more
 * the rarer they are. A pair is listed when most of what counts is shared, and when that is also
 * much in itself. Short kernels are alike by nature, and are never listed. */
#pragma once

#include "grader/class/output/results.h"
#include "grader/class/similar/fingerprint.h"

/* The `kind` of an entry in a run's `known`. */
#define KNOWN_STARTER "starter"
#define KNOWN_PROVIDED "provided"
#define KNOWN_EARLIER "earlier"

typedef struct {
    const Record *record; /* NULL for a kernel that is not this class's */
    char *name;           /* the student's id, or where the kernel is from */
    char *kind;           /* "classmate", KNOWN_PROVIDED or KNOWN_EARLIER */
    const cJSON *kernel;  /* has its `source` and its `fingerprint` */
} PairSide;

typedef struct {
    const char *lab;
    const PairSide *sides[2]; /* the first is a student's */
    double score;             /* from 0 to 1 */
    double
        parts[FINGERPRINT_KINDS]; /* the same for each set alone; NaN if one of the two has none */
} SimilarPair;

typedef struct {
    GArray *pairs;      /* SimilarPair, the most alike first */
    GPtrArray *remarks; /* of strings */
    GPtrArray *sides;   /* private, as are the next two */
    cJSON *known;
    GHashTable *counted; /* lab -> the set of hashes that count there */
} Similarity;

/* Compares the kernels of a whole class. Takes `known` out of the run; borrows the rest. */
Similarity *similarity_find(Results *results);
void similarity_free(Similarity *similarity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Similarity, similarity_free)

/* The set of lines (as pointers) on one side of a pair that hold what counted as shared. The caller
 * owns it. */
GHashTable *similarity_lines(const Similarity *similarity, const SimilarPair *pair, guint side);
