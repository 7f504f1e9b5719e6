/* A download as a tree, with archives opened as folders. Nothing is unpacked to a named file: the
 * files that matter go to the spool. */
#pragma once

#include "grader/class/names.h"
#include "grader/class/spool.h"

typedef enum {
    NODE_FOLDER,
    NODE_ANSWERS,
    NODE_KERNEL,
    NODE_RECEIPT, /* Blackboard's */
    NODE_OTHER,
} NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    char *name; /* valid UTF-8; a root's is the last part of its path */
    Node *parent;
    GPtrArray *children; /* a folder's, sorted by name; else NULL */
    gboolean is_archive, is_sheet;
    Stamp *stamp;  /* or NULL */
    char *problem; /* why it was refused, whole or in part; or NULL */

    Blob blob;           /* of answers, a kernel or a receipt, unless there is a problem */
    Blob packed;         /* of answers, once read: see script.h */
    NameMeaning meaning; /* of a kernel */
    char *assignment;    /* of answers, once read: what they were packed for, or NULL */
    char *student;       /* of answers, once read: the folded id, or NULL */
};

typedef struct {
    Spool *spool;
    const char *const *labs; /* the course's lab ids, NULL-terminated */
} TreeReader;

/* Reads a folder, an archive or one file. What is wrong inside it becomes a node's `problem`. */
Node *tree_read(const TreeReader *reader, const char *path, GError **error);

/* `parent` owns the result; if it is NULL, the caller does. */
Node *node_new(Node *parent, NodeKind kind, const char *name);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* "submissions.zip/ada/answers.json"; the caller owns it. */
char *node_path(const Node *node);

/* Appends `node` and all below it, parents first. */
void node_collect(Node *node, GPtrArray *nodes);

/* Sets the problem, unless there is one. */
void node_refuse(Node *node, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* ---- Shared by the readers of folders and of archives. ---- */

/* The folder in which `grade` keeps its state. A folder that holds one is no submission. */
#define STATE_FOLDER ".warptutor"

/* Adds a file of the kind that its name suggests; an archive is a folder. */
Node *tree_add_file(const TreeReader *reader, Node *parent, const char *name);

/* How many bytes the file may have; 0 if its contents do not matter. */
gsize tree_size_limit(const Node *file);

/* Refuses a file that is larger than its limit. */
void tree_refuse_size(Node *file);

/* Keeps a file's contents. JSON that holds no answers becomes NODE_OTHER. */
void tree_keep(const TreeReader *reader, Node *file, const char *data, gsize length);
