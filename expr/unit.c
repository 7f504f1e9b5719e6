#include "expr/unit.h"

#include "base/error.h"
#include "expr/plain.h"

#include <math.h>
#include <string.h>

enum { MAX_WORDS = 12 };

typedef struct {
    const char *spellings;
    double scale;
} Prefix;

static const Prefix large_prefixes[] = {
    { "k kilo thousand", 1e3 },   { "m mega million", 1e6 },
    { "g giga billion bn", 1e9 }, { "t tera trillion", 1e12 },
    { "p peta", 1e15 },           { "ki kibi", 0x1p10 },
    { "mi mebi", 0x1p20 },        { "gi gibi", 0x1p30 },
    { "ti tebi", 0x1p40 },        { 0 },
};

static const Prefix small_prefixes[] = {
    { "m milli", 1e-3 }, { "u micro", 1e-6 }, { "n nano", 1e-9 }, { "p pico", 1e-12 }, { 0 },
};

static const struct {
    const char *spellings;
    char initials[2]; /* of the spellings, to skip most words quickly */
    Dimension dimension;
    const Prefix *prefixes;
} measures[] = {
    { "b byte bytes", { 'b' }, { .byte = 1 }, large_prefixes },
    { "flop flops op ops operation operations", { 'f', 'o' }, { .flop = 1 }, large_prefixes },
    { "s sec secs second seconds", { 's' }, { .second = 1 }, small_prefixes },
    { "bps", { 'b' }, { .byte = 1, .second = -1 }, large_prefixes },
};

/* Each spelling may also end in s. The last row has vague nouns, which agree with any other. */
static const struct {
    const char *noun, *spellings;
} nouns[] = {
    { "threads", "thread lane" },
    { "warps", "warp" },
    { "blocks", "block blk threadblock cta workgroup" },
    { "registers", "register reg" },
    { "sectors", "sector" },
    { "trips", "trip iteration iter" },
    { "elements", "element float value word entry entries item" },
    { "ways", "way" },
    { "waves", "wave" },
    { "cycles", "cycle clock" },
    { "SMs", "sm" },
    { "", "load store read write access accesses request transaction wavefront conflict pass "
          "passes step tile output pixel instruction bank line row column slot core barrier "
          "launch launches kernel grid" },
};

static const char fillers[] =
    "active divergent diverging resident idle total uniform occupancy "
    "efficiency utilisation utilization shared global memory traffic "
    "loaded moved floating point waiting the an is are launched needed used "
    "required run diverge diverges fit fits fold larger overall";

static const Prefix *find_prefix(const Prefix *prefixes, const char *text, gsize length)
{
    for (; prefixes->spellings; prefixes++)
        if (plain_is_among(text, length, prefixes->spellings))
            return prefixes;
    return NULL;
}

static gboolean find_measure(const char *word, gsize length, MeasureUnit *unit)
{
    enum { LONGEST_PREFIX = 5 };
    for (gsize split = 0; split < length && split <= LONGEST_PREFIX; split++) {
        const char letter = g_ascii_tolower(word[split]);
        for (gsize i = 0; i < G_N_ELEMENTS(measures); i++) {
            if (!(letter == measures[i].initials[0] || letter == measures[i].initials[1]) ||
                !plain_is_among(word + split, length - split, measures[i].spellings))
                continue;
            const Prefix *prefix = find_prefix(measures[i].prefixes, word, split);
            if (split && !prefix)
                continue;
            *unit = (MeasureUnit){ .scale = prefix ? prefix->scale : 1,
                                   .dimension = measures[i].dimension };
            unit->kilobytes = (gint8)(unit->scale == 1e3 && unit->dimension.byte);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean is_among_plural(const char *word, gsize length, const char *words)
{
    return plain_is_among(word, length, words) ||
           (g_ascii_tolower(word[length - 1]) == 's' && plain_is_among(word, length - 1, words));
}

static const char *find_noun(const char *word, gsize length)
{
    for (gsize i = 0; i < G_N_ELEMENTS(nouns); i++)
        if (is_among_plural(word, length, nouns[i].spellings))
            return nouns[i].noun;
    return NULL;
}

static gboolean is_own_word(const char *word, gsize length, const char *own)
{
    while (own && *own) {
        const gsize own_length = plain_word_length(own);
        const gboolean plural = own_length == length + 1 && own[length] == 's';
        if ((own_length == length || plural) && g_ascii_strncasecmp(own, word, length) == 0)
            return TRUE;
        own += MAX(own_length, 1);
    }
    return FALSE;
}

static void multiply(MeasureUnit *unit, const MeasureUnit *factor, int power)
{
    unit->scale = power > 0 ? unit->scale * factor->scale : unit->scale / factor->scale;
    unit->dimension.flop = (gint8)(unit->dimension.flop + power * factor->dimension.flop);
    unit->dimension.byte = (gint8)(unit->dimension.byte + power * factor->dimension.byte);
    unit->dimension.second = (gint8)(unit->dimension.second + power * factor->dimension.second);
    unit->kilobytes = (gint8)(unit->kilobytes + power * factor->kilobytes);
}

typedef struct {
    MeasureUnit *unit;
    const char *own;
    gboolean dividing;  /* the word follows "/" or "per" */
    gboolean qualified; /* nouns from here on say where, not what: "warps in a block" */
} Scan;

static gsize inverse_length(const char *text)
{
    return g_str_has_prefix(text, "^-1") ? 3 : g_str_has_prefix(text, "^(-1)") ? 5 : 0;
}

/* Takes the word at `at` into the unit. Gives its length, or 0 when it is no part of a unit. */
static gsize take_word(Scan *scan, const char *at)
{
    const gsize length = *at == '%' ? 1 : plain_word_length(at);
    MeasureUnit measure;
    if (!length)
        return 0;
    if (find_measure(at, length, &measure)) {
        const gsize inverse = inverse_length(at + length);
        multiply(scan->unit, &measure, scan->dividing || inverse ? -1 : 1);
        return length + inverse;
    }
    if (plain_is_among(at, length, scan->dividing ? "cent" : "% percent pct")) {
        scan->unit->scale /= scan->unit->percent ? 1 : 100;
        scan->unit->percent = TRUE;
        return length;
    }
    const char *noun = find_noun(at, length);
    if (!noun && plain_is_among(at, length, fillers))
        return length;
    if (!noun && !is_own_word(at, length, scan->own))
        return 0;
    if (!scan->qualified && ((noun && *noun) || !scan->unit->noun))
        scan->unit->noun = noun ? noun : "";
    return length;
}

/* Passes what stands between two words of a unit. */
static const char *skip_link(Scan *scan, const char *at)
{
    at = plain_skip_spaces(at);
    const gsize length = *at == '/' ? 1 : plain_word_length(at);
    scan->dividing = plain_is_among(at, length, "/ per");
    if (!scan->dividing && !plain_is_among(at, length, "of in for on"))
        return at + (*at == '-');
    scan->qualified = TRUE;
    at = plain_skip_spaces(at + length);
    const gsize article = plain_word_length(at);
    return plain_is_among(at, article, "a each one") ? plain_skip_spaces(at + article) : at;
}

/* unit := (link? word)+ */
gsize unit_scan(const char *text, const char *own, MeasureUnit *unit)
{
    *unit = (MeasureUnit){ .scale = 1 };
    Scan scan = { .unit = unit, .own = own };
    const char *end = text;
    for (guint words = 0; *end && words < MAX_WORDS; words++) {
        const char *word = skip_link(&scan, end);
        const gsize length = take_word(&scan, word);
        if (!length)
            break;
        end = word + length;
    }
    return end - text;
}

gsize unit_scan_magnitude(const char *text, MeasureUnit *unit)
{
    const gsize length = plain_word_length(text);
    const Prefix *prefix = find_prefix(large_prefixes, text, length);
    if (!prefix)
        return 0;
    *unit = (MeasureUnit){ .scale = prefix->scale,
                           .kilobytes = (gint8)(length == 1 && prefix->scale == 1e3) };
    return length;
}

gboolean unit_parse(const char *text, MeasureUnit *unit, GError **error)
{
    *unit = (MeasureUnit){ .scale = 1 };
    if (!text || !*text)
        return TRUE;
    char buffer[PLAIN_BYTES];
    const char *plain = plain_text(text, buffer, NULL);
    if (plain && !plain[unit_scan(plain, plain, unit)])
        return TRUE;
    return input_error(error, "cannot read the unit; write it like GB, FLOP/B, us, %% or warps");
}

gboolean dimension_equal(Dimension a, Dimension b)
{
    return a.flop == b.flop && a.byte == b.byte && a.second == b.second;
}

gboolean dimension_is_none(Dimension dimension)
{
    return dimension_equal(dimension, (Dimension){ 0 });
}

char *dimension_text(Dimension dimension)
{
    static const char *const names[] = { "FLOP", "B", "s" };
    const int powers[] = { dimension.flop, dimension.byte, dimension.second };
    GString *text = g_string_new(NULL);
    for (int sign = 1; sign >= -1; sign -= 2)
        for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
            if (powers[i] * sign <= 0)
                continue;
            g_string_append_printf(text, "%s%s", sign < 0 ? "/" : text->len ? " " : "", names[i]);
            if (powers[i] * sign > 1)
                g_string_append_printf(text, "^%d", powers[i] * sign);
        }
    return g_string_free(text, FALSE);
}
