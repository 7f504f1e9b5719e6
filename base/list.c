#include "base/list.h"

GPtrArray *list_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void list_add(GPtrArray *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(list, g_strdup_vprintf(format, args));
    va_end(args);
}

char *list_join(const GPtrArray *list, const char *separator, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(list->len, most); i++)
        g_string_append(g_string_append(text, i ? separator : ""), list->pdata[i]);
    if (list->len > most)
        g_string_append_printf(text, "%sand %u more", separator, list->len - most);
    return g_string_free(text, FALSE);
}

static int compare_strings(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}

void list_sort(GPtrArray *list)
{
    g_ptr_array_sort(list, compare_strings);
}
