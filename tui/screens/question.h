/* The screen on which questions are answered, shared by exercises, drills and mock exams. */
#pragma once

#include "course/question.h"
#include "grader/study/attempt.h"
#include "tui/app/app.h"
#include "tui/widgets/reading.h"

typedef struct QuestionScreen QuestionScreen;

/* What differs between them. */
typedef struct {
    void (*finish)(QuestionScreen *screen); /* the last part was left: fill in `closing` */
    void (*go_on)(QuestionScreen *screen);
    void (*clear)(QuestionScreen *screen); /* after the attempt has been freed; may be NULL */
    const char *go_on_caption;
    void (*go_back)(QuestionScreen *screen); /* to the question before; may be NULL */
} QuestionFlow;

struct QuestionScreen {
    View view;
    const QuestionFlow *flow;
    Attempt *attempt;
    guint current;    /* n_parts once past the last */
    char *closing;    /* Markdown, shown then */
    Reading *lesson;  /* beside the question on a wide screen; or NULL */
    gboolean refused; /* the line was entered, and could not be read */
    gboolean picked;  /* the line was filled by moving among the options */
    gboolean warned;  /* about asking for the solution before any try */
    gboolean follow;  /* scroll to the answer line */
    int rule_row;
};

/* `size` is that of a struct that starts with a QuestionScreen. Give it an attempt at once. */
gpointer question_screen_new(App *app, const QuestionFlow *flow, gsize size);

/* Takes `attempt`, and starts on its first open part. */
void question_screen_show(QuestionScreen *screen, Attempt *attempt);

/* Call before the answer line is left: what was typed but never entered must not vanish without a
 * word. An exam records it, as it would count on paper. */
void question_screen_leave_line(QuestionScreen *screen);

/* The rest is in question_layout.c. The lab screen shows its predictions with the last three. */

void question_screen_layout(View *view, int width, int height);
void question_screen_draw(const View *view, Canvas canvas);

enum { QUESTION_PANE_PROMPT, QUESTION_PANE_CARD, QUESTION_PANE_LESSON };

/* The tags that a click can land on, each plus an index. */
enum { TAG_OPTION = 1, TAG_PART = TAG_OPTION + MAX_OPTIONS };

/* Hint `index` of `count`, counted from 0. */
void question_text_hint(Document *document, guint index, guint count, const char *hint);

/* A part's mark, its prompt and the answer given. */
Document *question_text_summary(Document *document, const Attempt *attempt, guint index);

/* "You said 4 FLOP/B; measured 4 FLOP/B. They agree." Nothing until there are both. */
void question_text_measured(Document *document, const Attempt *attempt, guint index);
