#include "simt/observers/logbook.h"

#include "base/arena.h"
#include "simt/observers/observers.h"

#include <string.h>

enum { NEAR_BYTES = 1 << 20 };

/* A slot took new values. If all lanes have the same, just one word is kept. */
typedef struct {
    uint32_t step, unset, words;
    bool is_uniform;
} SlotChange;

typedef struct {
    uint32_t latest[WARP_SIZE], unset;
    GArray *changes;
} SlotHistory;

typedef struct {
    SlotHistory **slots; /* NULL until it has taken a step */
    GArray *steps;       /* the index in the logbook of each of its own */
    uint32_t phase;
} WarpHistory;

/* The first time that a line read an array's unwritten bytes; or for array 0, an unset variable. */
typedef struct {
    uint64_t array;
    RunPlace place;
} FirstUnwritten;

struct LogbookStore {
    Arena arena;
    WarpHistory warps[MAX_WARPS];
    GArray *words;       /* of the SlotChanges */
    GByteArray *written; /* for each lane of each write: its bytes, then their states */
    GHashTable *scopes;  /* an OP_LINE, to its GArray of LogbookVariable */
    GHashTable *arrays;  /* a base address, to its LogbookArray */
    GArray *places;      /* a RunPlace for each of the run's findings so far */
    GArray *unwritten;   /* FirstUnwritten */
    RunPlace now;
    uint64_t bytes, bytes_of_others, bytes_of_contents;
    bool has_started, has_results;
};

typedef struct LogbookStore LogbookStore;

typedef struct {
    Observer observer;
    Logbook *logbook;
    LineVisits visits;
    bool is_in_launch, is_in_block; /* that the logbook keeps */
} LogbookObserver;

static GArray *owned_array(LogbookStore *store, guint element_size)
{
    return arena_own(&store->arena, g_array_new(FALSE, TRUE, element_size),
                     (GDestroyNotify)g_array_unref);
}

/* ---- Findings ---- */

/* The findings that have appeared since the last look arose at `now`. */
static void place_findings(LogbookStore *store, const SimtRun *run)
{
    while (G_UNLIKELY(store->places->len < run->findings->len))
        g_array_append_val(store->places, store->now);
}

static void note_warp(LogbookObserver *self, const Warp *warp, uint32_t lanes)
{
    self->logbook->store->now =
        visits_place(&self->visits, self->observer.machine, warp, lanes ? first_lane(lanes) : 0);
}

static const FirstUnwritten *find_unwritten(const LogbookStore *store, uint32_t line,
                                            uint64_t array)
{
    for (guint i = 0; i < store->unwritten->len; i++) {
        const FirstUnwritten *first = &g_array_index(store->unwritten, FirstUnwritten, i);
        if (first->place.line == line && first->array == array)
            return first;
    }
    return NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is ObserverOps' */
static void on_unwritten(Observer *observer, const UnwrittenRead *read,
                         G_GNUC_UNUSED uint8_t *state)
{
    const LogbookObserver *self = (LogbookObserver *)observer;
    LogbookStore *store = self->logbook->store;
    FirstUnwritten first = {
        read->array ? read->array->base : 0,
        visits_place(&self->visits, observer->machine, read->warp, read->lane),
    };
    first.place.line = read->instr->line;
    if (store->unwritten->len < STATE_COUNT &&
        !find_unwritten(store, first.place.line, first.array))
        g_array_append_val(store->unwritten, first);
}

RunPlace logbook_finding_place(const Logbook *logbook, const SimtRun *run, guint index)
{
    const LogbookStore *store = logbook->store;
    const Finding *finding = run->findings->pdata[index];
    const FirstUnwritten *first = finding->kind == VERDICT_UNINITIALISED_READ
                                      ? find_unwritten(store, finding->line, finding->facts.address)
                                      : NULL;
    if (first || index >= store->places->len)
        return first ? first->place : (RunPlace){ 0 };
    RunPlace place = g_array_index(store->places, RunPlace, index);
    if (finding->facts.names_threads)
        place.lane = finding->facts.thread % WARP_SIZE;
    return place;
}

/* ---- Variables ---- */

static bool is_in_scope(const PtxSourceVariable *variable, uint32_t at)
{
    return variable->first <= at && at < variable->end;
}

/* In an inlined call only its own variables count. One that is declared further down does not yet,
 * and an inner variable hides an outer one of its name. */
static GArray *find_scope(LogbookStore *store, const Code *code, const Instr *mark)
{
    const CodeFrame *frame = &g_array_index(code->frames, CodeFrame, mark->detail);
    const PtxSourceVariable *all = frame->function->source_variables;
    const uint32_t at = (uint32_t)(mark->ptx - frame->function->instructions);
    uint32_t inlining = 0;
    for (uint32_t v = 0; v < frame->function->n_source_variables; v++)
        inlining = is_in_scope(&all[v], at) ? MAX(inlining, all[v].inlining) : inlining;
    GArray *scope = owned_array(store, sizeof(LogbookVariable));
    for (uint32_t v = 0; v < frame->function->n_source_variables; v++) {
        if (!is_in_scope(&all[v], at) || all[v].inlining != inlining ||
            (all[v].line > mark->line && !all[v].is_parameter))
            continue;
        guint same = 0;
        const LogbookVariable *found = (const LogbookVariable *)(void *)scope->data;
        while (same < scope->len && !g_str_equal(found[same].source->name, all[v].name))
            same++;
        if (same < scope->len && found[same].source->depth > all[v].depth)
            continue;
        if (same < scope->len)
            g_array_remove_index(scope, same);
        g_array_append_vals(scope, &(LogbookVariable){ &all[v], frame->slots[v] }, 1);
    }
    return scope;
}

static void keep_slot(LogbookStore *store, const Warp *warp, Slot slot, uint32_t step)
{
    SlotHistory **known = &store->warps[warp->index].slots[slot];
    const uint32_t *words = warp->reg[slot].lane, unset = warp->unset[slot];
    if (*known && (*known)->unset == unset && memcmp((*known)->latest, words, sizeof(Lanes)) == 0)
        return;
    if (!*known) {
        *known = ARENA_NEW(&store->arena, SlotHistory, 1);
        (*known)->changes = owned_array(store, sizeof(SlotChange));
    }
    memcpy((*known)->latest, words, sizeof(Lanes));
    (*known)->unset = unset;
    const SlotChange change = { step, unset, store->words->len,
                                memcmp(words, words + 1, sizeof(Lanes) - sizeof *words) == 0 };
    g_array_append_val((*known)->changes, change);
    g_array_append_vals(store->words, words, change.is_uniform ? 1 : WARP_SIZE);
    store->bytes += sizeof change + (change.is_uniform ? sizeof *words : sizeof(Lanes));
}

static void keep_variables(LogbookStore *store, const Warp *warp, const GArray *scope,
                           uint32_t step)
{
    for (guint i = 0; i < scope->len; i++) {
        const LogbookVariable *variable = &g_array_index(scope, LogbookVariable, i);
        const uint32_t end = variable->source->offset % 4 +
                             MIN(variable->source->type->size, LOGBOOK_VARIABLE_BYTES);
        for (uint32_t at = 0; at < end; at += 4)
            keep_slot(store, warp, variable->slot + (Slot)(at / 4), step);
    }
}

static bool read_word(const Logbook *logbook, uint32_t step, Slot slot, uint32_t lane,
                      uint32_t *word)
{
    const SlotHistory *history =
        logbook->store->warps[logbook_step(logbook, step)->warp].slots[slot];
    const SlotChange *changes = history ? (const SlotChange *)(void *)history->changes->data : NULL;
    guint low = 0, high = history ? history->changes->len : 0;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (changes[middle].step <= step)
            low = middle + 1;
        else
            high = middle;
    }
    const SlotChange *change = low ? &changes[low - 1] : NULL;
    if (!change || change->unset >> lane & 1)
        return false;
    *word = g_array_index(logbook->store->words, uint32_t,
                          change->words + (change->is_uniform ? 0 : lane));
    return true;
}

bool logbook_read_variable(const Logbook *logbook, uint32_t step, const LogbookVariable *variable,
                           uint32_t offset, uint32_t size, uint32_t lane, uint64_t *bits)
{
    if (size > sizeof *bits ||
        (uint64_t)offset + size > MIN(variable->source->type->size, LOGBOOK_VARIABLE_BYTES))
        return false;
    offset += variable->source->offset % 4;
    uint32_t words[3] = { 0 };
    for (uint32_t w = 0; w * 4 < offset % 4 + size; w++)
        if (!read_word(logbook, step, variable->slot + (Slot)(offset / 4 + w), lane, &words[w]))
            return false;
    *bits = 0;
    memcpy(bits, (const uint8_t *)words + offset % 4, size);
    return true;
}

/* ---- Steps ---- */

bool launch_has_line(const LogbookLaunch *launch, uint32_t line)
{
    for (guint pc = 0; launch->code && pc < launch->code->instrs->len; pc++) {
        const Instr *instr = &g_array_index(launch->code->instrs, Instr, pc);
        if (instr->op == OP_LINE && instr->line == line)
            return true;
    }
    return false;
}

static bool has_room(Logbook *logbook)
{
    logbook->is_cut |= logbook->store->bytes > logbook->request.max_bytes / 2;
    return !logbook->is_cut;
}

static void keep_step(Logbook *logbook, const Warp *warp, const Instr *mark, uint32_t mask)
{
    LogbookStore *store = logbook->store;
    WarpHistory *history = &store->warps[warp->index];
    if (!history->slots) {
        history->slots =
            arena_own(&store->arena, g_new0(SlotHistory *, logbook->code->n_slots), g_free);
        history->steps = owned_array(store, sizeof(uint32_t));
    }
    GArray *scope = g_hash_table_lookup(store->scopes, mark);
    if (!scope) {
        scope = find_scope(store, logbook->code, mark);
        g_hash_table_insert(store->scopes, (gpointer)mark, scope);
    }
    const uint32_t index = logbook->steps->len, number = history->steps->len;
    const LogbookStep step = {
        .scope = scope,
        .line = mark->line,
        .mask = mask,
        .live = warp->paths.live,
        .number = number,
        .phase = history->phase,
        .previous = number ? g_array_index(history->steps, uint32_t, number - 1) : NO_STEP,
        .next = NO_STEP,
        .warp = (uint16_t)warp->index,
        .depth = (uint16_t)(g_array_index(logbook->code->frames, CodeFrame, mark->detail).depth +
                            (scope->len ? g_array_index(scope, LogbookVariable, 0).source->inlining
                                        : 0)),
    };
    if (number)
        g_array_index(logbook->steps, LogbookStep, step.previous).next = index;
    g_array_append_val(logbook->steps, step);
    g_array_append_val(history->steps, index);
    store->bytes += sizeof step + sizeof index;
    keep_variables(store, warp, scope, index);
}

static void on_line(Observer *observer, const Warp *warp, const Instr *instr)
{
    LogbookObserver *self = (LogbookObserver *)observer;
    place_findings(self->logbook->store, observer->machine->run);
    const uint32_t starting = visits_note(&self->visits, warp, instr);
    note_warp(self, warp, warp->paths.mask);
    g_array_index(self->logbook->launches, LogbookLaunch, observer->machine->launch->index)
        .n_steps += starting != 0;
    if (starting && self->is_in_block && has_room(self->logbook))
        keep_step(self->logbook, warp, instr, starting);
}

static void on_segment(Observer *observer, const Warp *warp, G_GNUC_UNUSED const Instr *end,
                       G_GNUC_UNUSED uint32_t taken)
{
    LogbookObserver *self = (LogbookObserver *)observer;
    note_warp(self, warp, warp->paths.mask);
    place_findings(self->logbook->store, observer->machine->run);
}

static void on_barrier(Observer *observer, const Warp *warp, G_GNUC_UNUSED const Barrier *barrier)
{
    const LogbookObserver *self = (LogbookObserver *)observer;
    self->logbook->store->warps[warp->index].phase += self->is_in_block;
}

/* ---- Memory ---- */

/* Copies as much of an array as the room for contents allows. */
static void keep_contents(Logbook *logbook, LogbookArray *kept, const Array *array)
{
    LogbookStore *store = logbook->store;
    const uint64_t room = (logbook->request.max_bytes / 4 - store->bytes_of_contents) / 2;
    kept->kept = array->data ? MIN(array->size, MAX(room / 2, MIN(room, 1 << 16))) : 0;
    kept->array.data = arena_copy(&store->arena, array->data, kept->kept);
    kept->array.state = arena_copy(&store->arena, array->state, kept->kept);
    kept->n_before = kept->n_done = kept->accesses->len;
    store->bytes_of_contents += 2 * kept->kept;
}

static LogbookArray *find_array(Logbook *logbook, const Array *array)
{
    LogbookStore *store = logbook->store;
    LogbookArray *kept = g_hash_table_lookup(store->arrays, &array->base);
    if (kept)
        return kept;
    kept = ARENA_NEW(&store->arena, LogbookArray, 1);
    kept->array = array_outline(array);
    kept->array.source.name = arena_text(&store->arena, array->source.name);
    kept->type = array->source.type;
    kept->accesses = owned_array(store, sizeof(LogbookAccess));
    g_hash_table_insert(store->arrays, &kept->array.base, kept);
    return kept;
}

static void list_array(Logbook *logbook, LogbookArray *kept)
{
    if (!g_ptr_array_find(logbook->arrays, kept, NULL))
        g_ptr_array_add(logbook->arrays, kept);
}

static void keep_parameters(Logbook *logbook, const Machine *machine)
{
    const SimtLaunch *launch = &machine->launch->step;
    for (uint32_t p = 0; p < launch->kernel->n_parameters; p++) {
        const PtxVariable *parameter = launch->kernel->parameters[p];
        const PtxType *type = parameter->source.type;
        uint64_t address = 0;
        if (!type || type->kind != PTX_TYPE_POINTER || parameter->size != sizeof address)
            continue;
        memcpy(&address, launch->parameters + parameter->offset, sizeof address);
        const Array *array = run_array_at(machine->run, address);
        LogbookArray *kept = array && array->data ? find_array(logbook, array) : NULL;
        if (!kept || kept->parameter)
            continue;
        kept->parameter = parameter->source.name;
        kept->type = kept->type || !type->element->size ? kept->type : type->element;
        keep_contents(logbook, kept, array);
        list_array(logbook, kept);
    }
}

/* The block may reach any array through a pointer in memory, so all are copied as it starts. */
static void keep_memory(Logbook *logbook, const Machine *machine)
{
    g_autoptr(GPtrArray) earlier = g_ptr_array_copy(logbook->arrays, NULL, NULL);
    g_ptr_array_set_size(logbook->arrays, 0);
    for (uint32_t i = DYNAMIC_SHARED; i < machine->n_shared; i++) {
        if (i == RESERVED_SHARED || machine->shared[i].size == 0)
            continue;
        LogbookArray *kept = find_array(logbook, &machine->shared[i]);
        keep_contents(logbook, kept, &machine->shared[i]);
        if (kept->kept) /* the machine clears its own once its observers have been told */
            memset(kept->array.state, STATE_NEVER_WRITTEN, kept->kept);
        list_array(logbook, kept);
    }
    keep_parameters(logbook, machine);
    EACH_LIVE_ARRAY (array, machine->run) {
        LogbookArray *kept =
            array->data && array->space != SPACE_HOST ? find_array(logbook, array) : NULL;
        if (kept && !kept->parameter)
            keep_contents(logbook, kept, array);
    }
    for (guint i = 0; i < earlier->len; i++)
        list_array(logbook, earlier->pdata[i]);
    logbook->store->has_started = true;
}

static void on_block_start(Observer *observer)
{
    LogbookObserver *self = (LogbookObserver *)observer;
    place_findings(self->logbook->store, observer->machine->run);
    visits_reset(&self->visits, observer->machine);
    self->is_in_block =
        self->is_in_launch && observer->machine->block == self->logbook->request.block;
    if (self->is_in_block)
        keep_memory(self->logbook, observer->machine);
}

static void keep_written(LogbookStore *store, const WarpAccess *part, LogbookAccess *access)
{
    access->bytes = store->written->len;
    EACH_ACTIVE_LANE (l, access->mask) {
        g_byte_array_append(store->written, part->array->data + access->offsets[l], access->size);
        g_byte_array_append(store->written, part->array->state + access->offsets[l], access->size);
    }
}

static void keep_access(LogbookObserver *self, const Warp *warp, const WarpAccess *part)
{
    Logbook *logbook = self->logbook;
    LogbookStore *store = logbook->store;
    LogbookArray *kept = find_array(logbook, part->array);
    const GArray *steps = self->is_in_block ? store->warps[warp->index].steps : NULL;
    LogbookAccess access = {
        .place = store->now,
        .time = logbook->steps->len,
        .step = steps && store->now.step < steps->len
                    ? g_array_index(steps, uint32_t, store->now.step)
                    : NO_STEP,
        .mask = part->pattern->mask,
        .size = part->access->size,
        .kind = part->access->kind,
    };
    EACH_ACTIVE_LANE (l, access.mask)
        access.offsets[l] = (uint32_t)access_lane_offset(part, l);
    const guint before = store->written->len;
    if (access.kind != ACCESS_READ && store->has_started)
        keep_written(store, part, &access);
    if (kept->accesses->len == 0)
        list_array(logbook, kept);
    kept->is_read_as_real |= strstr(part->instr->ptx->mnemonic, ".f") != NULL;
    g_array_append_val(kept->accesses, access);
    *(self->is_in_block ? &store->bytes : &store->bytes_of_others) +=
        sizeof access + store->written->len - before;
}

static bool is_worth_keeping(LogbookObserver *self, const WarpAccess *part)
{
    const Array *array = part->array;
    Logbook *logbook = self->logbook;
    if (!self->is_in_launch || !array->data || part->instr->op == OP_MBARRIER ||
        array == &self->observer.machine->shared[RESERVED_SHARED])
        return false;
    if (self->is_in_block)
        return has_room(logbook);
    logbook->are_others_cut |= logbook->store->bytes_of_others > logbook->request.max_bytes / 4;
    return array->space != SPACE_SHARED && !logbook->are_others_cut &&
           (part->access->kind != ACCESS_READ || !array->is_read_only);
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    LogbookObserver *self = (LogbookObserver *)observer;
    for (const WarpAccess *part = parts; part < parts + n; part++) {
        note_warp(self, warp, part->pattern->mask);
        if (is_worth_keeping(self, part))
            keep_access(self, warp, part);
    }
    place_findings(self->logbook->store, observer->machine->run);
}

LogbookArray *logbook_keep_result(Logbook *logbook, const Array *array)
{
    LogbookArray *kept = find_array(logbook, array);
    list_array(logbook, kept);
    kept->result =
        kept->result ? kept->result : arena_alloc(&logbook->store->arena, 2 * array->size);
    memcpy(kept->result, array->data, array->size);
    memcpy(kept->result + array->size, array->state, array->size);
    return kept;
}

static void keep_results(Logbook *logbook, const SimtRun *run)
{
    for (guint i = 0; i < logbook->arrays->len; i++) {
        const Array *array =
            run_array_at(run, ((LogbookArray *)logbook->arrays->pdata[i])->array.base);
        if (array && array->data)
            logbook_keep_result(logbook, array);
    }
    logbook->store->has_results = true;
}

static void on_finish(Observer *observer)
{
    const LogbookObserver *self = (LogbookObserver *)observer;
    LogbookStore *store = self->logbook->store;
    place_findings(store, observer->machine->run);
    store->now = (RunPlace){ 0 };
    if (self->is_in_launch && self->logbook->request.keeps_results && !store->has_results)
        keep_results(self->logbook, observer->machine->run);
}

/* Doing a write and undoing it are the same: its bytes and the array's change places. */
static void exchange(const Logbook *logbook, LogbookArray *kept, const LogbookAccess *access,
                     bool undoes)
{
    uint32_t lanes[WARP_SIZE], count = 0;
    EACH_ACTIVE_LANE (l, access->kind == ACCESS_READ ? 0 : access->mask)
        lanes[count++] = l;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t nth = undoes ? count - 1 - i : i, size = access->size;
        const uint64_t offset = access->offsets[lanes[nth]];
        uint8_t *logged = logbook->store->written->data + access->bytes + 2 * size * nth;
        uint8_t old[2 * ACCESS_MAX_WORDS * 4];
        if (offset + size > kept->kept)
            continue;
        memcpy(old, kept->array.data + offset, size);
        memcpy(old + size, kept->array.state + offset, size);
        memcpy(kept->array.data + offset, logged, size);
        memcpy(kept->array.state + offset, logged + size, size);
        memcpy(logged, old, 2 * size);
    }
}

void logbook_seek(Logbook *logbook, uint32_t step)
{
    for (guint i = 0; logbook->store->has_started && i < logbook->arrays->len; i++) {
        LogbookArray *kept = logbook->arrays->pdata[i];
        const LogbookAccess *all = (const LogbookAccess *)(void *)kept->accesses->data;
        while (kept->n_done < kept->accesses->len && all[kept->n_done].time <= step)
            exchange(logbook, kept, &all[kept->n_done++], false);
        while (kept->n_done > kept->n_before && all[kept->n_done - 1].time > step)
            exchange(logbook, kept, &all[--kept->n_done], true);
    }
}

bool logbook_read_array(const LogbookArray *kept, uint64_t offset, uint32_t size, uint64_t *bits)
{
    if (size > sizeof *bits || offset >= kept->kept || size > kept->kept - offset ||
        state_of_word(kept->array.state + offset, size) != STATE_WRITTEN)
        return false;
    *bits = 0;
    memcpy(bits, kept->array.data + offset, size);
    return true;
}

const LogbookArray *logbook_array_near(const Logbook *logbook, uint64_t address)
{
    const LogbookArray *near = NULL;
    for (guint i = 0; i < logbook->arrays->len; i++) {
        const LogbookArray *kept = logbook->arrays->pdata[i];
        const uint64_t offset = address - kept->array.base;
        if (offset < kept->array.size)
            return kept;
        near = offset + NEAR_BYTES < kept->array.size + 2 * NEAR_BYTES ? kept : near;
    }
    return near;
}

/* ---- The logbook as a whole ---- */

static void attach(SimtWatcher *watcher, Machine *machine)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .line = on_line,
        .segment = on_segment,
        .accesses = on_accesses,
        .barrier_arrive = on_barrier,
        .unwritten_read = on_unwritten,
        .finish = on_finish,
    };
    Logbook *logbook = (Logbook *)watcher;
    const Launch *launch = machine->launch;
    LogbookObserver *self = machine_attach(machine, &ops, sizeof *self);
    self->logbook = logbook;
    self->is_in_launch = launch->index == logbook->request.launch;
    logbook->code = self->is_in_launch ? machine->code : logbook->code;
    if (launch->index < logbook->launches->len)
        return;
    g_array_set_size(logbook->launches, launch->index + 1);
    g_array_index(logbook->launches, LogbookLaunch, launch->index) =
        (LogbookLaunch){ launch->step.kernel, machine->code, launch->step.grid, launch->step.block,
                         0 };
}

Logbook *logbook_new(const LogbookRequest *request)
{
    LogbookStore *store = g_new0(LogbookStore, 1);
    Arena *arena = &store->arena;
    store->words = owned_array(store, sizeof(uint32_t));
    store->places = owned_array(store, sizeof(RunPlace));
    store->unwritten = owned_array(store, sizeof(FirstUnwritten));
    store->written = arena_own(arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    store->scopes =
        arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    store->arrays = arena_own(arena, g_hash_table_new(array_base_hash, g_int64_equal),
                              (GDestroyNotify)g_hash_table_unref);
    Logbook *logbook = ARENA_NEW(arena, Logbook, 1);
    *logbook = (Logbook){
        .watcher = { attach, NULL },
        .request = *request,
        .launches = owned_array(store, sizeof(LogbookLaunch)),
        .steps = owned_array(store, sizeof(LogbookStep)),
        .arrays = arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .store = store,
    };
    return logbook;
}

void logbook_free(Logbook *logbook)
{
    LogbookStore *store = logbook ? logbook->store : NULL;
    if (store)
        arena_clear(&store->arena);
    g_free(store);
}
