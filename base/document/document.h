/* Everything that warptutor has to say at any length is built as a Document: a question, a mark, a
 * lab report, a trace, the class report. The layer that owns the data builds the document once.
 * page.h lays it out for a screen, a pipe or a file, and document_html writes it for a browser.
 *
 * A document is a tree of blocks. Each block has its own text, in spans that differ in ink, and
 * then the blocks inside it. Only document_markdown reads any meaning into a string; everywhere
 * else text stays text, with its control characters replaced, whoever wrote it. */
#pragma once

#include "base/document/rich.h"

typedef enum {
    BLOCK_TEXT,    /* a paragraph, or just a group of blocks; it wraps */
    BLOCK_LINE,    /* a line whose spacing matters; it wraps only where a screen would lose it */
    BLOCK_HEADING, /* at `level` */
    BLOCK_GAP,     /* a blank line, unless the page is empty or has just had one */
    BLOCK_RULE,
    BLOCK_LIST,  /* of items */
    BLOCK_ITEM,  /* its contents hang after `marker` */
    BLOCK_QUOTE, /* its contents stand beside a bar */
    BLOCK_CODE,  /* in the language that `marker` names */
    BLOCK_TABLE, /* of rows; the first holds the titles */
    BLOCK_ROW,   /* of cells */
    BLOCK_CELL,
    BLOCK_STEPS, /* a drawing, of frames; see document_frame */
} BlockKind;

typedef struct {
    char *text;
    Ink ink;
    char *link; /* a relative address, for HTML; or NULL */
} TextSpan;

typedef struct {
    BlockKind kind;
    GArray *spans;     /* of TextSpan; NULL while there are none */
    GPtrArray *blocks; /* of Document; NULL while there are none */
    char *marker;
    Ink marker_ink;
    Ink marks;            /* modifiers or a tag, added to the whole block */
    int level;            /* of a heading, from 1 */
    int step;             /* of a drawing: the one frame to show, from 1; 0 shows them all */
    int line;             /* of fenced code or steps in Markdown: where it opens; otherwise 0 */
    int width;            /* if not 0, the block is never laid out wider than this */
    gboolean align_right; /* of a cell */
    gboolean untitled;    /* of a table: its first row is like the others */
    char *element;        /* see document_element */
} Document;

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Each of these appends a block to `parent`, which owns it, and returns it to be added to. */
Document *document_add(Document *parent, BlockKind kind);
Document *document_text(Document *parent, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
Document *document_line(Document *parent, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
Document *document_cell(Document *row, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A gap and a heading of level 2. */
Document *document_heading(Document *parent, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An item whose marker is the formatted text, such as "a) " or "Hint 1: ". */
Document *document_item(Document *parent, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
Document *document_indent(Document *parent, int columns);
void document_gap(Document *parent);

/* A table with its row of titles, which | separates. A title that starts with # heads numbers. */
Document *document_table(Document *parent, const char *titles);

/* Appends nothing for empty code. */
void document_code(Document *parent, const char *language, const char *code);

/* Appends a frame to a BLOCK_STEPS. Its caption may have `code` and **bold**. Returns the frame's
 * picture: code to add spans to, which keep their inks and may hold newlines. */
Document *document_frame(Document *steps, const char *caption);

/* A drawing that shows one frame has two arrows. This is or-ed into the tag of the backward one. */
enum { TAG_STEP_BACK = 1 };

/* A block that HTML shows as the given element, such as "div class=chart". The format is markup,
 * and must not be given anyone else's text. */
Document *document_element(Document *parent, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends to the block's own text. */
TextSpan *document_span(Document *block, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Appends a gauge of `width` columns, filled to `share`, to the block's own text. */
void document_bar(Document *line, Ink ink, double share, int width);

/* Adds modifiers or a tag to `length` bytes of the block's own text, from byte `start` on. */
void document_mark(Document *block, gsize start, gsize length, Ink marks);

/* The block's own text, without that of the blocks inside it. The caller owns the result. */
char *document_own_text(const Document *block);

/* Parses CommonMark with tables into `block`. An opening paragraph continues the block's own text,
 * so that it can follow a label on the same line. HTML in the text stays text. Fenced code tagged
 * `steps` becomes a drawing: lines of --- separate its frames, and each starts with its caption. */
void document_markdown(Document *block, const char *text);

/* The document as HTML, to go inside a page's body. The caller owns the result. */
char *document_html(const Document *document);
