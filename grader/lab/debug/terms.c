#include "grader/lab/debug/terms.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORK = 1 << 21, MAX_PRODUCT_DEPTH = 8 };

uint32_t term_degree(const InputTerm *term)
{
    uint32_t degree = 0;
    while (degree < TERM_MAX_FACTORS && term->factors[degree])
        degree++;
    return degree;
}

static int compare_addresses(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

gint term_compare(gconstpointer left, gconstpointer right)
{
    const InputTerm *a = left, *b = right;
    int order = 0;
    for (uint32_t i = 0; i < TERM_MAX_FACTORS && order == 0; i++)
        order = compare_addresses(&a->factors[i], &b->factors[i]);
    return order;
}

void terms_collect(GArray *terms)
{
    InputTerm *all = (InputTerm *)(void *)terms->data;
    for (guint i = 0; i < terms->len; i++)
        qsort(all[i].factors, term_degree(&all[i]), sizeof *all[i].factors, compare_addresses);
    g_array_sort(terms, term_compare);
    guint kept = 0;
    for (guint i = 0; i < terms->len;) {
        InputTerm sum = all[i];
        while (++i < terms->len && term_compare(&all[i], &sum) == 0)
            sum.weight += all[i].weight;
        if (sum.weight != 0)
            all[kept++] = sum;
    }
    g_array_set_size(terms, kept);
}

static uint64_t address_of(const Lineage *lineage, const LineageNode *input)
{
    return lineage_site(lineage, input)->array->base + input->b;
}

/* A node can be used many times over, so each is visited once, after all that use it, with the sum
 * of the weights that they give it. */
typedef struct {
    const Lineage *lineage;
    GTree *pending; /* a node, to its weight */
    GArray *terms;
    uint32_t depth, *work;
} TermExpansion;

static GArray *expand(const Lineage *lineage, uint32_t node, uint32_t depth, uint32_t *work);

static gint latest_first(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b));
}

static void give_weight(const TermExpansion *expansion, uint32_t node, double weight)
{
    double *sum = g_tree_lookup(expansion->pending, GUINT_TO_POINTER(node));
    if (sum)
        *sum += weight;
    else if (node)
        g_tree_insert(expansion->pending, GUINT_TO_POINTER(node),
                      g_memdup2(&weight, sizeof weight));
}

static bool multiply_out(const TermExpansion *expansion, const LineageNode *product, double weight)
{
    if (expansion->depth == MAX_PRODUCT_DEPTH)
        return false;
    const uint32_t depth = expansion->depth + 1;
    g_autoptr(GArray) left = expand(expansion->lineage, product->a, depth, expansion->work);
    g_autoptr(GArray) right = expand(expansion->lineage, product->b, depth, expansion->work);
    for (guint i = 0; left && right && i < left->len; i++) {
        for (guint k = 0; k < right->len; k++) {
            InputTerm term = g_array_index(left, InputTerm, i);
            const InputTerm *other = &g_array_index(right, InputTerm, k);
            const uint32_t degree = term_degree(&term), more = term_degree(other);
            if (degree + more > TERM_MAX_FACTORS || ++*expansion->work > MAX_WORK)
                return false;
            memcpy(term.factors + degree, other->factors, more * sizeof *term.factors);
            term.weight *= other->weight * weight;
            g_array_append_val(expansion->terms, term);
        }
    }
    return left && right;
}

static bool visit_product(const TermExpansion *expansion, const LineageNode *product, double weight)
{
    const LineageNode *a = lineage_node(expansion->lineage, product->a);
    const LineageNode *b = lineage_node(expansion->lineage, product->b);
    if (a->kind == LINEAGE_CONSTANT)
        give_weight(expansion, product->b, weight * lineage_constant(a));
    else if (b->kind == LINEAGE_CONSTANT)
        give_weight(expansion, product->a, weight * lineage_constant(b));
    else
        return multiply_out(expansion, product, weight);
    return true;
}

static bool visit(const TermExpansion *expansion, const LineageNode *node, double weight)
{
    InputTerm term = { .weight = weight };
    switch (node->kind) {
    case LINEAGE_INPUT:
        term.factors[0] = address_of(expansion->lineage, node);
        g_array_append_val(expansion->terms, term);
        return true;
    case LINEAGE_CONSTANT:
        term.weight *= lineage_constant(node);
        g_array_append_val(expansion->terms, term);
        return true;
    case LINEAGE_SUM:
        give_weight(expansion, node->b, weight);
        G_GNUC_FALLTHROUGH;
    case LINEAGE_STORED:
        give_weight(expansion, node->a, weight);
        return true;
    case LINEAGE_PRODUCT:
        return visit_product(expansion, node, weight);
    default:
        return false;
    }
}

static GArray *expand(const Lineage *lineage, uint32_t node, uint32_t depth, uint32_t *work)
{
    g_autoptr(GTree) pending = g_tree_new_full(latest_first, NULL, NULL, g_free);
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(InputTerm));
    const TermExpansion expansion = { lineage, pending, terms, depth, work };
    give_weight(&expansion, node, 1);
    for (GTreeNode *first; (first = g_tree_node_first(pending));) {
        gconstpointer key = g_tree_node_key(first);
        const double weight = *(const double *)g_tree_node_value(first);
        g_tree_remove(pending, key);
        if (++*work > MAX_WORK ||
            !visit(&expansion, lineage_node(lineage, GPOINTER_TO_UINT(key)), weight))
            return NULL;
    }
    terms_collect(terms);
    return g_steal_pointer(&terms);
}

GArray *terms_expand(const Lineage *lineage, uint32_t node)
{
    return expand(lineage, node, 0, &(uint32_t){ 0 });
}

static uint32_t first_operand(const LineageNode *node)
{
    return node->kind > LINEAGE_CONSTANT ? node->a : 0;
}

static uint32_t second_operand(const LineageNode *node)
{
    return node->kind > LINEAGE_STORED ? node->b : 0;
}

GArray *terms_reaching(const Lineage *lineage, uint32_t node)
{
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(InputTerm));
    g_autofree bool *is_used = g_new0(bool, node + 1);
    for (is_used[node] = true; node > 0; node--) {
        const LineageNode *used = is_used[node] ? lineage_node(lineage, node) : NULL;
        if (used && used->kind == LINEAGE_INPUT)
            g_array_append_vals(terms, &(InputTerm){ { address_of(lineage, used) }, 1 }, 1);
        else if (used)
            is_used[first_operand(used)] = is_used[second_operand(used)] = true;
    }
    terms_collect(terms);
    return terms;
}

/* For each node, which of the term's factors went into it. The term is held from the first
 * product that brings the last of them together. */
bool *terms_follow(const Lineage *lineage, const InputTerm *term)
{
    const uint32_t degree = term_degree(term), all = (1U << degree) - 1;
    g_autofree uint8_t *factors = g_new0(uint8_t, lineage->nodes->len);
    g_autofree bool *holds = g_new0(bool, lineage->nodes->len);
    bool is_computed = false;
    for (uint32_t n = 1; n < lineage->nodes->len; n++) {
        const LineageNode *node = lineage_node(lineage, n);
        const uint32_t a = first_operand(node), b = second_operand(node);
        factors[n] = factors[a] | factors[b];
        for (uint32_t f = 0; node->kind == LINEAGE_INPUT && f < degree; f++)
            factors[n] |= (address_of(lineage, node) == term->factors[f]) << f;
        const bool makes_it = degree == 1
                                  ? node->kind == LINEAGE_INPUT
                                  : node->kind == LINEAGE_PRODUCT && factors[a] && factors[b];
        holds[n] = holds[a] || holds[b] || (makes_it && factors[n] == all);
        is_computed |= holds[n] && node->kind != LINEAGE_INPUT;
    }
    return is_computed ? g_steal_pointer(&holds) : NULL;
}
