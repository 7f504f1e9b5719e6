/* Parts written once and repeated: "each": [{"T": 16}, {"T": 32}] fills in $T. */
#pragma once

#include "base/field.h"

/* The list of parts with every repetition written out. The document owns it. */
Field repeat_expand(const Field *parts);
