#include "simt/isa.h"

#include <glib.h>

Isa isa_best(void)
{
#ifdef __x86_64__
    const char *chosen = g_getenv("WARPTUTOR_ISA");
    if (g_strcmp0(chosen, "portable") == 0 || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return ISA_PORTABLE;
    if (g_strcmp0(chosen, "avx2") == 0 || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw"))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_PORTABLE;
#endif
}
