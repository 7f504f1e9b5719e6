/* Draws and marks the whole course for many students, on one core. One answer in five is wrong. */
#include "answers/marking/mark.h"
#include "course/question.h"

#include <stdio.h>
#include <time.h>

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static char *made_up_answer(const Part *part, GRand *random)
{
    if (g_rand_int_range(random, 0, 5) > 0)
        return g_strdup(part_answer_text(part));
    if (part->kind == PART_NUMBER)
        return g_strdup_printf("%.4g", 2 * part->answer + 1);
    return part->kind == PART_FORMULA ? g_strdup_printf("2*%s", part_answer_text(part))
                                      : g_strdup("a");
}

/* What each student typed: a string array for each. */
static GPtrArray *make_up_answers(const Item *item, guint students, GRand *random)
{
    GPtrArray *answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (Variant variant = 1; variant <= students; variant++) {
        g_autoptr(Question) question = question_draw(item, variant, NULL);
        g_assert(question);
        char **typed = g_new0(char *, question->n_parts + 1);
        for (guint i = 0; i < question->n_parts; i++)
            typed[i] = made_up_answer(&question->parts[i], random);
        g_ptr_array_add(answers, typed);
    }
    return answers;
}

/* Without `marking`, only draws. */
static double time_item(const Item *item, const GPtrArray *answers, gboolean marking)
{
    const double start = cpu_seconds();
    for (guint i = 0; i < answers->len; i++) {
        g_autoptr(Question) question = question_draw(item, i + 1, NULL);
        if (marking)
            marks_free(mark_parts(question->parts, question->n_parts, answers->pdata[i],
                                  MARK_REVEAL | MARK_BRIEF));
    }
    return cpu_seconds() - start;
}

int main(int argc, char **argv)
{
    const guint students = argc > 1 ? (guint)g_ascii_strtoull(argv[1], NULL, 10) : 10000;
    g_autoptr(Course) course = course_load(".", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_assert(course);
    double drawing = 0, total = 0;
    guint parts = 0;
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(course, course->item_ids[i], NULL);
        g_assert(item);
        g_autoptr(GPtrArray) answers = make_up_answers(item, students, random);
        const double draw = time_item(item, answers, FALSE), both = time_item(item, answers, TRUE);
        if (argc > 2)
            printf("%-24s %6.1f us to draw, %6.1f us with marking\n", item->id,
                   1e6 * draw / students, 1e6 * both / students);
        drawing += draw;
        total += both;
        parts += item->n_parts;
    }
    printf("%u students x %u parts: %.2f CPU-s, of which drawing variants %.2f\n", students, parts,
           total, drawing);
    return 0;
}
