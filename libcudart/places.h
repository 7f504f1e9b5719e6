/* The program's source files, and the places in them that its calls come from.
 *
 * A file is read when it is first met, and added to one gathered text (toolchain/gather.h), so a
 * single line number names a place in any of them. CUDA's headers and the system's are left out. */
#pragma once

#include <stdint.h>

/* Says which is the main file, and which folder holds CUDA. Only the first call counts. */
void places_start(const char *main_file, const char *toolkit);

/* As the user would name it; and the gathered text. */
const char *places_main_file(void);
const char *places_source(void);

/* A PtxFirstLine. */
uint32_t places_first_line(const char *path, void *data);

/* The line of the call that returns to `caller`. If that is in someone else's code, such as
 * Thrust's, the line of the nearest call further up the stack that is not. 0 if there is none. */
uint32_t places_line_of_call(const void *caller);

/* What a line calls the array that it passes to a CUDA function as argument `index`, from 0: "d_a"
 * for `(void **)&d_a`. Failing that, the variable that the line declares or sets; or NULL. The
 * result lasts as long as the process. */
const char *places_argument_name(uint32_t line, uint32_t index);
