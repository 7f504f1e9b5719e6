/* A graph is a list of nodes, each a piece of work with the nodes that it waits for. To be
 * launched, it is cut into chains, and each chain runs on a stream of its own with events between
 * them. So nodes that nothing orders are checked for races, and overlap in time, as any streams'
 * work does. */
#include "libcudart/graphs.h"

#include "libcudart/launches.h"
#include "libcudart/memory.h"
#include "libcudart/modules.h"

typedef struct WorkNode {
    StreamJob work; /* owns its data; `run` is NULL for an empty node */
    uint32_t line;
    GPtrArray *earlier; /* the WorkNodes that it waits for */

    /* These are for a node of an executable graph. */
    const struct WorkNode *original;
    uint32_t chain;
    uint64_t event; /* recorded after it, if there are several chains */
} WorkNode;

typedef struct {
    GPtrArray *nodes;
    /* Of an executable graph, whose nodes are in an order to run in: */
    GArray *streams; /* one for each chain. The first is that of the launch. */
    uint64_t start;  /* an event */
} WorkGraph;

/* Where a stream or an event stands in a graph that is being captured. */
struct Capture {
    WorkGraph *graph;
    GPtrArray *latest; /* the nodes that the next must wait for */
    bool is_origin, is_spoilt;
};

static void node_free(gpointer data)
{
    WorkNode *node = data;
    g_free((void *)node->work.data);
    g_ptr_array_unref(node->earlier);
    g_free(node);
}

static WorkGraph *graph_new(void)
{
    WorkGraph *graph = g_new0(WorkGraph, 1);
    graph->nodes = g_ptr_array_new_with_free_func(node_free);
    graph->streams = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    return graph;
}

static void set_work(WorkNode *node, StreamJob work)
{
    g_free((void *)node->work.data);
    node->work = (StreamJob){ work.run, g_memdup2(work.data, work.size), work.size };
}

static WorkNode *add_node(WorkGraph *graph, StreamJob work, WorkNode *const *earlier, size_t count)
{
    WorkNode *node = g_new0(WorkNode, 1);
    set_work(node, work);
    node->line = call_line();
    node->earlier = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(node->earlier, earlier[i]);
    g_ptr_array_add(graph->nodes, node);
    return node;
}

/* ---- Capturing ---- */

static void capture_free(gpointer capture)
{
    g_ptr_array_unref(((Capture *)capture)->latest);
    g_free(capture);
}

/* A stream's or an event's handle, to its Capture. */
static GHashTable *captures(void)
{
    static GHashTable *table;
    if (!table)
        table = g_hash_table_new_full(NULL, NULL, NULL, capture_free);
    return table;
}

static Capture *find_capture(uint64_t handle)
{
    return g_hash_table_lookup(captures(), pointer_to(handle));
}

static Capture *start_capture(uint64_t handle, WorkGraph *graph)
{
    Capture *capture = g_new(Capture, 1);
    *capture = (Capture){ graph, .latest = g_ptr_array_new() };
    g_hash_table_insert(captures(), pointer_to(handle), capture);
    return capture;
}

const Capture *capture_of_stream(uint64_t stream)
{
    return find_capture(stream);
}

CudaError work_submit(Runtime *runtime, uint64_t stream, StreamJob work)
{
    Capture *capture = find_capture(stream);
    if (!capture)
        return work.run(runtime, stream, work.data);
    WorkNode *node =
        add_node(capture->graph, work, (WorkNode **)capture->latest->pdata, capture->latest->len);
    g_ptr_array_set_size(capture->latest, 0);
    g_ptr_array_add(capture->latest, node);
    return CUDA_SUCCESS;
}

bool capture_event_record(uint64_t event, uint64_t stream)
{
    const Capture *from = find_capture(stream);
    g_hash_table_remove(captures(), pointer_to(event));
    if (!from)
        return false;
    Capture *mark = start_capture(event, from->graph);
    g_ptr_array_extend(mark->latest, from->latest, NULL, NULL);
    return true;
}

/* A stream joins a capture by waiting for one of its events. */
bool capture_event_wait(uint64_t stream, uint64_t event)
{
    const Capture *mark = find_capture(event);
    if (!mark)
        return false;
    Capture *capture = find_capture(stream);
    if (!capture)
        capture = start_capture(stream, mark->graph);
    for (guint i = 0; i < mark->latest->len; i++)
        if (!g_ptr_array_find(capture->latest, mark->latest->pdata[i], NULL))
            g_ptr_array_add(capture->latest, mark->latest->pdata[i]);
    return true;
}

static gboolean is_origin(G_GNUC_UNUSED gpointer handle, gpointer capture, gpointer graph)
{
    return ((Capture *)capture)->is_origin && (!graph || ((Capture *)capture)->graph == graph);
}

CudaError capture_check_wait(Runtime *runtime, const uint64_t *stream)
{
    const Capture *own = stream ? find_capture(*stream) : NULL;
    Capture *origin =
        !stream || own ? g_hash_table_find(captures(), is_origin, own ? own->graph : NULL) : NULL;
    if (!origin)
        return CUDA_SUCCESS;
    origin->is_spoilt = true;
    return runtime_misuse(
        runtime, CUDA_CAPTURE_UNSUPPORTED, VERDICT_BAD_LAUNCH, "Wait after cudaGraphLaunch.",
        "Work that is being captured into a graph does not run, so it cannot be waited for.");
}

CUDA_CALL(cudaStreamBeginCapture, void *stream, G_GNUC_UNUSED int mode)
{
    enum { LEGACY_STREAM = 1 };
    Runtime *runtime = CALL_BEGIN();
    const uint64_t handle = address_of(stream);
    CudaError error = runtime_check_stream(runtime, handle);
    if (!error && (handle <= LEGACY_STREAM || find_capture(handle)))
        error = runtime_misuse(
            runtime, find_capture(handle) ? CUDA_ILLEGAL_STATE : CUDA_CAPTURE_UNSUPPORTED,
            VERDICT_BAD_LAUNCH, "Capture a stream from cudaStreamCreate, once at a time.",
            "This stream cannot start to be captured.");
    if (!error)
        start_capture(handle, graph_new())->is_origin = true;
    return call_end(error);
}

/* Whether the origin's latest nodes follow every other, which each come after those they wait for.
 */
static bool is_joined(const Capture *origin)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < origin->latest->len; i++)
        g_hash_table_add(reached, origin->latest->pdata[i]);
    for (guint n = origin->graph->nodes->len; n-- > 0;) {
        const WorkNode *node = origin->graph->nodes->pdata[n];
        if (!g_hash_table_contains(reached, node))
            return false;
        for (guint i = 0; i < node->earlier->len; i++)
            g_hash_table_add(reached, node->earlier->pdata[i]);
    }
    return true;
}

static gboolean is_in_graph(G_GNUC_UNUSED gpointer handle, gpointer capture, gpointer graph)
{
    return ((Capture *)capture)->graph == graph;
}

CUDA_CALL(cudaStreamEndCapture, void *stream, WorkGraph **graph)
{
    Runtime *runtime = CALL_BEGIN();
    const Capture *origin = find_capture(address_of(stream));
    if (!graph)
        return call_end(call_null_pointer(runtime));
    *graph = NULL;
    if (!origin || !origin->is_origin)
        return call_end(runtime_misuse(runtime, CUDA_ILLEGAL_STATE, VERDICT_BAD_LAUNCH, NULL,
                                       "No capture was begun on this stream."));
    const CudaError error =
        origin->is_spoilt ? CUDA_CAPTURE_INVALIDATED
        : is_joined(origin)
            ? CUDA_SUCCESS
            : runtime_misuse(
                  runtime, CUDA_CAPTURE_UNJOINED, VERDICT_BAD_LAUNCH,
                  "Record an event on each other stream, and have this one wait for it.",
                  "The capture ends with work on another stream that this one has not waited for.");
    *graph = error ? NULL : origin->graph;
    g_hash_table_foreach_remove(captures(), is_in_graph, origin->graph);
    return call_end(error);
}

CUDA_CALL(cudaStreamIsCapturing, void *stream, int *status)
{
    Runtime *runtime = CALL_BEGIN();
    if (!status)
        return call_end(call_null_pointer(runtime));
    *status = find_capture(address_of(stream)) != NULL;
    return call_end(CUDA_SUCCESS);
}

/* ---- Building a graph by hand ---- */

CUDA_CALL(cudaGraphCreate, WorkGraph **graph, G_GNUC_UNUSED unsigned flags)
{
    Runtime *runtime = CALL_BEGIN();
    if (!graph)
        return call_end(call_null_pointer(runtime));
    *graph = graph_new();
    return call_end(CUDA_SUCCESS);
}

/* The parameters that each call to add a node starts with. */
typedef struct {
    WorkNode **node;
    WorkGraph *graph;
    WorkNode *const *earlier;
    size_t count;
} NodePlace;

#define NODE_PARAMETERS WorkNode **node, WorkGraph *graph, WorkNode *const *earlier, size_t count
#define NODE_PLACE ((NodePlace){ node, graph, earlier, count })

static CudaError place_node(Runtime *runtime, NodePlace place, StreamJob work)
{
    if (!place.node || !place.graph || (place.count > 0 && !place.earlier))
        return call_null_pointer(runtime);
    *place.node = add_node(place.graph, work, place.earlier, place.count);
    return CUDA_SUCCESS;
}

static CudaError place_move(Runtime *runtime, NodePlace place, Move move)
{
    move.rows.is_async = true;
    return place_node(runtime, place, (StreamJob){ move_run, &move, sizeof move });
}

CUDA_CALL(cudaGraphAddEmptyNode, NODE_PARAMETERS)
{
    return call_end(place_node(CALL_BEGIN(), NODE_PLACE, (StreamJob){ 0 }));
}

CUDA_CALL(cudaGraphAddKernelNode, NODE_PARAMETERS, const LaunchRequest *request)
{
    Runtime *runtime = CALL_BEGIN();
    const StreamJob work = launch_work(request, false);
    g_autofree const void *data = work.data;
    return call_end(data ? place_node(runtime, NODE_PLACE, work) : CUDA_INVALID_FUNCTION);
}

CUDA_CALL(cudaGraphAddHostNode, NODE_PARAMETERS, const HostCall *call)
{
    return call_end(
        place_node(CALL_BEGIN(), NODE_PLACE, (StreamJob){ host_call_run, call, sizeof *call }));
}

CUDA_CALL(cudaGraphAddMemcpyNode, NODE_PARAMETERS, const BoxCopy *copy)
{
    return call_end(place_move(CALL_BEGIN(), NODE_PLACE, move_of_box(copy)));
}

CUDA_CALL(cudaGraphAddMemcpyNode1D, NODE_PARAMETERS, void *to, const void *from, size_t bytes,
          int kind)
{
    return call_end(place_move(CALL_BEGIN(), NODE_PLACE, move_of(to, from, bytes, kind)));
}

/* A cudaMemsetParams. */
typedef struct {
    void *to;
    size_t pitch;
    unsigned value, element_bytes;
    size_t width, height;
} SetRequest;

/* A value whose bytes differ cannot be set bytewise, so it is copied from the host. */
static CudaError run_set(Runtime *runtime, uint64_t stream, const void *data)
{
    const SetRequest *set = data;
    const size_t width = set->width * set->element_bytes;
    const size_t pitch = set->height > 1 ? set->pitch : width;
    const bool is_bytewise =
        bytes_are_all((const uint8_t *)&set->value, set->element_bytes, (uint8_t)set->value);
    g_autofree uint8_t *values = is_bytewise ? NULL : g_malloc_n(width, set->height);
    for (size_t at = 0; values && at < width * set->height; at += set->element_bytes)
        memcpy(values + at, &set->value, set->element_bytes);
    Move move = move_of_rows(set->to, pitch, values, width, width, set->height, COPY_BY_ADDRESS);
    move.kind = is_bytewise ? MOVE_SET : MOVE_COPY;
    move.value = (uint8_t)set->value;
    move.rows.is_async = true;
    return move_run(runtime, stream, &move);
}

CUDA_CALL(cudaGraphAddMemsetNode, NODE_PARAMETERS, const SetRequest *set)
{
    Runtime *runtime = CALL_BEGIN();
    if (set->element_bytes != 1 && set->element_bytes != 2 && set->element_bytes != 4)
        return call_end(runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_BAD_LAUNCH, NULL,
                                       "A memset node's elementSize must be 1, 2 or 4."));
    return call_end(place_node(runtime, NODE_PLACE, (StreamJob){ run_set, set, sizeof *set }));
}

/* CUDA 13 takes a list of kinds of edge before the count, where CUDA 12 has the count. */
CUDA_CALL(cudaGraphAddDependencies, WorkGraph *graph, WorkNode *const *from, WorkNode *const *to,
          size_t fourth, size_t fifth)
{
    Runtime *runtime = CALL_BEGIN();
    const size_t count = modules_cuda_version() >= 13000 ? fifth : fourth;
    if (!graph || (count > 0 && (!from || !to)))
        return call_end(call_null_pointer(runtime));
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(to[i]->earlier, from[i]);
    return call_end(CUDA_SUCCESS);
}

CUDA_CALL(cudaGraphGetNodes, const WorkGraph *graph, WorkNode **nodes, size_t *count)
{
    Runtime *runtime = CALL_BEGIN();
    if (!graph || !count)
        return call_end(call_null_pointer(runtime));
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->nodes->len ? graph->nodes->pdata[i] : NULL;
    *count = nodes ? MIN(*count, graph->nodes->len) : graph->nodes->len;
    return call_end(CUDA_SUCCESS);
}

static CudaError change_launch(Runtime *runtime, WorkNode *node, const LaunchRequest *request)
{
    if (!node || !request)
        return call_null_pointer(runtime);
    const StreamJob work = launch_work(request, false);
    g_autofree const void *data = work.data;
    if (data)
        set_work(node, work);
    return data ? CUDA_SUCCESS : CUDA_INVALID_FUNCTION;
}

CUDA_CALL(cudaGraphKernelNodeSetParams, WorkNode *node, const LaunchRequest *request)
{
    return call_end(change_launch(CALL_BEGIN(), node, request));
}

/* ---- Executable graphs ---- */

/* Copies a node after all that it waits for. `copies` maps each node that has been met to its copy,
 * or to NULL while that is still being made. NULL if the node waits for itself. */
static WorkNode *copy_node(WorkGraph *graph, GHashTable *copies, const WorkNode *node)
{
    gpointer copy = NULL;
    if (g_hash_table_lookup_extended(copies, node, NULL, &copy))
        return copy;
    g_hash_table_insert(copies, (gpointer)node, NULL);
    g_autofree WorkNode **earlier = g_new(WorkNode *, node->earlier->len + 1);
    for (guint i = 0; i < node->earlier->len; i++)
        if (!(earlier[i] = copy_node(graph, copies, node->earlier->pdata[i])))
            return NULL;
    WorkNode *made = add_node(graph, node->work, earlier, node->earlier->len);
    made->line = node->line;
    made->original = node;
    g_hash_table_insert(copies, (gpointer)node, made);
    return made;
}

/* A node goes on the chain of one that it waits for, if that one is still the chain's last. */
static void cut_into_chains(Runtime *runtime, WorkGraph *graph)
{
    enum { NON_BLOCKING = 1, WITHOUT_TIMING = 2 };
    g_autoptr(GPtrArray) lasts = g_ptr_array_new();
    for (guint n = 0; n < graph->nodes->len; n++) {
        WorkNode *node = graph->nodes->pdata[n];
        node->chain = lasts->len;
        for (guint i = 0; i < node->earlier->len; i++) {
            const WorkNode *earlier = node->earlier->pdata[i];
            if (lasts->pdata[earlier->chain] == earlier)
                node->chain = MIN(node->chain, earlier->chain);
        }
        g_ptr_array_set_size(lasts, (gint)MAX(lasts->len, node->chain + 1));
        lasts->pdata[node->chain] = node;
    }
    g_array_set_size(graph->streams, MAX(lasts->len, 1));
    if (lasts->len <= 1)
        return;
    runtime_expect_streams(runtime);
    graph->start = runtime_create_event(runtime, WITHOUT_TIMING);
    for (guint chain = 1; chain < lasts->len; chain++)
        g_array_index(graph->streams, uint64_t, chain) =
            runtime_create_stream(runtime, NON_BLOCKING);
    for (guint n = 0; n < graph->nodes->len; n++)
        ((WorkNode *)graph->nodes->pdata[n])->event = runtime_create_event(runtime, WITHOUT_TIMING);
}

static void clear_graph(Runtime *runtime, WorkGraph *graph)
{
    for (guint chain = 1; chain < graph->streams->len; chain++)
        runtime_destroy_stream(runtime, g_array_index(graph->streams, uint64_t, chain));
    g_array_set_size(graph->streams, 0);
    g_ptr_array_set_size(graph->nodes, 0);
    graph->start = 0;
}

static CudaError make_executable(Runtime *runtime, WorkGraph *executable, const WorkGraph *graph)
{
    if (!executable || !graph)
        return call_null_pointer(runtime);
    clear_graph(runtime, executable);
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    for (guint n = 0; n < graph->nodes->len; n++)
        if (!copy_node(executable, copies, graph->nodes->pdata[n]))
            return runtime_misuse(runtime, CUDA_INVALID_VALUE, VERDICT_BAD_LAUNCH, NULL,
                                  "The graph's nodes wait for each other in a circle.");
    cut_into_chains(runtime, executable);
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaGraphInstantiate, WorkGraph **executable, const WorkGraph *graph)
{
    Runtime *runtime = CALL_BEGIN();
    if (executable)
        *executable = graph_new();
    return call_end(make_executable(runtime, executable ? *executable : NULL, graph));
}

CUDA_CALL(cudaGraphInstantiateWithFlags, WorkGraph **executable, const WorkGraph *graph)
{
    return cudaGraphInstantiate(executable, graph);
}

/* Any graph can take the place of any other here. */
CUDA_CALL(cudaGraphExecUpdate, WorkGraph *executable, const WorkGraph *graph, uint64_t result[3])
{
    if (result)
        memset(result, 0, 3 * sizeof *result);
    return call_end(make_executable(CALL_BEGIN(), executable, graph));
}

CUDA_CALL(cudaGraphExecKernelNodeSetParams, const WorkGraph *executable, const WorkNode *original,
          const LaunchRequest *request)
{
    WorkNode *node = NULL;
    for (guint n = 0; executable && n < executable->nodes->len; n++)
        if (((WorkNode *)executable->nodes->pdata[n])->original == original)
            node = executable->nodes->pdata[n];
    return call_end(change_launch(CALL_BEGIN(), node, request));
}

CUDA_CALL(cudaGraphUpload, const WorkGraph *executable, void *stream)
{
    Runtime *runtime = CALL_BEGIN();
    return call_end(executable ? runtime_check_stream(runtime, address_of(stream))
                               : call_null_pointer(runtime));
}

/* The host hands over the whole graph at once, so its nodes cost the host no time. */
static CudaError run_node(Runtime *runtime, const WorkGraph *graph, const WorkNode *node)
{
    const uint64_t stream = g_array_index(graph->streams, uint64_t, node->chain);
    const double now = runtime_host_seconds(runtime);
    for (guint i = 0; i < node->earlier->len; i++) {
        const WorkNode *earlier = node->earlier->pdata[i];
        if (earlier->chain != node->chain)
            runtime_wait_for_event(runtime, stream, earlier->event);
    }
    const CudaError error = node->work.run ? node->work.run(runtime_begin_call(runtime, node->line),
                                                            stream, node->work.data)
                                           : CUDA_SUCCESS;
    runtime_pass_time(runtime, now - runtime_host_seconds(runtime));
    if (node->event)
        runtime_record_event(runtime, node->event, stream);
    return error;
}

CUDA_CALL(cudaGraphLaunch, WorkGraph *graph, void *stream)
{
    Runtime *runtime = CALL_BEGIN();
    const uint64_t handle = address_of(stream);
    if (find_capture(handle))
        call_refuse("cudaGraphLaunch on a stream that is being captured");
    if (!graph || !graph->streams->len)
        return call_end(call_null_pointer(runtime));
    CudaError error = runtime_check_stream(runtime, handle);
    if (error)
        return call_end(error);
    g_array_index(graph->streams, uint64_t, 0) = handle;
    if (graph->start)
        runtime_record_event(runtime, graph->start, handle);
    for (guint chain = 1; chain < graph->streams->len; chain++)
        runtime_wait_for_event(runtime, g_array_index(graph->streams, uint64_t, chain),
                               graph->start);
    for (guint n = 0; n < graph->nodes->len && !error && simt_run_finished(runtime_device(runtime));
         n++)
        error = run_node(runtime, graph, graph->nodes->pdata[n]);
    for (guint n = 0; graph->start && n < graph->nodes->len; n++)
        runtime_wait_for_event(runtime, handle, ((const WorkNode *)graph->nodes->pdata[n])->event);
    return call_end(error);
}

static CudaError destroy_graph(Runtime *runtime, WorkGraph *graph)
{
    if (!graph)
        return call_null_pointer(runtime);
    clear_graph(runtime, graph);
    g_ptr_array_unref(graph->nodes);
    g_array_unref(graph->streams);
    g_free(graph);
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaGraphDestroy, WorkGraph *graph)
{
    return call_end(destroy_graph(CALL_BEGIN(), graph));
}

CUDA_CALL(cudaGraphExecDestroy, WorkGraph *executable)
{
    return call_end(destroy_graph(CALL_BEGIN(), executable));
}
