#include "answers/marking/typed.h"

#include "base/error.h"
#include "expr/plain.h"
#include "expr/working.h"

#include <string.h>

enum { MAX_TYPED_BYTES = 1200, MAX_PHRASE = 8, NO_OPTION = -1 };

/* ---- Text as words, folded so that two ways of typing a phrase compare equal ---- */

/* Part of a list of words. */
typedef struct {
    char *const *at;
    guint count;
} Words;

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

/* Lower-case singular words, operators, and "," for whatever separates the items of a list. */
static GStrv words_split(const char *text)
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

static Words words_of(GStrv list)
{
    return (Words){ list, g_strv_length(list) };
}

static guint past_separators(Words words, guint at)
{
    while (at < words.count && *words.at[at] == ',')
        at++;
    return at;
}

/* This and words_hold_all ignore separators. */
static gboolean words_equal(Words a, Words b)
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

static gboolean words_hold(Words words, const char *word)
{
    for (guint i = 0; i < words.count; i++)
        if (g_str_equal(words.at[i], word))
            return TRUE;
    return FALSE;
}

static gboolean words_hold_all(Words words, Words wanted)
{
    for (guint i = 0; i < wanted.count; i++)
        if (*wanted.at[i] != ',' && !words_hold(words, wanted.at[i]))
            return FALSE;
    return TRUE;
}

/* Whether the word says nothing about which option is meant. */
static gboolean word_is_neutral(const char *word)
{
    return plain_is_among(word, strlen(word),
                          ", + & and then the it its is s are by of option answer choice letter "
                          "bound limit limited limiter still max maximum number count per sm file "
                          "usage use pressure slot");
}

/* ---- Reading an answer ---- */

typedef struct {
    const Part *part;
    GStrv keys[MAX_OPTIONS], texts[MAX_OPTIONS];
} OptionWords;

static void options_clear(OptionWords *options)
{
    for (guint i = 0; i < options->part->n_options; i++) {
        g_strfreev(options->keys[i]);
        g_strfreev(options->texts[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OptionWords, options_clear)

static int option_of_letter(const Part *part, char letter)
{
    const int place = g_ascii_tolower(letter) - 'a';
    return place >= 0 && place < (int)part->n_options ? place : NO_OPTION;
}

static gboolean select_option(Selection *selection, int option)
{
    if (option == NO_OPTION || selection->count == MAX_SELECTED)
        return FALSE;
    selection->options[selection->count++] = option;
    return TRUE;
}

/* Most answers are a key word, or letters between commas, and need no more than this. */
static gboolean read_simply(const Part *part, const char *typed, Selection *selection)
{
    for (guint i = 0; i < part->n_options; i++)
        if (g_ascii_strcasecmp(typed, part->options[i].key) == 0)
            return select_option(selection, (int)i);
    for (; select_option(selection, option_of_letter(part, *typed));
         typed = plain_skip_spaces(typed + 2))
        if (typed[1] != ',')
            return !typed[1];
    return FALSE;
}

typedef gboolean (*Names)(const OptionWords *options, guint option, Words phrase);

static gboolean is_key(const OptionWords *options, guint option, Words phrase)
{
    return words_equal(phrase, words_of(options->keys[option]));
}

static gboolean is_text(const OptionWords *options, guint option, Words phrase)
{
    return words_equal(phrase, words_of(options->texts[option]));
}

static gboolean fits_another(const OptionWords *options, guint option, Words phrase)
{
    for (guint i = 0; i < options->part->n_options; i++)
        if (i != option && words_hold_all(words_of(options->texts[i]), phrase))
            return TRUE;
    return FALSE;
}

/* "shared" for shared-memory. */
static gboolean starts_key(const OptionWords *options, guint option, Words phrase)
{
    const Words key = words_of(options->keys[option]);
    return phrase.count == 1 && key.count && !word_is_neutral(phrase.at[0]) &&
           g_str_equal(phrase.at[0], key.at[0]) && !fits_another(options, option, phrase);
}

/* The key word among other words of that same option: "shared memory" for shared. A negation or
 * another option's key word could turn the sense around. */
static gboolean holds_key(const OptionWords *options, guint option, Words phrase)
{
    const Words key = words_of(options->keys[option]), text = words_of(options->texts[option]);
    for (guint i = 0; i < options->part->n_options; i++)
        if (words_hold_all(phrase, words_of(options->keys[i])) != (i == option))
            return FALSE;
    for (guint i = 0; i < phrase.count; i++) {
        const char *word = phrase.at[i];
        const gboolean negation = plain_is_among(word, strlen(word), "no not never cannot");
        if (words_hold((Words){ phrase.at, i }, word)) /* the same option named again */
            return FALSE;
        if (!words_hold(key, word) && (negation || !word[1] || !words_hold(text, word)))
            return FALSE;
    }
    return !fits_another(options, option, phrase);
}

/* "No, too many threads": the option's own first word, and then its key word. */
static gboolean opens_and_holds_key(const OptionWords *options, guint option, Words phrase)
{
    const Words text = words_of(options->texts[option]);
    if (phrase.count < 2 || !text.count || !g_str_equal(phrase.at[0], text.at[0]))
        return FALSE;
    const guint skipped = 1 + g_str_equal(phrase.at[1], ",");
    const Words rest = { phrase.at + skipped, phrase.count - skipped };
    return rest.count && holds_key(options, option, rest);
}

/* The only option that the phrase names in this way. */
static int only_option(const OptionWords *options, Words phrase, Names names)
{
    int found = NO_OPTION;
    for (guint i = 0; i < options->part->n_options; i++) {
        if (!names(options, i, phrase))
            continue;
        if (found != NO_OPTION)
            return NO_OPTION;
        found = (int)i;
    }
    return found;
}

static int option_of_phrase(const OptionWords *options, Words phrase)
{
    static const Names ways[] = { is_key, is_text, holds_key, starts_key };
    int option = NO_OPTION;
    for (gsize i = 0; option == NO_OPTION && i < G_N_ELEMENTS(ways); i++)
        option = only_option(options, phrase, ways[i]);
    return option;
}

/* The option that the longest phrase at the start of `words` names; `length` gets its words. */
static int leading_option(const OptionWords *options, Words words, guint *length)
{
    *length = words.count;
    int option = only_option(options, words, is_text);
    if (option == NO_OPTION && options->part->kind == PART_CHOICE)
        option = only_option(options, words, opens_and_holds_key);
    for (guint count = MIN(words.count, MAX_PHRASE); option == NO_OPTION && count > 0; count--) {
        *length = count;
        if (!words_hold((Words){ words.at, count }, ","))
            option = option_of_phrase(options, (Words){ words.at, count });
    }
    return option;
}

/* "bac" for b, a, c. */
static gboolean add_letters(const Part *part, const char *word, Selection *selection)
{
    while (*word && select_option(selection, option_of_letter(part, *word)))
        word++;
    return !*word;
}

static gboolean read_list(const OptionWords *options, Words words, Selection *selection)
{
    const Part *part = options->part;
    int lettered = NO_OPTION; /* "b) memory" names one option */
    for (guint at = 0, length = 0; at < words.count; at += length) {
        const char *word = words.at[at];
        const int letter = word[1] ? NO_OPTION : option_of_letter(part, *word);
        const int named =
            leading_option(options, (Words){ words.at + at, words.count - at }, &length);
        const gboolean by_name = named != NO_OPTION && (letter == NO_OPTION || length > 1);
        length = by_name ? length : 1;
        if (by_name && named != lettered && !select_option(selection, named))
            return FALSE;
        if (!by_name && !word_is_neutral(word) &&
            ((word[1] && part->kind == PART_CHOICE) || !add_letters(part, word, selection)))
            return FALSE;
        lettered = by_name ? NO_OPTION : letter;
    }
    return TRUE;
}

static gboolean is_number(const char *word)
{
    return !word[strspn(word, "0123456789")];
}

/* "1b, 3c, 2a": each place or target once, in any order. */
static gboolean read_numbered(const OptionWords *options, Words words, Selection *selection)
{
    const guint places = MIN(options->part->n_sequence, MAX_SELECTED);
    gboolean filled[MAX_SELECTED] = { 0 };
    for (guint at = 0, end = 0; at < words.count; at = end) {
        guint64 number = 0;
        if (!places || !g_ascii_string_to_unsigned(words.at[at], 10, 1, places, &number, NULL))
            return FALSE;
        for (end = at + 1; end < words.count && !is_number(words.at[end]);)
            end++;
        Selection one = { 0 };
        if (filled[number - 1] ||
            !read_list(options, (Words){ words.at + at + 1, end - at - 1 }, &one) || one.count != 1)
            return FALSE;
        filled[number - 1] = TRUE;
        selection->options[number - 1] = one.options[0];
        selection->count++;
    }
    return selection->count == places;
}

static gboolean means_all(Words words)
{
    for (guint i = 1; i < words.count; i++)
        if (!plain_is_among(words.at[i], strlen(words.at[i]), "of them the above these"))
            return FALSE;
    return words.count && g_str_equal(words.at[0], "all");
}

static gboolean read_words(const Part *part, Words words, Selection *selection)
{
    g_auto(OptionWords) options = { .part = part };
    for (guint i = 0; i < part->n_options; i++) {
        options.keys[i] = words_split(part->options[i].key);
        options.texts[i] = words_split(part->ops->option_text(part, i));
    }
    *selection = (Selection){ 0 };
    if (read_list(&options, words, selection))
        return TRUE;
    *selection = (Selection){ 0 };
    if (part->kind != PART_SEVERAL)
        return part->kind != PART_CHOICE && read_numbered(&options, words, selection);
    if (!means_all(words))
        return FALSE;
    while (selection->count < part->n_options)
        select_option(selection, (int)selection->count);
    return TRUE;
}

static gboolean has_repeat(const Selection *selection)
{
    guint seen = 0;
    for (guint i = 0; i < selection->count; i++) {
        if (seen & 1U << selection->options[i])
            return TRUE;
        seen |= 1U << selection->options[i];
    }
    return FALSE;
}

static gboolean fits_kind(const Part *part, const Selection *selection)
{
    if (part->kind == PART_CHOICE)
        return selection->count == 1 || (selection->count == 2 && has_repeat(selection));
    if (part->kind == PART_SEVERAL)
        return selection->count > 0;
    return selection->count == part->n_sequence &&
           (part->kind == PART_MATCH || !has_repeat(selection));
}

static gboolean say_how(const Part *part, GError **error)
{
    const char last = (char)('a' + part->n_options - 1);
    switch (part->kind) {
    case PART_CHOICE:
        return input_error(error, "give one option, by its letter (a to %c) or its key word", last);
    case PART_SEVERAL:
        return input_error(error, "give the letters (a to %c) of all that apply, with commas",
                           last);
    case PART_ORDER:
        return input_error(error, "give each letter from a to %c once, in order, with commas",
                           last);
    default:
        return input_error(error,
                           "give %u letters (a to %c) with commas, one for each numbered item",
                           part->n_sequence, last);
    }
}

/* Among several, "a-c" may be two options or three. */
static gboolean check_ranges(const char *typed, GError **error)
{
    g_autoptr(GRegex) regex =
        g_regex_new("\\b([a-z])\\)?\\s*(?:\\p{Pd}|[−~…]|\\.\\.+)\\s*(?=\\(?([a-z])\\b)",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, typed, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *from = g_match_info_fetch(match, 1), *to = g_match_info_fetch(match, 2);
        if (g_ascii_tolower(*to) > g_ascii_tolower(*from) + 1)
            return input_error(
                error, "%s-%s may be a range or a pair; give each letter, with commas", from, to);
    }
    return TRUE;
}

/* An option's own text may hold a reason, so the whole is tried first. */
static gboolean read_phrases(const Part *part, const char *typed, Selection *selection)
{
    g_auto(GStrv) words = words_split(typed);
    if (read_words(part, words_of(words), selection))
        return TRUE;
    g_autofree char *head = g_strndup(typed, remark_reason(typed) - typed);
    g_auto(GStrv) before_reason = words_split(head);
    return strlen(head) < strlen(typed) && read_words(part, words_of(before_reason), selection);
}

gboolean selection_read(const Part *part, const char *typed, Selection *selection, GError **error)
{
    *selection = (Selection){ 0 };
    if (!read_simply(part, typed, selection)) {
        if (strnlen(typed, MAX_TYPED_BYTES + 1) > MAX_TYPED_BYTES)
            return input_error(error, "the answer is too long; give the letter alone");
        if (!g_utf8_validate(typed, -1, NULL))
            return input_error(error, "the answer is not valid UTF-8 text");
        if (!typed[strspn(typed, " \t\r\n")])
            return input_error(error, "the answer is blank");
        if (part->kind == PART_SEVERAL && !check_ranges(typed, error))
            return FALSE;
        if (!read_phrases(part, typed, selection))
            return say_how(part, error);
    }
    if (!fits_kind(part, selection))
        return say_how(part, error);
    if (part->kind == PART_CHOICE)
        selection->count = 1;
    return TRUE;
}

/* A key that the option's text lacks would puzzle, and might give an assessed answer away. */
static gboolean key_is_in_text(const Part *part, guint option)
{
    g_auto(GStrv) key = words_split(part->options[option].key);
    g_auto(GStrv) text = words_split(part->ops->option_text(part, option));
    return words_hold_all(words_of(text), words_of(key));
}

char *selection_text(const Part *part, const Selection *selection)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < selection->count; i++) {
        g_string_append(text, i ? ", " : "");
        if (part->kind == PART_MATCH)
            g_string_append_printf(text, "%u ", i + 1);
        g_string_append_c(text, (char)('a' + selection->options[i]));
        if (part->kind == PART_CHOICE && key_is_in_text(part, selection->options[i]))
            g_string_append_printf(text, " (%s)", part->options[selection->options[i]].key);
    }
    return g_string_free(text, FALSE);
}

/* ---- Credit and feedback ---- */

static gboolean is_selected(const Selection *selection, guint option)
{
    for (guint i = 0; i < selection->count; i++)
        if (selection->options[i] == option)
            return TRUE;
    return FALSE;
}

/* The share of right options selected less that of wrong ones, so that selecting all earns nothing.
 */
static double several_credit(const Part *part, const Selection *selection)
{
    double offered[2] = { 0 }, selected[2] = { 0 };
    for (guint i = 0; i < part->n_options; i++) {
        offered[!!part->options[i].correct]++;
        selected[!!part->options[i].correct] += is_selected(selection, i);
    }
    return selected[1] / MAX(offered[1], 1) - selected[0] / MAX(offered[0], 1);
}

/* The share of pairs in the right order less that of pairs in the wrong one. */
static double order_credit(const Part *part, const Selection *selection)
{
    guint rank[MAX_OPTIONS] = { 0 };
    for (guint i = 0; i < part->n_sequence; i++)
        rank[part->sequence[i]] = i;
    double pairs = 0, swapped = 0;
    for (guint i = 0; i < selection->count; i++)
        for (guint j = i + 1; j < selection->count; j++) {
            pairs++;
            swapped += rank[selection->options[i]] > rank[selection->options[j]];
        }
    return 1 - 2 * swapped / MAX(pairs, 1);
}

static guint count_in_place(const Part *part, const Selection *selection)
{
    guint count = 0;
    for (guint i = 0; i < selection->count; i++)
        count += selection->options[i] == part->sequence[i];
    return count;
}

double selection_credit(const Part *part, const Selection *selection)
{
    if (part->kind == PART_CHOICE)
        return part->options[selection->options[0]].correct ? 1 : 0;
    if (part->kind == PART_MATCH)
        return (double)count_in_place(part, selection) / selection->count;
    const double credit =
        (part->kind == PART_ORDER ? order_credit : several_credit)(part, selection);
    return MAX(credit, 0);
}

/* The first selected option that should not be where it is, or -1. */
static int first_wrong(const Part *part, const Selection *selection)
{
    const gboolean placed = part->kind == PART_ORDER || part->kind == PART_MATCH;
    for (guint i = 0; i < selection->count; i++)
        if (placed ? selection->options[i] != part->sequence[i]
                   : !part->options[selection->options[i]].correct)
            return (int)i;
    return -1;
}

char *selection_feedback(const Part *part, const Selection *selection, const char **mistake)
{
    const int wrong = first_wrong(part, selection);
    const guint option = selection->options[MAX(wrong, 0)];
    const char *why = part->ops->option_why(part, option);
    const char letter = (char)('a' + option);
    *mistake = wrong < 0 ? NULL : part->options[option].key;
    if (part->kind == PART_CHOICE)
        return g_strdup(*why || wrong < 0 ? why : "That is not the one.");
    if (wrong < 0)
        return g_strdup(selection_credit(part, selection) < 1 ? "Those apply, but they are not all."
                                                              : "");
    if (part->kind == PART_SEVERAL)
        return g_strchomp(g_strdup_printf("Option %c does not apply. %s", letter, why));
    return g_strchomp(
        g_strdup_printf("%u of %u are in the right place, but not %c as number %d. %s",
                        count_in_place(part, selection), selection->count, letter, wrong + 1, why));
}
