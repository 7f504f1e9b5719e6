#include "runtime/snapshot.h"

#include "runtime/state.h"

/* An array is its address, size, space, name, its bytes and their states.
 * Those two are empty if no byte has been written, and the states are if every byte has. */
#define ARRAY_TYPE "(ttus@ay@ay)"

/* The kernel; the launch's line, grid, block, shared bytes, whether it is cooperative, its faulty
 * block and its parameters; its resources; the PTX; the variables' addresses; and the arrays. */
#define LAUNCH_TYPE "(u(uuu)(uuu)ubt@ay)"
#define SNAPSHOT_TYPE "(s(u(uuu)(uuu)ubtay)(uuuu)asata(ttusayay))"

enum { SAVED_KERNEL, SAVED_LAUNCH, SAVED_RESOURCES, SAVED_TEXTS, SAVED_ADDRESSES, SAVED_ARRAYS };

static GVariant *bytes_variant(const void *bytes, uint64_t size)
{
    return g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING, bytes, size, TRUE, NULL, NULL);
}

/* The run lists its live arrays with the newest first, and they are restored with the oldest. */
static GVariant *save_arrays(const SimtRun *run)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    EACH_LIVE_ARRAY (array, run) {
        if (array->space == SPACE_HOST || array == run->grid_barrier)
            continue;
        const bool is_blank = bytes_are_all(array->state, array->size, STATE_NEVER_WRITTEN);
        const bool is_whole = bytes_are_all(array->state, array->size, STATE_WRITTEN);
        g_autofree char *name = g_utf8_make_valid(array->source.name, -1);
        g_ptr_array_insert(
            list, 0,
            g_variant_new(ARRAY_TYPE, array->base, array->size, array->space, name,
                          bytes_variant(array->data, is_blank ? 0 : array->size),
                          bytes_variant(array->state, is_blank || is_whole ? 0 : array->size)));
    }
    return g_variant_new_array(G_VARIANT_TYPE("(ttusayay)"), (GVariant **)list->pdata, list->len);
}

bool snapshot_save(const char *path, const SimtRun *run, const SimtLaunch *launch,
                   const char *const *texts, TimingResources resources)
{
    if (run->allocated > SNAPSHOT_MAX_BYTES)
        return false;
    const PtxModule *module = run->program->module;
    g_autofree uint64_t *addresses = g_new(uint64_t, module->n_variables + 1);
    for (uint32_t i = 0; i < module->n_variables; i++)
        addresses[i] = module->variables[i]->address;
    const Dim3 grid = launch->grid, block = launch->block;
    GVariant *parts[] = {
        [SAVED_KERNEL] = g_variant_new_string(launch->kernel->name),
        [SAVED_LAUNCH] = g_variant_new(
            LAUNCH_TYPE, launch->line, grid.x, grid.y, grid.z, block.x, block.y, block.z,
            launch->dynamic_shared, launch->is_cooperative, launch->first_block,
            bytes_variant(launch->parameters, launch->kernel->parameter_bytes)),
        [SAVED_RESOURCES] = g_variant_new("(uuuu)", resources.registers, resources.stack_bytes,
                                          resources.spill_store_bytes, resources.spill_load_bytes),
        [SAVED_TEXTS] = g_variant_new_strv(texts, -1),
        [SAVED_ADDRESSES] = g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, addresses,
                                                      module->n_variables, sizeof *addresses),
        [SAVED_ARRAYS] = save_arrays(run),
    };
    g_autoptr(GVariant) saved = g_variant_ref_sink(g_variant_new_tuple(parts, G_N_ELEMENTS(parts)));
    return g_file_set_contents_full(path, g_variant_get_data(saved),
                                    (gssize)g_variant_get_size(saved), G_FILE_SET_CONTENTS_NONE,
                                    0600, NULL);
}

Snapshot *snapshot_load(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    Snapshot *snapshot = g_new0(Snapshot, 1);
    GVariant *saved = snapshot->saved =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SNAPSHOT_TYPE), bytes, FALSE));
    SimtLaunch *launch = &snapshot->launch;
    TimingResources *resources = &snapshot->resources;
    g_autoptr(GVariant) parameters = NULL;
    gboolean is_cooperative = FALSE;
    g_variant_get_child(saved, SAVED_KERNEL, "&s", &snapshot->kernel);
    g_variant_get_child(saved, SAVED_LAUNCH, LAUNCH_TYPE, &launch->line, &launch->grid.x,
                        &launch->grid.y, &launch->grid.z, &launch->block.x, &launch->block.y,
                        &launch->block.z, &launch->dynamic_shared, &is_cooperative,
                        &launch->first_block, &parameters);
    g_variant_get_child(saved, SAVED_RESOURCES, "(uuuu)", &resources->registers,
                        &resources->stack_bytes, &resources->spill_store_bytes,
                        &resources->spill_load_bytes);
    g_variant_get_child(saved, SAVED_TEXTS, "^a&s", &snapshot->texts);
    launch->is_cooperative = is_cooperative;
    launch->parameters = g_variant_get_data(parameters);
    return snapshot;
}

void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    g_free((void *)snapshot->texts);
    g_variant_unref(snapshot->saved);
    g_free(snapshot);
}

/* Where an unwritten value came from is not kept, so it counts as never written. */
static void restore_array(SimtRun *run, GVariant *saved)
{
    uint64_t base = 0, size = 0;
    uint32_t space = 0;
    g_autofree char *name = NULL;
    g_autoptr(GVariant) bytes = NULL, states = NULL;
    g_variant_get(saved, ARRAY_TYPE, &base, &size, &space, &name, &bytes, &states);
    Array *array = simt_native_place(run, space, base, size, name);
    if (g_variant_get_size(bytes) > 0)
        array_write(array, 0, (uint32_t)size, g_variant_get_data(bytes),
                    g_variant_get_size(states) ? g_variant_get_data(states) : NULL);
    for (uint64_t i = 0; i < g_variant_get_size(states); i++)
        array->state[i] = MIN(array->state[i], STATE_NEVER_WRITTEN);
}

Runtime *snapshot_restore(const Snapshot *snapshot, const SimtOptions *options,
                          SimtProgram *program, SimtProgram *twin)
{
    SimtRun *run = simt_native_run_new(options);
    g_autoptr(GVariant) arrays = g_variant_get_child_value(snapshot->saved, SAVED_ARRAYS);
    for (gsize i = 0; i < g_variant_n_children(arrays); i++) {
        g_autoptr(GVariant) array = g_variant_get_child_value(arrays, i);
        restore_array(run, array);
    }
    g_autoptr(GVariant) list = g_variant_get_child_value(snapshot->saved, SAVED_ADDRESSES);
    gsize count = 0;
    const uint64_t *addresses = g_variant_get_fixed_array(list, &count, sizeof *addresses);
    for (gsize i = 0; i < MIN(count, program->module->n_variables); i++)
        ((PtxVariable *)program->module->variables[i])->address = addresses[i];
    if (twin)
        simt_native_add_program(run, twin, program);
    run->program = twin ? twin : program;
    return runtime_around(run);
}
