#include "tests/unit/mutate.h"

char *mutate_text(GRand *random, const char *text, const char *const *pieces, gsize n_pieces)
{
    GString *copy = g_string_new(text);
    for (int edits = g_rand_int_range(random, 1, 6); edits > 0 && copy->len > 0; edits--) {
        const gsize at = g_rand_int(random) % copy->len;
        const gsize wanted = g_rand_int_range(random, 1, 40);
        const gsize length = MIN(wanted, copy->len - at);
        switch (g_rand_int_range(random, 0, 5)) {
        case 0:
            copy->str[at] = (char)g_rand_int_range(random, 1, 256);
            break;
        case 1:
            g_string_erase(copy, at, length);
            break;
        case 2:
            g_string_insert_len(copy, g_rand_int(random) % copy->len, copy->str + at, length);
            break;
        case 3:
            if (g_ascii_isdigit(copy->str[at]))
                copy->str[at] = (char)g_rand_int_range(random, '0', '9' + 1);
            break;
        default:
            g_string_insert(copy, at, pieces[g_rand_int(random) % n_pieces]);
        }
    }
    return g_string_free(copy, FALSE);
}
