#include "tests/unit/nvcc.h"

#include "tests/unit/suites.h"
#include "toolchain/gather.h"

#include <string.h>

NvccVerdict nvcc_verdict(const char *text)
{
    g_autoptr(GArray) files = gather_files(text);
    gsize length = g_array_index(files, GatheredFile, 0).end;
    while (length > 0 && text[length - 1] == '\n')
        length--;
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, (gssize)length);
    g_autofree char *key = g_strdup_printf("\n%.16s\t", sum), *table = NULL;
    ck_assert(g_file_get_contents("tests/cases/compile/nvcc.tsv", &table, NULL, NULL));
    const char *row = strstr(table, key);
    if (!row || g_str_has_prefix(row + strlen(key), "lacks"))
        return NVCC_UNRECORDED;
    return g_str_has_prefix(row + strlen(key), "taken") ? NVCC_TAKES : NVCC_REFUSES;
}

/* A file that nvcc takes may still lack the `solve` that its lab calls, or hold a call that nvcc
 * only warns of and that breaks the kernel, or fail to link. */
void assert_agrees_with_nvcc(const char *text, bool is_compile_error, const char *message)
{
    const NvccVerdict verdict = nvcc_verdict(text);
    const bool is_beyond_nvcc =
        message && g_regex_match_simple(
                       "^solve |no solve|of solve has|nvcc (only warns|allows)|built-in variable",
                       message, 0, 0);
    ck_assert_msg(verdict != NVCC_REFUSES || is_compile_error, "nvcc refuses this:\n%.1000s", text);
    ck_assert_msg(verdict != NVCC_TAKES || !is_compile_error || is_beyond_nvcc,
                  "nvcc takes this, and we say: %s\n%.1000s", message, text);
}
