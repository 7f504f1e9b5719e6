#include "grader/class/similar/fingerprint.h"

#include <string.h>

/* A file that has more is compared on an even sample of them. */
enum { MAX_FEATURES = 4096 };

static int compare_features(gconstpointer first, gconstpointer second)
{
    const Feature *a = first, *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void make_set(GArray *features)
{
    g_array_sort(features, compare_features);
    Feature *all = (Feature *)(void *)features->data;
    guint kept = 0;
    for (guint i = 0; i < features->len && kept < MAX_FEATURES; i++)
        if (kept == 0 || all[i].hash != all[kept - 1].hash)
            all[kept++] = all[i];
    g_array_set_size(features, kept);
}

/* Each set is in Base64, and a space parts them. */
char *fingerprint_text(const Build *optimised)
{
    g_auto(Fingerprint) print = fingerprint_parse(NULL);
    fingerprint_source(optimised->result->unit, print.features[FINGERPRINT_SOURCE]);
    if (optimised->program)
        fingerprint_compiled(optimised->program, print.features[FINGERPRINT_COMPILED]);
    g_auto(GStrv) sets = g_new0(char *, FINGERPRINT_KINDS + 1);
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++) {
        GArray *features = print.features[kind];
        make_set(features);
        sets[kind] =
            g_base64_encode((const guchar *)features->data, features->len * sizeof(Feature));
    }
    return g_strjoinv(" ", sets);
}

Fingerprint fingerprint_parse(const char *text)
{
    Fingerprint print;
    g_auto(GStrv) sets = g_strsplit(text ? text : "", " ", FINGERPRINT_KINDS);
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++) {
        gsize size = 0;
        g_autofree guchar *bytes =
            kind < g_strv_length(sets) ? g_base64_decode(sets[kind], &size) : NULL;
        print.features[kind] = g_array_new(FALSE, FALSE, sizeof(Feature));
        g_array_append_vals(print.features[kind], bytes, (guint)(size / sizeof(Feature)));
    }
    return print;
}

void fingerprint_clear(Fingerprint *print)
{
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++)
        g_clear_pointer(&print->features[kind], g_array_unref);
}
