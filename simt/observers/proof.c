/* The parallel pass's proof that a launch has no race and reads nothing unwritten.
 *
 * It accepts what most kernels do: shared words that are read a barrier after they were written,
 * and global words that are only read, or that one thread keeps to itself. That takes a few bits a
 * word, where explaining a fault takes a history. At anything else it cannot tell, and abandons the
 * launch to the serial pass. Its stores go through the journal, so that they can be undone then.
 *
 * Following who reads each global word is its largest cost. So an array that the first block only
 * reads is presumed to be an input, whose readers need no following. */
#include "simt/observers/observers.h"

#include "simt/journal.h"

#include <stdatomic.h>
#include <string.h>

/* The earliest line that has stored to an array. */
typedef struct {
    Array *array;
    uint32_t line;
} FirstStore;

/* A bit for each of 64 shared words. */
typedef struct {
    uint64_t readable;      /* written before the latest barrier, and not since */
    uint64_t read, written; /* since the latest barrier */
} SharedBits;

enum { SEVERAL_READERS = UINT16_MAX };

typedef struct {
    Observer observer;
    Proof *proof;
    Proof own; /* this machine's copy, until it finishes */
    SharedBits *bits;
    uint32_t n_bits;
    uint16_t *writers; /* for each shared word, the thread that wrote it */
    uint16_t *readers; /* and the one that read it, or SEVERAL_READERS; NULL if they are not kept */
    GArray *first_stores;
} Prover;

static void on_block_start(Observer *observer)
{
    const Prover *prover = (Prover *)observer;
    memset(prover->bits, 0, prover->n_bits * sizeof(SharedBits));
}

static void on_barrier(Observer *observer, G_GNUC_UNUSED const Barrier *barrier)
{
    const Prover *prover = (Prover *)observer;
    for (SharedBits *bits = prover->bits; bits < prover->bits + prover->n_bits; bits++)
        *bits = (SharedBits){ .readable = bits->readable | bits->written };
}

/* In what follows, an access covers `pattern`, whose lowest address is word number `word` of the
 * shared memory or of the array, and `thread` is the number of its lane 0. */

/* A chunk's bits in the two SharedBits that it straddles. */
static inline void chunk_halves(const Chunk *chunk, uint32_t word, uint64_t halves[2])
{
    halves[0] = chunk->bits << word % 64;
    halves[1] = chunk->bits >> 1 >> (63 - word % 64);
}

/* Whether each lane may touch its words. One that was written since the barrier must have been
 * written by that lane. Any other must be readable, for a read, or read by no other, for a write.
 */
static bool touches_own_words(const Prover *prover, const Pattern *pattern, uint32_t word,
                              uint32_t thread, bool is_read)
{
    EACH_ACTIVE_LANE (l, pattern->mask) {
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            const SharedBits *bits = &prover->bits[at / 64];
            const uint64_t bit = UINT64_C(1) << at % 64;
            const bool is_own =
                bits->written & bit ? prover->writers[at] == thread + l
                : is_read
                    ? (bits->readable & bit) != 0
                    : !(bits->read & bit) || (prover->readers && prover->readers[at] == thread + l);
            if (!is_own)
                return false;
        }
    }
    return true;
}

/* The `read` bits of 32 words in a row. */
static uint32_t read_bits(const Prover *prover, uint32_t word)
{
    const SharedBits *bits = &prover->bits[word / 64];
    return (uint32_t)(bits[0].read >> word % 64 | bits[1].read << 1 << (63 - word % 64));
}

static void note_readers(Prover *prover, const Pattern *pattern, uint32_t word, uint32_t thread)
{
    uint16_t *readers = prover->readers;
    if (pattern->is_contiguous && !read_bits(prover, word)) {
        readers += word;
        EACH_LANE (l)
            readers[l] = (uint16_t)(thread + l);
        return;
    }
    EACH_ACTIVE_LANE (l, pattern->witnesses) {
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            uint64_t *read = &prover->bits[at / 64].read;
            const bool had_another = *read >> at % 64 & 1 && readers[at] != thread + l;
            readers[at] = had_another ? SEVERAL_READERS : (uint16_t)(thread + l);
            *read |= UINT64_C(1) << at % 64;
        }
    }
}

static void note_writers(Prover *prover, const Pattern *pattern, uint32_t word, uint32_t thread)
{
    uint16_t *writers = prover->writers + word;
    if (pattern->is_contiguous) {
        EACH_LANE (l)
            writers[l] = (uint16_t)(thread + l);
        return;
    }
    for (uint32_t i = 0; i < pattern->size / 4; i++)
        EACH_ACTIVE_LANE (l, pattern->mask)
            writers[pattern->word.lane[l] + i] = (uint16_t)(thread + l);
}

/* Returns the words of the chunk that are not readable. */
static inline uint64_t mark_read(SharedBits *bits, const Chunk *chunk, uint32_t word)
{
    uint64_t halves[2];
    chunk_halves(chunk, word, halves);
    bits[0].read |= halves[0];
    bits[1].read |= halves[1];
    return (halves[0] & ~bits[0].readable) | (halves[1] & ~bits[1].readable);
}

static inline bool may_read_shared(Prover *prover, const Pattern *pattern, uint32_t word,
                                   uint32_t thread)
{
    SharedBits *first = &prover->bits[word / 64];
    if (G_UNLIKELY(prover->readers))
        note_readers(prover, pattern, word, thread);
    uint64_t unready = mark_read(first, pattern->chunks, word);
    for (uint32_t i = 1; G_UNLIKELY(i < pattern->n_chunks); i++)
        unready |= mark_read(first + pattern->chunks[i].at, &pattern->chunks[i], word);
    return !unready || touches_own_words(prover, pattern, word, thread, true);
}

static bool may_write_shared(Prover *prover, const Pattern *pattern, uint32_t word, uint32_t thread)
{
    uint64_t halves[MAX_CHUNKS][2];
    uint64_t touched = 0;
    for (uint32_t i = 0; i < pattern->n_chunks; i++) {
        const SharedBits *bits = &prover->bits[word / 64 + pattern->chunks[i].at];
        chunk_halves(&pattern->chunks[i], word, halves[i]);
        for (uint32_t h = 0; h < 2; h++)
            touched |= halves[i][h] & (bits[h].read | bits[h].written);
    }
    if (pattern->has_overlap)
        return false;
    if (touched && !touches_own_words(prover, pattern, word, thread, false)) {
        prover->own.lacked_readers = !prover->readers;
        return false;
    }
    for (uint32_t i = 0; i < pattern->n_chunks; i++) {
        SharedBits *bits = &prover->bits[word / 64 + pattern->chunks[i].at];
        for (uint32_t h = 0; h < 2; h++) {
            bits[h].written |= halves[i][h];
            bits[h].readable &= ~halves[i][h];
        }
    }
    note_writers(prover, pattern, word, thread);
    return true;
}

static void on_accesses(Observer *observer, const Warp *warp, const WarpAccess *parts, uint32_t n)
{
    Prover *prover = (Prover *)observer;
    const uint32_t thread = warp->index * WARP_SIZE;
    for (const WarpAccess *part = parts; part < parts + n; part++) {
        if (part->array->space != SPACE_SHARED)
            continue;
        const uint32_t word = (part->array->place + part->offset) / 4;
        if (!(part->access->kind == ACCESS_READ
                  ? may_read_shared(prover, part->pattern, word, thread)
                  : may_write_shared(prover, part->pattern, word, thread))) {
            machine_require_serial(observer->machine);
            return;
        }
    }
}

/* Each global word has an owner, which the cores change atomically. It is twice the number of the
 * thread that touched the word, plus 1 once that thread has written it. Twice `first_owner` means
 * that several threads have read it, and anything less is left from an earlier launch. */
bool proof_begin(Proof *proof, const Launch *launch)
{
    SimtRun *run = launch->run;
    const uint64_t threads = launch->n_blocks * launch->n_warps * WARP_SIZE;
    const bool starts_afresh = run->next_owner + threads >= INT32_MAX;
    if (threads >= INT32_MAX - 1 || (starts_afresh && !run->native))
        return false;
    run->next_owner = starts_afresh ? 1 : run->next_owner;
    *proof = (Proof){ .first_owner = run->next_owner,
                      .keeps_readers = proof->keeps_readers,
                      .presumes_nothing = proof->presumes_nothing };
    run->next_owner += (uint32_t)threads + 1;
    EACH_LIVE_ARRAY (array, run) {
        if (starts_afresh) {
            g_free((void *)array->owners);
            array->owners = NULL;
            array->read_by_first_block = array->written_by_first_block = 0;
            array->presumed_unwritten = 0;
        }
        if (array_is_writable(array) && !array->owners)
            array->owners = g_malloc0_n(array->size / 4 + 1, sizeof *array->owners);
    }
    return true;
}

void proof_presume(const Proof *proof, SimtRun *run, uint64_t work)
{
    enum { SCANNED_BYTES_PER_INSTRUCTION = 32 };
    EACH_LIVE_ARRAY (array, run)
        if (!proof->presumes_nothing && array->read_by_first_block == proof->first_owner &&
            array->written_by_first_block != proof->first_owner &&
            array->size / SCANNED_BYTES_PER_INSTRUCTION <= work &&
            bytes_are_all(array->state, array->size, STATE_WRITTEN))
            array->presumed_unwritten = proof->first_owner;
}

static bool claim_for_reading(_Atomic uint32_t *owner, uint32_t mine, uint32_t shared)
{
    uint32_t seen = atomic_load_explicit(owner, memory_order_relaxed);
    while (seen != shared && (seen & ~1U) != mine) {
        if (seen > shared && seen & 1)
            return false;
        if (atomic_compare_exchange_weak(owner, &seen, seen < shared ? mine : shared))
            break;
    }
    return true;
}

static bool may_read_global(Array *array, const Pattern *pattern, uint32_t word, uint32_t thread,
                            uint32_t first_owner)
{
    const uint32_t *states = (const uint32_t *)(void *)array->state;
    EACH_ACTIVE_LANE (l, pattern->mask) {
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            if (!claim_for_reading(&array->owners[at], 2 * (thread + l), 2 * first_owner) ||
                states[at] != STATE_WRITTEN)
                return false;
        }
    }
    return true;
}

static bool may_write_global(Journal *journal, Array *array, const Pattern *pattern, uint32_t word,
                             uint32_t thread, uint32_t first_owner)
{
    EACH_ACTIVE_LANE (l, pattern->mask) {
        const uint32_t mine = 2 * (thread + l);
        journal_note_store(journal, array, (word + pattern->word.lane[l]) * UINT64_C(4));
        for (uint32_t i = 0; i < pattern->size / 4; i++) {
            const uint32_t at = word + pattern->word.lane[l] + i;
            uint32_t seen = atomic_load_explicit(&array->owners[at], memory_order_relaxed);
            if (seen == mine + 1)
                continue;
            if ((seen >= 2 * first_owner && seen != mine) ||
                !atomic_compare_exchange_strong(&array->owners[at], &seen, mine + 1))
                return false;
            memset(array->state + at * UINT64_C(4), STATE_WRITTEN, 4);
        }
    }
    return true;
}

static void note_store(Prover *prover, Array *array, uint32_t line)
{
    for (guint i = 0; i < prover->first_stores->len; i++) {
        FirstStore *store = &g_array_index(prover->first_stores, FirstStore, i);
        if (store->array == array) {
            store->line = MIN(store->line, line);
            return;
        }
    }
    const FirstStore store = { array, line };
    g_array_append_val(prover->first_stores, store);
}

static void on_claim(Observer *observer, const Warp *warp, const WarpAccess *part)
{
    Prover *prover = (Prover *)observer;
    Machine *machine = observer->machine;
    const uint32_t first_owner = prover->own.first_owner;
    const uint32_t thread = first_owner + 1 + machine_thread(machine, warp, 0);
    const bool reads = part->access->kind == ACCESS_READ;
    Array *array = part->array;
    machine_charge(machine, part->pattern->bytes / 64);
    if (machine->block == 0)
        *(reads ? &array->read_by_first_block : &array->written_by_first_block) = first_owner;
    if (!reads)
        note_store(prover, array, part->instr->line);
    const uint32_t word = (uint32_t)(part->offset / 4);
    const bool is_presumed = array->presumed_unwritten == first_owner;
    prover->own.presumed_wrongly |= is_presumed && !reads;
    if (!(is_presumed ? reads
          : reads     ? may_read_global(array, part->pattern, word, thread, first_owner)
                      : may_write_global(machine->run->journal, array, part->pattern, word, thread,
                                         first_owner)))
        machine_require_serial(machine);
}

static void finish(Observer *observer)
{
    const Prover *prover = (Prover *)observer;
    const bool is_kept = !observer->machine->launch->is_abandoned;
    for (guint i = 0; is_kept && i < prover->first_stores->len; i++) {
        const FirstStore *store = &g_array_index(prover->first_stores, FirstStore, i);
        array_note_store(store->array, store->line);
    }
    prover->proof->lacked_readers |= prover->own.lacked_readers;
    prover->proof->presumed_wrongly |= prover->own.presumed_wrongly;
    g_free(prover->bits);
    g_free(prover->writers);
    g_free(prover->readers);
    g_array_unref(prover->first_stores);
}

void proof_attach(Machine *machine, Proof *proof)
{
    static const ObserverOps ops = {
        .block_start = on_block_start,
        .claim = on_claim,
        .accesses = on_accesses,
        .barrier_release = on_barrier,
        .finish = finish,
    };
    const uint32_t words = machine->shared_bytes / 4 + 1;
    Prover *prover = machine_attach(machine, &ops, sizeof *prover);
    prover->proof = proof;
    prover->own = *proof;
    prover->n_bits = words / 64 + 2;
    prover->bits = g_new(SharedBits, prover->n_bits);
    prover->writers = g_new(uint16_t, words);
    prover->readers = proof->keeps_readers ? g_new0(uint16_t, words) : NULL;
    prover->first_stores = g_array_new(FALSE, FALSE, sizeof(FirstStore));
}
