/* `warptutor doctor`: what this machine has, and what to do about what it lacks. */
#include "cli/commands.h"

#include "base/version.h"
#include "course/course.h"
#include "grader/lab/gpu/gpu.h"
#include "grader/lab/report/report_json.h"
#include "toolchain/compile.h"
#include "toolchain/programs/stand_in.h"
#include "workspace/session.h"

#include <unistd.h>

/* The published JSON key of the check of the compile sandbox. */
#define SANDBOX_KEY "fence"

/* STATUS_ABSENT is for something missing that the tutor can do without. */
typedef enum { STATUS_OK, STATUS_ABSENT, STATUS_PROBLEM } DoctorStatus;

static const struct {
    const char *name;
    Ink ink;
} statuses[] = { { "ok", INK_GOOD }, { "absent", INK_WARN }, { "problem", INK_BAD } };

/* Adds one check to the result, and returns it for its details. */
static G_GNUC_PRINTF(4, 5) cJSON *note(cJSON *result, const char *name, DoctorStatus status,
                                       const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    cJSON *check = cJSON_AddObjectToObject(result, name);
    json_add_text(check, "status", statuses[status].name);
    json_add_text(check, "message", message);
    if (status == STATUS_PROBLEM)
        cJSON_ReplaceItemInObjectCaseSensitive(result, "ok", cJSON_CreateFalse());
    return check;
}

static void check_compiler(cJSON *result)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(CompilerInfo) info = compiler_info(&error);
    if (!info) {
        note(result, "compiler", STATUS_PROBLEM, "%s", error->message);
        note(result, SANDBOX_KEY, STATUS_ABSENT, "not tried, as there is no compiler");
        return;
    }
    cJSON *check =
        note(result, "compiler", STATUS_OK, "%s, from %s", info->compiler, info->library);
    json_add_text(check, "version", info->compiler);
    json_add_text(check, "library", info->library);
    json_add_text(check, "include_dir", info->include_dir);
    if (info->sandbox_problem)
        note(result, SANDBOX_KEY, STATUS_ABSENT,
             "%s. Your own kernels still compile, but `grade` will refuse other people's: use a "
             "machine or container that allows seccomp filters",
             info->sandbox_problem);
    else
        note(result, SANDBOX_KEY, STATUS_OK, "the compiler cannot open files");
}

/* Only whole programs need nvcc, so its absence is no problem. */
static void check_nvcc(cJSON *result)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *toolkit = stand_in_prepare(&error), *real = stand_in_find_real();
    if (toolkit)
        note(result, "nvcc", STATUS_OK, "whole programs are built with %s/bin/nvcc", real);
    else
        note(result, "nvcc", STATUS_ABSENT, "%s", g_strdelimit(error->message, "\n", ' '));
}

static gboolean read_items(Course *course, GError **error)
{
    for (guint i = 0; i < course->n_items; i++)
        if (!course_item(course, course->item_ids[i], error))
            return FALSE;
    return TRUE;
}

/* NULL if the course, or one of its items, is damaged. */
static Course *check_course(cJSON *result, const char *course_dir)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Course) course = session_load_course(course_dir, &error);
    if (!course || !read_items(course, &error)) {
        note(result, "course", STATUS_PROBLEM, "%s. `warptutor course check` says more",
             error->message);
        return NULL;
    }
    cJSON *check = note(result, "course", STATUS_OK, "%s, %u exercises and labs, in %s",
                        course->title, course->n_items, course->dir);
    json_add_text(check, "id", course->id);
    json_add_text(check, "folder", course->dir);
    return g_steal_pointer(&course);
}

/* Whether the folder, or the nearest one above it that exists, can be written. */
static gboolean can_write(const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    if (g_file_test(folder, G_FILE_TEST_EXISTS) || g_str_equal(parent, folder))
        return g_file_test(folder, G_FILE_TEST_IS_DIR) && access(folder, W_OK) == 0;
    return can_write(parent);
}

static void check_workspace(cJSON *result, const char *course_dir)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Session) session = session_open(course_dir, &error);
    if (!session) {
        note(result, "workspace", STATUS_PROBLEM, "%s", error->message);
        return;
    }
    const char *folder = workspace_folder(session->workspace);
    const char *student = workspace_student(session->workspace);
    cJSON *check = NULL;
    if (!can_write(folder))
        check = note(result, "workspace", STATUS_PROBLEM,
                     "%s cannot be written. Set WARPTUTOR_HOME to a folder that can", folder);
    else if (student)
        check = note(result, "workspace", STATUS_OK, "%s, for %s", folder, student);
    else
        check = note(result, "workspace", STATUS_OK,
                     "%s, with no student id. `warptutor init --student ID` sets one", folder);
    json_add_text(check, "folder", folder);
    json_add_text(check, "student", student);
}

static void check_gpu(cJSON *result)
{
    g_autoptr(GError) error = NULL;
    cJSON *gpu = gpu_describe(&error);
    if (!gpu) {
        note(result, "gpu", STATUS_ABSENT,
             "%s. Only `run --gpu` needs a GPU: lessons, checks and marks do not", error->message);
        return;
    }
    const char *cublas = json_string(gpu, "cublas");
    cJSON *check = note(result, "gpu", STATUS_OK,
                        "%s, compute capability %s, %.0f SMs, %.1f of %.1f GiB free, driver for "
                        "CUDA %s, %s%s%s",
                        json_string(gpu, "name"), json_string(gpu, "compute_capability"),
                        json_number(gpu, "sms", 0), json_number(gpu, "free_bytes", 0) / 0x1p30,
                        json_number(gpu, "memory_bytes", 0) / 0x1p30,
                        json_string(gpu, "driver_cuda"), cublas ? "cuBLAS " : "",
                        cublas ? cublas : "no cuBLAS to compare with (the CUDA Toolkit has it)",
                        cJSON_IsTrue(json_member(gpu, "nvtx")) ? ", NVTX" : "");
    cJSON_AddItemToObject(check, "device", gpu);
}

static void print_checks(const cJSON *result)
{
    g_autoptr(Document) document = document_new();
    document_line(document, INK_PLAIN, "warptutor %s", WARPTUTOR_VERSION);
    const cJSON *check;
    cJSON_ArrayForEach (check, result)
        for (gsize i = 0; i < G_N_ELEMENTS(statuses); i++)
            if (g_strcmp0(json_string(check, "status"), statuses[i].name) == 0) {
                const char *name =
                    g_str_equal(check->string, SANDBOX_KEY) ? "sandbox" : check->string;
                document_span(document_line(document, INK_BOLD, "%s: ", name), statuses[i].ink,
                              "%s", statuses[i].name);
                document_text(document_indent(document, 2), INK_PLAIN, "%s",
                              json_string(check, "message"));
            }
    cli_print_document(document);
}

ExitStatus cmd_doctor(int argc, char **argv)
{
    static const CliUsage usage = {
        .summary = "Say what was found (compiler, sandbox, course, workspace, GPU), and what to do "
                   "about\nanything that was not.",
        .details = "The exit status is 1 if something is a problem. Having no GPU is not.\n",
    };
    g_auto(CliArgs) args = { 0 };
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&usage, argc, argv, &args, &error))
        return cli_fail(error);

    g_autoptr(cJSON) result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "version", WARPTUTOR_VERSION);
    cJSON_AddTrueToObject(result, "ok");
    check_compiler(result);
    check_nvcc(result);
    g_autoptr(Course) course = check_course(result, args.course_dir);
    if (course)
        check_workspace(result, args.course_dir);
    else
        note(result, "workspace", STATUS_ABSENT, "not tried, as it belongs to a course");
    check_gpu(result);
    if (args.json)
        cli_print_json(result);
    else
        print_checks(result);
    return cJSON_IsTrue(json_member(result, "ok")) ? EXIT_DONE : EXIT_WRONG;
}
