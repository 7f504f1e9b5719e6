/* What nvcc says of the tests' files, as `make record-nvcc` recorded it. */
#pragma once

#include <stdbool.h>

typedef enum { NVCC_UNRECORDED, NVCC_TAKES, NVCC_REFUSES } NvccVerdict;

NvccVerdict nvcc_verdict(const char *text);

/* Fails if the text is recorded, and only one of nvcc and warptutor refuses it. `message` is that
 * of warptutor's first finding, or NULL. */
void assert_agrees_with_nvcc(const char *text, bool is_compile_error, const char *message);
