#include "course/question_document.h"

void question_write(Document *document, const Question *question)
{
    document_markdown(document_add(document, BLOCK_TEXT), question_prompt(question));
    if (*question_code(question))
        document_gap(document);
    document_code(document, "cuda", question_code(question));
}

void part_write_options(Document *document, const Part *part, guint chosen)
{
    for (guint i = 0; part->kind == PART_MATCH && i < part->n_sequence; i++)
        document_markdown(document_item(document, INK_BOLD, "  %u. ", i + 1),
                          part_target_text(part, i));
    for (guint i = 0; i < part->n_options; i++) {
        const gboolean is_chosen = (chosen >> i & 1) != 0;
        Document *option = document_item(document, INK_ACCENT | INK_BOLD, "%s %c) ",
                                         is_chosen ? "▸" : " ", 'a' + i);
        option->marks = INK_TAG(i + 1) | (is_chosen ? INK_BOLD : 0);
        document_markdown(option, part_option_text(part, i));
    }
}

void part_write_solution(Document *document, const Part *part, const char *label,
                         const char *working_label)
{
    document_span(document_item(document, INK_ACCENT | INK_BOLD, "%s", label), INK_BOLD, "%s",
                  part_answer_text(part));
    if (*part_solution(part))
        document_markdown(document_text(document, INK_PLAIN, "%s", working_label),
                          part_solution(part));
}
