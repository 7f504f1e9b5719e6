/* Reads a lab's JSON. Every error starts with the field it is about. */
#include "base/error.h"
#include "base/files.h"
#include "grader/lab/check.h"
#include "grader/lab/problem/problem.h"
#include "grader/lab/problem/reference.h"
#include "grader/lab/spec/device.h"
#include "grader/lab/spec/fields.h"
#include "grader/lab/spec/scope.h"
#include "grader/lab/spec/shape.h"

#include <math.h>
#include <string.h>

enum { MAX_SHAPES = 64, MAX_GOALS = 16 };

/* What "like": "gemm" stands for. The shapes, in order: one element; less than a warp; ragged with
 * several K steps; multiples of 4 past a 128-wide tile. Then: long and thin each way; N or K alone
 * aligned; square and aligned; ragged; three 128-wide tiles down, then across. The budget lets one
 * thread do everything, or one block work on each element. */
static const char gemm_json[] =
    "{\"dimensions\": [\"M\", \"N\", \"K\"],"
    " \"parameters\": ["
    "  {\"name\": \"A\", \"role\": \"input\", \"size\": [\"M\", \"K\"]},"
    "  {\"name\": \"B\", \"role\": \"input\", \"size\": [\"K\", \"N\"]},"
    "  {\"name\": \"C\", \"role\": \"output\", \"size\": [\"M\", \"N\"]},"
    "  {\"name\": \"M\"}, {\"name\": \"N\"}, {\"name\": \"K\"}],"
    " \"reference\": \"gemm\", \"flops\": \"2*M*N*K\","
    " \"budget\": \"2000000 + 12*M*N*K + 1024*M*N + 2048*(M + N + K)\","
    " \"small_shapes\": [\"1x1x1\", \"5x7x3\", \"19x37x35\", \"132x140x12\"],"
    " \"large_shapes\": [\"1030x2x3\", \"3x1030x2\", \"9x10x277\", \"40x70x48\", \"72x40x50\","
    "  \"64x64x64\", \"67x45x83\", \"261x133x19\", \"136x264x40\"],"
    " \"grading_shapes\": [\"2..40 x 2..40 x 2..24\", \"33..150 x 33..150 x 33..70\"],"
    " \"goal_shape\": \"256x256x64\","
    " \"gpu_shapes\": [\"4096x4096x4096\", \"1023x1025x1027\"]}";

static const char *const lab_keys[] = {
    "like",       "dimensions",     "parameters",      "reference",    "tolerance",
    "flops",      "budget",         "small_shapes",    "large_shapes", "goal_shape",
    "gpu_shapes", "grading_shapes", "device",          "architecture", "right_share",
    "goals",      "starter",        "starter_verdict", "solution",     NULL,
};

static bool is_identifier(const char *name)
{
    return name && *name && !g_ascii_isdigit(*name) &&
           !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

/* The lab's own keys over those of the lab it is like. */
static cJSON *inherit(const cJSON *json, GError **error)
{
    g_autofree char *like = NULL;
    if (!field_text(json, "like", "", &like, error))
        return NULL;
    if (*like && !g_str_equal(like, "gemm")) {
        input_error(error, "like: only \"gemm\" is built in");
        return NULL;
    }
    cJSON *merged = cJSON_Duplicate(json, TRUE);
    g_autoptr(cJSON) base = *like ? cJSON_Parse(gemm_json) : NULL;
    /* A lab that chooses its shapes may not mean its kernels to work on any others. */
    if (json_member(json, "small_shapes") || json_member(json, "large_shapes"))
        cJSON_DeleteItemFromObjectCaseSensitive(base, "grading_shapes");
    const cJSON *member;
    cJSON_ArrayForEach (member, base)
        if (!json_member(json, member->string))
            cJSON_AddItemToObject(merged, member->string, cJSON_Duplicate(member, TRUE));
    return merged;
}

static gboolean read_dimensions(Lab *lab, const cJSON *json, GError **error)
{
    const cJSON *list = NULL, *item;
    if (!field_list(json, "dimensions", 1, LAB_MAX_DIMENSIONS, &list, error))
        return FALSE;
    lab->dimensions = g_new0(char *, LAB_MAX_DIMENSIONS + 1);
    guint count = 0;
    cJSON_ArrayForEach (item, list) {
        const char *name = cJSON_GetStringValue(item);
        if (!is_identifier(name) || g_strv_contains((const char *const *)lab->dimensions, name))
            return input_error(error, "dimensions[%u]: must be a name of its own, such as \"n\"",
                               count);
        lab->dimensions[count++] = g_strdup(name);
    }
    return TRUE;
}

static gboolean check_formula(const Lab *lab, const char *key, const char *text, GError **error)
{
    Scope scope = { 0 };
    scope_add_shape(&scope, lab, &(Shape){ 0 });
    return scope_check(&scope, text, error) || field_blame(error, "%s: ", key);
}

static gboolean read_formula(const Lab *lab, const cJSON *json, const char *key,
                             const char *fallback, char **text, GError **error)
{
    return field_text(json, key, fallback, text, error) && check_formula(lab, key, *text, error);
}

static gboolean read_size(const Lab *lab, const cJSON *json, LabParameter *parameter,
                          GError **error)
{
    const cJSON *size = json_member(json, "size");
    const int count = cJSON_IsArray(size) ? cJSON_GetArraySize(size) : 0;
    if (count == 2)
        parameter->rows = field_value_text(size->child);
    parameter->columns = field_value_text(count ? cJSON_GetArrayItem(size, count - 1) : size);
    if (count > 2 || !parameter->columns || (count == 2 && !parameter->rows))
        return input_error(error, "size: must be a length such as \"n\", or [rows, columns]");
    return check_formula(lab, "size", parameter->columns, error) &&
           (!parameter->rows || check_formula(lab, "size", parameter->rows, error));
}

static gboolean read_range(const cJSON *json, LabParameter *parameter, GError **error)
{
    const bool is_signed = parameter->type != ELEMENT_UNSIGNED && parameter->type != ELEMENT_BYTE;
    parameter->high = element_is_integer(parameter->type) ? 100 : 1;
    parameter->low = is_signed ? -parameter->high : 0;
    const cJSON *range = json_member(json, "range");
    if (!range)
        return TRUE;
    parameter->low = cJSON_GetNumberValue(cJSON_GetArrayItem(range, 0));
    parameter->high = cJSON_GetNumberValue(cJSON_GetArrayItem(range, 1));
    if (cJSON_GetArraySize(range) != 2 || !(parameter->low <= parameter->high) ||
        !isfinite(parameter->high - parameter->low))
        return input_error(error, "range: must be [lowest, highest]");
    return TRUE;
}

static gboolean read_parameter(Lab *lab, const cJSON *json, GError **error)
{
    static const char *const scalar_keys[] = { "name", "role", "type", "value", NULL };
    static const char *const buffer_keys[] = { "name", "role", "type", "size", "range", NULL };
    static const char *const roles[] = { "scalar", "input", "output", "inout", NULL };
    LabParameter *parameter = &lab->parameters[lab->n_parameters++];
    guint role = ROLE_SCALAR;
    if (!field_choice(json, "role", roles, &role, error))
        return FALSE;
    if (role == ROLE_SCALAR && json_member(json, "size"))
        return input_error(error, "role: a buffer needs one: \"input\", \"output\" or \"inout\"");
    parameter->role = (ParameterRole)role;

    g_autofree char *type = NULL;
    if (!field_known(json, role == ROLE_SCALAR ? scalar_keys : buffer_keys, error) ||
        !field_text(json, "name", NULL, &parameter->name, error) ||
        !field_text(json, "type", role == ROLE_SCALAR ? "int" : "float", &type, error))
        return FALSE;
    if (!is_identifier(parameter->name))
        return input_error(error, "name: '%s' is no C name", parameter->name);
    for (const LabParameter *other = lab->parameters; other < parameter; other++)
        if (g_str_equal(other->name, parameter->name))
            return input_error(error, "name: '%s' is used twice", parameter->name);
    if (!element_type_parse(type, &parameter->type))
        return input_error(error, "type: must be float, int, bf16, half, double, unsigned, byte "
                                  "or long");
    if (role == ROLE_SCALAR)
        return read_formula(lab, json, "value", parameter->name, &parameter->value, error);
    return read_size(lab, json, parameter, error) && read_range(json, parameter, error);
}

static gboolean read_parameters(Lab *lab, const cJSON *json, GError **error)
{
    const cJSON *list = NULL, *item;
    if (!field_list(json, "parameters", 1, LAB_MAX_PARAMETERS, &list, error))
        return FALSE;
    bool has_output = false;
    cJSON_ArrayForEach (item, list) {
        if (!read_parameter(lab, item, error))
            return field_blame(error, "parameters[%u].", lab->n_parameters - 1);
        has_output |= lab->parameters[lab->n_parameters - 1].role >= ROLE_OUTPUT;
    }
    return has_output ||
           input_error(error, "parameters: none has the role \"output\" or \"inout\"");
}

/* Leaves both NULL when the key is absent, or the file is and `may_be_missing`. */
static gboolean read_file(const Lab *lab, const cJSON *json, const char *key, bool may_be_missing,
                          char **path, char **text, GError **error)
{
    if (!json_member(json, key))
        return TRUE;
    if (!field_path(json, key, lab->course_dir, path, error))
        return FALSE;
    if (may_be_missing && !g_file_test(*path, G_FILE_TEST_EXISTS)) {
        g_clear_pointer(path, g_free);
        return TRUE;
    }
    *text = file_read_text(*path, CHECK_MAX_SOURCE, error);
    return *text || field_blame(error, "%s: ", key);
}

static gboolean read_reference(Lab *lab, const cJSON *json, GError **error)
{
    g_autofree char *name = NULL;
    if (!field_text(json, "reference", NULL, &name, error))
        return FALSE;
    if (g_str_has_suffix(name, ".cu"))
        return read_file(lab, json, "reference", false, &lab->reference_path,
                         &lab->reference_source, error);
    lab->reference = reference_find(name, error);
    return lab->reference || field_blame(error, "reference: ");
}

/* Whether every size, scalar and budget has a value there, and suits the reference. */
static gboolean check_shape(const Lab *lab, const Shape *shape, uint64_t max_bytes, GError **error)
{
    Problem problem;
    if (!problem_lay_out(lab, shape, max_bytes, &problem, error))
        return FALSE;
    return lab_evaluate(lab, lab->budget, shape) >= 1 ||
           input_error(error, "the budget has no positive value at this shape");
}

static gboolean read_shape(const Lab *lab, const cJSON *item, uint64_t max_bytes, Shape *shape,
                           GError **error)
{
    g_autofree char *text = field_value_text(item);
    if (!text)
        return input_error(error, "needs a shape such as \"1000\" or \"64x48\"");
    return lab_parse_shape(lab, text, shape, error) && check_shape(lab, shape, max_bytes, error);
}

static gboolean read_shapes(const Lab *lab, const cJSON *json, const char *key, guint least,
                            uint64_t max_bytes, GArray *shapes, GError **error)
{
    const cJSON *list = NULL, *item;
    if (!field_list(json, key, least, MAX_SHAPES, &list, error))
        return FALSE;
    cJSON_ArrayForEach (item, list) {
        Shape shape;
        if (!read_shape(lab, item, max_bytes, &shape, error))
            return field_blame(error, "%s[%u]: ", key, shapes->len);
        g_array_append_val(shapes, shape);
    }
    return TRUE;
}

static gboolean read_grading_shapes(Lab *lab, const cJSON *json, GError **error)
{
    const cJSON *list = NULL, *item;
    if (!field_list(json, "grading_shapes", 0, MAX_SHAPES, &list, error))
        return FALSE;
    cJSON_ArrayForEach (item, list) {
        ShapeRange range;
        if (!shape_range_parse(lab, cJSON_IsString(item) ? item->valuestring : "", &range, error) ||
            !check_shape(lab, &range.low, PROBLEM_MAX_BYTES, error) ||
            !check_shape(lab, &range.high, PROBLEM_MAX_BYTES, error))
            return field_blame(error, "grading_shapes[%u]: ", lab->grading_shapes->len);
        g_array_append_val(lab->grading_shapes, range);
    }
    return TRUE;
}

static gboolean read_all_shapes(Lab *lab, const cJSON *json, GError **error)
{
    if (!read_shapes(lab, json, "small_shapes", 1, PROBLEM_MAX_BYTES, lab->small_shapes, error) ||
        !read_shapes(lab, json, "large_shapes", 0, PROBLEM_MAX_BYTES, lab->large_shapes, error) ||
        !read_shapes(lab, json, "gpu_shapes", 0, UINT64_MAX, lab->gpu_shapes, error) ||
        !read_grading_shapes(lab, json, error))
        return FALSE;
    if (!read_shape(lab, json_member(json, "goal_shape"), PROBLEM_MAX_BYTES, &lab->goal_shape,
                    error))
        return field_blame(error, "goal_shape: ");
    if (lab->gpu_shapes->len == 0)
        g_array_append_val(lab->gpu_shapes, lab->goal_shape);
    g_array_sort(lab->small_shapes, shape_compare);
    g_array_sort(lab->large_shapes, shape_compare);
    return TRUE;
}

/* Room for one thread to spend 256 instructions on each point of the shape. */
static gboolean read_work(Lab *lab, const cJSON *json, GError **error)
{
    g_autofree char *points = g_strjoinv("*", lab->dimensions);
    g_autofree char *budget = g_strconcat("2000000 + 256*", points, NULL);
    return read_formula(lab, json, "flops", "0", &lab->flops, error) &&
           read_formula(lab, json, "budget", budget, &lab->budget, error);
}

static gboolean read_goal(Lab *lab, const cJSON *json, GError **error)
{
    static const char *const keys[] = { "text", "measure", "at_least", "at_most", "advice", NULL };
    LabGoal *goal = &lab->goals[lab->n_goals++];
    *goal = (LabGoal){ .at_least = -INFINITY, .at_most = INFINITY };
    if (!field_known(json, keys, error) || !field_text(json, "text", NULL, &goal->text, error) ||
        !field_text(json, "measure", NULL, &goal->measure, error) ||
        !field_number(json, "at_least", -G_MAXDOUBLE, G_MAXDOUBLE, &goal->at_least, error) ||
        !field_number(json, "at_most", -G_MAXDOUBLE, G_MAXDOUBLE, &goal->at_most, error))
        return FALSE;
    if (json_member(json, "advice") && !field_text(json, "advice", NULL, &goal->advice, error))
        return FALSE;
    if (isinf(goal->at_least) && isinf(goal->at_most))
        return input_error(error, "at_least: a goal needs this, or at_most, or both");
    if (goal->at_least > goal->at_most)
        return input_error(error, "at_most: is below at_least");
    Scope scope = { 0 };
    scope_add_shape(&scope, lab, &lab->goal_shape);
    scope_add_counters(&scope, NULL, 0);
    scope_add_resources(&scope, &(Resources){ 0 });
    return scope_check(&scope, goal->measure, error) || field_blame(error, "measure: ");
}

static gboolean read_goals(Lab *lab, const cJSON *json, GError **error)
{
    const cJSON *list = NULL, *item;
    if (!field_list(json, "goals", 0, MAX_GOALS, &list, error))
        return FALSE;
    lab->goals = g_new0(LabGoal, cJSON_GetArraySize(list));
    cJSON_ArrayForEach (item, list)
        if (!read_goal(lab, item, error))
            return field_blame(error, "goals[%u].", lab->n_goals - 1);
    return TRUE;
}

static gboolean read_device(Lab *lab, const cJSON *json, GError **error)
{
    double architecture = 70;
    if (!field_number(json, "architecture", 50, 200, &architecture, error) ||
        !field_text(json, "device", "a100", &lab->device, error))
        return FALSE;
    lab->architecture = (uint32_t)architecture;
    return lab_device(lab, NULL, error) || field_blame(error, "device: ");
}

static gboolean read_starter_verdict(Lab *lab, const cJSON *json, GError **error)
{
    const char *names[VERDICT_COUNT + 1] = { 0 };
    for (int i = 0; i < VERDICT_COUNT; i++)
        names[i] = verdict_name((Verdict)i);
    guint verdict = VERDICT_WRONG_RESULT;
    const gboolean valid = field_choice(json, "starter_verdict", names, &verdict, error);
    lab->starter_verdict = (Verdict)verdict;
    return valid;
}

static gboolean read_lab(Lab *lab, GError **error)
{
    if (!field_known(lab->json, lab_keys, error))
        return FALSE;
    g_autoptr(cJSON) json = inherit(lab->json, error);
    return json && read_dimensions(lab, json, error) && read_parameters(lab, json, error) &&
           read_reference(lab, json, error) && read_work(lab, json, error) &&
           read_all_shapes(lab, json, error) && read_goals(lab, json, error) &&
           read_device(lab, json, error) && read_starter_verdict(lab, json, error) &&
           field_number(json, "tolerance", 0, 1e9, &lab->tolerance, error) &&
           field_number(json, "right_share", 0, 1, &lab->right_share, error) &&
           read_file(lab, json, "starter", false, &lab->starter_path, &lab->starter, error) &&
           read_file(lab, json, "solution", true, &lab->solution_path, &lab->solution, error);
}

Lab *lab_parse(const char *id, double points, const cJSON *json, const char *course_dir,
               GError **error)
{
    if (!cJSON_IsObject(json)) {
        input_error(error, "lab: must be an object");
        return NULL;
    }
    g_autoptr(Lab) lab = g_new(Lab, 1);
    *lab = (Lab){
        .id = g_strdup(id),
        .json = cJSON_Duplicate(json, TRUE),
        .course_dir = g_strdup(course_dir),
        .points = points,
        .right_share = 0.5,
        .tolerance = 1,
        .small_shapes = g_array_new(FALSE, FALSE, sizeof(Shape)),
        .large_shapes = g_array_new(FALSE, FALSE, sizeof(Shape)),
        .grading_shapes = g_array_new(FALSE, FALSE, sizeof(ShapeRange)),
        .gpu_shapes = g_array_new(FALSE, FALSE, sizeof(Shape)),
    };
    if (!read_lab(lab, error)) {
        g_prefix_error(error, "lab.");
        return NULL;
    }
    return g_steal_pointer(&lab);
}
