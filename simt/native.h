/* The device's side of a host program that runs natively, in this very process.
 *
 * Such a program's pointers are real addresses, all of which lie below those of the device's own
 * arrays (address.h). So it crashes if it follows a device pointer, as it would with a GPU. Three
 * sorts of array stand for the host's addresses:
 *
 * - Managed and pinned memory, which both sides reach. It is mapped twice: at the address that the
 *   program knows, where pages can be closed to it while the device works on them, and at another
 *   that the device uses.
 * - Memory of the program's own that it has told CUDA about, such as the host's copy of a variable.
 * - All other memory, as a single array with no bounds, which copies reach and kernels do not.
 *
 * The functions of host.h work on a native run too, outside any call. */
#pragma once

#include "simt/host.h"

/* A run with no code yet, for a native program. */
SimtRun *simt_native_run_new(const SimtOptions *options);

/* Gives a program's variables their memory, before any of its kernels runs. If it is the -G build
 * of `twin`, it shares the variables that both have. The program must outlast the run. */
void simt_native_add_program(SimtRun *run, SimtProgram *program, const SimtProgram *twin);

/* An array for `size` bytes that the program already has. NULL if it overlaps another. */
Array *simt_native_adopt(SimtRun *run, Space space, uint64_t address, uint64_t size,
                         const char *name);

/* An unwritten array at the address that it had in another run. Arrays must be placed in the order
 * in which they were made there. */
Array *simt_native_place(SimtRun *run, Space space, uint64_t address, uint64_t size,
                         const char *name);

/* Names the program's ordinary memory in the findings that follow. */
void simt_native_name_host(SimtRun *run, const char *name);

typedef enum { PAGE_OPEN, PAGE_READ_ONLY, PAGE_CLOSED } PageGuard;

/* Sets what the program may do with each page of managed or pinned memory. `guards` has a PageGuard
 * for each page, or is NULL to open them all. */
void simt_native_guard(Array *array, const uint8_t *guards);
void simt_native_open_page(Array *array, uint64_t offset);
uint32_t simt_native_page_bytes(void);

/* The rest is for the other files of simt/. */

void native_free(Native *native);

/* The array for an address of the host's, or NULL. One that strays a little from managed or pinned
 * memory still gives that array. */
Array *native_array_at(const SimtRun *run, uint64_t address);

/* Gives an array that has no contents an address and zeros that both sides reach. */
bool native_map(SimtRun *run, Array *array);

/* Lets go of an array's mapping, or of the memory that it adopted. */
void native_release(SimtRun *run, Array *array);

Array *native_reach(SimtRun *run, uint64_t address, uint64_t size, const char *verb);

/* Both ranges have been reached. Returns whether the target has changed, or may have. */
bool native_copy(SimtRun *run, uint64_t to, uint64_t from, uint64_t size);
