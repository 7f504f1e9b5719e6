/* The parameters of a lab's `solve`: reading them, and declaring them in C. */
#include "grader/lab/spec/reading.h"
#include "grader/lab/spec/scope.h"

#include <math.h>

const char *lab_read_formula(const Lab *lab, const Field *field, const char *fallback)
{
    const char *text = field->json || !fallback ? field_as_text(field) : fallback;
    Scope scope = { 0 };
    scope_add_shape(&scope, lab, &(Shape){ 0 });
    scope_check(&scope, text, field);
    return text;
}

static void read_size(const Lab *lab, const Field *object, LabParameter *parameter)
{
    const Field size = field_member(object, "size");
    if (!cJSON_IsArray(size.json))
        parameter->columns = lab_read_formula(lab, &size, NULL);
    else if (field_array(&size, 1, G_MAXUINT) > 2)
        field_fail(&size, "must be a length such as \"n\", or [rows, columns]");
    FIELD_EACH (entry, &size) {
        parameter->rows = parameter->columns;
        parameter->columns = lab_read_formula(lab, &entry, NULL);
    }
}

static void read_range(const Field *object, LabParameter *parameter)
{
    const bool is_signed = parameter->type != ELEMENT_UNSIGNED && parameter->type != ELEMENT_BYTE;
    parameter->high = element_is_integer(parameter->type) ? 100 : 1;
    parameter->low = is_signed ? -parameter->high : 0;
    const Field range = field_member(object, "range");
    if (!range.json)
        return;
    parameter->low = cJSON_GetNumberValue(cJSON_GetArrayItem(range.json, 0));
    parameter->high = cJSON_GetNumberValue(cJSON_GetArrayItem(range.json, 1));
    if (cJSON_GetArraySize(range.json) != 2 || !(parameter->low <= parameter->high) ||
        !isfinite(parameter->high - parameter->low))
        field_fail(&range, "must be [lowest, highest]");
}

static void read_type(const Field *object, LabParameter *parameter)
{
    const Field type = field_member(object, "type");
    const bool is_scalar = parameter->role == ROLE_SCALAR;
    const char *name = member_text(object, "type", is_scalar ? "int" : "float");
    parameter->width = element_vector_parse(name, &parameter->type);
    if (parameter->width == 0)
        field_fail(&type, "must be float, int, bf16, half, double, unsigned, byte or long, or a "
                          "vector type such as float4 or uchar3");
    else if (parameter->width > 1 && is_scalar)
        field_fail(&type, "only a buffer may have a vector type");
    else if (parameter->width > 2 && element_size(parameter->type) == 2)
        field_fail(&type, "CUDA has vectors of only two 16-bit reals");
}

/* The name of a function or a parameter, or NULL if the key is absent. */
static const char *read_name(const Field *object, const char *key)
{
    const Field field = field_member(object, key);
    const char *name = field.json ? field_as_text(&field) : NULL;
    if (name && !text_is_identifier(name))
        field_fail(&field, "'%s' is no C name", name);
    return name;
}

static void read_comparison(const Field *object, LabParameter *parameter)
{
    static const char *const orders[] = { "same", "any", NULL };
    const Field order = field_member(object, "order"), length = field_member(object, "length");
    parameter->checker = read_name(object, "checker");
    parameter->length = read_name(object, "length");
    parameter->is_unordered = member_choice(object, "order", orders, 0) == 1;
    parameter->within = member_number(object, "within", 0, 0, G_MAXDOUBLE);
    if (parameter->is_unordered && (parameter->rows || parameter->width > 1 || parameter->checker))
        field_fail(&order, "is for a plain list of numbers; a checker can judge anything else");
    if (parameter->length && parameter->rows)
        field_fail(&length, "is for a list, and this is a matrix");
}

static void read_buffer(const Lab *lab, const Field *object, LabParameter *parameter)
{
    static const char *const memories[] = { [RUNTIME_DEVICE] = "device",
                                            [RUNTIME_PAGEABLE] = "host",
                                            [RUNTIME_PINNED] = "pinned",
                                            [RUNTIME_MANAGED] = "managed",
                                            NULL };
    static const char *const races[] = { "faults", "harmless", NULL };
    read_size(lab, object, parameter);
    read_range(object, parameter);
    parameter->memory = member_choice(object, "memory", memories, RUNTIME_DEVICE);
    parameter->allows_races = member_choice(object, "races", races, 0) == 1;
    parameter->generator = read_name(object, "generator");
    read_comparison(object, parameter);
}

static LabParameter read_parameter(const Lab *lab, const Field *object)
{
    static const char *const roles[] = { "scalar", "input", "output", "inout", NULL };
    static const char *const keys[] = {
        [ROLE_SCALAR] = "name role type value",
        [ROLE_INPUT] = "name role type size range memory generator",
        [ROLE_OUTPUT] = "name role type size range memory races length order within checker",
        [ROLE_INOUT] =
            "name role type size range memory races length order within checker generator",
    };
    const Field role = field_member(object, "role"), name = field_member(object, "name");
    const Field value = field_member(object, "value");
    LabParameter parameter = { .role = member_choice(object, "role", roles, ROLE_SCALAR) };
    if (parameter.role == ROLE_SCALAR && json_member(object->json, "size"))
        field_fail(&role, "a buffer needs one: \"input\", \"output\" or \"inout\"");
    field_object(object, keys[parameter.role]);

    parameter.name = field_required(&name) ? read_name(object, "name") : "";
    if (lab_find_parameter(lab, parameter.name) >= 0)
        field_fail(&name, "'%s' is used twice", parameter.name);
    read_type(object, &parameter);
    if (parameter.role == ROLE_SCALAR)
        parameter.value = lab_read_formula(lab, &value, parameter.name);
    else
        read_buffer(lab, object, &parameter);
    return parameter;
}

static void check_length(const Lab *lab, const Field *object, const LabParameter *parameter)
{
    const Field length = field_member(object, "length");
    const int index = lab_find_parameter(lab, parameter->length);
    const LabParameter *count = index >= 0 ? &lab->parameters[index] : NULL;
    if (!count || count->role < ROLE_OUTPUT || !element_is_integer(count->type) || count->length)
        field_fail(&length, "must name another output, whose first element is a whole number");
}

void lab_read_parameters(Lab *lab, const Field *root)
{
    const Field list = field_member(root, "parameters");
    field_array(&list, 1, LAB_MAX_PARAMETERS);
    bool has_output = false;
    FIELD_EACH (entry, &list) {
        lab->parameters[entry.index] = read_parameter(lab, &entry);
        has_output |= lab->parameters[lab->n_parameters++].role >= ROLE_OUTPUT;
    }
    if (!has_output)
        field_fail(&list, "none has the role \"output\" or \"inout\"");
    FIELD_EACH (entry, &list)
        if (lab->parameters[entry.index].length)
            check_length(lab, &entry, &lab->parameters[entry.index]);
}

int lab_find_parameter(const Lab *lab, const char *name)
{
    for (uint32_t i = 0; i < lab->n_parameters; i++)
        if (g_str_equal(lab->parameters[i].name, name))
            return (int)i;
    return -1;
}

uint32_t lab_parameter_size(const LabParameter *parameter)
{
    return element_size(parameter->type) * parameter->width;
}

char *lab_parameter_declaration(const LabParameter *parameter)
{
    g_autofree char *type = element_vector_name(parameter->type, parameter->width);
    return g_strdup_printf("%s%s %s%s", parameter->role == ROLE_INPUT ? "const " : "", type,
                           parameter->role == ROLE_SCALAR ? "" : "*", parameter->name);
}

char *lab_signature(const Lab *lab)
{
    GString *text = g_string_new("extern \"C\" void solve(");
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        g_autofree char *declaration = lab_parameter_declaration(&lab->parameters[i]);
        g_string_append_printf(text, "%s%s", i ? ", " : "", declaration);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}
