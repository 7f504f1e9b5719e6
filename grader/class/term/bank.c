#include "grader/class/term/bank.h"

#include <math.h>

typedef struct {
    const char *assignment;
    const AssignmentMarks *marks; /* NULL unless exactly one folder holds them */
    guint n_folders;
} BankEntry;

struct LateBank {
    guint allowance;
    GArray *earlier; /* BankEntry, in order */
};

/* Both are elements of the course's array of assignments. */
static gboolean comes_before(const Assignment *a, const Assignment *b)
{
    g_autoptr(GDateTime) first = a->due ? g_date_time_new_from_iso8601(a->due, NULL) : NULL;
    g_autoptr(GDateTime) second = b->due ? g_date_time_new_from_iso8601(b->due, NULL) : NULL;
    const int order = first && second ? g_date_time_compare(first, second) : 0;
    return order ? order < 0 : a < b;
}

static int earlier_first(gconstpointer first, gconstpointer second)
{
    const Assignment *a = *(const Assignment *const *)first,
                     *b = *(const Assignment *const *)second;
    return comes_before(b, a) - comes_before(a, b);
}

LateBank *late_bank_new(const Course *course, const Assignment *assignment, const GPtrArray *marks)
{
    LateBank *bank = g_new(LateBank, 1);
    *bank = (LateBank){ course->term.bank_days, g_array_new(FALSE, FALSE, sizeof(BankEntry)) };
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (guint i = 0; i < course->n_assignments; i++)
        g_ptr_array_add(in_order, (gpointer)&course->assignments[i]);
    g_ptr_array_sort(in_order, earlier_first);
    for (guint i = 0; i < in_order->len; i++) {
        const Assignment *other = in_order->pdata[i];
        if (!other->late.uses_bank || (assignment && !comes_before(other, assignment)))
            continue;
        BankEntry entry = { .assignment = other->id };
        entry.marks = marks_list_find(marks, course->id, other->id, &entry.n_folders);
        if (assignment || entry.n_folders > 0)
            g_array_append_val(bank->earlier, entry);
    }
    return bank;
}

void late_bank_free(LateBank *bank)
{
    if (!bank)
        return;
    g_array_unref(bank->earlier);
    g_free(bank);
}

static char *explain_gap(const BankEntry *entry)
{
    if (entry->marks)
        return g_strdup_printf("the days spent on %s are not settled", entry->assignment);
    return g_strdup_printf(entry->n_folders ? "several folders hold marks for %s"
                                            : "the marks for %s were not found",
                           entry->assignment);
}

double late_bank_days_left(const LateBank *bank, const GPtrArray *ids, char **why)
{
    double left = bank->allowance;
    const BankEntry *gap = NULL;
    for (guint i = 0; i < bank->earlier->len; i++) {
        const BankEntry *entry = &g_array_index(bank->earlier, BankEntry, i);
        gboolean is_unknown = !entry->marks;
        const Record *record =
            entry->marks ? marks_record_of(entry->marks, ids, &is_unknown) : NULL;
        if (record && !isnan(record->bank_set)) {
            left = record->bank_set;
            gap = NULL;
        }
        if (is_unknown || (record && isnan(record->bank_spent)))
            gap = entry;
        else if (record)
            left = MAX(left - record->bank_spent, 0);
    }
    *why = gap ? explain_gap(gap) : NULL;
    return gap ? NAN : left;
}
