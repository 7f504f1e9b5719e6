#include "tests/unit/suites.h"

#include "base/error.h"
#include "base/files.h"
#include "grader/class/grade.h"
#include "grader/class/marking/likeness.h"
#include "grader/class/output/results.h"
#include "grader/class/students/roster.h"
#include "grader/class/table.h"
#include "tests/unit/no_seccomp.h"
#include "tests/unit/scratch.h"
#include "workspace/zip.h"

#include <math.h>
#include <string.h>

static char *folder;

static void make_folder(void)
{
    folder = scratch_new();
}

static void remove_folder(void)
{
    scratch_remove(folder);
}

static char *write_file(const char *name, const char *data, gssize length)
{
    char *path = g_build_filename(folder, name, NULL);
    ck_assert(g_file_set_contents_full(path, data, length, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}

static const struct {
    const char *name, *uploader, *own_name;
    gboolean late;
} stamps[] = {
    { "lovelaceada_101_9001_work.zip", "101", "work.zip", FALSE },
    { "van_der_berg_LATE_7_8_hw_1_2_x.zip", "7", "hw_1_2_x.zip", TRUE },
    { "\u674e\u660e_5_6_answers-1.json", "5", "answers-1.json", FALSE },
    { "lovelaceada_101_text.html", "101", "", FALSE },
    { "LATE_anon_12345_77_a.zip", "anon_12345", "a.zip", TRUE },
    { "Ada Lovelace_31_assignsubmission_file_work.zip", "31", "work.zip", FALSE },
    { "Lab_1_2_ada_attempt_2027-03-05-17-00-00_a_b.zip", "Lab_1_2_ada", "a_b.zip", FALSE },
    { "hw_2027_03_ada.zip", NULL, NULL, FALSE },
    { "gemm_tiled.cu", NULL, NULL, FALSE },
};

START_TEST(a_systems_name_gives_the_uploader)
{
    g_autoptr(LmsName) name = lms_name_read(stamps[_i].name, FALSE, NULL);
    ck_assert_pstr_eq(name ? name->uploader : NULL, stamps[_i].uploader);
    ck_assert_pstr_eq(name ? name->own_name : NULL, stamps[_i].own_name);
    ck_assert_int_eq(name && name->late, stamps[_i].late);
}
END_TEST

static const struct {
    const char *name, *lab;
    gboolean loose;
} kernel_names[] = {
    { "GEMM-Tiled (1).cu", "gemm-tiled", FALSE },
    { "gemm tiled - Copy.CU", "gemm-tiled", FALSE },
    { "gemm-tiled.cu.txt", "gemm-tiled", FALSE },
    { "gemm-1.cu", "gemm", FALSE },
    { "lab-1-1.cu", "lab-1", FALSE },
    { "lab-12.cu", NULL, FALSE },
    { "gemm-tiled.wide.cu", "gemm-tiled", TRUE },
    { "gemm-tiled.2.cu", "gemm-tiled", TRUE },
    { "ada_gemm_tiled.cu", "gemm-tiled", TRUE },
    { "gemm-tiled.cpp", "gemm-tiled", TRUE },
    { "notes on gemm-tiled.txt", NULL, FALSE },
    { "gemm-tiled.md", NULL, FALSE },
};

START_TEST(a_kernels_name_gives_its_lab)
{
    static const char *const labs[] = { "gemm", "gemm-tiled", "lab-1", NULL };
    const NameMeaning meaning = name_meaning(kernel_names[_i].name, labs);
    ck_assert_pstr_eq(meaning.kind == NAME_KERNEL ? meaning.lab : NULL, kernel_names[_i].lab);
    ck_assert_int_eq(meaning.loose, kernel_names[_i].loose);
}
END_TEST

static const struct {
    const char *cell;
    double number;
} numbers[] = {
    { "7.5", 7.5 },    { "7,5", 7.5 },    { "1,000.50", 1000.5 }, { "1.000,50", 1000.5 },
    { "0,250", 0.25 }, { "\u22122", -2 }, { "1,000", NAN },       { "", NAN },
    { "nan", NAN },    { "0x10", NAN },   { "7 points", NAN },
};

START_TEST(a_cell_is_a_number_only_when_it_has_one_reading)
{
    double number = 0;
    ck_assert_int_eq(cell_number(numbers[_i].cell, &number), !isnan(numbers[_i].number));
    ck_assert(isnan(numbers[_i].number) || number == numbers[_i].number);
}
END_TEST

static const struct {
    double points;
    const char *text;
} marks[] = { { 1000, "1000" },     { 1.005, "1.01" }, { 2.0 / 3, "0.67" },
              { 0.1 + 0.2, "0.3" }, { -0.001, "0" },   { NAN, "" } };

START_TEST(points_have_two_decimals_and_halves_go_up)
{
    const PointsText text = points_text(marks[_i].points);
    ck_assert_str_eq(text.text, marks[_i].text);
}
END_TEST

static const char *const rosters[] = {
    "login,name\nada,\"Lovelace, Ada\"\n007,Bond\n",
    "\xef\xbb\xbfsep=;\r\nName;LOGIN\r\nLovelace, Ada;Ada\r\nBond;007\r\n",
    "Class list, spring\n\n\tlogin \tname\t\n\t\t\n\tada\u00a0\tLovelace, Ada\n\t'007\tBond",
    "login,name\rada,\"Lovelace, Ada\"\rlogin,name\r\"=\"\"007\"\"\",Bond\r,\r",
};

START_TEST(a_roster_reads_the_same_however_it_was_saved)
{
    g_autofree char *path = write_file("roster.csv", rosters[_i], -1);
    g_autoptr(Roster) roster =
        roster_read(path, NULL, &(Assignment){ .id = "a", .title = "A" }, NULL);
    ck_assert_uint_eq(roster->people->len, 2);
    ck_assert_str_eq(roster_by_id(roster, "ada")->name, "Lovelace, Ada");
    ck_assert_str_eq(roster_by_id(roster, "007")->name, "Bond");
}
END_TEST

START_TEST(likeness_ignores_names_and_comments_and_nothing_else)
{
    const Likeness base = likeness_of("int i = threadIdx.x; a[i] = b[i] + 1;");
    const Likeness renamed = likeness_of("int  n=threadIdx.x; /* mine */ x[n] = y[n] + 1;");
    ck_assert(base.shape == renamed.shape && base.text != renamed.text);
    ck_assert(base.text == likeness_of("int i = threadIdx.x;\r\n\ta[i] = b[i] + 1;\r\n").text);
    ck_assert(base.shape != likeness_of("int i = threadIdx.y; a[i] = b[i] + 1;").shape);
    ck_assert(base.shape != likeness_of("int i = blockIdx.x; a[i] = b[i] + 1;").shape);
    ck_assert(base.shape != likeness_of("int i = threadIdx.x; a[i] = a[i] + 1;").shape);
    ck_assert(base.shape != likeness_of("int i = threadIdx.x; a[i] = b[i] + 2;").shape);
}
END_TEST

static void damage(GString *bytes, GRand *random)
{
    static const char likely[] = ",;\"\n\t{}[]:./_0 ";
    for (int n = g_rand_int_range(random, 1, 4); n > 0 && bytes->len > 1; n--) {
        const int at = g_rand_int_range(random, 0, (int)bytes->len),
                  how = g_rand_int_range(random, 0, 3);
        if (how == 0)
            bytes->str[at] = (char)g_rand_int(random);
        else if (how == 1)
            bytes->str[at] = likely[g_rand_int_range(random, 0, sizeof likely - 1)];
        else
            g_string_erase(bytes, at, 1);
    }
}

static const char *const exports[] = {
    "Student,ID,Section,Q (1)\nPoints Possible,,,5\n\"A, B\",1,S,EX\n",
    "ID;Name;Mail;Note;Max;Am (x);Am (y)\nNr 1;A;a@b;;20,00;-;-\nNr 2;B;b@c;;20,00;-;-\n",
    "Last Name,First Name,Username,Q [Total Pts: 5 Score] |1\nA,B,ab,\n",
};

START_TEST(a_damaged_export_is_read_or_refused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    for (int round = 0; round < 150; round++) {
        g_autoptr(GString) text = g_string_new(exports[_i]);
        if (round > 0)
            damage(text, random);
        g_autofree char *path = write_file("export.csv", text->str, (gssize)text->len);
        g_autoptr(GError) error = NULL;
        g_autoptr(Roster) roster =
            roster_read(path, NULL, &(Assignment){ .id = "a", .title = "A" }, &error);
        ck_assert(roster ? roster->people->len > 0 : round > 0 && strstr(error->message, path));
    }
}
END_TEST

/* Whatever happens to an upload, it has a row; and no damage to it changes its neighbour's mark. */
START_TEST(damaged_uploads_are_each_accounted_for)
{
    enum { DAMAGED = 200 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Zip) download = zip_new();
    for (int i = 0; i <= DAMAGED; i++) {
        g_autoptr(GString) answers = g_string_new(NULL);
        g_string_printf(
            answers,
            "{\"format\": 1, \"student\": \"%s%d\", \"answers\": {\"ridge\": {\"point\": \"1\"}}}",
            i ? "s" : "whole", i);
        if (i % 2)
            damage(answers, random);
        g_autoptr(Zip) zip = zip_new();
        zip_add(zip, "top/answers.json", answers->str, (gssize)answers->len, FALSE);
        const GString *packed = zip_finish(zip, NULL);
        g_autoptr(GString) bytes = g_string_new_len(packed->str, (gssize)packed->len);
        if (i > 0 && i % 2 == 0)
            damage(bytes, random);
        g_autofree char *name = g_strdup_printf("name_%d_1_work.zip", i + 1);
        zip_add(download, name, bytes->str, (gssize)bytes->len, FALSE);
    }
    g_autofree char *path = g_build_filename(folder, "class.zip", NULL);
    g_autofree char *out = g_build_filename(folder, "marks", NULL);
    ck_assert(zip_save(download, path, NULL));

    g_autoptr(Course) course = course_load("tests/cases/class/course", NULL);
    const char *const paths[] = { path, NULL };
    g_autoptr(Finished) finished = grade_class(
        course, &(GradeOptions){ .paths = paths, .out = out, .jobs = 2, .shards = 1 }, NULL);
    const GPtrArray *records = finished->results->records;
    ck_assert_uint_eq(records->len, DAMAGED + 1);
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        ck_assert(record->status == STATUS_GRADED ? record->total == 0 : record->reviews->len > 0);
        ck_assert(!g_str_equal(record->student, "whole0") || record->status == STATUS_GRADED);
    }
}
END_TEST

START_TEST(without_a_sandbox_nothing_is_marked)
{
    forbid_seccomp();
    g_autoptr(Course) course = course_load("tests/cases/class/course", NULL);
    const char *const paths[] = { "tests/cases/format-1/submission.zip", NULL };
    const GradeOptions options = { .paths = paths, .out = folder, .jobs = 1, .shards = 1 };
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(grade_class(course, &options, &error));
    ck_assert(error->domain == INTERNAL_ERROR && strstr(error->message, "sandbox"));
    g_autofree char *grades = g_build_filename(folder, "grades.csv", NULL);
    ck_assert(!g_file_test(grades, G_FILE_TEST_EXISTS));
}
END_TEST

Suite *class_suite(void)
{
    Suite *suite = suite_create("class");
    TCase *tests = tcase_create("class");
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_loop_test(tests, a_systems_name_gives_the_uploader, 0, G_N_ELEMENTS(stamps));
    tcase_add_loop_test(tests, a_kernels_name_gives_its_lab, 0, G_N_ELEMENTS(kernel_names));
    tcase_add_loop_test(tests, a_cell_is_a_number_only_when_it_has_one_reading, 0,
                        G_N_ELEMENTS(numbers));
    tcase_add_loop_test(tests, points_have_two_decimals_and_halves_go_up, 0, G_N_ELEMENTS(marks));
    tcase_add_loop_test(tests, a_roster_reads_the_same_however_it_was_saved, 0,
                        G_N_ELEMENTS(rosters));
    tcase_add_test(tests, likeness_ignores_names_and_comments_and_nothing_else);
    tcase_add_loop_test(tests, a_damaged_export_is_read_or_refused, 0, G_N_ELEMENTS(exports));
    tcase_add_test(tests, damaged_uploads_are_each_accounted_for);
    tcase_add_test(tests, without_a_sandbox_nothing_is_marked);
    suite_add_tcase(suite, tests);
    return suite;
}
