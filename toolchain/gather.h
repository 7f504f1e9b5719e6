/* A learner's file together with the files of their own that it includes, as one text.
 *
 * Each included file follows the main one, under a comment that names it. So whatever stores,
 * hashes, sends or quotes a source needs to know nothing of headers, and one line number is enough
 * to name a place in any of the files. Only showing that place to a person needs gather_place. */
#pragma once

#include <glib.h>

#define CUDA_SOURCE_MAX_BYTES (1024 * 1024)

/* Gives the decoded text of a file, which the caller frees, or NULL. `path` is relative to the main
 * file's folder and has no "." or ".." in it, except that it may start with "../". */
typedef char *(*SourceReader)(const char *path, gpointer data);

/* `text` and every file that it may include, under any #if. It stops soon after the limit on size.
 * A notebook's first line, such as `%%writefile add.cu`, is blanked. The caller owns the result. */
char *gather_source(const char *text, SourceReader read, gpointer data);

/* The same for a file on disk. Only files in its folder or below are included, wherever symbolic
 * links may lead. */
char *gather_read(const char *path, GError **error);

/* Adds a file to gathered text. `name` is "" for the first, which is the main file. */
void gather_append(GString *whole, const char *name, const char *text);

/* Files that a lab supplies come last, with this before their names. A header among them is found
 * by its base name, before any of the learner's own. GATHER_EPILOGUE needs no #include: it is
 * compiled as if it stood at the end of the main file. */
#define GATHER_SUPPLIED "the lab's "
#define GATHER_EPILOGUE GATHER_SUPPLIED "launcher"

/* The path that `#include "name"` means in the file `includer`, as a SourceReader takes it; NULL
 * for an absolute name. The main file is "". The caller owns the result. */
char *gather_resolve(const char *includer, const char *name);

typedef struct {
    char *name;       /* "" for the main file */
    guint first_line; /* in the gathered text */
    gsize start, end; /* its bytes there */
} GatheredFile;

/* The GatheredFiles of a text, the main one first. */
GArray *gather_files(const char *text);

/* A copy of a message in which each "line 57" that is in a header has become "line 3 of tile.h". */
char *gather_name_lines(const GArray *files, const char *message);

/* The file that holds a line of the gathered text. `*line` becomes the line in that file. */
const GatheredFile *gather_place(const GArray *files, guint *line);
