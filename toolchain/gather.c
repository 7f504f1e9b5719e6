#include "toolchain/gather.h"

#include "base/files.h"
#include "base/tokens.h"
#include "toolchain/headers.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATOR "\n// ======== included file: "

enum { MAX_TRIED_PATHS = 1000, MAX_PATH_BYTES = 200 };

char *gather_resolve(const char *includer, const char *name)
{
    if (name[0] == '/' || strlen(name) > MAX_PATH_BYTES)
        return NULL;
    g_autofree char *joined = g_strconcat(includer, *includer ? "/../" : "", name, NULL);
    g_auto(GStrv) parts = g_strsplit_set(joined, "/\\", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **part = parts; *part; part++) {
        if (g_str_equal(*part, "..") && kept->len && !g_str_equal(kept->pdata[kept->len - 1], ".."))
            g_ptr_array_set_size(kept, (int)kept->len - 1);
        else if (**part && !g_str_equal(*part, "."))
            g_ptr_array_add(kept, *part);
    }
    g_ptr_array_add(kept, NULL);
    return kept->len > 1 ? g_strjoinv("/", (char **)kept->pdata) : NULL;
}

typedef struct {
    SourceReader read;
    gpointer data;
    GString *whole;
    GHashTable *tried; /* a path to whether it was found */
} Gatherer;

static void add_file(Gatherer *gatherer, const char *path, const char *text);

static gboolean try_path(Gatherer *gatherer, const char *includer, const char *name)
{
    g_autofree char *path = gather_resolve(includer, name);
    gpointer was_found = NULL;
    if (!path || g_hash_table_lookup_extended(gatherer->tried, path, NULL, &was_found) ||
        g_hash_table_size(gatherer->tried) >= MAX_TRIED_PATHS ||
        gatherer->whole->len > CUDA_SOURCE_MAX_BYTES)
        return was_found != NULL;
    g_autofree char *text = gatherer->read(path, gatherer->data);
    g_hash_table_insert(gatherer->tried, g_strdup(path), GINT_TO_POINTER(text != NULL));
    if (text)
        add_file(gatherer, path, text);
    return text != NULL;
}

/* A file's own comment must not pass for the start of another file. */
void gather_append(GString *whole, const char *name, const char *text)
{
    if (*name)
        g_string_append_printf(whole, SEPARATOR "%s\n", name);
    const gsize start = whole->len;
    g_string_append(whole, text);
    for (char *p = whole->str + start; (p = strstr(p, &SEPARATOR[1])); p++)
        p[strlen("// ")] = '-';
    char *first = whole->str + start + strspn(text, " \t\n");
    if (g_str_has_prefix(first, "%%"))
        memset(first, ' ', strcspn(first, "\n"));
}

/* A name is looked for beside the file that includes it, and then beside the main file. */
static void add_file(Gatherer *gatherer, const char *path, const char *text)
{
    gather_append(gatherer->whole, path, text);
    g_autoptr(GArray) tokens = source_tokens(text);
    for (guint i = 0; i + 2 < tokens->len; i++) {
        const SourceToken *token = &g_array_index(tokens, SourceToken, i);
        if (!token->starts_directive || !source_token_is(token + 1, "include"))
            continue;
        g_autofree char *name = header_name(token[2].text);
        if (name && header_may_be_own(name, *token[2].text == '"') &&
            !try_path(gatherer, path, name))
            try_path(gatherer, "", name);
    }
}

char *gather_source(const char *text, SourceReader read, gpointer data)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Gatherer gatherer = { read, data, g_string_new(NULL), tried };
    add_file(&gatherer, "", text);
    return g_string_free(gatherer.whole, FALSE);
}

/* `folder` is a real path that ends in a slash. */
static char *read_in_folder(const char *path, gpointer folder)
{
    g_autofree char *joined = g_strconcat(folder, path, NULL);
    g_autofree char *real = g_str_has_prefix(path, "../") ? NULL : realpath(joined, NULL);
    if (!real || !g_str_has_prefix(real, folder))
        return NULL;
    return file_read_text(real, CUDA_SOURCE_MAX_BYTES, NULL);
}

char *gather_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, CUDA_SOURCE_MAX_BYTES, error);
    if (!text)
        return NULL;
    g_autofree char *parent = g_path_get_dirname(path), *real = realpath(parent, NULL);
    g_autofree char *folder = g_build_filename(real ? real : parent, "/", NULL);
    return gather_source(text, read_in_folder, folder);
}

static void file_clear(gpointer file)
{
    g_free(((GatheredFile *)file)->name);
}

GArray *gather_files(const char *text)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(GatheredFile));
    g_array_set_clear_func(files, file_clear);
    for (GatheredFile file = { g_strdup(""), 1, 0, 0 };;) {
        const char *separator = strstr(text + file.start, SEPARATOR);
        const char *name = separator ? separator + strlen(SEPARATOR) : NULL;
        const char *name_end = name ? strchr(name, '\n') : NULL;
        file.end = name_end ? (gsize)(separator - text) : strlen(text);
        g_array_append_val(files, file);
        if (!name_end)
            return files;
        for (; text + file.start <= name_end; file.start++)
            file.first_line += text[file.start] == '\n';
        file.name = g_strndup(name, name_end - name);
    }
}

const GatheredFile *gather_place(const GArray *files, guint *line)
{
    const GatheredFile *file = &g_array_index(files, GatheredFile, files->len - 1);
    while (file->first_line > MAX(*line, 1))
        file--;
    *line -= file->first_line - 1;
    return file;
}

char *gather_name_lines(const GArray *files, const char *message)
{
    GString *named = g_string_new(NULL);
    for (const char *word; (word = strcasestr(message, "line "));) {
        const char *number = word + strlen("line ");
        char *end = (char *)number;
        guint line = g_ascii_isdigit(*number) ? (guint)g_ascii_strtoull(number, &end, 10) : 0;
        const GatheredFile *file = gather_place(files, &line);
        g_string_append_len(named, message, (*file->name ? number : end) - message);
        if (*file->name)
            g_string_append_printf(named, "%u of %s", line, file->name);
        message = end;
    }
    return g_string_free(g_string_append(named, message), FALSE);
}
