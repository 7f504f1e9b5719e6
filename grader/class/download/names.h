/* What the name of a file or folder in a download says. Names must be valid UTF-8. */
#pragma once

#include <glib.h>

typedef enum { LMS_NONE, LMS_CANVAS, LMS_MOODLE, LMS_BLACKBOARD } Lms;

/* What a learning-management system adds to an upload's name. */
typedef struct {
    Lms lms;
    char *uploader; /* Canvas: user id or "anon_<id>"; Moodle: participant id; Blackboard:
                       "<assignment>_<username>", since the name does not show where one ends */
    char *person;   /* the name, or NULL */
    char *attempt;  /* Blackboard: "YYYY-MM-DD-HH-MM-SS"; else NULL */
    gboolean late;
    char *own_name; /* what the student called the file; "" for a folder or a receipt */
} LmsName;

/* NULL for a name that no system made. */
LmsName *lms_name_read(const char *name, gboolean is_folder);
void lms_name_free(LmsName *lms_name);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LmsName, lms_name_free)

/* Hidden files, __MACOSX and the like. */
gboolean name_is_clutter(const char *name);

/* "labs", "src" and other folders that are part of a submission and never a student. */
gboolean name_is_generic(const char *name);

/* The length of its archive extension, or 0 if it has none. */
gsize name_archive_suffix(const char *name);

typedef enum {
    NAME_OTHER,
    NAME_ANSWERS, /* answers.json, "Answers (1).json.txt", ada_answers.json */
    NAME_JSON,    /* may hold answers */
    NAME_KERNEL,
    NAME_UNREAD, /* may hold a kernel, but is no .cu file: gemm-tiled.docx, main.cpp */
} NameKind;

typedef struct {
    NameKind kind;
    const char *lab; /* a kernel's, from `labs`; NULL if it names none */
    gboolean loose;  /* it holds the lab's id among other words: gemm-tiled-final.cu */
} NameMeaning;

/* `labs` is the course's lab ids, NULL-terminated. */
NameMeaning name_meaning(const char *name, const char *const *labs);

/* Whether `words` occurs in `name` with no letter or digit next to it. */
gboolean name_mentions(const char *name, const char *words);
