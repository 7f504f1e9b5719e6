/* A course's glossary: its terms, what each means, and where they occur in a text. The file has a
 * heading for each entry, "## warp, warps", and the entry's Markdown below it. */
#pragma once

#include "base/document/document.h"
#include "course/course.h"

typedef struct {
    const char *term; /* the first of `forms` */
    char **forms;     /* the ways in which it is written, NULL-terminated */
    char *text;       /* Markdown */
    int line;         /* of its heading */
    guint index;      /* in alphabetical order */
} GlossaryEntry;

typedef struct Glossary Glossary;

/* The glossary that `text` holds. Any text is accepted; glossary_check finds its faults. The caller
 * owns the result. */
Glossary *glossary_parse(const char *text);

/* The course's glossary, which is empty if it has no such file. */
Glossary *glossary_load(const Course *course, GError **error);
void glossary_free(Glossary *glossary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Glossary, glossary_free)

guint glossary_count(const Glossary *glossary);
const GlossaryEntry *glossary_entry(const Glossary *glossary, guint index);

/* The entry for what someone typed: any of its forms or a plural of one, in any case, with or
 * without the underscores and brackets of a name in CUDA. NULL if there is none. */
const GlossaryEntry *glossary_find(const Glossary *glossary, const char *typed);

/* The form that `typed` most likely misspells or begins, or NULL. */
const char *glossary_suggest(const Glossary *glossary, const char *typed);

/* Underlines each term where it first occurs in the document's prose, and tags it with `first_tag`
 * plus its entry's index. `seen`, which may be NULL, has a flag for each entry: a term whose flag
 * is set is left alone, and the flags of the others are set as they are found. */
void glossary_mark(const Glossary *glossary, Document *document, int first_tag, gboolean *seen);

/* Appends a string that starts with the file and the line for each fault in the course's glossary:
 * to `problems` if a reader would get no entry or the wrong one, and otherwise to `advice`. */
void glossary_check(const Course *course, GPtrArray *problems, GPtrArray *advice);
