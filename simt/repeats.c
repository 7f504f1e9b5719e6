#include "simt/repeats.h"

#include "base/arena.h"
#include "simt/dataflow.h"
#include "simt/observers/observers.h"

#include <string.h>

enum {
    REPEAT_COST = 40,   /* instructions, so that an endless loop of launches still ends */
    MAX_REFUNDS = 4096, /* of the budget, for repeats that had to be run */
    MAX_OUTCOMES = 8,   /* of one call */
    MAX_KEPT_BYTES = 256 << 20,
    /* A short launch does not have a large array hashed, since there may be very many of them. */
    HASHED_BYTES_PER_INSTRUCTION = 128,
    NOT_AN_ARGUMENT = -1,
};

static const uint64_t MAX_FREE_TRANSFER_BYTES = UINT64_C(8) << 30;

/* An array that a launch touched. */
typedef struct {
    Array *array;
    int argument; /* its place among the allocations that the launch was given */
    uint32_t touch;
    uint64_t before; /* a hash of its contents, or 0 if that is not known */
    uint8_t *after;  /* in an Outcome: its data and then its states; NULL if they did not change */
} TouchedArray;

/* What a repeat did. */
typedef struct {
    GArray *arrays; /* of TouchedArray */
    char *printed;
    SimtFootprint *footprint; /* NULL if nobody asked for it */
    bool holds_addresses;     /* so it is right only for these very allocations */
    SimtCounters counters;    /* in a native run */
} Outcome;

/* A kernel with one configuration and one set of arguments. Allocations count as the same argument
 * if they have the same size, because a loop may allocate its workspace anew on each trip. */
typedef struct {
    GArray *arrays; /* that its latest run touched; NULL before the first */
    bool can_wait;  /* that run wrote one array of device memory, and printed nothing */
    GPtrArray *outcomes;
    uint64_t load_sectors; /* of that run */
} LaunchCall;

/* One making of a call. */
typedef struct {
    SimtLaunch step;
    LaunchCall *call;
    GPtrArray *allocations; /* the Arrays that its arguments point into */
} Occasion;

struct Repeats {
    Arena memory;
    GHashTable *calls;    /* a key, to its LaunchCall */
    GHashTable *made;     /* the keys of configurations and transfers */
    GHashTable *contents; /* hashes */
    Occasion latest;      /* `call` is NULL once anything else has happened */
    uint32_t n_waiting, n_refunds;
    uint64_t kept_bytes, free_transfer_bytes;
    uint64_t repeated_sectors; /* loaded by the repeats since the latest launch that counted */
};

static GHashTable *new_table_of_bytes(Repeats *repeats)
{
    GHashTable *table =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return arena_own(&repeats->memory, table, (GDestroyNotify)g_hash_table_unref);
}

static GArray *new_array(Repeats *repeats, guint element_size)
{
    return arena_own(&repeats->memory, g_array_new(FALSE, FALSE, element_size),
                     (GDestroyNotify)g_array_unref);
}

static GPtrArray *new_list(Repeats *repeats)
{
    return arena_own(&repeats->memory, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

Repeats *repeats_new(void)
{
    Repeats *repeats = g_new0(Repeats, 1);
    repeats->calls = new_table_of_bytes(repeats);
    repeats->made = new_table_of_bytes(repeats);
    repeats->contents = new_table_of_bytes(repeats);
    return repeats;
}

void repeats_free(Repeats *repeats)
{
    arena_clear(&repeats->memory);
    g_free(repeats);
}

/* Adds some words to a set. True if they were there already. */
static bool remember(GHashTable *set, const uint64_t *words, gsize count)
{
    return !g_hash_table_add(set, g_bytes_new(words, count * sizeof *words));
}

/* ---- Telling calls and contents apart ---- */

/* 0 for an array that has been freed. */
static uint64_t hash_contents(const Array *array)
{
    if (!array->data)
        return 0;
    return bytes_hash(bytes_hash(array->size, array->data, array->size), array->state,
                      array->size) |
           1;
}

static Array *allocation_at(const SimtRun *run, const uint8_t *bytes)
{
    uint64_t address = 0;
    memcpy(&address, bytes, sizeof address);
    Array *array = run_array_at(run, address);
    return array && array->is_allocated && !array->is_freed ? array : NULL;
}

enum { CONFIGURATION_WORDS = 5 };

static void describe_configuration(const SimtLaunch *step, uint64_t words[CONFIGURATION_WORDS])
{
    words[0] = (uintptr_t)step->kernel;
    words[1] = (uint64_t)step->grid.x << 32 | step->block.x;
    words[2] = (uint64_t)step->grid.y << 32 | step->block.y;
    words[3] = (uint64_t)step->grid.z << 32 | step->block.z;
    words[4] = (uint64_t)step->dynamic_shared << 1 | step->is_cooperative;
}

/* Also fills occasion->allocations. */
static GBytes *key_of_call(const SimtRun *run, const Occasion *occasion)
{
    const SimtLaunch *step = &occasion->step;
    const uint32_t size = step->kernel->parameter_bytes;
    uint64_t configuration[CONFIGURATION_WORDS];
    describe_configuration(step, configuration);
    GByteArray *key = g_byte_array_append(g_byte_array_new(), step->parameters, size);
    for (uint32_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        Array *array = allocation_at(run, step->parameters + at);
        guint place = occasion->allocations->len;
        if (!array)
            continue;
        if (!g_ptr_array_find(occasion->allocations, array, &place))
            g_ptr_array_add(occasion->allocations, array);
        uint64_t words[] = { 0, at, place, array->size, array->space };
        memcpy(words, key->data + at, sizeof *words);
        words[0] -= array->base;
        memset(key->data + at, 0, sizeof *words);
        g_byte_array_append(key, (const guint8 *)words, sizeof words);
    }
    if (step->parameter_states)
        g_byte_array_append(key, step->parameter_states, size);
    g_byte_array_append(key, (const guint8 *)configuration, sizeof configuration);
    return g_byte_array_free_to_bytes(key);
}

static LaunchCall *find_call(const SimtRun *run, const Occasion *occasion)
{
    Repeats *repeats = run->repeats;
    g_autoptr(GBytes) key = key_of_call(run, occasion);
    LaunchCall *call = g_hash_table_lookup(repeats->calls, key);
    if (!call) {
        call = ARENA_NEW(&repeats->memory, LaunchCall, 1);
        call->outcomes = new_list(repeats);
        g_hash_table_insert(repeats->calls, g_bytes_ref(key), call);
    }
    return call;
}

/* What stands, on this occasion, for an array that an earlier one touched. */
static Array *counterpart(const Occasion *occasion, const TouchedArray *touched)
{
    return touched->argument == NOT_AN_ARGUMENT ? touched->array
                                                : occasion->allocations->pdata[touched->argument];
}

#define TOUCHED(arrays, index) (&g_array_index(arrays, TouchedArray, index))

/* The only array that is written on this occasion, if it is one that the host cannot see. */
static const Array *sole_target(const GArray *arrays, const Occasion *occasion)
{
    const Array *target = NULL;
    for (guint i = 0; i < arrays->len; i++) {
        const TouchedArray *touched = TOUCHED(arrays, i);
        if (touched->array->space == SPACE_MANAGED || (target && touched->touch & TOUCH_WRITE))
            return NULL;
        target = touched->touch & TOUCH_WRITE ? counterpart(occasion, touched) : target;
    }
    return target;
}

/* ---- Outcomes ---- */

static bool fits(const Outcome *outcome, const Occasion *occasion)
{
    for (guint i = 0; i < outcome->arrays->len; i++) {
        const TouchedArray *touched = TOUCHED(outcome->arrays, i);
        const Array *array = counterpart(occasion, touched);
        if ((outcome->holds_addresses && array != touched->array) ||
            hash_contents(array) != touched->before)
            return false;
    }
    const SimtFootprint *wanted = occasion->step.footprint;
    return !wanted ||
           (outcome->footprint && outcome->footprint->is_only_managed <= wanted->is_only_managed);
}

static void replay(SimtRun *run, const Outcome *outcome, const Occasion *occasion)
{
    for (guint i = 0; i < outcome->arrays->len; i++) {
        const TouchedArray *touched = TOUCHED(outcome->arrays, i);
        Array *array = counterpart(occasion, touched);
        if (touched->after) {
            memcpy(array->data, touched->after, array->size);
            memcpy(array->state, touched->after + array->size, array->size);
        }
        if (occasion->step.footprint)
            simt_footprint_copy(occasion->step.footprint, array, outcome->footprint,
                                touched->array);
    }
    g_string_append(run->output, outcome->printed);
    if (run->native)
        g_array_append_val(run->lines, outcome->counters);
    else
        dataflow_add_launch(run, &(MadeLaunch){ occasion->step.kernel,
                                                .target = sole_target(outcome->arrays, occasion) });
}

static bool try_outcomes(SimtRun *run, const Occasion *occasion)
{
    const GPtrArray *outcomes = occasion->call->outcomes;
    for (guint i = outcomes->len; i-- > 0;) {
        const Outcome *outcome = outcomes->pdata[i];
        if (run->output->len + strlen(outcome->printed) < run->options.max_output &&
            fits(outcome, occasion)) {
            replay(run, outcome, occasion);
            return true;
        }
    }
    return false;
}

static void keep_contents(const SimtRun *run, Outcome *outcome, TouchedArray *touched)
{
    const Array *array = touched->array;
    if (hash_contents(array) == touched->before)
        return;
    run->repeats->kept_bytes += 2 * array->size;
    touched->after = arena_alloc(&run->repeats->memory, 2 * array->size);
    memcpy(touched->after, array->data, array->size);
    memcpy(touched->after + array->size, array->state, array->size);
    for (uint64_t at = 0; at + sizeof(uint64_t) <= array->size; at += sizeof(uint64_t))
        outcome->holds_addresses |= allocation_at(run, array->data + at) != NULL;
}

/* Keeps what the call has just done, if all that it started from is known. */
static void keep_outcome(const SimtRun *run, const Occasion *occasion, const char *printed)
{
    Repeats *repeats = run->repeats;
    LaunchCall *call = occasion->call;
    for (guint i = 0; i < call->arrays->len; i++)
        if (!TOUCHED(call->arrays, i)->before || TOUCHED(call->arrays, i)->array->is_freed)
            return;
    if (call->outcomes->len == MAX_OUTCOMES || repeats->kept_bytes > MAX_KEPT_BYTES)
        return;
    Outcome *outcome = ARENA_NEW(&repeats->memory, Outcome, 1);
    outcome->arrays = call->arrays;
    outcome->printed = arena_text(&repeats->memory, printed);
    outcome->counters = run->native ? simt_run_counters(run) : (SimtCounters){ 0 };
    if (occasion->step.footprint) {
        outcome->footprint =
            arena_own(&repeats->memory, simt_footprint_new(), (GDestroyNotify)simt_footprint_free);
        outcome->footprint->is_only_managed = occasion->step.footprint->is_only_managed;
    }
    for (guint i = 0; i < call->arrays->len; i++) {
        TouchedArray *touched = TOUCHED(call->arrays, i);
        keep_contents(run, outcome, touched);
        if (outcome->footprint)
            simt_footprint_copy(outcome->footprint, touched->array, occasion->step.footprint,
                                touched->array);
    }
    g_ptr_array_add(call->outcomes, outcome);
}

/* ---- Running a call ---- */

/* A table from each array that the call is expected to touch to the hash of what it holds now. */
static GHashTable *hash_expected(Repeats *repeats, const Occasion *occasion)
{
    GHashTable *hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const GArray *arrays = occasion->call->arrays;
    for (guint i = 0; arrays && i < arrays->len; i++) {
        Array *array = counterpart(occasion, TOUCHED(arrays, i));
        const uint64_t hash = hash_contents(array);
        remember(repeats->contents, &hash, 1);
        g_hash_table_insert(hashes, array, g_memdup2(&hash, sizeof hash));
    }
    return hashes;
}

static GArray *list_touched(Repeats *repeats, const Occasion *occasion, GHashTable *touches,
                            GHashTable *hashes)
{
    GArray *arrays = new_array(repeats, sizeof(TouchedArray));
    GHashTableIter iter;
    gpointer array = NULL, touch = NULL;
    for (g_hash_table_iter_init(&iter, touches); g_hash_table_iter_next(&iter, &array, &touch);) {
        const uint64_t *before = g_hash_table_lookup(hashes, array);
        guint place = 0;
        const bool is_argument = g_ptr_array_find(occasion->allocations, array, &place);
        const TouchedArray touched = { array, is_argument ? (int)place : NOT_AN_ARGUMENT,
                                       GPOINTER_TO_UINT(touch), .before = before ? *before : 0 };
        g_array_append_val(arrays, touched);
    }
    return arrays;
}

/* Remembers what the written arrays hold. True if any of that is new, or may be. */
static bool note_results(Repeats *repeats, const GArray *arrays, uint64_t cost)
{
    bool is_new = false;
    for (guint i = 0; i < arrays->len; i++) {
        const TouchedArray *touched = TOUCHED(arrays, i);
        if (!(touched->touch & TOUCH_WRITE))
            continue;
        const bool is_cheap = touched->array->size <= cost * HASHED_BYTES_PER_INSTRUCTION;
        const uint64_t hash = is_cheap || touched->before ? hash_contents(touched->array) : 0;
        is_new |=
            touched->array->is_freed ? false : !hash || !remember(repeats->contents, &hash, 1);
    }
    return is_new;
}

/* Runs the launch with counters of its own, which the caller owns. */
static GArray *execute_apart(SimtRun *run, const Occasion *occasion, const SimtLaunch *step,
                             GHashTable *touches)
{
    g_autoptr(GHashTable) hashes = hash_expected(run->repeats, occasion);
    GArray *all = run->lines, *own = g_array_new(FALSE, TRUE, sizeof(SimtCounters));
    run->lines = own;
    launch_execute(run, step, touches);
    run->lines = all;
    occasion->call->arrays = list_touched(run->repeats, occasion, touches, hashes);
    return own;
}

/* What a launch that no longer counts has computed must not make a later one free. */
static void forget_results(Repeats *repeats)
{
    GHashTableIter iter;
    gpointer call = NULL;
    g_hash_table_remove_all(repeats->contents);
    for (g_hash_table_iter_init(&iter, repeats->calls); g_hash_table_iter_next(&iter, NULL, &call);)
        g_ptr_array_set_size(((LaunchCall *)call)->outcomes, 0);
}

/* A timing loop's repeats come after the work, or before a kernel's first launch. Those that come
 * before a later step of an iteration are work that the program does again at every step. */
static void count_redone(SimtRun *run, bool is_later_step)
{
    if (is_later_step && run->repeats->repeated_sectors)
        counters_of_no_line(run->lines)->redone_load_sectors += run->repeats->repeated_sectors;
    run->repeats->repeated_sectors = 0;
}

static void perform(SimtRun *run, const Occasion *occasion)
{
    Repeats *repeats = run->repeats;
    LaunchCall *call = occasion->call;
    if (try_outcomes(run, occasion)) {
        repeats->repeated_sectors += call->load_sectors;
        return;
    }
    const int64_t fuel = run->fuel;
    const uint32_t allowed_warps = run->allowed_warps;
    const gsize printed = run->output->len;
    const uint64_t allocated = run->allocated;
    SimtLaunch step = occasion->step;
    uint64_t configuration[CONFIGURATION_WORDS];
    describe_configuration(&step, configuration);
    const bool is_familiar = remember(repeats->made, configuration, CONFIGURATION_WORDS);

    /* A warm-up with another grid or block shows by this launch's overwriting all that it wrote. */
    g_autoptr(SimtFootprint) footprint = simt_footprint_new();
    if (!step.footprint && !is_familiar && dataflow_may_have_warmed_up(run, step.kernel))
        step.footprint = footprint;
    g_autoptr(GHashTable) touches = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) lines = execute_apart(run, occasion, &step, touches);
    const uint64_t cost = (uint64_t)(fuel - run->fuel);
    const bool counts =
        note_results(repeats, call->arrays, cost) || !is_familiar || run->is_stopped;
    const bool follows_warm_up =
        counts && !run->is_stopped &&
        dataflow_drop_warm_up(run, step.kernel, is_familiar ? NULL : step.footprint);
    if (follows_warm_up) {
        forget_results(repeats);
        note_results(repeats, call->arrays, cost);
    }
    call->load_sectors = counters_total(lines).global_load_sectors;
    if (counts)
        count_redone(run, is_familiar);
    else
        repeats->repeated_sectors += call->load_sectors;
    const Array *target = sole_target(call->arrays, occasion);
    call->can_wait = target && run->output->len == printed;
    dataflow_add_launch(run, &(MadeLaunch){ step.kernel, touches, target, counts ? lines : NULL });
    if ((!counts || follows_warm_up) && repeats->n_refunds++ < MAX_REFUNDS) {
        run->fuel = fuel;
        run->allowed_warps = allowed_warps;
    }
    if (!counts && run->allocated == allocated)
        keep_outcome(run, occasion, run->output->str + printed);
}

/* Keeps the outcome of making the call again on what it has just left, which is that nothing
 * changes. That holds if it wrote no array that it read. */
static void keep_fixed_point(const SimtRun *run, const Occasion *occasion, const char *printed)
{
    LaunchCall *call = occasion->call;
    GArray *arrays = new_array(run->repeats, sizeof(TouchedArray));
    for (guint i = 0; i < call->arrays->len; i++) {
        TouchedArray touched = *TOUCHED(call->arrays, i);
        if (touched.touch == (TOUCH_READ | TOUCH_WRITE))
            return;
        if (touched.touch == TOUCH_WRITE || !touched.before)
            touched.before = hash_contents(touched.array);
        touched.after = NULL;
        g_array_append_val(arrays, touched);
    }
    call->arrays = arrays;
    keep_outcome(run, occasion, printed);
}

/* A native program's launches all count, so only their time is saved. Hashing and keeping arrays is
 * worth it only for a launch that is long beside their size. */
static void perform_natively(SimtRun *run, const SimtLaunch *launch)
{
    enum { KEPT_BYTES_PER_INSTRUCTION = 32, LEAST_COST = 20000 };
    g_autoptr(GPtrArray) allocations = g_ptr_array_new();
    Occasion occasion = { *launch, .allocations = allocations };
    LaunchCall *call = occasion.call = find_call(run, &occasion);
    g_array_set_size(run->lines, 0);
    if (!launch->is_search && try_outcomes(run, &occasion))
        return;
    const int64_t fuel = run->fuel;
    const gsize printed = run->output->len;
    const guint n_arrays = run->arrays->len, n_findings = run->findings->len;
    g_autoptr(GHashTable) touches = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) hashes = hash_expected(run->repeats, &occasion);
    launch_execute(run, launch, touches);
    uint64_t bytes = 0;
    GHashTableIter iter;
    gpointer array = NULL;
    for (g_hash_table_iter_init(&iter, touches); g_hash_table_iter_next(&iter, &array, NULL);) {
        Array *touched = array;
        bytes += touched->size;
        if (touched->space == SPACE_MANAGED && touched->state &&
            !origins_check_copy(run, touched, 0, touched->size))
            memset(touched->state, STATE_WRITTEN, touched->size);
    }
    const uint64_t cost = (uint64_t)(fuel - run->fuel);
    call->arrays = NULL;
    if (run->is_stopped || launch->is_search || run->arrays->len > n_arrays ||
        run->findings->len > n_findings || call->outcomes->len == MAX_OUTCOMES ||
        cost < MAX(bytes / KEPT_BYTES_PER_INSTRUCTION, LEAST_COST))
        return;
    call->arrays = list_touched(run->repeats, &occasion, touches, hashes);
    keep_outcome(run, &occasion, run->output->str + printed);
    if (call->outcomes->len == 0)
        keep_fixed_point(run, &occasion, run->output->str + printed);
}

void repeats_catch_up(SimtRun *run)
{
    Repeats *repeats = run->repeats;
    const Occasion latest = repeats->latest;
    const SimtCall *host_call = run->call;
    uint32_t count = repeats->n_waiting;
    repeats->n_waiting = 0;
    repeats->latest.call = NULL;
    for (; latest.call && count > 0 && !run->is_stopped; count--)
        perform(run, &latest);
    run->call = host_call;
}

static bool can_wait(const Repeats *repeats, const Occasion *occasion)
{
    const Occasion *latest = &repeats->latest;
    const uint32_t size = occasion->step.kernel->parameter_bytes;
    return latest->call == occasion->call && occasion->call->can_wait &&
           !occasion->step.footprint &&
           (size == 0 || memcmp(latest->step.parameters, occasion->step.parameters, size) == 0);
}

/* Copies what the occasion borrows, so that it can be made later. */
static void make_latest(Repeats *repeats, const Occasion *occasion)
{
    const SimtLaunch *step = &occasion->step;
    const uint32_t size = step->kernel->parameter_bytes;
    Occasion *latest = &repeats->latest;
    *latest = *occasion;
    latest->step.footprint = NULL;
    latest->step.parameters = arena_copy(&repeats->memory, step->parameters, size);
    latest->step.parameter_states =
        arena_copy(&repeats->memory, step->parameter_states, step->parameter_states ? size : 0);
    latest->allocations = new_list(repeats);
    g_ptr_array_extend(latest->allocations, occasion->allocations, NULL, NULL);
}

void simt_run_launch(SimtRun *run, const SimtLaunch *launch)
{
    if (run->native) {
        run->n_launches++;
        perform_natively(run, launch);
        return;
    }
    Repeats *repeats = run->repeats;
    g_autoptr(GPtrArray) allocations = g_ptr_array_new();
    Occasion occasion = { *launch, .allocations = allocations };
    const guint n_calls = g_hash_table_size(repeats->calls);
    occasion.call = find_call(run, &occasion);
    const bool is_known = g_hash_table_size(repeats->calls) == n_calls;
    run->n_launches++;
    launch_charge(run, launch, REPEAT_COST);
    if (run->is_stopped)
        return;
    if (run->options.is_dry || run->options.sampling) {
        /* Without the arrays' contents, a known call is taken for a repeat. */
        const int64_t fuel = run->fuel;
        launch_execute(run, launch, NULL);
        run->fuel = is_known && repeats->n_refunds++ < 16 * MAX_REFUNDS ? fuel : run->fuel;
    } else if (run->options.watcher) {
        launch_execute(run, launch, NULL);
    } else if (!run->options.observe && can_wait(repeats, &occasion)) {
        repeats->n_waiting++;
    } else {
        repeats_catch_up(run);
        if (!run->is_stopped)
            perform(run, &occasion);
        make_latest(repeats, &occasion);
    }
}

/* ---- Copies and sets ---- */

bool repeats_note_transfer(SimtRun *run, const SimtTransfer *transfer)
{
    Repeats *repeats = run->repeats;
    const LaunchCall *latest = repeats->latest.call;
    const bool erases = !transfer->from && transfer->size == transfer->to->size;
    if (erases && latest && latest->can_wait &&
        sole_target(latest->arrays, &repeats->latest) == transfer->to)
        repeats->n_waiting = 0;
    repeats_catch_up(run);
    if (erases)
        dataflow_note_erased(run, transfer->to);
    const uint64_t key[] = { transfer->line,
                             transfer->to_offset,
                             transfer->from_offset,
                             transfer->size,
                             transfer->to->is_allocated ? 0 : transfer->to->base,
                             !transfer->from || transfer->from->is_allocated
                                 ? 0
                                 : transfer->from->base };
    if (!remember(repeats->made, key, G_N_ELEMENTS(key)))
        return false;
    repeats->free_transfer_bytes += transfer->size;
    return repeats->free_transfer_bytes <= MAX_FREE_TRANSFER_BYTES;
}
