#include "simt/alu/mnemonic.h"

#include <glib.h>

typedef struct {
    const char *word;
    Modifiers sets;
} Modifier;

static const Modifier modifiers[] = {
    { "rz", { .rounding = ROUND_ZERO } },
    { "rm", { .rounding = ROUND_DOWN } },
    { "rp", { .rounding = ROUND_UP } },
    { "rni", { .rounding = ROUND_NEAREST, .integral = true } },
    { "rzi", { .rounding = ROUND_ZERO, .integral = true } },
    { "rmi", { .rounding = ROUND_DOWN, .integral = true } },
    { "rpi", { .rounding = ROUND_UP, .integral = true } },
    { "ftz", { .ftz = true } },
    { "sat", { .sat = true } },
    { "satfinite", { .satfinite = true } },
    { "relu", { .relu = true } },
    { "NaN", { .nan = true } },
    { 0 },
};

/* Only for set and setp: elsewhere "lo" and "hi" are halves of a product. */
static const Modifier comparisons[] = {
    { "eq", { .comparison = IF_EQUAL } },
    { "ne", { .comparison = IF_LESS | IF_GREATER } },
    { "lt", { .comparison = IF_LESS } },
    { "le", { .comparison = IF_LESS | IF_EQUAL } },
    { "gt", { .comparison = IF_GREATER } },
    { "ge", { .comparison = IF_GREATER | IF_EQUAL } },
    { "lo", { .comparison = IF_LESS } },
    { "ls", { .comparison = IF_LESS | IF_EQUAL } },
    { "hi", { .comparison = IF_GREATER } },
    { "hs", { .comparison = IF_GREATER | IF_EQUAL } },
    { "equ", { .comparison = IF_UNORDERED | IF_EQUAL } },
    { "neu", { .comparison = IF_UNORDERED | IF_LESS | IF_GREATER } },
    { "ltu", { .comparison = IF_UNORDERED | IF_LESS } },
    { "leu", { .comparison = IF_UNORDERED | IF_LESS | IF_EQUAL } },
    { "gtu", { .comparison = IF_UNORDERED | IF_GREATER } },
    { "geu", { .comparison = IF_UNORDERED | IF_GREATER | IF_EQUAL } },
    { "num", { .comparison = IF_LESS | IF_EQUAL | IF_GREATER } },
    { "nan", { .comparison = IF_UNORDERED } },
    { 0 },
};

static bool apply(const Modifier *table, const char *word, Modifiers *is)
{
    for (; table->word; table++) {
        if (table->word[0] == word[0] && g_str_equal(table->word, word)) {
            *is = modifiers_of(modifiers_flags(*is) | modifiers_flags(table->sets));
            return true;
        }
    }
    return false;
}

static void append(char *words, const char *word)
{
    char *end = words + strlen(words);
    if (end != words)
        *end++ = '.';
    g_stpcpy(end, word);
}

static void read_word(Mnemonic *mnemonic, const char *word)
{
    Modifiers *is = &mnemonic->is;
    Type type = is->from ? TYPE_NONE : type_named(word);
    if (type && is->type) {
        is->from = type;
    } else if (type) {
        is->type = type;
    } else if (!g_str_equal(word, "rn") && !g_str_equal(word, "noftz")) {
        append(mnemonic->spelling, word);
        bool compares = g_str_has_prefix(mnemonic->name, "set");
        if (!apply(modifiers, word, is) && !(compares && apply(comparisons, word, is)))
            append(mnemonic->name, word);
    }
}

bool mnemonic_read(const char *text, Mnemonic *mnemonic)
{
    char words[MNEMONIC_MAX];
    if (g_strlcpy(words, text, sizeof words) >= sizeof words)
        return false;
    *mnemonic = (Mnemonic){ 0 };
    for (char *rest = words; rest;)
        read_word(mnemonic, strsep(&rest, "."));
    return true;
}
