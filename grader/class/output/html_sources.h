/* The sections of report.html that show source code. Each appends nothing if it has none to show.
 */
#pragma once

#include "base/document/document.h"
#include "grader/class/similar/pairs.h"

/* The pairs of kernels that are alike, with the first of them side by side. */
void html_add_similar(Document *page, const Similarity *similarity);

/* Every kernel that has a finding or a comment, with those in place. */
void html_add_findings(Document *page, const Results *results);
