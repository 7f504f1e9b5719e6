/* report.html: one page with no scripts, that loads nothing. */
#pragma once

#include "base/document/document.h"
#include "grader/class/similar/pairs.h"

/* `similarity` is NULL for a shard. The caller owns the result. */
char *html_report(const Results *results, const Similarity *similarity);

/* Any document as such a page. The caller owns the result. */
char *html_page(const Document *page);

/* A section that the reader opens by clicking on `*summary`. */
Document *html_folded(Document *page, Document **summary);
