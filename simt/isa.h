/* One source, several instruction sets. A file named *_simd.c is built once for each, and gives
 * what it exports a distinct name with ISA_NAME. */
#pragma once

#ifndef ISA
#define ISA portable
#endif
#define ISA_PASTE(name, isa) name##_##isa
#define ISA_EXPAND(name, isa) ISA_PASTE(name, isa)
#define ISA_NAME(name) ISA_EXPAND(name, ISA)

typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512 } Isa;

/* The widest set this processor has; $WARPTUTOR_ISA (portable, avx2) chooses a narrower one. */
Isa isa_best(void);

/* ISA_EACH(name) lists every build's name, for a declaration or for an array indexed by Isa. */
#ifdef __x86_64__
#define ISA_EACH(name) name##_portable, name##_avx2, name##_avx512
#else
#define ISA_EACH(name) name##_portable
#endif
