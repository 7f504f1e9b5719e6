#include "course/diagram/sketch.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

void sketch_frame(Sketch *sketch, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *caption = g_strdup_vprintf(format, args);
    va_end(args);
    sketch->art = document_frame(sketch->steps, caption);
    sketch->column = 0;
}

void sketch_put(Sketch *sketch, Ink ink, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    document_span(sketch->art, ink, "%s", text);
    for (const char *at = text; *at; at++) {
        sketch->column = *at == '\n' ? 0 : sketch->column + 1;
        if (*at != ' ')
            sketch->width = MAX(sketch->width, sketch->column);
    }
}

void sketch_newline(Sketch *sketch)
{
    sketch_put(sketch, INK_PLAIN, "\n");
}

void sketch_fill(Sketch *sketch, Ink ink, char glyph, int column)
{
    g_autofree char *run = g_strnfill((gsize)MAX(column - sketch->column, 0), glyph);
    sketch_put(sketch, ink, "%s", run);
}

void sketch_label(Sketch *sketch, int width, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *label = g_strdup_vprintf(format, args);
    va_end(args);
    sketch_put(sketch, INK_PLAIN, "%s%-*s", sketch->column ? "\n" : "", width, label);
}

int sketch_count(const Field *data, const char *key, int fallback, int low, int high)
{
    const double value = member_number(data, key, fallback ? fallback : (double)NAN, low, high);
    const Field field = field_member(data, key);
    if (value != floor(value))
        field_fail(&field, "must be a whole number");
    return field_failed(data) ? low : (int)value;
}

int sketch_digits(gint64 number)
{
    return g_snprintf(NULL, 0, "%" G_GINT64_FORMAT, number);
}

#define AS_NAME(id, name, keys) name,
static const char *const kind_names[] = { DIAGRAM_KINDS(AS_NAME) NULL };

#define AS_ROW(id, name, keys) { sketch_##id, "kind " keys },
static const struct {
    void (*draw)(Sketch *sketch, const Field *data);
    const char *keys;
} kinds[] = { DIAGRAM_KINDS(AS_ROW) };

Document *diagram_draw(const char *text, GError **error)
{
    g_autoptr(cJSON) json = json_parse("", text, strlen(text), NULL);
    if (!json) {
        input_error(error, "must be one JSON object, with no key twice");
        return NULL;
    }
    g_auto(JsonReader) reader = { 0 };
    const Field data = { .reader = &reader, .json = json }, kind = field_member(&data, "kind");
    field_required(&kind);
    const guint index = member_choice(&data, "kind", kind_names, 0);
    g_autoptr(Document) steps = document_new();
    steps->kind = BLOCK_STEPS;
    Sketch sketch = { .steps = steps };
    if (!field_failed(&data) && field_object(&data, kinds[index].keys))
        kinds[index].draw(&sketch, &data);
    if (!json_reader_ok(&reader, error))
        return NULL;
    if (sketch.width > DIAGRAM_WIDTH) {
        input_error(error, "this needs %d columns, and a drawing may have %d; use smaller numbers",
                    sketch.width, DIAGRAM_WIDTH);
        return NULL;
    }
    return g_steal_pointer(&steps);
}
