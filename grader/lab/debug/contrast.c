#include "grader/lab/debug/contrast.h"

#include "grader/lab/problem/reference.h"

#include <inttypes.h>
#include <math.h>

/* Terms account for a value if they come within this share of their sizes. It allows for rounding
 * in any order, and to 16 bits. */
static const double ROUNDING = 0x1p-7;

/* Dividing by 5 and multiplying by 0.2f give the same weight. */
static const double WEIGHT_ROUNDING = 0x1p-16;

char *contrast_name_element(const Contrast *contrast, uint64_t address)
{
    const CaseBuffer *buffer = lab_case_buffer_at(contrast->answers, address);
    if (!buffer) {
        const Array *array = lineage_array_at(contrast->lineage, address);
        return array ? array_describe_element(array, (int64_t)(address - array->base), 1)
                     : g_strdup("this element");
    }
    const LabParameter *parameter = buffer->argument->parameter;
    const uint64_t index = (address - buffer->base) / element_size(parameter->type);
    const uint64_t columns = buffer->argument->columns;
    return parameter->rows ? g_strdup_printf("%s[%" PRIu64 "][%" PRIu64 "]", parameter->name,
                                             index / columns, index % columns)
                           : g_strdup_printf("%s[%" PRIu64 "]", parameter->name, index);
}

char *contrast_name_term(const Contrast *contrast, const InputTerm *term)
{
    GString *text = g_string_new(term_degree(term) ? NULL : "a constant");
    for (uint32_t i = 0; i < term_degree(term); i++) {
        g_autofree char *name = contrast_name_element(contrast, term->factors[i]);
        g_string_append_printf(text, "%s%s", i ? "*" : "", name);
    }
    return g_string_free(text, FALSE);
}

double contrast_input(const Contrast *contrast, uint64_t address)
{
    const CaseBuffer *buffer = lab_case_buffer_at(contrast->answers, address);
    if (!buffer || !buffer->argument->contents)
        return NAN;
    const ElementType type = buffer->argument->parameter->type;
    return element_get(type, buffer->argument->contents,
                       (address - buffer->base) / element_size(type));
}

double contrast_product(const Contrast *contrast, const InputTerm *term)
{
    double product = 1;
    for (uint32_t i = 0; i < term_degree(term); i++)
        product *= contrast_input(contrast, term->factors[i]);
    return product;
}

static bool accounts_for(const Contrast *contrast, const GArray *terms, double value)
{
    double sum = 0, size = 0;
    for (guint i = 0; i < terms->len; i++) {
        const InputTerm *term = &g_array_index(terms, InputTerm, i);
        const double part = term->weight * contrast_product(contrast, term);
        sum += part;
        size += fabs(part);
    }
    return fabs(sum - value) <= ROUNDING * size;
}

/* The terms of a value, and the inputs that reach it. Either may be NULL. */
typedef struct {
    GArray *terms, *inputs;
} Makeup;

static void makeup_clear(Makeup *makeup)
{
    g_clear_pointer(&makeup->terms, g_array_unref);
    g_clear_pointer(&makeup->inputs, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Makeup, makeup_clear)

static Makeup makeup_of(const Lineage *lineage, uint32_t node)
{
    return (Makeup){ terms_expand(lineage, node), terms_reaching(lineage, node) };
}

static Makeup built_in_makeup(const Contrast *contrast)
{
    const Problem *problem = contrast->answers->problem;
    const Makeup makeup = { g_array_new(FALSE, FALSE, sizeof(InputTerm)),
                            g_array_new(FALSE, FALSE, sizeof(InputTerm)) };
    ReferenceTerm listed;
    for (uint64_t k = 0;
         (listed = problem->lab->reference->term(problem, contrast->index, k)).n_factors; k++) {
        InputTerm term = { .weight = 1 };
        for (uint32_t f = 0; f < listed.n_factors; f++) {
            const ProblemArgument *input = problem_buffer(problem, listed.factors[f].buffer);
            term.factors[f] = contrast->answers->buffers[input - problem->arguments].base +
                              listed.factors[f].index * element_size(input->parameter->type);
            g_array_append_vals(makeup.inputs, &(InputTerm){ { term.factors[f] }, 1 }, 1);
        }
        g_array_append_val(makeup.terms, term);
    }
    terms_collect(makeup.terms);
    terms_collect(makeup.inputs);
    return makeup;
}

/* The reference kernel's run has the buffers at addresses of its own. */
static void readdress(GArray *terms, const LabCase *answers, const uint64_t *addresses)
{
    for (guint i = 0; i < terms->len; i++) {
        InputTerm *term = &g_array_index(terms, InputTerm, i);
        for (uint32_t f = 0; f < term_degree(term); f++) {
            const uint64_t address = term->factors[f];
            for (uint32_t p = 0; p < answers->request.lab->n_parameters; p++)
                if (address - addresses[p] < answers->buffers[p].argument->size)
                    term->factors[f] = address - addresses[p] + answers->buffers[p].base;
        }
    }
    terms_collect(terms);
}

static Makeup reference_makeup(const Contrast *contrast, const gint *cancel)
{
    const LabCase *answers = contrast->answers;
    if (answers->request.lab->reference)
        return built_in_makeup(contrast);
    uint64_t addresses[LAB_MAX_PARAMETERS];
    g_autoptr(Lineage) lineage = lab_case_follow_reference(answers, addresses, cancel);
    if (!lineage || lineage->has_gaps)
        return (Makeup){ 0 };
    const uint64_t offset =
        contrast->index * element_size(contrast->output->argument->parameter->type);
    const Makeup makeup = makeup_of(
        lineage, lineage_result(lineage, addresses[contrast->output - answers->buffers], offset));
    if (makeup.terms)
        readdress(makeup.terms, answers, addresses);
    readdress(makeup.inputs, answers, addresses);
    return makeup;
}

static GArray *pair_up(const GArray *want, const GArray *got)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ContrastRow));
    const InputTerm *wanted = (const InputTerm *)(void *)want->data;
    const InputTerm *found = (const InputTerm *)(void *)got->data;
    for (guint w = 0, g = 0; w < want->len || g < got->len;) {
        const int order = w == want->len  ? 1
                          : g == got->len ? -1
                                          : term_compare(&wanted[w], &found[g]);
        ContrastRow row = { .term = order <= 0 ? wanted[w] : found[g] };
        row.want = order <= 0 ? wanted[w++].weight : 0;
        row.got = order >= 0 ? found[g++].weight : 0;
        g_array_append_val(rows, row);
    }
    return rows;
}

static void count_once(GArray *inputs)
{
    for (guint i = 0; i < inputs->len; i++)
        g_array_index(inputs, InputTerm, i).weight = 1;
}

void contrast_make(Contrast *contrast, const gint *cancel)
{
    const CaseBuffer *output = contrast->output;
    if (!output || !output->got || !oracle_is_in_place(output->argument->parameter) ||
        !lab_case_is_compared(output, contrast->index) || contrast->lineage->has_gaps ||
        contrast->lineage->was_cut_short)
        return;
    g_auto(Makeup) want = reference_makeup(contrast, cancel);
    g_auto(Makeup) got = makeup_of(contrast->lineage, contrast->root);
    const double value =
        element_get(output->argument->parameter->type, output->got, contrast->index);
    if (!want.inputs)
        return;
    if (got.terms && got.inputs->len == 0 && contrast->root && value != 0 && isfinite(value))
        g_array_append_vals(got.terms, &(InputTerm){ .weight = value }, 1);
    contrast->is_exact =
        want.terms && got.terms &&
        accounts_for(contrast, want.terms, output->expected->want[contrast->index]) &&
        (!contrast->root || accounts_for(contrast, got.terms, value));
    count_once(want.inputs);
    contrast->rows =
        contrast->is_exact ? pair_up(want.terms, got.terms) : pair_up(want.inputs, got.inputs);
}

bool contrast_row_differs(const ContrastRow *row)
{
    return !(fabs(row->got - row->want) <= WEIGHT_ROUNDING * fabs(row->want));
}
