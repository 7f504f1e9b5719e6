#include "grader/class/download/tree.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "workspace/submit.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <locale.h>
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
        node->lms_name = lms_name_read(node->name, TRUE, NULL);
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
    lms_name_free(node->lms_name);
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

const char *node_own_name(const Node *node)
{
    return node->lms_name ? node->lms_name->own_name : node->name;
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

/* Adds a file of the kind that its name suggests. An archive counts as a folder. */
static Node *tree_add_file(const TreeReader *reader, Node *parent, const char *name)
{
    Node *file = node_new(parent, NODE_OTHER, name);
    file->lms_name = lms_name_read(file->name, FALSE, reader->users);
    const char *own_name = node_own_name(file);
    if (!name_archive_suffix(own_name))
        file->meaning = name_meaning(own_name, reader->labs);
    if (name_archive_suffix(own_name)) {
        file->kind = NODE_FOLDER;
        file->is_archive = TRUE;
        file->children = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    } else if (file->lms_name && file->lms_name->attempt && !*own_name) {
        file->kind = NODE_RECEIPT;
    } else if (file->meaning.kind == NAME_KERNEL) {
        file->kind = NODE_KERNEL;
    } else if (file->meaning.kind == NAME_ANSWERS || file->meaning.kind == NAME_JSON) {
        file->kind = NODE_ANSWERS;
    }
    return file;
}

/* What a learning-management system has named is a student's upload, whatever it is called. */
static gboolean is_backup(const char *name)
{
    g_autofree char *valid = name_is_backup(name) ? g_utf8_make_valid(name, -1) : NULL;
    g_autoptr(LmsName) lms_name = valid ? lms_name_read(valid, FALSE, NULL) : NULL;
    return valid && !lms_name;
}

/* A backup is never marked, but a kernel that exists only as one must not be overlooked. `path`
 * leads from `folder` to the file, and becomes its name. */
static void add_backup(const TreeReader *reader, Node *folder, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const NameMeaning meaning = name_meaning(name, reader->labs);
    if (meaning.kind == NAME_KERNEL || name_archive_suffix(name) ||
        (meaning.kind == NAME_UNREAD && meaning.lab))
        node_new(folder, NODE_OTHER, path)->meaning =
            (NameMeaning){ NAME_BACKUP, meaning.lab, FALSE };
}

static gboolean is_document(const TreeReader *reader, const Node *file)
{
    for (const char *const *wanted = reader->documents; file->kind == NODE_OTHER && *wanted;
         wanted++)
        if (name_suits_document(node_own_name(file), *wanted))
            return TRUE;
    return FALSE;
}

/* How many bytes the file may have, or 0 if its contents are not read. */
static gsize tree_size_limit(const TreeReader *reader, const Node *file)
{
    if (is_document(reader, file))
        return MAX_DOCUMENT_BYTES;
    return file->kind == NODE_OTHER && !name_may_hold_code(file->name) ? 0 : MAX_FILE_BYTES;
}

static void tree_refuse_size(Node *file)
{
    if (file->meaning.kind == NAME_JSON || file->kind == NODE_RECEIPT)
        file->kind = NODE_OTHER;
    else if (file->kind != NODE_OTHER)
        node_refuse(file, "is larger than the limit of %d MiB", MAX_FILE_BYTES >> 20);
}

/* What a file that is named as a kernel holds in place of source code, or NULL. */
static const char *other_form(const char *text, gboolean had_nul)
{
    static const struct {
        const char *start, *form;
    } forms[] = {
        { "%PDF-", "a PDF" },
        { "{\\rtf", "a rich-text document" },
        { "{", "a notebook or other JSON" },
        { "<", "a web page or other markup" },
        { "version https://git-lfs", "a Git LFS pointer" },
    };
    text += strspn(text, " \t\n");
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_str_has_prefix(text, forms[i].start))
            return forms[i].form;
    return !*text ? "empty" : had_nul ? "not a text file" : NULL;
}

/* Keeps a file's text in the spool. One that is not what its name says becomes NODE_OTHER. */
static void tree_keep(const TreeReader *reader, Node *file, const char *data, gsize length)
{
    file->has_document = length > 0 && is_document(reader, file);
    if (file->has_document)
        file->document = spool_put(reader->spool, data, length);
    if (file->kind == NODE_OTHER && (!name_may_hold_code(file->name) || length > MAX_FILE_BYTES))
        return;
    gboolean had_nul = FALSE;
    g_autofree char *text = text_decode(data, length, &had_nul);
    file->form = file->kind == NODE_KERNEL ? other_form(text, had_nul) : NULL;
    if (file->form) {
        file->kind = NODE_OTHER;
        file->meaning.kind = NAME_UNREAD;
    } else if (file->meaning.kind == NAME_JSON &&
               !(strstr(text, "\"answers\"") && strstr(text, "\"student\""))) {
        file->kind = NODE_OTHER;
    } else if (had_nul && file->kind != NODE_OTHER) {
        node_refuse(file, "is not a text file");
    } else {
        file->blob = spool_put(reader->spool, text, strlen(text));
        file->has_text = TRUE;
    }
}

/* ---- Archives, within the limits that docs/formats.md states ---- */

enum {
    MAX_ENTRY_BYTES = 64 << 20,
    BASE_ALLOWANCE = 64 << 20, /* an archive may unpack to this, plus MAX_RATIO times its size */
    MAX_RATIO = 100,
    ENTRY_COST = 2 << 10, /* what an entry counts for beyond its bytes */
    CLASS_SHARE = 16,     /* an outermost archive pays for this fraction of those inside it */
    MAX_NESTING = 5,
    MAX_PATH_PARTS = 64,
    CHUNK_BYTES = 16 << 10,
};

typedef struct {
    const TreeReader *reader;
    Node *root;
    guint nesting;
    gint64 allowance, spent;
    struct archive *archive;
    GHashTable *folders; /* path within the archive -> Node */
    GHashTable *excess;  /* uploader -> what their archives took beyond MAX_RATIO */
} Unpacking;

static gint64 unpack_memory(const Unpacking *outer, Node *root, const GString *bytes);

static const char *failure(struct archive *archive)
{
    const char *text = archive_error_string(archive);
    return text ? text : "it is damaged";
}

/* The entry's bytes; or NULL, having refused the file. */
static GString *read_entry(Unpacking *unpacking, Node *file, gsize limit)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    la_ssize_t count = 0;
    do {
        char chunk[CHUNK_BYTES];
        count = archive_read_data(unpacking->archive, chunk, sizeof chunk);
        g_string_append_len(bytes, chunk, MAX(count, 0));
    } while (count > 0 && bytes->len <= limit);
    unpacking->spent += (gint64)bytes->len;
    if (count < 0)
        node_refuse(file, "cannot be unpacked: %s", failure(unpacking->archive));
    else if (bytes->len <= limit)
        return g_steal_pointer(&bytes);
    else if (file->is_archive)
        node_refuse(file, "unpacks to more than the limit of %d MiB", MAX_ENTRY_BYTES >> 20);
    else
        tree_refuse_size(file);
    return NULL;
}

/* The system's id for whoever handed in a file of the outermost archive, or NULL. */
static char *uploader_of(const Unpacking *unpacking, const Node *file)
{
    char *uploader = NULL;
    for (; unpacking->nesting == 1 && file != unpacking->root; file = file->parent)
        uploader = file->lms_name ? file->lms_name->uploader : uploader;
    return uploader;
}

/* One uploader's archives share an allowance, or many small ones would use up the class's. */
static void take_archive(Unpacking *unpacking, Node *file, const GString *bytes)
{
    char *uploader = uploader_of(unpacking, file);
    const gsize excess =
        uploader ? GPOINTER_TO_SIZE(g_hash_table_lookup(unpacking->excess, uploader)) : 0;
    if (excess >= BASE_ALLOWANCE) {
        node_refuse(file, "was not unpacked, as its uploader's other archives reached the limit");
        return;
    }
    const gint64 spent = unpack_memory(unpacking, file, bytes);
    const gint64 added = spent - MAX_RATIO * (gint64)bytes->len;
    if (uploader && added > 0)
        g_hash_table_insert(unpacking->excess, uploader, GSIZE_TO_POINTER(excess + (gsize)added));
    unpacking->spent += spent / (unpacking->nesting == 1 ? CLASS_SHARE : 1);
}

static void take_contents(Unpacking *unpacking, Node *file, struct archive_entry *entry)
{
    const gsize limit =
        file->is_archive ? MAX_ENTRY_BYTES : tree_size_limit(unpacking->reader, file);
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)) {
        node_refuse(file, "is a link or a special file, which an archive may not hold");
    } else if (archive_entry_size(entry) > MAX_ENTRY_BYTES) {
        node_refuse(file, "unpacks to more than the limit of %d MiB", MAX_ENTRY_BYTES >> 20);
    } else if (file->is_archive && unpacking->nesting >= MAX_NESTING) {
        node_refuse(file, "is inside more than %d other archives", MAX_NESTING - 1);
    } else if (limit) {
        g_autoptr(GString) bytes = read_entry(unpacking, file, limit);
        if (bytes && file->is_archive)
            take_archive(unpacking, file, bytes);
        else if (bytes)
            tree_keep(unpacking->reader, file, bytes->str, bytes->len);
    }
}

static Node *subfolder(Unpacking *unpacking, Node *parent, GString *path, const char *name)
{
    g_string_append_c(g_string_append(path, name), '/');
    Node *folder = g_hash_table_lookup(unpacking->folders, path->str);
    if (!folder) {
        folder = node_new(parent, NODE_FOLDER, name);
        g_hash_table_insert(unpacking->folders, g_strdup(path->str), folder);
        unpacking->spent += ENTRY_COST;
    }
    return folder;
}

/* A bad entry is blamed on the last folder that it really names, so that in a class's archive it
 * concerns one student alone. */
static void take_entry(Unpacking *unpacking, struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "?";
    g_auto(GStrv) parts = g_strsplit_set(name, "/\\", MAX_PATH_PARTS + 1);
    g_autoptr(GString) path = g_string_new(NULL);
    Node *folder = unpacking->root;
    char **backup = NULL; /* the parts from the first that names a backup */
    const gboolean is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    const gboolean is_absolute = (name[0] == '/' || name[0] == '\\') && !is_folder;
    for (guint i = 0; parts[i]; i++) {
        if (is_absolute || g_str_equal(parts[i], "..") || i == MAX_PATH_PARTS) {
            g_autofree char *shown = g_strndup(name, 200);
            node_refuse(node_new(folder, NODE_OTHER, shown), "%s",
                        i == MAX_PATH_PARTS ? "is nested too deep" : "climbs out of its folder");
            return;
        }
        if (!*parts[i] || g_str_equal(parts[i], "."))
            continue;
        if (name_is_clutter(parts[i]))
            return;
        if (backup || is_backup(parts[i]))
            backup = backup ? backup : parts + i;
        else if (parts[i + 1] || is_folder)
            folder = subfolder(unpacking, folder, path, parts[i]);
        else
            take_contents(unpacking, tree_add_file(unpacking->reader, folder, parts[i]), entry);
    }
    g_autofree char *rest = backup && !is_folder ? g_strjoinv("/", backup) : NULL;
    if (rest)
        add_backup(unpacking->reader, folder, rest);
}

static void take_entries(Unpacking *unpacking)
{
    struct archive_entry *entry = NULL;
    int status = ARCHIVE_OK;
    while (unpacking->spent <= unpacking->allowance &&
           (status = archive_read_next_header(unpacking->archive, &entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF) {
        /* Only a zip can pass over an entry without unpacking it. */
        const gboolean is_zip = archive_format(unpacking->archive) == ARCHIVE_FORMAT_ZIP;
        const gint64 size = CLAMP(archive_entry_size(entry), 0, unpacking->allowance);
        const gboolean is_free = is_zip && (unpacking->nesting == 1 || size > MAX_ENTRY_BYTES);
        const gint64 spent = unpacking->spent + ENTRY_COST + (is_free ? 0 : size);
        if (spent <= unpacking->allowance)
            take_entry(unpacking, entry);
        unpacking->spent = MAX(unpacking->spent, spent);
    }
    if (unpacking->spent > unpacking->allowance)
        node_refuse(unpacking->root, "unpacks to more than its limit of %d MiB",
                    (int)(unpacking->allowance >> 20));
    else if (status != ARCHIVE_EOF)
        node_refuse(unpacking->root, "cannot be unpacked: %s", failure(unpacking->archive));
}

/* A zip is read by its directory, so that a cut-off download is refused and not half read. */
static struct archive *reader_new(gboolean only_zip)
{
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip_seekable(archive);
    if (only_zip)
        return archive;
    archive_read_support_format_tar(archive);
    archive_read_support_format_7zip(archive);
    archive_read_support_format_rar(archive);
    archive_read_support_format_rar5(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    return archive;
}

static gint64 unpack(Unpacking *unpacking, int opened, goffset size)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) excess = g_hash_table_new(g_str_hash, g_str_equal);
    unpacking->folders = folders;
    unpacking->excess = excess;
    unpacking->allowance = BASE_ALLOWANCE + MAX_RATIO * size;
    if (opened == ARCHIVE_OK)
        take_entries(unpacking);
    else
        node_refuse(unpacking->root, "is damaged, cut short or not an archive (%s)",
                    failure(unpacking->archive));
    archive_read_free(unpacking->archive);
    return MIN(unpacking->spent, unpacking->allowance);
}

static gint64 unpack_memory(const Unpacking *outer, Node *root, const GString *bytes)
{
    Unpacking unpacking = { .reader = outer->reader,
                            .root = root,
                            .nesting = outer->nesting + 1,
                            .archive = reader_new(g_str_has_prefix(bytes->str, "PK\3\4")) };
    return unpack(&unpacking, archive_read_open_memory(unpacking.archive, bytes->str, bytes->len),
                  (goffset)bytes->len);
}

static void unpack_file(const TreeReader *reader, Node *archive, const char *path, goffset size)
{
    /* libarchive gives names in the locale's encoding, and drops those that do not fit it. */
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(utf8);
    Unpacking unpacking = {
        .reader = reader, .root = archive, .nesting = 1, .archive = reader_new(FALSE)
    };
    unpack(&unpacking, archive_read_open_filename(unpacking.archive, path, CHUNK_BYTES), size);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

/* ---- Folders ---- */

static void read_file(const TreeReader *reader, Node *file, const char *path, goffset size)
{
    if (file->is_archive) {
        unpack_file(reader, file, path, size);
    } else if (tree_size_limit(reader, file) && (gsize)size > tree_size_limit(reader, file)) {
        tree_refuse_size(file);
    } else if (tree_size_limit(reader, file)) {
        gsize length = 0;
        g_autofree char *data = file_read(path, tree_size_limit(reader, file), &length, NULL);
        if (data)
            tree_keep(reader, file, data, length);
        else
            node_refuse(file, "cannot be read: %s", g_strerror(errno));
    }
}

static Node *read_path(const TreeReader *reader, Node *parent, const char *path,
                       const GStatBuf *info, guint depth);

/* `name` leads from `folder`, which is at `path`, to a backup or a folder of them. */
static void read_backups(const TreeReader *reader, Node *folder, const char *path, const char *name,
                         guint depth)
{
    g_autofree char *whole = g_build_filename(path, name, NULL);
    const gboolean may_enter =
        depth <= MAX_FOLDER_DEPTH && !g_file_test(whole, G_FILE_TEST_IS_SYMLINK);
    g_autoptr(GDir) dir = may_enter ? g_dir_open(whole, 0, NULL) : NULL;
    if (!dir)
        add_backup(reader, folder, name);
    for (const char *child; dir && (child = g_dir_read_name(dir));) {
        g_autofree char *below = g_build_filename(name, child, NULL);
        if (!name_is_clutter(child))
            read_backups(reader, folder, path, below, depth + 1);
    }
}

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
        if (is_backup(name))
            read_backups(reader, folder, path, name, depth + 1);
        else if (!S_ISDIR(info.st_mode) || !g_file_test(state, G_FILE_TEST_EXISTS))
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
