/* A CUDA toolkit whose libraries are ours.
 *
 * It is a folder in the user's cache. The compiler and the headers in it are links to a real
 * toolkit's. Each library is a linker script that names libcudart/'s shared library, and after that
 * a library of stubs which refuse, by name, every other function that the headers declare. So any
 * build that asks nvcc where its libraries are, as CMake does, links to ours with no more ado. */
#pragma once

#include <glib.h>

#define STAND_IN_LIBRARY "libwarptutor-cuda.so"

/* Inside the folder: our own headers, a link to the real toolkit, and what the compiler has
 * answered to running programs. Those answers, and built programs, are kept for some days. */
enum { STAND_IN_KEPT_DAYS = 14 };
#define STAND_IN_ANSWERS "answers"
#define STAND_IN_HEADERS "warptutor"
#define STAND_IN_REAL "real"

/* The function of our library that each stub calls with its own name. */
#define STAND_IN_REFUSE "__wt_refuse"

/* The folder of a toolkit that has nvcc 12 or 13, looked for as toolkit.h says; or NULL. */
char *stand_in_find_real(void);

/* The folder, which is made if need be. NULL, with an INTERNAL_ERROR that says what to install. */
char *stand_in_prepare(GError **error);

/* The path of one of its programs, such as "nvcc". The caller owns it. */
char *stand_in_program(const char *folder, const char *name);

/* The version of CUDA that it or a real toolkit has: 13000 for 13.0. */
guint stand_in_version(const char *folder);
