#include "simt/sparse.h"

#include "simt/array.h"

#include <string.h>

enum {
    PAGE_BYTES = 128,
    MAX_PAGES = 1 << 18, /* in a pool: some 80 MiB */
    MAX_GRAIN = 8,
};

/* The bytes from `start` to the next extent's. They are computed by `fill` if there is one, and
 * otherwise all have one value and one state. */
typedef struct {
    uint64_t start;
    SimtFill *fill;
    GBytes *recipe;
    uint64_t shift; /* added to an offset in the array, it gives the offset to fill from */
    uint8_t grain, value, state;
} SparseExtent;

typedef struct {
    uint64_t number;
    uint32_t journal_number; /* of the journal that has its earlier contents */
    uint8_t bytes[PAGE_BYTES], states[PAGE_BYTES];
} SparsePage;

typedef struct {
    Sparse *sparse;
    SparsePage *before; /* NULL if the page was added */
} JournalEntry;

struct Sparse {
    SparsePool *pool;
    uint64_t size;
    GArray *extents;       /* in rising order, from 0 */
    GPtrArray *pages;      /* oldest first */
    GHashTable *by_number; /* the same pages */
};

static const SparseExtent unwritten = { .value = POISON, .state = STATE_NEVER_WRITTEN };

static void extent_clear(gpointer extent)
{
    g_clear_pointer(&((SparseExtent *)extent)->recipe, g_bytes_unref);
}

Sparse *sparse_new(SparsePool *pool, uint64_t size)
{
    Sparse *sparse = g_new(Sparse, 1);
    *sparse = (Sparse){ pool, size, g_array_new(FALSE, FALSE, sizeof(SparseExtent)),
                        g_ptr_array_new_with_free_func(g_free), g_hash_table_new(NULL, NULL) };
    g_array_set_clear_func(sparse->extents, extent_clear);
    g_array_append_val(sparse->extents, unwritten);
    return sparse;
}

void sparse_free(Sparse *sparse)
{
    GArray *journal = sparse->pool->journal;
    for (guint i = journal ? journal->len : 0; i-- > 0;)
        if (g_array_index(journal, JournalEntry, i).sparse == sparse)
            g_array_remove_index(journal, i);
    sparse->pool->n_pages -= sparse->pages->len;
    g_array_unref(sparse->extents);
    g_ptr_array_unref(sparse->pages);
    g_hash_table_unref(sparse->by_number);
    g_free(sparse);
}

/* ---- Extents ---- */

static SparseExtent *extent_at(const Sparse *sparse, guint index)
{
    return &g_array_index(sparse->extents, SparseExtent, index);
}

static uint64_t extent_end(const Sparse *sparse, guint index)
{
    return index + 1 < sparse->extents->len ? extent_at(sparse, index + 1)->start : UINT64_MAX;
}

/* The index of the extent that holds a byte. */
static guint find_extent(const Sparse *sparse, uint64_t offset)
{
    guint low = 0;
    for (guint high = sparse->extents->len; high - low > 1;) {
        const guint middle = (low + high) / 2;
        *(extent_at(sparse, middle)->start <= offset ? &low : &high) = middle;
    }
    return low;
}

/* A copy, with its own reference to the recipe. */
static SparseExtent extent_from(SparseExtent extent, uint64_t start)
{
    extent.start = start;
    if (extent.recipe)
        g_bytes_ref(extent.recipe);
    return extent;
}

/* Puts `count` extents in place of all from the first one's start to `end`, and takes them over. */
static void replace_extents(Sparse *sparse, const SparseExtent *extents, guint count, uint64_t end)
{
    guint first = find_extent(sparse, extents->start);
    const guint last = find_extent(sparse, end);
    const SparseExtent rest = extent_from(*extent_at(sparse, last), end);
    first += extent_at(sparse, first)->start < extents->start;
    g_array_remove_range(sparse->extents, first, last + 1 - first);
    g_array_insert_val(sparse->extents, first, rest);
    g_array_insert_vals(sparse->extents, first, extents, count);
}

/* `size` is at most a page. */
static void compute_bytes(const SparseExtent *extent, uint64_t offset, uint32_t size,
                          uint8_t *bytes)
{
    if (!extent->fill) {
        memset(bytes, extent->value, size);
        return;
    }
    uint64_t whole[PAGE_BYTES / MAX_GRAIN + 2];
    const uint32_t spare = extent->grain - 1U;
    const uint32_t lead = (uint32_t)(offset + extent->shift) & spare;
    extent->fill(g_bytes_get_data(extent->recipe, NULL), offset + extent->shift - lead,
                 (lead + size + spare) & ~spare, whole);
    memcpy(bytes, (const uint8_t *)whole + lead, size);
}

/* True if they are all written. */
static bool read_extents(const Sparse *sparse, uint64_t offset, uint32_t size, uint8_t *bytes,
                         uint8_t *states)
{
    bool is_written = true;
    for (guint index = find_extent(sparse, offset), done = 0; done < size; index++) {
        const SparseExtent *extent = extent_at(sparse, index);
        const uint32_t count =
            (uint32_t)MIN(size - done, extent_end(sparse, index) - offset - done);
        compute_bytes(extent, offset + done, count, bytes + done);
        memset(states + done, extent->state, count);
        is_written &= extent->state == STATE_WRITTEN;
        done += count;
    }
    return is_written;
}

static void forget_extents(Sparse *sparse)
{
    g_array_set_size(sparse->extents, 0);
    g_array_append_val(sparse->extents, unwritten);
}

void sparse_generate(Sparse *sparse, const SimtBuffer *buffer)
{
    const SparseExtent extent = {
        .fill = buffer->fill,
        .recipe = g_bytes_ref(buffer->recipe),
        .grain = (uint8_t)(1U << __builtin_ctz(buffer->element_size | MAX_GRAIN)),
    };
    replace_extents(sparse, &extent, 1, sparse->size);
}

/* ---- Pages ---- */

static SparsePage *find_page(const Sparse *sparse, uint64_t number)
{
    return sparse->pages->len ? g_hash_table_lookup(sparse->by_number, GSIZE_TO_POINTER(number))
                              : NULL;
}

static void add_to_journal(Sparse *sparse, SparsePage *page, bool is_new)
{
    const SparsePool *pool = sparse->pool;
    if (!pool->journal || (!is_new && page->journal_number == pool->journal_number))
        return;
    const JournalEntry entry = { sparse, is_new ? NULL : g_memdup2(page, sizeof *page) };
    g_array_append_val(pool->journal, entry);
    page->journal_number = pool->journal_number;
}

/* NULL if there is no room for it. */
static SparsePage *page_to_write(Sparse *sparse, uint64_t number)
{
    SparsePage *page = find_page(sparse, number);
    const bool is_new = !page;
    if (is_new && sparse->pool->n_pages >= MAX_PAGES) {
        if (!sparse->pool->guesses)
            forget_extents(sparse);
        return NULL;
    }
    if (is_new) {
        page = g_new0(SparsePage, 1);
        page->number = number;
        read_extents(sparse, number * PAGE_BYTES, PAGE_BYTES, page->bytes, page->states);
        g_ptr_array_add(sparse->pages, page);
        g_hash_table_insert(sparse->by_number, GSIZE_TO_POINTER(number), page);
        sparse->pool->n_pages++;
    }
    add_to_journal(sparse, page, is_new);
    return page;
}

/* An unwritten byte may be one that a block would have stored, had it been run. The likeliest value
 * is what the blocks that did run stored at the same place of another page. */
static void guess(Sparse *sparse, uint64_t offset, uint32_t size, uint8_t *bytes, uint8_t *states)
{
    const GPtrArray *pages = sparse->pages;
    const SparsePage *like = pages->len ? pages->pdata[offset / PAGE_BYTES % pages->len] : NULL;
    for (uint32_t i = 0, at = offset % PAGE_BYTES; i < size; i++, at++)
        if (states[i] != STATE_WRITTEN)
            bytes[i] = like && like->states[at] == STATE_WRITTEN ? like->bytes[at] : 0;
    memset(states, STATE_WRITTEN, size);
    sparse->pool->n_guesses++;
}

/* The bytes lie within one page. */
static bool read_piece(Sparse *sparse, uint64_t offset, uint32_t size, uint8_t *bytes,
                       uint8_t *states)
{
    static const uint8_t written[PAGE_BYTES] = { STATE_WRITTEN };
    const SparsePage *page = find_page(sparse, offset / PAGE_BYTES);
    if (page) {
        memcpy(bytes, page->bytes + offset % PAGE_BYTES, size);
        memcpy(states, page->states + offset % PAGE_BYTES, size);
    }
    const bool is_written = page ? memcmp(states, written, size) == 0
                                 : read_extents(sparse, offset, size, bytes, states);
    if (!is_written && sparse->pool->guesses)
        guess(sparse, offset, size, bytes, states);
    return is_written || sparse->pool->guesses;
}

static uint32_t piece_size(uint64_t offset, uint32_t most)
{
    return MIN(most, PAGE_BYTES - (uint32_t)(offset % PAGE_BYTES));
}

bool sparse_read(Sparse *sparse, uint64_t offset, uint32_t size, uint8_t *bytes, uint8_t *states)
{
    bool is_written = true;
    for (uint32_t done = 0, count = 0; done < size; done += count) {
        count = piece_size(offset + done, size - done);
        is_written &= read_piece(sparse, offset + done, count, bytes + done, states + done);
    }
    return is_written;
}

void sparse_write(Sparse *sparse, uint64_t offset, uint32_t size, const uint8_t *bytes,
                  const uint8_t *states)
{
    for (uint32_t done = 0, count = 0; done < size; done += count) {
        count = piece_size(offset + done, size - done);
        const uint32_t at = (offset + done) % PAGE_BYTES;
        SparsePage *page = page_to_write(sparse, (offset + done) / PAGE_BYTES);
        if (!page)
            continue;
        memcpy(page->bytes + at, bytes + done, count);
        if (states)
            memcpy(page->states + at, states + done, count);
        else
            memset(page->states + at, STATE_WRITTEN, count);
    }
}

/* ---- Sets and copies ---- */

/* The pages that hold any of these bytes. */
static GPtrArray *pages_within(const Sparse *sparse, uint64_t offset, uint64_t size)
{
    GPtrArray *found = g_ptr_array_new();
    const uint64_t first = offset / PAGE_BYTES;
    const uint64_t count = (offset + size - 1) / PAGE_BYTES - first + 1;
    for (uint64_t i = 0; i < MIN(count, sparse->pages->len); i++) {
        SparsePage *page =
            count < sparse->pages->len ? find_page(sparse, first + i) : sparse->pages->pdata[i];
        if (page && page->number - first < count)
            g_ptr_array_add(found, page);
    }
    return found;
}

/* Returns how many of these bytes the page holds, and says where they start in it. */
static uint32_t page_overlap(const SparsePage *page, uint64_t offset, uint64_t size, uint32_t *at)
{
    const uint64_t start = page->number * PAGE_BYTES;
    *at = (uint32_t)(MAX(start, offset) - start);
    return (uint32_t)MIN(offset + size - start, PAGE_BYTES) - *at;
}

/* Gives some bytes new extents, which also show through the pages. */
static void overwrite(Sparse *sparse, const SparseExtent *extents, guint count, uint64_t size)
{
    const uint64_t offset = extents->start;
    replace_extents(sparse, extents, count, offset + size);
    g_autoptr(GPtrArray) pages = pages_within(sparse, offset, size);
    for (guint i = 0; i < pages->len; i++) {
        SparsePage *page = pages->pdata[i];
        uint32_t at;
        const uint32_t length = page_overlap(page, offset, size, &at);
        read_extents(sparse, page->number * PAGE_BYTES + at, length, page->bytes + at,
                     page->states + at);
    }
}

void sparse_set(Sparse *sparse, uint64_t offset, uint64_t size, uint8_t value)
{
    if (size > 0)
        overwrite(sparse, &(SparseExtent){ .start = offset, .value = value }, 1, size);
}

/* The source is read whole first, since it may be the target. */
void sparse_copy(Sparse *to, uint64_t to_offset, Sparse *from, uint64_t from_offset, uint64_t size)
{
    if (size == 0)
        return;
    const uint64_t distance = to_offset - from_offset;
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(SparseExtent));
    const guint last = find_extent(from, from_offset + size - 1);
    for (guint i = find_extent(from, from_offset); i <= last; i++) {
        const SparseExtent *source = extent_at(from, i);
        SparseExtent moved = extent_from(*source, MAX(source->start, from_offset) + distance);
        moved.shift -= distance;
        g_array_append_val(extents, moved);
    }
    g_autoptr(GPtrArray) pages = pages_within(from, from_offset, size);
    g_autofree SparsePage *copies = g_new(SparsePage, pages->len);
    for (guint i = 0; i < pages->len; i++)
        copies[i] = *(const SparsePage *)pages->pdata[i];
    overwrite(to, &g_array_index(extents, SparseExtent, 0), extents->len, size);
    for (const SparsePage *page = copies; page && page < copies + pages->len; page++) {
        uint32_t at;
        const uint32_t length = page_overlap(page, from_offset, size, &at);
        sparse_write(to, page->number * PAGE_BYTES + at + distance, length, page->bytes + at,
                     page->states + at);
    }
}

void sparse_forget(Sparse *sparse)
{
    sparse->pool->n_pages -= sparse->pages->len;
    g_hash_table_remove_all(sparse->by_number);
    g_ptr_array_set_size(sparse->pages, 0);
    forget_extents(sparse);
}

/* ---- The journal ---- */

static void entry_clear(gpointer entry)
{
    g_free(((JournalEntry *)entry)->before);
}

void sparse_start_journal(SparsePool *pool)
{
    pool->journal = g_array_new(FALSE, FALSE, sizeof(JournalEntry));
    g_array_set_clear_func(pool->journal, entry_clear);
    pool->journal_number++;
}

void sparse_undo(SparsePool *pool)
{
    for (guint i = pool->journal->len; i-- > 0;) {
        const JournalEntry *entry = &g_array_index(pool->journal, JournalEntry, i);
        GPtrArray *pages = entry->sparse->pages;
        if (entry->before) {
            *find_page(entry->sparse, entry->before->number) = *entry->before;
            continue;
        }
        const SparsePage *newest = pages->pdata[pages->len - 1];
        g_hash_table_remove(entry->sparse->by_number, GSIZE_TO_POINTER(newest->number));
        g_ptr_array_remove_index(pages, pages->len - 1);
        pool->n_pages--;
    }
    g_array_set_size(pool->journal, 0);
    pool->journal_number++;
}

void sparse_end_journal(SparsePool *pool)
{
    g_clear_pointer(&pool->journal, g_array_unref);
}
