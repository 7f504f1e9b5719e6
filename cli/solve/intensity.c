/* `solve gemm`, `solve roofline` and `solve devices`. */
#include "cli/solve/query.h"

#include "answers/roofline.h"

#define SI(value, unit) query_si(query, value, unit)

typedef struct {
    const char *name, *precision;
    double peak, bandwidth;
} Roof;

static double peak_of(Query *query, const Device *device, const char *precision)
{
    const struct {
        const char *name;
        double peak;
    } peaks[] = { { "fp32", device->fp32_flops },
                  { "fp16", device->fp16_flops },
                  { "bf16", device->bf16_flops } };
    for (gsize i = 0; i < G_N_ELEMENTS(peaks); i++) {
        if (g_ascii_strcasecmp(precision, peaks[i].name) != 0)
            continue;
        if (peaks[i].peak == 0)
            query_fail(query, "the %s has no %s", device->name, peaks[i].name);
        return peaks[i].peak;
    }
    query_fail(query, "precision is fp32, fp16 or bf16");
    return 0;
}

static Roof read_roof(Query *query, gboolean half_width)
{
    const Device *device = query_device(query, "g");
    Roof roof = { .name = device->name, .precision = query_text(query, "precision") };
    if (!roof.precision)
        roof.precision = !half_width ? "fp32" : device->bf16_flops > 0 ? "bf16" : "fp16";
    roof.peak = query_amount(query, "peak", "FLOP/s", peak_of(query, device, roof.precision));
    roof.bandwidth = query_amount(query, "bandwidth", "B/s", device->bandwidth);
    if (query_text(query, "peak") || query_text(query, "bandwidth"))
        roof.name = "this machine";
    if (roof.peak == 0 || roof.bandwidth == 0)
        query_fail(query, "peak and bandwidth must be above 0");
    return roof;
}

static void report_roofline(Query *query, const Roof *roof, double flops, double bytes)
{
    const Roofline result = roofline_solve(roof->peak, roof->bandwidth, flops, bytes);
    query_put(query, "intensity", result.intensity);
    query_put(query, "ridge", result.ridge);
    query_put(query, "attainable_flops", result.attainable_flops);
    query_put(query, "seconds", result.seconds);
    cJSON_AddStringToObject(query->result, "bound", roofline_bound_name(&result));

    query_say(query, "Intensity: %s / %s = %s FLOP/B", SI(flops, "FLOP"), SI(bytes, "B"),
              N(result.intensity));
    query_say(query, "Ridge of %s in %s: %s / %s = %s FLOP/B", roof->name, roof->precision,
              SI(roof->peak, "FLOP/s"), SI(roof->bandwidth, "B/s"), N(result.ridge));
    query_say(query, "Bound: %s, as the intensity is %s the ridge", roofline_bound_name(&result),
              result.compute_bound ? "at or above" : "below");
    query_say(query, "Attainable: min(%s, %s x %s) = %s", SI(roof->peak, "FLOP/s"),
              N(result.intensity), SI(roof->bandwidth, "B/s"),
              SI(result.attainable_flops, "FLOP/s"));
    query_say(query, "Least time: max(%s computing, %s moving data) = %s",
              SI(flops / roof->peak, "s"), SI(bytes / roof->bandwidth, "s"),
              SI(result.seconds, "s"));
}

void solve_roofline(Query *query)
{
    const gboolean own_roof = query_text(query, "peak") && query_text(query, "bandwidth");
    query_require(query, own_roof ? "flops bytes" : "device flops bytes");
    const Roof roof = read_roof(query, FALSE);
    const double flops = query_amount(query, "flops", "FLOP", 0);
    const double bytes = query_amount(query, "bytes", "B", 0);
    if (bytes == 0)
        query_fail(query, "bytes must be above 0");
    if (!query->error)
        report_roofline(query, &roof, flops, bytes);
}

/* With n alone the matrices are square, and with bm or bn alone so is the tile. */
static GemmTiling read_gemm(Query *query)
{
    query_require(query, query_text(query, "m") || query_text(query, "k") ? "m n k" : "n");
    const guint n = query_whole(query, "n", "", 1, 1);
    const guint bn = query_whole(query, "bn", "", 1, query_whole(query, "bm", "", 1, 1));
    return (GemmTiling){ .m = query_whole(query, "m", "", 1, n),
                         .n = n,
                         .k = query_whole(query, "k", "", 1, n),
                         .bm = query_whole(query, "bm", "", 1, bn),
                         .bn = bn,
                         .bytes = query_whole(query, "bytes", "B", 1, 4) };
}

void solve_gemm(Query *query)
{
    const GemmTiling gemm = read_gemm(query);
    const Roof roof = read_roof(query, gemm.bytes == 2);
    if (query->error)
        return;
    const GemmWork work = roofline_gemm(gemm);
    query_put(query, "flops", work.flops);
    query_put(query, "traffic_bytes", work.traffic_bytes);
    query_put(query, "ragged_traffic_bytes", work.ragged_bytes);
    query_say(query, "A multiply-add is 2 FLOPs; there is no cache; only loads count.");
    query_say(query, "FLOPs: 2 x %s x %s x %s = %s", N(gemm.m), N(gemm.n), N(gemm.k),
              N(work.flops));
    query_say(query,
              "Tiles of %.0fx%.0f: %s down and %s across. Each column of them loads A, "
              "and each row B.",
              gemm.bm, gemm.bn, N(work.rows), N(work.columns));
    query_say(query, "Traffic: (%s x %s + %s x %s) x %s x %s B = %s B", N(work.columns), N(gemm.m),
              N(work.rows), N(gemm.n), N(gemm.k), N(gemm.bytes), N(work.traffic_bytes));
    report_roofline(query, &roof, work.flops, work.traffic_bytes);
    if (work.ragged_bytes > work.traffic_bytes)
        query_say(query,
                  "The tiles do not divide the matrix. A real kernel rounds their number up, and "
                  "loads %s B: %s FLOP/B.",
                  N(work.ragged_bytes), N(work.flops / work.ragged_bytes));
}

static const char *known(Query *query, double value)
{
    return value > 0 ? N(value) : "-";
}

static void put_device(cJSON *list, const Device *device)
{
    const struct {
        const char *key;
        double value;
    } figures[] = { { "sms", device->sms },
                    { "fp32_flops", device->fp32_flops },
                    { "fp16_flops", device->fp16_flops },
                    { "bf16_flops", device->bf16_flops },
                    { "bandwidth", device->bandwidth },
                    { "memory_bytes", device->memory_bytes },
                    { "l2_bytes", device->l2_bytes },
                    { "warp_size", device->sm.warp_size },
                    { "sm_threads", device->sm.threads },
                    { "sm_blocks", device->sm.blocks },
                    { "sm_regs", device->sm.registers },
                    { "sm_smem", device->sm.shared } };
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", device->id);
    cJSON_AddStringToObject(json, "name", device->name);
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        if (figures[i].value > 0)
            cJSON_AddNumberToObject(json, figures[i].key, figures[i].value);
    cJSON_AddItemToArray(list, json);
}

void solve_devices(Query *query)
{
#define DEVICE_ROW "%-9s %-13s %4s %7s %7s %6s %7s %6s %7s"
    cJSON *list = cJSON_AddArrayToObject(query->result, "devices");
    query_say(query, DEVICE_ROW, "", "", "", "fp32", "16-bit", "", "threads", "blocks", "KiB");
    query_say(query, DEVICE_ROW, "id", "name", "SMs", "TFLOP/s", "TFLOP/s", "GB/s", "per SM",
              "per SM", "per SM");
    for (guint i = 0; i < device_count(); i++) {
        const Device *device = device_at(i);
        put_device(list, device);
        query_say(query, DEVICE_ROW, device->id, device->name, known(query, device->sms),
                  N(device->fp32_flops / 1e12), N(device->fp16_flops / 1e12),
                  N(device->bandwidth / 1e9), known(query, device->sm.threads),
                  known(query, device->sm.blocks), N(device->sm.shared / 1024.0));
    }
}
