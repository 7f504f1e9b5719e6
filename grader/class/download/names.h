/* What the name of a file or folder in a download says. Names must be valid UTF-8. */
#pragma once

#include <glib.h>

typedef enum { LMS_NONE, LMS_CANVAS, LMS_MOODLE, LMS_BLACKBOARD } Lms;

/* What a learning-management system adds to an upload's name. */
typedef struct {
    Lms lms;
    char *uploader; /* Canvas: user id or "anon_<id>"; Moodle: participant id; Blackboard:
                       "<assignment>_<username>", since the name does not show where one ends */
    char *person;   /* the student's or the group's name, or NULL */
    char *attempt;  /* Blackboard: "YYYY-MM-DD-HH-MM-SS"; else NULL */
    gboolean late;
    char *own_name; /* what the student called the file; "" for a folder or a receipt */
} LmsName;

/* NULL for a name that no system made. `users`, which may be NULL, has Canvas's user ids as its
 * keys: only they show that team_1_11_901_a.zip is from user 11 of the group team_1. */
LmsName *lms_name_read(const char *name, gboolean is_folder, GHashTable *users);
void lms_name_free(LmsName *lms_name);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LmsName, lms_name_free)

/* What tools leave among a student's files: .git, __MACOSX and the like. */
gboolean name_is_clutter(const char *name);

/* A hidden file or folder, the tutor's folder of backups, or an editor's copy: gemm.cu~. */
gboolean name_is_backup(const char *name);

/* "labs", "src" and other folders that are part of a submission and never a student. */
gboolean name_is_generic(const char *name);

/* The length of its archive extension, or 0 if it has none. */
gsize name_archive_suffix(const char *name);

typedef enum {
    NAME_OTHER,    /* not read, but it may hold work: report.pdf */
    NAME_NOT_WORK, /* Makefile, a.out */
    NAME_README,
    NAME_ANSWERS, /* answers.json, "Answers (1).json.txt", ada_answers.json */
    NAME_JSON,    /* may hold answers */
    NAME_KERNEL,
    NAME_HEADER,
    NAME_UNREAD, /* may hold a kernel, but is no .cu file: gemm-tiled.docx, main.cpp */
    NAME_BACKUP, /* a kernel under a name or a folder for which name_is_backup holds */
} NameKind;

typedef struct {
    NameKind kind;
    const char *lab; /* a kernel's, from `labs`; NULL if it names none */
    gboolean loose;  /* it holds the lab's id among other words: gemm-tiled-final.cu */
} NameMeaning;

/* `labs` is the course's lab ids, NULL-terminated. */
NameMeaning name_meaning(const char *name, const char *const *labs);

/* Whether it is a kind of text that a kernel may include, or that code may have been pasted into.
 */
gboolean name_may_hold_code(const char *name);

/* Whether `name` is `original`, perhaps in another letter case or with the mark that a second copy
 * gains: "Util (1).cuh" or util-2.cuh for util.cuh. */
gboolean name_is_copy_of(const char *name, const char *original);

/* How well a file's name suits the document that was asked for, such as report.pdf: 3 if it is that
 * name or a copy's, 2 if it has that name among its words, 1 if it is only of the same type, and
 * otherwise 0. */
int name_suits_document(const char *name, const char *wanted);

/* Whether the name has `id` among its words, whatever their case and the signs between them. */
gboolean name_has_id(const char *name, const char *id);

/* Whether `words` occurs in `name` with no letter or digit next to it. */
gboolean name_mentions(const char *name, const char *words);
