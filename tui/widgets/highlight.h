/* Syntax colours for CUDA. */
#pragma once

#include "tui/widgets/doc.h"

/* One unwrapped line per line of `source`. The caller owns the result. */
Doc *highlight_cuda(const char *source);
