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

char *text_decode(const char *bytes, gsize length, gboolean *had_nul)
{
    const gboolean is_utf16 =
        length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    gsize written = 0;
    g_autofree char *converted =
        is_utf16 ? g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, &written, NULL) : NULL;
    bytes = converted ? converted : bytes;
    length = converted ? written : length;
    if (had_nul)
        *had_nul = length > 0 && memchr(bytes, '\0', length);

    char *text = g_malloc(length + 1), *next = text;
    for (gsize i = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < length; i++) {
        if (bytes[i] != '\r')
            *next++ = (char)(bytes[i] ? bytes[i] : ' ');
        else if (i + 1 == length || bytes[i + 1] != '\n')
            *next++ = '\n';
    }
    *next = '\0';
    return text;
}
