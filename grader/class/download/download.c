#include "grader/class/download/download.h"

#include "base/error.h"
#include "base/list.h"
#include "grader/class/download/answer_set.h"
#include "grader/class/download/answer_sheet.h"
#include "workspace/answers.h"

#include <string.h>

/* ---- Splitting a tree into uploads ---- */

typedef struct {
    Spool *spool;
    GPtrArray *uploads;
    GHashTable *lms_named; /* "system uploader person attempt" -> Upload */
} Finder;

/* What lies at and below a node. */
typedef struct {
    const Node *answers; /* the first */
    gboolean many;       /* answers of more than one student */
    gboolean work;       /* a kernel, or something that could not be read */
} Contents;

static void upload_free(Upload *upload)
{
    g_ptr_array_unref(upload->files);
    g_free(upload->source);
    g_free(upload->uploader);
    g_free(upload->person);
    g_free(upload);
}

const char *upload_stated_id(const Upload *upload)
{
    for (guint i = 0; i < upload->files->len; i++) {
        const Node *file = upload->files->pdata[i];
        if (file->student)
            return file->student;
    }
    return NULL;
}

char *node_stem(const Node *node)
{
    g_autofree char *stem =
        g_strndup(node->name, strlen(node->name) - name_archive_suffix(node->name));
    return student_id_fold(stem);
}

static void survey(const Node *node, Contents *contents)
{
    const Node *first = contents->answers;
    if (node->kind == NODE_ANSWERS && !first)
        contents->answers = node;
    else if (node->kind == NODE_ANSWERS)
        contents->many |= !node->student || g_strcmp0(node->student, first->student) != 0;
    contents->work |= node->kind == NODE_KERNEL || node->problem;
    for (guint i = 0; node->children && i < node->children->len && !contents->many; i++)
        survey(node->children->pdata[i], contents);
}

static Contents contents_of(const Node *node)
{
    Contents contents = { 0 };
    survey(node, &contents);
    return contents;
}

static void add_files(Upload *upload, Node *node)
{
    if (!node->children || node->problem)
        g_ptr_array_add(upload->files, node);
    for (guint i = 0; node->children && i < node->children->len; i++)
        add_files(upload, node->children->pdata[i]);
}

static Upload *upload_new(Finder *finder, const Node *top)
{
    Upload *upload = g_new0(Upload, 1);
    upload->top = top;
    upload->source = node_path(top);
    upload->files = g_ptr_array_new();
    for (Node *above = top->parent; above; above = above->parent)
        if (above->problem) /* an archive that broke off may have held more of this upload */
            g_ptr_array_add(upload->files, above);
    g_ptr_array_add(finder->uploads, upload);
    return upload;
}

/* A receipt starts "Name: Ada Lovelace (ada)", in the course's language. */
static void read_receipt(Upload *upload, Spool *spool, Node *receipt)
{
    g_autofree char *text = spool_get(spool, receipt->blob);
    if (strstr(text, "\nSubmission Field:") && !strstr(text, "There is no student submission text"))
        receipt->kind = NODE_OTHER; /* it holds what the student typed into Blackboard's form */
    text[strcspn(text, "\n")] = '\0';
    char *name = strchr(text, ':'), *open = strrchr(text, '('), *close = strrchr(text, ')');
    if (!name || !open || !close || open < name || close < open)
        return;
    *open = *close = '\0';
    g_autofree char *ending = g_strconcat("_", open + 1, NULL);
    if (!g_str_has_suffix(upload->lms_name->uploader, ending))
        return;
    g_free(upload->uploader);
    upload->uploader = student_id_fold(open + 1);
    g_free(upload->person);
    upload->person = g_utf8_make_valid(g_strstrip(name + 1), -1);
}

static void add_lms_named(Finder *finder, Node *node)
{
    const LmsName *lms_name = node->lms_name;
    g_autofree char *key = g_strdup_printf("%d %s %s %s", lms_name->lms, lms_name->uploader,
                                           lms_name->person ? lms_name->person : "",
                                           lms_name->attempt ? lms_name->attempt : "");
    Upload *upload = g_hash_table_lookup(finder->lms_named, key);
    if (!upload) {
        upload = upload_new(finder, node);
        upload->lms_name = lms_name;
        upload->uploader = student_id_fold(lms_name->uploader);
        upload->person = g_strdup(lms_name->person);
        g_hash_table_insert(finder->lms_named, g_steal_pointer(&key), upload);
    }
    if (lms_name->late)
        upload->lms_name = lms_name;
    add_files(upload, node);
    if (node->kind == NODE_RECEIPT && !node->problem)
        read_receipt(upload, finder->spool, node);
}

/* A file or generic folder that belongs to the folder it is in. */
static gboolean is_loose(const Node *node)
{
    return !node->children || (name_is_generic(node->name) && !contents_of(node).answers);
}

/* What lies directly in a folder. */
typedef struct {
    gboolean lms_named;    /* work that a learning-management system named */
    gboolean answers;      /* an answers file */
    gboolean loose;        /* any loose file */
    gboolean loose_work;   /* a loose kernel or problem */
    gboolean empty_folder; /* a folder with neither answers nor work */
    gboolean other_work;   /* a folder with work and no answers: perhaps another student's */
} Children;

static Children children_of(const Node *folder)
{
    Children found = { 0 };
    for (guint i = 0; i < folder->children->len; i++) {
        const Node *child = folder->children->pdata[i];
        const Contents contents = contents_of(child);
        if (child->lms_name && (contents.answers || contents.work || child->kind == NODE_RECEIPT)) {
            found.lms_named = TRUE;
        } else if (is_loose(child)) {
            found.loose = TRUE;
            found.answers |= contents.answers != NULL;
            found.loose_work |= contents.work;
        } else if (!contents.answers) {
            *(contents.work ? &found.other_work : &found.empty_folder) = TRUE;
        }
    }
    return found;
}

/* Whether the folder is one student's work. In doubt the answer is no: a piece that is split off
 * without an id goes to review, whereas joining two students would give one the other's marks.
 * `outermost` says that the folder is the path given to `grade`, or the only thing in it. */
static gboolean is_one_students(const Node *folder, const Contents *contents,
                                const Children *children, gboolean outermost)
{
    if (contents->many || (children->lms_named && !children->answers))
        return FALSE;
    if (!contents->answers)
        return !outermost && (children->loose || folder->is_archive || folder->problem ||
                              folder->children->len == 0);
    g_autofree char *stem = node_stem(folder);
    const char *student = contents->answers->student;
    if (children->answers || (stem && student && name_mentions(stem, student)))
        return TRUE;
    if (children->other_work || (outermost && (children->empty_folder || !folder->is_archive)))
        return FALSE;
    return folder->is_archive || children->loose_work;
}

/* The one upload from `first` on whose id is in the name of `file`: ada's, for ada_gemm.cu. */
static Upload *named_in(const Finder *finder, guint first, const Node *file)
{
    g_autofree char *name = student_id_fold(file->name);
    Upload *found = NULL;
    for (guint i = first; name && i < finder->uploads->len; i++) {
        Upload *upload = finder->uploads->pdata[i];
        const char *stated_id =
            upload->top->parent == file->parent ? upload_stated_id(upload) : NULL;
        if (!stated_id || upload->lms_name || !name_mentions(name, stated_id))
            continue;
        if (found)
            return NULL;
        found = upload;
    }
    return found;
}

/* Gives each file that lies between several students' work to the student whose id is in its name.
 * The other kernels make an upload of their own, which goes to review. Any other file goes to
 * `sole`, the folder's only student, or is a stray if that is NULL. */
static void place_loose(Finder *finder, const Node *folder, guint first, Upload *sole,
                        const GPtrArray *loose)
{
    Upload *apart = NULL;
    for (guint i = 0; i < loose->len; i++) {
        Node *node = loose->pdata[i];
        Upload *owner = named_in(finder, first, node);
        if (!owner && contents_of(node).work)
            owner = apart = apart ? apart : upload_new(finder, folder);
        owner = owner ? owner : sole;
        if (!owner) {
            owner = upload_new(finder, node);
            owner->is_stray = TRUE;
        }
        add_files(owner, node);
    }
}

static void find_in(Finder *finder, Node *folder, gboolean outermost);

static void split(Finder *finder, Node *folder, const Contents *contents, gboolean lms_named,
                  gboolean outermost)
{
    const gboolean is_class = outermost || contents->many || !contents->answers;
    const guint first = finder->uploads->len;
    g_autoptr(GPtrArray) loose = g_ptr_array_new();
    for (guint i = 0; i < folder->children->len; i++) {
        Node *child = folder->children->pdata[i];
        const Contents inside = contents_of(child);
        if (child->lms_name && (lms_named || outermost)) {
            add_lms_named(finder, child);
        } else if (child->kind == NODE_ANSWERS || (child->problem && !child->children)) {
            add_files(upload_new(finder, child), child);
        } else if (is_loose(child) || !(is_class || inside.answers || inside.work)) {
            g_ptr_array_add(loose, child);
        } else {
            const gboolean wraps =
                folder->children->len == 1 && (inside.answers || !children_of(child).loose);
            find_in(finder, child, outermost && wraps && !child->problem);
        }
    }
    const gboolean has_sole = !is_class && finder->uploads->len == first + 1;
    place_loose(finder, folder, first, has_sole ? finder->uploads->pdata[first] : NULL, loose);
}

static void find_in(Finder *finder, Node *folder, gboolean outermost)
{
    const Contents contents = contents_of(folder);
    const Children children = children_of(folder);
    if (is_one_students(folder, &contents, &children, outermost))
        add_files(upload_new(finder, folder), folder);
    else
        split(finder, folder, &contents, children.lms_named, outermost);
}

static void find_under_root(Finder *finder, Node *root, gboolean alone)
{
    if (root->is_sheet) {
        for (guint i = 0; i < root->children->len; i++)
            add_files(upload_new(finder, root->children->pdata[i]), root->children->pdata[i]);
    } else if (root->lms_name && !contents_of(root).many &&
               !(alone && root->children && children_of(root).lms_named)) {
        add_lms_named(finder, root);
    } else if (!root->children) {
        add_files(upload_new(finder, root), root);
    } else {
        find_in(finder, root, alone || contents_of(root).many);
    }
}

/* Appends an Upload to `uploads` for each uploader (and Blackboard attempt) under `roots`. The
 * answers files must have been read. */
static void uploads_find(const GPtrArray *roots, Spool *spool, GPtrArray *uploads)
{
    g_autoptr(GHashTable) lms_named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = { spool, uploads, lms_named };
    for (guint i = 0; i < roots->len; i++)
        find_under_root(&finder, roots->pdata[i], roots->len == 1);
}

void uploads_take_whole(Node *root, GPtrArray *uploads)
{
    Finder finder = { .uploads = uploads };
    add_files(upload_new(&finder, root), root);
}

/* ---- Reading the download ---- */

void download_free(Download *download)
{
    if (!download)
        return;
    g_ptr_array_unref(download->uploads);
    g_ptr_array_unref(download->roots);
    g_ptr_array_unref(download->remarks);
    spool_free(download->spool);
    g_free(download);
}

/* Someone who writes the file by hand leaves the quotation marks off a number. */
static void quote_numbers(cJSON *answers)
{
    cJSON *exercise = NULL;
    cJSON_ArrayForEach (exercise, json_member(answers, "answers")) {
        for (cJSON *part = cJSON_IsObject(exercise) ? exercise->child : NULL, *next; part;
             part = next) {
            next = part->next;
            if (!cJSON_IsNumber(part))
                continue;
            g_autofree char *text = g_strdup_printf("%.15g", part->valuedouble);
            cJSON *quoted = cJSON_CreateString(text);
            quoted->string = g_steal_pointer(&part->string);
            cJSON_ReplaceItemViaPointer(exercise, part, quoted);
        }
    }
}

typedef struct {
    const Download *download;
    GPtrArray *nodes;
} DownloadReading;

static gboolean read_student(guint index, guint thread, gpointer data, GError **error)
{
    (void)thread, (void)error;
    const DownloadReading *reading = data;
    Node *node = reading->nodes->pdata[index];
    if (node->kind != NODE_ANSWERS || (node->problem && !node->is_sheet))
        return TRUE;
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = spool_get(reading->download->spool, node->blob);
    g_autoptr(cJSON) answers = json_parse("answers.json", text, node->blob.length, &problem);
    quote_numbers(answers);
    node->student = student_id_fold(json_string(answers, "student"));
    node->assignment = g_strdup(json_string(answers, "assignment"));
    if (node->student && strlen(node->student) > MAX_STUDENT_ID_BYTES) {
        g_clear_pointer(&node->student, g_free);
        node_refuse(node, "has a student id of more than %d bytes", MAX_STUDENT_ID_BYTES);
    }
    if (!answers || !answers_check(answers, "the file", reading->download->course_id, &problem))
        node_refuse(node, "cannot be used (%s)", problem->message);
    else if (!json_member(answers, "answers"))
        node_refuse(node, "has no \"answers\" key");
    else if (!json_member(answers, "answers")->child &&
             cJSON_GetArraySize(json_member(answers, "earlier")) > 0)
        node_refuse(node, "has answers only under an earlier student id");
    g_autoptr(GString) packed = node->problem ? NULL : answer_set_pack(answers);
    if (packed)
        node->packed = spool_put(reading->download->spool, packed->str, packed->len);
    return TRUE;
}

static GPtrArray *lab_ids(Course *course, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < course->n_items; i++) {
        const Item *item = course_item(course, course->item_ids[i], error);
        if (!item)
            return NULL;
        if (item->lab)
            g_ptr_array_add(ids, (gpointer)item->id);
    }
    g_ptr_array_add(ids, NULL);
    return g_steal_pointer(&ids);
}

static gboolean read_paths(Download *download, Course *course, const char *const *paths,
                           GHashTable *users, const char *const *documents, GError **error)
{
    g_autoptr(GPtrArray) labs = lab_ids(course, error);
    if (!labs)
        return FALSE;
    const TreeReader reader = { download->spool, (const char *const *)labs->pdata, users,
                                documents };
    for (const char *const *path = paths; *path; path++) {
        Node *root = sheet_is_named(*path)
                         ? sheet_read(course, download->spool, *path, download->remarks, error)
                         : tree_read(&reader, *path, error);
        if (!root)
            return FALSE;
        g_ptr_array_add(download->roots, root);
        if (root->problem && !paths[1])
            return input_error(error, "%s %s%s", *path, root->problem,
                               root->is_archive && root->children->len > 1
                                   ? ". If it is a whole class's, unpack it and grade the folder"
                                   : "");
    }
    return TRUE;
}

Download *download_read(Course *course, const char *const *paths, GHashTable *users,
                        const char *const *documents, guint jobs, GError **error)
{
    g_autoptr(Download) download = g_new0(Download, 1);
    download->roots = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    download->uploads = g_ptr_array_new_with_free_func((GDestroyNotify)upload_free);
    download->remarks = list_new();
    download->course_id = course->id;
    download->spool = spool_new(error);
    if (!download->spool || !read_paths(download, course, paths, users, documents, error))
        return NULL;

    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (guint i = 0; i < download->roots->len; i++)
        node_collect(download->roots->pdata[i], nodes);
    DownloadReading reading = { download, nodes };
    parallel_for(nodes->len, jobs, read_student, &reading, NULL);
    uploads_find(download->roots, download->spool, download->uploads);
    return spool_check(download->spool, error) ? g_steal_pointer(&download) : NULL;
}
