#include "course/term.h"

#include <string.h>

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

const CourseExpr *term_compile(const Field *field, const char *source, const SlotNames *scope)
{
    if (field_failed(field))
        return NULL;
    g_autoptr(GError) error = NULL;
    Expr *expr = expr_compile(source, scope->names, scope->count, &error);
    if (!expr) {
        field_fail(field, "in `%.80s`: %s", source, error->message);
        return NULL;
    }
    arena_own(&field->reader->memory, expr, (GDestroyNotify)expr_free);

    guint8 uses[MAX_SLOTS];
    CourseExpr *term = FIELD_NEW(field, CourseExpr, 1);
    for (guint slot = 0; slot < scope->count; slot++)
        if (expr_uses(expr, slot))
            uses[term->n_uses++] = slot;
    term->uses = arena_copy(&field->reader->memory, uses, term->n_uses);
    term->expr = expr;
    term->where = field_place(field);
    return term;
}

const CourseExpr *term_read(const Field *field, const SlotNames *scope)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (cJSON_IsBool(field->json))
        return term_compile(field, cJSON_IsTrue(field->json) ? "1" : "0", scope);
    if (cJSON_IsNumber(field->json))
        return term_compile(field, g_ascii_dtostr(number, sizeof number, field->json->valuedouble),
                            scope);
    return term_compile(field, field_as_text(field), scope);
}
