#include "tests/unit/soup.h"

char *soup_new(GRand *random, const char *const *pieces, guint most)
{
    const gint32 n_pieces = (gint32)g_strv_length((GStrv)pieces);
    GString *text = g_string_new(NULL);
    for (gint32 left = g_rand_int_range(random, 1, (gint32)most + 1); left > 0; left--)
        if (g_rand_int_range(random, 0, 60) == 0)
            g_string_append_c(text, (char)g_rand_int_range(random, 1, 256));
        else
            g_string_append(text, pieces[g_rand_int_range(random, 0, n_pieces)]);
    return g_string_free(text, FALSE);
}

char *soup_nest(const char *before, const char *middle, const char *after, guint count)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i <= 2 * count; i++)
        g_string_append(text, i < count ? before : i == count ? middle : after);
    return g_string_free(text, FALSE);
}
