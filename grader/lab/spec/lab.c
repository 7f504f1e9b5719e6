#include "grader/lab/spec/lab.h"

#include "base/files.h"
#include "grader/lab/check.h"
#include "grader/lab/problem/code.h"
#include "grader/lab/problem/problem.h"
#include "grader/lab/problem/reference.h"
#include "grader/lab/spec/device.h"
#include "grader/lab/spec/reading.h"
#include "grader/lab/spec/scope.h"
#include "grader/lab/spec/shape.h"
#include "toolchain/gather.h"

#include <math.h>
#include <string.h>

enum { MAX_SHAPES = 64, MAX_GOALS = 16, MAX_HEADERS = 16 };

/* What "like": "gemm" stands for.
 *
 * The small shapes are one element, less than a warp, a ragged one with several steps along K, and
 * multiples of 4 that pass a 128-wide tile. The large ones are long and thin in each direction,
 * aligned in N or in K alone, square, ragged, and three 128-wide tiles down and then across.
 * The budget is enough for one thread to do everything, or for a block to work on each element. */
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

/* A lab that chooses its shapes may not mean its kernels to work on any others. */
static bool chooses_shapes(const cJSON *own)
{
    return json_member(own, "small_shapes") || json_member(own, "large_shapes");
}

/* Adds to the lab's own keys those of the lab that it is like. */
static const cJSON *inherit(const Field *own)
{
    const Field like = field_member(own, "like");
    const char *name = member_text(own, "like", "");
    if (!*name)
        return own->json;
    if (!g_str_equal(name, "gemm"))
        field_fail(&like, "only \"gemm\" is built in");
    cJSON *merged =
        arena_own(&own->reader->memory, cJSON_Parse(gemm_json), (GDestroyNotify)cJSON_Delete);
    if (chooses_shapes(own->json))
        cJSON_DeleteItemFromObjectCaseSensitive(merged, "grading_shapes");
    FIELD_EACH (member, own)
        json_put(merged, member.key, cJSON_Duplicate(member.json, TRUE));
    return merged;
}

static void read_dimensions(Lab *lab, const Field *root)
{
    const Field list = field_member(root, "dimensions");
    field_array(&list, 1, LAB_MAX_DIMENSIONS);
    const char **names = FIELD_NEW(root, const char *, LAB_MAX_DIMENSIONS + 1);
    FIELD_EACH (entry, &list) {
        const char *name = field_as_text(&entry);
        if (!text_is_identifier(name) || g_strv_contains(names, name))
            field_fail(&entry, "must be a name of its own, such as \"n\"");
        names[entry.index] = name;
    }
    lab->dimensions = (char **)names;
}

/* ---- Files ---- */

/* The text of the CUDA file that `field` names, or NULL if the field is absent. */
static const char *read_file(const Lab *lab, const Field *field, bool may_be_missing,
                             const char **path)
{
    const char *name = field->json ? field_as_path(field, lab->course_dir) : NULL;
    if (!name || (may_be_missing && !g_file_test(name, G_FILE_TEST_EXISTS)))
        return NULL;
    g_autoptr(GError) error = NULL;
    char *text = file_read_text(name, CUDA_SOURCE_MAX_BYTES, &error);
    field_blame(field, error);
    *path = name;
    return arena_own(&field->reader->memory, text, g_free);
}

static void append_file(const Lab *lab, const Field *field, const char *name, GString *whole)
{
    const char *path = NULL, *text = read_file(lab, field, false, &path);
    if (!text)
        return;
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *usual = g_strconcat(GATHER_SUPPLIED, base, NULL);
    gather_append(whole, name ? name : usual, text);
}

/* The headers, and then the launcher. */
static void read_supplied(Lab *lab, const Field *root)
{
    const Field headers = field_member(root, "headers"), launcher = field_member(root, "launcher");
    g_autoptr(GString) whole = g_string_new(NULL);
    field_array(&headers, 0, MAX_HEADERS);
    FIELD_EACH (entry, &headers)
        append_file(lab, &entry, NULL, whole);
    append_file(lab, &launcher, GATHER_EPILOGUE, whole);
    lab->supplied = arena_text(&root->reader->memory, whole->str);
    lab->has_launcher = launcher.json != NULL;
}

/* A reference has a `solve` of its own. It may include the lab's headers, and files beside it. */
static void read_reference_file(Lab *lab, const Field *field)
{
    lab->reference_path = field_as_path(field, lab->course_dir);
    g_autoptr(GError) error = NULL;
    g_autofree char *own = lab->reference_path ? gather_read(lab->reference_path, &error) : NULL;
    field_blame(field, error);
    if (!own)
        return;
    g_autofree char *text = g_strconcat(own, lab->supplied, NULL);
    g_autoptr(GArray) files = gather_files(text);
    if (lab->has_launcher)
        text[g_array_index(files, GatheredFile, files->len - 2).end] = '\0';
    lab->reference_source = arena_text(&field->reader->memory, text);
}

static void read_reference(Lab *lab, const Field *root)
{
    const Field field = field_member(root, "reference");
    const char *name = field_as_text(&field);
    g_autoptr(GError) error = NULL;
    if (g_str_has_suffix(name, ".cu"))
        read_reference_file(lab, &field);
    else
        lab->reference = reference_find(name, &error);
    field_blame(&field, error);
    for (const LabParameter *p = lab->parameters; p < lab->parameters + lab->n_parameters; p++) {
        if (lab->reference && (p->generator || p->checker || p->length || p->is_unordered))
            field_fail(&field,
                       "must be a .cu file, since %s has a generator, a checker, a length "
                       "or any order",
                       p->name);
        else if ((p->generator || p->checker) && !lab->code && !field_failed(&field))
            lab->code =
                arena_own(&root->reader->memory, lab_code_new(lab), (GDestroyNotify)lab_code_free);
    }
}

static void read_starter_and_solution(Lab *lab, const Field *root)
{
    const char *verdicts[VERDICT_COUNT + 1] = { 0 };
    for (int i = 0; i < VERDICT_COUNT; i++)
        verdicts[i] = verdict_name((Verdict)i);
    lab->starter_verdict = member_choice(root, "starter_verdict", verdicts, VERDICT_WRONG_RESULT);
    const Field starter = field_member(root, "starter"), solution = field_member(root, "solution");
    lab->starter = read_file(lab, &starter, false, &lab->starter_path);
    lab->solution = read_file(lab, &solution, true, &lab->solution_path);
}

/* ---- Shapes ---- */

/* Fails unless every size, scalar and budget has a value at the shape, and suits the reference. */
static void check_shape(const Lab *lab, const Field *field, const Shape *shape, uint64_t max_bytes)
{
    g_autoptr(GError) error = NULL;
    if (field_failed(field) || !problem_lay_out(lab, shape, 0, max_bytes, &(Problem){ 0 }, &error))
        field_blame(field, error);
    else if (!(lab_evaluate(lab, lab->budget, shape) >= 1))
        field_fail(field, "the budget has no positive value at this shape");
}

Shape lab_read_shape(const Lab *lab, const Field *field, uint64_t max_bytes)
{
    Shape shape;
    g_autoptr(GError) error = NULL;
    lab_parse_shape(lab, field_as_text(field), &shape, &error);
    field_blame(field, error);
    check_shape(lab, field, &shape, max_bytes);
    return shape;
}

static GArray *new_array(const Field *field, guint element_size)
{
    return arena_own(&field->reader->memory, g_array_new(FALSE, FALSE, element_size),
                     (GDestroyNotify)g_array_unref);
}

static GArray *read_shapes(const Lab *lab, const Field *root, const char *key, guint least,
                           uint64_t max_bytes)
{
    const Field list = field_member(root, key);
    field_array(&list, least, MAX_SHAPES);
    GArray *shapes = new_array(root, sizeof(Shape));
    FIELD_EACH (entry, &list) {
        const Shape shape = lab_read_shape(lab, &entry, max_bytes);
        g_array_append_val(shapes, shape);
    }
    return shapes;
}

static GArray *read_shape_ranges(const Lab *lab, const Field *root, const char *key)
{
    const Field list = field_member(root, key);
    field_array(&list, 0, MAX_SHAPES);
    GArray *ranges = new_array(root, sizeof(ShapeRange));
    FIELD_EACH (entry, &list) {
        ShapeRange range;
        g_autoptr(GError) error = NULL;
        shape_range_parse(lab, field_as_text(&entry), &range, &error);
        field_blame(&entry, error);
        check_shape(lab, &entry, &range.low, PROBLEM_MAX_BYTES);
        check_shape(lab, &entry, &range.high, PROBLEM_MAX_BYTES);
        g_array_append_val(ranges, range);
    }
    return ranges;
}

/* A listed case is run under -G unless it is larger than every small shape. */
static void add_case_shapes(const Lab *lab)
{
    Shape largest = { 0 };
    for (guint i = 0; i < lab->small_shapes->len; i++) {
        const Shape *shape = &g_array_index(lab->small_shapes, Shape, i);
        largest = i == 0 || shape_compare(shape, &largest) > 0 ? *shape : largest;
    }
    for (const ListedCase *listed = lab->cases; listed < lab->cases + lab->n_cases; listed++) {
        const bool is_large = largest.n_sizes && shape_compare(&listed->shape, &largest) > 0;
        g_array_append_val(is_large ? lab->large_shapes : lab->small_shapes, listed->shape);
    }
}

static void read_all_shapes(Lab *lab, const Field *root)
{
    const Field goal_shape = field_member(root, "goal_shape");
    lab_read_cases(lab, root);
    lab->small_shapes =
        read_shapes(lab, root, "small_shapes", lab->n_cases == 0, PROBLEM_MAX_BYTES);
    lab->large_shapes = read_shapes(lab, root, "large_shapes", 0, PROBLEM_MAX_BYTES);
    lab->gpu_shapes = read_shapes(lab, root, "gpu_shapes", 0, UINT64_MAX);
    lab->grading_shapes = read_shape_ranges(lab, root, "grading_shapes");
    lab->hidden_shapes = read_shape_ranges(lab, root, "hidden_shapes");
    lab->goal_shape = lab_read_shape(lab, &goal_shape, PROBLEM_MAX_BYTES);
    if (lab->gpu_shapes->len == 0)
        g_array_append_val(lab->gpu_shapes, lab->goal_shape);
    add_case_shapes(lab);
    g_array_sort(lab->small_shapes, shape_compare);
    g_array_sort(lab->large_shapes, shape_compare);
}

/* ---- Work and goals ---- */

/* The usual budget lets one thread spend 256 instructions on each point of the shape. */
static void read_work(Lab *lab, const Field *root)
{
    const Field flops = field_member(root, "flops"), budget = field_member(root, "budget");
    g_autofree char *points = g_strjoinv("*", lab->dimensions);
    char *usual = g_strconcat("2000000 + 256*", points, NULL);
    lab->flops = lab_read_formula(lab, &flops, "0");
    lab->budget = lab_read_formula(lab, &budget, arena_own(&root->reader->memory, usual, g_free));
}

static LabGoal read_goal(const Lab *lab, const Field *object)
{
    field_object(object, "text measure at_least at_most percent advice causes");
    const Field measure = field_member(object, "measure"), advice = field_member(object, "advice");
    const Field at_least = field_member(object, "at_least"),
                at_most = field_member(object, "at_most");
    LabGoal goal = { .text = member_text(object, "text", NULL) };
    goal.measure = field_as_text(&measure);
    goal.at_least = member_number(object, "at_least", -INFINITY, -G_MAXDOUBLE, G_MAXDOUBLE);
    goal.at_most = member_number(object, "at_most", INFINITY, -G_MAXDOUBLE, G_MAXDOUBLE);
    goal.is_percentage = member_flag(object, "percent", FALSE);
    goal.advice = advice.json ? field_as_text(&advice) : NULL;
    if (!at_least.json && !at_most.json)
        field_fail(&at_least, "a goal needs this, or at_most, or both");
    if (goal.at_least > goal.at_most)
        field_fail(&at_most, "is below at_least");
    Scope scope = { 0 };
    scope_add_work(&scope, lab, &(Work){ 0 }, &(Resources){ 0 });
    scope_check(&scope, goal.measure, &measure);

    const Field list = field_member(object, "causes");
    GoalCause *causes = FIELD_NEW(object, GoalCause, field_array(&list, 0, MAX_GOALS));
    scope_add(&scope, "block_threads", 0);
    FIELD_EACH (entry, &list) {
        field_object(&entry, "when advice");
        const Field when = field_member(&entry, "when");
        causes[goal.n_causes++] =
            (GoalCause){ field_as_text(&when), member_text(&entry, "advice", NULL) };
        scope_check(&scope, causes[goal.n_causes - 1].when, &when);
    }
    goal.causes = causes;
    return goal;
}

static void read_goals(Lab *lab, const Field *root)
{
    const Field list = field_member(root, "goals");
    lab->goals = FIELD_NEW(root, LabGoal, field_array(&list, 0, MAX_GOALS));
    FIELD_EACH (entry, &list)
        lab->goals[lab->n_goals++] = read_goal(lab, &entry);
}

static void read_device(Lab *lab, const Field *root)
{
    const Field device = field_member(root, "device");
    lab->architecture = (uint32_t)member_number(root, "architecture", 70, 50, 200);
    lab->device = member_text(root, "device", "a100");
    g_autoptr(GError) error = NULL;
    lab_device(lab, NULL, &error);
    field_blame(&device, error);
}

/* ---- The whole lab ---- */

Lab *lab_parse(const char *id, double points, const cJSON *json, const char *course_dir,
               GError **error)
{
    g_autoptr(Lab) lab = g_new(Lab, 1);
    *lab = (Lab){ .points = points, .reader = { .is_lenient = TRUE } };
    Arena *memory = &lab->reader.memory;
    lab->id = arena_text(memory, id);
    lab->json = arena_own(memory, cJSON_Duplicate(json, TRUE), (GDestroyNotify)cJSON_Delete);
    lab->course_dir = course_dir ? arena_text(memory, course_dir) : NULL;

    Field root = { &lab->reader, .json = json, .key = "lab" };
    field_required(&root);
    field_object(&root, "like dimensions parameters reference tolerance flops budget small_shapes "
                        "large_shapes goal_shape gpu_shapes grading_shapes device architecture "
                        "hidden_shapes right_share goals starter starter_verdict solution credit "
                        "launcher headers cases puzzle");
    lab->needs_gpu_shapes = json_member(json, "gpu_shapes") || !chooses_shapes(json);
    root.json = inherit(&root);
    read_dimensions(lab, &root);
    lab_read_parameters(lab, &root);
    read_supplied(lab, &root);
    read_reference(lab, &root);
    read_work(lab, &root);
    read_all_shapes(lab, &root);
    read_goals(lab, &root);
    read_device(lab, &root);
    lab->tolerance = member_number(&root, "tolerance", 1, 0, 1e9);
    lab->right_share = member_number(&root, "right_share", 0.5, 0, 1);
    lab->credit = credit_read(lab, &root);
    read_starter_and_solution(lab, &root);
    const Field puzzle = field_member(&root, "puzzle");
    lab->is_puzzle = member_flag(&root, "puzzle", FALSE);
    if (lab->is_puzzle && lab->n_cases == 0)
        field_fail(&puzzle, "a puzzle needs an entry in \"cases\", which the tutor draws");
    return json_reader_ok(&lab->reader, error) ? g_steal_pointer(&lab) : NULL;
}

Lab *lab_new_gemm(void)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "like", "gemm");
    Lab *lab = lab_parse("gemm", 1, json, NULL, NULL);
    g_assert(lab);
    return lab;
}

void lab_free(Lab *lab)
{
    if (lab)
        json_reader_clear(&lab->reader);
    g_free(lab);
}

char *lab_complete_source(const Lab *lab, const char *source)
{
    return g_strconcat(source, g_str_has_suffix(source, lab->supplied) ? "" : lab->supplied, NULL);
}

bool lab_is_gemm(const Lab *lab)
{
    return lab->reference == reference_find("gemm", NULL);
}

double lab_evaluate(const Lab *lab, const char *expression, const Shape *shape)
{
    Scope scope = { 0 };
    scope_add_shape(&scope, lab, shape);
    return scope_evaluate(&scope, expression);
}
