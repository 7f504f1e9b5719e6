/* Two ways to scramble a key. Each takes many rounds, and no round can be skipped. They are toys:
 * do not protect anything with them. */
#pragma once

constexpr int HASH_ROUNDS = 90;

__device__ inline unsigned hash_even(unsigned key)
{
#pragma unroll 15
    for (int round = 0; round < HASH_ROUNDS; round++)
        key = (key ^ key >> 15) * 0x2c1b3c6du + 1;
    return key;
}

__device__ inline unsigned hash_odd(unsigned key)
{
#pragma unroll 15
    for (int round = 0; round < HASH_ROUNDS; round++)
        key = (key * 0x297a2d39u + 7) ^ key >> 11;
    return key;
}
