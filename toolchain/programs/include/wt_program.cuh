/* Included ahead of every file of a whole program. */
#pragma once
#pragma GCC system_header

#ifdef __CUDACC__

/* Carries, inside the PTX, what is needed to compile this file again: see recipe.h. */
static __device__ __attribute__((used)) const char __wt_recipe[] = __WT_RECIPE " " __BASE_FILE__;

#include "wt_textures.cuh"

#if !defined(__PIC__) || defined(__PIE__)
#include "wt_libraries.h"

/* These are declared here, since <unistd.h> would take names that the program may use. */
extern "C" {
void __wt_refuse(const char *name) __attribute__((weak));
int __wt_setenv(const char *name, const char *value, int replaces) __asm__("setenv");
int __wt_unsetenv(const char *name) __asm__("unsetenv");
char *__wt_getenv(const char *name) __asm__("getenv");
int __wt_execv(const char *path, char **arguments) __asm__("execv");
}

/* A Makefile may link with g++, and name NVIDIA's own shared library. The program then starts again
 * with ours loaded ahead of that. */
__attribute__((constructor(101))) static void __wt_load_library(int, char **arguments)
{
    const bool is_second_start = __wt_getenv("WARPTUTOR_PRELOADED");
    if (__wt_refuse && is_second_start) {
        __wt_unsetenv("WARPTUTOR_PRELOADED");
        __wt_unsetenv("LD_PRELOAD");
    } else if (!__wt_refuse && !is_second_start) {
        __wt_setenv("WARPTUTOR_PRELOADED", "", 1);
        __wt_setenv("LD_PRELOAD", __WT_LIBRARIES, 1);
        __wt_execv("/proc/self/exe", arguments);
    }
}
#endif

#endif
