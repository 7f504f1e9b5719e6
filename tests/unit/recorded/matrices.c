/* One case for each matrix instruction. A warp takes one set of matrices, each in a slot of its
 * own. Fragments go to and from memory word by word, so that their layout is compared too. */
#include "tests/unit/recorded/case.h"
#include "tests/unit/recorded/operands.h"

#include "simt/alu/fragment.h"

#define SHAPES "{m16n16k16,m32n8k16,m8n32k16}"

static const char *const patterns[] = {
    "wmma.load.{a,b}.sync.aligned.{row,col}." SHAPES ".{f16,bf16,s8,u8}",
    "wmma.load.{a,b}.sync.aligned.{row,col}.{m16n16k8.tf32,m8n8k4.f64}",
    "wmma.{load.c,store.d}.sync.aligned.{row,col}." SHAPES ".{f16,f32,s32}",
    "wmma.{load.c,store.d}.sync.aligned.{row,col}.{m16n16k8.f32,m8n8k4.f64}",
    "wmma.mma.sync.aligned.{row,col}.{row,col}." SHAPES ".{f16.f16,f32.f32,f32.bf16.bf16.f32}",
    "wmma.mma.sync.aligned.row.col." SHAPES ".{f16.f32,f32.f16}",
    "wmma.mma.sync.aligned.row.col." SHAPES ".s32.{s8.s8,u8.u8}.s32{,.satfinite}",
    "wmma.mma.sync.aligned.{row,col}.{row,col}.m16n16k8.f32.tf32.tf32.f32",
    "wmma.mma.sync.aligned.row.col.m8n8k4.f64.f64.f64.f64",
    "mma.sync.aligned.m16n8k{8,16}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32,f32.bf16.bf16.f32}",
    "mma.sync.aligned.m16n8k{4,8}.row.col.f32.tf32.tf32.f32",
    "mma.sync.aligned.{m8n8k16,m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{s8,u8}.{s8,u8}.s32",
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
};

enum { SLOT_BYTES = 1024, SLOTS = 3, RESULT = 3 };

/* The exponents in A and B, warp by warp; those in C are twice as large. */
static const struct {
    int lowest, highest;
    double zeros, edges; /* their share of the elements */
} warps[] = {
    { -1, 0, 0, 0 },    { -1, 0, 0, 0 },      { -4, 3, 0, 0 },      { -4, 3, 0.5, 0 },
    { -12, 6, 0, 0 },   { -12, 6, 0.8, 0 },   { -17, -12, 0.3, 0 }, { -9, -6, 0, 0 },
    { -70, -62, 0, 0 }, { -130, 60, 0.6, 0 }, { 5, 7, 0, 0 },       { 60, 63, 0.5, 0 },
    { -2, 2, 0, 0.02 }, { -2, 2, 0.7, 0.2 },  { 0, 0, 0.95, 0 },    { -80, -72, 0.5, 0 },
};

static void write_registers(GString *body, const MatrixFragment *fragment, unsigned slot)
{
    bool wide = fragment->element_bytes == 8;
    for (unsigned i = 0; i < fragment->n_words / (1U + wide); i++)
        g_string_append_printf(body, "%s%%%c%u", i ? ", " : "{", wide ? 'd' : 'r',
                               8 + 8 * slot + i);
    g_string_append_c(body, '}');
}

/* Between a fragment's registers and its slot, or the output for RESULT. */
static void write_moves(GString *body, const MatrixFragment *fragment, unsigned slot)
{
    bool wide = fragment->element_bytes == 8;
    g_string_append_printf(body, "mad.wide.u32 %%d0, %%r1, %d, %s;\n", 4 * fragment->n_words,
                           slot == RESULT ? "%out" : "%in");
    for (unsigned i = 0; i < fragment->n_words / (1U + wide); i++) {
        g_autofree char *name = g_strdup_printf("%%%c%u", wide ? 'd' : 'r', 8 + 8 * slot + i);
        unsigned offset = i * 4 << wide;
        if (slot == RESULT)
            g_string_append_printf(body, "st.global.b%d [%%d0+%u], %s;\n", 32 << wide, offset,
                                   name);
        else
            g_string_append_printf(body, "ld.global.b%d %s, [%%d0+%u];\n", 32 << wide, name,
                                   slot * SLOT_BYTES + offset);
    }
}

static void write_multiply(GString *body, const char *name, const MatrixOp *op)
{
    const MatrixFragment *const sources[] = { &op->a, &op->b, &op->c };
    for (unsigned slot = 0; slot < SLOTS; slot++)
        write_moves(body, sources[slot], slot);
    g_string_append_printf(body, "%s ", name);
    write_registers(body, &op->d, RESULT);
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        g_string_append(body, ", ");
        write_registers(body, sources[slot], slot);
    }
    g_string_append(body, ";\n");
    write_moves(body, &op->d, RESULT);
}

static char *kernel_for(const char *name, const MatrixOp *op)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_string_printf(body,
                    "shr.u32 %%r0, %%thread, 5;\nand.b32 %%r1, %%thread, 31;\n"
                    "mad.wide.u32 %%in, %%r0, %d, %%in;\nmad.wide.u32 %%out, %%r0, %d, %%out;\n",
                    SLOTS * SLOT_BYTES, SLOT_BYTES);
    if (op->kind == MATRIX_MULTIPLY) {
        write_multiply(body, name, op);
    } else if (op->kind == MATRIX_LOAD) {
        g_string_append_printf(body, "%s ", name);
        write_registers(body, &op->moved, RESULT);
        g_string_append(body, ", [%in];\n");
        write_moves(body, &op->moved, RESULT);
    } else {
        write_moves(body, &op->moved, 0);
        g_string_append_printf(body, "%s [%%out], ", name);
        write_registers(body, &op->moved, 0);
        g_string_append(body, ";\n");
    }
    return ptx_kernel(body->str);
}

static uint64_t element_for(GRand *random, Type type, unsigned warp, int power)
{
    double choice = g_rand_double(random);
    if (choice < warps[warp].zeros)
        return 0;
    if (choice < warps[warp].zeros + warps[warp].edges)
        return operand_edge(type, g_rand_int(random) % EDGE_COUNT);
    if (!type_in(type, IS_FLOAT))
        return operand_random(random, type, INT32_MAX);
    return operand_between(random, type, power * warps[warp].lowest, power * warps[warp].highest);
}

/* Where a fragment repeats its matrix, so do the lanes' words. */
static void append_fragment(GByteArray *input, GRand *random, const MatrixFragment *fragment,
                            Type type, unsigned warp, int power)
{
    guint8 slot[SLOT_BYTES] = { 0 };
    size_t size = fragment->element_bytes, lane_bytes = 4U * fragment->n_words;
    size_t distinct = size * fragment->rows * fragment->columns / WARP_SIZE;
    for (size_t at = 0; at < lane_bytes * WARP_SIZE; at += size) {
        uint64_t element = element_for(random, type == TYPE_TF32 ? TYPE_F32 : type, warp, power);
        memcpy(slot + at, at % lane_bytes < distinct ? (guint8 *)&element : slot + at - distinct,
               size);
    }
    g_byte_array_append(input, slot, sizeof slot);
}

static void add_case(GPtrArray *cases, const char *name)
{
    MatrixOp op;
    if (!matrix_find(name, &op))
        g_error("%s is not known", name);
    guint n_warps = op.kind == MATRIX_MULTIPLY ? G_N_ELEMENTS(warps) : 2;
    GpuCase *added = gpu_cases_add(cases, name, 1, n_warps * WARP_SIZE);
    added->code = kernel_for(name, &op);
    added->output_size = (gsize)n_warps * SLOT_BYTES;

    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
    MatrixFlags is = { .flags = op.flags };
    for (unsigned warp = 0; op.kind == MATRIX_MULTIPLY && warp < n_warps; warp++) {
        append_fragment(added->input, random, &op.a, is.a, warp, 1);
        append_fragment(added->input, random, &op.b, is.b, warp, 1);
        append_fragment(added->input, random, &op.c, is.c, warp, 2);
    }
    /* A move gets the low bytes of its positions in one warp, and the high bytes in the other. */
    for (unsigned at = added->input->len; at < n_warps * SLOTS * SLOT_BYTES; at++) {
        guint8 byte = (guint8)(at < SLOTS * SLOT_BYTES ? at : at % SLOT_BYTES >> 8);
        g_byte_array_append(added->input, &byte, 1);
    }
}

void matrix_cases(GPtrArray *cases)
{
    for (guint i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_auto(GStrv) names = spellings_of(patterns[i]);
        for (char **name = names; *name; name++)
            add_case(cases, *name);
    }
}
