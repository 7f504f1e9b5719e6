/* Finds what a key means: to the top view, to its editor, or anywhere. */
#pragma once

#include "tui/app/view.h"

/* Tags from here on are the footer's: this plus a place in input_bindings. */
enum { TAG_FOOTER = 1 << 21 };

void input_handle(App *app, const Key *key);

/* The Bindings that apply just now, the view's own and then the common ones. The caller owns the
 * array. */
GPtrArray *input_bindings(const View *view);
gboolean binding_is_common(const Binding *binding);

/* The keys that would reach `binding`, parted by spaces. The caller owns the result. */
char *binding_keys(const View *view, const Binding *binding);

/* Its words in the footer, or NULL. */
const char *binding_caption(const View *view, const Binding *binding);
