/* Whole CUDA kernels, drawn from a grammar. Each has no race and no undefined behaviour, so its
 * output is the same on any schedule and with or without -G. */
#include "tests/unit/recorded/case.h"

#include <string.h>

enum { BLOCKS = 2, THREADS = 96, INPUT_WORDS = 1024, OUTPUT_WORDS = BLOCKS * THREADS * 4 + 64 };

static const char frame[] =
    "#include <cuda_fp16.h>\n"
    "typedef unsigned u32; typedef unsigned long long u64;\n"
    "struct Mixed { unsigned char tag; float f; u64 w; short s[3]; };\n"
    "__constant__ u32 table[8] = { 3, 141, 59, 2653, 58, 979, 0x80000000, 0xffffffff };\n"
    "__device__ short steps[4] = { -7, 12, 300, -32768 };\n"
    "__device__ u32 bits(float f) { return f != f ? 1 : __float_as_uint(f); }\n"
    "__device__ float real(u32 u) { return (int)u * 0x1p-28f; }\n"
    /* Only -G recurses: on an H100 with CUDA 13.0, some optimised kernels that had recursion among
     * their other calls faulted, hung or gave other results than under -G. */
    "__device__ __noinline__ u32 descend(u32 n, u32 u)\n{\n#ifdef __CUDACC_DEBUG__\n"
    "u32 kept[2] = { u, n }; return n ? descend(n - 1, u * 5 + n) * 3 ^ kept[u & 1] : u;\n#else\n"
    "u32 kept[4]; for (u32 i = n; i; i--) { kept[i] = u & 1 ? i : u; u = u * 5 + i; }\n"
    "for (u32 i = 1; i <= n; i++) u = u * 3 ^ kept[i];\nreturn u;\n#endif\n}\n"
    "__device__ __noinline__ u32 search(u32 a, u32 b)\n"
    "{ for (int i = 0; i < 6; i++) { if ((a >> i & 3) == 0) return b + i; b ^= a << i; } return b; "
    "}\n"
    "__device__ __noinline__ u32 blend(u32 a, u32 b) { return a & 1 ? a - b : a ^ b >> 3; }\n"
    "__device__ __noinline__ Mixed turn(Mixed m, u32 u)\n"
    "{ m.s[u % 3] ^= m.tag; m.tag = u; m.w += u; m.f = -m.f; return m; }\n"
    "__device__ __noinline__ void bump(u32 *p, u32 u) { if (u & 4) *p += u; else *p ^= u; }\n"
    "__device__ __noinline__ u32 gather(u32 m, u32 u) { return __reduce_add_sync(m, u); }\n"
    "extern \"C\" __global__ void check(const u32 *in, u32 *out)\n{\n"
    "__shared__ __align__(16) u32 tile[384];\n__shared__ u32 sums[8];\n__shared__ u64 wide_sum;\n"
    "const u32 t = threadIdx.x, lane = t % 32, id = blockIdx.x * blockDim.x + t, m = ~0u;\n"
    "u32 *const mine = out + 64 + 4 * id;\n"
    "u32 u0 = in[id], u1 = in[id + 200], u2 = id, u3 = in[lane] >> 20, local[8], h = 0;\n"
    "u64 w0 = (u64)in[id + 400] << 32 | u0, w1 = -(u64)u3;\n"
    "float f0 = real(u0), f1 = real(u1), f2 = lane;\ndouble g = (int)u1 * 0x1p-30;\n"
    "for (int i = 0; i < 8; i++) local[i] = in[id + i];\n"
    "for (int i = t; i < 384; i += 96) tile[i] = in[i + 600];\n"
    "if (t < 8) sums[t] = t;\nif (t == 0) wide_sum = 0;\n__syncthreads();\n"
    "$B$B$B$B$B$B$B$B"
    "__syncthreads();\n"
    "for (int i = 0; i < 8; i++) h = h * 31 + local[i] + sums[i];\n"
    "mine[1] = h + u0 + 3 * u1 + 5 * u2 + 7 * u3 + tile[t];\n"
    "if (u0 % 5 == 0) return;\n"
    "mine[2] = bits(f0) + 3 * bits(f1) + 5 * bits(f2) + 7 * bits((float)g);\n"
    "mine[3] = (u32)((w0 + 3 * w1 + wide_sum) * 0x9e3779b97f4a7c15ull >> 32);\n}\n";

/* Each rule's first choice is the one taken when the nesting is too deep. */

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long choices take several lines */

/* Statements for a whole block. */
static const char *const block[] = {
    "$W$W",
    "$W$W",
    "$W$W",
    "$W$S",
    "$S$S",
    "tile[t] = $U; __syncthreads(); $u ^= tile[$U % 96]; __syncthreads();\n",
    "for (u32 i = 0; i < 1 + in[blockIdx.x + $k] % 3; i++) {\n$B$B}\n",
    "if (in[blockIdx.x + $k] & 1) {\n$B} else {\n$B}\n",
    "h += __syncthreads_count($C) + 2 * !!__syncthreads_or($C) + !!__syncthreads_and($C);\n",
    "tile[t] = $U; __syncthreads();\nfor (u32 s = 32; s; s /= 2) { if (t < s) tile[t] += "
    "tile[t + s]; __syncthreads(); }\nh += tile[0]; __syncthreads();\n",
    "__syncthreads();\n{ u32 v = $U; ((uint4 *)tile)[t] = make_uint4(v, u0, u1, u2); "
    "__syncthreads();\nuint2 p = "
    "((uint2 *)tile)[$U % 192]; h += p.x - p.y + ((signed char *)tile)[v % 1536]; "
    "__syncthreads(); }\n",
    "__syncthreads();\nasm volatile(\"cp.async.ca.shared.global [%0], [%1], 16, %2; "
    "cp.async.wait_all;\" :: \"r\"("
    "(u32)__cvta_generic_to_shared(tile + 4 * t)), \"l\"(in + $U % 256 * 4), \"r\"($U % 5 * 4) : "
    "\"memory\");\n__syncthreads(); h += tile[$U % 384]; __syncthreads();\n",
    "__syncthreads();\n{ u32 a, b, c, d; asm volatile(\"ldmatrix.sync.aligned.m8n8.x4$T.shared.b16 "
    "{%0, %1, %2, %3}"
    ", [%4];\" : \"=r\"(a), \"=r\"(b), \"=r\"(c), \"=r\"(d) : \"r\"((u32)__cvta_generic_to_shared("
    "tile + $U % 96 * 4)) : \"memory\"); h += a + 3 * b + 5 * c + 7 * d; __syncthreads(); }\n",
    "__syncthreads();\n{ u32 a, b; asm volatile(\"ldmatrix.sync.aligned.m8n8.x2$T.shared.b16 {%0, "
    "%1}, [%2];\" : "
    "\"=r\"(a), \"=r\"(b) : \"r\"((u32)__cvta_generic_to_shared(tile + $U % 96 * 4)) : "
    "\"memory\"); h += a + 3 * b; __syncthreads(); }\n",
    "asm volatile(\"movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;\" : \"=r\"($u) : \"r\"($U));\n",
    "$u ^= __shfl_sync(m, $U, $U % 64, $n);\n",
    "$u += __shfl_up_sync(m, $U, $k, $n); h += __shfl_down_sync(m, $U, $k, $n);\n",
    "$f = __shfl_xor_sync(m, $F, $k, $n); $w += __shfl_down_sync(m, $L, 1);\n",
    "if (t < 64) { tile[t] = $U; asm volatile(\"bar.sync 1, 64;\" ::: \"memory\"); "
    "h += tile[63 - t]; }\n__syncthreads();\n",
    NULL,
};

/* Statements for the lanes in the mask `m`. */
static const char *const warp[] = {
    "$u += __ballot_sync(m, $C);\n",
    "$S$W",
    "$S$W",
    "{ bool c = $C; u32 yes = __ballot_sync(m, c), no = m & ~yes;\n"
    "if (c) { const u32 m = yes;\n$W$S} else { const u32 m = no;\n$S$W} }\n",
    "{ u32 left = m, n = $U % 4;\nfor (u32 i = 0;; i++) { left = __ballot_sync(left, i < n); "
    "if (i >= n) break; const u32 m = left;\n$W$S} }\n",
    "{ u32 same = __match_any_sync(m, $U % 3); { const u32 m = same;\n$W} }\n",
    "h += __any_sync(m, $C); h += 2 * __all_sync(m, $C); h += 4 * __uni_sync(m, $C);\n",
    "$u ^= __shfl_sync(m, $U, __ffs(m) - 1); $w += __shfl_sync(m, $L, 31 - __clz(m));\n",
    "h += __match_any_sync(m, $L % 5);\n",
    "{ int all; h += __match_all_sync(m, (u32)$C, &all); h += all; }\n",
    "$u += __reduce_$R_sync(m, $U);\n",
    "h += __reduce_min_sync(m, (int)$U); h += __reduce_max_sync(m, (int)$U);\n",
    "$u ^= gather(m, $U);\n",
    "tile[t] = $U; __syncwarp(m); h += tile[t - lane + __ffs(m) - 1]; __syncwarp(m);\n",
    NULL,
};

/* Statements for any lanes. Each cell that threads share sees one commutative operation. */
static const char *const statement[] = {
    "$u += $U;\n",
    "$u ^= $U;\n",
    "$w += $L;\n",
    "$f = $F;\n",
    "h = h * 33 + bits($F);\n",
    "g = fma(g, 0.75, (double)real($U));\n",
    "g = __dadd_rn(__ddiv_rn(g, 1.5 + $U % 7), sqrt((double)$U)); $w ^= (long long)g;\n",
    "if ($C) {\n$S$S}\n",
    "if ($C) {\n$S} else {\n$S}\n",
    "for (u32 i = 0, n = $U % 5; i < n; i++) {\n$Sh += i;\n}\n",
    "for (u32 i = 0; i < 4; i++) {\nif ($C) continue;\n$Sif ($C) break;\n$S}\n",
    "{ u32 n = $U & 15; do {\n$Sn /= 2; } while (n && $C); }\n",
    "switch ($U % 7) {\ncase 0: $Sbreak;\ncase 1: $Scase 2: h++; break;\ncase 3: h *= 3; break;\n"
    "case 5: $Sbreak;\ndefault: h--;\n}\n",
    "[&] { for (u32 i = 0; i < 3; i++) for (u32 j = 0; j < 2; j++) { if ($C) return;\n$S} }();\n",
    "local[$U % 8] += $U;\n",
    "((unsigned char *)local)[$U % 32] = $U;\n",
    "bump($C ? &local[u0 % 8] : $C ? &tile[t] : &h, $U);\n",
    "{ Mixed a = { (unsigned char)$U, $F, $L, { 1, (short)u0, -3 } }; a = turn(a, $U);\n"
    "h += a.tag + a.s[0] + a.s[1] + a.s[2] + bits(a.f); $w ^= a.w; }\n",
    "atomicAdd(&sums[$U % 2], $U); atomicMax((int *)&sums[2], (int)$U); atomicXor(&sums[3], $U);\n",
    "atomicMin(&sums[4], $U); atomicOr(&sums[5], 1u << $U % 32); atomicAdd(&wide_sum, $L);\n",
    "atomicAdd(&out[$U % 16], $U); atomicMax((u64 *)out + 8, $L); atomicInc(&out[18], 11);\n",
    "atomicAdd((float *)out + 19, (float)($U % 4)); atomicAdd((double *)out + 10, $U % 9);\n",
    "h += atomicExch(mine, $U); h += atomicCAS(mine, $C ? u0 : h, $U);\n",
    "h += atomicDec(mine, $U); h += atomicAnd(mine, $U); h += atomicSub(mine, $U);\n",
    NULL,
};

/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const char *const word[] = {
    "$u",
    "$u",
    "$u",
    "$k",
    "lane",
    "($U + $U)",
    "($U - $U)",
    "($U * $U)",
    "($U ^ $U)",
    "($U & $U)",
    "($U | $U)",
    "($U << $U % 32)",
    "($U >> $k)",
    "(u32)((int)$U >> $U % 32)",
    "($U / ($U | 1))",
    "($U % 10)",
    "(u32)((int)$U / 7)",
    "(u32)((int)$U % (int)(2 + $U % 99))",
    "($C ? $U : $U)",
    "(u32)(short)$U",
    "(u32)(signed char)$U",
    "(u32)(unsigned short)($U / 3)",
    "min($U, $U)",
    "(u32)max((int)$U, (int)$U)",
    "(u32)__popc($U)",
    "(u32)__clz($U)",
    "__brev($U)",
    "__umulhi($U, $U)",
    "__byte_perm($U, $U, $U & 0x7777)",
    "__funnelshift_l($U, $U, $U)",
    "(u32)($L >> 17)",
    "bits($F)",
    "(u32)__float2int_rn($F)",
    "local[$U % 8]",
    "table[$U % 8]",
    "(u32)steps[$U % 4]",
    "in[$U % 1024]",
    "__ldg(in + $U % 1024)",
    "(u32)((const short *)in)[$U % 2048]",
    "((const uint4 *)in)[$U % 256].z",
    "descend($U % 4, $U)",
    "search($U, $U)",
    "($C ? search : blend)($U, $U)",
    NULL,
};

static const char *const long_word[] = {
    "$w",
    "$w",
    "(u64)$U",
    "(u64)(int)$U",
    "($L + $L)",
    "($L - $L)",
    "($L * $L)",
    "($L ^ $L)",
    "($L << $U % 64)",
    "(u64)((long long)$L >> $U % 64)",
    "($L / ($L | 1))",
    "($L % 1000003)",
    "((u64)$U * $U)",
    "__umul64hi($L, $L)",
    "max($L, $L)",
    "(u64)((long long)$L / 12)",
    NULL,
};

static const char *const real[] = {
    "$f",
    "$f",
    "real($U)",
    "0.625f",
    "__fadd_rn($F, $F)",
    "__fmul_rn($F, $F)",
    "fmaf($F, $F, $F)",
    "__fdiv_rn($F, $F)",
    "sqrtf(fabsf($F))",
    "fminf($F, $F)",
    "fmaxf($F, $F)",
    "floorf($F)",
    "(-$F)",
    "($C ? $F : $F)",
    "(float)($U % 1000)",
    "__half2float(__float2half($F))",
    "__half2float(__hfma(__float2half($F), __float2half($F), __float2half(0.3f)))",
    NULL,
};

static const char *const condition[] = {
    "($u >> $k & 1)", "($U < $U)",  "((int)$U >= (int)$U)", "($U % 3 == 0)",
    "(lane < $k)",    "($F < $F)",  "!($F >= $F)",          "($L > $L)",
    "($C && $C)",     "($C || $C)", "(t / 32 == 1)",        NULL,
};

static const char *const word_name[] = { "u0", "u1", "u2", "u3", NULL };
static const char *const long_name[] = { "w0", "w1", NULL };
static const char *const real_name[] = { "f0", "f1", "f2", NULL };
static const char *const small[] = { "1u", "2u", "3u", "5u", "8u", "16u", "21u", "31u", NULL };
static const char *const width[] = { "32", "32", "16", "8", "2", NULL };
static const char *const reduction[] = { "add", "min", "max", "and", "or", "xor", NULL };
static const char *const transposed[] = { "", ".trans", NULL };

/* Statements and expressions have their depths counted apart. */
typedef enum { STATEMENT, EXPRESSION, NAME } RuleKind;

static const struct {
    const char *const *choices;
    RuleKind kind;
} rules[128] = {
    ['B'] = { block, STATEMENT },      ['W'] = { warp, STATEMENT },
    ['S'] = { statement, STATEMENT },  ['U'] = { word, EXPRESSION },
    ['L'] = { long_word, EXPRESSION }, ['F'] = { real, EXPRESSION },
    ['C'] = { condition, EXPRESSION }, ['u'] = { word_name, NAME },
    ['w'] = { long_name, NAME },       ['f'] = { real_name, NAME },
    ['k'] = { small, NAME },           ['n'] = { width, NAME },
    ['R'] = { reduction, NAME },       ['T'] = { transposed, NAME },
};

static void expand(GString *code, GRand *random, const char *text, unsigned *depths)
{
    static const unsigned deepest[] = { [STATEMENT] = 5, [EXPRESSION] = 2, [NAME] = 1 };
    for (; *text; text++) {
        if (*text != '$') {
            g_string_append_c(code, *text);
            continue;
        }
        const char *const *choices = rules[(guchar) * ++text].choices;
        RuleKind kind = rules[(guchar)*text].kind;
        int count = depths[kind] < deepest[kind] ? (int)g_strv_length((char **)choices) : 1;
        depths[kind]++;
        expand(code, random, choices[g_rand_int_range(random, 0, count)], depths);
        depths[kind]--;
    }
}

static void add_program(GPtrArray *cases, guint seed, CodeKind kind)
{
    g_autofree char *name = g_strdup_printf("program %u%s", seed, kind == CODE_CUDA ? "" : " -G");
    GpuCase *added = gpu_cases_add(cases, name, BLOCKS, THREADS);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *code = g_string_new(NULL);
    expand(code, random, frame, (unsigned[NAME + 1]){ 0 });
    added->code = g_string_free(code, FALSE);
    added->kind = kind;
    added->output_size = OUTPUT_WORDS * sizeof(guint32);
    for (unsigned i = 0; i < INPUT_WORDS; i++) {
        guint32 value = g_rand_int(random);
        g_byte_array_append(added->input, (const guint8 *)&value, sizeof value);
    }
}

void program_cases(GPtrArray *cases, guint part)
{
    add_program(cases, part, CODE_CUDA);
    add_program(cases, part, CODE_CUDA_DEBUG);
}
