#include "base/text.h"

#include <string.h>

static gboolean steers_terminal(gunichar c)
{
    if (c == '\n' || c == '\t')
        return FALSE;
    return g_unichar_iscntrl(c) || (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *text_printable(const char *text)
{
    const char *first = text; /* the first character that may need replacing */
    while ((*first >= ' ' && *first <= '~') || *first == '\n')
        first++;
    if (!*first)
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(first, -1);
    GString *out = g_string_new_len(text, first - text);
    const char *kept = valid;
    for (const char *p = valid; *p; p = g_utf8_next_char(p))
        if ((*p < ' ' || *p > '~') && steers_terminal(g_utf8_get_char(p))) {
            g_string_append_len(out, kept, p - kept);
            g_string_append(out, *p == '\r' && p[1] == '\n' ? "" : "\uFFFD");
            kept = g_utf8_next_char(p);
        }
    return g_string_free(g_string_append(out, kept), FALSE);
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

    const gsize start = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (length > 0 && !memchr(bytes, '\r', length) && !memchr(bytes, '\0', length))
        return g_strndup(bytes + start, length - start);
    char *text = g_malloc(length + 1), *next = text;
    for (gsize i = start; i < length; i++) {
        if (bytes[i] != '\r')
            *next++ = (char)(bytes[i] ? bytes[i] : ' ');
        else if (i + 1 == length || bytes[i + 1] != '\n')
            *next++ = '\n';
    }
    *next = '\0';
    return text;
}
