#include "grader/class/gradescope.h"

#include "base/files.h"
#include "course/contents.h"
#include "workspace/zip.h"

enum { MAX_FILE_BYTES = 64 << 20 };

/* The program is built in the image, whose C library is not this machine's. */
static const char SETUP[] =
    "#!/usr/bin/env bash\n"
    "# Builds warptutor in Gradescope's image, and fetches NVIDIA's compiler from PyPI.\n"
    "set -euo pipefail\n"
    "export DEBIAN_FRONTEND=noninteractive WARPTUTOR_CUDA=/opt/warptutor-cuda\n"
    "cd /autograder/source\n"
    "apt-get update\n"
    "apt-get install -y --no-install-recommends make\n"
    "tar xzf warptutor.tar.gz\n"
    "make -C warptutor setup\n"
    "make -C warptutor -j2 install PREFIX=/usr/local\n"
    "rm -rf warptutor\n";

/* Gradescope's results must carry a score, so a failure of ours writes none: the upload then shows
 * as an autograder error, and not as marked. It stops itself before Gradescope's 10 minutes. */
static const char RUN[] =
    "#!/usr/bin/env bash\n"
    "# Marks one upload. With no results.json, Gradescope reports an autograder error.\n"
    "set -u\n"
    "root=${AUTOGRADER_ROOT:-/autograder}\n"
    "export LC_ALL=C.UTF-8 PATH=$PATH:/usr/local/bin\n"
    "if [[ -d /opt/warptutor-cuda ]]; then export WARPTUTOR_CUDA=/opt/warptutor-cuda; fi\n"
    "marks=$(mktemp -d)\n"
    "trap 'rm -rf \"$marks\"' EXIT\n"
    "mkdir -p \"$root/results\"\n"
    "rm -f \"$root/results/results.json\"\n"
    "if ! timeout 560 warptutor grade \"$root/submission\" --out \"$marks\" --jobs 1 \\\n"
    "    --course \"$root/source/course\" \"${assignment[@]}\" \\\n"
    "    --gradescope \"$root/submission_metadata.json\"; then\n"
    "    echo 'NOT MARKED: warptutor failed or ran out of time. This is no verdict on the work.'\n"
    "    exit 1\n"
    "fi\n"
    "cp \"$marks/results.json\" \"$root/results/results.json\"\n";

static gboolean add_file(Zip *zip, const char *name, const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *data = file_read(path, MAX_FILE_BYTES, &length, error);
    if (data)
        zip_add(zip, name, data, (gssize)length, FALSE);
    return data != NULL;
}

/* Only the course's own files: its folder may also hold students' work and marks. */
static gboolean add_course(Zip *zip, const Course *course, GError **error)
{
    g_autoptr(GPtrArray) files = course_contents(course, error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *name = g_build_filename("course", files->pdata[i], NULL);
        g_autofree char *path = g_build_filename(course->dir, files->pdata[i], NULL);
        if (!add_file(zip, name, path, error))
            return FALSE;
    }
    return files != NULL;
}

static gboolean add_sources(Zip *zip, GError **error)
{
    g_autofree char *program = program_path(), *bin = g_path_get_dirname(program);
    g_autofree char *beside = g_build_filename(bin, "source.tar.gz", NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return add_file(zip, "warptutor.tar.gz", beside, error);
    g_autofree char *data = program_data_dir(error);
    g_autofree char *installed = data ? g_build_filename(data, "source.tar.gz", NULL) : NULL;
    return installed && add_file(zip, "warptutor.tar.gz", installed, error);
}

static char *run_script(const char *assignment)
{
    g_autofree char *quoted = assignment ? g_shell_quote(assignment) : NULL;
    g_autofree char *setting = g_strdup_printf("set -u\nassignment=(%s%s)\n",
                                               quoted ? "--assignment " : "", quoted ? quoted : "");
    GString *script = g_string_new(RUN);
    g_string_replace(script, "set -u\n", setting, 1);
    return g_string_free(script, FALSE);
}

gboolean gradescope_build(const Course *course, const char *assignment, const char *out,
                          GError **error)
{
    if (!course_assignment(course, assignment, error))
        return FALSE;
    g_autoptr(Zip) zip = zip_new();
    g_autofree char *run = run_script(assignment);
    zip_add(zip, "setup.sh", SETUP, -1, TRUE);
    zip_add(zip, "run_autograder", run, -1, TRUE);
    return add_sources(zip, error) && add_course(zip, course, error) && zip_save(zip, out, error);
}
