#include "toolchain/programs/command.h"

#include "toolchain/programs/stand_in.h"

#include <string.h>

typedef enum {
    TAKES_VALUE = 1 << 0,
    FOR_DEVICE = 1 << 1, /* it bears on device code */
    DROPPED = 1 << 2,
    NAMES_CHIP = 1 << 3,
    NO_PROGRAM = 1 << 4,
    LEFT_ALONE = 1 << 5,
    ASSEMBLES = 1 << 6,
} OptionTraits;

/* nvcc's options that matter here, and all the others whose value could be taken for a file. */
static const struct {
    const char *name, *long_name;
    guint traits;
} options[] = {
    { "-I", "--include-path", TAKES_VALUE | FOR_DEVICE },
    { "-D", "--define-macro", TAKES_VALUE | FOR_DEVICE },
    { "-U", "--undefine-macro", TAKES_VALUE | FOR_DEVICE },
    { "-isystem", "--system-include", TAKES_VALUE | FOR_DEVICE },
    { "-include", "--pre-include", TAKES_VALUE | FOR_DEVICE },
    { "-std", "--std", TAKES_VALUE | FOR_DEVICE },
    { "-ccbin", "--compiler-bindir", TAKES_VALUE | FOR_DEVICE },
    { "-Xcompiler", "--compiler-options", TAKES_VALUE | FOR_DEVICE },
    { "-optf", "--options-file", TAKES_VALUE | FOR_DEVICE },
    { "-ftz", "--ftz", TAKES_VALUE | FOR_DEVICE },
    { "-fmad", "--fmad", TAKES_VALUE | FOR_DEVICE },
    { "-prec-div", "--prec-div", TAKES_VALUE | FOR_DEVICE },
    { "-prec-sqrt", "--prec-sqrt", TAKES_VALUE | FOR_DEVICE },
    { "-maxrregcount", "--maxrregcount", TAKES_VALUE | FOR_DEVICE },
    { "-rdc", "--relocatable-device-code", TAKES_VALUE | FOR_DEVICE | ASSEMBLES },
    { "-use_fast_math", "--use_fast_math", FOR_DEVICE },
    { "-extended-lambda", "--extended-lambda", FOR_DEVICE },
    { "-expt-extended-lambda", "--expt-extended-lambda", FOR_DEVICE },
    { "-expt-relaxed-constexpr", "--expt-relaxed-constexpr", FOR_DEVICE },
    { "-allow-unsupported-compiler", "--allow-unsupported-compiler", FOR_DEVICE },
    { "-arch", "--gpu-architecture", TAKES_VALUE | DROPPED | NAMES_CHIP },
    { "-code", "--gpu-code", TAKES_VALUE | DROPPED },
    { "-gencode", "--generate-code", TAKES_VALUE | DROPPED | NAMES_CHIP },
    { "-default-stream", "--default-stream", TAKES_VALUE | DROPPED },
    { "-compress-mode", "--compress-mode", TAKES_VALUE | DROPPED },
    { "-Xfatbin", "--fatbin-options", TAKES_VALUE | DROPPED },
    { "-dlto", "--dlink-time-opt", DROPPED },
    { "-lineinfo", "--generate-line-info", DROPPED },
    { "-Xptxas", "--ptxas-options", TAKES_VALUE | ASSEMBLES },
    { "-res-usage", "--resource-usage", ASSEMBLES },
    { "-dc", "--device-c", NO_PROGRAM },
    { "-c", "--compile", NO_PROGRAM },
    { "-dlink", "--device-link", NO_PROGRAM },
    { "-lib", "--lib", NO_PROGRAM },
    { "-shared", "--shared", NO_PROGRAM },
    { "-E", "--preprocess", NO_PROGRAM },
    { "-M", "--generate-dependencies", NO_PROGRAM },
    { "-MM", "--generate-nonsystem-dependencies", NO_PROGRAM },
    { "-ptx", "--ptx", NO_PROGRAM | LEFT_ALONE },
    { "-cubin", "--cubin", NO_PROGRAM | LEFT_ALONE },
    { "-fatbin", "--fatbin", NO_PROGRAM | LEFT_ALONE },
    { "-V", "--version", NO_PROGRAM | LEFT_ALONE },
    { "-h", "--help", NO_PROGRAM | LEFT_ALONE },
    { "-G", "--device-debug", 0 },
    { "-o", "--output-file", TAKES_VALUE },
    { "-l", "--library", TAKES_VALUE },
    { "-L", "--library-path", TAKES_VALUE },
    { "-O", "--optimize", TAKES_VALUE },
    { "-x", "--x", TAKES_VALUE },
    { "-t", "--threads", TAKES_VALUE },
    { "-m", "--machine", TAKES_VALUE },
    { "-MF", "--dependency-output", TAKES_VALUE },
    { "-MT", "--dependency-target-name", TAKES_VALUE },
    { "-odir", "--output-directory", TAKES_VALUE },
    { "-keep-dir", "--keep-dir", TAKES_VALUE },
    { "-cudart", "--cudart", TAKES_VALUE },
    { "-Xlinker", "--linker-options", TAKES_VALUE },
    { "-Xnvlink", "--nvlink-options", TAKES_VALUE },
    { "-Xcudafe", "--cudafe-options", TAKES_VALUE },
    { "-Werror", "--Werror", TAKES_VALUE },
    { "-diag-suppress", "--diag-suppress", TAKES_VALUE },
    { "-run-args", "--run-args", TAKES_VALUE },
};

/* Whether `word` is this name, alone or with a value joined to it. */
static gboolean is_spelt(const char *word, const char *name, guint traits, const char **value)
{
    if (!g_str_has_prefix(word, name))
        return FALSE;
    const char *rest = word + strlen(name);
    *value = *rest ? rest + (*rest == '=') : NULL;
    return !*rest ||
           (traits & TAKES_VALUE && (*rest == '=' || (!name[2] && strchr("IDU", name[1]))));
}

static gint find_option(const char *word, const char **value)
{
    for (gint i = 0; i < (gint)G_N_ELEMENTS(options); i++)
        if (is_spelt(word, options[i].name, options[i].traits, value) ||
            is_spelt(word, options[i].long_name, options[i].traits, value))
            return i;
    return -1;
}

static void add(GPtrArray *words, const char *word)
{
    if (word)
        g_ptr_array_add(words, g_strdup(word));
}

static void note_chip(NvccCommand *command, const char *value)
{
    const char *number = strchr(value, '_');
    if (number && g_ascii_strtoull(number + 1, NULL, 10) >= 90 && !command->asked_arch)
        command->asked_arch = g_strdup(g_str_has_prefix(number, "_90a") ? "90a" : "90");
}

static void note_option(NvccCommand *command, const char *name, guint traits, const char *value)
{
    if (traits & FOR_DEVICE) {
        add(command->device, name);
        add(command->device, value);
    } else if (g_str_equal(name, "-dc")) {
        add(command->device, "-rdc");
        add(command->device, "true");
    } else if (g_str_equal(name, "-o") && !command->output) {
        command->output = g_strdup(value);
    } else if (traits & NAMES_CHIP && value) {
        note_chip(command, value);
    }
    command->is_debug |= g_str_equal(name, "-G");
    command->makes_no_program |= (traits & NO_PROGRAM) != 0;
    command->wants_machine_code |= (traits & LEFT_ALONE) != 0;
    command->needs_assembler |= (traits & ASSEMBLES) != 0;
}

void nvcc_command_read(NvccCommand *command, char *const *arguments, gboolean keeps_output)
{
    *command = (NvccCommand){ .kept = g_ptr_array_new_with_free_func(g_free),
                              .device = g_ptr_array_new_with_free_func(g_free),
                              .inputs = g_ptr_array_new_with_free_func(g_free) };
    for (char *const *word = arguments; *word; word++) {
        const char *value = NULL, *first = *word, *second = NULL;
        const gint index = find_option(first, &value);
        if (index < 0) {
            add(command->kept, first);
            add(command->inputs, *first == '-' ? NULL : first);
            continue;
        }
        const guint traits = options[index].traits;
        if (traits & TAKES_VALUE && !value && word[1])
            value = second = *++word;
        note_option(command, options[index].name, traits, value);
        if (!(traits & DROPPED) && (keeps_output || !g_str_equal(options[index].name, "-o"))) {
            add(command->kept, first);
            add(command->kept, second);
        }
    }
}

void nvcc_command_clear(NvccCommand *command)
{
    g_ptr_array_unref(command->kept);
    g_ptr_array_unref(command->device);
    g_ptr_array_unref(command->inputs);
    g_free(command->output);
    g_free(command->asked_arch);
}

/* What every compile of device code gets. The two macros keep CUDA's texture functions out. */
static void add_own_options(GPtrArray *words, const char *toolkit)
{
    add(words, "-D__TEXTURE_INDIRECT_FUNCTIONS_H__");
    add(words, "-D__SURFACE_INDIRECT_FUNCTIONS_H__");
    add(words, "-include");
    g_ptr_array_add(words, g_build_filename(toolkit, STAND_IN_HEADERS, "wt_program.cuh", NULL));
}

BuildRecipe *nvcc_command_recipe(const NvccCommand *command, const char *toolkit, const char *arch,
                                 const char *file)
{
    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_add(words, g_strconcat("-arch=compute_", arch, NULL));
    add_own_options(words, toolkit);
    for (guint i = 0; i < command->device->len; i++)
        add(words, command->device->pdata[i]);
    g_ptr_array_add(words, NULL);
    BuildRecipe *recipe = g_new(BuildRecipe, 1);
    *recipe = (BuildRecipe){ g_strdup(toolkit), g_get_current_dir(),
                             (char **)g_ptr_array_free(words, FALSE),
                             g_canonicalize_filename(file, NULL) };
    return recipe;
}

/* The compiler adds the file's name itself. */
static char *recipe_option(const NvccCommand *command, const char *toolkit, const char *arch)
{
    BuildRecipe *recipe = nvcc_command_recipe(command, toolkit, arch, "");
    g_autofree char *code = build_recipe_encode(recipe);
    build_recipe_free(recipe);
    return g_strdup_printf("-D__WT_RECIPE=\\\"%s\\\"", code);
}

char **nvcc_command_words(const NvccCommand *command, const char *toolkit, const char *arch)
{
    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_add(words, stand_in_program(toolkit, "nvcc"));
    g_ptr_array_add(words, g_strdup_printf("-L%s/lib64", toolkit));
    g_ptr_array_add(words,
                    command->needs_assembler
                        ? g_strdup_printf("-gencode=arch=compute_%s,code=[compute_%s,sm_90%s]",
                                          arch, arch, arch + 2)
                        : g_strdup_printf("-gencode=arch=compute_%s,code=compute_%s", arch, arch));
    add(words, "-no-compress");
    add(words, command->is_debug ? NULL : "-lineinfo");
    /* A call's line is found from where it returns to, so it must be a call and have a line. */
    add(words, "-Xcompiler=-g1,-fno-optimize-sibling-calls");
    add_own_options(words, toolkit);
    g_ptr_array_add(words, recipe_option(command, toolkit, arch));
    for (guint i = 0; i < command->kept->len; i++)
        add(words, command->kept->pdata[i]);
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}
