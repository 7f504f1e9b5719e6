/* `solve coalescing` and `solve banks`. */
#include "cli/solve/query.h"

#include "answers/access.h"

enum { LANES_PER_ROW = 8 };

static gboolean read_access(Query *query, AccessQuery *access)
{
    const guint bytes = query_whole(query, "bytes", "B", 1, 4);
    const Extent block = query_extent(query, "block", (Extent){ ACCESS_LANES, 1, 1 });
    g_autoptr(CExpr) index = query_cexpr(query, "index");
    return index && access_from_index(index, bytes, block, access, &query->error);
}

/* A table of each lane's address / `size` % `count`. */
static void say_lanes(Query *query, const AccessQuery *access, guint size, guint64 count)
{
    for (guint first = 0; first < access->lanes; first += LANES_PER_ROW) {
        const guint end = MIN(first + LANES_PER_ROW, access->lanes);
        g_autoptr(GString) row = g_string_new(NULL);
        for (guint lane = first; lane < end; lane++)
            g_string_append_printf(row, " %6" G_GUINT64_FORMAT,
                                   access->address[lane] / size % count);
        query_say(query, "  lanes %2u-%-2u%s", first, end - 1, row->str);
    }
}

void solve_coalescing(Query *query)
{
    AccessQuery access;
    if (!read_access(query, &access))
        return;
    const Coalescing result = access_coalescing(&access);
    query_put(query, "sectors", result.sectors);
    query_put(query, "lines", result.lines);
    query_put(query, "efficiency", result.efficiency);
    query_say(query,
              "Each lane's sector is index x %u B / %d B, in an aligned array:", access.bytes,
              SECTOR_BYTES);
    say_lanes(query, &access, SECTOR_BYTES, G_MAXUINT64);
    query_say(query, "Sectors: %u", result.sectors);
    query_say(query, "Used: %u B of the %s B moved = %s%%", result.useful_bytes,
              N(result.sectors * SECTOR_BYTES), N(100 * result.efficiency));
}

void solve_banks(Query *query)
{
    AccessQuery access;
    if (!read_access(query, &access))
        return;
    const BankConflicts result = access_banks(&access);
    query_put(query, "ways", result.ways);
    query_put(query, "wavefronts", result.wavefronts);
    query_put(query, "conflicts", result.wavefronts - result.phases);
    query_say(query, "Each lane's bank is (index x %u B / %d B) mod %d:", access.bytes, BANK_BYTES,
              BANK_COUNT);
    say_lanes(query, &access, BANK_BYTES, BANK_COUNT);
    if (access.bytes > BANK_BYTES)
        query_say(query,
                  "An element covers %u banks from there, and lanes are served %u at a time.",
                  access.bytes / BANK_BYTES, BANK_COUNT * BANK_BYTES / access.bytes);
    if (result.ways > 1)
        query_say(query, "Ways: %u, as bank %u is asked for that many different words", result.ways,
                  result.worst_bank);
    else
        query_say(query, "Ways: 1, no conflict (lanes that read one same word share it)");
    query_say(query, "Wavefronts: %u, where the fewest possible is %u", result.wavefronts,
              result.phases);
}
