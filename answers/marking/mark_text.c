#include "answers/marking/mark.h"

enum { FOLLOWS = MARK_RECORDED + 1, PARTLY_RIGHT };

static const struct {
    const char *glyph;
    Ink ink;
    const char *words[3]; /* by MarkSetting */
} looks[] = {
    [MARK_UNANSWERED] = { "○", INK_FAINT, { "", "", "not answered" } },
    [MARK_INVALID] = { "?",
                       INK_WARN,
                       { "Invalid, and not counted", "Not readable", "could not be read" } },
    [MARK_WRONG] = { "✗", INK_BAD, { "Wrong", "Not yet", "wrong" } },
    [MARK_CORRECT] = { "✓", INK_GOOD, { "Correct", "Right", "right" } },
    [MARK_RECORDED] = { "●", INK_ACCENT, { "Recorded", "Recorded", "recorded" } },
    [FOLLOWS] = { .words = { "Correct by follow-through", "Follows",
                             "right, given your earlier answer" } },
    [PARTLY_RIGHT] = { .words = { "Wrong", "Not yet", "partly right" } },
};

static gboolean is_partly_right(const Mark *mark)
{
    return mark->verdict == MARK_WRONG && mark->credit > 0;
}

const char *mark_words(const Mark *mark, MarkSetting setting)
{
    const int look = mark->follow_through    ? FOLLOWS
                     : is_partly_right(mark) ? PARTLY_RIGHT
                                             : (int)mark->verdict;
    return looks[look].words[setting];
}

const char *mark_glyph(const Mark *mark)
{
    return looks[mark->verdict].glyph;
}

Ink mark_ink(const Mark *mark)
{
    return looks[mark->verdict].ink;
}

void mark_write(Document *document, const Part *part, const Mark *mark, MarkSetting setting)
{
    const Ink ink = mark_ink(mark) | INK_BOLD;
    Document *block = NULL;
    if (setting == MARK_ON_SCREEN) {
        const gboolean is_read = !part_has_options(part) && *mark->read_as;
        block = document_item(document, ink, "%s ", mark_glyph(mark));
        document_span(block, ink, "%s", mark_words(mark, setting));
        if (is_partly_right(mark))
            document_span(block, ink, " (%.0f%% credit)", 100 * mark->credit);
        document_span(block, ink, "%s%s. ", is_read ? ": " : "", is_read ? mark->read_as : "");
    } else if (setting == MARK_IN_COMMAND) {
        Document *line = document_line(document, ink, "%s", mark_words(mark, setting));
        if (is_partly_right(mark))
            document_span(line, ink, ", with %.0f%% of the points", 100 * mark->credit);
        document_span(line, INK_PLAIN, "%s%s", *mark->read_as ? ": read as " : ".", mark->read_as);
    }
    if (mark->verdict == MARK_INVALID) /* it may quote what was typed, which is not Markdown */
        document_line(document, INK_PLAIN, "%s", mark->feedback);
    else if (mark->feedback)
        document_markdown(block ? block : document_add(document, BLOCK_TEXT), mark->feedback);
}
