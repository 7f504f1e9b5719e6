#include "grader/class/output/html_sources.h"

#include "grader/class/output/html.h"
#include "grader/class/output/listing.h"

#include <math.h>

enum { MOST_SIDE_BY_SIDE = 200 };

static void add_share(Document *text, const char *label, double share)
{
    if (!isnan(share))
        document_span(text, INK_FAINT, " %s %.0f%%", label, 100 * share);
}

static void add_pair(Document *page, const Similarity *similarity, const SimilarPair *pair)
{
    Document *summary = NULL, *details = html_folded(page, &summary);
    document_span(summary, INK_BOLD, "%.0f%% ", 100 * pair->score);
    document_span(summary, INK_CODE, "%s", pair->lab);
    document_span(summary, INK_PLAIN, ": %s and %s", pair->sides[0]->name, pair->sides[1]->name);
    add_share(summary, "source", pair->parts[FINGERPRINT_SOURCE]);
    add_share(summary, "compiled", pair->parts[FINGERPRINT_COMPILED]);
    Document *columns = document_element(details, "div class=pair");
    for (guint side = 0; side < 2; side++) {
        Document *column = document_element(columns, "div");
        g_autoptr(GHashTable) lines = similarity_lines(similarity, pair, side);
        document_text(column, INK_BOLD, "%s", pair->sides[side]->name);
        listing_write(column, pair->sides[side]->kernel, (ListingStyle){ .emphasised = lines });
    }
}

void html_add_similar(Document *page, const Similarity *similarity)
{
    const GArray *pairs = similarity ? similarity->pairs : NULL;
    if (!pairs || pairs->len == 0)
        return;
    document_markdown(
        page,
        "## Similar kernels\nThe score is the share that two kernels have in common, in their "
        "source and in their compiled code, leaving out the starter and what most of the "
        "class has. Open a pair to see it side by side, with the shared lines marked. This "
        "is evidence for you to weigh, and changes no mark: two students may have followed "
        "the same book.");
    for (guint i = 0; i < MIN(pairs->len, MOST_SIDE_BY_SIDE); i++)
        add_pair(page, similarity, &g_array_index(pairs, SimilarPair, i));
    if (pairs->len > MOST_SIDE_BY_SIDE)
        document_text(page, INK_PLAIN, "grade --json lists these and %u more pairs.",
                      pairs->len - MOST_SIDE_BY_SIDE);
}

static void add_kernel(Document *list, const Record *record, const cJSON *kernel)
{
    Document *summary = NULL, *details = html_folded(list, &summary);
    document_span(summary, INK_PLAIN, "%s ", record->student);
    document_span(summary, INK_FAINT, "%s", json_text(kernel, "verdict"));
    listing_write(details, kernel, (ListingStyle){ .has_notes = TRUE });
}

void html_add_findings(Document *page, const Results *results)
{
    gboolean has_heading = FALSE;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items")) {
        Document *summary = NULL, *list = NULL;
        guint count = 0;
        for (guint i = 0; i < results->records->len; i++) {
            const cJSON *kernel = record_kernel(results->records->pdata[i], json_text(item, "id"));
            if (!json_member(kernel, "notes"))
                continue;
            if (!has_heading)
                document_markdown(page,
                                  "## Kernels with findings\nEach student's source, with what "
                                  "was found under the line that it is about.");
            has_heading = TRUE;
            list = list ? list : html_folded(page, &summary);
            add_kernel(list, results->records->pdata[i], kernel);
            count++;
        }
        if (summary) {
            document_span(summary, INK_CODE, "%s", json_text(item, "id"));
            document_span(summary, INK_PLAIN, ": %u kernel%s", count, count == 1 ? "" : "s");
        }
    }
}
