#include "answers/marking/words.h"

#include "expr/plain.h"

#include <string.h>

static const struct {
    const char *spellings, *word;
} synonyms[] = {
    { "reg", "register" }, { "smem shmem", "shared" }, { "mem", "memory" }, { "y", "yes" },
    { "n", "no" },
};

static void add_word(GPtrArray *words, const char *start, gsize length)
{
    if (length > 3 && start[length - 1] == 's' && start[length - 2] != 's')
        length--;
    for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (plain_is_among(start, length, synonyms[i].spellings)) {
            g_ptr_array_add(words, g_strdup(synonyms[i].word));
            return;
        }
    g_ptr_array_add(words, g_strndup(start, length));
}

/* A number and the one letter after it are two words, as in 1b. */
static const char *word_end(const char *start)
{
    const char *end = start, *letters = start + strspn(start, "0123456789");
    while (g_unichar_isalnum(g_utf8_get_char(end)) || g_unichar_ismark(g_utf8_get_char(end)))
        end = g_utf8_next_char(end);
    return letters > start && end == letters + 1 ? letters : end;
}

/* Adds what a character that is in no word stands for, and gives where to go on. */
static const char *add_sign(GPtrArray *words, const char *at)
{
    const gboolean arrow = (*at == '-' || *at == '=') && at[1] == '>';
    if (arrow || g_utf8_strchr(",;\n→⇒、", -1, g_utf8_get_char(at)))
        g_ptr_array_add(words, g_strdup(","));
    else if (g_utf8_strchr("+*/<>^%&|≤≥×¬≠", -1, g_utf8_get_char(at)) ||
             (*at == '!' && at[1] && at[1] != '!'))
        g_ptr_array_add(words, g_strndup(at, g_utf8_next_char(at) - at));
    return arrow ? at + 2 : g_utf8_next_char(at);
}

GStrv words_split(const char *text)
{
    g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(composed, -1);
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = folded; *at;) {
        const char *end = word_end(at);
        if (end > at)
            add_word(words, at, end - at);
        at = end > at ? end : add_sign(words, at);
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

Words words_of(GStrv list)
{
    return (Words){ list, g_strv_length(list) };
}

static guint past_separators(Words words, guint at)
{
    while (at < words.count && *words.at[at] == ',')
        at++;
    return at;
}

gboolean words_equal(Words a, Words b)
{
    for (guint i = 0, j = 0;; i++, j++) {
        i = past_separators(a, i);
        j = past_separators(b, j);
        if (i == a.count || j == b.count)
            return i == a.count && j == b.count;
        if (!g_str_equal(a.at[i], b.at[j]))
            return FALSE;
    }
}

gboolean words_hold(Words words, const char *word)
{
    for (guint i = 0; i < words.count; i++)
        if (g_str_equal(words.at[i], word))
            return TRUE;
    return FALSE;
}

gboolean words_hold_all(Words words, Words wanted)
{
    for (guint i = 0; i < wanted.count; i++)
        if (*wanted.at[i] != ',' && !words_hold(words, wanted.at[i]))
            return FALSE;
    return TRUE;
}

gboolean word_is_neutral(const char *word)
{
    return plain_is_among(word, strlen(word),
                          ", + & and then the it its is s are by of option answer choice letter "
                          "bound limit limited limiter still max maximum number count per sm file "
                          "usage use pressure slot");
}
