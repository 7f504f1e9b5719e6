/* warptutor trace: a kernel's warps, lanes and loop trips, line by line. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/kernel_commands.h"
#include "grader/lab/check.h"
#include "grader/lab/trace/trace.h"
#include "toolchain/gather.h"

typedef struct {
    char *kernel, *grid, *block, *lab, *shape;
    char **arguments, **defines;
    gint shared;
    gint64 shown_block;
} TraceOptions;

static void options_clear(TraceOptions *options)
{
    char *const texts[] = { options->kernel, options->grid, options->block, options->lab,
                            options->shape };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(options->arguments);
    g_strfreev(options->defines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TraceOptions, options_clear)

static gboolean read_dim3(const char *option, const char *text, Dim3 *dim, GError **error)
{
    if (!text)
        return input_error(error, "a launch needs --block; give no --grid, --block or --arg "
                                  "to trace what the file's solve launches");
    if (trace_parse_dim3(text, dim, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean read_launch(const TraceOptions *options, TraceRequest *request, GError **error)
{
    if (options->lab || options->shape)
        return input_error(error, "with --lab or --shape, the file's solve makes the launch; leave "
                                  "out --grid, --block and --arg");
    if (options->shared < 0)
        return input_error(error, "--shared is a number of bytes");
    return read_dim3("--grid", options->grid ? options->grid : "1", &request->grid, error) &&
           read_dim3("--block", options->block, &request->block, error);
}

static Trace *trace_file(const TraceOptions *options, const CliArgs *args, const char *source,
                         GError **error)
{
    TraceRequest request = {
        .source = source,
        .kernel = options->kernel,
        .dynamic_shared = (uint32_t)options->shared,
        .arguments = (const char *const *)options->arguments,
        .defines = (const char *const *)options->defines,
        .shown_block = (uint64_t)MAX(options->shown_block, 0),
        .seek_divergence = options->shown_block < 0,
    };
    if (options->grid || options->block || options->arguments)
        return read_launch(options, &request, error) ? trace_run(&request, error) : NULL;

    g_autoptr(Lab) lab = run_choose_lab(options->lab, args->arguments[0], args->course_dir, error);
    Shape shape;
    if (!lab || (options->shape && !lab_parse_shape(lab, options->shape, &shape, error)))
        return NULL;
    request.lab = lab;
    request.shape = options->shape ? &shape : NULL;
    return trace_run(&request, error);
}

static ExitStatus print_trace(const Trace *trace, const CliArgs *args, const char *source)
{
    if (trace->blocks && trace->shown_block >= trace->blocks) {
        g_autoptr(GError) error = NULL;
        input_error(&error, "--in-block: the blocks are numbered 0 to %" G_GUINT64_FORMAT,
                    trace->blocks - 1);
        return cli_fail(error);
    }
    if (args->json) {
        g_autoptr(cJSON) json = trace_to_json(trace);
        report_json_name_files(json, source);
        cli_print_json(json);
    } else {
        const ReportView view = { .file_name = args->arguments[0], .source = source };
        g_autoptr(Document) document = document_new();
        trace_write(document, trace, &view);
        cli_print_document(document);
    }
    return run_status(findings_verdict(trace->findings));
}

static const char details[] =
    "Give one --arg for each parameter, in order or as NAME=VALUE:\n"
    "  1024  0.5             a number\n"
    "  'float[1024]'         a buffer of random values; 'float[32x48]' has rows\n"
    "  'int[64]=0'           filled with 0; or =index, =3,1,4 (repeated), =unset\n"
    "  'float[64]+4'  A+4    a pointer 4 elements into a new buffer, or into A's\n"
    "  '{float[64];8;0.5}'   a struct's fields\n\n"
    "Examples:\n"
    "  warptutor trace add.cu --kernel add --grid 4 --block 512 \\\n"
    "      --arg 'float[2000]' --arg 'float[2000]' --arg 2000\n"
    "  warptutor trace gemm-tiled.cu --shape 40x40x40     what its solve launches";

ExitStatus cmd_trace(int argc, char **argv)
{
    g_auto(TraceOptions) options = { .shown_block = -1 };
    const GOptionEntry entries[] = {
        { "kernel", 0, 0, G_OPTION_ARG_FILENAME, &options.kernel,
          "The kernel, if the file has several; a template as 'scan<16>'", "NAME" },
        { "grid", 0, 0, G_OPTION_ARG_FILENAME, &options.grid, "Blocks", "X[,Y,Z]" },
        { "block", 0, 0, G_OPTION_ARG_FILENAME, &options.block, "Threads per block", "X[,Y,Z]" },
        { "arg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.arguments, "An argument; see below",
          "VALUE" },
        { "shared", 0, 0, G_OPTION_ARG_INT, &options.shared, "Dynamic shared memory", "BYTES" },
        { "in-block", 0, 0, G_OPTION_ARG_INT64, &options.shown_block,
          "Show this block's lanes (default: the first that diverges)", "N" },
        { "define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.defines,
          "Set a macro or constant", "NAME=VALUE" },
        { "lab", 0, 0, G_OPTION_ARG_FILENAME, &options.lab, "Call solve as this lab does", "ID" },
        { "shape", 0, 0, G_OPTION_ARG_FILENAME, &options.shape, "Call solve on this shape",
          "MxNxK" },
        { 0 },
    };
    const CliUsage usage = {
        .arguments = "FILE.cu",
        .summary = "Run one launch of a kernel, unoptimised and with every check on, and show for\n"
                   "each line its active and divergent warps, lanes, loop trips and accesses.",
        .details = details,
        .options = entries,
        .min_arguments = 1,
        .max_arguments = 1,
    };
    g_autoptr(GError) error = NULL;
    g_auto(CliArgs) args = { 0 };
    if (!run_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);
    g_autofree char *source = gather_read(args.arguments[0], &error);
    g_autoptr(Trace) trace = source ? trace_file(&options, &args, source, &error) : NULL;
    return trace ? print_trace(trace, &args, source) : cli_fail(error);
}
