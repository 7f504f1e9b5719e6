/* All that a course gives a learner to read, its lessons and its glossary, and the ways to look
 * something up in them. Nothing is read from the disk until it is first needed. A lesson that
 * cannot be read is left out. */
#pragma once

#include "course/glossary.h"

typedef struct Library Library;

/* Borrows the course. */
Library *library_new(Course *course);
void library_free(Library *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Library, library_free)

/* NULL if the file cannot be read. */
const Glossary *library_glossary(Library *library, GError **error);

/* The first item on the map whose lesson uses the term, or NULL. */
const Item *library_first_use(Library *library, const GlossaryEntry *entry);

/* Appends an entry: its term and other forms, its text, and the lesson that first uses it. Returns
 * the block that holds the text. */
Document *library_write_entry(Library *library, Document *document, const GlossaryEntry *entry);

/* A lesson or a glossary entry that a search found. */
typedef struct {
    const Item *item; /* one of these is NULL */
    const GlossaryEntry *entry;
    const char *title;
    const char *passage; /* the plain text that matches best; it lives with the Library */
    double score;
} SearchHit;

/* The lessons and entries that have every word of `query`, the best first, as an array of
 * SearchHit. A word matches the start of a word, in any case. The caller owns the result. */
GArray *library_search(Library *library, const char *query);

/* At most `width` characters of the hit's passage, around the match. The caller owns the result. */
char *search_context(const SearchHit *hit, const char *query, int width);

/* Adds `marks` to the words in the block's own text that `query` matches. */
void search_mark(Document *block, const char *query, Ink marks);

/* The blocks of a document that a search reads, in order. The caller owns the array. */
GPtrArray *search_passages(Document *document);

/* A block's own text on one line, as SearchHit.passage has it. The caller owns the result. */
char *search_passage_text(const Document *block);
