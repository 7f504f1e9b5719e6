#include "grader/class/upload.h"

#include "workspace/answers.h"

#include <string.h>

typedef struct {
    Spool *spool;
    GPtrArray *uploads;
    GHashTable *stamped; /* "system uploader person attempt" -> Upload */
} Finder;

/* What lies at and below a node. */
typedef struct {
    const Node *answers; /* the first */
    gboolean many;       /* answers of more than one student */
    gboolean work;       /* a kernel, or something that could not be read */
} Contents;

void upload_free(Upload *upload)
{
    g_ptr_array_unref(upload->files);
    g_free(upload->source);
    g_free(upload->uploader);
    g_free(upload->person);
    g_free(upload);
}

const char *upload_claim(const Upload *upload)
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
static void read_receipt(Upload *upload, Spool *spool, const Node *receipt)
{
    g_autofree char *text = spool_get(spool, receipt->blob);
    text[strcspn(text, "\r\n")] = '\0';
    char *name = strchr(text, ':'), *open = strrchr(text, '('), *close = strrchr(text, ')');
    if (!name || !open || !close || open < name || close < open)
        return;
    *open = *close = '\0';
    g_autofree char *ending = g_strconcat("_", open + 1, NULL);
    if (!g_str_has_suffix(upload->stamp->uploader, ending))
        return;
    g_free(upload->uploader);
    upload->uploader = student_id_fold(open + 1);
    g_free(upload->person);
    upload->person = g_utf8_make_valid(g_strstrip(name + 1), -1);
}

static void add_stamped(Finder *finder, Node *node)
{
    const Stamp *stamp = node->stamp;
    g_autofree char *key =
        g_strdup_printf("%d %s %s %s", stamp->system, stamp->uploader,
                        stamp->person ? stamp->person : "", stamp->attempt ? stamp->attempt : "");
    Upload *upload = g_hash_table_lookup(finder->stamped, key);
    if (!upload) {
        upload = upload_new(finder, node);
        upload->stamp = stamp;
        upload->uploader = student_id_fold(stamp->uploader);
        upload->person = g_strdup(stamp->person);
        g_hash_table_insert(finder->stamped, g_steal_pointer(&key), upload);
    }
    if (stamp->late)
        upload->stamp = stamp;
    add_files(upload, node);
    if (node->kind == NODE_RECEIPT && !node->problem)
        read_receipt(upload, finder->spool, node);
}

/* A file or generic folder that belongs to the folder it is in. */
static gboolean is_loose(const Node *node)
{
    return !node->children || (name_is_generic(node->name) && !contents_of(node).answers);
}

/* A look at a folder's own children. */
typedef struct {
    gboolean stamped;     /* work that a system named */
    gboolean answers;     /* an answers file */
    gboolean loose;       /* any loose file */
    gboolean loose_work;  /* a loose kernel or problem */
    gboolean idle_folder; /* a folder with neither answers nor work */
    gboolean stranger;    /* a folder with work and no answers: perhaps another student's */
} Children;

static Children children_of(const Node *folder)
{
    Children found = { 0 };
    for (guint i = 0; i < folder->children->len; i++) {
        const Node *child = folder->children->pdata[i];
        const Contents contents = contents_of(child);
        if (child->stamp && (contents.answers || contents.work || child->kind == NODE_RECEIPT)) {
            found.stamped = TRUE;
        } else if (is_loose(child)) {
            found.loose = TRUE;
            found.answers |= contents.answers != NULL;
            found.loose_work |= contents.work;
        } else if (!contents.answers) {
            *(contents.work ? &found.stranger : &found.idle_folder) = TRUE;
        }
    }
    return found;
}

/* Errs towards splitting: a part without an id is listed for review, whereas joining two students
 * would give one the other's marks. `outermost` is the path given, or all that is in it. */
static gboolean is_one_students(const Node *folder, const Contents *contents,
                                const Children *children, gboolean outermost)
{
    if (contents->many || (children->stamped && !children->answers))
        return FALSE;
    if (!contents->answers)
        return !outermost && (children->loose || folder->is_archive || folder->problem ||
                              folder->children->len == 0);
    g_autofree char *stem = node_stem(folder);
    const char *student = contents->answers->student;
    if (children->answers || (stem && student && name_mentions(stem, student)))
        return TRUE;
    if (children->stranger || (outermost && (children->idle_folder || !folder->is_archive)))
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
        const char *claim = upload->top->parent == file->parent ? upload_claim(upload) : NULL;
        if (!claim || upload->stamp || !name_mentions(name, claim))
            continue;
        if (found)
            return NULL;
        found = upload;
    }
    return found;
}

/* Kernels that lie between several students' work, and bear no one's id, make an upload apart. */
static void place_loose(Finder *finder, const Node *folder, guint first, const GPtrArray *loose)
{
    Upload *apart = NULL;
    for (guint i = 0; i < loose->len; i++) {
        Upload *owner = named_in(finder, first, loose->pdata[i]);
        if (!owner && !apart)
            apart = upload_new(finder, folder);
        add_files(owner ? owner : apart, loose->pdata[i]);
    }
}

static void find_in(Finder *finder, Node *folder, gboolean outermost);

static void split(Finder *finder, Node *folder, const Contents *contents, gboolean stamped,
                  gboolean outermost)
{
    const gboolean is_class = outermost || contents->many || !contents->answers;
    const guint first = finder->uploads->len;
    g_autoptr(GPtrArray) loose = g_ptr_array_new();
    for (guint i = 0; i < folder->children->len; i++) {
        Node *child = folder->children->pdata[i];
        const Contents inside = contents_of(child);
        if (child->stamp && (stamped || outermost)) {
            add_stamped(finder, child);
        } else if (child->kind == NODE_ANSWERS || (child->problem && !child->children)) {
            add_files(upload_new(finder, child), child);
        } else if (is_loose(child) && inside.work) {
            g_ptr_array_add(loose, child);
        } else if (!is_loose(child) && (is_class || inside.answers || inside.work)) {
            const gboolean wraps =
                folder->children->len == 1 && (inside.answers || !children_of(child).loose);
            find_in(finder, child, outermost && wraps && !child->problem);
        }
    }
    place_loose(finder, folder, first, loose);
}

static void find_in(Finder *finder, Node *folder, gboolean outermost)
{
    const Contents contents = contents_of(folder);
    const Children children = children_of(folder);
    if (is_one_students(folder, &contents, &children, outermost))
        add_files(upload_new(finder, folder), folder);
    else
        split(finder, folder, &contents, children.stamped, outermost);
}

static void find_under_root(Finder *finder, Node *root, gboolean alone)
{
    if (root->is_sheet) {
        for (guint i = 0; i < root->children->len; i++)
            add_files(upload_new(finder, root->children->pdata[i]), root->children->pdata[i]);
    } else if (root->stamp && !contents_of(root).many &&
               !(alone && root->children && children_of(root).stamped)) {
        add_stamped(finder, root);
    } else if (!root->children) {
        add_files(upload_new(finder, root), root);
    } else {
        find_in(finder, root, alone || contents_of(root).many);
    }
}

void uploads_find(const GPtrArray *roots, Spool *spool, GPtrArray *uploads)
{
    g_autoptr(GHashTable) stamped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = { spool, uploads, stamped };
    for (guint i = 0; i < roots->len; i++)
        find_under_root(&finder, roots->pdata[i], roots->len == 1);
}

void uploads_take_whole(Node *root, GPtrArray *uploads)
{
    Finder finder = { .uploads = uploads };
    add_files(upload_new(&finder, root), root);
}
