#include "grader/class/encoding.h"

char *encoding_narrow(const char *bytes, gsize *length)
{
    if (!g_str_has_prefix(bytes, "\xff\xfe") && !g_str_has_prefix(bytes, "\xfe\xff"))
        return NULL;
    gsize written = 0;
    char *text = g_convert(bytes, (gssize)*length, "UTF-8", "UTF-16", NULL, &written, NULL);
    *length = text ? written : *length;
    return text;
}
