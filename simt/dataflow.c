#include "simt/dataflow.h"

#include "simt/observers/observers.h"

/* A launch that ran, or a copy. */
typedef struct {
    GHashTable *touches;
    const SimtFunction *kernel; /* NULL for a copy */
    bool is_counted;
    SimtCounters counters;
} FlowStep;

/* The latest launch to count, for as long as nothing has read the one array that it wrote. */
typedef struct {
    const Array *target; /* NULL if there is no such launch */
    guint step;
    bool is_erased;
    GArray *other_lines; /* what the run's counters would be without it */
} UnreadLaunch;

struct Dataflow {
    GArray *steps;
    UnreadLaunch unread;
};

#define STEP(dataflow, index) (&g_array_index((dataflow)->steps, FlowStep, index))

static void step_clear(gpointer step)
{
    g_hash_table_unref(((FlowStep *)step)->touches);
}

static void forget_unread(Dataflow *dataflow)
{
    g_clear_pointer(&dataflow->unread.other_lines, g_array_unref);
    dataflow->unread = (UnreadLaunch){ 0 };
}

Dataflow *dataflow_new(void)
{
    Dataflow *dataflow = g_new0(Dataflow, 1);
    dataflow->steps = g_array_new(FALSE, FALSE, sizeof(FlowStep));
    g_array_set_clear_func(dataflow->steps, step_clear);
    return dataflow;
}

void dataflow_free(Dataflow *dataflow)
{
    forget_unread(dataflow);
    g_array_unref(dataflow->steps);
    g_free(dataflow);
}

static guint touch_of(const FlowStep *step, const Array *array)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(step->touches, array));
}

/* A repeat is free because a launch that counts has made the same result. So one that puts that
 * result anywhere else has used it. */
void dataflow_add_launch(SimtRun *run, const MadeLaunch *launch)
{
    Dataflow *dataflow = run->dataflow;
    dataflow->unread.is_erased = false;
    if (launch->lines || launch->target != dataflow->unread.target)
        forget_unread(dataflow);
    if (!launch->touches)
        return;
    FlowStep step = { g_hash_table_ref(launch->touches), launch->kernel,
                      .is_counted = launch->lines != NULL };
    if (launch->lines && launch->target)
        dataflow->unread = (UnreadLaunch){ launch->target, dataflow->steps->len,
                                           .other_lines = g_array_copy(run->lines) };
    if (launch->lines) {
        step.counters = counters_total(launch->lines);
        counters_add_lines(run->lines, launch->lines);
    }
    g_array_append_val(dataflow->steps, step);
}

void dataflow_add_copy(SimtRun *run, const SimtTransfer *copy, bool is_counted)
{
    Dataflow *dataflow = run->dataflow;
    if (copy->from == dataflow->unread.target && !dataflow->unread.is_erased)
        forget_unread(dataflow);
    if (is_counted)
        counters_add_copy(run->lines, copy);
    if (is_counted && dataflow->unread.target)
        counters_add_copy(dataflow->unread.other_lines, copy);

    const FlowStep *last = dataflow->steps->len ? STEP(dataflow, dataflow->steps->len - 1) : NULL;
    if (last && !last->kernel && touch_of(last, copy->from) & TOUCH_READ &&
        touch_of(last, copy->to) & TOUCH_WRITE)
        return;
    const FlowStep step = { .touches = g_hash_table_new(NULL, NULL) };
    g_hash_table_insert(step.touches, (gpointer)copy->from, GUINT_TO_POINTER(TOUCH_READ));
    g_hash_table_insert(step.touches, (gpointer)copy->to,
                        GUINT_TO_POINTER(touch_of(&step, copy->to) | TOUCH_WRITE));
    g_array_append_val(dataflow->steps, step);
}

/* ---- Warm-ups ---- */

void dataflow_note_erased(SimtRun *run, const Array *array)
{
    run->dataflow->unread.is_erased |= array == run->dataflow->unread.target;
}

bool dataflow_may_have_warmed_up(const SimtRun *run, const SimtFunction *kernel)
{
    const Dataflow *dataflow = run->dataflow;
    return dataflow->unread.target && STEP(dataflow, dataflow->unread.step)->kernel == kernel;
}

/* Whether a launch wrote every byte of the array, and read none. */
static bool overwrites(const SimtFootprint *footprint, const Array *array)
{
    const ArrayFootprint *part = footprint ? g_hash_table_lookup(footprint->arrays, array) : NULL;
    if (!part || part->bytes[BYTE_READ].words || part->bytes[BYTE_ATOMIC].words)
        return false;
    ByteSet left = { 0 };
    byte_set_add(&left, 0, (uint32_t)array->size);
    byte_set_subtract(&left, &part->bytes[BYTE_REWRITE]);
    const bool is_any_left = byte_set_subtract(&left, &part->bytes[BYTE_WRITE]);
    g_free(left.words);
    return !is_any_left;
}

bool dataflow_drop_warm_up(SimtRun *run, const SimtFunction *kernel, const SimtFootprint *footprint)
{
    UnreadLaunch *unread = &run->dataflow->unread;
    if (!dataflow_may_have_warmed_up(run, kernel) ||
        !(unread->is_erased || overwrites(footprint, unread->target)))
        return false;
    STEP(run->dataflow, unread->step)->is_counted = false;
    g_array_set_size(run->lines, 0);
    counters_add_lines(run->lines, unread->other_lines);
    forget_unread(run->dataflow);
    return true;
}

/* ---- Launches that nothing used ---- */

/* `needed` holds the arrays that a later step reads, and the kernels that a later repeat ran. */
static bool is_needed(const FlowStep *step, GHashTable *needed)
{
    GHashTableIter iter;
    gpointer key = NULL;
    for (g_hash_table_iter_init(&iter, step->touches); g_hash_table_iter_next(&iter, &key, NULL);) {
        const Array *array = key;
        if (touch_of(step, array) & TOUCH_WRITE &&
            (array->is_output || array->space != SPACE_GLOBAL ||
             g_hash_table_contains(needed, array)))
            return true;
    }
    return g_hash_table_contains(needed, step->kernel);
}

static void need_if_read(gpointer array, gpointer touch, gpointer needed)
{
    if (GPOINTER_TO_UINT(touch) & TOUCH_READ)
        g_hash_table_add(needed, array);
}

SimtCounters simt_run_idle_counters(const SimtRun *run)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    SimtCounters idle = { 0 };
    for (guint n = run->dataflow->steps->len; n-- > 0;) {
        const FlowStep *step = STEP(run->dataflow, n);
        if (!is_needed(step, needed)) {
            if (step->is_counted)
                simt_counters_add(&idle, &step->counters);
            continue;
        }
        g_hash_table_foreach(step->touches, need_if_read, needed);
        if (step->kernel && !step->is_counted)
            g_hash_table_add(needed, (gpointer)step->kernel);
    }
    return idle;
}
