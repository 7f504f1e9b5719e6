/* How an address carries the array it came from.
 *
 * Arrays lie so far apart that no index a kernel can plausibly compute leads from one into
 * another. The array's number can therefore be read off the address, even after the pointer has
 * been through memory or an integer.
 *
 *   generic   region (4 bits) | array number (20) | a midpoint, plus the offset (40)
 *   shared    array number (10) | a midpoint, plus the offset in the block's memory (22)
 *
 * A generic pointer to shared memory is the 32-bit shared address plus SHARED_WINDOW. */
#pragma once

#include <stdint.h>

typedef enum {
    REGION_MEMORY, /* global, constant and host arrays; number 0 is the null pointer's */
    REGION_FUNCTION,
    REGION_SHARED,
    REGION_LOCAL,
    REGION_HOST_LOCAL,
} Region;

enum { MAX_ARRAYS = 1 << 20, MAX_SHARED_ARRAYS = 1 << 9 };

/* A process's own addresses have 48 bits, so a native run leaves them the numbers below this. */
enum { FIRST_NATIVE_RUN_ARRAY = 1 << 8 };

/* The largest array of a native run: all that its 32-bit offsets reach from the midpoint. */
#define NATIVE_MAX_ARRAY_BYTES (UINT64_C(3) << 30)

/* Arrays start here in their range, so that the addresses within one all have the same high word.
 */
#define ADDRESS_MIDPOINT UINT64_C(0x8040000000)
#define SHARED_WINDOW ((uint64_t)REGION_SHARED << 60 | UINT64_C(0x80) << 32)

static inline uint64_t address_make(Region region, uint32_t number)
{
    return (uint64_t)region << 60 | (uint64_t)number << 40 | ADDRESS_MIDPOINT;
}

static inline uint32_t address_make_shared(uint32_t number, uint32_t offset)
{
    return (number << 22 | 1U << 21) + offset;
}

static inline uint32_t address_region(uint64_t address)
{
    return (uint32_t)(address >> 60);
}

static inline uint32_t address_number(uint64_t address)
{
    if (address_region(address) == REGION_SHARED)
        return (uint32_t)address >> 22;
    return (uint32_t)(address >> 40) & (MAX_ARRAYS - 1);
}
