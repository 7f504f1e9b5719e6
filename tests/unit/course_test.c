#include "tests/unit/suites.h"

#include "course/question.h"
#include "tests/unit/scratch_course.h"

#include <string.h>

#define PART(members) "'prompt': 'P', 'parts': [{'id': 'one', 'prompt': 'Q', " members "}]"
#define PLAIN PART("'answer': 1")
#define TWO_UNITS                                                   \
    "'units': [{'id': 'u', 'title': 'U', 'items': ['ex', 'two']}, " \
    "{'id': 'v', 'title': 'V', 'items': ['p1', 'p2', 'p3']}]"
#define YES_NO "{'key': 'yes', 'text': 'Y', 'correct': true}, {'key': 'no', 'text': 'N'}"

static const struct {
    const char *settings, *exercise, *complaint;
} faults[] = {
    { "'units': []", PLAIN, "course.json: units: needs at least 1" },
    { ONE_ITEM ", 'asessed': []", PLAIN, "asessed: unknown key; did you mean \"assessed\"?" },
    { ONE_ITEM ", 'assessed': ['ez']", PLAIN, "assessed[0]: \"ez\" is not in \"units\"; did you" },
    { ONE_ITEM ", 'points': {'ex': '3'}", PLAIN, "points.ex: must be a number" },
    { ONE_ITEM ", 'tolerance': 1", PLAIN, "tolerance: must be from 0 to 0.5" },
    { ONE_ITEM ", 'devices': ['h900']", PLAIN, "devices[0]: " },
    { ONE_ITEM ", 'assignments': [{'id': 'hw', 'items': ['ex'], 'due': '2027-03-05'}]", PLAIN,
      "assignments[hw].due: must be a time with its zone" },
    { "'units': [{'id': 'u', 'title': 'U', 'items': ['../ex']}]", PLAIN, "is no id" },
    { "'units': [{'id': 'u', 'title': 'U', 'items': ['ex']}, {'id': 'v', 'title': 'V', "
      "'items': ['ex']}]",
      PLAIN, "units[v].items[0]: \"ex\" is already in another unit" },
    { ONE_ITEM ", 'after': {'ez': 'start'}", PLAIN, "after.ez: \"ez\" is not in \"units\"; did" },
    { ONE_ITEM ", 'after': {'ex': 'gone'}", PLAIN, "after.ex: \"gone\" is not in \"units\"" },
    { ONE_ITEM ", 'after': {'ex': 'unit'}", PLAIN, "after.ex: \"unit\" is a unit; name the item" },
    { ONE_ITEM ", 'after': {'ex': 'ex'}", PLAIN, "can come first: ex after ex" },
    { TWO_UNITS ", 'after': {'p1': 'p2', 'p2': 'p3', 'p3': 'p2'}", PLAIN,
      "after.p3: this makes a cycle, so none of these can come first: p3 after p2 after p3" },
    { ONE_ITEM ", 'teaches': {'ez': ['banks']}", PLAIN, "teaches.ez: \"ez\" is not in" },
    { ONE_ITEM ", 'teaches': {'ex': ['bank']}", PLAIN, "teaches.ex[0]: must be one of instruc" },
    { ONE_ITEM ", 'teaches': {'ex': 'banks'}", PLAIN, "teaches.ex: must be a" },
    { ONE_ITEM, "'prompt': 'P'", "ex.json: parts: needs at least 1" },
    { ONE_ITEM, PART("'anwser': 1"), "parts[one].anwser: unknown key; did you mean \"answer\"?" },
    { ONE_ITEM, PART("'unit': 'GB'"), "parts[one].answer: is missing" },
    { ONE_ITEM, PART("'answer': 'nope + 1'"), "parts[one].answer: in `nope + 1`" },
    { ONE_ITEM, PART("'answer': 'one'"), "parts[one].answer: in `one`" },
    { ONE_ITEM, PART("'answer': 1, 'exact': 'yes'"), "exact: must be true or false" },
    { ONE_ITEM, PART("'answer': 1, 'solution': '{{1 +'"), "solution: `{{1 +` has no closing" },
    { ONE_ITEM, PART("'answer': 1, 'hints': ['a', '{{1 | x}}']"), "hints[1]: after | comes" },
    { ONE_ITEM, PART("'answer': 1, 'mistakes': [{'id': 'm', 'value': 2}]"),
      "parts[one].mistakes[m].feedback: is missing" },
    { ONE_ITEM, PART("'kind': 'essay'"), "kind: must be one of number, formula" },
    { ONE_ITEM, PART("'kind': 'formula', 'answer': 1"), "needs the exercise to have \"symbols\"" },
    { ONE_ITEM, "'symbols': {'N': {'from': 1, 'to': 9}}, " PART("'answer': 'N'"),
      "N has no value here" },
    { ONE_ITEM,
      "'params': {'e': 4}, 'symbols': {'N': {'from': 1, 'to': 9}}, " PART(
          "'kind': 'formula', 'answer': 'e * N'"),
      "written: is needed" },
    { ONE_ITEM, PART("'kind': 'choice', 'options': [" YES_NO ", {'key': 'c', 'text': 'C'}]"),
      "options[c].key: a key of one letter" },
    { ONE_ITEM, PART("'kind': 'choice', 'options': [" YES_NO ", {'key': 'no', 'text': 'C'}]"),
      "another option has this key" },
    { ONE_ITEM, "'params': {'n': {'from': 1, 'to': 9}}, " PLAIN, "params.n.default: is missing" },
    { ONE_ITEM, "'params': {'n': {'default': 1, 'from': 9, 'to': 1}}, " PLAIN, "params.n.to: " },
    { ONE_ITEM, "'params': {'one': 1}, " PLAIN, "the name one is taken" },
    { ONE_ITEM, "'let': {'a': 'b', 'b': 1}, " PLAIN, "let.a: in `b`" },
    { ONE_ITEM, "'picture': {'kind': 'pie'}, " PLAIN, "picture.kind: must be roofline" },
    { ONE_ITEM, PART("'each': [{'A': 1}], 'answer': '$B'"), "each[0].B: is missing" },
    { ONE_ITEM, "'params': {'n': 3}, 'require': ['n > 5'], " PLAIN, "the defaults do not meet" },
    { ONE_ITEM, PART("'answer': '1 / 0'"),
      "parts[one].answer: in variant 0, `1 / 0` has no value" },
    { ONE_ITEM, PART("'answer': '~text~'"), "is not a number" },
    { ONE_ITEM, PART("'answer': 1.5, 'exact': true"), "an exact answer must be whole" },
    { ONE_ITEM,
      PART("'kind': 'choice', 'options': [{'key': 'yes', 'text': 'Y'}, "
           "{'key': 'no', 'text': 'N'}]"),
      "none is correct" },
};

START_TEST(a_fault_is_reported_with_its_file_and_field)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(faults[_i].settings, faults[_i].exercise);
    g_autoptr(GError) error = NULL;
    const Item *item = scratch_course_item(scratch, &error);
    g_autoptr(Question) question = item ? question_draw(item, 0, &error) : NULL;
    ck_assert_ptr_null(question);
    ck_assert_msg(g_str_has_prefix(error->message, scratch->dir), "%s", error->message);
    ck_assert_msg(strstr(error->message, faults[_i].complaint), "%s", error->message);
}
END_TEST

START_TEST(a_newer_format_and_an_oversized_file_are_refused)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, PLAIN);
    g_autoptr(GError) error = NULL;
    scratch_course_put(scratch, "exercises/ex.json", "{\"format\": 2, \"novelty\": 1}");
    ck_assert_ptr_null(scratch_course_item(scratch, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "install a newer one"));

    g_clear_error(&error);
    g_autofree char *huge = g_strnfill(300 << 10, '[');
    scratch_course_put(scratch, "exercises/ex.json", huge);
    ck_assert_ptr_null(scratch_course_item(scratch, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "limit of 256 KiB"));
}
END_TEST

START_TEST(a_broken_item_leaves_the_others_usable)
{
    g_autoptr(ScratchCourse) scratch =
        scratch_course_new("'units': [{'id': 'u', 'title': 'U', 'items': ['gone', 'ex']}]", PLAIN);
    ck_assert_ptr_nonnull(scratch_course_item(scratch, NULL));
    ck_assert_ptr_null(course_item(scratch->course, "gone", NULL));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(course_item(scratch->course, "EX", &error));
    ck_assert_ptr_nonnull(strstr(error->message, "did you mean 'ex'?"));
}
END_TEST

START_TEST(the_course_sets_points_tolerances_and_what_is_assessed)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(
        ONE_ITEM ", 'points': {'ex': 12}, 'tolerances': {'ex': 0.05}, 'assessed': ['unit']",
        "'prompt': 'P', 'points': 2, 'lab': {}, 'parts': ["
        "{'id': 'aa', 'prompt': 'Q', 'answer': 1, 'points': 3},"
        "{'id': 'bb', 'prompt': 'Q', 'answer': 1, 'exact': true}]");
    g_autoptr(Question) question = scratch_course_draw(scratch, 0);
    ck_assert(question->item->assessed);
    ck_assert_double_eq(question->item->points, 12);
    ck_assert_double_eq(question->item->lab_points, 4);
    ck_assert_double_eq(question->parts[0].points, 6);
    ck_assert_double_eq(question->parts[0].tolerance, 0.05);
    ck_assert_double_eq(question->parts[1].tolerance, 0);
}
END_TEST

static const struct {
    const char *id, *items;
} assignments[] = {
    { NULL, "ex,two,three" },    { "hw", "ex,two,three" }, { "late", "two,three" },
    { "three, ex", "ex,three" }, { "ex,nope", NULL },      { "", NULL },
};

START_TEST(an_assignment_lists_its_items_in_course_order)
{
    g_autoptr(ScratchCourse) scratch =
        scratch_course_new("'units': [{'id': 'early', 'title': 'U', 'items': ['ex']},"
                           "{'id': 'late', 'title': 'V', 'items': ['two', 'three']}],"
                           "'assignments': [{'id': 'hw', 'items': ['late', 'ex', 'two'], 'due': "
                           "'2027-03-05T23:59:00Z'}]",
                           PLAIN);
    ck_assert_ptr_nonnull(scratch_course_item(scratch, NULL));
    const Assignment *assignment = course_assignment(scratch->course, assignments[_i].id, NULL);
    g_autofree char *items = assignment ? g_strjoinv(",", (char **)assignment->item_ids) : NULL;
    ck_assert_pstr_eq(items, assignments[_i].items);
}
END_TEST

static const struct {
    const char *after, *map;
} maps[] = {
    { "", "u:ex u:two v:p1 v:p2 v:p3" },
    { "'p3': 'ex', 'p2': 'ex'", "u:ex u:p2 u:p3 u:two v:p1" },
    { "'p1': 'p3', 'p3': 'start', 'p2': 'two'", "u:p3 u:p1 u:ex u:two u:p2" },
    { "'p1': 'ex', 'p2': 'ex', 'p3': 'p1'", "u:ex u:p1 u:p3 u:p2 u:two" },
    { "'ex': 'p3', 'two': 'start'", "v:two v:p1 v:p2 v:p3 v:ex" },
    { "'ex': 'p1', 'two': 'p1', 'p1': 'start', 'p2': 'p1', 'p3': 'start'",
      "u:p1 u:ex u:two u:p2 u:p3" },
};

START_TEST(the_map_moves_items_and_leaves_their_units_alone)
{
    g_autofree char *settings = g_strdup_printf(TWO_UNITS ", 'after': {%s}", maps[_i].after);
    g_autoptr(ScratchCourse) scratch = scratch_course_new(settings, PLAIN);
    ck_assert_str_eq(scratch_course_item(scratch, NULL)->unit->id, "u");
    const Course *course = scratch->course;
    g_autoptr(GString) map = g_string_new(NULL);
    for (guint i = 0; i < course->n_items; i++)
        g_string_append_printf(map, " %s:%s", course->map[i].section->id, course->map[i].id);
    ck_assert_str_eq(map->str + 1, maps[_i].map);
    g_autofree char *items =
        g_strjoinv(",", (char **)course_assignment(course, "u", NULL)->item_ids);
    ck_assert_str_eq(items, "ex,two");
    ck_assert_uint_eq(course->map[0].untaught, 0);
}
END_TEST

START_TEST(figures_are_taught_in_the_order_of_the_map)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(
        TWO_UNITS ", 'after': {'p3': 'ex'}, 'teaches': {'p3': ['banks'], 'p1': ['lanes']}", PLAIN);
    ck_assert_ptr_nonnull(scratch_course_item(scratch, NULL));
    const Course *course = scratch->course;
    const FigureGroups banks = 1U << FIGURES_BANKS, lanes = 1U << FIGURES_LANES;
    ck_assert_uint_eq(course->map[map_index(course, "ex")].untaught, ALL_FIGURES);
    ck_assert_uint_eq(course->map[map_index(course, "two")].untaught, ALL_FIGURES - banks);
    ck_assert_uint_eq(course->map[map_index(course, "p1")].untaught, ALL_FIGURES - banks - lanes);
}
END_TEST

START_TEST(the_digest_follows_what_marks_depend_on)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, PLAIN);
    ck_assert_ptr_nonnull(scratch_course_item(scratch, NULL));
    g_autofree char *first = course_digest(scratch->course, NULL);
    scratch_course_put(scratch, "exercises/ex.md", "A lesson.");
    scratch_course_put(scratch, "exercises/ex.json~", "An editor's backup.");
    g_autofree char *same = course_digest(scratch->course, NULL);
    scratch_course_put(scratch, "kernels/deep/reference.cu", "");
    g_autofree char *other = course_digest(scratch->course, NULL);
    ck_assert_str_eq(first, same);
    ck_assert_str_ne(first, other);
}
END_TEST

static void gather_nodes(cJSON *json, GPtrArray *parents)
{
    for (cJSON *child = json->child; child; child = child->next) {
        g_ptr_array_add(parents, json);
        gather_nodes(child, parents);
    }
}

/* Drops one member somewhere, or puts in its place an oddity or a piece from elsewhere. */
static void mutate(cJSON *json, GRand *random)
{
    static const char *const oddities[] = {
        "null",        "true",      "0",
        "-1",          "2.5",       "1e308",
        "1e999",       "\"\"",      "\"{{\"",
        "\"{{1/0}}\"", "\"$Z\"",    "[]",
        "{}",          "[[]]",      "[1, \"a\"]",
        "\"devices\"", "\"match\"", "\"order\"",
        "\"formula\"", "\"[1]\"",   "{\"each\": [{}], \"parts\": [7]}",
    };
    g_autoptr(GPtrArray) parents = g_ptr_array_new();
    gather_nodes(json, parents);
    cJSON *parent = parents->pdata[g_rand_int_range(random, 0, (int)parents->len)];
    const cJSON *donor = parents->pdata[g_rand_int_range(random, 0, (int)parents->len)];
    const int place = g_rand_int_range(random, 0, cJSON_GetArraySize(parent));
    cJSON *stand_in =
        g_rand_boolean(random)
            ? cJSON_Duplicate(donor->child, TRUE)
            : cJSON_Parse(oddities[g_rand_int_range(random, 0, G_N_ELEMENTS(oddities))]);
    g_autoptr(cJSON) old = cJSON_DetachItemFromArray(parent, place);
    if (g_rand_int_range(random, 0, 4) == 0)
        cJSON_Delete(stand_in);
    else if (old->string)
        cJSON_AddItemToObject(parent, old->string, stand_in);
    else
        cJSON_AddItemToArray(parent, stand_in);
}

static gboolean works_or_names_its_file(ScratchCourse *scratch, Variant variant)
{
    g_autoptr(GError) error = NULL;
    const Item *item = scratch_course_item(scratch, &error);
    g_autoptr(Question) question = item ? question_draw(item, variant, &error) : NULL;
    if (question && question_audit(question, &error))
        return TRUE;
    ck_assert_msg(strstr(error->message, ".json") || strstr(error->message, "no exercise 'ex'"),
                  "%s", error->message);
    return FALSE;
}

static const char *const fuzzed[] = { "programming-model", "host-program",    "barrier-wait",
                                      "register-blocking", "next-bottleneck", "resident-blocks" };

START_TEST(a_mangled_exercise_works_or_is_refused)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(ONE_ITEM, PLAIN);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autofree char *path = g_strconcat("exercises/", fuzzed[_i], ".json", NULL);
    g_autoptr(cJSON) original = json_load(path, NULL);
    guint worked = 0, rounds = 400;
    for (guint round = 0; round < rounds; round++) {
        g_autoptr(cJSON) json = cJSON_Duplicate(original, TRUE);
        for (guint i = 0; i <= round % 2; i++)
            mutate(json, random);
        g_autofree char *text = json_format(json);
        scratch_course_put(scratch, "exercises/ex.json", text);
        worked += works_or_names_its_file(scratch, round % 3);
    }
    ck_assert(worked > 0 && worked < rounds);
}
END_TEST

START_TEST(mangled_settings_work_or_are_refused)
{
    g_autoptr(ScratchCourse) scratch = scratch_course_new(
        ONE_ITEM ", 'points': {'ex': 2}, 'tolerances': {'ex': 0.1}, 'assessed': ['ex'], 'devices': "
                 "['t4'], 'skills': {'ex': 'E'}, 'assignments': [{'id': 'hw', 'items': ['unit'], "
                 "'points': 5}], 'after': {'ex': 'start'}, 'teaches': {'ex': ['banks']}",
        PLAIN);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *path = g_build_filename(scratch->dir, "course.json", NULL);
    g_autoptr(cJSON) original = json_load(path, NULL);
    guint worked = 0, rounds = 1000;
    for (guint round = 0; round < rounds; round++) {
        g_autoptr(cJSON) json = cJSON_Duplicate(original, TRUE);
        mutate(json, random);
        g_autofree char *text = json_format(json);
        scratch_course_put(scratch, "course.json", text);
        worked += works_or_names_its_file(scratch, 1);
    }
    ck_assert(worked > 0 && worked < rounds);
}
END_TEST

Suite *course_suite(void)
{
    Suite *suite = suite_create("course");
    TCase *tests = tcase_create("course");
    tcase_add_loop_test(tests, a_fault_is_reported_with_its_file_and_field, 0,
                        G_N_ELEMENTS(faults));
    tcase_add_test(tests, a_newer_format_and_an_oversized_file_are_refused);
    tcase_add_test(tests, a_broken_item_leaves_the_others_usable);
    tcase_add_test(tests, the_course_sets_points_tolerances_and_what_is_assessed);
    tcase_add_loop_test(tests, an_assignment_lists_its_items_in_course_order, 0,
                        G_N_ELEMENTS(assignments));
    tcase_add_loop_test(tests, the_map_moves_items_and_leaves_their_units_alone, 0,
                        G_N_ELEMENTS(maps));
    tcase_add_test(tests, figures_are_taught_in_the_order_of_the_map);
    tcase_add_test(tests, the_digest_follows_what_marks_depend_on);
    tcase_add_loop_test(tests, a_mangled_exercise_works_or_is_refused, 0, G_N_ELEMENTS(fuzzed));
    tcase_add_test(tests, mangled_settings_work_or_are_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
