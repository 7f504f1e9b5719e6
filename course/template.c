#include "course/template.h"

#include "answers/solver.h"
#include "expr/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Lists can be nested by name, so a short expression can have more items than memory holds. */
enum { MAX_RENDERED_BYTES = 4 * MAX_TEXT_BYTES };

/* ---- Expressions ---- */

G_STATIC_ASSERT(MAX_SLOTS <= G_MAXUINT8);

guint scope_declare(SlotNames *scope, const Field *field, const char *name)
{
    if (!text_is_identifier(name))
        field_fail(field, "a name starts with a letter, and holds only letters, digits and _");
    for (guint slot = 0; slot < scope->count; slot++)
        if (g_str_equal(scope->names[slot], name))
            field_fail(field,
                       "the name %s is taken: parameters, \"let\", symbols and parts "
                       "each need their own",
                       name);
    if (scope->count == MAX_SLOTS)
        field_fail(field, "an exercise may have at most %d names", MAX_SLOTS);
    if (field_failed(field))
        return 0;
    scope->names[scope->count] = name;
    return scope->count++;
}

/* Both give NULL after an error. A field may hold text, a number, true or false. */
static const CourseExpr *course_expr_compile(const Field *field, const char *source,
                                             const SlotNames *scope)
{
    if (field_failed(field))
        return NULL;
    g_autoptr(GError) error = NULL;
    Expr *compiled = expr_compile(source, scope->names, scope->count, solver_functions, &error);
    if (!compiled) {
        field_fail(field, "in `%.80s`: %s", source, error->message);
        return NULL;
    }
    arena_own(&field->reader->memory, compiled, (GDestroyNotify)expr_free);

    guint8 uses[MAX_SLOTS];
    CourseExpr *expr = FIELD_NEW(field, CourseExpr, 1);
    for (guint slot = 0; slot < scope->count; slot++)
        if (expr_uses(compiled, slot))
            uses[expr->n_uses++] = slot;
    expr->uses = arena_copy(&field->reader->memory, uses, expr->n_uses);
    expr->compiled = compiled;
    expr->where = field_place(field);
    return expr;
}

const CourseExpr *course_expr_read(const Field *field, const SlotNames *scope)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (cJSON_IsBool(field->json))
        return course_expr_compile(field, cJSON_IsTrue(field->json) ? "1" : "0", scope);
    if (cJSON_IsNumber(field->json))
        return course_expr_compile(
            field, g_ascii_dtostr(number, sizeof number, field->json->valuedouble), scope);
    return course_expr_compile(field, field_as_text(field), scope);
}

/* ---- Text ---- */

typedef enum { SHOW_PROSE, SHOW_PLAIN, SHOW_FIGURES, SHOW_SI, SHOW_COUNT } Show;

/* Literal text, then a value. The last piece has no expression. */
struct Template {
    const char *literal;
    gsize length;
    const CourseExpr *expr;
    Show show;
    int figures;
    const char *word; /* a unit or a noun */
    const Template *next;
};

/* The first `mark` outside quotes; for "|", one that is not half of "||". */
static const char *find_mark(const char *text, const char *mark)
{
    char quote = 0;
    for (; *text; text++) {
        if (quote)
            quote = *text == quote ? 0 : quote;
        else if (*text == '\'' || *text == '"')
            quote = *text;
        else if (text[0] == '|' && text[1] == '|')
            text++;
        else if (g_str_has_prefix(text, mark))
            return text;
    }
    return NULL;
}

/* format = FIGURES | "plain" | "si" UNIT | "count" NOUN */
static void read_format(const Field *field, const char *format, Template *piece)
{
    const char *space = strchr(format, ' ');
    guint64 figures = 0;
    piece->word = space ? space + 1 : "";
    if (g_ascii_string_to_unsigned(format, 10, 1, 15, &figures, NULL))
        piece->show = SHOW_FIGURES;
    else if (g_str_equal(format, "plain"))
        piece->show = SHOW_PLAIN;
    else if (g_str_has_prefix(format, "si "))
        piece->show = SHOW_SI;
    else if (g_str_has_prefix(format, "count "))
        piece->show = SHOW_COUNT;
    else
        field_fail(field, "after | comes a number of figures, plain, si UNIT or count NOUN");
    piece->figures = figures;
}

/* value = "{{" expression ["|" format] "}}". Gives what follows it. */
static const char *read_value(const Field *field, const SlotNames *scope, const char *open,
                              Template *piece)
{
    const char *close = find_mark(open + 2, "}}");
    if (!close) {
        field_fail(field, "`%.30s` has no closing }}; in code, write { { with a space", open);
        return "";
    }
    char *source = memcpy(FIELD_NEW(field, char, close - open), open + 2, close - open - 2);
    const char *bar = find_mark(source, "|");
    if (bar) {
        source[bar - source] = '\0';
        read_format(field, g_strstrip(source + (bar - source) + 1), piece);
    }
    piece->expr = course_expr_compile(field, source, scope);
    return close + 2;
}

const Template *template_read(const Field *field, const SlotNames *scope, TemplateStyle style)
{
    if (!field->json)
        return NULL;
    const char *text = field_as_text(field);
    if (style == TEMPLATE_LINE && strchr(text, '\n'))
        text = g_strdelimit(arena_text(&field->reader->memory, text), "\n", ' ');
    gboolean in_code = FALSE;
    Template *first = FIELD_NEW(field, Template, 1);
    for (Template *piece = first; !field_failed(field);) {
        const char *open = strstr(text, "{{");
        while (open && open[2] == '{')
            open++;
        piece->literal = text;
        piece->length = open ? (gsize)(open - text) : strlen(text);
        if (!open)
            return first;
        for (; text < open; text++)
            in_code ^= *text == '`';
        piece->show = in_code || style == TEMPLATE_CODE ? SHOW_PLAIN : SHOW_PROSE;
        text = read_value(field, scope, open, piece);
        Template *next = FIELD_NEW(field, Template, 1);
        piece->next = next;
        piece = next;
    }
    return NULL;
}

static char *format_number(const Template *piece, double number)
{
    if (piece->show == SHOW_SI)
        return number_format_si(number, piece->word);
    /* Shown as 2,731, a value of 2730.67 would look like an exact count. */
    const int usual = fabs(number) >= 1000 ? 6 : 4;
    g_autofree char *text = number_format(number, piece->figures ? piece->figures : usual);
    if (piece->show == SHOW_COUNT)
        return g_strconcat(text, " ", piece->word, number == 1 ? "" : "s", NULL);
    return g_steal_pointer(&text);
}

static void append_value(GString *out, const Template *piece, ExprValue value)
{
    if (value.kind == EXPR_LIST) {
        for (guint i = 0; i < value.count && out->len < MAX_RENDERED_BYTES; i++)
            append_value(g_string_append(out, i ? ", " : ""), piece, value.items[i]);
        return;
    }
    const gboolean plain = piece->show == SHOW_PLAIN || value.kind != EXPR_NUMBER;
    g_autofree char *text = plain ? expr_value_format(value) : format_number(piece, value.number);
    g_string_append(out, text);
}

char *template_render(const Template *template, CourseEvaluator evaluate, gpointer data)
{
    GString *out = g_string_new(NULL);
    for (const Template *piece = template; piece; piece = piece->next) {
        g_string_append_len(out, piece->literal, piece->length);
        ExprValue value = { 0 };
        if (piece->expr)
            append_value(out, piece, evaluate(piece->expr, data, &value) ? value : expr_text("?"));
    }
    return g_string_free(out, FALSE);
}

/* ---- JSON ---- */

struct JsonTemplate {
    const cJSON *json;
    const Template *text; /* of a string */
    const JsonTemplate *children;
};

static void read_node(const Field *field, const SlotNames *scope, JsonTemplate *node)
{
    node->json = field->json;
    if (cJSON_IsString(field->json))
        node->text = template_read(field, scope, TEMPLATE_CODE);
    JsonTemplate *children = FIELD_NEW(field, JsonTemplate, cJSON_GetArraySize(field->json));
    node->children = children;
    FIELD_EACH (child, field)
        read_node(&child, scope, &children[child.index]);
}

const JsonTemplate *json_template_read(const Field *field, const SlotNames *scope)
{
    if (!field_map(field, G_MAXUINT))
        return NULL;
    JsonTemplate *template = FIELD_NEW(field, JsonTemplate, 1);
    read_node(field, scope, template);
    return template;
}

static cJSON *value_to_json(ExprValue value, guint depth)
{
    if (value.kind == EXPR_NUMBER)
        return cJSON_CreateNumber(value.number);
    if (value.kind == EXPR_TEXT)
        return cJSON_CreateString(value.text);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; depth > 0 && i < value.count; i++)
        cJSON_AddItemToArray(list, value_to_json(value.items[i], depth - 1));
    return list;
}

static cJSON *render_string(const Template *text, CourseEvaluator evaluate, gpointer data)
{
    const gboolean lone = text->expr && !text->length && !text->next->expr && !text->next->length;
    ExprValue value = { 0 };
    if (lone && evaluate(text->expr, data, &value))
        return value_to_json(value, 1);
    g_autofree char *string = template_render(text, evaluate, data);
    return cJSON_CreateString(string);
}

cJSON *json_template_render(const JsonTemplate *template, CourseEvaluator evaluate, gpointer data)
{
    if (template->text)
        return render_string(template->text, evaluate, data);
    cJSON *json = cJSON_Duplicate(template->json, FALSE);
    const JsonTemplate *node = template->children;
    for (const cJSON *child = template->json->child; child; child = child->next) {
        cJSON *rendered = json_template_render(node++, evaluate, data);
        if (child->string)
            cJSON_AddItemToObject(json, child->string, rendered);
        else
            cJSON_AddItemToArray(json, rendered);
    }
    return json;
}
