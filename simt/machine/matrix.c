/* The matrix instructions' side of the machine: moving tiles between memory and fragments. */
#include "simt/machine/access.h"
#include "simt/machine/exec.h"
#include "simt/machine/unwritten.h"

#include <string.h>

enum { MAX_TILE_BYTES = MATRIX_MAX_WORDS * 4 * WARP_SIZE };

/* A dense tile, with a state for each byte. */
typedef struct {
    uint8_t bytes[MAX_TILE_BYTES], states[MAX_TILE_BYTES];
} Tile;

static const MatrixStep *step_of(const Machine *machine, const Instr *instr)
{
    return &g_array_index(machine->code->matrix_steps, MatrixStep, instr->detail);
}

/* These instructions need all 32 lanes, and order the warp's accesses as __syncwarp does. */
static const Instr *begin(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Instr *instr = meeting->instr[first_lane(meeting->mask)];
    if (meeting->mask == UINT32_MAX) {
        NOTIFY(machine, warp_sync, warp, meeting->mask);
        return instr;
    }
    g_autofree char *who = machine_describe_lane(machine, warp, first_lane(meeting->mask));
    machine_fault(machine, VERDICT_BARRIER_DIVERGENCE, instr->line,
                  "Launch whole warps, and let a warp leave only as a whole: test the warp's tile, "
                  "not the thread's element.",
                  "%s reaches a matrix instruction with %u lanes of its warp; it needs all 32.",
                  who, lane_count(meeting->mask));
    return NULL;
}

/* Moves one lane's piece between the tile, where it starts at byte `at`, and the Access's slots. */
static void move_piece(Warp *warp, const Access *piece, uint32_t lane, Tile *tile, uint32_t at)
{
    for (uint32_t w = 0; w < piece->n_words; w++, at += 4) {
        uint32_t word = warp->reg[piece->words[w]].lane[lane];
        if (piece->kind == ACCESS_WRITE) {
            memcpy(&word, tile->bytes + at, 4);
            warp_put_word(warp, piece->words[w], lane, word, state_of_word(tile->states + at, 4));
        } else {
            memcpy(tile->bytes + at, &word, 4);
            memset(tile->states + at, warp_state(warp, piece->words[w], lane), 4);
        }
    }
}

/* A tile moves in pieces of up to 16 bytes, eight rows at a time, as ldmatrix moves it. */
static bool transfer_tile(Machine *machine, Warp *warp, const Instr *instr, Tile *tile)
{
    const MatrixStep *step = step_of(machine, instr);
    const MatrixFragment *shape = &step->op.moved;
    const Access *whole = &machine->accesses[step->access];
    const Access *piece = whole + 1;
    if (unwritten_use(machine, warp, instr, instr->a, UINT32_MAX, "is a tile's stride") ||
        unwritten_use(machine, warp, instr, whole->address, UINT32_MAX, "is part of an address"))
        return false;
    const uint32_t rows = step->op.column_major ? shape->columns : shape->rows;
    const uint32_t row_bytes = shape->rows * shape->columns / rows * shape->element_bytes;
    const uint32_t n_pieces = rows * row_bytes / piece->size;
    const uint64_t start = access_lane_address(warp, whole, 0);
    const uint64_t stride = (uint64_t)warp->reg[instr->a].lane[0] * shape->element_bytes;
    for (uint32_t first = 0; first < n_pieces; first += WARP_SIZE) {
        const uint32_t mask = UINT32_MAX >> (WARP_SIZE - MIN(n_pieces - first, WARP_SIZE));
        uint32_t in_tile[WARP_SIZE] = { 0 };
        EACH_ACTIVE_LANE (l, mask) {
            const uint32_t row = (first + l) % rows;
            const uint32_t in_row = (first + l) / rows * piece->size;
            in_tile[l] = row * row_bytes + in_row;
            warp_put(warp, piece->address, 2, l, start + row * stride + in_row);
        }
        EACH_ACTIVE_LANE (l, piece->kind == ACCESS_WRITE ? mask : 0)
            move_piece(warp, piece, l, tile, in_tile[l]);
        if (!access_perform(machine, warp, instr, piece->index, mask))
            return false;
        EACH_ACTIVE_LANE (l, piece->kind == ACCESS_READ ? mask : 0)
            move_piece(warp, piece, l, tile, in_tile[l]);
    }
    return true;
}

static void load_fragment(Warp *warp, const MatrixStep *step, const Tile *tile)
{
    const uint32_t size = step->op.moved.element_bytes;
    const uint32_t piece = MIN(size, 4);
    for (uint32_t l = 0, byte = 0; l < WARP_SIZE; l++) {
        for (uint32_t w = 0; w < step->op.moved.n_words; w++) {
            uint32_t word = 0;
            uint8_t states[4] = { 0 };
            for (uint32_t k = 0; k < 4 / piece; k++, byte += piece) {
                const uint32_t at = step->places[byte / size] + byte % size;
                uint32_t part = 0;
                memcpy(&part, tile->bytes + at, 4);
                word |= (part & UINT32_MAX >> (32 - 8 * piece)) << (8 * piece * k);
                states[k] = tile->states[at];
            }
            warp_put_word(warp, step->d[w], l, word, state_of_word(states, 4 / piece));
        }
    }
}

static void store_fragment(Machine *machine, const Warp *warp, const Instr *instr, Tile *tile)
{
    const MatrixStep *step = step_of(machine, instr);
    const uint32_t size = step->op.moved.element_bytes;
    const uint32_t piece = MIN(size, 4);
    for (uint32_t l = 0, byte = 0; l < WARP_SIZE; l++) {
        for (uint32_t w = 0; w < step->op.moved.n_words; w++) {
            const uint8_t state = unwritten_register_state(machine, warp, instr, step->d[w], l);
            for (uint32_t k = 0; k < 4; k += piece, byte += piece) {
                const uint32_t at = step->places[byte / size] + byte % size;
                memcpy(tile->bytes + at, (const uint8_t *)&warp->reg[step->d[w]].lane[l] + k,
                       piece);
                memset(tile->states + at, state, piece);
            }
        }
    }
}

/* Copies a fragment's registers into `words`, with all ones where a lane is unwritten. Returns the
 * state of one such lane, if there is any. */
static uint8_t gather_fragment(Machine *machine, const Warp *warp, const Instr *instr,
                               const Slot *slots, uint32_t n_words, Lanes *words, uint32_t *unset)
{
    uint8_t state = STATE_WRITTEN;
    for (uint32_t w = 0; w < n_words; w++) {
        words[w] = warp->reg[slots[w]];
        unset[w] = warp->unset[slots[w]];
        EACH_ACTIVE_LANE (l, unset[w])
            words[w].lane[l] = UINT32_MAX;
        if (unset[w])
            state = unwritten_register_state(machine, warp, instr, slots[w], first_lane(unset[w]));
    }
    return state;
}

static void multiply(Machine *machine, Warp *warp, const Instr *instr)
{
    const MatrixStep *step = step_of(machine, instr);
    const Slot *const slots[] = { step->a, step->b, step->c };
    const uint32_t counts[] = { step->op.a.n_words, step->op.b.n_words, step->op.c.n_words };
    Lanes words[4][MATRIX_MAX_WORDS];
    uint32_t unset[4][MATRIX_MAX_WORDS] = { { 0 } };
    uint8_t state = STATE_WRITTEN;
    for (uint32_t i = 0; i < 3; i++) {
        const uint8_t found =
            gather_fragment(machine, warp, instr, slots[i], counts[i], words[i], unset[i]);
        state = state ? state : found;
    }
    matrix_multiply(&step->op, words[3], words[0], words[1], words[2]);
    if (state)
        matrix_spread_unwritten(&step->op, unset[3], unset[0], unset[1], unset[2]);
    for (uint32_t w = 0; w < step->op.d.n_words; w++) {
        warp->reg[step->d[w]] = words[3][w];
        warp->unset[step->d[w]] = unset[3][w];
        warp->origin[step->d[w]] = state;
    }
}

void exec_matrix(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Instr *instr = begin(machine, warp, meeting);
    if (!instr)
        return;
    const MatrixStep *step = step_of(machine, instr);
    Tile tile;
    if (step->op.kind == MATRIX_MULTIPLY) {
        multiply(machine, warp, instr);
        return;
    }
    if (step->op.kind == MATRIX_STORE)
        store_fragment(machine, warp, instr, &tile);
    if (transfer_tile(machine, warp, instr, &tile) && step->op.kind == MATRIX_LOAD)
        load_fragment(warp, step, &tile);
    NOTIFY(machine, warp_sync, warp, UINT32_MAX);
}

/* A row of an 8 x 8 matrix of 16-bit elements. */
typedef struct {
    uint32_t word[4];
    uint8_t state[4];
} MatrixRow;

/* Gives lane l the 16-bit elements 2(l % 4) and the next of row l / 4, or of that column. */
static void spread_rows(Warp *warp, Slot d, const MatrixRow *rows, bool is_transposed)
{
    EACH_LANE (l) {
        if (!is_transposed) {
            warp_put_word(warp, d, l, rows[l / 4].word[l % 4], rows[l / 4].state[l % 4]);
            continue;
        }
        const MatrixRow *pair = &rows[l % 4 * 2];
        const uint32_t shift = l / 4 % 2 * 16;
        const uint32_t word =
            (pair[0].word[l / 8] >> shift & 0xffff) | pair[1].word[l / 8] >> shift << 16;
        warp_put_word(warp, d, l, word,
                      pair[1].state[l / 8] ? pair[0].state[l / 8] : STATE_WRITTEN);
    }
}

void exec_load_matrix(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Instr *instr = begin(machine, warp, meeting);
    if (!instr)
        return;
    const MatrixStep *step = step_of(machine, instr);
    const uint32_t count = instr->flags & MODE;
    const Slot *words = machine->accesses[step->access].words;
    if (!access_perform(machine, warp, instr, step->access, UINT32_MAX >> (WARP_SIZE - 8 * count)))
        return;
    for (uint32_t m = 0; m < count; m++) {
        MatrixRow rows[8];
        EACH_LANE (i) {
            rows[i / 4].word[i % 4] = warp->reg[words[i % 4]].lane[8 * m + i / 4];
            rows[i / 4].state[i % 4] = warp_state(warp, words[i % 4], 8 * m + i / 4);
        }
        spread_rows(warp, step->d[m], rows, instr->flags & TRANSPOSED);
    }
    NOTIFY(machine, warp_sync, warp, UINT32_MAX);
}

void exec_transpose(Machine *machine, Warp *warp, const Meeting *meeting)
{
    const Instr *instr = begin(machine, warp, meeting);
    if (!instr)
        return;
    const MatrixStep *step = step_of(machine, instr);
    MatrixRow rows[8];
    EACH_LANE (l) {
        rows[l / 4].state[l % 4] = unwritten_register_state(machine, warp, instr, step->a[0], l);
        rows[l / 4].word[l % 4] =
            rows[l / 4].state[l % 4] ? UINT32_MAX : warp->reg[step->a[0]].lane[l];
    }
    spread_rows(warp, step->d[0], rows, true);
}
