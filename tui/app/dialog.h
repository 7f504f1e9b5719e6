/* Boxes over the present screen: a menu, a line to type, and the frame that others share. */
#pragma once

#include "tui/app/view.h"

/* Called with the dialog already closed. */
typedef void (*MenuChosen)(View *owner, guint choice);

/* `text` is Markdown, or NULL. It and the NULL-terminated `choices` are copied. */
View *menu_open(View *owner, const char *title, const char *text, const char *const *choices,
                MenuChosen chosen);

/* A menu opens on its first choice, unless it is given another of them. */
void menu_select(View *menu, guint choice);

/* An error keeps the dialog open, and is shown in it. */
typedef gboolean (*PromptEntered)(View *owner, const char *typed, GError **error);

void prompt_open(View *owner, const char *title, const char *text, const char *initial,
                 PromptEntered entered);

/* For a dialog's layout: fill the page of a box `width` wide, then centre the box. */
Page *dialog_begin(View *view, int width);
void dialog_place(View *view, int width, int height);
void dialog_draw(const View *view, Canvas canvas);

/* Adds the line being typed, after a prompt sign. */
void dialog_add_editor(Page *page, const LineEditor *editor, const char *placeholder);
