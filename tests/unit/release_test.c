/* Students' stored answers hold only while their questions stay the same, so the built-in course's
 * questions are pinned in a file. `make pin` rewrites it. */
#include "tests/unit/suites.h"

#include "course/question.h"

static const char pin_path[] = "tests/cases/questions.tsv";

/* The first has variant 0. */
static const char *const students[] = { "", "ada", "Zoë Ångström 20417" };

static void append_question(GString *out, const char *student, const Question *question)
{
    g_string_append_printf(out, "%s\t%s\t%s", question->item->id, student, question->hash);
    for (guint i = 0; i < question->n_parts; i++) {
        const Part *part = &question->parts[i];
        if (part->kind == PART_NUMBER)
            g_string_append_printf(out, "\t%s=%.9g%s%s", part->id, part->answer,
                                   *part->unit ? " " : "", part->unit);
        else
            g_string_append_printf(out, "\t%s=%s", part->id, part_answer_text(part));
    }
    g_string_append_c(out, '\n');
}

static char *current_questions(void)
{
    g_autoptr(Course) course = course_load(".", NULL);
    ck_assert_ptr_nonnull(course);
    GString *out = g_string_new("item\tstudent\thash\tanswers\n");
    for (const char *const *id = course->item_ids; *id; id++) {
        for (gsize i = 0; i < G_N_ELEMENTS(students); i++) {
            g_autoptr(GError) error = NULL;
            const Item *item = course_item(course, *id, &error);
            g_autoptr(Question) question =
                item ? question_draw(item, course_variant(course, students[i]), &error) : NULL;
            ck_assert_msg(question != NULL, "%s", error ? error->message : "");
            append_question(out, students[i], question);
        }
    }
    return g_string_free(out, FALSE);
}

START_TEST(the_built_in_questions_are_those_that_students_answered)
{
    g_autofree char *current = current_questions();
    g_autofree char *pinned = NULL;
    if (g_getenv("WARPTUTOR_PIN"))
        ck_assert(g_file_set_contents(pin_path, current, -1, NULL));
    ck_assert(g_file_get_contents(pin_path, &pinned, NULL, NULL));

    g_auto(GStrv) was = g_strsplit(pinned, "\n", -1);
    g_auto(GStrv) is = g_strsplit(current, "\n", -1);
    for (guint i = 0; was[i] || is[i]; i++)
        ck_assert_msg(g_strcmp0(was[i], is[i]) == 0,
                      "%s:%u differs. A new hash sends stored answers to review, and a new answer "
                      "changes marks. If you mean that, run `make pin`.\nwas: %s\nis:  %s",
                      pin_path, i + 1, was[i] ? was[i] : "", is[i] ? is[i] : "");
}
END_TEST

Suite *release_suite(void)
{
    Suite *suite = suite_create("release");
    TCase *tcase = tcase_create("release");
    tcase_add_test(tcase, the_built_in_questions_are_those_that_students_answered);
    suite_add_tcase(suite, tcase);
    return suite;
}
