#include "toolchain/programs/nvcc.h"

#include "base/error.h"
#include "base/files.h"
#include "base/version.h"
#include "toolchain/programs/command.h"
#include "toolchain/programs/recipe.h"
#include "toolchain/programs/stand_in.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/wait.h>

#define USUAL_ARCH "80"

enum { MAX_LIST_BYTES = 16 << 20, MAX_PROGRAM_BYTES = 1 << 30 };

/* Returns the exit status, or -1. With `log`, its error output goes there. */
static int spawn(char **words, char **environment, char **log, GError **error)
{
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (g_spawn_sync(NULL, words, environment,
                     G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                     NULL, log, &status, &failure))
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    internal_error(error, "%s", failure->message);
    return -1;
}

/* The interpreter knows the PTX of compute capability 8.0, so that comes first whatever the command
 * asks for. Code that compiles only for a later chip is built for it, and its newer instructions
 * are refused by name if they are reached. */
static int compile(const NvccCommand *command, const char *toolkit, char **environment, char **log,
                   GError **error)
{
    g_auto(GStrv) words = nvcc_command_words(command, toolkit, USUAL_ARCH);
    const int status = spawn(words, environment, log, error);
    if (status <= 0 || status >= 128 || !command->asked_arch)
        return status;
    g_auto(GStrv) later = nvcc_command_words(command, toolkit, command->asked_arch);
    g_clear_pointer(log, g_free);
    return spawn(later, environment, log, error);
}

int nvcc_run(char *const *arguments, char **messages, GError **error)
{
    g_autofree char *toolkit = stand_in_prepare(error);
    if (!toolkit)
        return -1;
    g_auto(NvccCommand) command;
    nvcc_command_read(&command, arguments, TRUE);
    if (command.wants_machine_code) {
        g_autofree char **words = g_new0(char *, g_strv_length((char **)arguments) + 2);
        g_autofree char *nvcc = words[0] = stand_in_program(toolkit, "nvcc");
        memcpy(words + 1, arguments, g_strv_length((char **)arguments) * sizeof *words);
        return spawn(words, NULL, NULL, error);
    }
    command.needs_assembler = TRUE;
    g_autofree char *log = NULL;
    const int status = compile(&command, toolkit, NULL, &log, error);
    /* The device's linker warns of each of our libraries, which hold no device code. */
    g_autoptr(GRegex) noise = g_regex_new("^nvlink warning : Skipping incompatible .*\n",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    *messages = g_regex_replace_literal(noise, log ? log : "", -1, 0, "", 0, NULL);
    return status;
}

/* ---- The cache of programs ----
 *
 * Each command, in each folder, has a program and a list. A line of the list holds the checksum and
 * the path of a file that went into the program. */

static char *cached_path(const NvccCommand *command, const char *toolkit)
{
    g_auto(GStrv) words = nvcc_command_words(command, toolkit, USUAL_ARCH);
    g_autoptr(GString) key = g_string_new(WARPTUTOR_VERSION);
    for (char **word = words; *word; word++)
        g_string_append_printf(key, "\n%s", *word);
    for (const char *const *name = (const char *const[]){ "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                                                          "NVCC_CCBIN", "CPATH", NULL };
         *name; name++)
        g_string_append_printf(key, "\n%s", g_getenv(*name) ? g_getenv(*name) : "");
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, key->str, -1);
    return g_build_filename(g_get_user_cache_dir(), "warptutor", "programs", sum, NULL);
}

static gboolean is_up_to_date(const char *program, const char *list_path)
{
    g_autofree char *list = file_read(list_path, MAX_LIST_BYTES, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(list ? list : "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        const char *space = strchr(*line, ' ');
        g_autofree char *sum = space ? file_checksum(space + 1) : NULL;
        if (!sum || !g_str_has_prefix(*line, sum))
            return FALSE;
    }
    /* The program must not look older than its files, or its recipe would not be trusted. */
    return list && g_utime(list_path, NULL) == 0 && g_utime(program, NULL) == 0;
}

/* The user's own files among those that the preprocessor listed, as rules for make, and the files
 * that the command names. */
static GHashTable *files_used(const NvccCommand *command, const char *rules, const char *toolkit)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(rules);
    g_string_replace(text, "\\ ", "\1", 0);
    g_string_replace(text, "\\#", "#", 0);
    g_string_replace(text, "$$", "$", 0);
    g_auto(GStrv) words = g_strsplit_set(text->str, " \n", -1);
    for (char **word = words; *word; word++)
        if (!g_str_has_prefix(g_strdelimit(*word, "\1", ' '), toolkit) &&
            g_file_test(*word, G_FILE_TEST_IS_REGULAR))
            g_hash_table_add(files, g_strdup(*word));
    for (guint i = 0; i < command->kept->len; i++)
        if (g_file_test(command->kept->pdata[i], G_FILE_TEST_IS_REGULAR))
            g_hash_table_add(files, g_strdup(command->kept->pdata[i]));
    return files;
}

/* A library of the user's own, found by -l, may change without our seeing it. */
static gboolean searches_own_libraries(const NvccCommand *command)
{
    for (guint i = 0; i < command->kept->len; i++) {
        const char *word = command->kept->pdata[i];
        if ((g_str_has_prefix(word, "-L") || g_str_has_prefix(word, "--library-path")) &&
            !strstr(word, "/cuda"))
            return TRUE;
    }
    return FALSE;
}

/* No list is written if a file changed while the compiler ran, since it may have seen either. */
static void write_list(const char *path, GHashTable *files, gint64 start)
{
    g_autoptr(GString) list = g_string_new(NULL);
    GHashTableIter iter;
    gpointer file = NULL;
    for (g_hash_table_iter_init(&iter, files); g_hash_table_iter_next(&iter, &file, NULL);) {
        g_autofree char *sum = file_checksum(file);
        GStatBuf status;
        if (!sum || g_stat(file, &status) != 0 ||
            status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 > start)
            return;
        g_string_append_printf(list, "%s %s\n", sum, (const char *)file);
    }
    g_file_set_contents_full(path, list->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

/* A program's own kernels are checked against their -G build as it runs. That build is made on
 * another core, while the program's is. */
typedef struct {
    GPid compiler;
    char *draft, *path;
} DebugBuild;

static void start_debug_builds(const NvccCommand *command, const char *toolkit, const char *program,
                               const char *draft, GArray *builds)
{
    for (guint i = 0; i < command->inputs->len; i++) {
        const char *input = command->inputs->pdata[i];
        g_autofree char *text =
            g_str_has_suffix(input, ".cu") ? file_read(input, MAX_LIST_BYTES, NULL, NULL) : NULL;
        BuildRecipe *recipe = nvcc_command_recipe(command, toolkit, USUAL_ARCH, input);
        DebugBuild build = { 0, build_recipe_debug_path(draft, recipe->file),
                             build_recipe_debug_path(program, recipe->file) };
        g_auto(GStrv) words = build_recipe_debug_command(recipe, build.draft);
        g_unlink(build.path);
        if (text && strstr(text, "__global__") && !command->is_debug &&
            builds->len < g_get_num_processors())
            g_spawn_async(NULL, words, NULL,
                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                              G_SPAWN_STDERR_TO_DEV_NULL,
                          NULL, NULL, &build.compiler, NULL);
        g_array_append_val(builds, build);
        build_recipe_free(recipe);
    }
}

static void finish_debug_build(gpointer data)
{
    DebugBuild *build = data;
    int status = -1;
    while (build->compiler && waitpid(build->compiler, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status != 0 || g_rename(build->draft, build->path) != 0)
        g_unlink(build->draft);
    g_free(build->draft);
    g_free(build->path);
}

/* The program is built under another name, so that one that is running is never half written. */
static gboolean rebuild(NvccCommand *command, const char *toolkit, const char *program,
                        const char *list_path, ProgramBuild *build, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(program);
    g_mkdir_with_parents(folder, 0700);
    folder_remove_old(folder, STAND_IN_KEPT_DAYS);
    g_unlink(list_path);
    g_autofree char *draft = g_strdup_printf("%s.%08x", program, g_random_int());
    g_autofree char *rules_path = g_strconcat(draft, ".d", NULL);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "DEPENDENCIES_OUTPUT", rules_path, TRUE);
    g_ptr_array_add(command->kept, g_strconcat("--output-file=", draft, NULL));
    const gint64 start = g_get_real_time();
    GArray *debug_builds = g_array_new(FALSE, FALSE, sizeof(DebugBuild));
    g_array_set_clear_func(debug_builds, finish_debug_build);
    start_debug_builds(command, toolkit, program, draft, debug_builds);
    const int status = compile(command, toolkit, environment, &build->log, error);
    g_array_unref(debug_builds);
    g_autofree char *rules = file_read(rules_path, MAX_LIST_BYTES, NULL, NULL);
    g_unlink(rules_path);
    if (status != 0)
        return status > 0;
    if (g_rename(draft, program) != 0)
        return internal_error(error, "cannot write %s: %s", program, g_strerror(errno));
    build->program = g_strdup(program);
    g_autoptr(GHashTable) files = files_used(command, rules ? rules : "", toolkit);
    if (rules && !searches_own_libraries(command))
        write_list(list_path, files, start);
    return TRUE;
}

static gboolean check_command(NvccCommand *command, GError **error)
{
    if (command->makes_no_program)
        return input_error(error,
                           "these options make no program to run; `warptutor nvcc` takes them");
    if (command->inputs->len == 0)
        return input_error(error, "name a .cu file to build");
    for (guint i = 0; i < command->inputs->len; i++) {
        const char *input = command->inputs->pdata[i];
        if (!g_file_test(input, G_FILE_TEST_IS_REGULAR))
            return input_error(error, "there is no file %s%s", input,
                               i > 0 ? "; the program's own arguments go after --" : "");
        if (g_strcmp0(input, command->output) == 0)
            return input_error(error, "-o would overwrite %s", input);
        /* An object may hold device code that is still to be linked. */
        command->needs_assembler |= g_str_has_suffix(input, ".o") || g_str_has_suffix(input, ".a");
    }
    return TRUE;
}

static gboolean copy_program(const char *from, const char *to, GError **error)
{
    gsize length = 0;
    g_autofree char *bytes = file_read(from, MAX_PROGRAM_BYTES, &length, error);
    return bytes && g_file_set_contents_full(to, bytes, (gssize)length,
                                             G_FILE_SET_CONTENTS_CONSISTENT, 0777, error);
}

gboolean nvcc_build(char *const *arguments, ProgramBuild *build, GError **error)
{
    g_auto(NvccCommand) command;
    nvcc_command_read(&command, arguments, FALSE);
    g_autofree char *toolkit = check_command(&command, error) ? stand_in_prepare(error) : NULL;
    if (!toolkit)
        return FALSE;
    g_autofree char *program = cached_path(&command, toolkit);
    g_autofree char *list_path = g_strconcat(program, ".files", NULL);
    if (is_up_to_date(program, list_path))
        *build = (ProgramBuild){ g_strdup(program), g_strdup("") };
    else if (!rebuild(&command, toolkit, program, list_path, build, error))
        return FALSE;
    return !build->program || !command.output || copy_program(program, command.output, error);
}

void program_build_clear(ProgramBuild *build)
{
    g_clear_pointer(&build->program, g_free);
    g_clear_pointer(&build->log, g_free);
}
