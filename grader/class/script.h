/* An entrant's answers, gathered from all their answers files and sheet rows. */
#pragma once

#include "grader/class/entrant.h"

typedef struct Script Script;

/* A checked answers document in a form that is quick to read back, for Node.packed. The caller
 * owns the result. */
GString *script_pack(const cJSON *answers);

/* Any thread may call it. The arguments must outlive the result. */
Script *script_read(Spool *spool, const Entrant *entrant);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

typedef struct {
    const char *typed;
    const char *question; /* the hash of what was asked, or NULL */
    const Node *file;     /* where it is; NULL if there is no answer */
    const Node *rival;    /* a file with a different answer, or NULL */
} ScriptAnswer;

/* Fills one ScriptAnswer for each of the item's parts, and says whether any was answered.
 * `*stray` gets the id of an answered part that the item lacks, or NULL. */
gboolean script_answers(const Script *script, const Item *item, ScriptAnswer *answers,
                        const char **stray);

/* An answered exercise that the course lacks, or NULL. */
const char *script_stray_exercise(const Script *script, const Course *course);

/* Whether there is an answer to anything, in the assignment or not. */
gboolean script_has_answers(const Script *script);
