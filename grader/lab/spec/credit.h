/* A lab's "credit": what a kernel earns short of passing, and for its predicted speed.
 * docs/term.md has the JSON, and grader/lab/partial.c applies it. */
#pragma once

#include "base/field.h"
#include "simt/finding.h"

typedef struct Lab Lab;

typedef struct {
    double seconds; /* the longest predicted time that reaches it */
    double points;
} SpeedTier;

/* All zeros is a lab without "credit". */
typedef struct {
    bool is_given;
    const double *goal_points; /* by goal; NULL if the goals count only together */
    const SpeedTier *tiers;    /* the fastest first, which has the most points */
    uint32_t n_tiers;
    double margin;       /* a time within this share of a tier's limit is too near to tell */
    double shapes_share; /* of the points for a right result, were every shape right */
    double fault_shares[VERDICT_COUNT]; /* of what the kernel would earn without that fault */
} Credit;

/* Reads the "credit" of a lab whose goals are known. */
Credit credit_read(const Lab *lab, const Field *root);

/* Fails if it gives out more than the points that the lab was parsed with. */
gboolean credit_check(const Lab *lab, GError **error);

/* The points of the fastest tier; 0 if there are no tiers. */
double credit_speed_points(const Credit *credit);

/* The points for a right result that meets no goal and reaches no tier. */
double credit_right_points(const Lab *lab);

/* The fastest tier that the time reaches, or NULL. */
const SpeedTier *credit_tier(const Credit *credit, double seconds);

/* A tier whose limit the time is too near to, or NULL. */
const SpeedTier *credit_near_tier(const Credit *credit, double seconds);
