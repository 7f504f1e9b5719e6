/* One lane's call of a function that the interpreter provides. */
#pragma once

#include "simt/machine/machine.h"

typedef struct {
    Machine *machine;
    Warp *warp;
    const Instr *instr;
    const Call *call;
    uint32_t lane;
} HostCall;

/* Returns the call's result. */
typedef uint64_t HostFn(const HostCall *call);

/* An argument of up to 8 bytes; 0 if there is none. */
uint64_t call_argument(const HostCall *call, uint32_t index);

/* The array that holds `size` bytes at `address`, on either side; or NULL after a fault. */
Array *call_reach(const HostCall *call, uint64_t address, uint64_t size, const char *verb);

/* Each reports a fault and returns false or NULL if the memory is not there. */
bool call_read(const HostCall *call, uint64_t address, uint32_t size, void *bytes);
bool call_write_pointer(const HostCall *call, uint64_t address, uint64_t value);
char *call_read_string(const HostCall *call, uint64_t address);

/* memory.c */
HostFn host_malloc, host_free, host_device_malloc, host_managed_malloc, host_copy, host_set;

/* printf.c */
HostFn host_printf;
