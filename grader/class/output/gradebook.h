/* The CSV files that a run writes. The caller owns each result. */
#pragma once

#include "grader/class/output/results.h"

/* grades.csv: everyone, with a column for each item. */
GString *gradebook_grades(const Results *results);

/* notes.csv: everyone who is missing, late, excused, noted or left for review, and why. */
GString *gradebook_notes(const Results *results);

/* upload.csv, or NULL if the run had no roster or is one shard of several. */
GString *gradebook_upload(const Results *results);

/* A remark on the export's marks that upload.csv would change, or NULL if there are none. */
char *gradebook_replaced(const Results *results);

/* changes.csv: whose mark or status differs from `before`, and why. */
GString *gradebook_changes(const Results *before, const Results *results, guint *count);
