#include "course/glossary.h"

#include "base/field.h"
#include "base/list.h"
#include "course/lesson.h"

#include <string.h>

enum { LONGEST_FORM = MAX_ID_BYTES, LONGEST_ENDING = 2 };

struct Glossary {
    GPtrArray *entries; /* of GlossaryEntry, in alphabetical order */
    GHashTable *exact;  /* each form as it is written, to the entry that first has it */
    GHashTable *folded; /* the same in lower case */
    gsize longest;      /* the bytes of the longest form */
};

/* ---- Reading the file ---- */

static void entry_free(gpointer data)
{
    GlossaryEntry *entry = data;
    g_strfreev(entry->forms);
    g_free(entry->text);
    g_free(entry);
}

/* A heading's forms, without the backticks that may mark one as code. */
static char **split_forms(const char *heading)
{
    g_autoptr(GString) plain = g_string_new(heading);
    g_string_replace(plain, "`", "", 0);
    g_auto(GStrv) pieces = g_strsplit(plain->str, ",", -1);
    g_autoptr(GStrvBuilder) forms = g_strv_builder_new();
    for (char **piece = pieces; *piece; piece++)
        if (*g_strstrip(*piece))
            g_strv_builder_add(forms, *piece);
    return g_strv_builder_end(forms);
}

/* The entry whose heading is lines[first], and whose text ends before lines[end]. */
static void add_entry(Glossary *glossary, char *const *lines, int first, int end)
{
    g_auto(GStrv) forms = split_forms(lines[first] + strlen("## "));
    if (!*forms)
        return;
    GString *text = g_string_new(NULL);
    for (int i = first + 1; i < end; i++)
        g_string_append_c(g_string_append(text, lines[i]), '\n');
    GlossaryEntry *entry = g_new(GlossaryEntry, 1);
    *entry =
        (GlossaryEntry){ forms[0], forms, g_strchomp(g_string_free(text, FALSE)), first + 1, 0 };
    forms = NULL;
    g_ptr_array_add(glossary->entries, entry);
    for (char **form = entry->forms; *form; form++) {
        g_autofree char *lower = g_ascii_strdown(*form, -1);
        if (!g_hash_table_contains(glossary->exact, *form))
            g_hash_table_insert(glossary->exact, *form, entry);
        if (!g_hash_table_contains(glossary->folded, lower))
            g_hash_table_insert(glossary->folded, g_steal_pointer(&lower), entry);
        glossary->longest = MAX(glossary->longest, MIN(strlen(*form), LONGEST_FORM));
    }
}

/* __syncthreads is filed under s. */
static int compare_terms(gconstpointer a, gconstpointer b)
{
    const char *first = (*(const GlossaryEntry *const *)a)->term;
    const char *second = (*(const GlossaryEntry *const *)b)->term;
    return g_ascii_strcasecmp(first + strspn(first, "_#"), second + strspn(second, "_#"));
}

Glossary *glossary_parse(const char *text)
{
    Glossary *glossary = g_new(Glossary, 1);
    *glossary =
        (Glossary){ .entries = g_ptr_array_new_with_free_func(entry_free),
                    .exact = g_hash_table_new(g_str_hash, g_str_equal),
                    .folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    gboolean fenced = FALSE;
    for (int i = 0, heading = -1;; i++) {
        fenced ^= lines[i] && g_str_has_prefix(lines[i], "```");
        if (lines[i] && (fenced || !g_str_has_prefix(lines[i], "## ")))
            continue;
        if (heading >= 0)
            add_entry(glossary, lines, heading, i);
        if (!lines[i])
            break;
        heading = i;
    }
    g_ptr_array_sort(glossary->entries, compare_terms);
    for (guint i = 0; i < glossary->entries->len; i++)
        ((GlossaryEntry *)glossary->entries->pdata[i])->index = i;
    return glossary;
}

Glossary *glossary_load(const Course *course, GError **error)
{
    g_autofree char *text = course_glossary(course, error);
    return text ? glossary_parse(text) : NULL;
}

void glossary_free(Glossary *glossary)
{
    if (!glossary)
        return;
    g_hash_table_unref(glossary->exact);
    g_hash_table_unref(glossary->folded);
    g_ptr_array_unref(glossary->entries);
    g_free(glossary);
}

guint glossary_count(const Glossary *glossary)
{
    return glossary->entries->len;
}

const GlossaryEntry *glossary_entry(const Glossary *glossary, guint index)
{
    return glossary->entries->pdata[index];
}

/* ---- Looking a term up ---- */

/* The length of `word` without the ending of a regular plural: "warps", "caches", "branches". */
static gsize singular_length(const char *word, gsize length, gsize ending)
{
    if (length < ending + 2 || word[length - 1] != 's')
        return 0;
    return ending == 1 || (word[length - 2] == 'e' && strchr("sxh", word[length - 3]))
               ? length - ending
               : 0;
}

/* The entry for the `length` bytes at `text`. A form with capitals must be written so, which keeps
 * "ELL" from matching "ell", unless `any_case` is set. */
static const GlossaryEntry *look_up(const Glossary *glossary, const char *text, gsize length,
                                    gboolean any_case)
{
    char word[LONGEST_FORM + LONGEST_ENDING + 1];
    for (gsize ending = 0; ending <= LONGEST_ENDING && length < sizeof word; ending++) {
        const gsize size = ending ? singular_length(text, length, ending) : length;
        if (!size)
            continue;
        memcpy(word, text, size);
        word[size] = '\0';
        const GlossaryEntry *entry = g_hash_table_lookup(glossary->exact, word);
        for (gsize i = 0; i < size; i++)
            word[i] = g_ascii_tolower(word[i]);
        if (!entry)
            entry = g_hash_table_lookup(any_case ? glossary->folded : glossary->exact, word);
        if (entry)
            return entry;
    }
    return NULL;
}

const GlossaryEntry *glossary_find(const Glossary *glossary, const char *typed)
{
    g_autofree char *word = g_strstrip(g_strdup(typed));
    const GlossaryEntry *entry = look_up(glossary, word, strlen(word), TRUE);
    g_autofree char *lower = g_ascii_strdown(word, -1); /* a plural's ending may be in capitals */
    entry = entry ? entry : look_up(glossary, lower, strlen(lower), TRUE);
    static const char *const wrappings[][2] = {
        { "__", "" }, { "", "()" }, { "__", "()" }, { "__", "__" }
    };
    for (gsize i = 0; !entry && i < G_N_ELEMENTS(wrappings); i++) {
        g_autofree char *name = g_strconcat(wrappings[i][0], word, wrappings[i][1], NULL);
        entry = look_up(glossary, name, strlen(name), TRUE);
    }
    return entry;
}

const char *glossary_suggest(const Glossary *glossary, const char *typed)
{
    g_autoptr(GPtrArray) forms = g_ptr_array_new();
    for (guint i = 0; i < glossary_count(glossary); i++)
        for (char **form = glossary_entry(glossary, i)->forms; *form; form++)
            g_ptr_array_add(forms, *form);
    for (guint i = 0; i < forms->len && *typed; i++) {
        const char *form = forms->pdata[i];
        if (g_ascii_strncasecmp(form + strspn(form, "_#"), typed, strlen(typed)) == 0)
            return form;
    }
    g_ptr_array_add(forms, NULL);
    return nearest_word(typed, (const char *const *)forms->pdata);
}

/* ---- Marking terms in a document ---- */

static gboolean is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c & 0x80;
}

/* The longest term that starts at `text` and ends where a word does. Sets `length` if there is one.
 */
static const GlossaryEntry *term_at(const Glossary *glossary, const char *text, gsize *length)
{
    for (gsize size = strnlen(text, glossary->longest + LONGEST_ENDING); size > 0; size--) {
        const GlossaryEntry *entry = is_in_word(text[size]) || text[size - 1] == ' '
                                         ? NULL
                                         : look_up(glossary, text, size, FALSE);
        if (entry) {
            *length = size;
            return entry;
        }
    }
    return NULL;
}

/* In `code`, a word such as "block" is a variable, so a term counts there only if it starts the
 * code and looks like a name in CUDA, or is all of the code. */
static gboolean is_used_as_term(const Document *block, const char *text, gsize start, gsize length)
{
    for (gsize i = 0, at = 0;; i++) {
        const TextSpan *span = &g_array_index(block->spans, TextSpan, i);
        const gsize size = strlen(span->text);
        if (start < at + size && (span->ink & INK_COLOUR_MASK) != INK_CODE)
            return TRUE;
        if (start < at + size)
            return start == at && (length == size || strspn(text + start, G_CSET_a_2_z) < length);
        at += size;
    }
}

static void mark_own_text(const Glossary *glossary, Document *block, int first_tag, gboolean *seen)
{
    g_autofree char *text = document_own_text(block);
    for (gsize at = 0, length = 1; text[at]; at += length) {
        length = 1;
        const gboolean starts_word = text[at] != ' ' && (at == 0 || !is_in_word(text[at - 1]));
        const GlossaryEntry *entry = starts_word ? term_at(glossary, text + at, &length) : NULL;
        if (!entry || seen[entry->index] || !is_used_as_term(block, text, at, length))
            continue;
        seen[entry->index] = TRUE;
        document_mark(block, at, length, INK_UNDERLINE | INK_TAG(first_tag + (int)entry->index));
    }
}

void glossary_mark(const Glossary *glossary, Document *document, int first_tag, gboolean *seen)
{
    /* A block with a tag of its own, such as an option, already means something when clicked. */
    if (!glossary_count(glossary) || document->kind == BLOCK_CODE ||
        document->kind == BLOCK_STEPS || document->kind == BLOCK_HEADING || TAG_OF(document->marks))
        return;
    g_autofree gboolean *own = seen ? NULL : g_new0(gboolean, glossary_count(glossary));
    seen = seen ? seen : own;
    mark_own_text(glossary, document, first_tag, seen);
    for (guint i = 0; document->blocks && i < document->blocks->len; i++)
        glossary_mark(glossary, document->blocks->pdata[i], first_tag, seen);
}

/* ---- Checking the file ---- */

static void check_entry(const Glossary *glossary, const GlossaryEntry *entry, const char *path,
                        GPtrArray *problems)
{
    if (!*entry->text)
        list_add(problems, "%s:%d: \"%s\" has no text below its heading", path, entry->line,
                 entry->term);
    for (char **form = entry->forms; *form; form++) {
        const GlossaryEntry *first = g_hash_table_lookup(glossary->exact, *form);
        if (first != entry)
            list_add(problems, "%s:%d: \"%s\" already has the entry on line %d", path, entry->line,
                     *form, first->line);
        if (strlen(*form) > LONGEST_FORM)
            list_add(problems, "%s:%d: a term may have at most %d bytes", path, entry->line,
                     LONGEST_FORM);
    }
}

void glossary_check(const Course *course, GPtrArray *problems, GPtrArray *advice)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_build_filename(course->dir, GLOSSARY_PATH, NULL);
    g_autofree char *text = course_glossary(course, &error);
    if (!text) {
        list_add(problems, "%s", error->message);
        return;
    }
    g_autoptr(Glossary) glossary = glossary_parse(text);
    if (*text && !glossary_count(glossary))
        list_add(problems, "%s:1: has no entries; start each with a heading such as \"## warp\"",
                 path);
    for (guint i = 0; i < glossary_count(glossary); i++)
        check_entry(glossary, glossary_entry(glossary, i), path, problems);
    lesson_check(path, text, problems, advice);
}
