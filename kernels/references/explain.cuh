/* For checkers that work out why an element is wrong. */
#pragma once

/* A checker is called for every element, and then once more, alone, for the first wrong one. Only
 * what it prints that time is shown, so a costly explanation should wait until this is true. */
__device__ inline bool is_explaining() { return blockDim.x == 1; }
