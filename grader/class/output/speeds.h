/* The class's predicted times for each lab that has a speed table. No row names anyone. */
#pragma once

#include "base/document/document.h"
#include "grader/class/output/results.h"

typedef struct SpeedTables SpeedTables;

/* NULL if the run has no such lab, or is one shard of several. The result borrows the run. */
SpeedTables *speed_tables_new(const Results *results);
void speed_tables_free(SpeedTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpeedTables, speed_tables_free)

/* Appends the tables, with the place of `own` (which may be NULL) pointed out. */
void speed_tables_write(Document *document, const SpeedTables *tables, const Record *own);

/* A student's feedback with the tables after it. `tables` may be NULL. The caller owns the result.
 */
char *speed_tables_append(const SpeedTables *tables, const Record *own, const char *feedback);
