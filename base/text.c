#include "base/text.h"

#include <string.h>

static gboolean steers_terminal(gunichar c)
{
    if (c == '\n' || c == '\t')
        return FALSE;
    return g_unichar_iscntrl(c) || (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static gboolean is_plain_ascii(const char *text)
{
    while ((*text >= ' ' && *text <= '~') || *text == '\n')
        text++;
    return !*text;
}

char *text_printable(const char *text)
{
    if (is_plain_ascii(text))
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        const gunichar c = g_utf8_get_char(p);
        if (c != '\r' || p[1] != '\n')
            g_string_append_unichar(out, steers_terminal(c) ? 0xfffd : c);
    }
    return g_string_free(out, FALSE);
}

const char *text_skip_bom(const char *text)
{
    return g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
}

char *text_from_utf16(const char *bytes, gsize *length)
{
    if (*length < 2 || (memcmp(bytes, "\xff\xfe", 2) != 0 && memcmp(bytes, "\xfe\xff", 2) != 0))
        return NULL;
    gsize written = 0;
    char *text = g_convert(bytes, (gssize)*length, "UTF-8", "UTF-16", NULL, &written, NULL);
    *length = text ? written : *length;
    return text;
}
