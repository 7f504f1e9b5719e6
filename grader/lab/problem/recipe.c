#include "grader/lab/problem/recipe.h"

#include "grader/lab/problem/random.h"

#include <string.h>

typedef struct {
    enum { RECIPE_RANDOM, RECIPE_INDEX, RECIPE_LIST } kind;
    ElementType type;
    uint32_t shift; /* from an offset to an index */
    uint32_t n_values;
    uint64_t state;
    double values[]; /* the list, or the two ends of the random range */
} Recipe;

static GBytes *recipe_new(const Recipe *head, const double *values)
{
    const size_t size = sizeof *head + head->n_values * sizeof *values;
    Recipe *recipe = g_malloc(size);
    *recipe = *head;
    recipe->shift = (uint32_t)__builtin_ctz(element_size(head->type));
    if (values)
        memcpy(recipe->values, values, head->n_values * sizeof *values);
    return g_bytes_new_take(recipe, size);
}

GBytes *recipe_random(ElementType type, uint64_t state, double low, double high)
{
    return recipe_new(&(Recipe){ RECIPE_RANDOM, type, .n_values = 2, .state = state },
                      (const double[]){ low, high });
}

GBytes *recipe_index(ElementType type)
{
    return recipe_new(&(Recipe){ .kind = RECIPE_INDEX, .type = type }, NULL);
}

GBytes *recipe_list(ElementType type, const double *values, uint32_t count)
{
    return recipe_new(&(Recipe){ RECIPE_LIST, type, .n_values = count }, values);
}

void recipe_fill(const void *recipe, uint64_t offset, uint32_t size, void *bytes)
{
    const Recipe *rule = recipe;
    const uint64_t first = offset >> rule->shift;
    const uint32_t count = size >> rule->shift;
    if (rule->kind == RECIPE_RANDOM) {
        uint64_t state = random_skip(rule->state, first);
        random_fill(&state, rule->type, bytes, count, rule->values[0], rule->values[1]);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        element_set(rule->type, bytes, i,
                    rule->kind == RECIPE_INDEX ? (double)(first + i)
                                               : rule->values[(first + i) % rule->n_values]);
}
