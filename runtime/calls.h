/* CUDA's calls, for a front to pass on. Addresses are the simulated device's. A call that is
 * misused adds a finding and stops the run. */
#pragma once

#include "runtime/runtime.h"
#include "simt/host.h"
#include "toolchain/host_calls.h"

/* Says which line of the source makes the calls that follow, and returns `runtime`. */
Runtime *runtime_at(Runtime *runtime, uint32_t line);

typedef enum { MEMORY_HOST, MEMORY_DEVICE, MEMORY_MANAGED } MemoryKind;

/* Returns the address, or 0. `name` is for findings, and may be NULL. */
uint64_t runtime_allocate(Runtime *runtime, MemoryKind kind, uint64_t size, const char *name);
void runtime_release(Runtime *runtime, uint64_t address);

/* As under unified addressing, the pointers say which way a copy goes. */
void runtime_copy(Runtime *runtime, uint64_t to, uint64_t from, uint64_t size);
void runtime_set(Runtime *runtime, uint64_t to, uint8_t value, uint64_t size);

/* Checks a load or a store that the host is about to make. */
void runtime_host_access(Runtime *runtime, const SimtHostAccess *access);

uint64_t runtime_new_stream(Runtime *runtime);

/* Waits for all the work so far. */
void runtime_wait(Runtime *runtime);

/* Lets a kernel have more dynamic shared memory than a block gets unasked. */
void runtime_allow_shared(Runtime *runtime, const SimtFunction *kernel, uint32_t bytes);

void runtime_launch(Runtime *runtime, SimtLaunch launch, uint64_t stream);

/* One of the device's figures, by its WtHostProperty; or 0. */
uint32_t runtime_property(const Runtime *runtime, uint64_t property);
