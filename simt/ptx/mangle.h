/* Plain names out of C++ (Itanium ABI) symbols. */
#pragma once

#include "base/arena.h"

/* The last component: "gemm" of _ZN2my4gemmILi16EEEvPf, "tile" of _ZZ4gemmPfE4tile. A name that is
 * not mangled, or not understood, is returned as it is. */
const char *mangle_plain_name(Arena *arena, const char *symbol);
