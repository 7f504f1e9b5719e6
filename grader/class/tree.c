#include "grader/class/tree.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "grader/class/unpack.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20, MAX_FOLDER_DEPTH = 64 };

Node *node_new(Node *parent, NodeKind kind, const char *name)
{
    Node *node = g_new0(Node, 1);
    node->kind = kind;
    node->name = g_utf8_make_valid(name, -1);
    node->parent = parent;
    if (kind == NODE_FOLDER) {
        node->children = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
        node->stamp = stamp_read(node->name, TRUE);
    }
    if (parent)
        g_ptr_array_add(parent->children, node);
    return node;
}

void node_free(Node *node)
{
    if (!node)
        return;
    g_clear_pointer(&node->children, g_ptr_array_unref);
    stamp_free(node->stamp);
    g_free(node->name);
    g_free(node->problem);
    g_free(node->student);
    g_free(node->assignment);
    g_free(node);
}

char *node_path(const Node *node)
{
    GString *path = g_string_new(node->name);
    for (node = node->parent; node; node = node->parent)
        g_string_prepend(g_string_prepend_c(path, '/'), node->name);
    return g_string_free(path, FALSE);
}

void node_collect(Node *node, GPtrArray *nodes)
{
    g_ptr_array_add(nodes, node);
    for (guint i = 0; node->children && i < node->children->len; i++)
        node_collect(node->children->pdata[i], nodes);
}

void node_refuse(Node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!node->problem)
        node->problem = g_strdup_vprintf(format, args);
    va_end(args);
}

Node *tree_add_file(const TreeReader *reader, Node *parent, const char *name)
{
    Node *file = node_new(parent, NODE_OTHER, name);
    file->stamp = stamp_read(file->name, FALSE);
    const char *own_name = file->stamp ? file->stamp->own_name : file->name;
    if (!name_archive_suffix(own_name))
        file->meaning = name_meaning(own_name, reader->labs);
    if (name_archive_suffix(own_name)) {
        file->kind = NODE_FOLDER;
        file->is_archive = TRUE;
        file->children = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    } else if (file->stamp && file->stamp->attempt && !*own_name) {
        file->kind = NODE_RECEIPT;
    } else if (file->meaning.kind != NAME_OTHER && file->meaning.kind != NAME_UNREAD) {
        file->kind = file->meaning.kind == NAME_KERNEL ? NODE_KERNEL : NODE_ANSWERS;
    }
    return file;
}

gsize tree_size_limit(const Node *file)
{
    return file->kind == NODE_OTHER ? 0 : MAX_FILE_BYTES;
}

void tree_refuse_size(Node *file)
{
    if (file->meaning.kind == NAME_JSON || file->kind == NODE_RECEIPT)
        file->kind = NODE_OTHER;
    else
        node_refuse(file, "is larger than the limit of %d MiB", MAX_FILE_BYTES >> 20);
}

void tree_keep(const TreeReader *reader, Node *file, const char *data, gsize length)
{
    gboolean had_nul = FALSE;
    g_autofree char *text = text_decode(data, length, &had_nul);
    if (file->meaning.kind == NAME_JSON &&
        !(strstr(text, "\"answers\"") && strstr(text, "\"student\"")))
        file->kind = NODE_OTHER;
    else if (had_nul)
        node_refuse(file, "is not a text file");
    else
        file->blob = spool_put(reader->spool, text, strlen(text));
}

static void read_file(const TreeReader *reader, Node *file, const char *path, goffset size)
{
    if (file->is_archive) {
        unpack_file(reader, file, path, size);
    } else if (tree_size_limit(file) && (gsize)size > tree_size_limit(file)) {
        tree_refuse_size(file);
    } else if (tree_size_limit(file)) {
        gsize length = 0;
        g_autofree char *data = file_read(path, tree_size_limit(file), &length, NULL);
        if (data)
            tree_keep(reader, file, data, length);
        else
            node_refuse(file, "cannot be read: %s", g_strerror(errno));
    }
}

static Node *read_path(const TreeReader *reader, Node *parent, const char *path,
                       const GStatBuf *info, guint depth);

static void read_folder(const TreeReader *reader, Node *folder, const char *path, guint depth)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    if (!dir || depth > MAX_FOLDER_DEPTH) {
        node_refuse(folder, "cannot be read: %s",
                    dir ? "it is nested too deep" : g_strerror(errno));
        return;
    }
    for (const char *name; (name = g_dir_read_name(dir));) {
        if (name_is_clutter(name))
            continue;
        g_autofree char *child = g_build_filename(path, name, NULL);
        g_autofree char *state = g_build_filename(child, STATE_FOLDER, ".lock", NULL);
        GStatBuf info = { 0 };
        g_lstat(child, &info);
        if (!S_ISDIR(info.st_mode) || !g_file_test(state, G_FILE_TEST_EXISTS))
            read_path(reader, folder, child, &info, depth + 1);
    }
}

/* A link could lead to anyone's files, so it is never followed. */
static void refuse_link(Node *file, const char *path)
{
    if (file->kind != NODE_OTHER || g_file_test(path, G_FILE_TEST_IS_DIR))
        node_refuse(file, "is a link or a special file, and was not followed");
}

static Node *read_path(const TreeReader *reader, Node *parent, const char *path,
                       const GStatBuf *info, guint depth)
{
    g_autofree char *name = g_path_get_basename(path);
    Node *node = S_ISDIR(info->st_mode) ? node_new(parent, NODE_FOLDER, name)
                                        : tree_add_file(reader, parent, name);
    if (S_ISDIR(info->st_mode))
        read_folder(reader, node, path, depth);
    else if (S_ISREG(info->st_mode))
        read_file(reader, node, path, info->st_size);
    else
        refuse_link(node, path);
    return node;
}

static int compare_nodes(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Node *const *)a)->name, (*(Node *const *)b)->name);
}

static void sort_tree(Node *node)
{
    if (!node->children)
        return;
    g_ptr_array_sort(node->children, compare_nodes);
    for (guint i = 0; i < node->children->len; i++)
        sort_tree(node->children->pdata[i]);
}

Node *tree_read(const TreeReader *reader, const char *path, GError **error)
{
    GStatBuf info;
    if (g_stat(path, &info) != 0) {
        input_error(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(Node) root = read_path(reader, NULL, absolute, &info, 0);
    sort_tree(root);
    return spool_check(reader->spool, error) ? g_steal_pointer(&root) : NULL;
}
