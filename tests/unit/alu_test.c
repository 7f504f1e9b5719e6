/* What the recorded outputs cannot show: look-up, descriptions, aliasing and unwritten values. */
#include "tests/unit/suites.h"

#include "simt/alu/matrix.h"

#include <glib.h>

static const char *const unknown[] = {
    "",
    "add",
    "add.f33",
    "mov.b32",
    "selp.f32",
    "add.sideways.s32",
    "mul.s32",
    "setp.lt.f16x2",
    "cvt.rn.satfinite.e4m3x2.f32",
    "add.s32.s32.s32",
    "wmma.",
    "wmma.load",
    "wmma.load.d.m16n16k16.f32",
    "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32",
    "mma.sync.aligned.m16n8k32.row.col.s32.s4.s4.s32",
    "add.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.f32",
};

START_TEST(other_mnemonics_are_refused)
{
    AluOp scalar;
    MatrixOp matrix;
    ck_assert(!alu_find(unknown[_i], &scalar));
    ck_assert(!matrix_find(unknown[_i], &matrix));
}
END_TEST

static const struct {
    const char *mnemonic;
    uint32_t a, b, result;
} words[] = {
    { "add.s16", 0xabcd7fff, 0x12340001, 0xffff8000 },
    { "add.u16", 0xabcdffff, 0x12340003, 2 },
    { "min.s16", 0x00008000, 0xffff0001, 0xffff8000 },
    { "cvt.s8.s32", 0x180, 0, 0xffffff80 },
    { "cvt.u16.s8", 0x180, 0, 0xff80 },
    { "setp.eq.s16", 0x10005, 0x20005, UINT32_MAX },
    { "setp.lt.u16", 0x20004, 0x10005, UINT32_MAX },
    { "add.noftz.f16x2", 0x3c004000, 0x3c003c00, 0x40004200 },
    { "add.noftz.bf16", 0xffff3f80, 0xffff3f80, 0x4000 },
};

START_TEST(narrow_values_ignore_upper_bits_and_are_extended_in_place)
{
    AluOp op;
    ck_assert(alu_find(words[_i].mnemonic, &op));
    Lanes a, b;
    EACH_LANE (l) {
        a.lane[l] = words[_i].a;
        b.lane[l] = words[_i].b;
    }
    op.run(&a, &a, &b, &b, &b, op.flags);
    EACH_LANE (l)
        ck_assert_uint_eq(a.lane[l], words[_i].result);
}
END_TEST

/* In m16n8k16, lane 5's first word is row 1 of A, column 1 of B, and row 1, column 2 of C. Lanes
 * 4 to 7 hold row 1 of D, and every fourth lane column 1. */
static const struct {
    uint32_t a, b, c, d[4];
} spreads[] = {
    { 0, 0, 0, { 0, 0, 0, 0 } },
    { 1 << 5, 0, 0, { 0xf0, 0xf0, 0, 0 } },
    { 0, 1 << 5, 0, { 0, 0x11111111, 0, 0x11111111 } },
    { 0, 0, 1 << 5, { 1 << 5, 0, 0, 0 } },
};

START_TEST(an_unwritten_element_spoils_its_row_or_column)
{
    MatrixOp op;
    ck_assert(matrix_find("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", &op));
    const uint32_t a[4] = { spreads[_i].a }, b[2] = { spreads[_i].b }, c[4] = { spreads[_i].c };
    uint32_t d[4];
    matrix_spread_unwritten(&op, d, a, b, c);
    ck_assert_mem_eq(d, spreads[_i].d, sizeof d);
}
END_TEST

Suite *alu_suite(void)
{
    Suite *suite = suite_create("alu");
    TCase *tests = tcase_create("alu");
    tcase_add_loop_test(tests, other_mnemonics_are_refused, 0, G_N_ELEMENTS(unknown));
    tcase_add_loop_test(tests, narrow_values_ignore_upper_bits_and_are_extended_in_place, 0,
                        G_N_ELEMENTS(words));
    tcase_add_loop_test(tests, an_unwritten_element_spoils_its_row_or_column, 0,
                        G_N_ELEMENTS(spreads));
    suite_add_tcase(suite, tests);
    return suite;
}
