/* Reads archives into a tree, within the limits that docs/formats.md states. */
#pragma once

#include "grader/class/tree.h"

/* Fills `archive` with the entries of the file at `path`, which has `size` bytes. */
void unpack_file(const TreeReader *reader, Node *archive, const char *path, goffset size);
