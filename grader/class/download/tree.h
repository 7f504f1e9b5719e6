/* A download as a tree, with archives opened as folders. Nothing is unpacked to a named file: the
 * files that matter go to the spool. */
#pragma once

#include "grader/class/download/names.h"
#include "grader/class/download/spool.h"

/* The folder in which `grade` keeps its state. A folder that holds one is no submission. */
#define STATE_FOLDER ".warptutor"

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
    gboolean has_text;     /* `blob` holds it */
    gboolean has_document; /* `document` holds its bytes as they came */
    LmsName *lms_name;     /* or NULL */
    char *problem;         /* why it could not be read, whole or in part; or NULL */

    Blob blob;           /* of answers, a receipt or source code */
    Blob document;       /* of a file that a person may have to mark */
    Blob packed;         /* of answers, once read: see answer_set.h */
    NameMeaning meaning; /* of a file */
    const char *form;    /* what a file named as a kernel is instead: "a PDF"; or NULL */
    char *assignment;    /* of answers, once read: what they were packed for, or NULL */
    char *student;       /* of answers, once read: the folded id, or NULL */
};

typedef struct {
    Spool *spool;
    const char *const *labs;      /* the course's lab ids, NULL-terminated */
    GHashTable *users;            /* as for lms_name_read */
    const char *const *documents; /* the files that the assignment asks for, NULL-terminated */
} TreeReader;

/* Reads a folder, an archive or one file. What is wrong inside it becomes a node's `problem`. */
Node *tree_read(const TreeReader *reader, const char *path, GError **error);

/* `parent` owns the result; if it is NULL, the caller does. */
Node *node_new(Node *parent, NodeKind kind, const char *name);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* "submissions.zip/ada/answers.json"; the caller owns it. */
char *node_path(const Node *node);

/* What the student called the file. */
const char *node_own_name(const Node *node);

/* Appends `node` and all below it, parents first. */
void node_collect(Node *node, GPtrArray *nodes);

/* Sets the problem, unless there is one. */
void node_refuse(Node *node, const char *format, ...) G_GNUC_PRINTF(2, 3);
