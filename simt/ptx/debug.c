/* The directives that describe the source: .file, .loc and .section. */
#include "simt/ptx/parser.h"

#include <string.h>

typedef struct {
    uint32_t file, line, column;
} SourcePosition;

/* The .file directives come after the code that refers to them. */
void debug_find_files(PtxParser *parser, PtxFirstLine *first_line, void *data)
{
    for (const char *p = parser->lexer.start; (p = strstr(p, ".file"));) {
        p += strlen(".file");
        p += strspn(p, " \t");
        if (!g_ascii_isdigit(*p))
            continue;
        char *end = NULL;
        const uint32_t number = g_ascii_strtoull(p, &end, 10);
        p = end + strspn(end, " \t");
        if (*p != '"')
            continue;
        Lexer lexer;
        lexer_start(&lexer, p);
        if (lexer.token.kind == TOKEN_STRING && lexer.token.length >= 2) {
            g_autofree char *escaped = g_strndup(lexer.token.text + 1, lexer.token.length - 2);
            g_autofree char *path = g_strcompress(escaped);
            g_hash_table_insert(parser->files, GUINT_TO_POINTER(number),
                                (gpointer)arena_text(parser->arena, path));
            g_hash_table_insert(parser->first_lines, GUINT_TO_POINTER(number),
                                GUINT_TO_POINTER(first_line(path, data)));
        }
        p = lexer.rest;
    }
}

/* .file integer string (',' integer)* */
void debug_parse_file(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    lexer_expect_integer(lexer);
    if (lexer->token.kind != TOKEN_STRING)
        lexer_fail_expecting(lexer, "a file name");
    lexer_take(lexer);
    while (lexer_accept(lexer, ','))
        lexer_expect_integer(lexer);
}

static SourcePosition place(Lexer *lexer)
{
    SourcePosition result = { .file = lexer_expect_integer(lexer) };
    result.line = lexer_expect_integer(lexer);
    result.column = lexer_expect_integer(lexer);
    return result;
}

static gpointer place_key(SourcePosition at)
{
    return GSIZE_TO_POINTER((gsize)at.file << 48 ^ (gsize)at.column << 32 ^ at.line);
}

/* 0 for a place in someone else's file. */
static uint32_t learners_line(const PtxParser *parser, SourcePosition at)
{
    const uint32_t first =
        GPOINTER_TO_UINT(g_hash_table_lookup(parser->first_lines, GUINT_TO_POINTER(at.file)));
    return first && at.line ? first + at.line - 1 : 0;
}

static bool is_learners(const PtxParser *parser, SourcePosition at)
{
    return g_hash_table_lookup(parser->first_lines, GUINT_TO_POINTER(at.file));
}

/* The learner's line that a caller stands on, or was itself last inlined at; 0 if unknown. */
static uint32_t caller_line(const PtxParser *parser, SourcePosition caller)
{
    if (is_learners(parser, caller))
        return learners_line(parser, caller);
    return GPOINTER_TO_UINT(g_hash_table_lookup(parser->inline_sites, place_key(caller)));
}

/* .loc place (',' function_name name ('+' integer)? ',' inlined_at place)? */
void debug_parse_loc(PtxParser *parser)
{
    Lexer *lexer = &parser->lexer;
    const SourcePosition here = place(lexer);
    uint32_t line = 0;
    while (lexer_accept(lexer, ',')) {
        if (lexer_accept_word(lexer, "inlined_at")) {
            line = caller_line(parser, place(lexer));
        } else {
            lexer_expect_name(lexer);
            lexer_take(lexer);
            if (lexer_accept(lexer, '+'))
                lexer_expect_integer(lexer);
        }
    }
    if (is_learners(parser, here))
        line = learners_line(parser, here);
    else if (line)
        g_hash_table_insert(parser->inline_sites, place_key(here), GUINT_TO_POINTER(line));
    if (here.line)
        parser->file = g_hash_table_lookup(parser->files, GUINT_TO_POINTER(here.file));
    parser->line = line ? line : parser->line;
}

/* datum: integer | (name | section) ('+' integer | '-' name)? */
static uint64_t datum(PtxParser *parser, Section *section)
{
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind == TOKEN_INTEGER)
        return lexer_take(lexer).bits;
    if (lexer_accept(lexer, '-'))
        return -lexer_expect_integer(lexer);
    const Token name =
        lexer->token.kind == TOKEN_DIRECTIVE ? lexer_take(lexer) : lexer_expect_name(lexer);
    g_hash_table_insert(section->symbols, GUINT_TO_POINTER(section->bytes->len),
                        scope_symbol(parser, name.text, name.length));
    if (lexer_accept(lexer, '-'))
        lexer_expect_name(lexer);
    return lexer_accept(lexer, '+') ? lexer_expect_integer(lexer) : 0;
}

/* row: name ':' | type datum (',' datum)* */
static void section_row(PtxParser *parser, Section *section)
{
    Lexer *lexer = &parser->lexer;
    const uint32_t size = declare_type_size(&lexer->token);
    if (size == 0 || size > sizeof(uint64_t)) {
        lexer_expect_name(lexer);
        lexer_expect(lexer, ':');
        return;
    }
    lexer_take(lexer);
    do {
        const uint64_t value = datum(parser, section);
        g_byte_array_append(section->bytes, (const guint8 *)&value, size);
    } while (lexer_accept(lexer, ','));
}

/* .section name '{' row* '}' */
void debug_parse_section(PtxParser *parser)
{
    static const char *const names[SECTION_COUNT] = {
        [SECTION_INFO] = ".debug_info",
        [SECTION_ABBREV] = ".debug_abbrev",
        [SECTION_LOC] = ".debug_loc",
    };
    Lexer *lexer = &parser->lexer;
    const Token name = lexer_take(lexer);
    Section *section = NULL;
    for (int id = 0; id < SECTION_COUNT; id++)
        if (token_is(&name, names[id]))
            section = &parser->sections[id];
    lexer_expect(lexer, '{');
    while (!lexer_reached(lexer, '}')) {
        if (section)
            section_row(parser, section);
        else
            lexer_take(lexer);
    }
}
