#include "tests/unit/suites.h"

#include "simt/ptx/parser.h"
#include "simt/ptx/ptx.h"
#include "tests/unit/mutate.h"
#include "toolchain/compile.h"

#include <string.h>

static const char sample[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".func (.param .b32 r) f(.param .b32 a);\n"
    ".global .align 4 .b8 table[16] = {1, 0, 0, 0, 2};\n"
    ".global .u64 pointers[2] = {generic(table)+4, f};\n"
    ".global .u8 packed[9] = {7, 0XFF(generic(table)), 0xFF00(generic(table))};\n"
    ".extern .shared .align 16 .b8 dynamic[];\n"
    ".func (.param .b32 r) f(.param .b32 a) { .loc 2 9 1\n ret; }\n"
    ".visible .entry k(.param .u64 .ptr .global .align 8 p) .maxntid 16, 8, 1 {\n"
    " .reg .b32 %r<9>; .reg .pred %p<2>; .reg .f32 %f<2>;\n"
    " .loc 1 5 1\n"
    " ld.shared::cta.v2.u32 {%r1, _}, [%r2+-4];\n"                                /* 0 */
    " { .reg .pred q; L: @!q bra L; }\n"                                          /* 1 */
    " { .reg .pred q; @q bra L; L: }\n"                                           /* 2 */
    " .loc 1 0 0\n shfl.sync.up .b32 %r3|%p1, %tid.x, 2*(1+3), -1, 0f3F800000;\n" /* 3 */
    " .loc 2 7 3, function_name $s, inlined_at 1 8 2\n"
    " .loc 1 6 1\n .loc 3 4 4, function_name $t+2, inlined_at 2 7 3\n"
    " { .param .b32 x; proto: .callprototype (.param .b32 _) _ ();\n"
    "   call (x),\n %r4,\n (\n)\n, proto; }\n"                                         /* 4 */
    " .pragma \"nounroll\";\n targets: .branchtargets A, B;\n brx.idx %r1, targets;\n" /* 5 */
    "A: mov.f64 %r5, -1.5;\nB:\n}\n"
    ".file 1 \"/a/kernel.cu\"\n.file 2 \"/my_kernel.cu\", 0, 0\n"
    ".section .debug_str { $s: .b8 1,2 }\n";

static PtxModule *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    PtxModule *module = ptx_module_parse(text, COMPILE_FILE_NAME, &error);
    ck_assert_msg(module, "%s", error->message);
    return module;
}

START_TEST(initialisers_hold_bytes_and_addresses)
{
    g_autoptr(PtxModule) module = parse(sample);
    const PtxVariable *table = module->variables[0], *pointers = module->variables[1];
    ck_assert(table->size == 16 && table->initial_size == 5 && table->initial[4] == 2);
    ck_assert(pointers->relocations[0].variable == table && pointers->relocations[0].addend == 4);
    ck_assert(pointers->relocations[1].function == module->functions[0]);
    const PtxVariable *packed = module->variables[2], *dynamic = module->variables[3];
    ck_assert(packed->n_relocations == 1 && packed->relocations[0].offset == 1);
    ck_assert(dynamic->is_extern && dynamic->size == 0 && dynamic->align == 16);
}
END_TEST

START_TEST(operands_are_resolved)
{
    g_autoptr(PtxModule) module = parse(sample);
    ck_assert_uint_eq(module->n_functions, 2);
    ck_assert_uint_eq(module->functions[1]->max_threads, 128);
    const PtxInstruction *code = module->functions[1]->instructions;
    ck_assert_str_eq(code[0].mnemonic, "ld.shared::cta.v2.u32");
    ck_assert_int_eq(code[0].operands[0].items[1].kind, PTX_OPERAND_NONE);
    ck_assert(code[0].operands[1].kind == PTX_OPERAND_ADDRESS && code[0].operands[1].value == -4);
    ck_assert_str_eq(code[3].mnemonic, "shfl.sync.up.b32");
    ck_assert(code[3].operands[0].items[1].variable->is_predicate);
    ck_assert_str_eq(code[3].operands[1].name, "%tid.x");
    ck_assert_int_eq(code[3].operands[2].value, 8);
    ck_assert(code[3].operands[4].kind == PTX_OPERAND_FLOAT);
    ck_assert(code[4].n_operands == 4 && code[4].operands[3].kind == PTX_OPERAND_NONE);
    ck_assert_ptr_eq(code[5].operands[0].variable, code[0].operands[0].items[0].variable);
    ck_assert_uint_eq(code[6].operands[1].value, 0xbff8000000000000);
}
END_TEST

START_TEST(labels_and_names_belong_to_their_braces)
{
    g_autoptr(PtxModule) module = parse(sample);
    const PtxInstruction *code = module->functions[1]->instructions;
    ck_assert(code[1].guard_negated && code[1].guard != code[2].guard);
    ck_assert_int_eq(code[1].operands[0].value, 1);
    ck_assert_int_eq(code[2].operands[0].value, 3);
    ck_assert_int_eq(code[5].operands[1].items[0].value, 6);
    ck_assert_int_eq(code[5].operands[1].items[1].value, 7);
}
END_TEST

START_TEST(lines_are_the_learners)
{
    g_autoptr(PtxModule) module = parse(sample);
    const PtxInstruction *code = module->functions[1]->instructions;
    ck_assert_uint_eq(module->functions[0]->instructions[0].line, 0);
    ck_assert_uint_eq(code[0].line, 5);
    ck_assert_uint_eq(code[3].line, 5);
    ck_assert_uint_eq(code[4].line, 8);
}
END_TEST

static const struct {
    const char *text, *complaint;
} bad[] = {
    { ".entry k() {\n  bra nowhere; }", "line 2, column 7: nowhere is not declared" },
    { ".entry k() { { L: } bra L; }", "L is not declared" },
    { ".entry k() { L: L: }", "L is defined twice" },
    { ".entry k() {} .entry k() {}", "k is defined twice" },
    { ".entry k() { @%p1 ret; }", "not a declared predicate" },
    { ".entry k() { T: .branchtargets T; }", "not a place to branch to" },
    { ".entry k() { ret;", "the text ends" },
    { ".global .b8 a[2] = {1, 2, 3};", "larger than a" },
    { ".global .b64 a[99999999999][99999999999];", "too large" },
    { ".global .align 3 .b8 a;", "power of two" },
    { ".global .texref t;", ".texref is not supported" },
    { ".global .b32 a = 1/0;", "division by zero" },
};

START_TEST(bad_text_is_refused_with_its_place)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(ptx_module_parse(bad[_i].text, "f", &error));
    ck_assert_msg(strstr(error->message, bad[_i].complaint), "%s", error->message);
}
END_TEST

START_TEST(endless_nesting_is_refused)
{
    g_autofree char *run = g_strnfill(100000, "{([-"[_i]);
    g_autofree char *text = g_strconcat(".entry k() { ", _i ? "mov " : "", run, NULL);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(ptx_module_parse(text, "f", &error));
    ck_assert_ptr_nonnull(strstr(error->message, "deep"));
}
END_TEST

static const struct {
    const char *symbol, *plain;
} names[] = {
    { "solve", "solve" },
    { "_Z4gemmILi16EEvPKf", "gemm" },
    { "_ZL5table", "table" },
    { "_ZN2my4gemmILi16ENS_4TileEEEvPf", "gemm" },
    { "_ZNK4TileILi32ELb1EE4loadEi", "load" },
    { "_ZZ4gemmILi16EEvPfE4tile", "tile" },
    { "_ZZ1kPfE2E1_0", "E1" },
};

START_TEST(plain_names_come_from_mangled_ones)
{
    Arena arena = { 0 };
    ck_assert_str_eq(mangle_plain_name(&arena, names[_i].symbol), names[_i].plain);
    arena_clear(&arena);
}
END_TEST

static char *debug_ptx(void)
{
    static const char text[] =
        "typedef double Row[3];\n"
        "__constant__ float weights[2][5];\n"
        "__device__ __forceinline__ int pick(int i) { short few[7] = {}; return few[i]; }\n"
        "__global__ void k(const double *input, int n) {\n"
        "    __shared__ float tile[4][9], line[6];\n"
        "    Row rows[2];\n"
        "    rows[n][n] = input[n] + weights[n][n] + pick(n);\n"
        "    int column = n * 3;\n"
        "    tile[n][column] = line[n] = rows[1][n];\n"
        "}\n";
    g_autoptr(CudaSource) source = cuda_source_new(text, strlen(text));
    g_autoptr(CompileResult) result =
        compile_run(source, &(CompileOptions){ .kind = COMPILE_DEBUG }, NULL);
    ck_assert(result && result->ptx);
    return g_steal_pointer(&result->ptx);
}

static void describe(GString *out, const PtxSourceName *source, uint64_t size)
{
    if (!source->name)
        return;
    g_string_append_printf(out, " %s", source->name);
    for (uint32_t i = 0; i < source->n_dims; i++)
        g_string_append_printf(out, "[%u]", source->dims[i]);
    g_string_append_printf(out, ":%u/%u ", source->element_size, (unsigned)size);
}

START_TEST(debug_output_names_and_shapes_variables)
{
    g_autofree char *ptx = debug_ptx();
    g_autoptr(PtxModule) module = parse(ptx);
    g_autoptr(GString) all = g_string_new(NULL);
    for (uint32_t i = 0; i < module->n_variables; i++)
        describe(all, &module->variables[i]->source, module->variables[i]->size);
    for (uint32_t f = 0; f < module->n_functions; f++) {
        for (uint32_t i = 0; i < module->functions[f]->n_variables; i++) {
            const PtxVariable *variable = module->functions[f]->variables[i];
            describe(all, &variable->source, variable->size);
            for (uint32_t k = 0; k < variable->n_locals; k++)
                describe(all, &variable->locals[k].source, variable->locals[k].size);
        }
    }
    static const char *const wanted[] = {
        " weights[2][5]:4/40 ", " tile[4][9]:4/144 ", " line[6]:4/24 ", " rows[2][3]:8/48 ",
        " few[7]:2/14 ",        " input:8/8 ",        " column:4/4 ",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(wanted); i++)
        ck_assert_msg(strstr(all->str, wanted[i]), "no%s in%s", wanted[i], all->str);
}
END_TEST

static void check_function(const PtxFunction *function)
{
    for (uint32_t i = 0; i < function->n_instructions; i++)
        for (uint32_t k = 0; k < function->instructions[i].n_operands; k++) {
            const PtxOperand *operand = &function->instructions[i].operands[k];
            if (operand->kind == PTX_OPERAND_LABEL && operand->value > function->n_instructions)
                ck_abort_msg("a label is outside %s", function->name);
        }
    for (uint32_t i = 0; i < function->n_variables; i++) {
        const PtxVariable *depot = function->variables[i];
        uint64_t end = 0;
        for (uint32_t k = 0; k < depot->n_locals; k++) {
            ck_assert_uint_ge(depot->locals[k].offset, end);
            end = depot->locals[k].offset + depot->locals[k].size;
            ck_assert_uint_le(end, depot->size);
        }
    }
}

START_TEST(damaged_text_is_refused_or_consistent)
{
    static const char *const pieces[] = { "{", "}",  "(",   ")",     "[",   "]", ";",
                                          ",", ":",  "<9>", "=",     "|",   "-", "0",
                                          "9", "\"", "/*",  ".reg ", ",255" };
    g_autofree char *debug = debug_ptx();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint parsed = 0;
    for (int i = 0; i < 6000; i++) {
        g_autofree char *text =
            mutate_text(random, i % 2 ? sample : debug, pieces, G_N_ELEMENTS(pieces));
        g_autoptr(GError) error = NULL;
        g_autoptr(PtxModule) module = ptx_module_parse(text, COMPILE_FILE_NAME, &error);
        ck_assert(!module != !error);
        for (uint32_t f = 0; module && f < module->n_functions; f++)
            check_function(module->functions[f]);
        parsed += module != NULL;
    }
    ck_assert_uint_gt(parsed, 100);
}
END_TEST

Suite *ptx_suite(void)
{
    Suite *suite = suite_create("ptx");
    TCase *tests = tcase_create("ptx");
    tcase_add_test(tests, initialisers_hold_bytes_and_addresses);
    tcase_add_test(tests, operands_are_resolved);
    tcase_add_test(tests, labels_and_names_belong_to_their_braces);
    tcase_add_test(tests, lines_are_the_learners);
    tcase_add_loop_test(tests, bad_text_is_refused_with_its_place, 0, G_N_ELEMENTS(bad));
    tcase_add_loop_test(tests, endless_nesting_is_refused, 0, 4);
    tcase_add_loop_test(tests, plain_names_come_from_mangled_ones, 0, G_N_ELEMENTS(names));
    tcase_add_test(tests, debug_output_names_and_shapes_variables);
    tcase_add_test(tests, damaged_text_is_refused_or_consistent);
    suite_add_tcase(suite, tests);
    return suite;
}
