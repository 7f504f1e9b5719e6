#include "base/document/rich.h"

#include "base/text.h"

#include <langinfo.h>
#include <math.h>

enum { TAB_STOP = 4, USUAL_WIDTH = 128, BRAILLE_FIRST = 0x2800, BRAILLE_LAST = 0x28ff };

/* The glyphs that pictures are drawn with keep their one column, and stay distinct, in ASCII. */
static const char drawn_glyphs[] = "✓✗●○◐◆◇■□▸▶◀▲▼█░▒━─│┃┊┌┐└┘├┤┬┴┼╭╮╰╯·•…›▏";
static const char ascii_glyphs[] = "+x*o~@%#.>><^v#.:=-|#:+++++++++++++.*~>|";

static void add_cell(Rich *rich, gunichar c, Ink ink)
{
    const Cell cell = { c, ink };
    g_array_append_val(rich, cell);
}

static gboolean ends_in_exponent(const Rich *rich)
{
    int at = rich_width(rich) - 1;
    while (at >= 0 && g_unichar_isdigit(rich_cells(rich)[at].c))
        at--;
    return at >= 0 && rich_cells(rich)[at].c == '^';
}

static void add_spelt(Rich *rich, gunichar c, Ink ink)
{
    gunichar plain[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    if (g_unichar_fully_decompose(c, TRUE, plain, G_N_ELEMENTS(plain)) == 1 && plain[0] >= '0' &&
        plain[0] <= '9') {
        if (g_unichar_type(c) == G_UNICODE_OTHER_NUMBER && !ends_in_exponent(rich))
            add_cell(rich, '^', ink); /* a superscript must not read as one more digit */
        add_cell(rich, plain[0], ink);
        return;
    }
    char utf8[8] = { 0 };
    g_unichar_to_utf8(c, utf8);
    g_autofree char *spelt = g_str_to_ascii(utf8, "C");
    for (const char *p = spelt; *p; p++)
        add_cell(rich, (gunichar)*p, ink);
}

static void add_in_ascii(Rich *rich, gunichar c, Ink ink)
{
    const char *drawn = g_utf8_strchr(drawn_glyphs, -1, c);
    if (drawn) {
        add_cell(rich, (gunichar)ascii_glyphs[g_utf8_pointer_to_offset(drawn_glyphs, drawn)], ink);
    } else if (c >= BRAILLE_FIRST && c <= BRAILLE_LAST) {
        add_cell(rich, '.', ink);
    } else {
        add_spelt(rich, c, ink);
    }
}

gboolean rich_is_ascii(void)
{
    return !g_str_equal(nl_langinfo(CODESET), "UTF-8");
}

static void add_character(Rich *rich, gunichar c, Ink ink)
{
    if (c == '\t') {
        do
            add_cell(rich, ' ', ink);
        while (rich->len % TAB_STOP);
    } else if (c < 0x80) {
        add_cell(rich, c, ink);
    } else if (rich_is_ascii()) {
        add_in_ascii(rich, c, ink);
    } else if (!g_unichar_iszerowidth(c)) {
        add_cell(rich, c, ink);
        if (g_unichar_iswide(c))
            add_cell(rich, 0, ink);
    }
}

Rich *rich_new(void)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(Cell), USUAL_WIDTH);
}

Rich *rich_of(Ink ink, const char *text)
{
    Rich *rich = rich_new();
    rich_add(rich, ink, text);
    return rich;
}

void rich_add(Rich *rich, Ink ink, const char *text)
{
    g_autofree char *safe = text_printable(text);
    for (const char *p = safe; *p; p = g_utf8_next_char(p))
        add_character(rich, g_utf8_get_char(p), ink);
}

void rich_add_exact(Rich *rich, Ink ink, const char *text)
{
    g_autofree char *safe = text_printable(text);
    guint end = rich->len;
    g_array_set_size(rich, end + (guint)strlen(safe)); /* no character has more cells than bytes */
    for (const char *p = safe; *p; p = g_utf8_next_char(p)) {
        const gunichar c = *p & 0x80 ? g_utf8_get_char(p) : (gunichar)*p;
        rich_cells(rich)[end++] = (Cell){ c, ink };
        if (c >= 0x80 && g_unichar_iswide(c))
            rich_cells(rich)[end++] = (Cell){ 0, ink };
    }
    g_array_set_size(rich, end);
}

void rich_addf(Rich *rich, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    rich_add(rich, ink, text);
}

void rich_repeat(Rich *rich, Ink ink, const char *glyph, int count)
{
    const gunichar c = g_utf8_get_char(glyph);
    for (int i = 0; i < count; i++)
        add_character(rich, c, ink);
}

void rich_append(Rich *rich, const Rich *tail)
{
    g_array_append_vals(rich, tail->data, tail->len);
}

void rich_fit(Rich *rich, int width)
{
    width = MAX(width, 0);
    if (rich_width(rich) > width) {
        int keep = MAX(width - 1, 0);
        if (keep > 0 && rich_cells(rich)[keep].c == 0)
            keep--;
        const Ink ink = rich_cells(rich)[keep].ink;
        g_array_set_size(rich, (guint)keep);
        rich_repeat(rich, ink, "…", MIN(width, 1));
    }
    rich_repeat(rich, INK_PLAIN, " ", width - rich_width(rich));
}

void rich_mark(Rich *rich, int from, Ink marks)
{
    for (int i = from; i < rich_width(rich); i++)
        rich_cells(rich)[i].ink |= marks;
}

void rich_select(Rich *rich)
{
    for (int i = 0; i < rich_width(rich); i++)
        rich_cells(rich)[i].ink = (rich_cells(rich)[i].ink & ~(Ink)INK_COLOUR_MASK) | INK_REVERSE;
}

void rich_bar(Rich *rich, Ink ink, double fraction, int width)
{
    int filled = fraction >= 1 ? width : 0;
    if (fraction > 0 && fraction < 1)
        filled = CLAMP((int)lround(fraction * width), 1, MAX(width - 1, 1));
    rich_repeat(rich, ink, "━", filled);
    rich_repeat(rich, INK_FAINT, "·", width - filled);
}

int rich_end(const Rich *rich)
{
    int end = rich_width(rich);
    while (end > 0 && rich_cells(rich)[end - 1].c == ' ')
        end--;
    return end;
}

int text_width(const char *text)
{
    g_autoptr(Rich) rich = rich_of(INK_PLAIN, text);
    return rich_width(rich);
}
