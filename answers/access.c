#include "answers/access.h"

#include "base/error.h"

static const gint64 max_index = G_GINT64_CONSTANT(1) << 48;

gboolean access_from_index(const CExpr *index, guint bytes, Extent block, AccessQuery *access,
                           GError **error)
{
    if (bytes == 0 || bytes > 16 || (bytes & (bytes - 1)))
        return input_error(error, "a thread reads 1, 2, 4, 8 or 16 bytes at once, not %u", bytes);
    const LaunchShape shape = { { 1, 1, 1 }, block, ACCESS_LANES };
    gint64 values[MAX_WARP_SIZE];
    if (!launch_shape_check(&shape, error) || !cexpr_eval_warp(index, &shape, 0, values, error))
        return FALSE;

    *access = (AccessQuery){ .lanes = launch_warp_lanes(&shape, 0), .bytes = bytes };
    for (guint lane = 0; lane < access->lanes; lane++) {
        if (values[lane] < 0 || values[lane] > max_index)
            return input_error(error, "lane %u's index is %" G_GINT64_FORMAT ", outside any array",
                               lane, values[lane]);
        access->address[lane] = (guint64)values[lane] * bytes;
    }
    return TRUE;
}

/* Whether no lane from `first` up to `lane` touches the same aligned piece of `size` bytes. */
static gboolean first_to_touch(const AccessQuery *access, guint first, guint lane, guint size)
{
    for (guint other = lane; other-- > first;)
        if ((access->address[other] ^ access->address[lane]) < size)
            return FALSE;
    return TRUE;
}

static guint pieces_touched(const AccessQuery *access, guint size)
{
    guint count = 0;
    for (guint lane = 0; lane < access->lanes; lane++)
        count += first_to_touch(access, 0, lane, size);
    return count;
}

Coalescing access_coalescing(const AccessQuery *access)
{
    Coalescing result = { .sectors = pieces_touched(access, SECTOR_BYTES),
                          .lines = pieces_touched(access, LINE_BYTES),
                          .useful_bytes = pieces_touched(access, access->bytes) * access->bytes };
    result.efficiency = (double)result.useful_bytes / (result.sectors * SECTOR_BYTES);
    return result;
}

/* Elements are aligned, so two that share a bank share their first bank: that one is counted. */
BankConflicts access_banks(const AccessQuery *access)
{
    const guint phase_lanes = MIN(ACCESS_LANES, BANK_COUNT * BANK_BYTES / access->bytes);
    BankConflicts result = { 0 };
    for (guint first = 0; first < access->lanes; first += phase_lanes) {
        guint words[BANK_COUNT] = { 0 }, ways = 0;
        for (guint lane = first; lane < MIN(first + phase_lanes, access->lanes); lane++) {
            const guint bank = access->address[lane] / BANK_BYTES % BANK_COUNT;
            words[bank] += first_to_touch(access, first, lane, BANK_BYTES);
            ways = MAX(ways, words[bank]);
            if (ways > result.ways) {
                result.ways = ways;
                result.worst_bank = bank;
            }
        }
        result.phases++;
        result.wavefronts += ways;
    }
    return result;
}
