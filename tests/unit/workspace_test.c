#include "tests/unit/suites.h"

#include "base/files.h"
#include "tests/unit/scratch.h"
#include "workspace/labfiles.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char *folder;

static void make_folder(void)
{
    folder = scratch_new();
}

static void remove_folder(void)
{
    scratch_remove(folder);
}

static Workspace *open_here(void)
{
    g_autoptr(GError) error = NULL;
    Workspace *workspace = workspace_open(folder, "tiny", &error);
    ck_assert_msg(workspace, "%s", error->message);
    return workspace;
}

static char *read_here(const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_read(path, G_MAXINT, NULL, NULL);
}

static void write_here(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    ck_assert(file_replace(path, text, -1, NULL));
}

static void assert_file(const char *path, const char *text)
{
    g_autofree char *present = file_read(path, G_MAXINT, NULL, NULL);
    ck_assert_pstr_eq(present, text);
}

static gboolean store_numbered(Workspace *workspace, const char *exercise, guint number)
{
    g_autofree char *part = g_strdup_printf("%u", number);
    return workspace_store_answer(workspace, exercise, part, "42", "q", NULL);
}

static guint count_answers(const Workspace *workspace, const char *exercise)
{
    const cJSON *answers = json_member(workspace_answers(workspace), "answers");
    return (guint)cJSON_GetArraySize(json_member(answers, exercise));
}

typedef struct {
    const char *key;
    const cJSON *value;
} Member;

static void put_member(cJSON *section, gpointer data)
{
    const Member *member = data;
    json_put(section, member->key, cJSON_Duplicate(member->value, TRUE));
}

static gboolean set_progress(Workspace *workspace, const char *section, const char *key,
                             cJSON *value, GError **error)
{
    Member member = { key, value };
    const gboolean saved = workspace_edit_section(workspace, section, put_member, &member, error);
    cJSON_Delete(value);
    return saved;
}

START_TEST(an_answer_is_kept_as_typed)
{
    g_autoptr(Workspace) first = open_here();
    ck_assert(workspace_store_answer(first, "grid", "blocks", " 2\u00d7\"4\" ", "q1", NULL));
    g_autoptr(Workspace) second = open_here();
    const StoredAnswer answer = workspace_answer(second, "grid", "blocks", "q1");
    ck_assert_str_eq(answer.typed, " 2\u00d7\"4\" ");
    ck_assert(!answer.changed);
    ck_assert_ptr_null(workspace_answer(second, "grid", "threads", "q1").typed);
}
END_TEST

START_TEST(a_changed_question_is_asked_again_part_by_part)
{
    g_autoptr(Workspace) workspace = open_here();
    workspace_store_answer(workspace, "grid", "blocks", "old blocks", "q1", NULL);
    workspace_store_answer(workspace, "grid", "threads", "old threads", "q1", NULL);
    workspace_store_answer(workspace, "grid", "blocks", "new blocks", "q2", NULL);
    ck_assert(!workspace_answer(workspace, "grid", "blocks", "q2").changed);
    ck_assert(workspace_answer(workspace, "grid", "threads", "q2").changed);
    g_autofree char *text = read_here("answers.json");
    ck_assert_ptr_nonnull(strstr(text, "old blocks"));
}
END_TEST

START_TEST(each_student_id_keeps_its_answers)
{
    g_autoptr(Workspace) workspace = open_here();
    workspace_store_answer(workspace, "grid", "blocks", "nobody's", NULL, NULL);
    ck_assert(workspace_set_student(workspace, " ADA\u00a0", NULL));
    ck_assert_str_eq(workspace_student(workspace), "ada");
    ck_assert_uint_eq(count_answers(workspace, "grid"), 0);
    workspace_store_answer(workspace, "grid", "blocks", "ada's", "q", NULL);
    workspace_set_student(workspace, "Ada", NULL);
    ck_assert_uint_eq(count_answers(workspace, "grid"), 1);
    workspace_set_student(workspace, "bob", NULL);
    ck_assert_uint_eq(count_answers(workspace, "grid"), 0);
    workspace_set_student(workspace, "ada", NULL);
    ck_assert_str_eq(workspace_answer(workspace, "grid", "blocks", "q").typed, "ada's");
    ck_assert(workspace_answer(workspace, "grid", "blocks", "other").changed);
    g_autofree char *text = read_here("answers.json");
    ck_assert_ptr_nonnull(strstr(text, "nobody's"));
}
END_TEST

static const char *const bad_ids[] = { "", " \t", "a\nb", "a\033[2Jb", "a\xff" };

START_TEST(a_bad_student_id_is_refused)
{
    g_autoptr(Workspace) workspace = open_here();
    ck_assert(!workspace_set_student(workspace, bad_ids[_i], NULL));
    ck_assert_ptr_null(workspace_student(workspace));
}
END_TEST

START_TEST(an_answer_is_not_filed_under_an_id_set_elsewhere)
{
    g_autoptr(Workspace) one = open_here(), other = open_here();
    workspace_set_student(other, "bob", NULL);
    ck_assert(!store_numbered(one, "grid", 1));
    workspace_reload(other, NULL);
    ck_assert_uint_eq(count_answers(other, "grid"), 0);
}
END_TEST

static const struct {
    const char *name, *text, *complaint;
} unreadable[] = {
    { "answers.json", "{\"format\": 1, \"answers\": {\"grid\"", "not valid JSON" },
    { "answers.json", "", "not valid JSON" },
    { "answers.json", "{\"format\": 2}", "newer warptutor" },
    { "answers.json", "{\"format\": 1, \"course\": \"other\"}", "course 'other'" },
    { "answers.json", "{\"format\": 1, \"answers\": []}", "must be an object" },
    { "progress.json", "{\"format\": 1,", "not valid JSON" },
    { "progress.json", "{\"format\": 7}", "newer warptutor" },
};

START_TEST(an_unreadable_file_is_reported_and_never_overwritten)
{
    g_autoptr(Workspace) workspace = open_here();
    write_here(unreadable[_i].name, unreadable[_i].text);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(workspace_open(folder, "tiny", &error));
    ck_assert_msg(strstr(error->message, unreadable[_i].complaint), "%s", error->message);
    if (g_str_equal(unreadable[_i].name, "answers.json"))
        ck_assert(!store_numbered(workspace, "grid", 1) &&
                  !workspace_set_student(workspace, "a", NULL));
    else
        ck_assert(!set_progress(workspace, "tui", "a", cJSON_CreateTrue(), NULL));
    g_autofree char *text = read_here(unreadable[_i].name);
    ck_assert_str_eq(text, unreadable[_i].text);
}
END_TEST

START_TEST(a_full_disk_is_reported_and_loses_nothing)
{
    g_autoptr(Workspace) workspace = open_here();
    store_numbered(workspace, "grid", 1);
    g_autofree char *before = read_here("answers.json");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 20, usual.rlim_max });
    g_autoptr(GError) error = NULL;
    const gboolean stored = workspace_store_answer(workspace, "grid", "2", "7", "q", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert(!stored);
    ck_assert_msg(strstr(error->message, "not saved"), "%s", error->message);
    g_autofree char *after = read_here("answers.json");
    ck_assert_str_eq(after, before);
    ck_assert_uint_eq(count_answers(workspace, "grid"), 1);
}
END_TEST

START_TEST(unknown_keys_survive)
{
    write_here("answers.json", "{\"format\": 1, \"later\": [1, 2]}");
    write_here("progress.json", "{\"format\": 1, \"later\": 1, \"tui\": {\"inner\": 2}}");
    g_autoptr(Workspace) workspace = open_here();
    store_numbered(workspace, "grid", 1);
    set_progress(workspace, "tui", "place", cJSON_CreateString("grid"), NULL);
    g_autoptr(Workspace) again = open_here();
    ck_assert_int_eq(cJSON_GetArraySize(json_member(workspace_answers(again), "later")), 2);
    ck_assert_double_eq(json_number(workspace_section(again, "tui"), "inner", 0), 2);
    ck_assert_str_eq(json_string(workspace_section(again, "tui"), "place"), "grid");
    g_autofree char *text = read_here("progress.json");
    ck_assert_ptr_nonnull(strstr(text, "later"));
}
END_TEST

static void count_up(cJSON *section, gpointer data)
{
    (void)data;
    json_put(section, "count", cJSON_CreateNumber(json_number(section, "count", 0) + 1));
}

START_TEST(two_instances_lose_nothing)
{
    enum { EACH = 25 };
    const pid_t child = fork();
    g_autoptr(Workspace) workspace = workspace_open(folder, "tiny", NULL);
    for (guint i = 0; i < EACH; i++) {
        store_numbered(workspace, child ? "parent" : "child", i);
        workspace_edit_section(workspace, "drills", count_up, NULL, NULL);
    }
    if (!child)
        _exit(0);
    waitpid(child, NULL, 0);
    ck_assert(workspace_reload(workspace, NULL));
    ck_assert_uint_eq(count_answers(workspace, "parent"), EACH);
    ck_assert_uint_eq(count_answers(workspace, "child"), EACH);
    ck_assert_double_eq(json_number(workspace_section(workspace, "drills"), "count", 0), 2 * EACH);
}
END_TEST

/* The child writes a byte for each answer that was accepted. */
START_TEST(an_accepted_answer_survives_a_kill)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    const pid_t child = fork();
    if (!child) {
        Workspace *workspace = workspace_open(folder, "tiny", NULL);
        for (guint i = 0; store_numbered(workspace, "grid", i) && write(ends[1], "", 1) == 1;)
            i++;
        _exit(1);
    }
    close(ends[1]);
    char byte = 0;
    ck_assert_int_eq(read(ends[0], &byte, 1), 1);
    g_usleep((gulong)_i * 730);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    guint accepted = 1;
    while (read(ends[0], &byte, 1) == 1)
        accepted++;
    g_autoptr(Workspace) workspace = open_here();
    ck_assert_uint_ge(count_answers(workspace, "grid"), accepted);
    ck_assert(store_numbered(workspace, "ridge", 0));
}
END_TEST

START_TEST(a_lab_file_is_never_replaced_without_a_backup)
{
    g_autoptr(Workspace) workspace = open_here();
    g_autofree char *path = labfile_ensure(workspace, "gemm", "starter", NULL);
    assert_file(path, "starter");
    write_here("labs/gemm.cu", "mine");
    g_free(labfile_ensure(workspace, "gemm", "a newer starter", NULL));
    assert_file(path, "mine");

    g_autofree char *first = NULL, *second = NULL, *none = NULL;
    ck_assert(labfile_reset(workspace, "gemm", "starter", &first, NULL));
    write_here("labs/gemm.cu", "mine again");
    ck_assert(labfile_reset(workspace, "gemm", "starter", &second, NULL));
    ck_assert(labfile_reset(workspace, "gemm", "starter", &none, NULL));
    assert_file(first, "mine");
    assert_file(second, "mine again");
    assert_file(path, "starter");
    ck_assert_ptr_null(none);
}
END_TEST

START_TEST(variants_have_safe_names_of_their_own)
{
    g_autoptr(Workspace) workspace = open_here();
    g_free(labfile_ensure(workspace, "gemm", "starter", NULL));
    g_free(labfile_add_variant(workspace, "gemm-tiled", "other", "x", NULL));
    g_free(labfile_add_variant(workspace, "gemm", "wide", "x", NULL));
    g_autofree char *path = labfile_add_variant(workspace, "gemm", "tall", "first", NULL);
    ck_assert_ptr_null(labfile_add_variant(workspace, "gemm", "tall", "second", NULL));
    ck_assert_ptr_null(labfile_add_variant(workspace, "gemm", "../up", "x", NULL));
    assert_file(path, "first");
    g_auto(GStrv) names = labfile_variants(workspace, "gemm");
    g_autofree char *joined = g_strjoinv(" ", names);
    ck_assert_str_eq(joined, "tall wide");
}
END_TEST

Suite *workspace_suite(void)
{
    Suite *suite = suite_create("workspace");
    TCase *tests = tcase_create("workspace");
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_test(tests, an_answer_is_kept_as_typed);
    tcase_add_test(tests, a_changed_question_is_asked_again_part_by_part);
    tcase_add_test(tests, each_student_id_keeps_its_answers);
    tcase_add_loop_test(tests, a_bad_student_id_is_refused, 0, G_N_ELEMENTS(bad_ids));
    tcase_add_test(tests, an_answer_is_not_filed_under_an_id_set_elsewhere);
    tcase_add_loop_test(tests, an_unreadable_file_is_reported_and_never_overwritten, 0,
                        G_N_ELEMENTS(unreadable));
    tcase_add_test(tests, a_full_disk_is_reported_and_loses_nothing);
    tcase_add_test(tests, unknown_keys_survive);
    tcase_add_test(tests, two_instances_lose_nothing);
    tcase_add_loop_test(tests, an_accepted_answer_survives_a_kill, 0, 12);
    tcase_add_test(tests, a_lab_file_is_never_replaced_without_a_backup);
    tcase_add_test(tests, variants_have_safe_names_of_their_own);
    suite_add_tcase(suite, tests);
    return suite;
}
