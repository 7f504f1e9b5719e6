/* The device code in the program. nvcc has each compiled file register its code, its kernels and
 * its variables before main; with separate compilation, all the linked files do so as one module.
 * A module is parsed when it is first needed. */
#pragma once

#include "runtime/native.h"

/* Called once, as the device starts. */
void modules_start(Runtime *runtime);
NativeHooks modules_hooks(void);

/* For SimtOptions.registers_of. */
uint32_t modules_registers(const SimtFunction *kernel, void *data);

/* The kernel that host code knows by this address, whose program is made the runtime's current one.
 * NULL, after a misuse, if there is none. */
const SimtFunction *modules_kernel(const void *host_function);

/* The compute capability that its PTX is for, and what the assembler makes of that. */
guint modules_arch(const SimtFunction *kernel);
TimingResources modules_resources(const SimtFunction *kernel);

/* Loads the module of the variable that host code knows by this address, if there is one. */
void modules_need_variable(const void *host_variable);

/* The toolkit that the program was built with, and its version: 13000 for 13.0. */
const char *modules_toolkit(void);
guint modules_cuda_version(void);
