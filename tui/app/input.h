/* Passes each key to whatever takes it: the top view, that view's line editor, or one of the
 * bindings that work everywhere. */
#pragma once

#include "tui/app/view.h"

/* An entry of the footer is tagged with this plus its index in input_bindings. */
enum { TAG_FOOTER = 1 << 21 };

void input_handle(App *app, const Key *key);

/* The Bindings that apply just now, the view's own and then the common ones. The caller owns the
 * array. */
GPtrArray *input_bindings(const View *view);
gboolean binding_is_common(const Binding *binding);

/* The keys that would reach `binding`, separated by spaces. The caller owns the result. */
char *binding_keys(const View *view, const Binding *binding);

/* Its words in the footer, or NULL. */
const char *binding_caption(const View *view, const Binding *binding);
