/* The terminal: taking it over, showing a canvas, lending it out and giving it back. */
#pragma once

#include "tui/term/canvas.h"
#include "tui/term/key.h"

typedef struct Terminal Terminal;

/* Fails, changing nothing, if $TERM is unknown or cannot place a cursor. */
Terminal *terminal_open(GError **error);
void terminal_close(Terminal *terminal);

/* A blank canvas of the window's present size. The caller clears it. */
Canvas terminal_canvas(void);
void terminal_show(const Terminal *terminal, Canvas canvas);

/* As keyboard_read. */
gboolean terminal_read(Terminal *terminal, Key *key);

/* Stops the program as Ctrl-Z does, and takes the terminal again when it is continued. */
void terminal_suspend(void);

/* Opens `path` in $VISUAL or $EDITOR, at `line` unless that is 0, and waits for it. */
gboolean terminal_edit(const char *path, guint line, GError **error);
