/* Reads a lab's listed cases, whose inputs stand in the JSON or in data files. */
#include "base/files.h"
#include "grader/lab/problem/problem.h"
#include "grader/lab/spec/reading.h"

#include <math.h>
#include <string.h>

enum { MAX_CASES = 32, MAX_DATA_BYTES = 4 << 20 };

/* A list, or a list of rows. */
static void add_listed(const Field *field, GArray *values)
{
    FIELD_EACH (entry, field) {
        if (cJSON_IsArray(entry.json)) {
            add_listed(&entry, values);
            continue;
        }
        const double value = field_as_number(&entry, -G_MAXDOUBLE, G_MAXDOUBLE);
        g_array_append_val(values, value);
    }
}

/* Returns the first word of the line that is no number, having added nothing; or NULL. */
static char *add_line(const char *line, GArray *values)
{
    const guint before = values->len;
    g_auto(GStrv) words = g_strsplit_set(line, " \t\r,;\"", -1);
    for (char **word = words; *word && **word != '#'; word++) {
        char *end = NULL;
        const double value = g_ascii_strtod(*word, &end);
        if (*end || isnan(value)) {
            g_array_set_size(values, before);
            return g_strdup(*word);
        }
        if (**word)
            g_array_append_val(values, value);
    }
    return NULL;
}

/* Numbers between white space, commas or semicolons. Lines of words before the first number are a
 * title or a header, and # starts a comment. */
static void add_file(const Lab *lab, const Field *field, GArray *values)
{
    const char *path = field_as_path(field, lab->course_dir);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = path ? file_read_text(path, MAX_DATA_BYTES, &error) : NULL;
    field_blame(field, error);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (guint i = 0; lines[i] && !field_failed(field); i++) {
        g_autofree char *word = add_line(lines[i], values);
        if (word && values->len > 0)
            field_fail(field, "%s:%u: '%.40s' is no number", path, i + 1, word);
    }
}

static void check_values(const Field *field, const ProblemArgument *input, const GArray *values)
{
    const ElementType type = input->parameter->type;
    const uint64_t count = input->rows * input->columns;
    if (values->len != count)
        field_fail(field, "has %u numbers, but at this shape %s holds %" G_GUINT64_FORMAT "%s",
                   values->len, input->parameter->name, count,
                   values->len > count && cJSON_IsString(field->json)
                       ? "; a comma separates numbers, so write decimals with a point"
                       : "");
    for (guint i = 0; i < values->len && element_is_integer(type); i++) {
        const double value = g_array_index(values, double, i);
        ElementValue held;
        element_set(type, &held, 0, value);
        if (element_get(type, &held, 0) != value)
            field_fail(field, "%.16g does not fit the type %s", value, element_type_name(type));
    }
}

static void read_inputs(const Lab *lab, const Field *object, ListedCase *listed)
{
    const Field inputs = field_member(object, "inputs");
    Problem problem;
    field_required(&inputs);
    field_map(&inputs, LAB_MAX_PARAMETERS);
    if (field_failed(object) ||
        !problem_lay_out(lab, &listed->shape, 0, UINT64_MAX, &problem, NULL))
        return;
    FIELD_EACH (entry, &inputs) {
        const int index = lab_find_parameter(lab, entry.key);
        if (index < 0 || !problem_is_input(&problem.arguments[index])) {
            field_fail(&entry, "is none of the lab's input or inout buffers");
            return;
        }
        GArray *values =
            arena_own(&object->reader->memory, g_array_new(FALSE, FALSE, sizeof(double)),
                      (GDestroyNotify)g_array_unref);
        if (cJSON_IsArray(entry.json))
            add_listed(&entry, values);
        else
            add_file(lab, &entry, values);
        check_values(&entry, &problem.arguments[index], values);
        listed->inputs[index] = values;
    }
}

void lab_read_cases(Lab *lab, const Field *root)
{
    const Field list = field_member(root, "cases");
    ListedCase *cases = FIELD_NEW(root, ListedCase, field_array(&list, 0, MAX_CASES));
    lab->cases = cases;
    FIELD_EACH (entry, &list) {
        field_object(&entry, "name shape inputs");
        const Field shape = field_member(&entry, "shape");
        ListedCase *listed = &cases[entry.index];
        g_autofree char *numbered = g_strdup_printf("case %u", entry.index + 1);
        listed->name = member_text(&entry, "name", arena_text(&root->reader->memory, numbered));
        listed->shape = lab_read_shape(lab, &shape, PROBLEM_MAX_BYTES);
        read_inputs(lab, &entry, listed);
        listed->shape.listed = ++lab->n_cases;
    }
}
