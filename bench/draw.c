/* Times reading every item of the built-in course, and drawing all of them for many students. */
#include "course/question.h"

#include <stdio.h>
#include <time.h>

enum { STUDENTS = 10000 };

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static gboolean draw_all(Course *course, Variant variant, GError **error)
{
    for (const char *const *id = course->item_ids; *id; id++) {
        const Item *item = course_item(course, *id, error);
        g_autoptr(Question) question = item ? question_draw(item, variant, error) : NULL;
        if (!question)
            return FALSE;
    }
    return TRUE;
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    const double start = cpu_seconds();
    g_autoptr(Course) course = course_load(".", &error);
    gboolean drawn = course && draw_all(course, 0, &error);
    const double loaded = cpu_seconds();
    for (Variant variant = 1; drawn && variant <= STUDENTS; variant++)
        drawn = draw_all(course, variant, &error);
    if (!drawn) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    printf("%-44s %8.1f ms of CPU\n", "read every item of the course", 1e3 * (loaded - start));
    printf("%-44s %8.1f ms of CPU\n", "draw every item for 10,000 students",
           1e3 * (cpu_seconds() - loaded));
    return 0;
}
