#include "simt/native.h"

#include "simt/address.h"
#include "simt/observers/observers.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each mapping has a window of 4 GiB to itself, so that its addresses share their high word and a
 * stray index still tells which array was meant. The windows lie where Linux puts nothing unasked,
 * and successive ones have different array numbers, by which timing/ tells arrays apart. */
enum { WINDOW_NUMBERS = 64, WINDOWS = WINDOW_NUMBERS * 256, NULL_PAGE_BYTES = 4096 };

struct Native {
    SimtProgram *no_code;
    Array ordinary;
    GHashTable *windows; /* a high word, to the array that has that window or had it last */
    uint32_t next_window;
    GPtrArray *adopted; /* by rising address */
};

SimtRun *simt_native_run_new(const SimtOptions *options)
{
    Native *native = g_new0(Native, 1);
    native->no_code = simt_program_load("", "", NULL);
    native->ordinary = (Array){ .space = SPACE_HOST,
                                .size = address_make(REGION_MEMORY, FIRST_NATIVE_RUN_ARRAY - 1),
                                .source.name = "(the host's memory)" };
    native->windows = g_hash_table_new(NULL, NULL);
    native->adopted = g_ptr_array_new();
    SimtRun *run = simt_run_new(native->no_code, options);
    run->native = native;
    g_ptr_array_set_size(run->arrays, FIRST_NATIVE_RUN_ARRAY);
    return run;
}

void native_free(Native *native)
{
    simt_program_free(native->no_code);
    g_hash_table_unref(native->windows);
    g_ptr_array_unref(native->adopted);
    g_free(native);
}

/* The compiler numbers its own variables, such as $str$1, afresh in each build. */
static const PtxVariable *same_variable(const SimtProgram *twin, const PtxVariable *variable)
{
    for (uint32_t i = 0; twin && variable->source.name && i < twin->module->n_variables; i++) {
        const PtxVariable *other = twin->module->variables[i];
        if (other->size == variable->size && g_str_equal(other->name, variable->name))
            return other;
    }
    return NULL;
}

void simt_native_add_program(SimtRun *run, SimtProgram *program, const SimtProgram *twin)
{
    const PtxModule *module = program->module;
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (uint32_t i = 0; i < module->n_variables; i++) {
        PtxVariable *variable = (PtxVariable *)module->variables[i];
        const PtxVariable *shared = same_variable(twin, variable);
        if (shared) {
            variable->address = shared->address;
        } else if (variable->space == PTX_GLOBAL || variable->space == PTX_CONST) {
            Array *array = run_add_variable(run, variable);
            array->is_named_by_kernels = program->is_named_by_kernels[i];
            variable->address = array->base;
            g_ptr_array_add(added, variable);
        }
    }
    for (guint i = 0; i < added->len; i++) {
        const PtxVariable *variable = added->pdata[i];
        array_initialise(run_array_at(run, variable->address), variable);
    }
}

/* ---- Finding arrays ---- */

/* How many of the adopted arrays start at or before an address. */
static guint count_adopted(const Native *native, uint64_t address)
{
    guint low = 0;
    for (guint high = native->adopted->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (((const Array *)native->adopted->pdata[middle])->base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Array *native_array_at(const SimtRun *run, uint64_t address)
{
    Native *native = run->native;
    Array *array = g_hash_table_lookup(native->windows, GSIZE_TO_POINTER(address >> 32));
    if (array || address < NULL_PAGE_BYTES)
        return array;
    const guint count = count_adopted(native, address);
    array = count ? native->adopted->pdata[count - 1] : NULL;
    return array && address - array->base < array->size ? array : &native->ordinary;
}

void simt_native_name_host(SimtRun *run, const char *name)
{
    run->native->ordinary.source.name = name;
}

Array *simt_native_adopt(SimtRun *run, Space space, uint64_t address, uint64_t size,
                         const char *name)
{
    Native *native = run->native;
    const guint place = count_adopted(native, address);
    if (native_array_at(run, address) != &native->ordinary || size > NATIVE_MAX_ARRAY_BYTES ||
        place != count_adopted(native, address + size - 1))
        return NULL;
    Array *array = run_add_array(run, space, size, name, false);
    array->base = address;
    array->is_adopted = true;
    array->data = (uint8_t *)(uintptr_t)address;
    array->state = g_malloc0(size + ARRAY_SLACK);
    g_ptr_array_insert(native->adopted, (gint)place, array);
    return array;
}

Array *simt_native_place(SimtRun *run, Space space, uint64_t address, uint64_t size,
                         const char *name)
{
    const uint32_t number = address_number(address);
    g_ptr_array_set_size(run->arrays, (gint)MAX(run->arrays->len, number));
    Array *array = run_add_array(run, space, size, name, true);
    array->base = address;
    array->is_allocated = true;
    array->is_read_only = space == SPACE_CONSTANT;
    if (number < FIRST_NATIVE_RUN_ARRAY && (uint32_t)address == (uint32_t)ADDRESS_MIDPOINT)
        g_hash_table_insert(run->native->windows, GSIZE_TO_POINTER(address >> 32), array);
    else if (number < FIRST_NATIVE_RUN_ARRAY)
        g_ptr_array_insert(run->native->adopted, (gint)count_adopted(run->native, address), array);
    return array;
}

/* ---- Memory that both sides reach ---- */

uint32_t simt_native_page_bytes(void)
{
    return (uint32_t)getpagesize();
}

static uint64_t count_pages(const Array *array)
{
    return (array->size + simt_native_page_bytes() - 1) / simt_native_page_bytes();
}

/* The address of a window that is free, or 0. The one that was freed longest ago comes first. */
static uint64_t take_window(Native *native)
{
    for (uint32_t tries = 0; tries < WINDOWS; tries++) {
        const uint32_t window = native->next_window++ % WINDOWS;
        const uint64_t high = (1 + window % WINDOW_NUMBERS) << 8 | window / WINDOW_NUMBERS;
        const Array *earlier = g_hash_table_lookup(native->windows, GSIZE_TO_POINTER(high));
        if (!earlier || earlier->is_freed)
            return high << 32 | (uint32_t)ADDRESS_MIDPOINT;
    }
    return 0;
}

bool native_map(SimtRun *run, Array *array)
{
    const int both = PROT_READ | PROT_WRITE;
    const uint64_t base = take_window(run->native);
    const int file = base ? memfd_create("cuda", MFD_CLOEXEC) : -1;
    if (file < 0)
        return false;
    void *data = ftruncate(file, (off_t)(array->size + ARRAY_SLACK)) == 0
                     ? mmap(NULL, array->size + ARRAY_SLACK, both, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    const bool is_mapped =
        data != MAP_FAILED && mmap((void *)(uintptr_t)base, array->size, both,
                                   MAP_SHARED | MAP_FIXED_NOREPLACE, file, 0) != MAP_FAILED;
    close(file);
    if (!is_mapped) {
        if (data != MAP_FAILED)
            munmap(data, array->size + ARRAY_SLACK);
        return false;
    }
    /* The host's stores are not seen, so every byte counts as written. */
    array->base = base;
    array->data = data;
    array->state = g_malloc0(array->size + ARRAY_SLACK);
    array->guards = g_malloc0(count_pages(array));
    g_hash_table_insert(run->native->windows, GSIZE_TO_POINTER(base >> 32), array);
    return true;
}

void native_release(SimtRun *run, Array *array)
{
    if (array->guards) {
        munmap((void *)(uintptr_t)array->base, array->size);
        munmap(array->data, array->size + ARRAY_SLACK);
        g_clear_pointer(&array->guards, g_free);
        array->data = NULL;
    } else if (array->is_adopted) {
        g_ptr_array_remove(run->native->adopted, array);
        array->data = NULL;
    }
}

static void set_guards(Array *array, uint64_t first, uint64_t count, PageGuard guard)
{
    static const int rights[] = { [PAGE_OPEN] = PROT_READ | PROT_WRITE,
                                  [PAGE_READ_ONLY] = PROT_READ,
                                  [PAGE_CLOSED] = PROT_NONE };
    const uint64_t page_bytes = simt_native_page_bytes();
    memset(array->guards + first, guard, count);
    mprotect((void *)(uintptr_t)(array->base + first * page_bytes), count * page_bytes,
             rights[guard]);
}

void simt_native_guard(Array *array, const uint8_t *guards)
{
    const uint64_t n_pages = array->guards ? count_pages(array) : 0;
    for (uint64_t page = 0, end = 0; page < n_pages; page = end) {
        const PageGuard guard = guards ? guards[page] : PAGE_OPEN;
        for (end = page + 1; end < n_pages && (!guards || guards[end] == guard);)
            end++;
        if (!bytes_are_all(array->guards + page, end - page, guard))
            set_guards(array, page, end - page, guard);
    }
}

void simt_native_open_page(Array *array, uint64_t offset)
{
    set_guards(array, offset / simt_native_page_bytes(), 1, PAGE_OPEN);
}

/* ---- Copies ---- */

Array *native_reach(SimtRun *run, uint64_t address, uint64_t size, const char *verb)
{
    Array *array = run_array_at(run, address);
    const uint64_t offset = array ? address - array->base : 0;
    if (!array)
        run_stop(run, VERDICT_OUT_OF_BOUNDS, run->host_line,
                 "Nothing gave this pointer the address of any memory.", "The call %s through %s.",
                 verb,
                 address < NULL_PAGE_BYTES ? "a null pointer" : "a pointer that leads to no array");
    else if (array->is_freed)
        run_stop(run, VERDICT_OUT_OF_BOUNDS, run->host_line, "Free it once, after its last use.",
                 "The call %s %s after it was freed.", verb, array->source.name);
    else if (size > array->size || offset > array->size - size)
        run_stop(run, VERDICT_OUT_OF_BOUNDS, run->host_line, NULL,
                 "The call %s %" PRIu64 " bytes of %s from byte %" PRId64
                 " on, but that has only %" PRIu64 " bytes.",
                 verb, size, array->source.name, (int64_t)offset, array->size);
    else
        return array;
    return NULL;
}

static uint8_t *bytes_at(const Array *array, uint64_t address)
{
    return array->data ? array->data + (address - array->base) : (uint8_t *)(uintptr_t)address;
}

/* The host cannot carry a byte's state. One that nothing wrote arrives as 0, as it tends to from a
 * GPU, and one that was computed from such a byte is an error here. */
static void hand_to_host(SimtRun *run, const Array *source, uint64_t offset, uint8_t *bytes,
                         uint64_t size)
{
    const uint8_t *states = source->state + offset;
    if (bytes_are_all(states, size, STATE_WRITTEN) ||
        !origins_check_copy(run, source, offset, size))
        return;
    uint64_t n_words = 0, first = 0;
    for (uint64_t at = 0; at < size; at += 4) {
        const uint32_t count = (uint32_t)MIN(size - at, 4);
        if (state_of_word(states + at, count) == STATE_NEVER_WRITTEN && n_words++ == 0)
            first = at;
        for (uint64_t i = at; i < at + count; i++)
            bytes[i] = states[i] == STATE_NEVER_WRITTEN ? 0 : bytes[i];
    }
    if (n_words > 0)
        run_report(run, VERDICT_UNINITIALISED_READ, SEVERITY_WARNING, run->host_line, 0,
                   "If the host uses them, see that the launch covers every element.",
                   "Of the %" PRIu64 " bytes that this call copies from %s, %" PRIu64
                   " were never written, starting at byte %" PRIu64
                   ". They arrive as zeros here, and could be anything on a GPU.",
                   size, source->source.name, MIN(4 * n_words, size), offset + first);
}

bool native_copy(SimtRun *run, uint64_t to, uint64_t from, uint64_t size)
{
    const Array *target = run_array_at(run, to), *source = run_array_at(run, from);
    uint8_t *bytes = bytes_at(target, to);
    const bool changes =
        target->space == SPACE_HOST || memcmp(bytes, bytes_at(source, from), size) != 0;
    memmove(bytes, bytes_at(source, from), size);
    if (target->space == SPACE_HOST || target->space == SPACE_MANAGED) {
        if (source->state)
            hand_to_host(run, source, from - source->base, bytes, size);
    } else if (source->state) {
        memmove(target->state + (to - target->base), source->state + (from - source->base), size);
    } else {
        memset(target->state + (to - target->base), STATE_WRITTEN, size);
    }
    return changes;
}
