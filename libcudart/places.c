#include "libcudart/places.h"

#include "base/files.h"
#include "base/tokens.h"
#include "toolchain/gather.h"
#include "toolchain/programs/stand_in.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 8 << 20, MAX_FRAMES = 64, MAX_CALL_LINES = 3 };

static struct {
    GString *source;
    uint32_t n_lines;
    char *main_file, *main_folder;
    char *toolkit, *real_toolkit;
    GHashTable *first_lines; /* a path, to its first line or 0 */
    GHashTable *call_lines;  /* a return address, to its line or 0 */
    GHashTable *readers;     /* the path of a program or a library, to its addr2line's FILE */
    GHashTable *names;       /* a line and an argument's index, to its name */
    GArray *tokens;          /* of `source`; NULL until they are needed */
} places;

/* ---- Files ---- */

static bool is_within(const char *path, const char *folder)
{
    return folder && g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

static bool is_someone_elses(const char *path)
{
    static const char *const folders[] = { "/usr/include", "/usr/lib", "/usr/lib64",
                                           "/lib",         "/lib64",   "/usr/local/include",
                                           "/opt/rh" };
    bool is = is_within(path, places.toolkit) || strstr(path, "/include/c++/");
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++)
        is |= is_within(path, folders[i]);
    return is || is_within(path, places.real_toolkit);
}

static const char *relative_to(const char *path, const char *folder)
{
    return is_within(path, folder) ? path + strlen(folder) + 1 : path;
}

static uint32_t count_newlines(const char *text)
{
    uint32_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static uint32_t add_file(const char *name, const char *text)
{
    const gsize start = places.source->len;
    gather_append(places.source, name, text);
    places.n_lines += count_newlines(places.source->str + start);
    g_clear_pointer(&places.tokens, g_array_unref);
    return places.n_lines - count_newlines(text) + 1;
}

void places_start(const char *main_file, const char *toolkit)
{
    if (places.source)
        return;
    places.source = g_string_new(NULL);
    places.first_lines = g_hash_table_new(g_str_hash, g_str_equal);
    places.call_lines = g_hash_table_new(NULL, NULL);
    places.readers = g_hash_table_new(g_str_hash, g_str_equal);
    places.names = g_hash_table_new(NULL, NULL);
    g_autofree char *headers = g_build_filename(toolkit, "include", NULL);
    places.toolkit = realpath(toolkit, NULL);
    places.real_toolkit = realpath(headers, NULL);

    g_autofree char *here = g_get_current_dir();
    g_autofree char *text = file_read_text(main_file, MAX_FILE_BYTES, NULL);
    char *real = realpath(main_file, NULL);
    places.main_file = g_strdup(relative_to(main_file, here));
    places.main_folder = g_path_get_dirname(real ? real : main_file);
    add_file("", text ? text : "");
    if (real)
        g_hash_table_insert(places.first_lines, real, GUINT_TO_POINTER(1));
}

const char *places_main_file(void)
{
    return places.main_file;
}

const char *places_source(void)
{
    return places.source->str;
}

uint32_t places_first_line(const char *path, G_GNUC_UNUSED void *data)
{
    g_autofree char *real = realpath(path, NULL);
    gpointer known = NULL;
    if (!real || g_hash_table_lookup_extended(places.first_lines, real, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_autofree char *text =
        is_someone_elses(real) ? NULL : file_read_text(real, MAX_FILE_BYTES, NULL);
    const uint32_t first = text ? add_file(relative_to(real, places.main_folder), text) : 0;
    g_hash_table_insert(places.first_lines, g_steal_pointer(&real), GUINT_TO_POINTER(first));
    return first;
}

/* ---- Calls ---- */

/* addr2line comes with g++. It stays running, and ends when this process does. */
static FILE *start_reader(const char *object)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    const char *const words[] = { "addr2line", "--addresses", "--inlines", "-e", object, NULL };
    const gboolean started = g_spawn_async_with_fds(
        NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
        (GSpawnChildSetupFunc)(void (*)(void))setsid, NULL, NULL, ends[1], ends[1], -1, NULL);
    close(ends[1]);
    if (started)
        return fdopen(ends[0], "r");
    close(ends[0]);
    return NULL;
}

static FILE *reader_for(const char *object)
{
    gpointer reader = NULL;
    if (!g_hash_table_lookup_extended(places.readers, object, NULL, &reader)) {
        g_autofree char *path = realpath(*object ? object : "/proc/self/exe", NULL);
        const bool is_wanted = path && !g_str_has_suffix(path, STAND_IN_LIBRARY) &&
                               (!*object || !is_someone_elses(path));
        reader = is_wanted ? start_reader(path) : NULL;
        g_hash_table_insert(places.readers, g_strdup(object), reader);
    }
    return reader;
}

/* The answer lists "file:line" for the code and for each call that it was inlined into. Nothing
 * marks its end, so address 0 is asked for after it, whose answer has two lines. */
static uint32_t ask_reader(FILE *reader, uintptr_t offset)
{
    g_autofree char *question = g_strdup_printf("%lx\n0\n", (unsigned long)offset);
    if (send(fileno(reader), question, strlen(question), MSG_NOSIGNAL) < 0)
        return 0;
    uint32_t line = 0, n_addresses = 0;
    char text[PATH_MAX + 64];
    while (fgets(text, sizeof text, reader)) {
        char *colon = strrchr(text, ':');
        if (n_addresses == 2)
            break;
        n_addresses += g_str_has_prefix(text, "0x");
        if (!colon || line)
            continue;
        *colon = '\0';
        const uint32_t own = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
        const uint32_t first = own ? places_first_line(text, NULL) : 0;
        line = first ? first + own - 1 : 0;
    }
    return line;
}

static uint32_t line_returned_to(const void *address)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(places.call_lines, address, NULL, &known))
        return GPOINTER_TO_UINT(known);
    Dl_info symbol;
    struct link_map *object = NULL;
    FILE *reader = dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP) && object
                       ? reader_for(object->l_name)
                       : NULL;
    const uint32_t line = reader ? ask_reader(reader, (uintptr_t)address - 1 - object->l_addr) : 0;
    g_hash_table_insert(places.call_lines, (gpointer)address, GUINT_TO_POINTER(line));
    return line;
}

uint32_t places_line_of_call(const void *caller)
{
    uint32_t line = line_returned_to(caller);
    void *frames[MAX_FRAMES];
    const int count = line ? 0 : backtrace(frames, MAX_FRAMES);
    for (int i = 0; i < count && !line; i++)
        line = line_returned_to(frames[i]);
    return line;
}

/* ---- Names ---- */

static int nesting_of(const SourceToken *token)
{
    return token->kind != SOURCE_SYMBOL  ? 0
           : strchr("([{", *token->text) ? 1
           : strchr(")]}", *token->text) ? -1
                                         : 0;
}

/* The token after the bracket that closes the one at `open`. */
static const SourceToken *past_brackets(const SourceToken *open, const SourceToken *end)
{
    int depth = 0;
    do
        depth += nesting_of(open++);
    while (depth > 0 && open < end);
    return open;
}

/* Goes past casts, & and opening brackets. */
static const SourceToken *skip_to_name(const SourceToken *token, const SourceToken *end)
{
    while (token < end) {
        if (source_token_among(token, "reinterpret_cast static_cast const_cast"))
            while (token < end && !source_token_is(token, "("))
                token++;
        else if (source_token_is(token, "(") && source_token_is(past_brackets(token, end) - 2, "*"))
            token = past_brackets(token, end);
        else if (source_token_among(token, "( & *"))
            token++;
        else
            break;
    }
    return token;
}

/* A name, with any members and indices after it: "grid.cells" or "d_in[i]". */
static const char *name_at(const SourceToken *first, const SourceToken *end)
{
    if (first >= end || first->kind != SOURCE_NAME || source_tokens_match(first + 1, end, ": :"))
        return NULL;
    const SourceToken *after = first + 1;
    while (after < end && !source_tokens_match(after, end, ". NAME (") &&
           !source_tokens_match(after, end, "- > NAME (")) {
        const SourceToken *next = source_token_is(after, "[") ? past_brackets(after, end)
                                  : source_tokens_match(after, end, ". NAME")   ? after + 2
                                  : source_tokens_match(after, end, "- > NAME") ? after + 3
                                                                                : NULL;
        if (!next)
            break;
        after = next;
    }
    g_autofree char *name = g_strndup(first->text, after[-1].text + after[-1].length - first->text);
    return g_intern_string(name);
}

static bool starts_cuda_call(const SourceToken *token, const SourceToken *end)
{
    static const char *const prefixes[] = { "cudaMalloc", "cudaHost", "cudaMem", "cudaFree" };
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(token->text, prefixes[i]) && source_tokens_match(token, end, "NAME ("))
            return true;
    return false;
}

static const char *find_name(const SourceToken *first, const SourceToken *end, uint32_t line,
                             uint32_t index)
{
    const SourceToken *call = NULL;
    const char *declared = NULL;
    for (const SourceToken *token = first; token < end && token->line <= line; token++) {
        if (token->line == line && !declared &&
            (source_tokens_match(token, end, "NAME =") ||
             (token > first && source_tokens_match(token - 1, end, "> NAME"))))
            declared = name_at(token, token + 1);
        /* A call that spans lines may be placed on any of them. */
        if (token->line + MAX_CALL_LINES >= line && starts_cuda_call(token, end) &&
            past_brackets(token + 1, end)[-1].line >= line) {
            if (call) /* there are several, and it cannot be told which this is */
                return NULL;
            call = token;
        }
    }
    if (!call)
        return declared;
    const SourceToken *token = call + 2, *close = past_brackets(call + 1, end) - 1;
    for (; index > 0 && token < close; token = past_brackets(token, end))
        index -= source_token_is(token, ",");
    return name_at(skip_to_name(token, close), close);
}

const char *places_argument_name(uint32_t line, uint32_t index)
{
    gpointer key = GSIZE_TO_POINTER((gsize)line << 8 | index), name = NULL;
    if (g_hash_table_lookup_extended(places.names, key, NULL, &name))
        return name;
    if (!places.tokens)
        places.tokens = source_tokens(places.source->str);
    const SourceToken *first = (const SourceToken *)(void *)places.tokens->data;
    name = (gpointer)find_name(first, first + places.tokens->len, line, index);
    g_hash_table_insert(places.names, key, name);
    return name;
}
