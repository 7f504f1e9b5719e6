/* A module: its header, functions and variables. */
#include "simt/ptx/parser.h"

#include <string.h>

#define MAX_TEXT_BYTES (256U << 20)

typedef struct {
    PtxModule module;
    Arena arena;
} OwnedModule;

static const void *keep_pointers(PtxParser *parser, const GPtrArray *list, uint32_t *count)
{
    *count = list->len;
    return arena_copy(parser->arena, list->pdata, list->len * sizeof(gpointer));
}

/* parameters: ('(' (parameter (',' parameter)*)? ')')? */
static const PtxVariable *const *parameters(PtxParser *parser, uint32_t *count)
{
    Lexer *lexer = &parser->lexer;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    if (lexer_accept(lexer, '(') && !lexer_accept(lexer, ')')) {
        do
            g_ptr_array_add(list, declare_parameter(parser));
        while (lexer_accept(lexer, ','));
        lexer_expect(lexer, ')');
    }
    return keep_pointers(parser, list, count);
}

/* tuning: directive (integer (',' integer)*)? | .pragma string ';' */
static void tuning(Lexer *lexer, PtxFunction *function)
{
    const Token name = lexer_take(lexer);
    uint32_t values[3] = { 1, 1, 1 };
    for (int i = 0; i < 3 && lexer->token.kind == TOKEN_INTEGER; i++) {
        const uint64_t value = lexer_take(lexer).bits;
        values[i] = MIN(value, UINT16_MAX);
        lexer_accept(lexer, ',');
    }
    if (token_is(&name, ".maxntid"))
        function->max_threads = MIN((uint64_t)values[0] * values[1] * values[2], UINT32_MAX);
    else if (token_is(&name, ".reqntid"))
        memcpy(function->required_threads, values, sizeof values);
    else if (token_is(&name, ".pragma"))
        lexer_skip_statement(lexer);
}

/* Looks past the results for the name, so that a function exists before its variables do. */
static PtxFunction *function_ahead(PtxParser *parser)
{
    Lexer ahead = parser->lexer;
    if (lexer_accept(&ahead, '('))
        while (ahead.token.kind != TOKEN_END && !lexer_accept(&ahead, ')'))
            lexer_take(&ahead);
    PtxSymbol *symbol = scope_symbol(parser, ahead.token.text, ahead.token.length);
    if (symbol->binding && symbol->binding->meaning.function)
        return parser->functions->pdata[symbol->binding->meaning.function->index];

    PtxFunction *function = arena_zeroed(parser->arena, sizeof *function);
    function->name = symbol->name;
    function->source_name = mangle_plain_name(parser->arena, symbol->name);
    function->index = parser->functions->len;
    g_ptr_array_add(parser->functions, function);
    scope_bind(parser, symbol, (PtxOperand){ .kind = PTX_OPERAND_FUNCTION, .function = function });
    return function;
}

static void pack_parameters(Lexer *lexer, PtxFunction *function, const Token *name)
{
    enum { MAX_PARAMETER_BYTES = 1 << 20 };
    uint32_t end = 0;
    for (uint32_t i = 0; i < function->n_parameters && !lexer->error; i++) {
        PtxVariable *parameter = (PtxVariable *)function->parameters[i];
        const uint32_t align = CLAMP(parameter->align, 1, 1024);
        parameter->offset = (end + align - 1) / align * align;
        if (parameter->size > MAX_PARAMETER_BYTES - parameter->offset)
            lexer_fail(lexer, name, "the parameters take more than 1 MiB");
        end = parameter->offset + (uint32_t)parameter->size;
    }
    function->parameter_bytes = end;
}

/* function: (.entry | .func) parameters name parameters tuning* (';' | '{' body) */
static void function(PtxParser *parser, bool is_kernel, bool is_weak)
{
    Lexer *lexer = &parser->lexer;
    PtxFunction *known = function_ahead(parser);
    const bool repeated = known->is_defined;
    PtxFunction *current = repeated ? arena_zeroed(parser->arena, sizeof *current) : known;
    parser->function = current;
    g_ptr_array_set_size(parser->variables, 0);
    scope_open(parser);
    current->is_kernel = is_kernel;
    current->results = parameters(parser, &current->n_results);
    const Token name = lexer_expect_name(lexer);
    current->parameters = parameters(parser, &current->n_parameters);
    pack_parameters(lexer, current, &name);
    while (lexer->token.kind == TOKEN_DIRECTIVE)
        tuning(lexer, current);
    if (!lexer_accept(lexer, '{'))
        lexer_expect(lexer, ';');
    else if (repeated && !is_weak)
        lexer_fail(lexer, &name, "%s is defined twice", known->name);
    else
        body_parse(parser);
    current->variables = keep_pointers(parser, parser->variables, &current->n_variables);
    scope_close(parser);
    parser->function = NULL;
}

/* .alias name ',' name ';' */
static void alias(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    const Token name = lexer_expect_name(lexer);
    lexer_expect(lexer, ',');
    const Token target = lexer_expect_name(lexer);
    const PtxOperand meaning = scope_resolve(parser, &target);
    if (!meaning.function)
        lexer_fail(lexer, &target, "an alias must name a function");
    scope_bind(parser, scope_symbol(parser, name.text, name.length), meaning);
    lexer_expect(lexer, ';');
}

/* .target name (',' name)* */
static void target(PtxParser *parser)
{
    do {
        const Token name = lexer_expect_name(&parser->lexer);
        parser->is_debug |= token_is(&name, "debug");
    } while (lexer_accept(&parser->lexer, ','));
}

/* definition: (.extern | .visible | .weak | .common)? (function | variables) */
static void definition(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    const bool is_extern = lexer_accept_word(lexer, ".extern");
    const bool is_weak = lexer_accept_word(lexer, ".weak");
    parser->is_linked = is_extern || is_weak || lexer_accept_word(lexer, ".visible") ||
                        lexer_accept_word(lexer, ".common");
    const bool is_kernel = lexer_accept_word(lexer, ".entry");
    if (is_kernel || lexer_accept_word(lexer, ".func"))
        function(parser, is_kernel, is_weak);
    else if (declare_starts_here(parser))
        declare_variables(parser, is_extern);
    else
        lexer_fail_expecting(lexer, "a function or a variable");
}

/* pragma: string ';' */
static void pragma(PtxParser *parser)
{
    const Token *text = &parser->lexer.token;
    const gsize lead = strlen("\"" PTX_HOST_PRAGMA);
    if (text->kind == TOKEN_STRING && text->length > lead &&
        g_str_has_prefix(text->text, "\"" PTX_HOST_PRAGMA)) {
        const PtxSymbol *symbol = scope_symbol(parser, text->text + lead, text->length - lead - 1);
        if (symbol->variable)
            symbol->variable->is_hosts = true;
    }
    lexer_skip_statement(&parser->lexer);
}

static void statement(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (lexer_accept_word(lexer, ".version") || lexer_accept_word(lexer, ".address_size"))
        lexer_take(lexer);
    else if (lexer_accept_word(lexer, ".target"))
        target(parser);
    else if (lexer_accept_word(lexer, ".file"))
        debug_parse_file(parser);
    else if (lexer_accept_word(lexer, ".section"))
        debug_parse_section(parser);
    else if (lexer_accept_word(lexer, ".pragma"))
        pragma(parser);
    else if (lexer_accept_word(lexer, ".alias"))
        alias(parser);
    else
        definition(parser);
}

static void parser_init(PtxParser *parser, Arena *arena)
{
    *parser = (PtxParser){
        .arena = arena,
        .scratch = g_string_new(NULL),
        .symbols = g_hash_table_new(g_str_hash, g_str_equal),
        .bindings = g_ptr_array_new(),
        .label_uses = g_array_new(FALSE, FALSE, sizeof(LabelUse)),
        .functions = g_ptr_array_new(),
        .module_variables = g_ptr_array_new(),
        .variables = g_ptr_array_new(),
        .instructions = g_array_new(FALSE, FALSE, sizeof(PtxInstruction)),
        .operands = g_array_new(FALSE, FALSE, sizeof(PtxOperand)),
        .files = g_hash_table_new(NULL, NULL),
        .first_lines = g_hash_table_new(NULL, NULL),
        .private_names = g_ptr_array_new(),
        .inline_sites = g_hash_table_new(NULL, NULL),
    };
    for (int id = 0; id < SECTION_COUNT; id++)
        parser->sections[id] = (Section){ g_byte_array_new(), g_hash_table_new(NULL, NULL) };
}

static void parser_clear(PtxParser *parser)
{
    g_string_free(parser->scratch, TRUE);
    g_hash_table_unref(parser->symbols);
    g_ptr_array_unref(parser->bindings);
    g_array_unref(parser->label_uses);
    g_ptr_array_unref(parser->functions);
    g_ptr_array_unref(parser->module_variables);
    g_ptr_array_unref(parser->variables);
    g_array_unref(parser->instructions);
    g_array_unref(parser->operands);
    g_hash_table_unref(parser->files);
    g_hash_table_unref(parser->first_lines);
    g_ptr_array_unref(parser->private_names);
    g_hash_table_unref(parser->inline_sites);
    for (int id = 0; id < SECTION_COUNT; id++) {
        g_byte_array_unref(parser->sections[id].bytes);
        g_hash_table_unref(parser->sections[id].symbols);
    }
}

/* Clears what belongs to one text alone. */
static void forget_text(PtxParser *parser)
{
    for (guint i = 0; i < parser->private_names->len; i++)
        ((PtxSymbol *)parser->private_names->pdata[i])->binding = NULL;
    g_ptr_array_set_size(parser->private_names, 0);
    g_hash_table_remove_all(parser->files);
    g_hash_table_remove_all(parser->first_lines);
    g_hash_table_remove_all(parser->inline_sites);
    for (int id = 0; id < SECTION_COUNT; id++) {
        g_byte_array_set_size(parser->sections[id].bytes, 0);
        g_hash_table_remove_all(parser->sections[id].symbols);
    }
}

static void parse_text(PtxParser *parser, const char *text, PtxFirstLine *first_line, void *data)
{
    if (strnlen(text, MAX_TEXT_BYTES) == MAX_TEXT_BYTES) {
        g_set_error(&parser->lexer.error, PTX_ERROR, 0, "the PTX is over %u MiB",
                    MAX_TEXT_BYTES >> 20);
        return;
    }
    forget_text(parser);
    lexer_start(&parser->lexer, text);
    debug_find_files(parser, first_line, data);
    while (parser->lexer.token.kind != TOKEN_END)
        statement(parser);
    if (!parser->lexer.error)
        source_names_attach(parser);
}

static uint32_t first_line_if_named(const char *path, void *name)
{
    const char *slash = strrchr(path, '/');
    return g_str_equal(slash ? slash + 1 : path, name);
}

PtxModule *ptx_module_parse(const char *text, const char *source_file, GError **error)
{
    return ptx_module_link((const char *const[]){ text, NULL }, first_line_if_named,
                           (void *)source_file, error);
}

PtxModule *ptx_module_link(const char *const *texts, PtxFirstLine *first_line, void *data,
                           GError **error)
{
    OwnedModule *owned = g_new0(OwnedModule, 1);
    PtxModule *module = &owned->module;
    PtxParser parser;
    parser_init(&parser, &owned->arena);
    for (; *texts && !parser.lexer.error; texts++)
        parse_text(&parser, *texts, first_line, data);
    module->functions = keep_pointers(&parser, parser.functions, &module->n_functions);
    module->variables = keep_pointers(&parser, parser.module_variables, &module->n_variables);
    module->is_debug = parser.is_debug;
    parser_clear(&parser);
    if (!parser.lexer.error)
        return module;
    g_propagate_error(error, parser.lexer.error);
    ptx_module_free(module);
    return NULL;
}

void ptx_module_free(PtxModule *module)
{
    if (module)
        arena_clear(&((OwnedModule *)module)->arena);
    g_free(module);
}
