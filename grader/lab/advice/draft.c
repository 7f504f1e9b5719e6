#include "grader/lab/advice/draft.h"

#include "grader/lab/declaration.h"
#include "toolchain/lexer.h"

#include <string.h>

/* The last kernel of those whose number of parameters is nearest to the lab's. */
static const SourceKernel *likeliest_kernel(const Lab *lab, const GPtrArray *kernels)
{
    const SourceKernel *best = NULL;
    int least = G_MAXINT;
    for (guint i = 0; i < kernels->len; i++) {
        const SourceKernel *kernel = kernels->pdata[i];
        const int distance = ABS((int)g_strv_length(kernel->parameters) - (int)lab->n_parameters);
        if (distance <= least) {
            best = kernel;
            least = distance;
        }
    }
    return best;
}

/* A, a, d_A and A_d are one name. */
static bool same_name(const char *theirs, const char *ours)
{
    theirs += g_str_has_prefix(theirs, "d_") ? 2 : 0;
    const size_t length = strlen(theirs) - (g_str_has_suffix(theirs, "_d") ? 2 : 0);
    return length == strlen(ours) && g_ascii_strncasecmp(theirs, ours, length) == 0;
}

/* The lab's parameter of that name, or else the next of its kind. `used` has a bit for each. */
static const LabParameter *argument_for(const Lab *lab, const Declaration *wanted, uint32_t *used)
{
    const bool is_real = wanted->is_known && !element_is_integer(wanted->type);
    for (int by_name = 1; by_name >= 0; by_name--)
        for (uint32_t i = 0; i < lab->n_parameters; i++) {
            const LabParameter *given = &lab->parameters[i];
            if (wanted->is_pointer != (given->role != ROLE_SCALAR) ||
                (!wanted->is_pointer && is_real == element_is_integer(given->type)))
                continue;
            if (by_name ? same_name(wanted->name, given->name) : !(*used & 1U << i)) {
                *used |= 1U << i;
                return given;
            }
        }
    return NULL;
}

static void append_call(GString *text, const Lab *lab, const SourceKernel *kernel)
{
    g_string_append_printf(text, "    %s%s<<<grid, block>>>(", kernel->name,
                           kernel->is_template ? "</* template arguments */>" : "");
    uint32_t used = 0;
    for (char **parameter = kernel->parameters; *parameter; parameter++) {
        const Declaration wanted = declaration_parse(*parameter);
        const LabParameter *given = argument_for(lab, &wanted, &used);
        g_string_append(text, parameter == kernel->parameters ? "" : ", ");
        if (given && given->role == ROLE_INPUT && !strstr(*parameter, "const"))
            g_string_append_printf(text, "(%s *)", element_cuda_name(given->type));
        if (given)
            g_string_append(text, given->name);
        else if (same_name(wanted.name, "alpha") || same_name(wanted.name, "beta"))
            g_string_append(text, same_name(wanted.name, "alpha") ? "1.0f" : "0.0f");
        else
            g_string_append_printf(text, "/* %s */", *parameter);
    }
    g_string_append(text, ");\n");
}

/* What the kernel's text shows of the launch it expects. */
typedef struct {
    bool uses_y, rows_along_x;
    char side[64]; /* the constant that sizes a square shared tile, or "" */
} Habits;

static bool matches(const GArray *tokens, guint at, const char *const *texts)
{
    for (; *texts; texts++, at++)
        if (at >= tokens->len ||
            (**texts && !source_token_is(&g_array_index(tokens, SourceToken, at), *texts)))
            return false;
    return true;
}

static Habits read_habits(const char *source)
{
    static const char *const y[] = { "blockIdx", ".", "y", NULL };
    static const char *const row[] = { "row", "=", "", ".", "x", NULL };
    static const char *const tile[] = { "__shared__", "", "", "[", "", "]", "[", NULL };
    Habits habits = { 0 };
    g_autoptr(GArray) tokens = source_tokens(source);
    for (guint i = 0; i < tokens->len; i++) {
        habits.uses_y |= matches(tokens, i, y);
        habits.rows_along_x |= matches(tokens, i, row);
        if (!*habits.side && matches(tokens, i, tile)) {
            const SourceToken *size = &g_array_index(tokens, SourceToken, i + 4);
            g_snprintf(habits.side, sizeof habits.side, "%.*s", (int)size->length, size->text);
        }
    }
    return habits;
}

/* The last buffer that is more than one element. */
static const LabParameter *widest_buffer(const Lab *lab)
{
    const LabParameter *chosen = NULL;
    for (const LabParameter *p = lab->parameters; p < lab->parameters + lab->n_parameters; p++)
        if (p->role != ROLE_SCALAR && (!chosen || p->rows || !g_str_equal(p->columns, "1")))
            chosen = p;
    return chosen;
}

static void append_launch_shape(GString *text, const Lab *lab, const char *source)
{
    const Habits habits = read_habits(source);
    const LabParameter *buffer = widest_buffer(lab);
    if (!buffer->rows || !habits.uses_y) {
        g_string_append_printf(text,
                               "    dim3 block(256);\n"
                               "    dim3 grid((%s%s%s + block.x - 1) / block.x);\n",
                               buffer->rows ? buffer->rows : "", buffer->rows ? " * " : "",
                               buffer->columns);
        return;
    }
    const char *side = *habits.side ? habits.side : "16";
    g_string_append_printf(
        text,
        "    dim3 block(%s, %s);\n"
        "    dim3 grid((%s + block.x - 1) / block.x, (%s + block.y - 1) / block.y);\n",
        side, side, habits.rows_along_x ? buffer->rows : buffer->columns,
        habits.rows_along_x ? buffer->columns : buffer->rows);
}

char *draft_launcher(const Lab *lab, const CudaSource *source)
{
    g_autofree char *signature = lab_signature(lab);
    GString *text = g_string_new(signature);
    g_string_append(text, "\n{\n");
    append_launch_shape(text, lab, cuda_source_trimmed(source));
    const SourceKernel *kernel = likeliest_kernel(lab, cuda_source_kernels(source));
    if (kernel)
        append_call(text, lab, kernel);
    else
        g_string_append(text, "    /* your_kernel<<<grid, block>>>(...); */\n");
    return g_string_free(g_string_append(text, "}\n"), FALSE);
}
