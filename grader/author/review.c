#include "grader/author/review.h"

Review *review_new(void)
{
    Review *review = g_new0(Review, 1);
    review->problems = g_ptr_array_new_with_free_func(g_free);
    review->advice = g_ptr_array_new_with_free_func(g_free);
    review->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return review;
}

void review_free(Review *review)
{
    if (!review)
        return;
    g_ptr_array_unref(review->problems);
    g_ptr_array_unref(review->advice);
    g_hash_table_unref(review->said);
    g_free(review);
}

static G_GNUC_PRINTF(5, 0) void add(Review *review, GPtrArray *list, const char *part,
                                    const char *field, const char *format, va_list args)
{
    g_autofree char *place = part ? g_strdup_printf("parts[%s].%s", part, field) : g_strdup(field);
    if (!g_hash_table_add(review->said,
                          g_strconcat(list == review->advice ? "?" : "", place, NULL)))
        return;
    g_autofree char *message = g_strdup_vprintf(format, args);
    g_ptr_array_add(list, g_strdup_printf("%s: %s: %s", review->item->path, place, message));
}

void review_problem(Review *review, const char *part, const char *field, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(review, review->problems, part, field, format, args);
    va_end(args);
}

void review_advise(Review *review, const char *part, const char *field, const char *format, ...)
{
    if (review->item->assessed && review->item->course->students_copy)
        return; /* what is missing was taken out on purpose */
    va_list args;
    va_start(args, format);
    add(review, review->advice, part, field, format, args);
    va_end(args);
}
