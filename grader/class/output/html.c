#include "grader/class/output/html.h"

#include "base/document/document.h"
#include "grader/class/output/html_sources.h"
#include "grader/class/output/speeds.h"

#include <string.h>

/* ---- How the class did ---- */

enum { N_BANDS = 10 };

typedef struct {
    char *id; /* "gemm-work.ridge" */
    guint right, partly, wrong, blank;
} PartTally;

typedef struct {
    const char *id;
    guint handed_in, passed, missed, faulty, unchanged;
} LabTally;

/* Students with something in common. */
typedef struct {
    char *where, *what; /* a part and a mistake, or a lab and a verdict */
    GPtrArray *records;
} Group;

typedef struct {
    guint bands[N_BANDS];         /* graded students by tenths of the points */
    GPtrArray *parts, *hardest;   /* PartTally, in course order and the hardest first */
    GPtrArray *labs;              /* LabTally, of labs that anyone handed in */
    GPtrArray *mistakes, *faults; /* Group, the largest first */
} Statistics;

static void part_free(gpointer data)
{
    g_free(((PartTally *)data)->id);
    g_free(data);
}

static void group_free(gpointer data)
{
    Group *group = data;
    g_ptr_array_unref(group->records);
    g_free(group->where);
    g_free(group->what);
    g_free(group);
}

static void statistics_free(Statistics *statistics)
{
    g_ptr_array_unref(statistics->hardest);
    g_ptr_array_unref(statistics->parts);
    g_ptr_array_unref(statistics->labs);
    g_ptr_array_unref(statistics->mistakes);
    g_ptr_array_unref(statistics->faults);
    g_free(statistics);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statistics, statistics_free)

/* Gathers Groups, in the order in which they first appear. */
typedef struct {
    GPtrArray *groups;
    GHashTable *by_name;
} Grouping;

static Grouping grouping_new(void)
{
    return (Grouping){ g_ptr_array_new_with_free_func(group_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
}

static void grouping_add(Grouping *grouping, const char *where, const char *what, Record *record)
{
    g_autofree char *name = g_strconcat(where, " ", what, NULL);
    Group *group = g_hash_table_lookup(grouping->by_name, name);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){ g_strdup(where), g_strdup(what), g_ptr_array_new() };
        g_ptr_array_add(grouping->groups, group);
        g_hash_table_insert(grouping->by_name, g_steal_pointer(&name), group);
    }
    g_ptr_array_add(group->records, record);
}

static int larger_first(gconstpointer a, gconstpointer b)
{
    return (int)(*(Group *const *)b)->records->len - (int)(*(Group *const *)a)->records->len;
}

static GPtrArray *grouping_finish(Grouping *grouping)
{
    g_hash_table_unref(grouping->by_name);
    g_ptr_array_sort(grouping->groups, larger_first);
    return grouping->groups;
}

static void list_columns(Statistics *statistics, const Results *results)
{
    const cJSON *item = NULL, *part = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items")) {
        cJSON_ArrayForEach (part, json_member(item, "parts")) {
            PartTally *tally = g_new0(PartTally, 1);
            tally->id = g_strconcat(json_string(item, "id"), ".", part->valuestring, NULL);
            g_ptr_array_add(statistics->parts, tally);
        }
        LabTally *lab = g_new0(LabTally, 1);
        lab->id = json_string(item, "id");
        g_ptr_array_add(statistics->labs, lab);
    }
}

static void count_parts(Statistics *statistics, const char *outcomes)
{
    for (guint i = 0; outcomes[i] && i < statistics->parts->len; i++) {
        PartTally *part = statistics->parts->pdata[i];
        part->right += outcomes[i] == OUTCOME_RIGHT;
        part->partly += outcomes[i] == OUTCOME_PARTLY;
        part->wrong += outcomes[i] == OUTCOME_WRONG;
        part->blank += outcomes[i] == OUTCOME_BLANK;
    }
}

/* Counts the verdict, and says whether it is a fault of the student's. */
static gboolean count_kernel(Statistics *statistics, const char *id, const char *verdict)
{
    const gboolean passed = g_str_equal(verdict, "pass"),
                   missed = g_str_equal(verdict, "goal_missed");
    const gboolean unchanged = g_str_equal(verdict, "unchanged");
    const gboolean faulty =
        !passed && !missed && !unchanged && !g_str_equal(verdict, "unsupported");
    for (guint i = 0; i < statistics->labs->len; i++) {
        LabTally *lab = statistics->labs->pdata[i];
        if (g_strcmp0(lab->id, id) != 0)
            continue;
        lab->handed_in++;
        lab->passed += (guint)passed;
        lab->missed += (guint)missed;
        lab->unchanged += (guint)unchanged;
        lab->faulty += (guint)faulty;
    }
    return faulty || missed;
}

static void group_records(Statistics *statistics, const Results *results)
{
    Grouping mistakes = grouping_new(), faults = grouping_new();
    for (guint i = 0; i < results->records->len; i++) {
        Record *record = results->records->pdata[i];
        for (guint n = 0; n < record->mistakes->len && *record->outcomes; n++) {
            g_auto(GStrv) words = g_strsplit(record->mistakes->pdata[n], " ", 2);
            if (g_strv_length(words) == 2)
                grouping_add(&mistakes, words[0], words[1], record);
        }
        const cJSON *kernel = NULL;
        cJSON_ArrayForEach (kernel, record->labs) {
            const char *lab = json_text(kernel, "lab"), *verdict = json_string(kernel, "verdict");
            if (verdict && count_kernel(statistics, lab, verdict))
                grouping_add(&faults, lab, verdict, record);
        }
    }
    statistics->mistakes = grouping_finish(&mistakes);
    statistics->faults = grouping_finish(&faults);
}

/* The share who got it wrong, drawn towards 0 when few answered. */
static double difficulty(const PartTally *part)
{
    return (part->wrong + part->partly / 2.0) / (part->right + part->partly + part->wrong + 2);
}

static int harder_first(gconstpointer first, gconstpointer second)
{
    const double a = difficulty(*(PartTally *const *)first),
                 b = difficulty(*(PartTally *const *)second);
    return (a < b) - (a > b);
}

static Statistics *statistics_new(const Results *results)
{
    Statistics *statistics = g_new0(Statistics, 1);
    statistics->parts = g_ptr_array_new_with_free_func(part_free);
    statistics->labs = g_ptr_array_new_with_free_func(g_free);
    list_columns(statistics, results);
    const double maximum = json_number(results->run, "max", 0);
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        count_parts(statistics, record->outcomes);
        const double band = points_round(record->total / maximum * 100) * N_BANDS / 100;
        if (band >= 0)
            statistics->bands[(guint)MIN(band, N_BANDS - 1)]++;
    }
    group_records(statistics, results);
    for (guint i = statistics->labs->len; i-- > 0;)
        if (((LabTally *)statistics->labs->pdata[i])->handed_in == 0)
            g_ptr_array_remove_index(statistics->labs, i);
    statistics->hardest = g_ptr_array_new();
    g_ptr_array_extend(statistics->hardest, statistics->parts, NULL, NULL);
    g_ptr_array_sort(statistics->hardest, harder_first);
    return statistics;
}

enum { MOST_RANKED = 12 };

static const char STYLE[] =
    ":root{color-scheme:light dark;--line:#8884;--quiet:#6b7280;--right:#2f7fc1;--partly:#9cc7ea;"
    "--wrong:#d9662b;--blank:#8883}"
    "@media(prefers-color-scheme:dark){:root{--quiet:#a3aab5}}"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem}"
    "h1{font-size:1.6rem;margin:0}h2{font-size:1.2rem;margin:2.2rem 0 .5rem}"
    "p,small{color:var(--quiet)}p{margin:.3rem 0 .7rem}td p{margin:0;font-size:smaller}"
    ".why td:nth-child(2){width:11rem}.why td:nth-child(3){width:65%}td:has(.bar){width:30%}"
    "small{font-size:inherit}code{font-size:.92em}"
    "table{border-collapse:collapse;width:100%}"
    "th,td{text-align:left;vertical-align:top;padding:.3rem .7rem .3rem 0;"
    "border-bottom:1px solid var(--line)}td{overflow-wrap:anywhere}"
    "td:first-child{min-width:9rem}.n{text-align:right;white-space:nowrap;width:1%}"
    "td>code{white-space:nowrap}ul{margin:0;padding-left:1.1rem}summary{cursor:pointer;margin:."
    "6rem 0}"
    ".tiles{display:flex;flex-wrap:wrap;gap:.7rem;margin-top:1.2rem}"
    ".tiles div{flex:1 1 6rem;border:1px solid var(--line);border-radius:.5rem;padding:.6rem .9rem}"
    ".tiles b{display:block;font-size:1.6rem}.tiles .alert{border:2px solid var(--wrong)}"
    ".chart{display:flex;gap:.4rem;align-items:flex-end;text-align:center;font-size:.85rem}"
    ".chart div{flex:1}.chart i{display:block;background:var(--right);min-height:1px}"
    ".bar{display:flex;height:.9rem;margin-top:.25rem;min-width:8rem}"
    ".key{display:inline-block;width:.8rem;height:.8rem;margin:0 .3rem 0 .6rem}"
    ".r{background:var(--right)}.p{background:var(--partly)}.x{background:var(--wrong)}"
    ".b{background:var(--blank)}*{print-color-adjust:exact}"
    "details details{margin-left:1.2rem}.speeds{max-width:40rem}.wide{overflow-x:auto}"
    ".pair{display:grid;grid-template-columns:1fr 1fr;gap:.7rem}.pair>div{min-width:0}"
    ".listing{border:1px solid var(--line);border-radius:.4rem;padding:.4rem 0;margin:.3rem 0 1rem}"
    ".listing pre{margin:0;font-size:.8rem;white-space:pre-wrap;overflow-wrap:anywhere;tab-size:4;"
    "padding-left:7ch;text-indent:-7ch}.marked{background:#f5c54233}.marked b{font-weight:normal}"
    ".fault,.note{margin:.2rem .6rem .2rem 3.4rem;padding:.1rem .6rem;font-size:.9rem;"
    "border-left:3px solid var(--wrong)}.note{border-color:var(--right)}";

/* A row that starts with the id of a part or a lab. `*first` gets that cell, unless it is NULL. */
static Document *add_id_row(Document *table, const char *id, Document **first)
{
    Document *row = document_add(table, BLOCK_ROW), *cell = document_cell(row, INK_CODE, "%s", id);
    if (first)
        *first = cell;
    return row;
}

static void add_counts(Document *row, const guint *counts, gsize n_counts)
{
    for (gsize i = 0; i < n_counts; i++)
        document_cell(row, INK_PLAIN, "%u", counts[i])->align_right = TRUE;
}

static void add_student(Document *cell, const Record *record)
{
    TextSpan *student = document_span(cell, INK_PLAIN, "%s", record->student);
    student->link = *record->feedback ? g_strconcat("feedback/", record->feedback, NULL) : NULL;
}

static Document *add_student_row(Document *table, const Record *record)
{
    Document *row = document_add(table, BLOCK_ROW);
    add_student(document_add(row, BLOCK_CELL), record);
    document_cell(row, INK_PLAIN, "%s", record->name);
    return row;
}

static void add_tile(Document *tiles, double value, const char *label, gboolean alert)
{
    Document *tile = document_element(tiles, alert ? "div class=alert" : "div");
    document_span(tile, INK_BOLD, "%s", *points_text(value).text ? points_text(value).text : "-");
    document_span(tile, INK_PLAIN, "%s", label);
}

static void add_summary(Document *page, const Results *results)
{
    const Summary summary = results_summary(results);
    document_heading(page, "%s", results_text(results, "title"))->level = 1;
    document_text(page, INK_PLAIN, "Marks are out of %s.",
                  points_text(json_number(results->run, "max", 0)).text);
    Document *tiles = document_element(page, "div class=tiles");
    add_tile(tiles, summary.count[STATUS_GRADED], "graded", FALSE);
    add_tile(tiles, summary.count[STATUS_REVIEW], "for review", summary.count[STATUS_REVIEW] > 0);
    add_tile(tiles, summary.count[STATUS_MISSING], "missing", FALSE);
    add_tile(tiles, summary.late, "late", FALSE);
    add_tile(tiles, summary.mean, "mean", FALSE);
    add_tile(tiles, summary.median, "median", FALSE);
}

static void add_remark(Document *list, Ink ink, const char *text)
{
    document_span(document_item(list, INK_PLAIN, "• "), ink, "%s", text);
}

static void add_remarks(Document *cell, const Record *record)
{
    Document *list = document_add(cell, BLOCK_LIST);
    for (guint i = 0; i < record->reviews->len; i++)
        add_remark(list, INK_PLAIN, record->reviews->pdata[i]);
    if (record->status == STATUS_MISSING)
        add_remark(list, INK_PLAIN, "nothing was handed in");
    g_autofree char *lateness = record_lateness(record);
    if (record->late)
        add_remark(list, INK_PLAIN, lateness);
    if (record->excused)
        add_remark(list, INK_PLAIN, "excused, so left out of the sheet to upload");
    for (guint i = 0; i < record->notes->len; i++)
        add_remark(list, record->status == STATUS_REVIEW ? INK_FAINT : INK_PLAIN,
                   record->notes->pdata[i]);
}

/* The students with `status` who have something to remark on, after an opening in Markdown. */
static void add_attention(Document *page, const Results *results, Status status,
                          const char *opening)
{
    Document *table = NULL;
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        if (record->status != status || !record_is_remarkable(record))
            continue;
        if (!table) {
            document_markdown(page, opening);
            table = document_table(document_element(page, "div class=why"), "Student|Name|Why");
        }
        add_remarks(document_add(add_student_row(table, record), BLOCK_CELL), record);
    }
}

static void add_distribution(Document *page, const Statistics *statistics)
{
    guint most = 1;
    for (guint i = 0; i < N_BANDS; i++)
        most = MAX(most, statistics->bands[i]);
    document_markdown(
        page, "## Score distribution\nGraded students by their share of the points, in percent.");
    Document *chart = document_element(page, "div class=chart");
    for (guint i = 0; i < N_BANDS; i++) {
        Document *column = document_element(chart, "div");
        document_span(column, INK_PLAIN, "%u", statistics->bands[i]);
        document_element(column, "i style=height:%upx", 140 * statistics->bands[i] / most);
        document_span(document_element(column, "span"), INK_PLAIN, "%u-%u", i * 100 / N_BANDS,
                      (i + 1) * 100 / N_BANDS - (i + 1 < N_BANDS));
    }
}

/* The wording of a part, or of one of its mistakes, under the cell's own text. */
static void add_wording(Document *cell, const Results *results, const char *part,
                        const char *mistake)
{
    g_autofree char *key = g_strjoin(" ", part, mistake, NULL);
    const char *text = json_string(json_member(results->run, "wording"), key);
    if (text)
        document_markdown(document_add(cell, BLOCK_TEXT), text);
}

static const struct {
    const char *name, *class;
} outcomes[] = { { "right", "r" }, { "partly", "p" }, { "wrong", "x" }, { "blank", "b" } };

static void add_parts(Document *page, const Results *results, const GPtrArray *parts, guint most)
{
    Document *table = document_table(page, "Part||#Right|#Partly|#Wrong|#Blank"), *first = NULL;
    for (guint i = 0; i < MIN(parts->len, most); i++) {
        const PartTally *part = parts->pdata[i];
        const guint counts[] = { part->right, part->partly, part->wrong, part->blank };
        Document *row = add_id_row(table, part->id, &first);
        add_wording(first, results, part->id, NULL);
        Document *bar = document_element(document_add(row, BLOCK_CELL), "div class=bar");
        for (gsize n = 0; n < G_N_ELEMENTS(counts); n++)
            document_element(bar, "i class=%s style=flex:%u", outcomes[n].class, counts[n]);
        add_counts(row, counts, G_N_ELEMENTS(counts));
    }
}

Document *html_folded(Document *page, Document **summary)
{
    Document *details = document_element(page, "details");
    *summary = document_element(details, "summary");
    return details;
}

static void add_difficulty(Document *page, const Results *results, const Statistics *statistics)
{
    if (statistics->parts->len == 0)
        return;
    document_heading(page, "Difficulty per part");
    Document *legend = document_text(page, INK_PLAIN,
                                     "The parts most often got wrong by those who answered them:");
    for (gsize i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        document_element(legend, "i class=\"key %s\"", outcomes[i].class);
        document_span(document_element(legend, "span"), INK_PLAIN, "%s", outcomes[i].name);
    }
    document_span(document_element(legend, "span"), INK_PLAIN,
                  ". Wording is quoted with the numbers of variant 0.");
    add_parts(page, results, statistics->hardest, MOST_RANKED);
    Document *summary = NULL, *all = html_folded(page, &summary);
    document_span(summary, INK_PLAIN, "All %u parts, in course order", statistics->parts->len);
    add_parts(all, results, statistics->parts, G_MAXUINT);
}

static void add_ranking(Document *page, const Results *results, const GPtrArray *groups,
                        const char *heading, const char *titles)
{
    if (groups->len == 0)
        return;
    document_heading(page, "%s", heading);
    Document *table = document_table(page, titles);
    for (guint i = 0; i < MIN(groups->len, MOST_RANKED); i++) {
        const Group *group = groups->pdata[i];
        Document *row = add_id_row(table, group->where, NULL);
        add_wording(document_cell(row, INK_PLAIN, "%s", group->what), results, group->where,
                    group->what);
        add_counts(row, &group->records->len, 1);
    }
}

static void add_labs(Document *page, const Statistics *statistics)
{
    if (statistics->labs->len == 0)
        return;
    document_heading(page, "Labs");
    Document *table = document_table(page, "Lab|#Handed in|#Pass|#Goal missed|#Faulty|#Unchanged");
    for (guint i = 0; i < statistics->labs->len; i++) {
        const LabTally *lab = statistics->labs->pdata[i];
        const guint counts[] = { lab->handed_in, lab->passed, lab->missed, lab->faulty,
                                 lab->unchanged };
        add_counts(add_id_row(table, lab->id, NULL), counts, G_N_ELEMENTS(counts));
    }
}

static void add_everyone(Document *page, const Results *results)
{
    document_heading(page, "Students");
    Document *summary = NULL,
             *table = document_table(html_folded(page, &summary), "Student|Name|Status|#Mark");
    document_span(summary, INK_PLAIN, "All %u, with links to their feedback",
                  results->records->len);
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        Document *row = add_student_row(table, record);
        document_cell(row, INK_PLAIN, "%s%s", status_name(record->status),
                      record->late ? ", late" : "");
        document_cell(row, INK_PLAIN, "%s", points_text(record->total).text)->align_right = TRUE;
    }
}

char *html_report(const Results *results, const Similarity *similarity)
{
    g_autoptr(Statistics) statistics = statistics_new(results);
    g_autoptr(Document) page = document_new();
    document_span(document_element(page, "title"), INK_PLAIN, "%s", results_text(results, "title"));
    add_summary(page, results);
    add_attention(page, results, STATUS_REVIEW,
                  "## For review\nThese have no total and are not in the sheet to upload. Decide "
                  "them with `warptutor review`, or "
                  "each with a row of `overrides.csv` (columns `student,item,value,note`), such as "
                  "`ada,gemm-tiled,7.5,checked by hand` or `ada,total,accept`, and grade again.");
    add_attention(page, results, STATUS_MISSING, "## Missing");
    add_attention(page, results, STATUS_GRADED, "## Graded, with a note");
    add_distribution(page, statistics);
    add_difficulty(page, results, statistics);
    add_ranking(page, results, statistics->mistakes, "Commonest mistakes",
                "Part|Mistake|#Students");
    add_labs(page, statistics);
    add_ranking(page, results, statistics->faults, "Commonest kernel faults",
                "Lab|Verdict|#Students");
    g_autoptr(SpeedTables) speeds = speed_tables_new(results);
    speed_tables_write(page, speeds, NULL);
    html_add_similar(page, similarity);
    html_add_findings(page, results);
    add_everyone(page, results);
    const char *compiler = results_text(results, "compiler");
    document_text(page, INK_PLAIN, "Marked by warptutor %s%s%s.", results_text(results, "program"),
                  *compiler ? " with " : "", compiler);
    return html_page(page);
}

char *html_page(const Document *page)
{
    g_autofree char *body = document_html(page);
    return g_strconcat(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
        "'unsafe-inline'\">\n<meta name=\"viewport\" content=\"width=device-width\">\n<style>",
        STYLE, "</style>\n", body, "</html>\n", NULL);
}
