/* One case for each spelling of each arithmetic instruction. A thread takes one set of operands. */
#include "tests/unit/recorded/case.h"
#include "tests/unit/recorded/operands.h"

#include "simt/alu/opcode.h"

#define ROUNDED "{rn,rz,rm,rp}"
#define WHOLE "{rni,rzi,rmi,rpi}"
#define INTEGER "{u16,u32,u64,s16,s32,s64}"
#define ANY_INTEGER "{u8,u16,u32,u64,s8,s16,s32,s64}"
#define WORD "{u32,s32,u64,s64}"
#define ORDERED "{eq,ne,lt,le,gt,ge}"
#define COMPARED "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}"

/* What follows a space is a literal last operand. */
static const char *const exact[] = {
    "{add,sub,mul.lo,mul.hi,mad.lo,mad.hi,div,rem,min,max,sad}." INTEGER,
    "{add,sub,mad.hi,mad24.hi}.sat.s32",
    "{mul,mad}.wide.{u16,s16,u32,s32}",
    "{mul24,mad24}.{lo,hi}.{u32,s32}",
    "{neg,abs}.{s16,s32,s64}",
    "{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}",
    "vabsdiff{2,4}.u32.u32.u32{,.add}",
    "{add.cc,addc,addc.cc,sub.cc,subc,subc.cc}." WORD,
    "{mad.lo.cc,mad.hi.cc,madc.lo,madc.hi,madc.lo.cc,madc.hi.cc}." WORD,
    "{and,or,xor,not}.{pred,b16,b32,b64}",
    "{cnot,shl,shr}.{b16,b32,b64}",
    "shr." INTEGER,
    "lop3.b32 {0,0x1a,0x80,0x96,0xca,0xe8,0xfe,0xff}",
    "{shf.l,shf.r,bmsk}.{wrap,clamp}.b32",
    "szext.{wrap,clamp}.{u32,s32}",
    "{popc,clz,brev,bfi}.{b32,b64}",
    "{bfind,bfind.shiftamt,bfe}." WORD,
    "fns.b32",
    "prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}",
    "{add,sub,mul}{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f32",
    "{fma,mad}." ROUNDED "{,.ftz}{,.sat}.f32",
    "{div,rcp,sqrt}." ROUNDED "{,.ftz}.f32",
    "{add,sub,mul,fma,mad,div,rcp,sqrt}." ROUNDED ".f64",
    "{neg,abs,min,max}{.f32,.ftz.f32,.f64,.f16,.ftz.f16,.f16x2,.ftz.f16x2,.bf16,.bf16x2}",
    "{min,max}.NaN.{f32,f16,f16x2,bf16,bf16x2}",
    "copysign.{f32,f64}",
    "{add,sub,mul,fma.rn}{,.ftz}{,.sat}.{f16,f16x2}",
    "fma.rn{,.relu}.{bf16,bf16x2}",
    "fma.rn.relu.{f16,f16x2}",
    "testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}",
    "setp." ORDERED "." INTEGER,
    "setp.{eq,ne}.{b16,b32,b64}",
    "setp.{lo,ls,hi,hs}.{u16,u32,u64}",
    "setp." COMPARED "{.f32,.ftz.f32,.f64,.f16,.ftz.f16}",
    "setp.lt.{and,or,xor}.{s32,u64,f32,f16}",
    "set.{eq,lt,ge}{,.and,.or,.xor}.{u32,s32,f32}.{s16,u32,s64,f32,f64}",
    "set." COMPARED "{.f16.f16,.f16x2.f16x2,.u32.f16x2,.ftz.u32.f32}",
    "set.lt{,.xor}.{u16.f16,s32.f16,f16.s32,f16.f32,f16x2.f16x2}",
    "slct.{b16,u32,s64,f32,f64}.{s32,f32}",
    "slct.ftz.u32.f32",
    "cvt." ANY_INTEGER "." ANY_INTEGER,
    "cvt.sat.{u8,s8,u16,s16}.{u32,s32,u64,s64}",
    "cvt.sat.{u32.s32,s32.u32,u32.s64,s32.s64,u32.u64,s32.u64,u64.s64,s64.u64,u64.s8,u8.s16}",
    "cvt." WHOLE "." ANY_INTEGER ".{f16,f32,f64}",
    "cvt." WHOLE ".ftz.{s32,u32,s64}.f32",
    "cvt." ROUNDED ".{f16,f32,f64}." ANY_INTEGER,
    "cvt." ROUNDED ".{f16.f32,f16.f64,f32.f64,ftz.f32.f64,sat.f32.f64,ftz.f16.f32,sat.f16.f32}",
    "cvt." WHOLE ".{f16.f16,f32.f32,ftz.f32.f32,sat.f32.f32,f64.f64}",
    "cvt{,.sat}.{f32.f16,f64.f16,f64.f32,f32.f32,f64.f64,f16.f16}",
    "cvt.ftz{,.sat}.{f32.f16,f64.f32,f32.f32}",
    "cvt.f32.bf16",
    "cvt.rn.sat.f32.s32",
    "cvt.{rn,rz}{,.relu}{,.satfinite}.{f16,bf16,f16x2,bf16x2}.f32",
    "cvt.rna{,.satfinite}.tf32.f32",
    "cvt.pack.sat.{u16.s32,s16.s32,u8.s32.b32,s8.s32.b32}",
};

/* The operands are the edge values and others with exponents up to `highest`. */
static const struct {
    const char *pattern;
    int highest;
    uint64_t ulps;
    double absolute;
} approximate[] = {
    { "{rcp,sqrt}.approx{,.ftz}.f32", 127, 1, 0 },
    { "{rsqrt.approx,div.approx,div.full}{,.ftz}.f32", 127, 2, 0 },
    { "{sin,cos}.approx{,.ftz}.f32", 1, 0, 0x1p-20 },
    { "lg2.approx{,.ftz}.f32", 127, 2, 0x1p-22 },
    { "ex2.approx{,.ftz}.f32", 7, 2, 0 },
    { "tanh.approx.f32", 3, 0, 0x1p-16 },
    { "{ex2,tanh}.approx.{f16,f16x2}", 4, 1, 0 },
    { "{rcp,rsqrt}.approx.ftz.f64", 1023, UINT64_C(2) << 32, 0 },
    { "rsqrt.approx.f64", 1023, 1, 0 },
};

/* A thread's input: 8 bytes for each source and for the carry flag. Its output: 8 for the result.
 */
enum { SLOTS = ALU_MAX_SOURCES + 1, EXACT_THREADS = 2048, APPROXIMATE_THREADS = 256 };

typedef struct {
    char mnemonic[MNEMONIC_MAX];
    const char *literal;
    AluOp op;
    Type float_type; /* of its floating sources */
    const char *result_type;
    bool sets_carry;
    unsigned n_registers; /* the sources that are neither a literal nor the carry flag */
} Instruction;

static Instruction instruction_named(const char *name)
{
    Instruction it = { .literal = strchr(name, ' '), .sets_carry = strstr(name, ".cc") };
    g_strlcpy(it.mnemonic, name, strcspn(name, " ") + 1);
    Mnemonic parts;
    if (!alu_find(it.mnemonic, &it.op) || !mnemonic_read(it.mnemonic, &parts))
        g_error("%s is not known", name);
    it.float_type = type_in(parts.is.from, IS_FLOAT) ? parts.is.from : parts.is.type;
    it.result_type = type_info[type_info[parts.is.type].element].name;
    bool reads_carry = g_regex_match_simple("^(add|sub|mad)c", name, 0, 0);
    it.n_registers = it.op.n_sources - (it.literal || reads_carry);
    return it;
}

static Type source_type(const Instruction *it, unsigned i)
{
    AluType type = it->op.sources[i];
    if (type.class == ALU_FLOAT && type.bits == type_bits(it->float_type))
        return it->float_type;
    return type.bits == 64 ? TYPE_B64 : type.bits == 32 ? TYPE_B32 : TYPE_B16;
}

static char register_letter(AluType type)
{
    return type.bits == 1 ? 'p' : type.bits <= 16 ? 'h' : type.bits == 32 ? 'r' : 'd';
}

static void write_load(GString *body, AluType type, unsigned i)
{
    if (type.bits == 1)
        g_string_append_printf(body,
                               "ld.global.u32 %%r%u, [%%in+%u];\nand.b32 %%r9, %%r%u, 1;\n"
                               "setp.ne.u32 %%p%u, %%r9, 0;\n",
                               i, 8 * i, i, i);
    else
        g_string_append_printf(body, "ld.global.b%u %%%c%u, [%%in+%u];\n", MAX(type.bits, 16),
                               register_letter(type), i, 8 * i);
}

static void write_store(GString *body, AluType type)
{
    if (type.bits == 1)
        g_string_append(body, "selp.u32 %r8, 1, 0, %p8;\nst.global.b32 [%out], %r8;\n");
    else
        g_string_append_printf(body, "st.global.b%u [%%out], %%%c8;\n", MAX(type.bits, 16),
                               register_letter(type));
}

static char *kernel_for(const Instruction *it, gsize stride)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_string_printf(body,
                    "mad.wide.u32 %%in, %%thread, %d, %%in;\n"
                    "mad.wide.u32 %%out, %%thread, %zu, %%out;\n",
                    8 * SLOTS, stride);
    for (unsigned i = 0; i < it->n_registers; i++)
        write_load(body, it->op.sources[i], i);
    g_string_append_printf(body,
                           "ld.global.u32 %%r9, [%%in+%d];\nadd.cc.u32 %%r9, %%r9, -1;\n"
                           "%s %%%c8",
                           8 * ALU_MAX_SOURCES, it->mnemonic, register_letter(it->op.result));
    for (unsigned i = 0; i < it->n_registers; i++)
        g_string_append_printf(body, ", %%%c%u", register_letter(it->op.sources[i]), i);
    g_string_append_printf(body, "%s%s;\n", it->literal ? "," : "", it->literal ? it->literal : "");
    if (it->sets_carry)
        g_string_append(body, "addc.u32 %r9, 0, 0;\nst.global.u32 [%out+8], %r9;\n");
    write_store(body, it->op.result);
    return ptx_kernel(body->str);
}

static GpuCase *add_case(GPtrArray *cases, const char *name, const Instruction *it, guint threads)
{
    GpuCase *added = gpu_cases_add(cases, name, threads / 256, 256);
    gsize stride = it->sets_carry ? 16 : MAX(it->op.result.bits / 8, 4);
    added->code = kernel_for(it, stride);
    added->output_size = stride * threads;
    return added;
}

/* PTX defines these operands only within a range. */
static uint64_t limit_of(const Instruction *it, unsigned i)
{
    if (g_str_has_prefix(it->mnemonic, "fns") && i == 1)
        return 31;
    bool is_field = (g_str_has_prefix(it->mnemonic, "bfe") && i >= 1) ||
                    (g_str_has_prefix(it->mnemonic, "bfi.") && i >= 2);
    return is_field ? 255 : UINT64_MAX;
}

/* The first threads take every pair of edge values. */
static void add_exact(GPtrArray *cases, const char *name)
{
    Instruction it = instruction_named(name);
    GpuCase *added = add_case(cases, name, &it, EXACT_THREADS);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
    unsigned on_edges = it.n_registers > 1 ? EDGE_COUNT * EDGE_COUNT : EDGE_COUNT;
    for (unsigned thread = 0; thread < EXACT_THREADS; thread++) {
        uint64_t slots[SLOTS] = { [ALU_MAX_SOURCES] = g_rand_int(random) % 2 };
        const unsigned edges[] = { thread, thread / EDGE_COUNT, g_rand_int(random), thread / 3 };
        for (unsigned i = 0; i < it.n_registers; i++) {
            Type type = source_type(&it, i);
            slots[i] = thread < on_edges ? operand_edge(type, edges[i] % EDGE_COUNT)
                                         : operand_random(random, type, slots[0]);
            slots[i] &= limit_of(&it, i);
        }
        g_byte_array_append(added->input, (const guint8 *)slots, sizeof slots);
    }
}

static void add_approximate(GPtrArray *cases, const char *name, guint row)
{
    Instruction it = instruction_named(name);
    GpuCase *added = add_case(cases, name, &it, APPROXIMATE_THREADS);
    added->tolerance =
        (Tolerance){ it.result_type, approximate[row].ulps, approximate[row].absolute };
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
    int highest = approximate[row].highest;
    /* The error of a sine grows with its argument, so it gets no large edge values. */
    unsigned on_edges = highest == 1 ? 20 : it.n_registers * EDGE_COUNT;
    for (unsigned thread = 0; thread < APPROXIMATE_THREADS; thread++) {
        uint64_t slots[SLOTS] = { 0 };
        for (unsigned i = 0; i < it.n_registers; i++)
            slots[i] = thread < on_edges && thread / EDGE_COUNT == i
                           ? operand_edge(it.float_type, thread % EDGE_COUNT)
                           : operand_between(random, it.float_type, -highest - 4, highest);
        g_byte_array_append(added->input, (const guint8 *)slots, sizeof slots);
    }
}

guint instruction_parts(void)
{
    return G_N_ELEMENTS(exact) + G_N_ELEMENTS(approximate);
}

void instruction_cases(GPtrArray *cases, guint part)
{
    bool is_exact = part < G_N_ELEMENTS(exact);
    guint row = is_exact ? part : part - G_N_ELEMENTS(exact);
    g_auto(GStrv) names = spellings_of(is_exact ? exact[row] : approximate[row].pattern);
    for (char **name = names; *name; name++) {
        if (is_exact)
            add_exact(cases, *name);
        else
            add_approximate(cases, *name, row);
    }
}
