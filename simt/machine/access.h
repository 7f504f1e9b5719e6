/* Memory accesses, lane by lane, with every check. */
#pragma once

#include "simt/machine/machine.h"

/* One access by some lanes of a warp. */
typedef struct {
    Machine *machine;
    Warp *warp;
    const Instr *instr;
    const Access *access;
    uint32_t mask;
    uint64_t address[WARP_SIZE];
    const uint32_t *sizes; /* per lane, if some take fewer bytes than the Access says; or NULL */
    Array *array[WARP_SIZE];
    uint32_t offset[WARP_SIZE];
} Request;

/* What one lane moves, with a state for each word. */
typedef struct {
    uint32_t word[ACCESS_MAX_WORDS];
    uint8_t state[ACCESS_MAX_WORDS];
} Value;

/* Takes the addresses from the lanes' registers. False if the warp cannot go on. */
bool request_begin(Request *request, Machine *machine, Warp *warp, const Instr *instr,
                   uint32_t access, uint32_t mask);

/* Checks the addresses and counts the traffic. False if the warp cannot go on. */
bool request_resolve(Request *request);

/* `kind` adds TouchKinds to the read or write. */
void request_read(const Request *request, uint32_t lane, Value *value, uint32_t kind);
void request_write(const Request *request, uint32_t lane, const Value *value, uint32_t kind);

/* Bytes and their states, from or to a checked place in any array. No race check sees these. */
void bytes_get(const Warp *warp, uint32_t lane, const Array *array, uint32_t offset, uint32_t size,
               uint8_t *bytes, uint8_t *states);
void bytes_put(Warp *warp, uint32_t lane, Array *array, uint32_t offset, uint32_t size,
               const uint8_t *bytes, const uint8_t *states);
