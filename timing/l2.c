#include "timing/l2.h"

#include "simt/address.h"
#include "timing/cache.h"

#include <math.h>
#include <string.h>

enum {
    PAGE_BYTES = PAGE_LINES * LINE_BYTES,
    MAX_STEPS = 32,     /* into which a block's life is cut */
    LEAST_LINES = 1024, /* of the smaller cache */
    RECENT = 1 << 14,   /* lines remembered, to leave out repeats within a step */
    OPEN_PAGES = 1 << 12,
    STAGGER_WAVES = 16, /* after this many, blocks no longer start together */
    LEAST_WAVES = 4,    /* to play, even if their blocks' addresses have to be guessed */
    N_SIZES = 3,
};

/* Some sectors of a line, as the typical block touches them in one step of its life. */
typedef struct {
    uint64_t line;
    uint32_t list; /* which group, step and kind of page */
    uint8_t sectors;
    uint8_t kind;  /* an AccessKind */
    uint8_t bytes; /* written to each sector */
} LineTouch;

typedef struct {
    double read_bytes, read_cost, write_bytes, write_cost, slow_sectors, new_lines;
} DramCounts;

typedef struct {
    uint64_t stamp; /* a hash of the page and the time */
    double bytes;   /* moved since it was opened */
} OpenPage;

typedef struct {
    LineCache cache;
    DramCounts *counts;                 /* by group */
    OpenPage open_pages[2][OPEN_PAGES]; /* for reads and for writes */
    /* Over a long loop, warps drift apart, and their lines of a page are written back apart. */
    bool warps_drift;
    double completing_cost; /* of the reads that complete partly written sectors */
} L2Model;

typedef struct {
    const LaunchSample *sample;
    uint32_t n_groups, n_steps;
    uint32_t period; /* one page in so many is followed */
    GArray *touches;
    uint32_t *starts; /* of each list in `touches` */
    double *asked;    /* sectors, by group and then by whether they are written */
    bool *is_warm;    /* by group */
    L2Model models[N_SIZES];
    uint64_t time;
} GridReplay;

static void add_touch(GridReplay *replay, uint32_t *recent, LineTouch touch)
{
    uint32_t *seen = &recent[mix_bits(touch.line * 4 + touch.kind) % RECENT];
    LineTouch *old = *seen ? &g_array_index(replay->touches, LineTouch, *seen - 1) : NULL;
    if (old && old->line == touch.line && old->list == touch.list && old->kind == touch.kind) {
        old->bytes = old->sectors & touch.sectors ? MIN(old->bytes + touch.bytes, SECTOR_BYTES)
                                                  : MAX(old->bytes, touch.bytes);
        old->sectors |= touch.sectors;
    } else {
        *seen = g_array_append_val(replay->touches, touch)->len;
    }
}

static void add_access(GridReplay *replay, uint32_t *recent, const AccessRecord *access,
                       uint32_t step)
{
    const LaunchSample *sample = replay->sample;
    const AccessShape *shape = shape_at(&sample->shapes, access->shape);
    const uint32_t group = sample->group_of[access->site];
    if (shape->space != SPACE_GLOBAL || group == NO_GROUP)
        return;
    const uint8_t issue = lowered_site(sample->lowered, access->site)->kind;
    const AccessKind kind = issue == ISSUE_STORE    ? ACCESS_WRITE
                            : issue == ISSUE_ATOMIC ? ACCESS_UPDATE
                                                    : ACCESS_READ;
    replay->asked[group * 2 + (kind != ACCESS_READ)] += shape->n_sectors;
    const LinePiece *pieces = shape_pieces(&sample->shapes, shape);
    for (const LinePiece *piece = pieces; piece < pieces + shape->n_pieces; piece++)
        add_touch(replay, recent,
                  (LineTouch){ access->address / LINE_BYTES + (uint64_t)piece->line,
                               group * replay->n_steps + step, piece->sectors, kind,
                               (uint8_t)(piece->bytes / sector_count(piece->sectors)) });
}

/* Cuts each warp's accesses into steps. There is a step for every few that go to global memory. */
static void collect_touches(GridReplay *replay)
{
    const LaunchSample *sample = replay->sample;
    const BlockTrace *typical = sample->typical;
    uint32_t n_global = 0;
    for (uint32_t w = 0; w < typical->n_warps; w++)
        for (guint a = 0; a < typical->warps[w].accesses->len; a++)
            n_global += shape_at(&sample->shapes,
                                 g_array_index(typical->warps[w].accesses, AccessRecord, a).shape)
                            ->space == SPACE_GLOBAL;
    replay->n_steps = CLAMP(n_global / MAX(typical->n_warps, 1) / 4, 1, MAX_STEPS);
    g_autofree uint32_t *recent = g_new0(uint32_t, RECENT);
    for (uint32_t step = 0; step < replay->n_steps; step++) {
        for (uint32_t w = 0; w < typical->n_warps; w++) {
            const GArray *accesses = typical->warps[w].accesses;
            const uint64_t end = (uint64_t)accesses->len * (step + 1) / replay->n_steps;
            for (uint64_t a = (uint64_t)accesses->len * step / replay->n_steps; a < end; a++)
                add_access(replay, recent, &g_array_index(accesses, AccessRecord, a), step);
        }
    }
}

/* Sorts the touches by page number modulo the period. Whatever a block's shift, those that land on
 * a followed page are then found together. */
static void sort_touches(GridReplay *replay)
{
    const uint32_t n_lists = replay->n_groups * replay->n_steps * replay->period;
    g_autoptr(GArray) unsorted = replay->touches;
    LineTouch *touches = (LineTouch *)(void *)unsorted->data;
    uint32_t *starts = replay->starts = g_new0(uint32_t, n_lists + 2);
    for (guint i = 0; i < unsorted->len; i++) {
        touches[i].list =
            touches[i].list * replay->period + touches[i].line / PAGE_LINES % replay->period;
        starts[touches[i].list + 2]++;
    }
    for (uint32_t list = 0; list < n_lists; list++)
        starts[list + 2] += starts[list + 1];
    replay->touches = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(LineTouch)), unsorted->len);
    for (guint i = 0; i < unsorted->len; i++)
        g_array_index(replay->touches, LineTouch, starts[touches[i].list + 1]++) = touches[i];
}

/* DRAM moves the two halves of a line separately. */
static uint32_t whole_pieces(uint32_t sectors)
{
    return (sectors & 3 ? 3 : 0) | (sectors & 12 ? 12 : 0);
}

static double page_cost(double bytes)
{
    return bytes > 0 ? MAX(bytes + DRAM_PAGE_COST, DRAM_LEAST_PAGE_COST) : 0;
}

static double dram_cost(L2Model *model, bool writes, uint64_t line, uint32_t sectors, uint64_t time)
{
    const uint64_t page = mix_bits(line / PAGE_LINES);
    OpenPage *open = &model->open_pages[writes][page % OPEN_PAGES];
    const double before = open->stamp == page + time ? open->bytes : 0;
    *open = (OpenPage){ page + time, before + sector_count(sectors) * SECTOR_BYTES };
    const bool reopens = before > 0 && writes && model->warps_drift;
    return page_cost(open->bytes) - page_cost(before) + (reopens ? DRAM_PAGE_COST : 0);
}

/* A sector that was only partly written must be read before it can be written back. */
static void evict(L2Model *model, const CacheLine *line, DramCounts *counts, uint64_t time)
{
    const uint32_t partial = line->dirty & ~line->valid;
    if (!partial)
        return;
    counts->read_bytes += sector_count(partial) * SECTOR_BYTES;
    const double cost = dram_cost(model, false, line->tag - 1, whole_pieces(partial), time);
    counts->write_cost += cost;
    model->completing_cost += cost;
}

static void play_touch(const GridReplay *replay, L2Model *model, uint32_t group, uint64_t line,
                       const LineTouch *touch, uint32_t sectors)
{
    DramCounts *counts = &model->counts[group];
    CacheLine *place = cache_place(&model->cache, line);
    if (place->tag != line + 1) {
        evict(model, place, &model->counts[place->owner], replay->time);
        counts->new_lines++;
    }
    cache_take(&model->cache, place, line);
    const uint32_t missing =
        touch->kind == ACCESS_WRITE || replay->is_warm[group] ? 0 : sectors & ~place->valid;
    if (missing) {
        const uint32_t fetched = whole_pieces(missing) & ~place->valid;
        counts->read_bytes += sector_count(fetched) * SECTOR_BYTES;
        *(touch->kind == ACCESS_READ ? &counts->read_cost : &counts->write_cost) +=
            dram_cost(model, false, line, fetched, replay->time);
        place->valid |= fetched;
        place->arrives = (double)replay->time;
    }
    if (touch->kind == ACCESS_READ) {
        counts->slow_sectors += place->arrives == (double)replay->time ? sector_count(sectors) : 0;
        return;
    }
    /* A line that becomes dirty is written back once, sooner or later. */
    const uint32_t dirtied = whole_pieces(sectors) & ~whole_pieces(place->dirty);
    counts->write_bytes += sector_count(sectors & ~place->dirty) * SECTOR_BYTES;
    counts->write_cost += dirtied ? dram_cost(model, true, line, dirtied, replay->time) : 0;
    place->dirty |= sectors;
    place->owner = (uint16_t)group;
    for (uint32_t s = 0; s < LINE_SECTORS; s++) {
        if (sectors >> s & 1)
            place->written[s] = MIN(place->written[s] + touch->bytes, SECTOR_BYTES);
        place->valid |= (place->written[s] == SECTOR_BYTES || replay->is_warm[group]) << s;
    }
}

/* The followed pages are numbered as if they lay side by side, so that they fill the sets evenly.
 */
static void play_if_followed(GridReplay *replay, uint32_t group, uint64_t line,
                             const LineTouch *touch, uint32_t sectors)
{
    const uint64_t page = line / PAGE_LINES;
    for (uint32_t m = 0; page % replay->period == 0 && m < N_SIZES; m++)
        play_touch(replay, &replay->models[m], group,
                   page / replay->period * PAGE_LINES + line % PAGE_LINES, touch, sectors);
}

/* Plays the touches that a shift moves onto a followed page, and to between `low` and `high`. */
static void play_shifted(GridReplay *replay, uint32_t group, uint32_t step, int64_t shift,
                         uint64_t low, uint64_t high)
{
    const int64_t period = MAX(replay->period, 1);
    const uint32_t within = (uint32_t)(shift >> 5 & (LINE_SECTORS - 1));
    const int64_t n_residues = shift % PAGE_BYTES == 0 || period == 1 ? 1 : 2;
    for (int64_t i = 0; i < n_residues; i++) {
        const uint32_t residue = (uint32_t)(((-(shift >> 10) - i) % period + period) % period);
        const uint32_t *start =
            &replay->starts[(group * replay->n_steps + step) * period + residue];
        for (uint32_t t = start[0]; t < start[1]; t++) {
            const LineTouch *touch = &g_array_index(replay->touches, LineTouch, t);
            uint64_t line = touch->line + (uint64_t)(shift >> 7);
            for (uint32_t sectors = (uint32_t)touch->sectors << within; sectors;
                 sectors >>= LINE_SECTORS, line++)
                if (sectors & 15 && line >= low && line <= high)
                    play_if_followed(replay, group, line, touch, sectors & 15);
        }
    }
}

static void play_step(GridReplay *replay, const int64_t *shifts, uint32_t step)
{
    for (uint32_t g = 0; g < replay->n_groups; g++) {
        const SiteGroup *group = sample_group(replay->sample, g);
        const uint64_t low = group->low / LINE_BYTES;
        const uint64_t high = group->high / LINE_BYTES;
        if (group->kind != SHIFT_SCATTERED) {
            play_shifted(replay, g, step, shifts[g], 0, UINT64_MAX);
            continue;
        }
        play_shifted(replay, g, step, shifts[g], low, high);
        play_shifted(replay, g, step, shifts[g] - (int64_t)(high - low + 1) * LINE_BYTES, low,
                     high);
    }
}

/* The first blocks start together. Later ones start whenever another ends, so in a long launch the
 * blocks under way are at all stages of their lives, and share less. */
static uint64_t start_of(const GridReplay *replay, uint64_t block, uint64_t resident)
{
    const uint64_t waves = MIN(replay->sample->n_blocks / resident, STAGGER_WAVES);
    return block / resident * replay->n_steps +
           block % resident * replay->n_steps * waves / STAGGER_WAVES / resident;
}

/* Plays the first `count` blocks. `halfway` gets the counts as they were when half was done. */
static double play_blocks(GridReplay *replay, uint64_t count, uint64_t resident,
                          DramCounts *halfway)
{
    const uint32_t n_groups = replay->n_groups;
    const uint64_t ring = MIN(2 * resident, count);
    g_autofree int64_t *shifts = g_new(int64_t, ring * n_groups + 1);
    g_autofree uint64_t *starts = g_new(uint64_t, ring);
    uint64_t n_played = 0;
    uint64_t at_half = 0;
    for (uint64_t first = 0, end = 0, now = 0; first < count; now++) {
        replay->time = now + 1;
        for (; end < count && start_of(replay, end, resident) <= now; end++) {
            starts[end % ring] = now;
            for (uint32_t g = 0; g < n_groups; g++)
                shifts[end % ring * n_groups + g] =
                    sample_shift(replay->sample, sample_group(replay->sample, g), end);
        }
        for (uint64_t block = first; block < end; block++) {
            play_step(replay, &shifts[block % ring * n_groups],
                      (uint32_t)(now - starts[block % ring]));
            if (++n_played != count * replay->n_steps / 2)
                continue;
            at_half = n_played;
            for (uint32_t m = 0; m < N_SIZES; m++)
                memcpy(&halfway[m * n_groups], replay->models[m].counts,
                       n_groups * sizeof *halfway);
        }
        while (first < end && now + 1 - starts[first % ring] >= replay->n_steps)
            first++;
    }
    return (double)(n_played - at_half) / replay->n_steps;
}

static bool is_prime(uint32_t n)
{
    for (uint32_t d = 2; d * d <= n; d++)
        if (n % d == 0)
            return false;
    return true;
}

/* Chooses the period, and returns how many blocks to play. */
static uint64_t plan_replay(GridReplay *replay, const Chip *chip, double resident, double effort)
{
    const LaunchSample *sample = replay->sample;
    const double n_touches = MAX(replay->touches->len, 1);
    const double longest = MAX(chip->l2_bytes / LINE_BYTES / LEAST_LINES, 1);
    double count =
        MIN((double)sample->n_blocks, 2 * effort / replay->n_steps / MAX(replay->n_groups, 1));
    for (uint32_t g = 0; g < replay->n_groups; g++)
        if (sample_group(sample, g)->kind == SHIFT_MEASURED)
            count = MIN(count, MAX(sample_group(sample, g)->shifts->len, LEAST_WAVES * resident));
    /* A prime period keeps clear of the strides that kernels use. */
    replay->period = (uint32_t)MIN(count * n_touches / (effort / 4) + 1, longest);
    while (!is_prime(replay->period) || (replay->period > 1 && replay->period < 7))
        replay->period++;
    return (uint64_t)MAX(MIN(count, effort / 2 * replay->period / n_touches), 1);
}

/* Extends the counts to the whole grid. Reads go on at the rate of the second half, by when the
 * cache had filled. */
static void extend_counts(GridReplay *replay, uint64_t count, const DramCounts *halfway,
                          double in_half)
{
    const double n_blocks = (double)replay->sample->n_blocks;
    const double all = n_blocks / (double)count;
    const double more = (n_blocks - (double)count) / in_half;
    for (uint32_t m = 0; m < N_SIZES; m++) {
        L2Model *model = &replay->models[m];
        for (uint32_t i = 0; i < model->cache.n_sets * CACHE_WAYS; i++)
            evict(model, &model->cache.lines[i], &model->counts[model->cache.lines[i].owner], 0);
        model->completing_cost *= all;
        for (uint32_t g = 0; g < replay->n_groups; g++) {
            DramCounts *c = &model->counts[g];
            const DramCounts *half = &halfway[m * replay->n_groups + g];
            const double reads =
                c->read_cost > 0 ? 1 + more * (1 - half->read_cost / c->read_cost) : all;
            *c = (DramCounts){
                c->read_bytes * reads,   c->read_cost * reads,
                c->write_bytes * all,    c->write_cost * all,
                c->slow_sectors * reads, c->new_lines + more * (c->new_lines - half->new_lines)
            };
        }
    }
}

static double total_cost(const GridReplay *replay, const L2Model *model)
{
    double cost = 1;
    for (uint32_t g = 0; g < replay->n_groups; g++)
        cost += model->counts[g].read_cost + model->counts[g].write_cost;
    return cost;
}

static void find_rates(const GridReplay *replay, const Chip *chip, GridTraffic *traffic)
{
    const DramCounts *counts = replay->models[0].counts;
    const double stretch = MAX(replay->sample->typical->stretch, 1);
    double dirtied = 1;
    for (uint32_t g = 0; g < replay->n_groups; g++)
        dirtied += counts[g].write_bytes * replay->period * stretch;
    const double written_back = MAX(1 - chip->l2_dirty_bytes / dirtied, 0);
    const double scale = replay->period / (double)replay->sample->n_blocks;
    for (uint32_t g = 0; g < replay->n_groups; g++) {
        const double reads = replay->asked[g * 2];
        const double per_read = scale / MAX(reads, 1);
        const double per_write = scale / MAX(replay->asked[g * 2 + 1], 1);
        traffic->rates[g] = (DramRates){
            .read_bytes = counts[g].read_bytes * (reads > 0 ? per_read : per_write),
            .write_bytes = counts[g].write_bytes * per_write * written_back,
            .read_cost = counts[g].read_cost * per_read,
            .write_cost = counts[g].write_cost * per_write * written_back,
            .slow_sectors = counts[g].slow_sectors * per_read,
            .is_only_written = reads == 0,
        };
        const ArrayBytes use = { sample_group(replay->sample, g)->array,
                                 counts[g].new_lines * LINE_BYTES * replay->period * stretch };
        g_array_append_val(traffic->uses, use);
    }
    traffic->completing = replay->models->completing_cost / total_cost(replay, replay->models);
    traffic->if_larger =
        total_cost(replay, &replay->models[1]) / total_cost(replay, replay->models);
    traffic->if_smaller =
        total_cost(replay, &replay->models[2]) / total_cost(replay, replay->models);
}

/* The atomics that the sampled blocks send to one stretch of memory, in cycles. */
typedef struct {
    uint64_t stretch;
    double total, in_block, most_in_block;
    const BlockTrace *block;
    uint32_t line;
    bool is_fixed; /* its site has the same addresses in neighbouring blocks */
} AtomicLoad;

static void add_atomic(GHashTable *loads, const BlockTrace *trace, double cycles, AtomicLoad fresh)
{
    AtomicLoad *load = g_hash_table_lookup(loads, &fresh);
    if (!load) {
        load = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_add(loads, load);
    }
    load->in_block = (load->block == trace ? load->in_block : 0) + cycles;
    load->block = trace;
    load->most_in_block = MAX(load->most_in_block, load->in_block);
    load->total += cycles;
}

static double count_atomics(const LaunchSample *sample, const BlockTrace *trace, GHashTable *loads)
{
    double passes = 0;
    for (uint32_t w = 0; w < trace->n_warps; w++) {
        for (guint a = 0; a < trace->warps[w].accesses->len; a++) {
            const AccessRecord *access = &g_array_index(trace->warps[w].accesses, AccessRecord, a);
            const AccessShape *shape = shape_at(&sample->shapes, access->shape);
            const AccessSite *site = lowered_site(sample->lowered, access->site);
            if (shape->space != SPACE_GLOBAL || site->kind != ISSUE_ATOMIC)
                continue;
            const LinePiece *pieces = shape_pieces(&sample->shapes, shape);
            const double latency = site->is_float ? ATOMIC_FLOAT_CYCLES : ATOMIC_INTEGER_CYCLES;
            for (const LinePiece *piece = pieces; piece < pieces + shape->n_pieces; piece++) {
                passes += piece->passes * trace->stretch;
                const uint64_t address = access->address + (uint64_t)piece->line * LINE_BYTES;
                const double cycles =
                    MAX(ATOMIC_SECTOR_CYCLES, latency / sector_count(piece->sectors));
                add_atomic(loads, trace, piece->passes * trace->stretch * cycles,
                           (AtomicLoad){ .stretch = address / ATOMIC_STRETCH_BYTES,
                                         .line = site->line,
                                         .is_fixed = !sample_site_moves(sample, access->site) });
            }
        }
    }
    return passes;
}

/* What several sampled blocks send to a stretch, the blocks that were not sampled do as well. Two
 * or three may meet by chance. */
static void find_hottest_atomic(const LaunchSample *sample, GridTraffic *traffic)
{
    enum { MAX_STRETCHES = 1 << 16 };
    g_autoptr(GHashTable) loads = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    uint32_t count = 0;
    while (count < sample->n_spread && g_hash_table_size(loads) < MAX_STRETCHES)
        traffic->atomic_passes += count_atomics(sample, sample_trace(sample, count++), loads);
    const double scale = (double)sample->n_blocks / count;
    traffic->atomic_passes *= scale;
    double all = 0;
    GHashTableIter iterator;
    gpointer key = NULL;
    for (g_hash_table_iter_init(&iterator, loads); g_hash_table_iter_next(&iterator, &key, NULL);) {
        const AtomicLoad *load = key;
        const bool is_common = load->total >= MIN(count * 0.75, 6) * load->most_in_block;
        const double cycles = load->total * ((count > 1 ? is_common : load->is_fixed) ? scale : 1);
        if (cycles > traffic->atomic_cycles ||
            (cycles == traffic->atomic_cycles && load->line < traffic->atomic_line)) {
            traffic->atomic_cycles = cycles;
            traffic->atomic_line = load->line;
        }
        all += cycles;
    }
    /* Stretches fall on slices as if at random, so the busiest slice has more than its share. */
    const double each = all / MAX(traffic->atomic_cycles, 1) / L2_SLICES;
    traffic->atomic_cycles *= MAX(each + 3 * sqrt(each), 1);
}

GridTraffic *grid_traffic_new(const LaunchSample *sample, const Chip *chip, uint64_t resident,
                              double effort, WarmthFn *is_warm, const void *data)
{
    static const double sizes[N_SIZES] = { 1, 4 / 3.0, 2 / 3.0 };
    const uint32_t n_groups = sample->groups->len;
    g_autofree GridReplay *replay = g_new0(GridReplay, 1);
    g_autofree double *asked = replay->asked = g_new0(double, 2 * n_groups + 1);
    g_autofree bool *warm = replay->is_warm = g_new0(bool, n_groups + 1);
    g_autofree DramCounts *counts = g_new0(DramCounts, 2 * N_SIZES * (n_groups + 1));
    DramCounts *halfway = counts + N_SIZES * (n_groups + 1);
    replay->sample = sample;
    replay->n_groups = n_groups;
    replay->touches = g_array_new(FALSE, FALSE, sizeof(LineTouch));
    for (uint32_t g = 0; g < n_groups; g++)
        warm[g] = is_warm(sample_group(sample, g)->array,
                          sample_group(sample, g)->high - sample_group(sample, g)->low, data);
    collect_touches(replay);
    const uint64_t count = plan_replay(replay, chip, (double)resident, effort);
    sort_touches(replay);
    for (uint32_t m = 0; m < N_SIZES; m++) {
        cache_init(&replay->models[m].cache, chip->l2_bytes * sizes[m] / replay->period);
        replay->models[m].warps_drift = replay->n_steps > MAX_STEPS / 4;
        replay->models[m].counts = counts + m * (n_groups + 1);
    }
    extend_counts(replay, count, halfway, play_blocks(replay, count, resident, halfway));

    GridTraffic *traffic = g_new0(GridTraffic, 1);
    traffic->rates = g_new0(DramRates, n_groups + 1);
    traffic->uses = g_array_new(FALSE, FALSE, sizeof(ArrayBytes));
    find_rates(replay, chip, traffic);
    find_hottest_atomic(sample, traffic);
    for (uint32_t m = 0; m < N_SIZES; m++)
        cache_clear(&replay->models[m].cache);
    g_array_unref(replay->touches);
    g_free(replay->starts);
    return traffic;
}

void grid_traffic_free(GridTraffic *traffic)
{
    if (!traffic)
        return;
    g_free(traffic->rates);
    g_array_unref(traffic->uses);
    g_free(traffic);
}
