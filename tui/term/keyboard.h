/* Turns what curses reads into Keys. */
#pragma once

#include "tui/term/key.h"

typedef struct Keyboard Keyboard;

/* Curses must have been started. */
Keyboard *keyboard_new(void);
void keyboard_free(Keyboard *keyboard);

/* The next key, without waiting; FALSE if there is none. Its strings last until the next call. */
gboolean keyboard_read(Keyboard *keyboard, Key *key);
