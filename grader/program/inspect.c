#include "grader/program/inspect.h"

#include "base/error.h"
#include "grader/lab/spec/device.h"
#include "grader/program/outcome.h"
#include "runtime/snapshot.h"
#include "simt/sample.h"
#include "toolchain/gather.h"
#include "toolchain/programs/recipe.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdlib.h>

/* Warp instructions: of optimised code that the debugger can run again and again, and of -G code
 * that it will run at most. */
enum { QUICK_WORK = 50000, MOST_WORK = 200000000 };

/* A launch, ready to be made again. */
typedef struct {
    Snapshot *snapshot;
    char *source, *main_file, *note;
    SimtProgram *program, *twin;
    SimtLaunch launch;
    gint64 saved_at;
} SavedLaunch;

static void saved_launch_free(SavedLaunch *saved)
{
    snapshot_free(saved->snapshot);
    simt_program_free(saved->program);
    simt_program_free(saved->twin);
    g_free(saved->source);
    g_free(saved->main_file);
    g_free(saved->note);
    g_free(saved);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SavedLaunch, saved_launch_free)

/* Numbers lines as the program did. It named its files from the main file's real folder. */
static uint32_t first_line_of(const char *path, void *data)
{
    const SavedLaunch *saved = data;
    g_autofree char *real = realpath(path, NULL), *main_file = realpath(saved->main_file, NULL);
    g_autofree char *folder = main_file ? g_path_get_dirname(main_file) : NULL;
    g_autoptr(GArray) files = gather_files(saved->source);
    for (guint i = 0; real && folder && i < files->len; i++) {
        const GatheredFile *file = &g_array_index(files, GatheredFile, i);
        g_autofree char *known = g_canonicalize_filename(i == 0 ? main_file : file->name, folder);
        if (g_str_equal(known, real))
            return file->first_line;
    }
    return 0;
}

static SimtProgram *link_program(SavedLaunch *saved, const char *const *texts, GError **error)
{
    return simt_program_new(ptx_module_link(texts, first_line_of, saved, error));
}

static SavedLaunch *open_launch(const Inspection *inspection, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%u", inspection->snapshots, inspection->launch);
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        input_error(error,
                    "only the first %d launches of kernels are kept to be looked into, and only "
                    "while the device holds under %d MiB",
                    OUTCOME_MAX_SNAPSHOTS, SNAPSHOT_MAX_BYTES >> 20);
        return NULL;
    }
    g_autoptr(SavedLaunch) saved = g_new0(SavedLaunch, 1);
    saved->saved_at = status.st_mtime;
    saved->source = g_strdup(json_string(inspection->outcome, "source"));
    saved->main_file = g_strdup(json_string(inspection->outcome, "main_file"));
    if (!(saved->snapshot = snapshot_load(path, error)) ||
        !(saved->program = link_program(saved, saved->snapshot->texts, error)))
        return NULL;
    saved->launch = saved->snapshot->launch;
    saved->launch.kernel = simt_program_find(saved->program, saved->snapshot->kernel);
    if (saved->launch.kernel)
        return g_steal_pointer(&saved);
    internal_error(error, "the snapshot of this launch is damaged");
    return NULL;
}

static SimtOptions inspection_options(const Inspection *inspection)
{
    SimtOptions options = device_run_options(inspection->device);
    options.max_instructions = MOST_WORK;
    options.max_history = SNAPSHOT_MAX_BYTES;
    options.cancel = inspection->cancel;
    return options;
}

Profile *inspect_profile(const Inspection *inspection, GError **error)
{
    g_autoptr(SavedLaunch) saved = open_launch(inspection, error);
    if (!saved)
        return NULL;
    const SimtOptions options = inspection_options(inspection);
    g_autoptr(Runtime) runtime = snapshot_restore(saved->snapshot, &options, saved->program, NULL);
    g_autoptr(Timing) timing = timing_new(inspection->device, error);
    SimtRun *run = runtime_device(runtime);
    SimtOverlay *overlay = simt_overlay_begin(run);
    Profile *profile = NULL;
    if (timing &&
        timing_add_launch(timing, run, &saved->launch, &saved->snapshot->resources, error)) {
        profile = profile_refused(inspection->device, NULL);
        profile->prediction = timing_predict(timing, INFINITY);
        profile->prediction->change = timing_find_change(timing);
    }
    simt_overlay_end(overlay);
    return profile;
}

static gboolean build_twin(SavedLaunch *saved, GError **error)
{
    const char *const *texts = saved->snapshot->texts;
    g_auto(GStrv) debug_texts = build_recipe_debug_texts(texts, saved->saved_at);
    if (!debug_texts)
        return input_error(error, "a file has changed since the program ran; run it again");
    if (!(saved->twin = link_program(saved, (const char *const *)debug_texts, error)))
        return FALSE;
    saved->launch.kernel = simt_program_find(saved->twin, saved->snapshot->kernel);
    return saved->launch.kernel || input_error(error, "the -G build does not have this kernel");
}

/* Keeps as many blocks as run quickly, up to the one that had a fault. */
static void choose_blocks(SavedLaunch *saved, const cJSON *entry)
{
    SimtLaunch *launch = &saved->launch;
    const uint64_t n_blocks = dim3_volume(launch->grid);
    const bool has_fault = cJSON_IsTrue(json_member(entry, "fault"));
    const double work = json_number(json_member(entry, "counters"), "warp_instructions", 0) /
                        json_number(entry, "count", 1);
    /* A launch that stopped at a fault has counted only the blocks up to it. */
    const double block_work =
        MAX(work / (double)(has_fault ? launch->first_block + 1 : n_blocks), 1);
    const uint64_t count = (uint64_t)MAX(QUICK_WORK / block_work, 1 + has_fault);
    if (count >= n_blocks || launch->is_cooperative)
        return;
    launch->is_search = true;
    launch->max_blocks = count;
    launch->first_block -= MIN(launch->first_block, count - 1);
    saved->note = g_strdup_printf("To stay quick, the debugger runs only %" G_GUINT64_FORMAT
                                  " of this launch's %" G_GUINT64_FORMAT
                                  " blocks. For all of them, run the program at a smaller size.",
                                  count, n_blocks);
}

static Runtime *replay(const SimtOptions *options, gpointer data)
{
    SavedLaunch *saved = data;
    Runtime *runtime = snapshot_restore(saved->snapshot, options, saved->program, saved->twin);
    simt_run_launch(runtime_device(runtime), &saved->launch);
    return runtime;
}

Debuggee *inspect_debug(const Inspection *inspection, GError **error)
{
    g_autoptr(SavedLaunch) saved = open_launch(inspection, error);
    if (!saved || !build_twin(saved, error))
        return NULL;
    choose_blocks(saved, cJSON_GetArrayItem(json_member(inspection->outcome, "launches"),
                                            (int)inspection->launch));
    DebugSubject subject = { .source = saved->source,
                             .note = saved->note,
                             .program = saved->twin,
                             .options = inspection_options(inspection),
                             .replay = replay,
                             .free_data = (GDestroyNotify)saved_launch_free };
    subject.data = g_steal_pointer(&saved);
    return debuggee_new(&subject, inspection->cancel, error);
}
