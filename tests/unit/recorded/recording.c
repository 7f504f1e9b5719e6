#include "tests/unit/recorded/recording.h"

#include "simt/alu/format.h"

#include <math.h>
#include <string.h>

enum { HASH_DIGITS = 12 };

static char *hash_of(const void *bytes, gsize size)
{
    char *hash = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, size);
    hash[HASH_DIGITS] = '\0';
    return hash;
}

/* From the end of the line before, up to the output. */
static char *line_start(const GpuCase *gpu_case)
{
    g_autofree char *code = hash_of(gpu_case->code, strlen(gpu_case->code));
    g_autofree char *input = hash_of(gpu_case->input->data, gpu_case->input->len);
    return g_strdup_printf("\n%s\t%.4s%.4s\t", gpu_case->name, code, input);
}

void recording_append(GString *recording, const GpuCase *gpu_case, const guint8 *output)
{
    g_autofree char *start = line_start(gpu_case);
    g_autofree char *kept = gpu_case->tolerance.type
                                ? g_base64_encode(output, gpu_case->output_size)
                                : hash_of(output, gpu_case->output_size);
    g_string_append_printf(recording, "%s%s", start, kept);
}

static bool is_near(Tolerance tolerance, Type type, uint64_t got, uint64_t want)
{
    double a = format_value(type, got), b = format_value(type, want);
    if (!isfinite(a) || !isfinite(b))
        return a == b || (isnan(a) && isnan(b));
    return MAX(got, want) - MIN(got, want) <= tolerance.ulps ||
           (tolerance.absolute > 0 && fabs(a - b) <= tolerance.absolute);
}

static char *compare_values(const GpuCase *gpu_case, const guint8 *output, const char *kept)
{
    gsize size = 0;
    g_autofree guint8 *recorded = g_base64_decode(kept, &size);
    if (size != gpu_case->output_size)
        return g_strdup("its recorded output has another size");
    Type type = type_named(gpu_case->tolerance.type);
    for (gsize step = type_bits(type) / 8, at = 0; at < size; at += step) {
        uint64_t got = 0, want = 0;
        memcpy(&got, output + at, step);
        memcpy(&want, recorded + at, step);
        if (!is_near(gpu_case->tolerance, type, got, want))
            return g_strdup_printf("element %zu is %a, and %a on the GPU", at / step,
                                   format_value(type, got), format_value(type, want));
    }
    return NULL;
}

char *recording_compare(const char *recording, const GpuCase *gpu_case, const guint8 *output)
{
    g_autofree char *start = line_start(gpu_case);
    const char *line = strstr(recording, start);
    if (!line)
        return g_strdup("it is new or has changed; run `make record-gpu`");
    line += strlen(start);
    g_autofree char *kept = g_strndup(line, strcspn(line, "\n"));
    if (gpu_case->tolerance.type)
        return compare_values(gpu_case, output, kept);
    g_autofree char *hash = hash_of(output, gpu_case->output_size);
    return g_str_equal(hash, kept) ? NULL : g_strdup("its output is not the GPU's");
}
