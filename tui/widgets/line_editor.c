#include "tui/widgets/line_editor.h"

#include "base/text.h"

struct LineEditor {
    GString *text;
    gsize cursor; /* in bytes */
    gboolean selected;
    gboolean refused; /* the last insertion was too long */
    GPtrArray *history;
    guint recalled; /* an index in the history; its length while on the draft */
    char *draft, *killed;
};

LineEditor *line_editor_new(void)
{
    LineEditor *editor = g_new0(LineEditor, 1);
    editor->text = g_string_new(NULL);
    editor->history = g_ptr_array_new_with_free_func(g_free);
    return editor;
}

void line_editor_free(LineEditor *editor)
{
    g_string_free(editor->text, TRUE);
    g_ptr_array_unref(editor->history);
    g_free(editor->draft);
    g_free(editor->killed);
    g_free(editor);
}

const char *line_editor_text(const LineEditor *editor)
{
    return editor->text->str;
}

static void insert(LineEditor *editor, const char *raw)
{
    g_autofree char *one_line = g_strdelimit(g_strdup(raw), "\r\n\t", ' ');
    g_autofree char *text = text_printable(one_line);
    editor->refused =
        g_utf8_strlen(editor->text->str, -1) + g_utf8_strlen(text, -1) > LINE_EDITOR_LIMIT;
    if (editor->refused)
        return;
    g_string_insert(editor->text, (gssize)editor->cursor, text);
    editor->cursor += strlen(text);
}

static void replace(LineEditor *editor, const char *text)
{
    g_autofree char *copy = g_strdup(text); /* it may be our own */
    g_string_truncate(editor->text, 0);
    editor->cursor = 0;
    editor->selected = FALSE;
    insert(editor, copy);
}

void line_editor_set(LineEditor *editor, const char *text)
{
    replace(editor, text);
    editor->recalled = editor->history->len;
}

void line_editor_offer(LineEditor *editor, const char *text)
{
    line_editor_set(editor, text);
    editor->selected = editor->text->len > 0;
}

gboolean line_editor_is_fresh(const LineEditor *editor)
{
    return editor->selected || !editor->text->len;
}

void line_editor_remember(LineEditor *editor, const char *text)
{
    GPtrArray *history = editor->history;
    if (*text && (!history->len || !g_str_equal(history->pdata[history->len - 1], text)))
        g_ptr_array_add(history, g_strdup(text));
    editor->recalled = history->len;
}

static void recall(LineEditor *editor, int step)
{
    const GPtrArray *history = editor->history;
    if (editor->recalled == (step < 0 ? 0 : history->len))
        return;
    if (editor->recalled == history->len) {
        g_free(editor->draft);
        editor->draft = g_strdup(editor->text->str);
    }
    editor->recalled += (guint)step;
    replace(editor,
            editor->recalled < history->len ? history->pdata[editor->recalled] : editor->draft);
}

typedef enum { BY_CHARACTER, BY_WORD, BY_LINE } EditReach;

static gboolean in_word(const char *at)
{
    return g_unichar_isalnum(g_utf8_get_char(at)) || *at == '.' || *at == '_';
}

/* Where the cursor would land. */
static gsize reach(const LineEditor *editor, EditReach how, int direction)
{
    const char *start = editor->text->str, *at = start + editor->cursor;
    const char *limit = direction < 0 ? start : start + editor->text->len;
    for (gboolean word_met = FALSE; at != limit;) {
        const char *next = g_utf8_offset_to_pointer(at, direction);
        const gboolean crossing_word = in_word(MIN(at, next));
        if (how == BY_WORD && word_met && !crossing_word)
            break;
        word_met |= crossing_word;
        at = next;
        if (how == BY_CHARACTER)
            break;
    }
    return (gsize)(at - start);
}

static void erase_to(LineEditor *editor, gsize to, gboolean keep)
{
    const gsize from = MIN(to, editor->cursor), length = MAX(to, editor->cursor) - from;
    if (keep && length) {
        g_free(editor->killed);
        editor->killed = g_strndup(editor->text->str + from, length);
    }
    g_string_erase(editor->text, (gssize)from, (gssize)length);
    editor->cursor = from;
}

typedef enum { MOVE, ERASE, YANK, RECALL } Edit;

static const struct {
    const char *keys;
    Edit edit;
    EditReach reach;
    int direction;
    const char *help;
} edits[] = {
    { "Left ^B", MOVE, BY_CHARACTER, -1, NULL },
    { "Right ^F", MOVE, BY_CHARACTER, 1, NULL },
    { "Backspace", ERASE, BY_CHARACTER, -1, NULL },
    { "Del ^D", ERASE, BY_CHARACTER, 1, NULL },
    { "Up", RECALL, BY_LINE, -1, "what you typed earlier" },
    { "Down", RECALL, BY_LINE, 1, "what you typed later" },
    { "Alt-b", MOVE, BY_WORD, -1, "a word back" },
    { "Alt-f", MOVE, BY_WORD, 1, "a word on" },
    { "Home ^A", MOVE, BY_LINE, -1, "to the start" },
    { "End ^E", MOVE, BY_LINE, 1, "to the end" },
    { "^W", ERASE, BY_WORD, -1, "cut a word" },
    { "^U", ERASE, BY_LINE, -1, "cut to the start" },
    { "^K", ERASE, BY_LINE, 1, "cut to the end" },
    { "^Y", YANK, BY_LINE, 1, "put back what was cut" },
};

static void apply(LineEditor *editor, int index)
{
    const gsize to = reach(editor, edits[index].reach, edits[index].direction);
    switch (edits[index].edit) {
    case MOVE:
        editor->cursor = to;
        break;
    case ERASE:
        erase_to(editor, to, edits[index].reach != BY_CHARACTER);
        break;
    case YANK:
        insert(editor, editor->killed ? editor->killed : "");
        break;
    case RECALL:
        recall(editor, edits[index].direction);
        break;
    }
}

static int find_edit(const Key *key)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(edits); i++)
        if (key_is(key, edits[i].keys))
            return i;
    return -1;
}

gboolean line_editor_binds(const Key *key)
{
    return find_edit(key) >= 0;
}

gboolean line_editor_key(LineEditor *editor, const Key *key)
{
    if (key->text) {
        g_autofree char *text = g_strdup(key->text);
        if (editor->selected)
            replace(editor, "");
        insert(editor, key->kind == KEY_PASTED ? g_strstrip(text) : text);
        return TRUE;
    }
    const int edit = find_edit(key);
    if (edit >= 0) {
        editor->selected = editor->refused = FALSE;
        apply(editor, edit);
    }
    return edit >= 0;
}

void line_editor_show(const LineEditor *editor, Rich *line, int width, const char *placeholder)
{
    g_autofree char *before = g_strndup(editor->text->str, editor->cursor);
    g_autoptr(Rich) whole = rich_of(editor->selected ? INK_REVERSE : INK_BOLD, editor->text->str);
    if (editor->refused)
        rich_addf(whole, INK_BAD, "  (not added: a line holds %d characters)", LINE_EDITOR_LIMIT);
    else if (!editor->text->len && placeholder)
        rich_add(whole, INK_FAINT, placeholder);
    rich_add(whole, INK_PLAIN, " ");

    const int cursor = text_width(before);
    rich_cells(whole)[cursor].ink |= INK_CURSOR;
    width = MAX(width, 1);
    const int first = MAX((editor->refused ? rich_width(whole) : cursor + 1) - width, 0);
    g_array_append_vals(line, rich_cells(whole) + first,
                        (guint)MIN(rich_width(whole) - first, width));
}

gboolean line_editor_describe(gsize index, const char **keys, const char **help)
{
    for (gsize i = 0; i < G_N_ELEMENTS(edits); i++)
        if (edits[i].help && index-- == 0) {
            *keys = edits[i].keys;
            *help = edits[i].help;
            return TRUE;
        }
    return FALSE;
}
