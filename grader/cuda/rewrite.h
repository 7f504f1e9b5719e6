/* Small changes to trimmed source that NVRTC needs. Every line stays where it is. */
#pragma once

#include <glib.h>

/* The caller owns the result. `for_debug` also makes -G record the shapes of shared arrays. */
char *rewrite_source(const char *text, gboolean for_debug);

/* Adds an option for each optional part of our headers that the text uses. */
void rewrite_add_header_switches(const char *text, GPtrArray *options);
