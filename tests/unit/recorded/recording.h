/* The file that keeps what a GPU gave. Each line has a case's name, a hash of its code and input,
 * and its output: a hash of it, or for an approximate one all of it, in Base64. */
#pragma once

#include "tests/unit/recorded/case.h"

#define RECORDING_PATH "tests/cases/gpu_outputs.tsv"

void recording_append(GString *recording, const GpuCase *gpu_case, const guint8 *output);

/* NULL if `output` agrees with the recording; else what differs. */
char *recording_compare(const char *recording, const GpuCase *gpu_case, const guint8 *output);
