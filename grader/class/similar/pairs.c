#include "grader/class/similar/pairs.h"

#include "base/list.h"

#include <math.h>
#include <string.h>

/* docs/benchmarks.md has what these give on disguised copies and on independent solutions. */
static const double LEAST_SCORE = 0.75;
static const double LEAST_EVIDENCE = 10; /* shared features of the source, weighed by rarity */
static const double FAMILY_SCORE = 0.8;  /* of two kernels that are plain copies of each other */

/* Honest solutions of one lab are more alike once they are compiled, so that counts for less. */
static const double SOURCE_WEIGHT = 0.6;

enum {
    LEAST_FEATURES = 34, /* in the source, beyond the starter's; a kernel with fewer is short */
    LARGEST_RING = 8,    /* this many students with one kernel are never "most of the class" */
    RARITY_PRIOR = 20,   /* so that a small class says little about what is rare */
};

/* All the kernels that have one feature. */
typedef struct {
    guint32 hash;
    guint first, end; /* in `holders` */
    double weight;
} Posting;

typedef struct {
    guint32 hash, kernel;
} Holder;

/* An inverted index of one kind of feature. */
typedef struct {
    GArray *holders;  /* Holder, by hash and then by kernel */
    GArray *postings; /* Posting, by hash */
    GArray **held;    /* for each kernel, the places (guint) of its postings */
    double *totals;   /* for each kernel, the weight of all its features */
} FeatureIndex;

/* One lab's kernels: the students' come first, and then the others. */
typedef struct {
    const char *lab;
    GPtrArray *sides; /* PairSide */
    guint n_students;
    GHashTable *supplied; /* the hashes of the starter */
    FeatureIndex index[FINGERPRINT_KINDS];
    guint *family; /* for each kernel, the first that it is a plain copy of */
} LabComparison;

static void side_free(gpointer data)
{
    PairSide *side = data;
    g_free(side->name);
    g_free(side->kind);
    g_free(side);
}

void similarity_free(Similarity *similarity)
{
    if (!similarity)
        return;
    g_array_unref(similarity->pairs);
    g_ptr_array_unref(similarity->remarks);
    g_ptr_array_unref(similarity->sides);
    g_hash_table_unref(similarity->counted);
    cJSON_Delete(similarity->known);
    g_free(similarity);
}

static void comparison_clear(LabComparison *comparison)
{
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++) {
        FeatureIndex *index = &comparison->index[kind];
        for (guint i = 0; i < comparison->sides->len; i++)
            g_array_unref(index->held[i]);
        g_array_unref(index->holders);
        g_array_unref(index->postings);
        g_free(index->held);
        g_free(index->totals);
    }
    g_ptr_array_unref(comparison->sides);
    g_hash_table_unref(comparison->supplied);
    g_free(comparison->family);
}

/* ---- Gathering a lab's kernels ---- */

static void add_side(Similarity *similarity, LabComparison *comparison, const Record *record,
                     const cJSON *kernel)
{
    PairSide *side = g_new(PairSide, 1);
    *side = (PairSide){ record, g_strdup(record ? record->student : json_text(kernel, "name")),
                        g_strdup(record ? "classmate" : json_text(kernel, "kind")), kernel };
    g_ptr_array_add(similarity->sides, side);
    g_ptr_array_add(comparison->sides, side);
}

/* The members of a group have one upload between them, which counts once. */
static void add_students(Similarity *similarity, LabComparison *comparison, const Results *results)
{
    g_autoptr(GHashTable) uploads = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->records->len; i++) {
        const Record *record = results->records->pdata[i];
        const cJSON *kernel = record_kernel(record, comparison->lab);
        if (json_member(kernel, "fingerprint") && g_hash_table_add(uploads, record->source))
            add_side(similarity, comparison, record, kernel);
    }
    comparison->n_students = comparison->sides->len;
}

static void add_known(Similarity *similarity, LabComparison *comparison)
{
    const cJSON *kernel = NULL;
    cJSON_ArrayForEach (kernel, similarity->known) {
        if (!g_str_equal(json_text(kernel, "lab"), comparison->lab))
            continue;
        if (!g_str_equal(json_text(kernel, "kind"), KNOWN_STARTER)) {
            add_side(similarity, comparison, NULL, kernel);
            continue;
        }
        g_auto(Fingerprint) print = fingerprint_parse(json_string(kernel, "fingerprint"));
        for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++)
            for (guint i = 0; i < print.features[kind]->len; i++)
                g_hash_table_add(
                    comparison->supplied,
                    GUINT_TO_POINTER(g_array_index(print.features[kind], Feature, i).hash));
    }
}

static int compare_holders(gconstpointer first, gconstpointer second)
{
    const Holder *a = first, *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->kernel > b->kernel) - (a->kernel < b->kernel);
}

static void list_postings(FeatureIndex *index, guint n_kernels)
{
    g_array_sort(index->holders, compare_holders);
    index->postings = g_array_new(FALSE, FALSE, sizeof(Posting));
    index->totals = g_new0(double, n_kernels + 1);
    index->held = g_new(GArray *, n_kernels + 1);
    for (guint i = 0; i < n_kernels; i++)
        index->held[i] = g_array_new(FALSE, FALSE, sizeof(guint));
    const Holder *holders = (const Holder *)(void *)index->holders->data;
    for (guint first = 0, end = 0; first < index->holders->len; first = end) {
        for (; end < index->holders->len && holders[end].hash == holders[first].hash; end++)
            g_array_append_val(index->held[holders[end].kernel], index->postings->len);
        const Posting posting = { holders[first].hash, first, end, 0 };
        g_array_append_val(index->postings, posting);
    }
}

static void build_index(LabComparison *comparison)
{
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++)
        comparison->index[kind].holders = g_array_new(FALSE, FALSE, sizeof(Holder));
    for (guint i = 0; i < comparison->sides->len; i++) {
        const PairSide *side = comparison->sides->pdata[i];
        g_auto(Fingerprint) print = fingerprint_parse(json_string(side->kernel, "fingerprint"));
        for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++)
            for (guint n = 0; n < print.features[kind]->len; n++) {
                const Holder holder = { g_array_index(print.features[kind], Feature, n).hash, i };
                if (!g_hash_table_contains(comparison->supplied, GUINT_TO_POINTER(holder.hash)))
                    g_array_append_val(comparison->index[kind].holders, holder);
            }
    }
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++)
        list_postings(&comparison->index[kind], comparison->sides->len);
}

/* ---- What a feature counts for ---- */

/* A ring of copies must not make its own features look common, so it counts nearly as one. */
static double weigh(const LabComparison *comparison, const FeatureIndex *index,
                    const Posting *posting, guint n_families)
{
    g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
    guint students = 0;
    for (guint i = posting->first; i < posting->end; i++) {
        const guint kernel = g_array_index(index->holders, Holder, i).kernel;
        students += kernel < comparison->n_students;
        if (comparison->family && kernel < comparison->n_students)
            g_hash_table_add(families, GUINT_TO_POINTER(comparison->family[kernel]));
    }
    const guint independent = g_hash_table_size(families);
    if (students > MAX(comparison->n_students / 2, LARGEST_RING) ||
        independent > MAX(n_families / 2, 2))
        return 0;
    if (!comparison->family)
        return 1;
    const double all = comparison->n_students + RARITY_PRIOR;
    return MIN(log(all / MAX(MAX(independent, students / 4.0), 1)) / log(all), 1);
}

static void weigh_all(LabComparison *comparison)
{
    guint n_families = 0;
    for (guint i = 0; comparison->family && i < comparison->n_students; i++)
        n_families += comparison->family[i] == i;
    for (FeatureIndex *index = comparison->index; index < comparison->index + FINGERPRINT_KINDS;
         index++) {
        memset(index->totals, 0, comparison->sides->len * sizeof *index->totals);
        for (guint p = 0; p < index->postings->len; p++) {
            Posting *posting = &g_array_index(index->postings, Posting, p);
            posting->weight = weigh(comparison, index, posting, n_families);
            for (guint i = posting->first; i < posting->end; i++)
                index->totals[g_array_index(index->holders, Holder, i).kernel] += posting->weight;
        }
    }
}

/* ---- Scoring ---- */

typedef struct {
    double shared[FINGERPRINT_KINDS];
} Overlap;

/* Sets the overlap of one kernel with each later one. */
static void overlap_with_later(const LabComparison *comparison, guint kernel, Overlap *overlaps)
{
    memset(overlaps, 0, comparison->sides->len * sizeof *overlaps);
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++) {
        const FeatureIndex *index = &comparison->index[kind];
        const Holder *holders = (const Holder *)(void *)index->holders->data;
        for (guint n = 0; n < index->held[kernel]->len; n++) {
            const Posting *posting = &g_array_index(index->postings, Posting,
                                                    g_array_index(index->held[kernel], guint, n));
            for (guint i = posting->end; posting->weight > 0 && holders[--i].kernel > kernel;)
                overlaps[holders[i].kernel].shared[kind] += posting->weight;
        }
    }
}

/* Mostly the share of the smaller kernel, so that padding hides little. */
static double share_of(const FeatureIndex *index, guint a, guint b, double shared)
{
    const double smaller = MIN(index->totals[a], index->totals[b]);
    const double larger = MAX(index->totals[a], index->totals[b]);
    return smaller > 0 ? MIN(shared / (0.8 * smaller + 0.2 * larger), 1) : NAN;
}

static SimilarPair score_pair(const LabComparison *comparison, guint a, guint b,
                              const Overlap *overlap)
{
    SimilarPair pair = {
        comparison->lab, { comparison->sides->pdata[a], comparison->sides->pdata[b] }, 0, { 0 }
    };
    for (FingerprintKind kind = FINGERPRINT_SOURCE; kind < FINGERPRINT_KINDS; kind++)
        pair.parts[kind] = share_of(&comparison->index[kind], a, b, overlap->shared[kind]);
    const double source = pair.parts[FINGERPRINT_SOURCE],
                 compiled = pair.parts[FINGERPRINT_COMPILED];
    pair.score = isnan(compiled) ? source : SOURCE_WEIGHT * source + (1 - SOURCE_WEIGHT) * compiled;
    return pair;
}

static void find_families(LabComparison *comparison, Overlap *overlaps)
{
    guint *family = g_new(guint, comparison->n_students + 1);
    for (guint i = 0; i < comparison->n_students; i++)
        family[i] = i;
    for (guint a = 0; a < comparison->n_students; a++) {
        if (family[a] != a)
            continue;
        overlap_with_later(comparison, a, overlaps);
        for (guint b = a + 1; b < comparison->n_students; b++)
            if (family[b] == b && score_pair(comparison, a, b, &overlaps[b]).score >= FAMILY_SCORE)
                family[b] = a;
    }
    comparison->family = family;
}

/* Two uploads of one student, or of one group. */
static gboolean have_one_author(const SimilarPair *pair)
{
    const Record *a = pair->sides[0]->record, *b = pair->sides[1]->record;
    return b &&
           (g_str_equal(a->student, b->student) || (*a->team && g_str_equal(a->team, b->team)));
}

static gboolean is_short(const LabComparison *comparison, guint kernel)
{
    return comparison->index[FINGERPRINT_SOURCE].held[kernel]->len < LEAST_FEATURES;
}

static void find_pairs(const LabComparison *comparison, Overlap *overlaps, GArray *pairs)
{
    for (guint a = 0; a < comparison->n_students; a++) {
        if (is_short(comparison, a))
            continue;
        overlap_with_later(comparison, a, overlaps);
        for (guint b = a + 1; b < comparison->sides->len; b++) {
            if (overlaps[b].shared[FINGERPRINT_SOURCE] < LEAST_EVIDENCE || is_short(comparison, b))
                continue;
            const SimilarPair pair = score_pair(comparison, a, b, &overlaps[b]);
            if (pair.score >= LEAST_SCORE && !have_one_author(&pair))
                g_array_append_val(pairs, pair);
        }
    }
}

static GHashTable *counted_hashes(const LabComparison *comparison)
{
    GHashTable *hashes = g_hash_table_new(NULL, NULL);
    const GArray *postings = comparison->index[FINGERPRINT_SOURCE].postings;
    for (guint i = 0; i < postings->len; i++)
        if (g_array_index(postings, Posting, i).weight > 0)
            g_hash_table_add(hashes, GUINT_TO_POINTER(g_array_index(postings, Posting, i).hash));
    return hashes;
}

/* What most of the class shares is listed in no pair, yet the instructor should hear of it. */
static void remark_on_uniformity(Similarity *similarity, const LabComparison *comparison)
{
    const FeatureIndex *index = &comparison->index[FINGERPRINT_SOURCE];
    guint uniform = 0;
    for (guint i = 0; i < comparison->n_students; i++)
        uniform += !is_short(comparison, i) && index->totals[i] < 1;
    if (uniform > MAX(comparison->n_students / 2, LARGEST_RING))
        list_add(similarity->remarks,
                 "%u of the %u kernels for %s hold nothing but what most of the class has, so they "
                 "are in no pair. They may all follow one source, such as a lecture.",
                 uniform, comparison->n_students, comparison->lab);
}

static void compare_lab(Similarity *similarity, const Results *results, const char *lab)
{
    LabComparison comparison = { lab, g_ptr_array_new(), .supplied = g_hash_table_new(NULL, NULL) };
    add_students(similarity, &comparison, results);
    add_known(similarity, &comparison);
    build_index(&comparison);
    g_autofree Overlap *overlaps = g_new(Overlap, comparison.sides->len + 1);
    weigh_all(&comparison);
    find_families(&comparison, overlaps);
    weigh_all(&comparison);
    find_pairs(&comparison, overlaps, similarity->pairs);
    remark_on_uniformity(similarity, &comparison);
    g_hash_table_insert(similarity->counted, (gpointer)lab, counted_hashes(&comparison));
    comparison_clear(&comparison);
}

static int more_alike_first(gconstpointer first, gconstpointer second)
{
    const double a = ((const SimilarPair *)first)->score, b = ((const SimilarPair *)second)->score;
    return (a < b) - (a > b);
}

Similarity *similarity_find(Results *results)
{
    Similarity *similarity = g_new(Similarity, 1);
    *similarity = (Similarity){
        .pairs = g_array_new(FALSE, FALSE, sizeof(SimilarPair)),
        .remarks = list_new(),
        .sides = g_ptr_array_new_with_free_func(side_free),
        .known = cJSON_DetachItemFromObjectCaseSensitive(results->run, "known"),
        .counted = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                         (GDestroyNotify)g_hash_table_unref),
    };
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_member(results->run, "items"))
        compare_lab(similarity, results, json_text(item, "id"));
    g_array_sort(similarity->pairs, more_alike_first);
    return similarity;
}

GHashTable *similarity_lines(const Similarity *similarity, const SimilarPair *pair, guint side)
{
    g_auto(Fingerprint) own =
        fingerprint_parse(json_string(pair->sides[side]->kernel, "fingerprint"));
    g_auto(Fingerprint) other =
        fingerprint_parse(json_string(pair->sides[!side]->kernel, "fingerprint"));
    const GArray *mine = own.features[FINGERPRINT_SOURCE],
                 *theirs = other.features[FINGERPRINT_SOURCE];
    GHashTable *counted = g_hash_table_lookup(similarity->counted, pair->lab);
    GHashTable *lines = g_hash_table_new(NULL, NULL);
    for (guint i = 0, n = 0; i < mine->len; i++) {
        const Feature *feature = &g_array_index(mine, Feature, i);
        while (n < theirs->len && g_array_index(theirs, Feature, n).hash < feature->hash)
            n++;
        if (n < theirs->len && g_array_index(theirs, Feature, n).hash == feature->hash &&
            g_hash_table_contains(counted, GUINT_TO_POINTER(feature->hash)))
            g_hash_table_add(lines, GUINT_TO_POINTER(feature->line));
    }
    return lines;
}
