#include "cli/kernel_commands.h"

#include "base/error.h"
#include "course/course.h"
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
