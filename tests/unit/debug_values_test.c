/* The debugger's variables against printf. Each kernel of the corpus is logged as it is, and then
 * run again with a printf of the same variables before every statement. Its output is
 * also followed back to the inputs. */
#include "grader/lab/debug/open.h"
#include "tests/unit/lab_helpers.h"
#include "tests/unit/suites.h"

#include "grader/lab/debug/values.h"

#include <glob.h>
#include <string.h>

enum { MOST_NUMBERS = 28, MOST_PARTS = 2, LEAST_COMPARED = 5 };

/* Every seventh of the first 40 threads, which lie in two warps. */
#define THREAD "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))"
#define IS_SAMPLED \
    "blockIdx.x + blockIdx.y + blockIdx.z == 0 && " THREAD " < 40 && " THREAD " % 7 == 0"

static bool is_sampled(uint32_t thread)
{
    return thread < 40 && thread % 7 == 0;
}

typedef struct {
    char **lines;
    GPtrArray *logbooks; /* of block 0 of each launch */
    GHashTable *names;   /* a line, to a GPtrArray of the numbers that are printed there */
} Logged;

/* A variable that is declared without a value may have none to print. */
static bool starts_with_value(const Logged *logged, const PtxSourceVariable *variable)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s(\\[[^]]*\\])* *= ", variable->name);
    return variable->is_parameter ||
           g_regex_match_simple(pattern, logged->lines[variable->line - 1], 0, 0);
}

/* Calls `visit` with each number that a step has in scope: all but pointers, and structs of the
 * kernel's own, whose members may be private; and of an array only the first and the last. */
typedef void NumberVisitor(const char *name, const LaneValues *values, gpointer data);

static void visit_numbers(const Logged *logged, const Logbook *logbook, uint32_t at,
                          NumberVisitor *visit, gpointer data)
{
    const LogbookStep *step = logbook_step(logbook, at);
    for (guint v = 0; v < step->scope->len; v++) {
        const LogbookVariable *variable = &g_array_index(step->scope, LogbookVariable, v);
        const PtxType *type = variable->source->type;
        if (variable->source->line >= step->line || !starts_with_value(logged, variable->source) ||
            (type->kind == PTX_TYPE_STRUCT && !g_str_has_prefix(type->name, "float")))
            continue;
        g_autoptr(GArray) parts = value_parts(variable->source->type);
        for (guint p = 0; p < MIN(parts->len, MOST_PARTS); p++) {
            const ValuePart *part = &g_array_index(parts, ValuePart, p ? parts->len - 1 : 0);
            g_autofree char *name = g_strconcat(variable->source->name, part->path, NULL);
            const LaneValues values = value_of_part(logbook, at, variable, part);
            if (part->type->kind != PTX_TYPE_POINTER && part->type->size != 2)
                visit(name, &values, data);
        }
    }
}

static void add_name(const char *name, G_GNUC_UNUSED const LaneValues *values, gpointer names)
{
    if (((GPtrArray *)names)->len < MOST_NUMBERS)
        g_ptr_array_add(names, g_strdup(name));
}

static void choose_names(Logged *logged, const Logbook *logbook)
{
    for (uint32_t at = 0; at < logbook->steps->len; at++) {
        gpointer line = GUINT_TO_POINTER(logbook_step(logbook, at)->line);
        if (g_hash_table_contains(logged->names, line))
            continue;
        GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
        visit_numbers(logged, logbook, at, add_name, names);
        g_hash_table_insert(logged->names, line, names);
    }
}

static char *print_call(const GPtrArray *names, guint line)
{
    GString *call = g_string_new(NULL);
    g_string_printf(call,
                    "("
                    "%s"
                    ") && printf(\"%%d:%u",
                    IS_SAMPLED, line);
    for (guint i = 0; i < names->len; i++)
        g_string_append(call, " %.17g");
    g_string_append(call, "\\n\", " THREAD);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(call, ", (double)%s", (char *)names->pdata[i]);
    return g_string_free(g_string_append_c(call, ')'), FALSE);
}

/* Puts a printf before each line that starts a statement, keeping the lines' numbers. */
static char *add_prints(const Logged *logged)
{
    GString *text = g_string_new(NULL);
    const char *before = "";
    int depth = 0; /* of parentheses */
    bool is_for_host = false;
    for (guint i = 0; logged->lines[i]; i++) {
        const char *line = logged->lines[i];
        const GPtrArray *names = g_hash_table_lookup(logged->names, GUINT_TO_POINTER(i + 1));
        const bool can_start =
            names && names->len && depth == 0 && !is_for_host && !strstr(before, "#pragma") &&
            !g_regex_match_simple("^ *([{}]|else\\b|case\\b|default\\b)", line, 0, 0);
        g_autofree char *call = can_start ? print_call(names, i + 1) : NULL;
        if (call &&
            g_regex_match_simple("^.*([;}]|\\) \\{|^ *\\{|else \\{) *(/[*/].*)?$", before, 0, 0))
            g_string_append_printf(text, "(void)(%s);", call);
        else if (call && g_regex_match_simple("^ *((if|for|while) \\(.*\\)|else)$", before, 0, 0))
            g_string_append_printf(text, "if ((%s), false) {} else ", call);
        g_string_append_printf(text, "%s\n", line);
        for (const char *c = line; *c; c++)
            depth += (*c == '(') - (*c == ')');
        is_for_host = strstr(line, "__host__") || (is_for_host && *line != '}');
        before = g_regex_match_simple("^ *($|/[*/]|\\* )", line, 0, 0) ? before : line;
    }
    return g_string_free(text, FALSE);
}

typedef struct {
    const GPtrArray *names;
    uint32_t lane;
    GString *text;
} Expectation;

static void append_value(const char *name, const LaneValues *values, gpointer data)
{
    const Expectation *row = data;
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)row->names, name, g_str_equal, NULL))
        return;
    if (values->known >> row->lane & 1)
        g_string_append_printf(row->text, " %.17g",
                               ptx_number(values->type, values->bits[row->lane]));
    else
        g_string_append(row->text, " -nan"); /* which is what an unwritten float prints as */
}

static void queue_free(gpointer queue)
{
    g_queue_free_full(queue, g_free);
}

/* "thread:line", to a queue of what the logbooks have for each of its visits. */
static GHashTable *logged_visits(const Logged *logged)
{
    GHashTable *visits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, queue_free);
    for (guint n = 0; n < logged->logbooks->len; n++) {
        const Logbook *logbook = logged->logbooks->pdata[n];
        for (uint32_t at = 0; at < logbook->steps->len; at++) {
            const LogbookStep *step = logbook_step(logbook, at);
            EACH_ACTIVE_LANE (l, step->warp < 2 ? step->mask : 0) {
                if (!is_sampled(step->warp * WARP_SIZE + l))
                    continue;
                char *key = g_strdup_printf("%u:%u", step->warp * WARP_SIZE + l, step->line);
                Expectation row = { g_hash_table_lookup(logged->names,
                                                        GUINT_TO_POINTER(step->line)),
                                    l, g_string_new(key) };
                visit_numbers(logged, logbook, at, append_value, &row);
                if (!g_hash_table_contains(visits, key))
                    g_hash_table_insert(visits, g_strdup(key), g_queue_new());
                g_queue_push_tail(g_hash_table_lookup(visits, key), g_string_free(row.text, FALSE));
                g_free(key);
            }
        }
    }
    return visits;
}

/* A line is also visited by a loop's later trips and on the return from a call, where nothing is
 * printed. So each printed row must be the next logged one that is like it. */
static guint compare_prints(const char *path, GHashTable *visits, const char *printed)
{
    g_auto(GStrv) rows = g_strsplit(printed, "\n", -1);
    guint count = 0;
    for (char **row = rows; *row; row++) {
        if (!g_ascii_isdigit(**row))
            continue;
        g_autofree char *key = g_strndup(*row, strcspn(*row, " "));
        GQueue *queue = g_hash_table_lookup(visits, key);
        g_autofree char *next = g_strdup(queue ? g_queue_peek_head(queue) : NULL);
        bool is_found = false;
        while (queue && queue->length && !is_found) {
            g_autofree char *logged = g_queue_pop_head(queue);
            is_found = g_str_equal(logged, *row);
        }
        if (!is_found)
            ck_abort_msg("%s: printf gives\n%s\nand the debugger\n%s", path, *row,
                         next ? next : "nothing");
        count++;
    }
    return count;
}

static Debuggee *open_on(const Lab *lab, const char *source, const char *path)
{
    g_autoptr(GError) error = NULL;
    const LaunchTarget target = { source, .lab = lab,
                                  .shape = &g_array_index(lab->small_shapes, Shape, 1) };
    Debuggee *debuggee = debug_open(&target, NULL, &error);
    ck_assert_msg(debuggee, "%s: %s", path, error ? error->message : "");
    return debuggee;
}

/* Whatever way a right kernel takes, nothing may be said to be missing from its last output. */
static void check_lineage(Debuggee *debuggee, const char *path, bool must_be_exact)
{
    const CaseBuffer *output = debuggee->subject.answers->buffers;
    while (!output->expected)
        output++;
    g_autoptr(Why) why =
        debuggee_explain(debuggee, output->base, output->argument->size - 4, NULL, NULL);
    g_autofree char *text = why_text(why);
    ck_assert_msg(g_str_has_suffix(why->outcome, "which is right."), "%s: %s", path, why->outcome);
    for (guint i = 0; i < why->facts->len; i++)
        ck_assert_msg(!why_fact(why, i)->is_cause, "%s: %s", path, text);
    ck_assert_msg(!must_be_exact || g_str_has_prefix(why->table, "term"), "%s: %s", path, text);
}

static void check_file(const Lab *lab, const char *path, bool has_terms)
{
    g_autofree char *source = NULL;
    ck_assert(g_file_get_contents(path, &source, NULL, NULL));
    g_autoptr(Debuggee) debuggee = open_on(lab, source, path);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_autoptr(GPtrArray) logbooks = g_ptr_array_new_with_free_func((GDestroyNotify)logbook_free);
    g_autoptr(GHashTable) names =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Logged logged = { lines, logbooks, names };
    for (guint launch = 0; launch < debuggee->launches->len; launch++) {
        g_ptr_array_add(logbooks, debuggee_record(debuggee, launch, 0, NULL, NULL));
        ck_assert_ptr_nonnull(logbooks->pdata[launch]);
        choose_names(&logged, logbooks->pdata[launch]);
    }

    check_lineage(debuggee, path, has_terms);

    g_autofree char *printing = add_prints(&logged);
    g_autoptr(Debuggee) printer = open_on(lab, printing, path);
    SimtOptions options = printer->subject.options;
    options.max_output = 64 << 20;
    g_autoptr(Runtime) runtime = printer->subject.replay(&options, printer->subject.data);
    g_autoptr(GHashTable) visits = logged_visits(&logged);
    const guint count = compare_prints(path, visits, simt_run_output(runtime_device(runtime)));
    ck_assert_msg(count >= LEAST_COMPARED, "%s: only %u rows were printed", path, count);
}

static const char *const provided[] = {
    "vector-add",     "dot-product",    "stencil-repair", "transpose",     "gemm-naive",
    "gemm-coalesced", "gemm-tiled",     "gemm-repair",    "gemm-register", "gemm-vector",
    "gemm-split",     "gemm-pipelined", "gemm-tensor",
};

START_TEST(provided_kernels_show_what_printf_prints)
{
    g_autoptr(Lab) lab = lab_from_course(provided[_i]);
    g_autofree char *path = g_build_filename(lab->course_dir, lab->solution_path, NULL);
    /* That one cuts each number in two by its bits, which no sum of terms describes. */
    check_file(lab, path, !g_str_equal(provided[_i], "gemm-split"));
}
END_TEST

/* How many there are; and the nth's path, for the caller to free, if `path` is not NULL. */
static int find_cases(int n, char **path)
{
    glob_t found;
    glob("tests/cases/gemm/right/*.cu", 0, NULL, &found);
    const int count = (int)found.gl_pathc;
    if (path)
        *path = g_strdup(found.gl_pathv[n]);
    globfree(&found);
    return count;
}

START_TEST(right_cases_show_what_printf_prints)
{
    g_autoptr(Lab) lab = lab_new_gemm();
    g_autofree char *path = NULL;
    find_cases(_i, &path);
    check_file(lab, path, false);
}
END_TEST

Suite *debug_values_suite(void)
{
    Suite *suite = suite_create("debug_values");
    TCase *tests = tcase_create("printf");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, provided_kernels_show_what_printf_prints, 0, G_N_ELEMENTS(provided));
    tcase_add_loop_test(tests, right_cases_show_what_printf_prints, 0, MAX(find_cases(0, NULL), 1));
    suite_add_tcase(suite, tests);
    return suite;
}
