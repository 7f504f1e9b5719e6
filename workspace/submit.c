#include "workspace/submit.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "course/question.h"
#include "toolchain/gather.h"
#include "workspace/labfiles.h"
#include "workspace/zip.h"

typedef struct {
    const Session *session;
    Submitted *submitted;
    cJSON *answers; /* of this id and this assignment alone */
    Zip *zip;
} Packing;

void submitted_free(Submitted *submitted)
{
    if (!submitted)
        return;
    g_ptr_array_unref(submitted->packed);
    g_ptr_array_unref(submitted->unanswered);
    g_ptr_array_unref(submitted->changed);
    g_ptr_array_unref(submitted->unstarted);
    g_ptr_array_unref(submitted->left_out);
    g_free(submitted->path);
    g_free(submitted);
}

static char *default_name(const Session *session, const char *assignment)
{
    const char *student = workspace_student(session->workspace);
    char *name =
        g_strconcat(session->course->id, assignment ? "-" : "", assignment ? assignment : "",
                    student ? "-" : "", student ? student : "", ".zip", NULL);
    return g_strdelimit(name, "/\\:*?\"<>|, ", '_');
}

static Submitted *submitted_new(const Session *session, const char *assignment, const char *out)
{
    Submitted *submitted = g_new0(Submitted, 1);
    g_autofree char *name = default_name(session, assignment);
    g_autofree char *path = g_canonicalize_filename(out ? out : ".", NULL);
    submitted->path = g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, name, NULL)
                                                            : g_steal_pointer(&path);
    submitted->packed = list_new();
    submitted->unanswered = list_new();
    submitted->changed = list_new();
    submitted->unstarted = list_new();
    submitted->left_out = list_new();
    g_ptr_array_add(submitted->packed, g_strdup("answers.json"));
    return submitted;
}

static gboolean is_packed(const Submitted *submitted, const char *name)
{
    return g_ptr_array_find_with_equal_func(submitted->packed, name, g_str_equal, NULL);
}

static char *document_path(const Workspace *workspace, const char *typed)
{
    g_autofree char *path = g_strstrip(g_strdup(typed));
    g_autofree char *folder = g_canonicalize_filename(workspace_folder(workspace), NULL);
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 1, NULL)
                                        : g_canonicalize_filename(path, folder);
}

/* The answer is the document's path. Without one, it may lie in the workspace under its own name.
 * It is packed under the name that the part asks for, with its own extension. */
static gboolean pack_document(Packing *packing, const Part *part, const char *typed, GError **error)
{
    const char *item = part->question->item->id;
    g_autofree char *path = document_path(packing->session->workspace, typed ? typed : part->file);
    if (!typed && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        list_add(packing->submitted->unanswered, "%s.%s", item, part->id);
        return TRUE;
    }
    gsize length = 0;
    g_autofree char *bytes = file_read(path, MAX_DOCUMENT_BYTES, &length, error);
    if (!bytes) {
        g_prefix_error(error, "%s.%s needs the path of your %s: ", item, part->id, part->file);
        return FALSE;
    }
    g_autofree char *own = g_path_get_basename(path);
    const char *wanted = strrchr(part->file, '.'), *extension = strrchr(own, '.');
    g_autofree char *name = g_strdup_printf("%.*s%s", (int)(wanted - part->file), part->file,
                                            extension ? extension : wanted);
    if (is_packed(packing->submitted, name))
        return TRUE;
    zip_add(packing->zip, name, bytes, (gssize)length, FALSE);
    list_add(packing->submitted->packed, "%s", name);
    return TRUE;
}

static gboolean pack_answers(Packing *packing, const Item *item, GError **error)
{
    const Workspace *workspace = packing->session->workspace;
    const Variant variant = course_variant(item->course, workspace_student(workspace));
    g_autoptr(Question) question = question_draw(item, variant, error);
    if (!question)
        return FALSE;
    Submitted *submitted = packing->submitted;
    for (guint i = 0; i < item->n_parts; i++) {
        const char *part = item->part_ids[i];
        const StoredAnswer answer = workspace_answer(workspace, item->id, part, question->hash);
        if (question->parts[i].file) {
            if (!pack_document(packing, &question->parts[i], answer.typed, error))
                return FALSE;
            continue;
        }
        if (!answer.typed || answer.changed)
            g_ptr_array_add(answer.typed ? submitted->changed : submitted->unanswered,
                            g_strconcat(item->id, ".", part, NULL));
        if (answer.typed) {
            answers_set(packing->answers, item->id, part, answer.typed, answer.question);
            submitted->n_answers++;
        }
    }
    return TRUE;
}

static gboolean is_starter(const Item *item, const char *source)
{
    const char *name = json_string(item->lab, "starter");
    g_autofree char *path = g_build_filename(item->course->dir, name, NULL);
    g_autofree char *starter = file_read_text(path, CUDA_SOURCE_MAX_BYTES, NULL);
    return g_strcmp0(starter, source) == 0;
}

static gboolean pack_file(Packing *packing, const char *folder, const char *name, GError **error)
{
    if (is_packed(packing->submitted, name))
        return TRUE;
    gsize length = 0;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *bytes = file_read(path, CUDA_SOURCE_MAX_BYTES, &length, error);
    if (!bytes)
        return FALSE;
    zip_add(packing->zip, name, bytes, (gssize)length, FALSE);
    list_add(packing->submitted->packed, "%s", name);
    return TRUE;
}

/* Packs the lab's file, and the learner's own files that it includes. */
static gboolean pack_kernel(Packing *packing, const Item *item, GError **error)
{
    const Workspace *workspace = packing->session->workspace;
    Submitted *submitted = packing->submitted;
    g_autofree char *path = labfile_path(workspace, item->id, NULL), *source = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !(source = gather_read(path, error)))
        return FALSE;
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autoptr(GArray) files = source ? gather_files(source) : NULL;
    for (guint i = 0; files && i < files->len; i++)
        if (!pack_file(packing, folder, i ? g_array_index(files, GatheredFile, i).name : name,
                       error))
            return FALSE;
    if (!source || is_starter(item, source))
        list_add(submitted->unstarted, "%s", item->id);

    g_auto(GStrv) variants = labfile_variants(workspace, item->id);
    for (char **variant = variants; *variant; variant++) {
        g_autofree char *file = g_strconcat(item->id, ".", *variant, ".cu", NULL);
        if (!is_packed(submitted, file))
            list_add(submitted->left_out, "%s", file);
    }
    return TRUE;
}

static Submitted *pack(const Session *session, const char *assignment_id, const char *out, Zip *zip,
                       GError **error)
{
    const Assignment *assignment = course_assignment(session->course, assignment_id, error);
    if (!assignment || !workspace_reload(session->workspace, error))
        return NULL;
    g_autoptr(Submitted) submitted = submitted_new(session, assignment_id, out);
    g_autoptr(cJSON) answers =
        answers_new(session->course->id, workspace_student(session->workspace));
    if (assignment_id)
        cJSON_AddStringToObject(answers, "assignment", assignment_id);
    Packing packing = { session, submitted, answers, zip };
    for (guint i = 0; i < assignment->n_items; i++) {
        const Item *item = course_item(session->course, assignment->item_ids[i], error);
        if (!item || !pack_answers(&packing, item, error) ||
            (item->lab && !pack_kernel(&packing, item, error)))
            return NULL;
    }
    g_autofree char *text = json_format(answers);
    zip_add(zip, "answers.json", text, -1, FALSE);
    return g_steal_pointer(&submitted);
}

Submitted *submit_preview(const Session *session, const char *assignment, const char *out,
                          GError **error)
{
    g_autoptr(Zip) zip = zip_new();
    return pack(session, assignment, out, zip, error);
}

Submitted *submit_pack(const Session *session, const char *assignment, const char *out,
                       GError **error)
{
    g_autoptr(Zip) zip = zip_new();
    g_autoptr(Submitted) submitted = pack(session, assignment, out, zip, error);
    if (!submitted)
        return NULL;
    if (!workspace_student(session->workspace)) {
        input_error(error, "a submission needs your student id: set it with `warptutor init "
                           "--student ID`. The questions then have your own numbers");
        return NULL;
    }
    return zip_save(zip, submitted->path, error) ? g_steal_pointer(&submitted) : NULL;
}
