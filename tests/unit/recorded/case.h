/* Kernels and inputs, made from fixed seeds, whose outputs on a real GPU are kept in a recording.
 * Every kernel is `check(const void *in, void *out)`, and its output starts as zeros. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* How far an approximate result may be from the GPU's: within either bound. */
typedef struct {
    const char *type; /* of the output's elements, in PTX; NULL if every bit must be the same */
    uint64_t ulps;
    double absolute;
} Tolerance;

typedef enum { CODE_PTX, CODE_CUDA, CODE_CUDA_DEBUG } CodeKind;

typedef struct {
    char *name;
    CodeKind kind;
    char *code;
    guint blocks, threads;
    GByteArray *input;
    gsize output_size;
    Tolerance tolerance;
} GpuCase;

/* An empty array that owns its cases. */
GPtrArray *gpu_cases_new(void);

/* Appends a case with an empty input, for the caller to complete. `name` is copied. */
GpuCase *gpu_cases_add(GPtrArray *cases, const char *name, guint blocks, guint threads);

/* The case as PTX, compiled if need be. */
char *gpu_case_ptx(const GpuCase *gpu_case, GError **error);

/* A kernel around `body`. It has the registers %r0 to %r63, %h, %d and %p likewise, %thread (over
 * the grid) and the addresses %in and %out. */
char *ptx_kernel(const char *body);

/* Every spelling of a pattern such as "add{,.sat}.{s32,f32}". Braces do not nest. */
GStrv spellings_of(const char *pattern);

/* Each adds its cases. Those of instructions and programs come in parts, for tests of a modest
 * size. */
guint instruction_parts(void);
void instruction_cases(GPtrArray *cases, guint part);
void matrix_cases(GPtrArray *cases);
void library_cases(GPtrArray *cases);
enum { PROGRAM_PARTS = 64 };
void program_cases(GPtrArray *cases, guint part);
