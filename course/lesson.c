#include "course/lesson.h"

#include "base/list.h"
#include "course/diagram/diagram.h"

/* What a screen of 80 columns leaves for a drawing, beside its bar and the scroll bar. */
enum { WIDEST_UNFOLDED = 75 };

static gboolean is_code_in(const Document *block, const char *language)
{
    return block->kind == BLOCK_CODE && g_str_equal(block->marker, language);
}

static Document *draw_block(const Document *block, GError **error)
{
    g_autofree char *data = document_own_text(block);
    return diagram_draw(data, error);
}

static void draw_diagrams(Document *parent)
{
    for (guint i = 0; parent->blocks && i < parent->blocks->len; i++) {
        Document *block = parent->blocks->pdata[i];
        draw_diagrams(block);
        if (!is_code_in(block, "draw"))
            continue;
        g_autoptr(GError) error = NULL;
        Document *diagram = draw_block(block, &error);
        if (!diagram) {
            diagram = document_new();
            document_span(diagram, INK_BAD, "This drawing cannot be shown (%s)", error->message);
        }
        parent->blocks->pdata[i] = diagram;
        document_free(block);
    }
}

void lesson_write(Document *document, const char *text)
{
    Document *lesson = document_add(document, BLOCK_TEXT);
    document_markdown(lesson, text);
    draw_diagrams(lesson);
}

/* The longest line of code in the block or inside it. */
static int widest_line(const Document *block)
{
    g_autofree char *text = block->kind == BLOCK_CODE ? document_own_text(block) : g_strdup("");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    int widest = 0;
    for (char **line = lines; *line; line++)
        widest = MAX(widest, (int)g_utf8_strlen(g_strchomp(*line), -1));
    for (guint i = 0; block->blocks && i < block->blocks->len; i++)
        widest = MAX(widest, widest_line(block->blocks->pdata[i]));
    return widest;
}

static void check_steps(const char *path, const Document *steps, GPtrArray *problems)
{
    if (!steps->blocks)
        list_add(problems, "%s:%d: steps: has no frames", path, steps->line);
    for (guint i = 0; steps->blocks && i < steps->blocks->len; i++)
        if (!widest_line(steps->blocks->pdata[i]))
            list_add(problems, "%s:%d: steps: frame %u needs a caption, and a drawing below it",
                     path, steps->line, i + 1);
}

static void check_block(const char *path, const Document *block, GPtrArray *problems,
                        GPtrArray *advice)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Document) diagram = is_code_in(block, "draw") ? draw_block(block, &error) : NULL;
    if (error)
        list_add(problems, "%s:%d: draw: %s", path, block->line, error->message);
    if (block->kind == BLOCK_STEPS)
        check_steps(path, block, problems);
    if ((block->kind == BLOCK_STEPS || is_code_in(block, "text")) &&
        widest_line(block) > WIDEST_UNFOLDED)
        list_add(advice, "%s:%d: this drawing is %d columns wide, and will fold; keep it within %d",
                 path, block->line, widest_line(block), DIAGRAM_WIDTH);
    for (guint i = 0; block->blocks && i < block->blocks->len; i++)
        check_block(path, block->blocks->pdata[i], problems, advice);
}

void lesson_check(const char *path, const char *text, GPtrArray *problems, GPtrArray *advice)
{
    g_autoptr(Document) document = document_new();
    document_markdown(document, text);
    check_block(path, document, problems, advice);
}
