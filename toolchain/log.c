#include "toolchain/log.h"

#include "base/text.h"
#include "simt/ptx/ptx.h"
#include "toolchain/preprocess.h"
#include "toolchain/rewrite.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_OF_A_SEVERITY = 20, MAX_MESSAGE_BYTES = 600, MAX_LOG_LINES = 20000 };

static void diagnostic_free(gpointer data)
{
    CompileDiagnostic *diagnostic = data;
    g_free(diagnostic->message);
    g_free(diagnostic);
}

GPtrArray *diagnostics_new(void)
{
    return g_ptr_array_new_with_free_func(diagnostic_free);
}

void diagnostics_add(GPtrArray *diagnostics, gboolean is_error, guint line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_vprintf(message, format, args);
    va_end(args);
    g_string_replace(message, UNIT_HOST_SUFFIX, "", 0);
    g_string_replace(message, "#error directive: " PREPROCESS_ERROR_PREFIX, "", 0);
    for (const char *const *folder = (const char *const[]){ "host/", "device/", "both/", NULL };
         *folder; folder++) {
        g_autofree char *path = g_strconcat(*folder, COMPILE_FILE_NAME, NULL);
        g_string_replace(message, path, COMPILE_FILE_NAME, 0);
    }
    if (message->len > MAX_MESSAGE_BYTES)
        g_string_append(g_string_truncate(message, MAX_MESSAGE_BYTES - 3), "...");
    CompileDiagnostic *diagnostic = g_new(CompileDiagnostic, 1);
    *diagnostic = (CompileDiagnostic){ is_error, line, SIDE_NONE, text_printable(message->str) };
    g_ptr_array_add(diagnostics, diagnostic);
}

static guint number_after(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);
    return found ? g_ascii_strtoull(found + strlen(marker), NULL, 10) : 0;
}

static guint number_before(const char *text, const char *marker)
{
    const char *start = strstr(text, marker);
    if (!start)
        return 0;
    while (start > text && g_ascii_isdigit(start[-1]))
        start--;
    return g_ascii_strtoull(start, NULL, 10);
}

/* heading: place ':' severity ':' message, where place is `file(line)`, `ptxas ...` or nothing. */
typedef struct {
    gboolean is_error, in_learners_file, from_ptxas;
    guint line;
    Side side;
    const char *message;
} Heading;

static gboolean read_heading(const char *text, Heading *heading)
{
    if (g_ascii_isspace(*text) || g_str_has_prefix(text, "ptxas info") || strstr(text, "): note") ||
        strstr(text, "): remark"))
        return FALSE;
    static const char *const severities[] = { "error", "fatal", "warning" };
    const char *first = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(severities); i++) {
        const char *found = strcasestr(text, severities[i]);
        first = found && (!first || found < first) ? found : first;
    }
    const char *colon = first ? strchr(first, ':') : NULL;
    if (!colon)
        return FALSE;
    *heading = (Heading){ .is_error = g_ascii_tolower(*first) != 'w',
                          .from_ptxas = g_str_has_prefix(text, "ptxas"),
                          .message = colon + 1 + strspn(colon + 1, " ") };
    heading->in_learners_file = rewrite_read_path(text, &heading->side);
    heading->line = number_after(text, heading->from_ptxas ? ", line " : "(");
    return TRUE;
}

/* An error inside a header is shown at the learner's line that instantiated it. */
static guint instantiating_line(char *const *following, Side *side)
{
    for (; *following && (g_ascii_isspace(**following) || !**following); following++) {
        const char *place = g_strrstr(*following, " of ");
        if (place && rewrite_read_path(place + strlen(" of "), side))
            return number_before(*following, place);
    }
    return 0;
}

/* The learner's line for a line of PTX, or for the kernel that a message names. */
static guint ptx_source_line(const PtxModule *module, const Heading *heading)
{
    for (guint f = 0; module && f < module->n_functions; f++) {
        const PtxFunction *function = module->functions[f];
        const gboolean named = !heading->line && strstr(heading->message, function->name);
        for (guint i = 0; i < function->n_instructions; i++)
            if (named || function->instructions[i].ptx_line == heading->line)
                return function->instructions[i].line;
    }
    return 0;
}

/* Notes such as the candidates of an overload are indented further than the quoted source, and
 * come before it. */
static char *whole_message(const Heading *heading, char *const *following)
{
    GString *message = g_string_new(heading->message);
    for (; *following && g_str_has_prefix(*following, "            ") && following[1] &&
           !g_str_has_suffix(following[1], " ^") && message->len < MAX_MESSAGE_BYTES &&
           !g_str_has_suffix(*following, " ^");
         following++)
        g_string_append_printf(message, "%s %s", g_str_has_suffix(message->str, ":") ? "" : ";",
                               *following + strspn(*following, " "));
    g_string_replace(message, " (no directories in search list)", "", 0);
    return g_string_free(message, FALSE);
}

/* ptxas says this with a mangled name and in hexadecimal. NULL for any other message. */
static char *too_much_shared_memory(const char *message)
{
    const char *figures = strstr(message, "uses too much shared data (0x");
    const char *limit = figures ? strstr(figures, ", 0x") : NULL;
    if (!limit)
        return NULL;
    return g_strdup_printf("this kernel declares %" PRIu64
                           " bytes of shared memory, over the limit of %" PRIu64
                           "; use smaller tiles, or `extern __shared__` with cudaFuncSetAttribute",
                           g_ascii_strtoull(strchr(figures, '(') + 1, NULL, 16),
                           g_ascii_strtoull(limit + 2, NULL, 16));
}

static gboolean is_of_interest(const Heading *heading)
{
    if (heading->is_error)
        return !strstr(heading->message, "aborted due to errors");
    return heading->in_learners_file && !strstr(heading->message, " of wt_") &&
           (heading->side == SIDE_DEVICE || !strstr(heading->message, REWRITE_HOST_ONLY_NOTE));
}

/* The oldest NVRTC breaks a message after each name in it, to say where that name is declared. This
 * joins the pieces as later ones print them. */
static char *join_broken_messages(const char *log)
{
    g_autoptr(GRegex) built_in =
        g_regex_new("\n__nv_nvrtc_builtin_header.h\\(\\d+\\): here", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) other = g_regex_new("\n\\S*\\(\\d+\\): here", G_REGEX_RAW, 0, NULL);
    g_autofree char *first =
        g_regex_replace_literal(built_in, log, -1, 0, " (declared implicitly)", 0, NULL);
    return g_regex_replace_literal(other, first, -1, 0, "", 0, NULL);
}

GPtrArray *log_diagnostics(const char *log, const char *ptx)
{
    GPtrArray *diagnostics = diagnostics_new();
    g_autofree char *joined = join_broken_messages(log);
    g_auto(GStrv) lines = g_strsplit(joined, "\n", MAX_LOG_LINES);
    g_autoptr(PtxModule) module = NULL;
    guint counts[2] = { 0 };
    for (char **text = lines; *text; text++) {
        Heading heading;
        if (!read_heading(*text, &heading) || !is_of_interest(&heading) ||
            counts[heading.is_error]++ >= MAX_OF_A_SEVERITY)
            continue;
        if (heading.from_ptxas && counts[TRUE] == 1)
            module = ptx_module_parse(ptx, COMPILE_FILE_NAME, NULL);
        const guint line = heading.in_learners_file ? heading.line
                           : heading.from_ptxas     ? ptx_source_line(module, &heading)
                                                    : instantiating_line(text + 1, &heading.side);
        g_autofree char *message = too_much_shared_memory(heading.message);
        message = message ? message : whole_message(&heading, text + 1);
        g_autofree char *place = g_strndup(*text, strcspn(*text, "(:"));
        const gboolean in_header = heading.line && !heading.in_learners_file && !heading.from_ptxas;
        diagnostics_add(diagnostics, heading.is_error, line, "%s%s%s%s", in_header ? "in <" : "",
                        in_header ? place : "", in_header ? ">: " : "", message);
        ((CompileDiagnostic *)diagnostics->pdata[diagnostics->len - 1])->side = heading.side;
    }
    return diagnostics;
}

static void kernel_free(gpointer data)
{
    KernelResources *kernel = data;
    g_free(kernel->name);
    g_free(kernel);
}

/* A later entry replaces an earlier one, so that `#pragma message` cannot forge the figures. */
static KernelResources *start_kernel(GPtrArray *kernels, const char *quoted_name)
{
    KernelResources *kernel = g_new0(KernelResources, 1);
    kernel->name = g_strndup(quoted_name, strcspn(quoted_name, "'"));
    g_ptr_array_insert(kernels, 0, kernel);
    return kernel;
}

GPtrArray *log_kernels(const char *log)
{
    static const char entry[] = "ptxas info    : Compiling entry function '";
    GPtrArray *kernels = g_ptr_array_new_with_free_func(kernel_free);
    const char *start = strstr(log, entry);
    g_auto(GStrv) lines = g_strsplit(start ? start : "", "\n", -1);
    KernelResources *kernel = NULL;
    for (char **text = lines; *text; text++) {
        if (g_str_has_prefix(*text, entry)) {
            kernel = start_kernel(kernels, *text + strlen(entry));
        } else if (kernel && strstr(*text, " bytes stack frame")) {
            kernel->stack_bytes = number_before(*text, " bytes stack frame");
            kernel->spill_store_bytes = number_before(*text, " bytes spill stores");
            kernel->spill_load_bytes = number_before(*text, " bytes spill loads");
        } else if (kernel && strstr(*text, ": Used ")) {
            kernel->registers = number_after(*text, ": Used ");
            kernel->static_shared = number_before(*text, " bytes smem");
            kernel = NULL;
        }
    }
    return kernels;
}

char *log_compiler_name(const char *ptx)
{
    enum { BANNER_BYTES = 400 };
    const char *version = g_strstr_len(ptx, BANNER_BYTES, ", V");
    if (!version)
        return NULL;
    version += strlen(", V");
    return g_strdup_printf("NVRTC %.*s", (int)strspn(version, "0123456789."), version);
}
