/* Describes a grading run, as Results.run holds it. */
#pragma once

#include "grader/class/score.h"

typedef struct {
    const Rules *rules;
    const Roster *roster;      /* or NULL */
    const GPtrArray *entrants; /* the whole class */
    const char *program;
    const char *compiler, *overrides_path; /* or NULL */
    guint shard, shards;
} RunFacts;

cJSON *run_describe(const RunFacts *facts, GError **error);

/* The version and a hash of this very build: "0.1.0+1a2b3c4d". The caller owns the result. */
char *run_program_id(void);
