#include "toolchain/sides.h"

#include "simt/ptx/ptx.h"
#include "toolchain/log.h"
#include "toolchain/rewrite.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_ERRORS = 8, MAX_CALL_DEPTH = 200 };

/* The built-in functions that have no version for the host. They leave no call in the PTX. */
#define DEVICE_INTRINSICS                                                                          \
    "@(atomic@(Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)?(_block|_system)|__syncthreads*|"      \
    "__syncwarp|__threadfence*|__shfl*|__@(ballot|any|all)_sync|__activemask|__ldg|__trap|"        \
    "__@(exp|exp10|log|log2|log10|pow|sin|cos|tan|fdivide|saturate)f|__@(popc|clz|ffs|brev)?(ll)|" \
    "__f@(add|sub|mul|div|maf|sqrt|rcp)_r[nzud]|__?(u)mul@(24|hi)|__float_as_?(u)int|"             \
    "__?(u)int_as_float|__nanosleep)"

typedef struct {
    const Unit *unit;
    CompileResult *result;
    GHashTable *host_variables; /* a name's token to whether device code may not use it */
    guint8 *walked;             /* for each function, the Sides from which it has been */
    guint errors, last_line;
} SideChecker;

/* Takes `message`. */
static void refuse(SideChecker *checker, CompileOutcome outcome, guint line, char *message)
{
    g_autofree char *text = message;
    if (line == checker->last_line || checker->errors++ >= MAX_ERRORS)
        return;
    checker->last_line = line;
    diagnostics_add(checker->result->diagnostics, TRUE, line, "%s", text);
    if (checker->result->outcome != COMPILE_ERROR)
        checker->result->outcome = outcome;
}

static char *host_function_message(const char *name)
{
    return g_strdup_printf("%s is a host function, and device code cannot call it; a function for "
                           "kernels needs __device__, or __host__ __device__ to serve both sides",
                           name);
}

/* ---- Variables ---- */

/* Device code may read a constant of the host's only if it is a number or a plain struct. */
static gboolean is_host_variable(const Outline *outline, const OutlineEntry *entry)
{
    guint end = entry->first;
    if (entry->is_class)
        for (end = entry->end;
             end > entry->first && !source_token_is(outline_token(outline, end - 1), "}");)
            end--;
    const guint declarators = end;
    while (end < entry->end && !source_token_among(outline_token(outline, end), "= { ("))
        end++;
    return !entry->marks && (!outline_holds(outline, entry->first, end, "const constexpr") ||
                             outline_holds(outline, declarators, end, "[ *"));
}

static void note_variables(SideChecker *checker, const GArray *entries, gboolean are_members)
{
    const Outline *outline = &checker->unit->outline;
    for (guint i = 0; i < entries->len; i++) {
        const OutlineEntry *entry = &g_array_index(entries, OutlineEntry, i);
        if (entry->body ||
            (are_members && !outline_holds(outline, entry->first, entry->end, "static")))
            continue;
        const gboolean is_hosts = is_host_variable(outline, entry);
        for (guint n = 0; n < entry->names->len; n++)
            if (!is_hosts ||
                !g_hash_table_contains(checker->host_variables, entry->names->pdata[n]))
                g_hash_table_insert(checker->host_variables, entry->names->pdata[n],
                                    GINT_TO_POINTER(is_hosts));
    }
}

static gboolean is_local_static(const PtxVariable *variable)
{
    return g_str_has_prefix(variable->name, "_ZZ");
}

static gboolean lives_on_host(const SideChecker *checker, const PtxVariable *variable)
{
    const char *name = variable->source.name;
    return variable->space == PTX_GLOBAL && name && !is_local_static(variable) &&
           g_hash_table_lookup(checker->host_variables,
                               &(SourceToken){ .text = name, .length = strlen(name) });
}

/* Tells the interpreter which variables are the host's alone. Of a function's static variables the
 * host can name no others, and those of device code need no telling. */
static void mark_host_variables(const SideChecker *checker, const PtxModule *module)
{
    g_autofree char *unmarked = checker->result->ptx;
    GString *ptx = g_string_new(unmarked);
    for (guint i = 0; i < module->n_variables; i++) {
        const PtxVariable *variable = module->variables[i];
        if (variable->space == PTX_GLOBAL &&
            (is_local_static(variable) || lives_on_host(checker, variable)))
            g_string_append_printf(ptx, "\n.pragma \"" PTX_HOST_PRAGMA "%s\";", variable->name);
    }
    checker->result->ptx = g_string_free(ptx, FALSE);
}

/* ---- The call graph ---- */

/* Our own headers stand for the host's libraries, except those that device code has too. */
static gboolean is_host_library(const char *file)
{
    return file && strstr(file, "wt_") && !strstr(file, "wt_math") &&
           !strstr(file, "wt_host_calls");
}

static Side side_of(const PtxInstruction *instruction)
{
    Side side = SIDE_NONE;
    if (instruction->file && rewrite_read_path(instruction->file, &side))
        return side;
    return is_host_library(instruction->file) ? SIDE_HOST : SIDE_NONE;
}

/* A function ends with code of its own, whatever was inlined before. */
static const PtxInstruction *own_instruction(const PtxFunction *function)
{
    static const PtxInstruction none = { 0 };
    return function->n_instructions ? &function->instructions[function->n_instructions - 1] : &none;
}

/* How a walk came to where it is. */
typedef struct {
    Side side;   /* that it runs on */
    Side caller; /* the side of the last code of the learner's that may run there */
    guint line;  /* of that code */
    gboolean is_in_toolkit, is_conditional;
    guint depth;
} CallPath;

/* The name of the function that an instruction comes from, though it may have been inlined. */
static char *name_at(const SideChecker *checker, const PtxFunction *function,
                     const PtxInstruction *instruction)
{
    const OutlineEntry *entry = outline_declaration_on(&checker->unit->outline, instruction->line);
    if (side_of(own_instruction(function)) == side_of(instruction) &&
        function->source_name[0] != '_')
        return g_strdup_printf("\"%s\"", function->source_name);
    if (!is_host_library(instruction->file) && entry && entry->function)
        return g_strdup_printf("\"%.*s\"", (int)entry->function->length, entry->function->text);
    return g_strdup("what this line calls");
}

/* From a __host__ __device__ function nvcc only warns of a call to the host's, and then compiles as
 * if that place were never reached. So the kernel is broken only if it does get there. */
static void refuse_host_code(SideChecker *checker, const CallPath *path, const char *name,
                             const char *file)
{
    const gboolean is_library = is_host_library(file);
    const gboolean reports_failure = is_library && !strstr(file, "wt_std");
    if (path->is_in_toolkit && is_library)
        return;
    if (path->caller == SIDE_BOTH && path->is_conditional && reports_failure)
        return;
    if (path->caller == SIDE_BOTH)
        refuse(
            checker, path->is_conditional ? COMPILE_UNSUPPORTED : COMPILE_ERROR, path->line,
            g_strdup_printf("%s is a host function, and a kernel reaches this call; nvcc only "
                            "warns, but it leaves the call out, and the kernel then does not work",
                            name));
    else if (is_library)
        refuse(checker, COMPILE_ERROR, path->line,
               g_strdup_printf(
                   "%s belongs to a library of the host's, and device code cannot use it", name));
    else
        refuse(checker, COMPILE_ERROR, path->line, host_function_message(name));
}

static void refuse_other_side(SideChecker *checker, const CallPath *path,
                              const PtxFunction *function, const PtxInstruction *instruction)
{
    g_autofree char *name = name_at(checker, function, instruction);
    /* A class keeps the device's branch of #ifdef __CUDA_ARCH__, which nvcc's host would not. */
    const gboolean may_be_guarded = path->caller == SIDE_BOTH && checker->unit->has_two_passes;
    if (path->side == SIDE_DEVICE)
        refuse_host_code(checker, path, name, instruction->file);
    else if (!may_be_guarded)
        refuse(checker, COMPILE_ERROR, path->line,
               g_strdup_printf("%s is a __device__ function, and host code cannot call it; mark it "
                               "__host__ __device__ to serve both sides",
                               name));
}

/* Whether a statement on the line starts with this name, and is no launch. */
static gboolean line_calls(const Outline *outline, guint line, const SourceToken *name)
{
    for (guint i = 1; i < outline->code->len; i++) {
        const SourceToken *token = outline_token(outline, i);
        if (token->line != line || !source_token_equal(token, name) ||
            !source_token_among(outline_token(outline, i - 1), "; { } ) : else"))
            continue;
        while (
            i + 3 < outline->code->len && !source_token_among(outline_token(outline, i), "( ;") &&
            !source_tokens_match(outline_token(outline, i), outline_token(outline, i + 3), "< < <"))
            i++;
        if (source_token_is(outline_token(outline, i), "("))
            return TRUE;
    }
    return FALSE;
}

/* NVRTC lets a kernel be called like a function, and inlines it. Returns whether this instruction
 * is the first of such a copy. */
static gboolean refuse_called_kernel(SideChecker *checker, const CallPath *path,
                                     const PtxInstruction *instruction)
{
    const Outline *outline = &checker->unit->outline;
    for (guint i = 0; i < outline->kernels->len; i++) {
        const OutlineEntry *kernel = outline->kernels->pdata[i];
        const SourceToken *name = kernel->function;
        const guint last = outline_token(outline, kernel->end - 1)->line;
        if (instruction->line < name->line || instruction->line > last ||
            (path->line >= name->line && path->line <= last) ||
            !line_calls(outline, path->line, name))
            continue;
        refuse(
            checker, COMPILE_ERROR, path->line,
            g_strdup_printf("\"%.*s\" is a kernel, and cannot be called like a function; launch it "
                            "with <<<blocks, threads>>> before its arguments",
                            (int)name->length, name->text));
        return TRUE;
    }
    return FALSE;
}

static void walk(SideChecker *checker, const PtxFunction *function, CallPath path);

static void follow_variable(SideChecker *checker, const PtxVariable *variable, const CallPath *path)
{
    if (lives_on_host(checker, variable))
        refuse(checker, COMPILE_ERROR, path->line,
               g_strdup_printf("\"%s\" is a variable of the host's, and device code cannot use it; "
                               "pass it as an argument, or declare it __device__ or __constant__",
                               variable->source.name));
    /* A table of virtual functions may hold those of both sides. */
    for (guint i = 0; i < variable->n_relocations && !g_str_has_prefix(variable->name, "_ZTV"); i++)
        if (variable->relocations[i].function)
            walk(checker, variable->relocations[i].function, *path);
}

/* Host code that reads one of these gets past nvcc's compiler, and fails to link. */
static void check_special(SideChecker *checker, const char *special, guint line)
{
    static const struct {
        const char *prefix, *name;
    } built_ins[] = {
        { "%tid.", "threadIdx" },  { "%ntid.", "blockDim" },  { "%ctaid.", "blockIdx" },
        { "%nctaid.", "gridDim" }, { "WARP_SZ", "warpSize" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(built_ins); i++)
        if (g_str_has_prefix(special, built_ins[i].prefix))
            refuse(checker, COMPILE_ERROR, line,
                   g_strdup_printf("the built-in variable \"%s\" is for device code, and a host "
                                   "function cannot read it",
                                   built_ins[i].name));
}

static void follow_operand(SideChecker *checker, const PtxInstruction *instruction,
                           const PtxOperand *operand, const CallPath *path)
{
    const PtxFunction *callee = operand->kind == PTX_OPERAND_FUNCTION ? operand->function : NULL;
    const gboolean is_call = g_str_has_prefix(instruction->mnemonic, "call");
    if (operand->kind == PTX_OPERAND_SPECIAL && side_of(instruction) == SIDE_HOST)
        check_special(checker, operand->name, path->line);
    else if (operand->variable && !operand->variable->owner && path->side == SIDE_DEVICE)
        follow_variable(checker, operand->variable, path);
    else if (callee && !callee->is_kernel && (is_call || path->side == SIDE_DEVICE))
        walk(checker, callee, *path);
    else if (callee && !callee->is_kernel && side_of(instruction) == SIDE_HOST &&
             side_of(own_instruction(callee)) == SIDE_DEVICE)
        refuse(checker, COMPILE_ERROR, path->line,
               g_strdup_printf(
                   "host code takes the address of the __device__ function \"%s\"; nvcc allows "
                   "that, but neither side can call what it gets. Make the function a "
                   "template argument",
                   callee->source_name));
}

/* A function of the other side is looked at again for each caller, to report that caller's line. */
static void walk(SideChecker *checker, const PtxFunction *function, CallPath path)
{
    const Side other = SIDE_BOTH ^ path.side;
    if (side_of(own_instruction(function)) == other) {
        refuse_other_side(checker, &path, function, own_instruction(function));
        return;
    }
    if ((checker->walked[function->index] & path.side) || ++path.depth > MAX_CALL_DEPTH)
        return;
    checker->walked[function->index] |= path.side;
    path.is_conditional = FALSE;
    for (guint i = 0; i < function->n_instructions; i++) {
        const PtxInstruction *instruction = &function->instructions[i];
        const Side side = side_of(instruction);
        if (side == SIDE_DEVICE && i > 0 && refuse_called_kernel(checker, &path, instruction))
            return;
        if (side == other) {
            refuse_other_side(checker, &path, function, instruction);
            continue;
        }
        Side ignored;
        const gboolean is_learners =
            instruction->file && rewrite_read_path(instruction->file, &ignored);
        path.is_in_toolkit = instruction->file && !is_learners && !strstr(instruction->file, "wt_");
        path.is_conditional |= instruction->guard != NULL;
        path.caller = is_learners && side ? side : path.caller;
        path.line = is_learners && side ? instruction->line : path.line;
        for (guint k = 0; k < instruction->n_operands; k++)
            follow_operand(checker, instruction, &instruction->operands[k], &path);
    }
}

static void walk_module(SideChecker *checker, const PtxModule *module)
{
    g_autofree guint8 *walked = g_malloc0(module->n_functions + 1);
    checker->walked = walked;
    for (guint i = 0; i < module->n_functions; i++) {
        const PtxInstruction *own = own_instruction(module->functions[i]);
        const Side side = side_of(own);
        if ((side == SIDE_HOST || side == SIDE_DEVICE) && !is_host_library(own->file))
            walk(checker, module->functions[i],
                 (CallPath){ .side = side, .caller = side, .line = own->line });
    }
}

/* ---- What leaves no trace in the PTX ---- */

static gboolean line_holds(const Unit *unit, guint line, const char *words)
{
    for (guint i = 0; i < unit->tokens->len; i++) {
        const SourceToken *token = &g_array_index(unit->tokens, SourceToken, i);
        if (token->line == line && source_token_among(token, words))
            return TRUE;
    }
    return FALSE;
}

/* A call of a constexpr function may be worked out while compiling. So the host's are marked as
 * deprecated, and the compiler's warnings say where device code uses them. */
static void check_constexpr_calls(SideChecker *checker)
{
    GPtrArray *diagnostics = checker->result->diagnostics;
    for (guint i = 0; i < diagnostics->len;) {
        const CompileDiagnostic *warning = diagnostics->pdata[i];
        if (!strstr(warning->message, REWRITE_HOST_ONLY_NOTE)) {
            i++;
            continue;
        }
        const char *quote = strchrnul(warning->message, '"');
        g_autofree char *name =
            g_strdup_printf("%.*s\"", (int)strcspn(quote + 1, "\"(<") + 1, quote);
        if (!line_holds(checker->unit, warning->line, "decltype noexcept"))
            refuse(checker, COMPILE_ERROR, warning->line,
                   g_str_has_prefix(name, "\"std::")
                       ? g_strdup_printf(
                             "%s belongs to a library of the host's, and device code cannot use it",
                             name)
                       : host_function_message(name));
        g_ptr_array_remove_index(diagnostics, i);
    }
}

static void check_intrinsics(SideChecker *checker, const bool *is_kept)
{
    const Unit *unit = checker->unit;
    for (guint i = 1; i + 1 < unit->tokens->len; i++) {
        const SourceToken *token = &g_array_index(unit->tokens, SourceToken, i);
        if (!is_kept[i] || unit->sides[i] != SIDE_HOST || !strchr("_a", *token->text) ||
            source_token_among(token - 1, ". > :"))
            continue;
        g_autofree char *name = source_token_text(token);
        const gboolean is_call = source_token_is(token + 1, "(") &&
                                 fnmatch(DEVICE_INTRINSICS, name, FNM_EXTMATCH) == 0 &&
                                 !outline_definition(&unit->outline, name);
        if (is_call || g_str_equal(name, "__shared__"))
            refuse(checker, COMPILE_ERROR, token->line,
                   g_strdup_printf("\"%s\" is for device code, and a host function cannot use it",
                                   name));
    }
}

static gboolean derives_from(const Outline *outline, guint derived, guint base)
{
    while (base < outline->code->len &&
           !source_token_among(outline_token(outline, base + 1), "{ : final"))
        base++;
    gboolean in_bases = FALSE;
    for (; derived < outline->code->len && !source_token_is(outline_token(outline, derived), "{");
         derived++) {
        if (in_bases &&
            source_token_equal(outline_token(outline, derived), outline_token(outline, base)))
            return TRUE;
        in_bases |= source_token_is(outline_token(outline, derived), ":");
    }
    return FALSE;
}

/* Whether `member` overrides `base`, which is virtual, and only one of them is for the device. */
static gboolean overrides_other_side(const Outline *outline, const OutlineEntry *member,
                                     const OutlineEntry *base)
{
    if (!member->function || !source_token_equal(member->function, base->function) ||
        !((member->marks ^ base->marks) & SIDE_DEVICE) ||
        !derives_from(outline, member->owner, base->owner))
        return FALSE;
    const guint end = outline_skip_brackets(outline, member->parameters);
    return outline_holds(outline, end, member->body ? member->body : member->end,
                         "override final") ||
           end - member->parameters ==
               outline_skip_brackets(outline, base->parameters) - base->parameters;
}

static void check_overrides(SideChecker *checker, const bool *is_kept)
{
    enum { MAX_MEMBERS = 2000 };
    const Outline *outline = &checker->unit->outline;
    const guint count = MIN(outline->members->len, MAX_MEMBERS);
    for (guint b = 0; b < count; b++) {
        const OutlineEntry *base = &g_array_index(outline->members, OutlineEntry, b);
        if (!base->function || !outline_holds(outline, base->first, base->parameters, "virtual"))
            continue;
        for (guint m = b + 1; m < count; m++) {
            const OutlineEntry *member = &g_array_index(outline->members, OutlineEntry, m);
            if (overrides_other_side(outline, member, base) &&
                is_kept[outline_position(outline, member->first)])
                refuse(
                    checker, COMPILE_ERROR, member->function->line,
                    g_strdup_printf("\"%.*s\" and the virtual function that it overrides must both "
                                    "be __device__, or neither",
                                    (int)member->function->length, member->function->text));
        }
    }
}

void sides_check(const Unit *unit, const bool *is_kept, CompileResult *result)
{
    g_autoptr(GHashTable) variables = g_hash_table_new(source_token_hash, source_token_equal);
    SideChecker checker = { .unit = unit, .result = result, .host_variables = variables };
    note_variables(&checker, unit->outline.declarations, FALSE);
    note_variables(&checker, unit->outline.members, TRUE);
    check_overrides(&checker, is_kept);
    check_constexpr_calls(&checker);
    g_autoptr(PtxModule) module = ptx_module_parse(result->ptx, COMPILE_FILE_NAME, NULL);
    if (module) {
        walk_module(&checker, module);
        mark_host_variables(&checker, module);
    }
    check_intrinsics(&checker, is_kept);
    result->has_wrong_side = result->outcome != COMPILE_OK;
    if (result->has_wrong_side)
        g_clear_pointer(&result->ptx, g_free);
}
