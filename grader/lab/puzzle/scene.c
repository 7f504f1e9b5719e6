#include "grader/lab/puzzle/scene.h"

#include "base/error.h"
#include "grader/lab/build.h"
#include "grader/lab/report/report_text.h"
#include "simt/observers/observers.h"

#include <math.h>

enum { MOST_DIGITS = 6, MAX_TOUCHES = 100000, MAX_STAGES = 256 };

/* In warp instructions under -G. No case that is worth drawing comes near it. */
enum { SCENE_BUDGET = 1000000 };

typedef struct {
    SimtWatcher watcher;
    Scene *scene;
    guint first_stage; /* of the latest launch */
    guint n_touches;
    bool is_too_large;
} SceneRecorder;

typedef struct {
    Observer observer;
    SceneRecorder *recorder;
    guint barriers_passed[MAX_WARPS];
    guint barrier_line; /* of the latest to be reached */
} SceneObserver;

static GArray *owned_array(Scene *scene, guint element_size)
{
    return arena_own(&scene->memory, g_array_new(FALSE, TRUE, element_size),
                     (GDestroyNotify)g_array_unref);
}

/* ---- Arrays ---- */

/* A value that was computed from an unwritten one is shown as "?". */
static const char *read_cell(Scene *scene, const CellGrid *grid, const Array *array, uint64_t cell)
{
    const uint32_t size = grid->cell->size;
    const uint8_t state = state_of_word(array->state + cell * size, size);
    if (state != STATE_WRITTEN)
        return state == STATE_NEVER_WRITTEN ? NULL : "?";
    if (grid->cell->kind == PTX_TYPE_POINTER)
        return "&";
    uint64_t bits = 0;
    memcpy(&bits, array->data + cell * size, MIN(size, sizeof bits));
    return arena_own(&scene->memory, value_text(NULL, grid->cell, bits, MOST_DIGITS), g_free);
}

static const char **read_cells(Scene *scene, const CellGrid *grid, const Array *array)
{
    const char **values = ARENA_NEW(&scene->memory, const char *, grid->count);
    for (uint64_t i = 0; i < grid->count; i++)
        values[i] = read_cell(scene, grid, array, i);
    return values;
}

static const char **read_expected(Scene *scene, const CellGrid *grid, const CaseBuffer *buffer)
{
    const char **values = ARENA_NEW(&scene->memory, const char *, grid->count);
    for (uint64_t i = 0; i < grid->count - buffer->expected->n_ignored; i++) {
        ElementValue value = { 0 };
        if (isnan(buffer->expected->want[i]))
            continue;
        element_set(buffer->argument->parameter->type, &value, 0, buffer->expected->want[i]);
        values[i] = arena_own(&scene->memory, value_text(NULL, grid->cell, value.bits, MOST_DIGITS),
                              g_free);
    }
    return values;
}

static SceneArray *add_array(SceneRecorder *recorder, const Array *array, guint launch,
                             bool is_read_as_real)
{
    Scene *scene = recorder->scene;
    const CaseBuffer *buffer = lab_case_buffer_at(scene->lab_case, array->base);
    LogbookArray *kept = ARENA_NEW(&scene->memory, LogbookArray, 1);
    kept->array = array_outline(array);
    kept->array.source.name = arena_text(&scene->memory, array->source.name);
    kept->type =
        buffer ? value_type_of_element(buffer->argument->parameter->type) : array->source.type;
    kept->is_read_as_real = is_read_as_real;
    const CellGrid grid = grid_of(kept);
    recorder->is_too_large |=
        grid.count > SCENE_MAX_CELLS || scene->arrays->len == SCENE_MAX_ARRAYS;
    if (recorder->is_too_large)
        return NULL;
    SceneArray *added = ARENA_NEW(&scene->memory, SceneArray, 1);
    *added = (SceneArray){
        .grid = grid,
        .role = array->space == SPACE_SHARED               ? SCENE_SHARED
                : buffer && buffer->expected               ? SCENE_OUTPUT
                : buffer || array->space == SPACE_CONSTANT ? SCENE_INPUT
                                                           : SCENE_SCRATCH,
        .launch = launch,
        .expected = buffer && buffer->expected ? read_expected(scene, &grid, buffer) : NULL,
        .touches = owned_array(scene, sizeof(SceneTouch)),
    };
    /* Any other array is first met just after an access, and starts unwritten. */
    added->first = added->role == SCENE_INPUT || buffer
                       ? read_cells(scene, &grid, array)
                       : ARENA_NEW(&scene->memory, const char *, grid.count);
    g_ptr_array_add(scene->arrays, added);
    return added;
}

/* The shared arrays of different launches may have the same address. */
static SceneArray *find_array(const Scene *scene, uint64_t base, guint launch)
{
    for (guint i = 0; i < scene->arrays->len; i++) {
        SceneArray *array = scene->arrays->pdata[i];
        if (array->grid.kept->array.base == base &&
            (array->role != SCENE_SHARED || array->launch == launch))
            return array;
    }
    return NULL;
}

/* ---- Watching the run ---- */

static guint latest_launch(const Scene *scene)
{
    return scene->launches->len - 1;
}

static void add_touch(SceneObserver *self, const Warp *warp, uint32_t lane, const Instr *instr,
                      const Access *access, const Array *array, int64_t offset)
{
    SceneRecorder *recorder = self->recorder;
    Scene *scene = recorder->scene;
    const Machine *machine = self->observer.machine;
    if (recorder->is_too_large || !array->data || instr->op == OP_MBARRIER ||
        array == &machine->shared[RESERVED_SHARED])
        return;
    SceneArray *kept = find_array(scene, array->base, latest_launch(scene));
    if (!kept)
        kept = add_array(recorder, array, latest_launch(scene), strstr(instr->ptx->mnemonic, ".f"));
    if (!kept)
        return;
    SceneTouch touch = {
        .thread = g_array_index(scene->launches, SceneLaunch, latest_launch(scene)).first_thread +
                  (guint)machine->block * machine->launch->n_threads + warp->index * WARP_SIZE +
                  lane,
        .stage = recorder->first_stage + self->barriers_passed[warp->index],
        .line = instr->line,
        .kind = access->kind,
    };
    const int64_t size = kept->grid.cell->size;
    for (int64_t at = offset; at < offset + access->size; at += size) {
        touch.cell = (at < 0 ? at - size + 1 : at) / size;
        const bool is_inside = scene_is_inside(kept, touch.cell);
        touch.value = is_inside ? read_cell(scene, &kept->grid, array, (uint64_t)touch.cell) : NULL;
        touch.is_faulty = !is_inside || (array->is_read_only && touch.kind != ACCESS_READ);
        g_array_append_val(kept->touches, touch);
        recorder->is_too_large |= ++recorder->n_touches > MAX_TOUCHES;
    }
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    for (const WarpAccess *part = parts; part < parts + n; part++)
        EACH_ACTIVE_LANE (l, part->pattern->mask)
            add_touch((SceneObserver *)observer, warp, l, part->instr, part->access, part->array,
                      (int64_t)access_lane_offset(part, l));
}

static void on_overrun(Observer *observer, const Warp *warp, uint32_t lane, const Instr *instr,
                       const Access *access, const Array *array, int64_t offset)
{
    add_touch((SceneObserver *)observer, warp, lane, instr, access, array, offset);
}

static void on_block_start(Observer *observer)
{
    SceneObserver *self = (SceneObserver *)observer;
    memset(self->barriers_passed, 0, sizeof self->barriers_passed);
}

static void on_barrier_reach(Observer *observer, G_GNUC_UNUSED const Warp *warp, const Instr *instr)
{
    ((SceneObserver *)observer)->barrier_line = instr->line;
}

static void on_barrier_arrive(Observer *observer, const Warp *warp,
                              G_GNUC_UNUSED const Barrier *barrier)
{
    SceneObserver *self = (SceneObserver *)observer;
    SceneRecorder *recorder = self->recorder;
    GArray *stages = recorder->scene->stages;
    const guint ended = recorder->first_stage + self->barriers_passed[warp->index]++;
    recorder->is_too_large |= ended >= MAX_STAGES;
    if (recorder->is_too_large || ended + 1 < stages->len)
        return;
    g_array_index(stages, SceneStage, ended).barrier_line = self->barrier_line;
    g_array_append_vals(stages, &(SceneStage){ latest_launch(recorder->scene), 0 }, 1);
}

static void add_launch(SceneRecorder *recorder, const Machine *machine)
{
    Scene *scene = recorder->scene;
    const Launch *launch = machine->launch;
    const SceneLaunch added = { launch->step.kernel->source_name, launch->step.grid,
                                launch->step.block, scene->n_threads };
    const uint64_t n_threads = MIN(launch->n_blocks, SCENE_MAX_THREADS + 1) * launch->n_threads;
    recorder->is_too_large |= scene->n_threads + n_threads > SCENE_MAX_THREADS;
    if (recorder->is_too_large)
        return;
    scene->n_threads += (guint)n_threads;
    g_array_append_val(scene->launches, added);
    recorder->first_stage = scene->stages->len;
    g_array_append_vals(scene->stages, &(SceneStage){ latest_launch(scene), 0 }, 1);
    for (uint32_t i = 0; i < scene->lab_case->request.lab->n_parameters; i++) {
        const CaseBuffer *buffer = &scene->lab_case->buffers[i];
        const Array *array =
            buffer->argument->size ? run_array_at(machine->run, buffer->base) : NULL;
        if (array && array->data && !find_array(scene, array->base, 0))
            add_array(recorder, array, 0, false);
    }
}

static void attach(SimtWatcher *watcher, Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .accesses = on_accesses,
        .overrun = on_overrun,
        .barrier_reach = on_barrier_reach,
        .barrier_arrive = on_barrier_arrive,
    };
    SceneRecorder *recorder = (SceneRecorder *)watcher;
    ((SceneObserver *)machine_attach(machine, &ops, sizeof(SceneObserver)))->recorder = recorder;
    if (machine->launch->index >= recorder->scene->launches->len)
        add_launch(recorder, machine);
}

/* ---- After the run ---- */

/* The interpreter numbers a launch's threads with whole warps in each block. */
static bool is_thread(const Scene *scene, const SceneTouch *touch, uint32_t in_launch)
{
    const ScenePlace place = scene_place(scene, touch->thread);
    const uint64_t warps = (dim3_volume(place.sizes->block) + WARP_SIZE - 1) / WARP_SIZE;
    return place.block * warps * WARP_SIZE + place.in_block == in_launch;
}

static bool is_side_of_race(const Scene *scene, const SceneArray *array, const SceneTouch *touch,
                            const Finding *race, bool is_later)
{
    return touch->cell == race->facts.offset / array->grid.cell->size &&
           touch->line == (is_later ? race->line : race->other_line) &&
           is_thread(scene, touch, is_later ? race->facts.thread : race->facts.other_thread);
}

/* Whether two accesses to a cell conflict, with no barrier or launch between them. */
static bool can_race(const Scene *scene, const SceneArray *array, const SceneTouch *a,
                     const SceneTouch *b)
{
    const ScenePlace first = scene_place(scene, a->thread), second = scene_place(scene, b->thread);
    return (a->kind != ACCESS_READ || b->kind != ACCESS_READ) && first.launch == second.launch &&
           (first.block == second.block ? a->stage == b->stage : array->role != SCENE_SHARED);
}

/* Marks the first pair of accesses that fits what the finding says. */
static void mark_race(const Scene *scene, const SceneArray *array, const Finding *race)
{
    SceneTouch *touches = (SceneTouch *)(void *)array->touches->data;
    for (guint later = 0; later < array->touches->len; later++) {
        if (!is_side_of_race(scene, array, &touches[later], race, true))
            continue;
        for (guint earlier = later; earlier-- > 0;) {
            if (is_side_of_race(scene, array, &touches[earlier], race, false) &&
                can_race(scene, array, &touches[earlier], &touches[later])) {
                touches[earlier].is_faulty = touches[later].is_faulty = true;
                return;
            }
        }
    }
}

/* Marks each of the reads on the finding's lines that gets an unwritten value. */
static void mark_unwritten(const SceneArray *array, const Finding *finding)
{
    for (guint i = 0; i < array->touches->len; i++) {
        SceneTouch *touch = &g_array_index(array->touches, SceneTouch, i);
        touch->is_faulty |=
            !touch->value && (touch->line == finding->line || touch->line == finding->other_line);
    }
}

/* Overruns, and writes to an input, were marked as they happened. */
static void mark_fault(const Scene *scene, const Finding *finding)
{
    for (guint i = 0; i < scene->arrays->len; i++) {
        const SceneArray *array = scene->arrays->pdata[i];
        if (array->grid.kept->array.base != finding->facts.address)
            continue;
        if (finding->kind == VERDICT_RACE)
            mark_race(scene, array, finding);
        else if (finding->facts.symptom == SYMPTOM_UNWRITTEN)
            mark_unwritten(array, finding);
    }
}

static void keep_results(Scene *scene, SimtRun *run)
{
    for (guint i = 0; i < scene->arrays->len; i++) {
        SceneArray *kept = scene->arrays->pdata[i];
        const CaseBuffer *buffer = lab_case_buffer_at(scene->lab_case, kept->grid.kept->array.base);
        if (!buffer)
            continue;
        kept->last = read_cells(scene, &kept->grid, run_array_at(run, buffer->base));
        kept->is_wrong = buffer->is_wrong;
    }
}

/* A shared array is often declared for the largest case, and a small one uses a corner of it. */
static void choose_part(SceneArray *array)
{
    enum { ALWAYS_DRAWN = 16 };
    const guint count = (guint)array->grid.count, length = MAX(array->grid.columns, 1);
    guint rows = 1, columns = 1;
    bool is_whole = array->last || count <= ALWAYS_DRAWN;
    for (guint i = 0; i < array->touches->len && !is_whole; i++) {
        const int64_t cell = scene_touch(array, i)->cell;
        is_whole = !scene_is_inside(array, cell);
        rows = MAX(rows, (guint)cell / length + 1);
        columns = MAX(columns, (guint)cell % length + 1);
    }
    array->end = is_whole ? count : MIN((rows - 1) * length + columns, count);
    array->columns = is_whole ? array->grid.columns : columns;
    array->stride = !is_whole && columns == 1 ? length : 1;
    if (!array->grid.columns || array->end <= length || array->stride > 1)
        array->columns = 0;
}

static gint by_role(gconstpointer a, gconstpointer b)
{
    return (int)(*(SceneArray *const *)a)->role - (int)(*(SceneArray *const *)b)->role;
}

/* The case is run twice. The first run gives the verdict, and stops at an overrun. The second is
 * watched, and goes on past overruns, so that the picture has every one of them. */
static Scene *record_case(Debuggee *debuggee, const CaseRequest *request, GError **error)
{
    g_autoptr(Scene) scene = g_new0(Scene, 1);
    scene->debuggee = debuggee_ref(debuggee);
    scene->lab_case = lab_case_new(request, error);
    if (!scene->lab_case)
        return NULL;
    scene->shape = request->shape;
    scene->measured = report_goal_figures(request->lab);
    scene->about = arena_own(&scene->memory, lab_shape_words(request->lab, &scene->shape), g_free);
    scene->arrays = arena_own(&scene->memory, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    scene->launches = owned_array(scene, sizeof(SceneLaunch));
    scene->stages = owned_array(scene, sizeof(SceneStage));

    g_autoptr(Runtime) strict = lab_case_try(scene->lab_case, NULL);
    const Finding *fault = findings_winner(simt_run_findings(runtime_device(strict)));
    const bool is_wrong = lab_case_first_wrong(scene->lab_case, &(uint64_t){ 0 }, &(uint64_t){ 0 });
    scene->verdict = fault ? fault->kind : is_wrong ? VERDICT_WRONG_RESULT : VERDICT_PASS;
    scene->fault = fault ? arena_text(&scene->memory, fault->message) : NULL;

    SceneRecorder recorder = { .watcher = { attach, NULL }, .scene = scene };
    scene->lab_case->request.options.overlooked = 1U << VERDICT_OUT_OF_BOUNDS;
    g_autoptr(Runtime) lenient = lab_case_try(scene->lab_case, &recorder.watcher);
    if (was_cancelled(request->options.cancel, error))
        return NULL;
    if (recorder.is_too_large || scene->launches->len == 0) {
        input_error(error, "the run at %s %s", scene->about,
                    recorder.is_too_large ? "is too large to draw" : "launches no kernel");
        return NULL;
    }
    keep_results(scene, runtime_device(lenient));
    if (fault)
        mark_fault(scene, fault);
    for (guint i = 0; i < scene->arrays->len; i++)
        choose_part(scene->arrays->pdata[i]);
    g_ptr_array_sort(scene->arrays, by_role);
    return g_steal_pointer(&scene);
}

/* Inputs that are not listed are small whole numbers, where the lab allows those. */
static Scene *record_shape(Debuggee *debuggee, const Shape *shape, const gint *cancel,
                           GError **error)
{
    CaseRequest request = debuggee->subject.answers->request;
    request.shape = *shape;
    request.options.cancel = cancel;
    request.options.schedule = SCHEDULE_IN_ORDER;
    request.options.max_instructions = SCENE_BUDGET;
    request.is_whole = true;
    Scene *scene = record_case(debuggee, &request, NULL);
    request.is_whole = false;
    return scene ? scene : record_case(debuggee, &request, error);
}

/* The other listed cases, and then the smallest shape that is known to fail. NULL if none of them
 * can be drawn with a fault. */
static Scene *record_failure(Debuggee *debuggee, const LaunchTarget *target, const DebugAim *aim)
{
    const Lab *lab = target->lab;
    for (guint i = 1; i < lab->n_cases + (aim->shape.n_sizes > 0); i++) {
        const Shape *shape = i < lab->n_cases ? &lab->cases[i].shape : &aim->shape;
        g_autoptr(Scene) scene = record_shape(debuggee, shape, target->cancel, NULL);
        if (scene && scene->verdict != VERDICT_PASS)
            return g_steal_pointer(&scene);
    }
    return NULL;
}

DebugAim scene_aim(const Lab *lab, const Report *report)
{
    return report_is_right(report) ? (DebugAim){ 0 } : debug_aim(lab, report, 0);
}

Scene *scene_record(const LaunchTarget *target, const DebugAim *aim, GError **error)
{
    LaunchTarget first = *target;
    first.shape = target->shape ? target->shape : &target->lab->cases[0].shape;
    g_autoptr(Debuggee) debuggee = debug_open(&first, &(DebugAim){ .kind = aim->kind }, error);
    g_autoptr(Scene) scene =
        debuggee ? record_shape(debuggee, first.shape, target->cancel, error) : NULL;
    Scene *failure =
        scene && scene->verdict == VERDICT_PASS && aim->kind != VERDICT_PASS && !target->shape
            ? record_failure(debuggee, target, aim)
            : NULL;
    return failure ? failure : g_steal_pointer(&scene);
}

void scene_free(Scene *scene)
{
    if (!scene)
        return;
    arena_clear(&scene->memory);
    lab_case_free(scene->lab_case);
    debuggee_unref(scene->debuggee);
    g_free(scene);
}

ScenePlace scene_place(const Scene *scene, guint thread)
{
    guint index = latest_launch(scene);
    while (g_array_index(scene->launches, SceneLaunch, index).first_thread > thread)
        index--;
    const SceneLaunch *launch = &g_array_index(scene->launches, SceneLaunch, index);
    const guint size = (guint)dim3_volume(launch->block), in_launch = thread - launch->first_thread;
    return (ScenePlace){ index, launch, in_launch / size, in_launch % size };
}
