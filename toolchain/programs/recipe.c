#include "toolchain/programs/recipe.h"

#include "base/error.h"
#include "base/files.h"
#include "toolchain/programs/stand_in.h"

#include <glib/gstdio.h>
#include <string.h>

enum { MAX_LOG_BYTES = 16 << 20, MAX_PTX_BYTES = 256 << 20 };

char *build_recipe_encode(const BuildRecipe *recipe)
{
    g_autofree char *joined = g_strjoinv("\n", recipe->options);
    g_autofree char *whole = g_strjoin("\n", recipe->toolkit, recipe->folder, joined, NULL);
    char *code = g_base64_encode((const guchar *)whole, strlen(whole));
    return g_strdelimit(code, "/", '_'); /* two in a row would start a comment */
}

/* The variable's bytes, which PTX lists in decimal. */
static char *read_variable(const char *ptx)
{
    const char *name = strstr(ptx, RECIPE_VARIABLE);
    const char *list = name ? strchr(name, '{') : NULL;
    if (!list)
        return NULL;
    GString *text = g_string_new(NULL);
    for (char *end = (char *)list; *end == '{' || *end == ',';)
        g_string_append_c(text, (char)g_ascii_strtoull(end + 1, &end, 10));
    return g_string_free(text, FALSE);
}

BuildRecipe *build_recipe_read(const char *ptx)
{
    g_autofree char *text = read_variable(ptx);
    char *space = text ? strchr(text, ' ') : NULL;
    if (!space)
        return NULL;
    *space = '\0';
    gsize length = 0;
    const guchar *bytes = g_base64_decode_inplace(g_strdelimit(text, "_", '/'), &length);
    g_autofree char *whole = g_strndup((const char *)bytes, length);
    g_auto(GStrv) parts = g_strsplit(whole, "\n", -1);
    if (g_strv_length(parts) < 3)
        return NULL;
    BuildRecipe *recipe = g_new(BuildRecipe, 1);
    *recipe = (BuildRecipe){ g_strdup(parts[0]), g_strdup(parts[1]), g_strdupv(parts + 2),
                             g_canonicalize_filename(space + 1, parts[1]) };
    return recipe;
}

void build_recipe_free(BuildRecipe *recipe)
{
    g_free(recipe->toolkit);
    g_free(recipe->folder);
    g_strfreev(recipe->options);
    g_free(recipe->file);
    g_free(recipe);
}

char **build_recipe_debug_command(const BuildRecipe *recipe, const char *output)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *nvcc = stand_in_program(recipe->toolkit, "nvcc");
    g_strv_builder_add(command, nvcc);
    for (char **option = recipe->options; *option; option++)
        g_strv_builder_add(command, *option);
    const char *const rest[] = {
        "-D__WT_RECIPE=\\\"\\\"", "-w", "-G", "-ptx", "-o", output, "-x", "cu", recipe->file
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rest); i++)
        g_strv_builder_add(command, rest[i]);
    return g_strv_builder_end(command);
}

char *build_recipe_debug_path(const char *program, const char *file)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, file, -1);
    return g_strdup_printf("%s.%s.ptx", program, sum);
}

/* An answer of the compiler's is kept under a name that stands for what it was asked. */
static char *answer_path(const BuildRecipe *recipe, const char *ptx, const char *question)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, ptx, -1);
    return g_strdup_printf("%s/" STAND_IN_ANSWERS "/%s-%s", recipe->toolkit, sum, question);
}

static void keep_answer(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    folder_remove_old(folder, STAND_IN_KEPT_DAYS);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

static char *debug_ptx(const BuildRecipe *recipe, const char *optimised, gint64 built)
{
    const char *program = g_getenv(RECIPE_PROGRAM_VARIABLE);
    g_autofree char *beside = program ? build_recipe_debug_path(program, recipe->file) : NULL;
    g_autofree char *ptx = beside ? file_read(beside, MAX_PTX_BYTES, NULL, NULL) : NULL;
    GStatBuf status;
    if (ptx || g_stat(recipe->file, &status) != 0 || status.st_mtime > built)
        return g_steal_pointer(&ptx);
    /* Two files that differ only in what the optimiser drops have the same optimised PTX. */
    g_autofree char *sum = file_checksum(recipe->file);
    g_autofree char *answer = answer_path(recipe, optimised, sum ? sum : "");
    if ((ptx = file_read(answer, MAX_PTX_BYTES, NULL, NULL)))
        return g_steal_pointer(&ptx);
    g_auto(GStrv) words = build_recipe_debug_command(recipe, "/dev/stdout");
    int status_of_nvcc = 0;
    if (!g_spawn_sync(recipe->folder, words, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &ptx,
                      NULL, &status_of_nvcc, NULL) ||
        status_of_nvcc != 0)
        return NULL;
    keep_answer(answer, ptx);
    return g_steal_pointer(&ptx);
}

char **build_recipe_debug_texts(const char *const *texts, gint64 built)
{
    g_auto(GStrv) debug_texts = g_new0(char *, g_strv_length((char **)texts) + 1);
    for (guint i = 0; texts[i]; i++) {
        BuildRecipe *recipe = build_recipe_read(texts[i]);
        debug_texts[i] = recipe ? debug_ptx(recipe, texts[i], built) : NULL;
        g_clear_pointer(&recipe, build_recipe_free);
        if (!debug_texts[i])
            return NULL;
    }
    return g_steal_pointer(&debug_texts);
}

static const char *option_after(const BuildRecipe *recipe, const char *name)
{
    for (char **option = recipe->options; *option; option++)
        if (g_str_equal(*option, name))
            return option[1];
    return NULL;
}

char *build_recipe_assemble(const BuildRecipe *recipe, const char *ptx, guint arch, GError **error)
{
    const char *most_registers = option_after(recipe, "-maxrregcount");
    g_autofree char *target =
        g_strdup_printf("sm_%u%s", arch, strstr(ptx, ".target sm_90a") ? "a" : "");
    g_autofree char *answer = answer_path(recipe, ptx, target);
    char *log = file_read(answer, MAX_LOG_BYTES, NULL, NULL);
    if (log)
        return log;

    g_autofree char *input = NULL;
    const int file = g_file_open_tmp("warptutor-XXXXXX.ptx", &input, NULL);
    if (file < 0)
        return g_strdup("");
    g_close(file, NULL);
    g_file_set_contents_full(input, ptx, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_autofree char *ptxas = stand_in_program(recipe->toolkit, "ptxas");
    const char *words[12] = { ptxas, "-v", "-arch", target, "-o", "/dev/null", input };
    gsize count = 7;
    if (most_registers) {
        words[count++] = "-maxrregcount";
        words[count++] = most_registers;
    }
    if (g_strcmp0(option_after(recipe, "-rdc"), "true") == 0)
        words[count++] = "--compile-only";
    int status = 0;
    const gboolean ran = g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                                      NULL, NULL, &log, &status, NULL);
    g_unlink(input);
    if (ran && status == 0)
        keep_answer(answer, log);
    if (!ran || status == 0 || !strstr(log, "error"))
        return log ? log : g_strdup("");
    input_error(error, "%s", g_strchomp(log));
    g_free(log);
    return NULL;
}
