/* One thing the learner did at the terminal. */
#pragma once

#include <glib.h>

typedef enum { KEY_PRESSED, KEY_PASTED, KEY_CLICKED, KEY_WHEELED } KeyKind;

typedef struct {
    KeyKind kind;
    /* As key tables spell it: "j", "Space", "^R", "Alt-b", "Enter", "Up", "PgDn", "F2". */
    const char *name;
    const char *text; /* what it types or pastes, or NULL */
    int x, y;         /* of the mouse */
    int steps;        /* of the wheel; down is positive */
} Key;

/* Whether `names`, which are separated by spaces, include this key's. */
gboolean key_is(const Key *key, const char *names);

/* Turns what curses reads into Keys. */
typedef struct Keyboard Keyboard;

/* Curses must have been started. */
Keyboard *keyboard_new(void);
void keyboard_free(Keyboard *keyboard);

/* The next key, without waiting; FALSE if there is none. Its strings last until the next call. */
gboolean keyboard_read(Keyboard *keyboard, Key *key);
