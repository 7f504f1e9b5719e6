#include "grader/lab/spec/shape.h"

#include "base/error.h"
#include "grader/lab/problem/random.h"

#include <string.h>

/* The text between the separators x, *, comma and multiplication sign, without spaces. */
static char **split_sizes(const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00d7", "x", 0);
    char **pieces = g_strsplit_set(plain->str, "xX*,", -1);
    for (char **piece = pieces; *piece; piece++)
        g_strstrip(*piece);
    return pieces;
}

static bool read_size(const char *text, uint32_t *size)
{
    guint64 value = 0;
    const bool valid = g_ascii_string_to_unsigned(text, 10, 1, INT32_MAX, &value, NULL);
    *size = (uint32_t)value;
    return valid;
}

uint32_t sizes_parse(const char *text, uint32_t *sizes, uint32_t capacity, GError **error)
{
    g_auto(GStrv) pieces = split_sizes(text);
    const guint count = g_strv_length(pieces);
    if (count == 0 || count > capacity)
        return input_error(error, "'%s' has %u sizes; give 1 to %u", text, count, capacity);
    for (guint i = 0; i < count; i++)
        if (!read_size(pieces[i], &sizes[i]))
            return input_error(error, "in '%s', '%s' is no whole number from 1 to 2147483647", text,
                               pieces[i]);
    return count;
}

static gboolean wrong_count(const Lab *lab, const char *text, GError **error)
{
    g_autofree char *form = g_strjoinv("x", lab->dimensions);
    return input_error(error, "'%s' is not of the form %s", text, form);
}

const ListedCase *lab_listed_case(const Lab *lab, const Shape *shape)
{
    const bool is_numbered = shape->listed >= 1 && shape->listed <= lab->n_cases;
    const ListedCase *listed = is_numbered ? &lab->cases[shape->listed - 1] : NULL;
    return listed && shape_compare(&listed->shape, shape) == 0 ? listed : NULL;
}

gboolean lab_parse_shape(const Lab *lab, const char *text, Shape *shape, GError **error)
{
    *shape = (Shape){ .n_sizes = g_strv_length(lab->dimensions) };
    const char *mark = strchr(text, '#');
    g_autofree char *sizes = g_strndup(text, strcspn(text, "#"));
    const uint32_t count = sizes_parse(sizes, shape->sizes, LAB_MAX_DIMENSIONS, error);
    if (count == 0)
        return FALSE;
    if (count != 1 && count != shape->n_sizes)
        return wrong_count(lab, text, error);
    for (uint32_t i = count; i < shape->n_sizes; i++)
        shape->sizes[i] = shape->sizes[0];
    if (mark && !(read_size(mark + 1, &shape->listed) && lab_listed_case(lab, shape)))
        return input_error(error, "'%s' is none of the cases that lab %s lists", text, lab->id);
    return TRUE;
}

/* span: SIZE [".." SIZE ["/" SIZE]] */
static bool read_span(char *text, uint32_t *low, uint32_t *high, uint32_t *step)
{
    char *dots = strstr(text, ".."), *slash = dots ? strchr(dots, '/') : NULL;
    if (dots)
        *dots = '\0';
    if (slash)
        *slash = '\0';
    return read_size(text, low) && read_size(dots ? dots + 2 : text, high) &&
           read_size(slash ? slash + 1 : "1", step) && *low <= *high;
}

gboolean shape_range_parse(const Lab *lab, const char *text, ShapeRange *range, GError **error)
{
    g_auto(GStrv) pieces = split_sizes(text);
    const Shape empty = { .n_sizes = g_strv_length(lab->dimensions) };
    *range = (ShapeRange){ empty, empty, empty };
    if (g_strv_length(pieces) != empty.n_sizes)
        return wrong_count(lab, text, error);
    for (guint i = 0; pieces[i]; i++)
        if (!read_span(pieces[i], &range->low.sizes[i], &range->high.sizes[i],
                       &range->step.sizes[i]))
            return input_error(error, "in '%s', write each size as 64, 20..60 or 16..256/16", text);
    return TRUE;
}

Shape shape_range_draw(const ShapeRange *range, uint64_t *random_state)
{
    Shape shape = range->low;
    for (uint32_t i = 0; i < shape.n_sizes; i++) {
        const uint32_t choices = (range->high.sizes[i] - shape.sizes[i]) / range->step.sizes[i] + 1;
        shape.sizes[i] += (uint32_t)(random_next(random_state) % choices) * range->step.sizes[i];
    }
    return shape;
}

static double volume(const Shape *shape)
{
    double product = 1;
    for (uint32_t i = 0; i < shape->n_sizes; i++)
        product *= shape->sizes[i];
    return product;
}

gint shape_compare(gconstpointer a, gconstpointer b)
{
    const Shape *first = a, *second = b;
    if (volume(first) != volume(second))
        return volume(first) < volume(second) ? -1 : 1;
    for (uint32_t i = 0; i < first->n_sizes; i++)
        if (first->sizes[i] != second->sizes[i])
            return first->sizes[i] < second->sizes[i] ? -1 : 1;
    /* A listed case was chosen to be easy to follow, so it comes before random inputs. */
    const uint32_t first_place = first->listed - 1, second_place = second->listed - 1;
    return (first_place > second_place) - (first_place < second_place);
}

char *shape_text(const Shape *shape)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < shape->n_sizes; i++)
        g_string_append_printf(text, "%s%u", i ? "x" : "", shape->sizes[i]);
    if (shape->listed)
        g_string_append_printf(text, "#%u", shape->listed);
    return g_string_free(text, FALSE);
}

char *lab_shape_words(const Lab *lab, const Shape *shape)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < shape->n_sizes; i++)
        g_string_append_printf(text, "%s%s=%u", i ? ", " : "", lab->dimensions[i], shape->sizes[i]);
    const ListedCase *listed = lab_listed_case(lab, shape);
    if (listed)
        g_string_append_printf(text, " (%s)", listed->name);
    return g_string_free(text, FALSE);
}
