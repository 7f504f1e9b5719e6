#include "grader/lab/debug/why.h"

#include "base/list.h"
#include "grader/lab/debug/contrast.h"

#include <math.h>

enum { MOST_INPUTS_NAMED = 8 };

typedef struct {
    Contrast contrast;
    Why *why;
} Explainer;

void why_free(Why *why)
{
    if (!why)
        return;
    for (guint i = 0; i < why->facts->len; i++)
        g_free(why_fact(why, i)->text);
    g_array_unref(why->facts);
    g_free(why->element);
    g_free(why->outcome);
    g_free(why->table);
    g_free(why);
}

/* Adds a fact that can be seen where `node` was made, unless that is 0. */
G_GNUC_PRINTF(4, 5)
static void add_fact(const Explainer *explainer, uint32_t node, bool is_cause, const char *format,
                     ...)
{
    const Lineage *lineage = explainer->contrast.lineage;
    const LineageNode *made = lineage_node(lineage, node);
    const LineageSite *site = lineage_site(lineage, made);
    va_list args;
    va_start(args, format);
    WhyFact fact = { .text = g_strdup_vprintf(format, args), .is_cause = is_cause };
    va_end(args);
    if (site->block.x) {
        fact.place = site->place;
        fact.place.lane = made->lane;
    }
    if (made->kind == LINEAGE_STORED) {
        fact.base = site->array->base;
        fact.offset = made->b;
    }
    g_array_append_val(explainer->why->facts, fact);
}

/* "thread 1 of block 0 on line 18" */
static char *describe_lane(const LineageSite *site, uint32_t lane)
{
    g_autofree char *who = site->block.x
                               ? simt_describe_thread(site->grid, site->block, site->place.block,
                                                      site->place.warp * WARP_SIZE + lane)
                               : g_strdup("the launcher");
    return g_strdup_printf("%s on line %u", who, site->place.line);
}

static char *describe_maker(const Lineage *lineage, uint32_t node)
{
    const LineageNode *made = lineage_node(lineage, node);
    return describe_lane(lineage_site(lineage, made), made->lane);
}

static char *name_cell(const Explainer *explainer, const LineageNode *stored)
{
    const Array *array = lineage_site(explainer->contrast.lineage, stored)->array;
    return lab_case_buffer_at(explainer->contrast.answers, array->base)
               ? contrast_name_element(&explainer->contrast, array->base + stored->b)
               : array_describe_element(array, stored->b, 1);
}

static bool stores_element(const Explainer *explainer, const LineageNode *node)
{
    return node->kind == LINEAGE_STORED && node->b == explainer->why->offset &&
           lineage_site(explainer->contrast.lineage, node)->array->base == explainer->why->base;
}

/* ---- Who stored it ---- */

/* Where the stores end tells most about an element that has none. */
static void tell_neighbour(const Explainer *explainer)
{
    const Contrast *contrast = &explainer->contrast;
    Why *why = explainer->why;
    const uint32_t node =
        why->offset ? lineage_result(contrast->lineage, why->base, why->offset - 1) : 0;
    if (lineage_node(contrast->lineage, node)->kind != LINEAGE_STORED)
        return;
    g_autofree char *maker = describe_maker(contrast->lineage, node);
    add_fact(explainer, node, false, "The element before it was stored by %s.", maker);
    why->is_telling = true;
}

static void tell_store(const Explainer *explainer)
{
    const Lineage *lineage = explainer->contrast.lineage;
    const uint32_t root = explainer->contrast.root;
    const LineageNode *node = lineage_node(lineage, root);
    const char *element = explainer->why->element;
    if (lineage->has_gaps) {
        add_fact(explainer, 0, false,
                 "%s cannot be followed back, because the run is too long or passes values "
                 "through the host or through recursion.",
                 element);
        return;
    }
    if (node->kind != LINEAGE_STORED) {
        add_fact(explainer, 0, false, "No thread stored %s%s.", element,
                 lineage->was_cut_short ? " before the run was stopped" : "");
        tell_neighbour(explainer);
        return;
    }
    uint32_t count = 0;
    for (uint32_t n = 1; n <= root; n++)
        count += stores_element(explainer, lineage_node(lineage, n)) &&
                 lineage_site(lineage, lineage_node(lineage, n))->block.x;
    const bool is_atomic = lineage_site(lineage, node)->is_atomic;
    g_autofree char *maker = describe_maker(lineage, root);
    g_autofree char *among =
        count > 1 ? g_strdup_printf(", the last of %u writes to it", count) : NULL;
    add_fact(explainer, root, false, "%s was %s by %s%s.", element,
             is_atomic ? "updated" : "stored", maker, among ? among : "");
}

/* ---- Where a missing term went ---- */

static char *fate_of_uncomputed(const Explainer *explainer, const InputTerm *term)
{
    const Contrast *contrast = &explainer->contrast;
    for (uint32_t i = 0; i < term_degree(term); i++) {
        const uint32_t input = lineage_input(contrast->lineage, term->factors[i]);
        if (input && lineage_node(contrast->lineage, input)->reader)
            continue;
        g_autofree char *name = contrast_name_element(contrast, term->factors[i]);
        return g_strdup_printf("no thread read %s", term_degree(term) > 1 ? name : "it");
    }
    return g_strdup(term_degree(term) > 1 ? "its factors were read, but never multiplied together"
                                          : "it was read, but never used");
}

typedef struct {
    uint32_t last;                   /* the last node that holds the term */
    uint32_t overwritten;            /* the last that put it in the element itself */
    uint32_t elsewhere, n_elsewhere; /* outputs that end up with it */
} TermTrail;

static TermTrail find_trail(const Explainer *explainer, const bool *holds)
{
    const Lineage *lineage = explainer->contrast.lineage;
    TermTrail trail = { 0 };
    for (uint32_t n = 1; n < lineage->nodes->len; n++) {
        const LineageNode *node = lineage_node(lineage, n);
        const Array *array =
            holds[n] && node->kind == LINEAGE_STORED ? lineage_site(lineage, node)->array : NULL;
        trail.last = holds[n] ? n : trail.last;
        if (array && stores_element(explainer, node)) {
            trail.overwritten = n;
        } else if (array && array->is_output &&
                   lineage_result(lineage, array->base, node->b) == n) {
            trail.elsewhere = n;
            trail.n_elsewhere++;
        }
    }
    return trail;
}

/* NULL if there is nothing to say. Sets `node` to where it can be seen. */
static char *fate_of(const Explainer *explainer, const InputTerm *term, uint32_t *node)
{
    const Lineage *lineage = explainer->contrast.lineage;
    g_autofree bool *holds = terms_follow(lineage, term);
    if (!holds)
        return fate_of_uncomputed(explainer, term);
    if (holds[explainer->contrast.root])
        return g_strdup("it was added, and then taken away again");
    const TermTrail trail = find_trail(explainer, holds);
    if (!trail.overwritten && trail.n_elsewhere > 1)
        return NULL;
    *node = trail.overwritten ? trail.overwritten : trail.elsewhere ? trail.elsewhere : trail.last;
    g_autofree char *maker = describe_maker(lineage, *node);
    explainer->why->is_telling = true;
    if (trail.overwritten)
        return g_strdup_printf("it was stored there by %s, and then overwritten", maker);
    if (lineage_node(lineage, *node)->kind != LINEAGE_STORED)
        return g_strdup_printf("it got no further than a register of %s", maker);
    const LineageNode *stored = lineage_node(lineage, *node);
    g_autofree char *cell = name_cell(explainer, stored);
    if (trail.elsewhere || !stored->reader)
        return g_strdup_printf("it was %s in %s by %s", trail.elsewhere ? "put" : "left", cell,
                               maker);
    g_autofree char *reader = describe_lane(
        &g_array_index(lineage->sites, LineageSite, stored->reader), stored->reader_lane);
    return g_strdup_printf(
        "it was left in %s by %s. It was last read by %s, and never stored again", cell, maker,
        reader);
}

/* ---- How the terms differ ---- */

typedef enum { TERM_MISSING, TERM_MISCOUNTED, TERM_EXTRA, TERM_CONSTANT, TERM_RIGHT } TermFault;

static TermFault fault_of(const ContrastRow *row)
{
    if (!contrast_row_differs(row))
        return TERM_RIGHT;
    if (term_degree(&row->term) == 0)
        return TERM_CONSTANT;
    return row->got == 0 ? TERM_MISSING : row->want == 0 ? TERM_EXTRA : TERM_MISCOUNTED;
}

static char *describe_weight(const ContrastRow *row, const char *element)
{
    const double times = row->got / row->want;
    if (times == -1)
        return g_strdup_printf("has the wrong sign in %s", element);
    if (row->want == 1 && times == floor(times) && times > 1)
        return g_strdup_printf("was counted %.0f times in %s", times, element);
    return g_strdup_printf("has the weight %.4g in %s, and should have %.4g", row->got, element,
                           row->want);
}

static void tell_fault(const Explainer *explainer, const ContrastRow *row, guint count)
{
    const Contrast *contrast = &explainer->contrast;
    const char *element = explainer->why->element;
    const TermFault fault = fault_of(row);
    g_autofree char *name = contrast_name_term(contrast, &row->term);
    g_autofree char *more =
        count > 1
            ? g_strdup_printf(" %u more %s%s %s too.", count - 1,
                              contrast->is_exact ? "term" : "input", count > 2 ? "s" : "",
                              fault == TERM_MISSING ? (count > 2 ? "are missing" : "is missing")
                              : fault == TERM_MISCOUNTED
                                  ? (count > 2 ? "are miscounted" : "is miscounted")
                                  : (count > 2 ? "are extra" : "is extra"))
            : g_strdup("");
    uint32_t node = 0;
    g_autofree char *detail = fault == TERM_MISSING      ? fate_of(explainer, &row->term, &node)
                              : fault == TERM_MISCOUNTED ? describe_weight(row, element)
                                                         : NULL;
    if (fault == TERM_MISSING)
        add_fact(explainer, node, true, "%s never reached %s%s%s.%s", name, element,
                 detail ? ": " : "", detail ? detail : "", more);
    else if (fault == TERM_MISCOUNTED)
        add_fact(explainer, 0, true, "%s %s.%s", name, detail, more);
    else if (fault == TERM_EXTRA)
        add_fact(explainer, 0, true, "%s reached %s, and does not belong in it.%s", name, element,
                 more);
    else
        add_fact(explainer, 0, true,
                 "The part of %s that comes from no input is %.7g, and should be %.7g.", element,
                 row->got, row->want);
}

static void tell_faults(const Explainer *explainer)
{
    const Contrast *contrast = &explainer->contrast;
    const ContrastRow *first[TERM_RIGHT + 1] = { 0 };
    guint counts[TERM_RIGHT + 1] = { 0 };
    for (guint i = 0; i < contrast->rows->len; i++) {
        const ContrastRow *row = &g_array_index(contrast->rows, ContrastRow, i);
        if (counts[fault_of(row)]++ == 0)
            first[fault_of(row)] = row;
    }
    for (TermFault fault = 0; fault < TERM_RIGHT; fault++)
        if (first[fault])
            tell_fault(explainer, first[fault], counts[fault]);
    if (counts[TERM_RIGHT] < contrast->rows->len || contrast->rows->len == 0)
        return;
    const bool is_wrong = contrast->output->is_wrong[contrast->index];
    add_fact(explainer, 0, is_wrong, "The same inputs reach it as in the reference%s.",
             !is_wrong            ? ""
             : contrast->is_exact ? ", each as often, so look for precision that is lost on the way"
                                  : ", so look at the arithmetic that is done with them");
}

static void tell_inputs(const Explainer *explainer)
{
    const Contrast *contrast = &explainer->contrast;
    g_autoptr(GArray) terms = terms_reaching(contrast->lineage, contrast->root);
    g_autoptr(GPtrArray) names = list_new();
    for (guint i = 0; i < terms->len; i++)
        g_ptr_array_add(names,
                        i < MOST_INPUTS_NAMED
                            ? contrast_name_term(contrast, &g_array_index(terms, InputTerm, i))
                            : NULL);
    g_autofree char *listed = list_join(names, ", ", MOST_INPUTS_NAMED);
    if (terms->len)
        add_fact(explainer, 0, false, "It was computed from %s.", listed);
    else
        add_fact(explainer, 0, false, "No input went into it.");
}

static char *describe_outcome(const Explainer *explainer)
{
    const Contrast *contrast = &explainer->contrast;
    const CaseBuffer *output = contrast->output;
    const char *element = explainer->why->element;
    const double want = output->expected->want[contrast->index];
    const double got = element_get(output->argument->parameter->type, output->got, contrast->index);
    const int figures = want == floor(want) && got == floor(got) ? 16 : 7;
    if (!lab_case_is_compared(output, contrast->index))
        return g_strdup_printf("%s lies past the end of the result, so it may hold anything.",
                               element);
    if (!output->is_wrong[contrast->index])
        return g_strdup_printf("%s is %.*g, which is right.", element, figures, got);
    if (!oracle_is_in_place(output->argument->parameter))
        return g_strdup_printf("%s is %.*g, which does not fit a right result.", element, figures,
                               got);
    if (!contrast->root && !contrast->lineage->has_gaps)
        return g_strdup_printf("%s should be %.*g.", element, figures, want);
    return g_strdup_printf("%s is %.*g, and should be %.*g.", element, figures,
                           isnan(got) ? fabs(got) : got, figures, want);
}

Why *why_explain(const Lineage *lineage, const LabCase *answers, uint64_t base, uint64_t offset,
                 const gint *cancel)
{
    const CaseBuffer *buffer = lab_case_buffer_at(answers, base);
    Explainer explainer = {
        .contrast = { lineage, answers, buffer && buffer->got ? buffer : NULL,
                      buffer ? offset / element_size(buffer->argument->parameter->type) : 0,
                      lineage_result(lineage, base, offset) },
        .why = g_new(Why, 1),
    };
    Contrast *contrast = &explainer.contrast;
    Why *why = explainer.why;
    *why = (Why){ .element = contrast_name_element(contrast, base + offset),
                  .base = base,
                  .offset = offset,
                  .facts = g_array_new(FALSE, FALSE, sizeof(WhyFact)) };
    const bool is_stored =
        !lineage->has_gaps && lineage_node(lineage, contrast->root)->kind == LINEAGE_STORED;
    why->is_telling = is_stored;
    why->outcome = contrast->output ? describe_outcome(&explainer) : NULL;
    tell_store(&explainer);
    contrast_make(contrast, cancel);
    if (contrast->rows)
        tell_faults(&explainer);
    else if (is_stored)
        tell_inputs(&explainer);
    why->table = contrast_table(contrast);
    g_clear_pointer(&contrast->rows, g_array_unref);
    return why;
}

const WhyFact *why_main_fact(const Why *why)
{
    const WhyFact *best = NULL;
    for (guint i = 0; i < why->facts->len; i++) {
        const WhyFact *fact = why_fact(why, i);
        if (fact->place.line && (!best || (fact->is_cause && !best->is_cause)))
            best = fact;
    }
    return best;
}

char *why_text(const Why *why)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < why->facts->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", why_fact(why, i)->text);
    return g_string_free(text, FALSE);
}
