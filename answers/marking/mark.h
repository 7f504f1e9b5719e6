/* Marks what a learner typed for a part of a question. The text is first read as a number, a
 * formula or a set of options (typed.h). It is correct if it matches the true
 * answer, or if it follows from the learner's own earlier answers. Otherwise marking looks for
 * what went wrong.
 *
 * Nothing here can fail: an answer that cannot be read, or can be read in two ways, is
 * MARK_INVALID. Text is safe for a terminal; feedback is Markdown, except for an invalid answer.
 * docs/answers.md has the rules. */
#pragma once

#include "answers/part.h"
#include "base/document/document.h"

typedef enum {
    MARK_UNANSWERED, /* nothing was given; a blank answer is invalid */
    MARK_INVALID,    /* not counted as wrong, and not worth storing */
    MARK_WRONG,
    MARK_CORRECT,
    MARK_RECORDED, /* a readable answer to an assessed or written part: no other field says more */
} MarkVerdict;

typedef struct {
    MarkVerdict verdict;
    double credit; /* the share of the part's points, 0 to 1; a wrong list can earn some */
    gboolean follow_through;  /* correct only given the learner's own earlier wrong answer */
    const char *mistake;      /* the id of a named mistake or wrong option; lives with the Course */
    double value;             /* a number's, in the part's unit; otherwise NaN */
    char *read_as, *feedback; /* never NULL once marked, except under MARK_BRIEF */
} Mark;

typedef enum {
    MARK_AS_LEARNER = 0,
    MARK_REVEAL = 1, /* for grading: assessed parts get their real verdicts */
    MARK_BRIEF = 2,  /* for speed: a plainly right or unanswered part gets no text */
} MarkFlags;

/* Start a Mark as { 0 }. */
void mark_clear(Mark *mark);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mark, mark_clear)

/* Marks `typed`. `earlier`, which may be NULL, is for follow-through: what the learner typed for
 * each part of the question, by Part.index, with NULL for none. Only earlier parts are read. */
Mark mark_part(const Part *part, const char *typed, const char *const *earlier, MarkFlags flags);

typedef struct {
    double points, max_points; /* recorded parts add no points */
    guint n_parts;
    Mark parts[]; /* by Part.index */
} Marks;

/* Marks every part of a question; `typed` is as `earlier` above. The caller owns the result. */
Marks *mark_parts(const Part *parts, guint n_parts, const char *const *typed, MarkFlags flags);
void marks_free(Marks *marks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Marks, marks_free)

/* How `typed` would be read, without judging it: cheap enough for every key. Gives the `read_as`
 * text, or NULL and the reason why it is invalid. The caller owns the result. */
char *mark_preview(const Part *part, const char *typed, GError **error);

/* "unanswered", "invalid", "wrong", "correct" or "recorded". */
const char *mark_verdict_name(MarkVerdict verdict);

/* A mark as a document. */

/* Where a mark is shown decides its words: the TUI says "Not yet" where feedback says "wrong". */
typedef enum { MARK_IN_COMMAND, MARK_ON_SCREEN, MARK_IN_FEEDBACK } MarkSetting;

const char *mark_words(const Mark *mark, MarkSetting setting);
const char *mark_glyph(const Mark *mark);
Ink mark_ink(const Mark *mark);

/* Appends the verdict, how the answer was read, and the feedback. In a feedback file the verdict
 * stands beside the points, so there this appends the feedback alone. */
void mark_write(Document *document, const Part *part, const Mark *mark, MarkSetting setting);
