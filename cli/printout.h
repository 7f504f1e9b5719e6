/* A drawn question as `show` and `course key` give it: as JSON, and as a document. */
#pragma once

#include "answers/marking/mark.h"
#include "cli/cli.h"
#include "course/question.h"
#include "workspace/session.h"

/* PRINTOUT_SEALED hides all that an assessed item would. */
typedef enum { PRINTOUT_HINTS = 1, PRINTOUT_ANSWERS = 2, PRINTOUT_SEALED = 4 } PrintoutFlags;

/* Reads the value of --variant. */
gboolean printout_parse_variant(const char *text, Variant *variant, GError **error);

/* The question that `show` or `answer` is about. */
typedef struct {
    Session *session; /* NULL under --variant, which reads and stores nothing */
    Course *course;   /* loaded in the session's place */
    Question *question;
    const Part *part; /* NULL if none was named */
} NamedQuestion;

/* Draws the item that the first argument names, and finds the part that the second names, if there
 * is one. `variant` is the value of --variant, or NULL for the learner's own. */
gboolean named_question_open(NamedQuestion *asked, const CliArgs *args, const char *variant,
                             GError **error);
void named_question_clear(NamedQuestion *asked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NamedQuestion, named_question_clear)

/* `only` keeps one part, or is NULL for all. The caller owns the result. */
cJSON *printout_of(const Question *question, const Part *only, PrintoutFlags flags);

/* Appends the question as `printout` selects it, with whatever a command added there: "lesson",
 * "signature", "goals", and a part's "typed" and "measured_text". */
void printout_write(Document *document, const Question *question, const cJSON *printout);

/* Appends a part's name, prompt and options. Returns the indented block that holds the last two. */
Document *printout_write_part(Document *document, const Part *part);

/* Prints a mark, for `answer` and `drill`. */
void printout_mark(const Part *part, const Mark *mark);
