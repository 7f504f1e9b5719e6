/* The screen on which questions are answered, shared by exercises and drills. */
#pragma once

#include "grader/study/attempt.h"
#include "tui/app/app.h"

typedef struct QuestionScreen QuestionScreen;

/* What differs between an exercise and a drill. */
typedef struct {
    void (*finish)(QuestionScreen *screen); /* the last part was left: fill in `closing` */
    void (*go_on)(QuestionScreen *screen);
    void (*clear)(QuestionScreen *screen); /* after the attempt has been freed; may be NULL */
    const char *go_on_caption;
} QuestionFlow;

struct QuestionScreen {
    View view;
    const QuestionFlow *flow;
    Attempt *attempt;
    guint current;    /* n_parts once past the last */
    char *closing;    /* Markdown, shown then */
    char *lesson;     /* beside the question on a wide screen; or NULL */
    gboolean refused; /* the line was entered, and could not be read */
    gboolean picked;  /* the line was filled by moving among the options */
    gboolean warned;  /* that the solution comes before any try */
    gboolean follow;  /* scroll to the answer line */
    int rule_row;
};

/* `size` is that of a struct that starts with a QuestionScreen. Give it an attempt at once. */
gpointer question_screen_new(App *app, const QuestionFlow *flow, gsize size);

/* Takes `attempt`, and starts on its first open part. */
void question_screen_show(QuestionScreen *screen, Attempt *attempt);

/* In question_layout.c. */
void question_screen_layout(View *view, int width, int height);
void question_screen_draw(const View *view, Canvas canvas);

enum { QUESTION_PANE_PROMPT, QUESTION_PANE_CARD, QUESTION_PANE_LESSON };
