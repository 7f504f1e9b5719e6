#include "cli/kernel_commands.h"

#include "base/error.h"
#include "course/course.h"
#include "toolchain/gather.h"
#include "workspace/session.h"

#include <string.h>

/* labs/Gemm_Tiled.wide.cu is for gemm-tiled. */
static char *id_from_path(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_strdelimit(g_ascii_strdown(name, (gssize)strcspn(name, ". ")), "_", '-');
}

Lab *run_choose_lab(const char *id, const char *path, const char *course_dir, GError **error)
{
    g_autoptr(Course) course = session_load_course(course_dir, error);
    if (!course)
        return NULL;
    g_autofree char *name = id ? g_strdup(id) : id_from_path(path);
    if (!course_has_item(course, name) && (!id || g_str_equal(id, "gemm")))
        return lab_new_gemm();
    const Item *item = course_item(course, name, error);
    if (!item)
        return NULL;
    if (!item->lab && !id)
        return lab_new_gemm();
    if (!item->lab) {
        input_error(error, "%s is an exercise, not a lab; `warptutor list` shows the labs", id);
        return NULL;
    }
    Lab *lab = lab_parse(item->id, item->lab_points, item->lab, course->dir, error);
    if (!lab)
        g_prefix_error(error, "%s: ", item->path);
    return lab;
}

gboolean run_parse(const CliUsage *usage, int argc, char **argv, CliArgs *args, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (int i = 0; i < argc; i++) {
        const bool is_joined = g_str_has_prefix(argv[i], "-D") && argv[i][2];
        if (is_joined)
            g_ptr_array_add(words, "-D");
        g_ptr_array_add(words, argv[i] + (is_joined ? 2 : 0));
    }
    return cli_parse(usage, (int)words->len, (char **)words->pdata, args, error);
}

ExitStatus run_status(Verdict verdict)
{
    if (verdict == VERDICT_UNSUPPORTED)
        return EXIT_INTERNAL;
    return verdict == VERDICT_PASS ? EXIT_DONE : EXIT_WRONG;
}

static gboolean read_dim3(const char *option, const char *text, Dim3 *dim, GError **error)
{
    if (!text)
        return input_error(error, "a launch needs --block; give no --grid, --block or --arg "
                                  "to take what the file's solve launches");
    if (target_parse_dim3(text, dim, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean read_launch(TargetCommand *command, GError **error)
{
    LaunchTarget *target = &command->target;
    if (command->lab_id || command->shape_text)
        return input_error(error, "with --lab or --shape, the file's solve makes the launch; leave "
                                  "out --grid, --block and --arg");
    if (command->shared < 0)
        return input_error(error, "--shared is a number of bytes");
    return read_dim3("--grid", command->grid ? command->grid : "1", &target->grid, error) &&
           read_dim3("--block", command->block, &target->block, error);
}

static gboolean read_lab(TargetCommand *command, GError **error)
{
    const CliArgs *args = &command->args;
    command->lab = run_choose_lab(command->lab_id, args->arguments[0], args->course_dir, error);
    command->target.lab = command->lab;
    if (!command->lab || !command->shape_text)
        return command->lab != NULL;
    command->target.shape = &command->shape;
    return lab_parse_shape(command->lab, command->shape_text, &command->shape, error);
}

gboolean target_command_parse(TargetCommand *command, CliUsage usage, int argc, char **argv,
                              GError **error)
{
    const GOptionEntry common[] = {
        { "kernel", 0, 0, G_OPTION_ARG_FILENAME, &command->kernel,
          "The kernel, if the file has several; a template as 'scan<16>'", "NAME" },
        { "grid", 0, 0, G_OPTION_ARG_FILENAME, &command->grid, "Blocks", "X[,Y,Z]" },
        { "block", 0, 0, G_OPTION_ARG_FILENAME, &command->block, "Threads per block", "X[,Y,Z]" },
        { "arg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->arguments, "An argument; see below",
          "VALUE" },
        { "shared", 0, 0, G_OPTION_ARG_INT, &command->shared, "Dynamic shared memory", "BYTES" },
        { "define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &command->defines,
          "Set a macro or constant", "NAME=VALUE" },
        { "lab", 0, 0, G_OPTION_ARG_FILENAME, &command->lab_id, "Call solve as this lab does",
          "ID" },
        { "shape", 0, 0, G_OPTION_ARG_FILENAME, &command->shape_text, "Call solve on this shape",
          "MxNxK" },
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_array_append_vals(entries, common, G_N_ELEMENTS(common));
    for (const GOptionEntry *own = usage.options; own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    usage.options = &g_array_index(entries, GOptionEntry, 0);
    usage.arguments = "FILE.cu";
    usage.min_arguments = usage.max_arguments = 1;
    if (!run_parse(&usage, argc, argv, &command->args, error))
        return FALSE;
    command->source = gather_read(command->args.arguments[0], error);
    command->target = (LaunchTarget){ .source = command->source,
                                      .defines = (const char *const *)command->defines,
                                      .kernel = command->kernel,
                                      .dynamic_shared = (uint32_t)command->shared,
                                      .arguments = (const char *const *)command->arguments };
    const bool names_launch = command->grid || command->block || command->arguments;
    if (!command->source || !(names_launch ? read_launch : read_lab)(command, error))
        return FALSE;
    g_autofree char *own = command->source;
    command->target.source = command->source = target_complete_source(&command->target, own);
    return TRUE;
}

void target_command_clear(TargetCommand *command)
{
    char *const texts[] = { command->source, command->kernel, command->grid,
                            command->block,  command->lab_id, command->shape_text };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(command->arguments);
    g_strfreev(command->defines);
    lab_free(command->lab);
    cli_args_clear(&command->args);
}
