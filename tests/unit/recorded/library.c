/* CUDA's mathematical functions and intrinsics, which the compiler turns into long runs of PTX. */
#include "tests/unit/recorded/case.h"
#include "tests/unit/recorded/operands.h"

#include <string.h>

enum { THREADS = 32 };

/* Each expression sees `a` and `b`, and its value takes their type. The bounds allow for the
 * approximate instructions inside, and for the driver's fusing a product with a sum. */
static const struct {
    const char *name, *header, *type_name;
    Type drawn;
    Tolerance tolerance;
    const char *patterns[9];
} groups[] = {
    { "float functions",
      "cuda_runtime.h",
      "float",
      TYPE_F32,
      { "f32", 4, 0 },
      { "{exp,exp2,exp10,expm1,sin,cos,tan,sinpi,atan,sinh,cosh,tanh,asinh,erf,erfc,cbrt}f(a)",
        "{log,log2,log10,log1p,sqrt,rsqrt}f(fabsf(a))", "{asin,acos,atanh}f(a / 17)",
        "{round,rint,trunc,ceil,logb,normcdf}f(a)", "{sin,cos}f(a * 1e9f)", "powf(fabsf(a), b)",
        "{atan2,hypot,fmod,remainder,fdim,copysign,nextafter}f(a, b)" } },
    { "double functions",
      "cuda_runtime.h",
      "double",
      TYPE_F64,
      { "f64", 2, 0 },
      { "{exp,expm1,sin,cos,tan,atan,tanh,erf,cbrt,round}(a)", "{log,log1p,sqrt,rsqrt}(fabs(a))",
        "sin(a * 1e19)", "pow(fabs(a), b)", "{atan2,hypot,fmod}(a, b)" } },
    { "half functions",
      "cuda_fp16.h",
      "__half",
      TYPE_F16,
      { "f16", 1, 0 },
      { "h{exp,exp2,sin,cos,rcp,rint,floor}(a)", "h{log,sqrt,rsqrt}(__habs(a))", "a {+,-,*,/} b",
        "(int)(a {<,==,>=} b)", "__h{max,min}(a, b)",
        "__high2half(__h{add,mul,lt,max}2(__halves2half2(a, b), __halves2half2(b, a)))" } },
    { "bfloat16 functions",
      "cuda_bf16.h",
      "__nv_bfloat16",
      TYPE_BF16,
      { "bf16", 1, 0 },
      { "h{exp,rcp,rint}(a)", "h{log,sqrt}(__habs(a))", "a {+,-,*,/} b", "(int)(a {<,==,>=} b)",
        "__h{max,min}(a, b)", "(double)(float)a / 3",
        "__high2bfloat16(__h{add,mul,lt}2(__halves2bfloat162(a, b), __halves2bfloat162(b, a)))" } },
    { "integer intrinsics",
      "cuda_runtime.h",
      "unsigned",
      TYPE_U32,
      { NULL, 0, 0 },
      { "__v{add,addss,subus,absdiffu,absdiffs,sadu,avgu,maxs,cmpltu,seteq}{2,4}(a, b)",
        "__{hadd,rhadd,uhadd,urhadd,mul24,umul24,mulhi}(a, b)",
        "__{usad,dp4a,funnelshift_rc}(a, b, a)", "__{ffs,ffsll,clzll,popcll}(a)",
        "__vimax3_s16x2(a, b, 77)",
        "(long long)(a * 0x123456789ull) {/,%} (long long)(b | 2) >> 3" } },
};

/* Returns the number of expressions. */
static guint write_kernel(GString *code, guint group)
{
    guint count = 0;
    g_string_printf(code,
                    "#include <%s>\nextern \"C\" __global__ void check(const %s *in, %s *out)\n"
                    "{\nconst auto a = in[2 * threadIdx.x], b = in[2 * threadIdx.x + 1];\n",
                    groups[group].header, groups[group].type_name, groups[group].type_name);
    for (const char *const *pattern = groups[group].patterns; *pattern; pattern++) {
        g_auto(GStrv) expressions = spellings_of(*pattern);
        for (char **expression = expressions; *expression; expression++)
            g_string_append_printf(code, "out[%u + threadIdx.x] = %s;\n", THREADS * count++,
                                   *expression);
    }
    g_string_append(code, "}\n");
    return count;
}

static void add_group(GPtrArray *cases, guint group, CodeKind kind)
{
    g_autofree char *name = g_strconcat(groups[group].name, kind == CODE_CUDA ? "" : " -G", NULL);
    GpuCase *added = gpu_cases_add(cases, name, 1, THREADS);
    Type type = groups[group].drawn;
    GString *code = g_string_new(NULL);
    added->output_size = (gsize)write_kernel(code, group) * THREADS * type_bits(type) / 8;
    added->code = g_string_free(code, FALSE);
    added->kind = kind;
    added->tolerance = groups[group].tolerance;

    g_autoptr(GRand) random = g_rand_new_with_seed(group);
    for (unsigned i = 0; i < 2 * THREADS; i++) {
        uint64_t value = type_in(type, IS_FLOAT) ? operand_between(random, type, -5, 3)
                                                 : operand_random(random, type, 0);
        g_byte_array_append(added->input, (const guint8 *)&value, type_bits(type) / 8);
    }
}

void library_cases(GPtrArray *cases)
{
    for (guint group = 0; group < G_N_ELEMENTS(groups); group++) {
        add_group(cases, group, CODE_CUDA);
        add_group(cases, group, CODE_CUDA_DEBUG);
    }
}
