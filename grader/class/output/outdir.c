#include "grader/class/output/outdir.h"

#include "base/error.h"
#include "base/files.h"
#include "base/list.h"
#include "grader/class/download/tree.h"
#include "grader/class/output/gradebook.h"
#include "grader/class/output/html.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

enum { PATIENCE_MS = 1000 };

static const char RESULTS_FILE[] = "results.jsonl";

static const char *const outputs[] = { "grades.csv",  "notes.csv", "upload.csv",    "changes.csv",
                                       "report.html", "feedback",  DOCUMENTS_FOLDER };

Results *outdir_load(const char *path, GError **error)
{
    g_autofree char *file = g_build_filename(path, STATE_FOLDER, RESULTS_FILE, NULL);
    return results_load(file, error);
}

gboolean outdir_has_results(const char *path)
{
    g_autofree char *file = g_build_filename(path, STATE_FOLDER, RESULTS_FILE, NULL);
    return g_file_test(file, G_FILE_TEST_IS_REGULAR);
}

static gboolean is_ours_to_write(const char *path, const char *state, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *file = g_build_filename(path, outputs[i], NULL);
        if (g_file_test(file, G_FILE_TEST_EXISTS) && !g_file_test(state, G_FILE_TEST_IS_DIR))
            return input_error(error, "%s was not written by warptutor; choose another --out",
                               file);
    }
    return TRUE;
}

static gint64 modified_at(const char *path)
{
    GStatBuf info = { 0 };
    g_stat(path, &info);
    return info.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + info.st_mtim.tv_nsec;
}

OutDir *outdir_open(const char *path, GError **error)
{
    g_autofree char *state = g_build_filename(path, STATE_FOLDER, NULL);
    if (!is_ours_to_write(path, state, error))
        return NULL;
    g_autoptr(OutDir) out = g_new0(OutDir, 1);
    out->path = g_strdup(path);
    out->cache = g_build_filename(state, "cache", NULL);
    out->lock = folder_lock(state, PATIENCE_MS, error);
    if (!out->lock)
        return NULL;
    g_autoptr(GError) failure = NULL;
    out->before = outdir_load(path, &failure);
    if (!out->before && !g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT)) {
        input_error(error, "%s; remove that file, or choose another --out", failure->message);
        return NULL;
    }
    g_autofree char *results = g_build_filename(state, RESULTS_FILE, NULL);
    out->ended = modified_at(results);
    g_autofree char *feedback = g_build_filename(path, "feedback", NULL);
    g_mkdir(feedback, 0777);
    return g_steal_pointer(&out);
}

void outdir_free(OutDir *out)
{
    if (!out)
        return;
    folder_unlock(out->lock);
    results_free(out->before);
    g_free(out->path);
    g_free(out->cache);
    g_free(out);
}

char *outdir_feedback_path(const char *path, const char *name)
{
    return *name && !strchr(name, '/') ? g_build_filename(path, "feedback", name, NULL) : NULL;
}

/* Where the instructor's own version of a file is kept. */
static char *edited_path(const OutDir *out, const char *name, const char *text, gsize length)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, (gssize)length);
    return g_strdup_printf("%s/edited-%.8s-%s", out->path, hash, name);
}

gboolean outdir_write_feedback(OutDir *out, const char *name, const char *text, GError **error)
{
    g_autofree char *path = outdir_feedback_path(out->path, name);
    gsize length = 0;
    g_autofree char *present = out->before ? file_read(path, G_MAXINT, &length, NULL) : NULL;
    if (g_strcmp0(present, text) == 0)
        return TRUE;
    if (length > 0 && modified_at(path) > out->ended) {
        g_autofree char *copy = edited_path(out, name, present, length);
        g_atomic_int_inc(&out->edited);
        if (!file_replace(copy, present, (gssize)length, error))
            return FALSE;
    }
    g_unlink(path);
    /* Not g_file_set_contents, whose fallocate costs as much as the writing. */
    FILE *file = fopen(path, "wxe");
    const gboolean is_written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && is_written) ||
           input_error(error, "cannot write %s: %s", path, g_strerror(errno));
}

char *outdir_document_path(const char *path, const char *name)
{
    const gboolean is_inside =
        g_str_has_prefix(name, DOCUMENTS_FOLDER "/") && !strstr(name, "/../");
    return is_inside ? g_build_filename(path, name, NULL) : NULL;
}

/* The instructor may have written in the copy, which a regrade must not undo. */
gboolean outdir_write_document(OutDir *out, const char *name, const char *data, gsize length,
                               GError **error)
{
    g_autofree char *path = outdir_document_path(out->path, name);
    gsize size = 0;
    g_autofree char *present = file_read(path, G_MAXINT, &size, NULL);
    if (present && size == length && memcmp(present, data, length) == 0)
        return TRUE;
    g_autofree char *flat = g_strdelimit(g_strdup(name), "/", '-');
    g_autofree char *copy = present ? edited_path(out, flat, present, size) : NULL;
    if (present && modified_at(path) > out->ended) {
        g_atomic_int_inc(&out->edited);
        if (!file_replace(copy, present, (gssize)size, error))
            return FALSE;
    }
    return file_replace(path, data, (gssize)length, error);
}

void finished_free(Finished *finished)
{
    if (!finished)
        return;
    similarity_free(finished->similarity);
    results_free(finished->results);
    g_ptr_array_unref(finished->remarks);
    g_free(finished->folder);
    g_free(finished);
}

/* Keeps a copy of a sheet that the instructor has edited: one that is neither what the last run
 * wrote nor what this run is about to write. */
static gboolean keep_if_edited(const OutDir *out, Finished *finished, const char *name,
                               const char *path, const char *new_hash, GError **error)
{
    gsize length = 0;
    g_autofree char *present = file_read(path, G_MAXINT, &length, NULL);
    g_autofree char *hash =
        present ? g_compute_checksum_for_string(G_CHECKSUM_MD5, present, (gssize)length) : NULL;
    const cJSON *written = out->before ? json_member(out->before->run, "written") : NULL;
    if (!hash || g_strcmp0(hash, json_string(written, name)) == 0 || g_strcmp0(hash, new_hash) == 0)
        return TRUE;
    g_autofree char *copy = edited_path(out, name, present, length);
    list_add(
        finished->remarks,
        "%s had been edited, and is kept as %s. Decisions that should last go in overrides.csv.",
        name, copy);
    return file_replace(copy, present, (gssize)length, error);
}

/* Takes `csv`. With none, an earlier run's file must not stay to be taken for this one's. */
static gboolean write_sheet(const OutDir *out, Finished *finished, const char *name, GString *csv,
                            GError **error)
{
    g_autofree char *path = g_build_filename(out->path, name, NULL);
    g_autofree char *text = csv ? g_string_free(csv, FALSE) : NULL;
    g_autofree char *hash = text ? g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1) : NULL;
    if (!keep_if_edited(out, finished, name, path, hash, error))
        return FALSE;
    if (!text)
        return g_unlink(path) == 0 || errno == ENOENT ||
               input_error(error, "cannot remove the outdated %s", path);
    json_put(json_put_object(finished->results->run, "written"), name, cJSON_CreateString(hash));
    return file_replace(path, text, -1, error);
}

static void remove_stale_feedback(const OutDir *out, const Results *results)
{
    g_autoptr(GHashTable) current = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->records->len; i++)
        g_hash_table_add(current, ((Record *)results->records->pdata[i])->feedback);
    for (guint i = 0; i < out->before->records->len; i++) {
        const Record *old = out->before->records->pdata[i];
        g_autofree char *path = outdir_feedback_path(out->path, old->feedback);
        if (path && !g_hash_table_contains(current, old->feedback) &&
            modified_at(path) <= out->ended)
            g_unlink(path);
    }
}

static gboolean write_all(const OutDir *out, Finished *finished, GError **error)
{
    const Results *results = finished->results;
    cJSON_DeleteItemFromObjectCaseSensitive(results->run, "written");
    GString *upload = gradebook_upload(results);
    finished->has_upload = upload != NULL;
    char *replaced = upload ? gradebook_replaced(results) : NULL;
    if (replaced)
        g_ptr_array_add(finished->remarks, replaced);
    if (out->edited > 0)
        list_add(finished->remarks,
                 "Feedback files and documents that had been edited (%d) are kept as %s/edited-*. "
                 "A note in "
                 "overrides.csv lasts.",
                 out->edited, out->path);
    if (!write_sheet(out, finished, "upload.csv", upload, error) ||
        !write_sheet(out, finished, "grades.csv", gradebook_grades(results), error) ||
        !write_sheet(out, finished, "notes.csv", gradebook_notes(results), error))
        return FALSE;
    if (out->before) {
        remove_stale_feedback(out, results);
        if (!write_sheet(out, finished, "changes.csv",
                         gradebook_changes(out->before, results, &finished->changes), error))
            return FALSE;
    }
    g_autofree char *report = g_build_filename(out->path, "report.html", NULL);
    g_autofree char *html = html_report(results, finished->similarity);
    return file_replace(report, html, -1, error);
}

Finished *outdir_finish(const OutDir *out, Results *results, GError **error)
{
    g_autoptr(Finished) finished = g_new0(Finished, 1);
    finished->results = results;
    finished->folder = g_strdup(out->path);
    finished->is_regrade = out->before != NULL;
    finished->remarks = list_new();
    if (json_number(results->run, "shards", 1) == 1) {
        finished->similarity = similarity_find(results);
        g_ptr_array_extend_and_steal(finished->remarks,
                                     g_ptr_array_ref(finished->similarity->remarks));
    }
    g_autofree char *file = g_build_filename(out->path, STATE_FOLDER, RESULTS_FILE, NULL);
    return write_all(out, finished, error) && results_save(results, file, error)
               ? g_steal_pointer(&finished)
               : NULL;
}
