#include "tests/unit/scratch_course.h"

#include <check.h>
#include <ftw.h>
#include <stdio.h>

void scratch_course_put(const ScratchCourse *scratch, const char *path, const char *text)
{
    g_autofree char *full = g_build_filename(scratch->dir, path, NULL);
    g_autofree char *folder = g_path_get_dirname(full);
    g_mkdir_with_parents(folder, 0700);
    remove(full);
    ck_assert(g_file_set_contents_full(full, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void put_json(const ScratchCourse *scratch, const char *path, const char *head,
                     const char *members)
{
    g_autofree char *text = g_strdup_printf("{'format': 1, %s, %s}", head, members);
    scratch_course_put(scratch, path, g_strdelimit(g_strdelimit(text, "'", '"'), "~", '\''));
}

void scratch_course_put_item(const ScratchCourse *scratch, const char *id, const char *members)
{
    g_autofree char *path = g_strconcat("exercises/", id, ".json", NULL);
    put_json(scratch, path, "'title': 'T'", members);
}

ScratchCourse *scratch_course_new(const char *settings, const char *exercise)
{
    ScratchCourse *scratch = g_new0(ScratchCourse, 1);
    scratch->dir = g_dir_make_tmp("warptutor-course-XXXXXX", NULL);
    put_json(scratch, "course.json", "'id': 'demo', 'title': 'Demo'", settings);
    scratch_course_put_item(scratch, "ex", exercise);
    return scratch;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

void scratch_course_free(ScratchCourse *scratch)
{
    nftw(scratch->dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    course_free(scratch->course);
    g_free(scratch->dir);
    g_free(scratch);
}

const Item *scratch_course_item(ScratchCourse *scratch, GError **error)
{
    course_free(scratch->course);
    scratch->course = course_load(scratch->dir, error);
    return scratch->course ? course_item(scratch->course, "ex", error) : NULL;
}

Question *scratch_course_draw(ScratchCourse *scratch, Variant variant)
{
    g_autoptr(GError) error = NULL;
    const Item *item = scratch->course ? course_item(scratch->course, "ex", &error)
                                       : scratch_course_item(scratch, &error);
    Question *question = item ? question_draw(item, variant, &error) : NULL;
    ck_assert_msg(question != NULL, "%s", error ? error->message : "");
    return question;
}
