#include "course/library.h"

#include "course/lesson.h"

#include <math.h>
#include <string.h>

/* A paragraph, a heading, a caption, a table's cell or a piece of code. */
typedef struct {
    char *text, *lower;
    double weight; /* how much a match here says about what the lesson is about */
} Passage;

/* A lesson or a glossary entry, ready to be searched. */
typedef struct {
    SearchHit blank;
    char *names; /* in lower case: the title and the id, or all the forms */
    GArray *passages;
} Article;

struct Library {
    Course *course;
    Glossary *glossary;
    GError *glossary_error;
    GArray *articles; /* NULL until they are needed: lessons in the map's order, then entries */
    const Item **first_use; /* by entry; read with the articles */
};

Library *library_new(Course *course)
{
    Library *library = g_new0(Library, 1);
    library->course = course;
    return library;
}

void library_free(Library *library)
{
    if (!library)
        return;
    g_clear_pointer(&library->articles, g_array_unref);
    glossary_free(library->glossary);
    g_clear_error(&library->glossary_error);
    g_free(library->first_use);
    g_free(library);
}

const Glossary *library_glossary(Library *library, GError **error)
{
    if (!library->glossary && !library->glossary_error)
        library->glossary = glossary_load(library->course, &library->glossary_error);
    if (library->glossary_error)
        g_propagate_error(error, g_error_copy(library->glossary_error));
    return library->glossary;
}

/* ---- Reading the lessons ---- */

static void add_passages(GPtrArray *passages, Document *block, gboolean in_drawing)
{
    if (block->spans && !(in_drawing && block->kind == BLOCK_CODE))
        g_ptr_array_add(passages, block);
    for (guint i = 0; block->blocks && i < block->blocks->len; i++)
        add_passages(passages, block->blocks->pdata[i], in_drawing || block->kind == BLOCK_STEPS);
}

GPtrArray *search_passages(Document *document)
{
    GPtrArray *passages = g_ptr_array_new();
    add_passages(passages, document, FALSE);
    return passages;
}

char *search_passage_text(const Document *block)
{
    char *text = document_own_text(block), *end = text;
    for (const char *at = text; *at; at++)
        if (!g_ascii_isspace(*at))
            *end++ = *at;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
    return g_strchomp(text);
}

static void passage_clear(gpointer passage)
{
    g_free(((Passage *)passage)->text);
    g_free(((Passage *)passage)->lower);
}

static void article_clear(gpointer article)
{
    g_free(((Article *)article)->names);
    g_array_unref(((Article *)article)->passages);
}

static void add_article(Library *library, SearchHit blank, const char *names, Document *document)
{
    const Article article = { blank, g_ascii_strdown(names, -1),
                              g_array_new(FALSE, FALSE, sizeof(Passage)) };
    g_array_set_clear_func(article.passages, passage_clear);
    g_autoptr(GPtrArray) blocks = search_passages(document);
    for (guint i = 0; i < blocks->len; i++) {
        const Document *block = blocks->pdata[i];
        char *text = search_passage_text(block);
        const double weight = block->kind == BLOCK_HEADING                             ? 1.2
                              : block->kind == BLOCK_CODE || block->kind == BLOCK_CELL ? 0.8
                                                                                       : 1;
        g_array_append_vals(article.passages, &(Passage){ text, g_ascii_strdown(text, -1), weight },
                            1);
    }
    g_array_append_val(library->articles, article);
}

/* `used` has a flag for each entry that an earlier lesson uses. */
static void add_lesson(Library *library, const Item *item, gboolean *used)
{
    g_autofree char *text = item_lesson(item, NULL);
    g_autofree char *names = g_strjoin(" ", item->title, item->id, NULL);
    g_autoptr(Document) document = document_new();
    lesson_write(document, text ? text : "");
    add_article(library, (SearchHit){ .item = item, .title = item->title }, names, document);
    if (!library->glossary)
        return;
    glossary_mark(library->glossary, document, 1, used);
    for (guint i = 0; i < glossary_count(library->glossary); i++)
        if (used[i] && !library->first_use[i])
            library->first_use[i] = item;
}

static void read_articles(Library *library)
{
    if (library->articles)
        return;
    Course *course = library->course;
    const Glossary *glossary = library_glossary(library, NULL);
    const guint n_entries = glossary ? glossary_count(glossary) : 0;
    g_autofree gboolean *used = g_new0(gboolean, n_entries + 1);
    library->first_use = g_new0(const Item *, n_entries + 1);
    library->articles = g_array_new(FALSE, FALSE, sizeof(Article));
    g_array_set_clear_func(library->articles, article_clear);
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(course, course->map[i].id, NULL);
        if (item)
            add_lesson(library, item, used);
    }
    for (guint i = 0; i < n_entries; i++) {
        const GlossaryEntry *entry = glossary_entry(glossary, i);
        g_autofree char *names = g_strjoinv(", ", entry->forms);
        g_autoptr(Document) document = document_new();
        lesson_write(document, entry->text);
        add_article(library, (SearchHit){ .entry = entry, .title = entry->term }, names, document);
    }
}

const Item *library_first_use(Library *library, const GlossaryEntry *entry)
{
    read_articles(library);
    return library->first_use[entry->index];
}

Document *library_write_entry(Library *library, Document *document, const GlossaryEntry *entry)
{
    document_heading(document, "%s", entry->term);
    g_autofree char *others = g_strjoinv(", ", entry->forms + 1);
    if (*others)
        document_text(document, INK_FAINT, "also: %s", others);
    document_gap(document);
    Document *text = document_add(document, BLOCK_TEXT);
    lesson_write(text, entry->text);
    const Item *item = library_first_use(library, entry);
    document_gap(document);
    if (item)
        document_span(document_text(document, INK_FAINT, "First used in: "), INK_PLAIN, "%s (%s)",
                      item->title, item->id);
    return text;
}

/* ---- Matching a query ---- */

enum { MAX_WORDS = 8 };

typedef struct {
    char *phrase; /* the words with one space between them */
    char *words[MAX_WORDS + 1];
    guint count;
} SearchWords;

static void query_clear(SearchWords *query)
{
    g_free(query->phrase);
    for (guint i = 0; i < query->count; i++)
        g_free(query->words[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchWords, query_clear)

static void add_words(SearchWords *query, char *const *words, gboolean with_small_words)
{
    static const char *const small[] = { "a",  "an", "and", "are", "do",   "does", "how",
                                         "in", "is", "of",  "the", "what", "why",  NULL };
    for (; *words && query->count < MAX_WORDS; words++)
        if (**words && (with_small_words || !g_strv_contains(small, *words)))
            query->words[query->count++] = g_strdup(*words);
}

/* "What is a warp?" asks for "warp", and "warps" finds "warp" too. */
static SearchWords query_parse(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *lower = g_ascii_strdown(valid, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " \t\n,?\"", -1);
    SearchWords query = { 0 };
    add_words(&query, words, FALSE);
    if (!query.count)
        add_words(&query, words, TRUE);
    query.phrase = g_strjoinv(" ", query.words);
    for (guint i = 0; i < query.count; i++) {
        const gsize length = strlen(query.words[i]);
        if (length > 3 && g_str_has_suffix(query.words[i], "s") &&
            !g_str_has_suffix(query.words[i], "ss"))
            query.words[i][length - 1] = '\0';
    }
    return query;
}

/* The next place, from `from` on, where `word` starts a word of `text`; or NULL. */
static const char *next_match(const char *text, const char *from, const char *word)
{
    for (const char *at = from; (at = strstr(at, word)); at++)
        if (at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(*word))
            return at;
    return NULL;
}

/* A word that is only the start of a longer one counts for less: "SM" is not "small". */
static double count_matches(const char *text, const char *word)
{
    double count = 0;
    for (const char *at = text; (at = next_match(text, at, word)); at++) {
        const char *end = at + strlen(word);
        count += g_ascii_isalpha(end[*end == 's']) ? 0.2 : 1;
    }
    return count;
}

/* From 0 to 1 for the share of the words that `text` has, and up to 1 more if it has several of
 * them side by side. Adds the matches of each word to `counts`. */
static double match_text(const SearchWords *query, const char *text, double *counts)
{
    double share = 0;
    for (guint i = 0; i < query->count; i++) {
        const double count = count_matches(text, query->words[i]);
        counts[i] += count;
        share += MIN(count, 1) / query->count;
    }
    return share + (query->count > 1 && next_match(text, text, query->phrase));
}

/* What counts most is a term's own entry, then the title, then the best passage, and last how often
 * the words occur. The score is 0 unless every word occurs somewhere. */
static SearchHit match_article(const Library *library, const Article *article,
                               const SearchWords *query)
{
    static const double for_term = 100, for_title = 8, for_passage = 4, for_lesson = 1;
    SearchHit hit = article->blank;
    double counts[MAX_WORDS] = { 0 }, best = 0;
    const double in_names = match_text(query, article->names, counts);
    hit.passage = article->passages->len ? g_array_index(article->passages, Passage, 0).text : "";
    for (guint i = 0; i < article->passages->len; i++) {
        const Passage *passage = &g_array_index(article->passages, Passage, i);
        const double match = passage->weight * match_text(query, passage->lower, counts);
        if (match > best && !(hit.entry && in_names > 0))
            hit.passage = passage->text;
        best = MAX(best, match);
    }
    double frequency = 0;
    for (guint i = 0; i < query->count; i++) {
        if (counts[i] == 0)
            return hit;
        frequency += log1p(counts[i]) / query->count;
    }
    hit.score = for_title * in_names + for_passage * best + frequency;
    if (hit.item)
        hit.score += for_lesson + frequency;
    else if (glossary_find(library->glossary, query->phrase) == hit.entry)
        hit.score += for_term;
    return hit;
}

static int compare_hits(gconstpointer a, gconstpointer b)
{
    const double first = ((const SearchHit *)a)->score, second = ((const SearchHit *)b)->score;
    return (first < second) - (first > second);
}

GArray *library_search(Library *library, const char *query)
{
    g_auto(SearchWords) parsed = query_parse(query);
    GArray *hits = g_array_new(FALSE, FALSE, sizeof(SearchHit));
    read_articles(library);
    for (guint i = 0; parsed.count && i < library->articles->len; i++) {
        const SearchHit hit =
            match_article(library, &g_array_index(library->articles, Article, i), &parsed);
        if (hit.score > 0)
            g_array_append_val(hits, hit);
    }
    g_array_sort(hits, compare_hits); /* it is stable, so equal hits stay in the map's order */
    return hits;
}

/* ---- Showing a match ---- */

/* The byte at which the whole phrase, or else the first of the words that is there, starts. */
static gsize first_match(const char *text, const char *query)
{
    g_auto(SearchWords) parsed = query_parse(query);
    g_autofree char *lower = g_ascii_strdown(text, -1);
    const char *at = parsed.count ? next_match(lower, lower, parsed.phrase) : NULL;
    for (guint i = 0; !at && i < parsed.count; i++)
        at = next_match(lower, lower, parsed.words[i]);
    return at ? (gsize)(at - lower) : 0;
}

char *search_context(const SearchHit *hit, const char *query, int width)
{
    const char *text = hit->passage, *match = text + first_match(text, query), *start = text;
    const glong room = MAX(width, 8) - 2; /* the rest is for an ellipsis at each end */
    while (g_utf8_pointer_to_offset(start, match) > room / 2 && g_utf8_strlen(start, -1) > room) {
        const char *space = strchr(start, ' ');
        start = space && space < match ? space + 1 : match;
    }
    const char *end = g_utf8_offset_to_pointer(start, MIN(room, g_utf8_strlen(start, -1)));
    for (const char *at = end; *end && at > match; at--)
        if (*at == ' ') {
            end = at;
            break;
        }
    return g_strdup_printf("%s%.*s%s", start > text ? "…" : "", (int)(end - start), start,
                           *end ? "…" : "");
}

void search_mark(Document *block, const char *query, Ink marks)
{
    g_auto(SearchWords) parsed = query_parse(query);
    g_autofree char *text = document_own_text(block), *lower = g_ascii_strdown(text, -1);
    for (guint i = 0; i < parsed.count; i++)
        for (const char *at = lower; (at = next_match(lower, at, parsed.words[i])); at++) {
            gsize length = strlen(parsed.words[i]);
            while (g_ascii_isalnum(at[length]))
                length++;
            document_mark(block, (gsize)(at - lower), length, marks);
        }
}
