/* Writes a class as Canvas hands it over: DIR/submissions.zip and DIR/export.csv. Every student
 * answers every part of the built-in course, one answer in ten wrongly, and hands in a kernel of
 * their own for each LAB=FILE.
 *
 *   make_class DIR STUDENTS [LAB=FILE...] */
#include "base/files.h"
#include "course/question.h"
#include "workspace/answers.h"
#include "workspace/zip.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(gboolean succeeded, GError *const *error)
{
    if (succeeded)
        return;
    fprintf(stderr, "make_class: %s\n", (*error)->message);
    exit(EXIT_FAILURE);
}

static char *answer_for(const Part *part, GRand *random)
{
    const gboolean errs = g_rand_int_range(random, 0, 10) == 0;
    if (errs && part->kind == PART_CHOICE)
        return g_strdup(part->options[0].correct ? "b" : "a");
    if (!errs || part->kind != PART_NUMBER)
        return g_strdup(part_answer_text(part));
    const double mistake = part->n_mistakes ? part_mistake_value(part, 0, NULL) : NAN;
    return g_strdup_printf("%.12g", isfinite(mistake) ? mistake : 2 * part->answer + 1);
}

static char *answers_of(Course *course, const char *student, GRand *random)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) answers = answers_new(course->id, student);
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(course, course->item_ids[i], &error);
        g_autoptr(Question) question =
            item ? question_draw(item, course_variant(course, student), &error) : NULL;
        check(question != NULL, &error);
        for (guint n = 0; n < question->n_parts; n++) {
            g_autofree char *typed = answer_for(&question->parts[n], random);
            answers_set(answers, item->id, question->parts[n].id, typed, question->hash);
        }
    }
    return json_format(answers);
}

static void add_kernel(Zip *zip, const char *setting, const char *student)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = g_strsplit(setting, "=", 2);
    g_autofree char *source = file_read(words[1], 1 << 20, NULL, &error);
    check(source != NULL, &error);
    g_autofree char *name = g_strconcat(words[0], ".cu", NULL);
    g_autofree char *own = g_strdup_printf("%s\n#define AUTHOR %s\n", source, student + 1);
    zip_add(zip, name, own, -1, FALSE);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: make_class DIR STUDENTS [LAB=FILE...]\n", stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = course_load(".", &error);
    check(course != NULL, &error);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Zip) download = zip_new();
    g_autoptr(GString) export = g_string_new("Student,ID,SIS Login ID,Section,Homework (1)\n"
                                             "Points Possible,,,,100.00\n");
    for (guint i = 1; i <= strtoul(argv[2], NULL, 10); i++) {
        g_autofree char *student = g_strdup_printf("s%05u", i);
        g_autofree char *answers = answers_of(course, student, random);
        g_autoptr(Zip) zip = zip_new();
        zip_add(zip, "answers.json", answers, -1, FALSE);
        for (int n = 3; n < argc; n++)
            add_kernel(zip, argv[n], student);
        const GString *bytes = zip_finish(zip, &error);
        check(bytes != NULL, &error);
        g_autofree char *name = g_strdup_printf("%s_%u_%u_work.zip", student, i, 900000 + i);
        zip_add(download, name, bytes->str, (gssize)bytes->len, FALSE);
        g_string_append_printf(export, "Student %u,%u,%s,A,\n", i, i, student);
    }
    g_autofree char *zip_path = g_build_filename(argv[1], "submissions.zip", NULL);
    g_autofree char *export_path = g_build_filename(argv[1], "export.csv", NULL);
    check(zip_save(download, zip_path, &error) &&
              file_replace(export_path, export->str, -1, &error),
          &error);
    return EXIT_SUCCESS;
}
