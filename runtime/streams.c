/* Streams and events, and the races between what they leave unordered.
 *
 * The device does each piece of work (a launch, a copy, a set) at once, in the order of the calls.
 * A GPU need not, so this file keeps vector clocks of what CUDA really promises. Each stream,
 * each event and the host have one (clock.h). Two pieces of work race if neither is in the other's
 * clock and one changes a byte that the other touches. The host's own loads and stores are judged
 * likewise.
 */
#include "runtime/state.h"
#include "simt/footprint.h"

#include <math.h>
#include <string.h>

enum {
    LEGACY_HANDLE = 1, /* cudaStreamLegacy; 0 means the same */
    PER_THREAD_HANDLE = 2,
    FIRST_HANDLE = 16,
    STREAM_NON_BLOCKING = 1, /* flags, as CUDA numbers them */
    EVENT_DISABLE_TIMING = 2,
    MAX_STREAMS = 4096,       /* that are alive or still working */
    FREE_PENDING_USES = 8192, /* of one array; checking against more draws on the budget */
    /* A query of unfinished work says so this many times. A loop that asks until the work is done
     * then ends, and a program that asks once and carries on has not waited. */
    BUSY_ANSWERS = 2,
};

/* How long the host takes to learn that work is over, as measured with an H100; and how far ahead
 * of that work it must be to count on its being over. */
#define WAKING_SECONDS 5e-6
#define SURE_LEAD 1e-4

/* A stream or an event. */
struct Stream {
    bool is_event, is_destroyed, is_recorded;
    uint32_t flags;
    uint32_t slot;
    uint32_t destroyed_line;
    uint32_t n_asked; /* queries since it last changed */
    Clock *clock;
    const char *work; /* the latest piece's name */
};

/* A piece of work, or one access by the host. */
typedef struct {
    const Stream *stream; /* NULL for the host */
    uint32_t count;       /* its place among the work of the stream's slot */
    const char *name;
    uint32_t line;
    uint32_t n_waits; /* those that the program had made when it began */
} StreamWork;

/* One use of one array, by work that the host has not waited for. */
typedef struct {
    StreamWork work;
    ByteUse use;
    uint32_t line; /* of the access; in a kernel, that is not the launch's */
    ByteSet bytes;
    uint32_t element_size; /* or 0 */
    bool raises_flag;
} PendingUse;

struct Streams {
    GPtrArray *handles; /* of Stream, from FIRST_HANDLE on; the two default streams come first */
    GPtrArray *slots;   /* the Stream that counts in each place of a clock */
    Clock *host;
    Clock *blocking;             /* all the work that the default stream waits for */
    Clock *issued;               /* all the work there is */
    GHashTable *pending;         /* an Array, to a GArray of PendingUse */
    uint32_t n_waits, wait_line; /* calls that make the host or a stream wait, and the latest */
    double engine_free[TIME_SCALE_COUNT][ENGINE_COUNT]; /* when each can start more work */
    GHashTable *guarded; /* the Arrays that have pages closed to a native host */
    bool are_guards_stale;
};

static bool clock_has(const Clock *clock, const StreamWork *work)
{
    return clock_count(clock, work->stream->slot) >= work->count;
}

static void stream_free(gpointer stream)
{
    clock_free(((Stream *)stream)->clock);
    g_free(stream);
}

static Stream *add_handle(Streams *streams, bool is_event, uint32_t flags)
{
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){ .is_event = is_event, .flags = flags, .clock = clock_new() };
    g_ptr_array_add(streams->handles, stream);
    return stream;
}

/* Clocks stay short, because a destroyed stream whose work is over hands its slot on. */
static void add_stream(Streams *streams, uint32_t flags)
{
    uint32_t slot = 0;
    while (slot < streams->slots->len &&
           (!((Stream *)streams->slots->pdata[slot])->is_destroyed ||
            clock_count(streams->host, slot) < clock_count(streams->issued, slot)))
        slot++;
    Stream *stream = add_handle(streams, false, flags);
    stream->slot = slot;
    g_ptr_array_set_size(streams->slots, (gint)MAX(streams->slots->len, slot + 1));
    streams->slots->pdata[slot] = stream;
}

Streams *streams_new(void)
{
    Streams *streams = g_new(Streams, 1);
    *streams = (Streams){
        .handles = g_ptr_array_new_with_free_func(stream_free),
        .slots = g_ptr_array_new(),
        .host = clock_new(),
        .blocking = clock_new(),
        .issued = clock_new(),
        .pending = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .guarded = g_hash_table_new(NULL, NULL),
    };
    add_stream(streams, 0);
    add_stream(streams, 0);
    return streams;
}

void streams_free(Streams *streams)
{
    g_hash_table_unref(streams->pending);
    g_hash_table_unref(streams->guarded);
    g_ptr_array_unref(streams->slots);
    g_ptr_array_unref(streams->handles);
    clock_free(streams->host);
    clock_free(streams->blocking);
    clock_free(streams->issued);
    g_free(streams);
}

void runtime_expect_streams(Runtime *runtime)
{
    runtime->may_overlap = runtime->has_streams = true;
}

double runtime_overlapped_seconds(const Runtime *runtime)
{
    const Clock *issued = runtime->streams->issued;
    guint n_used = 0;
    for (guint slot = 0; slot < issued->counts->len; slot++)
        n_used += clock_count(issued, slot) > 0;
    return n_used > 1 ? issued->time[TIME_SECONDS] : INFINITY;
}

/* A handle is small, and counts against the memory limit so that there cannot be endless ones. */
static uint64_t newest_handle(Runtime *runtime)
{
    const Streams *streams = runtime->streams;
    run_charge_memory(runtime->device, 256 + sizeof(uint32_t) * streams->slots->len, runtime->line);
    return FIRST_HANDLE + streams->handles->len - 1;
}

uint64_t runtime_create_stream(Runtime *runtime, uint32_t flags)
{
    add_stream(runtime->streams, flags);
    if (runtime->streams->slots->len > MAX_STREAMS)
        run_stop(runtime->device, VERDICT_LIMIT_EXCEEDED, runtime->line,
                 "Make a few streams once, and use them in turn.",
                 "The %s has more than %d streams at once.", run_host_noun(runtime->device),
                 MAX_STREAMS);
    return newest_handle(runtime);
}

uint64_t runtime_create_event(Runtime *runtime, uint32_t flags)
{
    add_handle(runtime->streams, true, flags);
    return newest_handle(runtime);
}

static Stream *find_handle(Runtime *runtime, uint64_t handle, bool is_event)
{
    const GPtrArray *handles = runtime->streams->handles;
    const char *noun = is_event ? "event" : "stream";
    if (!is_event && handle <= PER_THREAD_HANDLE)
        return handles->pdata[handle == PER_THREAD_HANDLE];
    Stream *found =
        handle - FIRST_HANDLE < handles->len ? handles->pdata[handle - FIRST_HANDLE] : NULL;
    if (!found || found->is_event != is_event)
        runtime_misuse(runtime, CUDA_INVALID_HANDLE, VERDICT_BAD_LAUNCH,
                       is_event ? "Make it with cudaEventCreate first."
                                : "Make it with cudaStreamCreate first.",
                       "This %s was never created.", noun);
    else if (found->is_destroyed)
        run_stop(runtime->device, VERDICT_BAD_LAUNCH, runtime->line,
                 "Destroy it after its last use.",
                 "This %s was destroyed on line %u; a real program would crash here.", noun,
                 found->destroyed_line);
    else
        return found;
    return NULL;
}

Stream *stream_find(Runtime *runtime, uint64_t handle)
{
    return find_handle(runtime, handle, false);
}

/* Work that was queued goes on, so nothing is waited for. */
static CudaError destroy(Runtime *runtime, uint64_t handle, bool is_event)
{
    if (handle <= PER_THREAD_HANDLE)
        return runtime_warn(runtime, CUDA_INVALID_HANDLE, "Destroy only what was created.",
                            is_event ? "This event was never created."
                                     : "The default stream cannot be destroyed.");
    Stream *found = find_handle(runtime, handle, is_event);
    if (!found)
        return CUDA_INVALID_HANDLE;
    found->is_destroyed = true;
    found->destroyed_line = runtime->line;
    return CUDA_SUCCESS;
}

CudaError runtime_destroy_stream(Runtime *runtime, uint64_t stream)
{
    return destroy(runtime, stream, false);
}

CudaError runtime_destroy_event(Runtime *runtime, uint64_t event)
{
    return destroy(runtime, event, true);
}

static bool is_default(const Streams *streams, const Stream *stream)
{
    return stream == streams->handles->pdata[0];
}

/* Whatever is put on a stream follows all that the host has waited for. The default stream also
 * follows every blocking stream, and they follow it. Then it follows `also`, unless that is NULL.
 */
static void enqueue(Streams *streams, Stream *stream, const Clock *also)
{
    const Stream *legacy = streams->handles->pdata[0];
    stream->n_asked = 0;
    clock_join(stream->clock, streams->host);
    if (also)
        clock_join(stream->clock, also);
    if (stream->flags & STREAM_NON_BLOCKING)
        return;
    clock_join(stream->clock, stream == legacy ? streams->blocking : legacy->clock);
    clock_join(streams->blocking, stream->clock);
}

bool stream_begin_work(Runtime *runtime, Stream *stream, const char *what)
{
    Streams *streams = runtime->streams;
    clock_raise(streams->issued, stream->slot, clock_count(streams->issued, stream->slot) + 1);
    clock_raise(stream->clock, stream->slot, clock_count(streams->issued, stream->slot));
    enqueue(streams, stream, NULL);
    stream->work = g_string_chunk_insert_const(runtime->device->strings, what);
    return !clock_covers(stream->clock, streams->issued);
}

void stream_take_time(Runtime *runtime, Stream *stream, TimeScale scale, const EngineUse *use)
{
    Streams *streams = runtime->streams;
    double *engine_free = &streams->engine_free[scale][use->engine];
    const double start = MAX(stream->clock->time[scale], *engine_free);
    const double end = stream->clock->time[scale] = start + use->duration;
    *engine_free = start + use->duration * use->share;
    streams->issued->time[scale] = MAX(streams->issued->time[scale], end);
    if (use->holds_host)
        streams->host->time[scale] = MAX(streams->host->time[scale], end);
    enqueue(streams, stream, NULL);
}

double streams_end_time(const Streams *streams, TimeScale scale)
{
    return streams->issued->time[scale];
}

double runtime_host_seconds(const Runtime *runtime)
{
    return runtime->streams->host->time[TIME_SECONDS];
}

void runtime_pass_time(Runtime *runtime, double seconds)
{
    runtime->streams->host->time[TIME_SECONDS] += seconds;
}

uint64_t runtime_host_waits(const Runtime *runtime)
{
    return runtime->n_host_waits;
}

CudaError runtime_check_stream(Runtime *runtime, uint64_t stream)
{
    return stream_find(runtime, stream) ? CUDA_SUCCESS : CUDA_INVALID_HANDLE;
}

static void note_wait(Runtime *runtime)
{
    runtime->streams->n_waits++;
    runtime->streams->wait_line = runtime->line;
}

static gboolean drop_finished(G_GNUC_UNUSED gpointer array, gpointer data, gpointer host)
{
    GArray *uses = data;
    for (guint i = uses->len; i-- > 0;)
        if (clock_has(host, &g_array_index(uses, PendingUse, i).work))
            g_array_remove_index(uses, i);
    return uses->len == 0;
}

static void host_wait(Runtime *runtime, const Clock *clock)
{
    Streams *streams = runtime->streams;
    const bool has_to_wait = !clock_covers(streams->host, clock);
    clock_join(streams->host, clock);
    if (has_to_wait)
        streams->host->time[TIME_SECONDS] =
            MAX(streams->host->time[TIME_SECONDS], clock->time[TIME_SECONDS] + WAKING_SECONDS);
    g_hash_table_foreach_remove(streams->pending, drop_finished, streams->host);
    streams->are_guards_stale = true;
    runtime->n_host_waits++;
    runtime->is_fault_seen = runtime->fault != CUDA_SUCCESS;
}

static const Clock *clock_to_wait_for(const Streams *streams, const Stream *stream)
{
    return !stream                       ? streams->issued
           : is_default(streams, stream) ? streams->blocking
                                         : stream->clock;
}

void stream_wait(Runtime *runtime, Stream *stream)
{
    host_wait(runtime, clock_to_wait_for(runtime->streams, stream));
}

/* A native host may have taken so long over its own work that the device has finished. */
static bool is_over(const Runtime *runtime, const Clock *clock)
{
    const double lead = runtime->streams->host->time[TIME_SECONDS] - clock->time[TIME_SECONDS];
    return clock_covers(runtime->streams->host, clock) || (runtime->ledger && lead > SURE_LEAD);
}

static CudaError synchronise(Runtime *runtime, Stream *found, bool only_asks)
{
    if (!found)
        return CUDA_INVALID_HANDLE;
    const Clock *clock = clock_to_wait_for(runtime->streams, found);
    if (only_asks && !is_over(runtime, clock) && found->n_asked++ < BUSY_ANSWERS)
        return CUDA_NOT_READY;
    found->n_asked = 0;
    note_wait(runtime);
    host_wait(runtime, clock);
    return CUDA_SUCCESS;
}

CudaError runtime_synchronise_stream(Runtime *runtime, uint64_t stream, bool only_asks)
{
    return synchronise(runtime, find_handle(runtime, stream, false), only_asks);
}

CudaError runtime_synchronise_event(Runtime *runtime, uint64_t event, bool only_asks)
{
    return synchronise(runtime, find_handle(runtime, event, true), only_asks);
}

CudaError runtime_synchronise(Runtime *runtime)
{
    stream_wait(runtime, NULL);
    return CUDA_SUCCESS;
}

CudaError runtime_record_event(Runtime *runtime, uint64_t event, uint64_t stream)
{
    Stream *mark = find_handle(runtime, event, true);
    Stream *queue = mark ? stream_find(runtime, stream) : NULL;
    if (!queue)
        return CUDA_INVALID_HANDLE;
    enqueue(runtime->streams, queue, NULL);
    clock_copy(mark->clock, queue->clock);
    mark->is_recorded = true;
    mark->n_asked = 0;
    return CUDA_SUCCESS;
}

CudaError runtime_wait_for_event(Runtime *runtime, uint64_t stream, uint64_t event)
{
    Stream *queue = stream_find(runtime, stream);
    const Stream *mark = queue ? find_handle(runtime, event, true) : NULL;
    if (!mark)
        return CUDA_INVALID_HANDLE;
    note_wait(runtime);
    enqueue(runtime->streams, queue, mark->clock);
    return CUDA_SUCCESS;
}

/* A launcher's work is not timed, and its results must repeat, so there every interval is a second.
 */
CudaError runtime_elapsed_time(Runtime *runtime, uint64_t start, uint64_t stop, float *milliseconds)
{
    const Stream *first = find_handle(runtime, start, true);
    const Stream *last = first ? find_handle(runtime, stop, true) : NULL;
    *milliseconds = 0;
    if (!last)
        return CUDA_INVALID_HANDLE;
    if ((first->flags | last->flags) & EVENT_DISABLE_TIMING)
        return runtime_warn(runtime, CUDA_INVALID_HANDLE, "Make both with cudaEventCreate.",
                            "An event that was made with cudaEventDisableTiming has no time.");
    if (!first->is_recorded || !last->is_recorded)
        return runtime_warn(runtime, CUDA_INVALID_HANDLE, "Call cudaEventRecord on both first.",
                            "One of these events was never recorded.");
    if (!is_over(runtime, last->clock))
        return runtime_warn(runtime, CUDA_NOT_READY, "Call cudaEventSynchronize on it first.",
                            "The second event may not have happened yet.");
    *milliseconds =
        runtime->ledger
            ? (float)(1000 * (last->clock->time[TIME_SECONDS] - first->clock->time[TIME_SECONDS]))
            : 1000;
    return CUDA_SUCCESS;
}

/* A write that leaves the value as it was is harmless to everything before it, but a later write
 * that changes the value races with it. */
static bool conflicts(ByteUse earlier, ByteUse later)
{
    if (later == BYTE_REWRITE || (earlier == BYTE_ATOMIC && later == BYTE_ATOMIC))
        return false;
    return later != BYTE_READ || earlier == BYTE_WRITE || earlier == BYTE_ATOMIC;
}

static char *race_advice(const Streams *streams, const StreamWork *earlier, const StreamWork *later)
{
    const Stream *a = earlier->stream, *b = later->stream;
    g_autofree char *wait =
        streams->n_waits == earlier->n_waits
            ? g_strdup("")
            : g_strdup_printf("The wait on line %u does not cover the work of line %u. ",
                              streams->wait_line, earlier->line);
    if (!b)
        return g_strconcat(wait, *wait ? "Wait" : "That call returns at once. Wait",
                           " for its own stream, or call cudaDeviceSynchronize(), before the host "
                           "uses the memory.",
                           NULL);
    if (is_default(streams, a) || is_default(streams, b))
        return g_strconcat(wait,
                           "A stream made with cudaStreamNonBlocking and the default stream "
                           "do not wait for each other. Put both on one stream, with the Async "
                           "form of a copy or a set.",
                           NULL);
    if (*wait)
        return g_strconcat(wait,
                           "A wait is for one stream, or for the work that came before an "
                           "event's latest cudaEventRecord. Put both on one stream, or check which "
                           "stream waits for which.",
                           NULL);
    return g_strdup("Put both on one stream, or make the second wait with cudaEventRecord and "
                    "cudaStreamWaitEvent.");
}

static void report_race(Runtime *runtime, const PendingUse *earlier, const PendingUse *later,
                        const char *element)
{
    static const char *const does[] = { "reads", "writes", "writes", "updates" };
    static const char *const doing[] = { "reading", "writing", "writing", "updating" };
    g_autofree char *advice = race_advice(runtime->streams, &earlier->work, &later->work);
    run_report(runtime->device, VERDICT_RACE, SEVERITY_ERROR, later->line, earlier->line, advice,
               "On line %u, %s %s %s while %s on line %u may still be %s it%s.", later->work.line,
               later->work.name, does[later->use], element, earlier->work.name, earlier->work.line,
               doing[earlier->use], later->work.stream ? " on another stream" : "");
}

/* `known` is the clock of whoever makes the later use. */
static void check_use(Runtime *runtime, const Array *array, const PendingUse *later,
                      const Clock *known)
{
    const GArray *uses = g_hash_table_lookup(runtime->streams->pending, array);
    for (guint i = 0; uses && i < uses->len; i++) {
        const PendingUse *earlier = &g_array_index(uses, PendingUse, i);
        if (clock_has(known, &earlier->work) || !conflicts(earlier->use, later->use))
            continue;
        const int64_t offset = byte_set_first_common(&earlier->bytes, &later->bytes);
        if (offset < 0 || run_has_reported(runtime->device, VERDICT_RACE, SEVERITY_ERROR,
                                           later->line, earlier->line))
            continue;
        const uint32_t element_size =
            later->element_size ? later->element_size : earlier->element_size;
        g_autofree char *element =
            array_describe_element(array, offset, element_size ? element_size : 4);
        report_race(runtime, earlier, later, element);
    }
}

static void pending_use_clear(gpointer use)
{
    g_free(((PendingUse *)use)->bytes.words);
}

/* Whether an earlier use can be forgotten where a later one covers the same bytes. If the later one
 * follows it, whatever races with the earlier races with the later too. And where two streams write
 * the same value, whoever follows either of them finds that value. */
static bool replaces(const PendingUse *later, const PendingUse *earlier)
{
    if (!clock_has(later->work.stream->clock, &earlier->work))
        return later->use == BYTE_REWRITE && earlier->use == BYTE_WRITE;
    return later->use == earlier->use || later->use == BYTE_WRITE;
}

static void remember(Runtime *runtime, Array *array, const PendingUse *use)
{
    Streams *streams = runtime->streams;
    GArray *uses = g_hash_table_lookup(streams->pending, array);
    if (!uses) {
        uses = g_array_new(FALSE, FALSE, sizeof(PendingUse));
        g_array_set_clear_func(uses, pending_use_clear);
        g_hash_table_insert(streams->pending, array, uses);
    }
    for (guint i = uses->len; i-- > 0;) {
        PendingUse *earlier = &g_array_index(uses, PendingUse, i);
        const bool is_same_work =
            earlier->work.stream == use->work.stream && earlier->work.count == use->work.count;
        if (!is_same_work && replaces(use, earlier) &&
            !byte_set_subtract(&earlier->bytes, &use->bytes))
            g_array_remove_index(uses, i);
    }
    runtime->device->fuel -= uses->len > FREE_PENDING_USES ? uses->len : 0;
    streams->are_guards_stale |= array->guards != NULL;
    PendingUse copy = *use;
    copy.bytes = (ByteSet){ 0 };
    byte_set_join(&copy.bytes, &use->bytes);
    g_array_append_val(uses, copy);
}

static gint compare_addresses(gconstpointer a, gconstpointer b)
{
    const uint64_t x = ((const ArrayFootprint *)a)->array->base;
    const uint64_t y = ((const ArrayFootprint *)b)->array->base;
    return (x > y) - (x < y);
}

void stream_end_work(Runtime *runtime, Stream *stream, const SimtFootprint *footprint)
{
    Streams *streams = runtime->streams;
    const StreamWork work = { stream, clock_count(stream->clock, stream->slot), stream->work,
                              runtime->line, streams->n_waits };
    g_autoptr(GList) parts =
        g_list_sort(g_hash_table_get_values(footprint->arrays), compare_addresses);
    for (const GList *link = parts; link; link = link->next) {
        const ArrayFootprint *part = link->data;
        PendingUse uses[BYTE_USE_COUNT];
        for (ByteUse use = 0; use < BYTE_USE_COUNT; use++) {
            uses[use] = (PendingUse){ work,
                                      use,
                                      part->lines[use],
                                      part->bytes[use],
                                      part->element_size,
                                      part->has_volatile_write };
            check_use(runtime, part->array, &uses[use], stream->clock);
        }
        for (ByteUse use = 0; use < BYTE_USE_COUNT; use++)
            if (uses[use].bytes.words)
                remember(runtime, part->array, &uses[use]);
    }
}

/* A kernel can tell the host that it is done by a volatile or atomic write, which the host reads
 * through a volatile pointer until it changes. */
static void notice_flag(Runtime *runtime, const GArray *uses, const ByteSet *read)
{
    g_autoptr(Clock) seen = clock_new();
    for (guint i = 0; i < uses->len; i++) {
        const PendingUse *use = &g_array_index(uses, PendingUse, i);
        if (use->raises_flag && use->use != BYTE_READ &&
            byte_set_first_common(&use->bytes, read) >= 0)
            clock_raise(seen, use->work.stream->slot, use->work.count);
    }
    host_wait(runtime, seen);
}

void streams_check_host(Runtime *runtime, const SimtHostAccess *access)
{
    const GArray *uses = g_hash_table_lookup(runtime->streams->pending, access->array);
    if (!uses)
        return;
    PendingUse own = { .work = { .name = runtime->ledger ? "the host" : "the launcher",
                                 .line = runtime->line },
                       .use = access->writes ? BYTE_WRITE : BYTE_READ,
                       .line = runtime->line,
                       .element_size = runtime->ledger ? 0 : MIN(access->size, 8) };
    byte_set_add(&own.bytes, (uint32_t)access->offset, access->size);
    if (access->is_volatile && !access->writes)
        notice_flag(runtime, uses, &own.bytes);
    check_use(runtime, access->array, &own, runtime->streams->host);
    pending_use_clear(&own);
}

/* ---- A native host's accesses ---- */

/* The system fails a read() into a closed page, and raises no fault. A program may well fill one
 * part of a pinned buffer so while another is copied, so a page that they share stays open. */
static void raise_guards(const Array *array, const PendingUse *use, uint8_t *guards)
{
    const uint32_t page_words = simt_native_page_bytes() / 64;
    const PageGuard guard = use->use == BYTE_READ ? PAGE_READ_ONLY : PAGE_CLOSED;
    const ByteSet *set = &use->bytes;
    for (uint32_t page = set->first / page_words; page * page_words < set->end; page++) {
        const uint64_t start = (uint64_t)page * page_words * 64;
        uint64_t count = 0;
        for (uint32_t w = MAX(page * page_words, set->first);
             w < MIN((page + 1) * page_words, set->end); w++)
            count += (uint64_t)__builtin_popcountll(set->words[w - set->first]);
        if (count > 0 && (!array->is_pinned || count >= MIN(page_words * 64, array->size - start)))
            guards[page] = MAX(guards[page], guard);
    }
}

static gboolean open_if_idle(gpointer array, G_GNUC_UNUSED gpointer value, gpointer pending)
{
    const bool is_idle = !pending || !g_hash_table_contains(pending, array);
    if (is_idle)
        simt_native_guard(array, NULL);
    return is_idle;
}

void runtime_guard_memory(Runtime *runtime, bool opens_all)
{
    Streams *streams = runtime->streams;
    if (!streams->are_guards_stale && !opens_all)
        return;
    streams->are_guards_stale = opens_all;
    g_hash_table_foreach_remove(streams->guarded, open_if_idle,
                                opens_all ? NULL : streams->pending);
    GHashTableIter iter;
    gpointer key = NULL, value = NULL;
    g_hash_table_iter_init(&iter, streams->pending);
    while (!opens_all && g_hash_table_iter_next(&iter, &key, &value)) {
        Array *array = key;
        const GArray *uses = value;
        if (!array->guards)
            continue;
        g_autofree uint8_t *guards = g_malloc0(array->size / simt_native_page_bytes() + 1);
        for (guint i = 0; i < uses->len; i++)
            raise_guards(array, &g_array_index(uses, PendingUse, i), guards);
        simt_native_guard(array, guards);
        g_hash_table_add(streams->guarded, array);
    }
}

/* Whether the read is volatile cannot be told. Flags for the host are kept in pinned memory. */
bool runtime_host_fault(Runtime *runtime, uint64_t address, bool writes)
{
    Array *array = run_array_at(runtime->device, address);
    const uint64_t offset = array ? address - array->base : 0;
    const PageGuard guard = array && array->guards && offset < array->size
                                ? array->guards[offset / simt_native_page_bytes()]
                                : PAGE_OPEN;
    if (guard == PAGE_OPEN)
        return false;
    const SimtHostAccess access = {
        array, offset, 1, runtime->line, writes || guard == PAGE_READ_ONLY, array->is_pinned
    };
    streams_check_host(runtime, &access);
    if (runtime->device->findings->len > runtime->n_earlier_findings)
        simt_native_guard(array, NULL);
    else
        simt_native_open_page(array, offset);
    return true;
}
