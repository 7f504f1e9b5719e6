/* What the parts of the decoder share.
 *
 * A part that meets an operand it cannot take calls decoder_refuse and carries on with a harmless
 * slot. The whole instruction then becomes OP_UNSUPPORTED. */
#pragma once

#include "simt/address.h"
#include "simt/decode/code.h"
#include "simt/decode/layout.h"

typedef uint32_t Label;
#define NO_LABEL UINT32_MAX

/* One copy of a function, expanded where it is called. */
typedef struct Frame {
    const PtxFunction *function;
    const SlotLayout *layout;
    struct Frame *caller;
    Slot base;
    uint32_t depth;
    Label entry, first_block;
    uint32_t call_line;
    uint32_t number; /* among the code's frames, if it keeps its variables */
    bool is_recursive;
    GHashTable *locals;    /* a place in the slots, to the local array that starts there */
    GHashTable *constants; /* temporaries that stand for a constant, to its slot */
} Frame;

typedef struct {
    const PtxModule *module;
    CodeKind kind;
    Code *code;
    SlotLayout **layouts; /* by function */
    bool *address_taken;  /* by function; found when first needed */
    Frame *frame;
    GArray *labels;
    GHashTable *constants, *shared_numbers, *patterns, *arithmetic, *tile_places;
    Tally tally;                  /* of the open segment's latest line */
    uint32_t cost, multiply_adds; /* of the open segment */
    bool is_open;                 /* control can reach the end of what was emitted */
    /* The instruction being decoded. */
    const PtxInstruction *ptx;
    uint32_t block, line;
    Slot scratch;
    bool is_refused;
} Decoder;

/* emit.c */

/* The pointer lasts until the next emit. */
Instr *emit(Decoder *decoder, Opcode op);
void emit_move(Decoder *decoder, Slot d, Slot a, uint32_t words, bool is_temporary);
void emit_alu(Decoder *decoder, const char *mnemonic, Slot d, bool is_temporary, Slot a, Slot b);
Instr *emit_operation(Decoder *decoder, const AluOp *op, Slot d, bool is_temporary,
                      const Slot *sources);
Label label_new(Decoder *decoder, uint32_t count);
void label_bind(Decoder *decoder, Label label);
void emit_jump(Decoder *decoder, Label target);
void emit_branch(Decoder *decoder, Slot condition, Label target, Label other, Label join,
                 uint32_t flags);
void emit_exit(Decoder *decoder);
/* Counts the current instruction; the caller adds what else it does. */
void count_instruction(Decoder *decoder);
void resolve_labels(Decoder *decoder);
const AluOp *find_arithmetic(Decoder *decoder, const char *mnemonic);

/* operands.c */

bool has_modifier(const Decoder *decoder, const char *name);
/* The index of the first of `names` (NULL-terminated) that the mnemonic has; refuses if none. */
uint32_t choose_modifier(Decoder *decoder, const char *const *names);
/* The type that the mnemonic ends with; refuses if it is none. */
AluType mnemonic_type(Decoder *decoder);
const char *mnemonic_type_name(const Decoder *decoder);

#define TYPE_PRED ((AluType){ 1, ALU_PRED, false })
#define TYPE_B32 ((AluType){ 32, ALU_INT, false })
#define TYPE_B64 ((AluType){ 64, ALU_INT, false })

static inline uint32_t type_words(AluType type)
{
    return type.bits == 64 ? 2 : 1;
}

Slot decoder_refuse(Decoder *decoder);
const PtxOperand *operand_at(Decoder *decoder, uint32_t index);
/* An operand's items, or the operand itself as the only one. */
const PtxOperand *operand_items(const PtxOperand *operand, uint32_t *count);
Slot take_scratch(Decoder *decoder, uint32_t words);
Slot constant_slot(Decoder *decoder, uint64_t value);
/* Whether a slot is a constant, and if so which. */
bool constant_value(const Decoder *decoder, Slot slot, uint64_t *value);
Slot variable_slot(Decoder *decoder, const PtxVariable *variable);
Slot source_slot(Decoder *decoder, const PtxOperand *operand, AluType type);
Slot source_at(Decoder *decoder, uint32_t index, AluType type);
/* A predicate for an operation that may wait while other lanes reuse the scratch slots. So it does
 * not compute !p, but adds NEGATED to `flags`. */
Slot predicate_at(Decoder *decoder, uint32_t index, uint32_t *flags);
Slot destination_slot(Decoder *decoder, const PtxOperand *operand, AluType type);
bool is_temporary(const Decoder *decoder, const PtxOperand *operand);
bool is_ever_read(const Decoder *decoder, const PtxOperand *operand);
bool is_frame_pointer(const Decoder *decoder, const PtxVariable *variable);
/* Fills the rest of a destination register that is wider than the `type` just written to it. */
void widen_destination(Decoder *decoder, const PtxOperand *operand, AluType type);
/* Sets a destination; a temporary set to a constant needs no instruction. */
void assign(Decoder *decoder, const PtxOperand *operand, Slot value, AluType type);

/* symbols.c */

void symbols_begin(Decoder *decoder, const PtxFunction *entry);
void symbols_finish(Decoder *decoder);
uint64_t reserved_shared_address(Decoder *decoder);
/* The address that a variable's name stands for, in its own space. */
uint64_t symbol_address(Decoder *decoder, const PtxVariable *variable);
/* The address of the local array that starts `offset` bytes into the function's local memory. */
uint64_t depot_address(Decoder *decoder, int64_t offset);

/* ordering.c */

/* Finds the `uses` of atomic and volatile reads, and makes OP_POLL of the loads that may wait. */
void mark_polls(Code *code);
void mark_skips(Code *code);

/* batches.c */

/* Finds the `batch` of each load. */
void mark_batches(Code *code);

/* variables.c: these do nothing unless the code keeps its variables. */

void variables_add_frame(Decoder *decoder);
/* Emit what keeps the variables up to date, before and after the current instruction. */
void variables_before(Decoder *decoder);
void variables_after(Decoder *decoder);

/* expand.c */

/* Pushes a frame for `function`; decode_body decodes it, and frame_pop removes it. */
void frame_push(Decoder *decoder, Frame *frame, const PtxFunction *function);
void decode_body(Decoder *decoder);
void frame_pop(Decoder *decoder);
Label block_label(const Decoder *decoder, uint32_t block);

/* The decoders of instructions, by the first word of the mnemonic. All else is arithmetic. */
#define DECODERS(X)                     \
    X("ld", decode_load)                \
    X("st", decode_store)               \
    X("mov", decode_move)               \
    X("ldu", decode_load)               \
    X("bra", decode_branch)             \
    X("brx", decode_branch_table)       \
    X("call", decode_call)              \
    X("ret", decode_return)             \
    X("exit", decode_exit)              \
    X("trap", decode_trap)              \
    X("cvta", decode_convert_address)   \
    X("isspacep", decode_space_test)    \
    X("selp", decode_select)            \
    X("atom", decode_atomic)            \
    X("red", decode_atomic)             \
    X("cp", decode_async)               \
    X("bar", decode_barrier)            \
    X("barrier", decode_barrier)        \
    X("mbarrier", decode_mbarrier)      \
    X("membar", decode_fence)           \
    X("fence", decode_fence)            \
    X("nanosleep", decode_sleep)        \
    X("activemask", decode_active_mask) \
    X("shfl", decode_shuffle)           \
    X("vote", decode_vote)              \
    X("match", decode_match)            \
    X("redux", decode_reduce)           \
    X("wmma", decode_matrix)            \
    X("mma", decode_matrix)             \
    X("ldmatrix", decode_load_matrix)   \
    X("movmatrix", decode_transpose)    \
    X("prefetch", decode_hint)          \
    X("prefetchu", decode_hint)         \
    X("pmevent", decode_hint)

typedef void DecodeFn(Decoder *decoder);

/* values.c */
DecodeFn decode_arithmetic, decode_move, decode_select, decode_convert_address, decode_space_test;
/* Moves between a list of registers and the words that hold them side by side. `words` gets or
 * gives one slot per four bytes. */
void pack_registers(Decoder *decoder, const PtxOperand *operand, AluType type, Slot *words);
void unpack_registers(Decoder *decoder, const PtxOperand *operand, AluType type, const Slot *words,
                      uint32_t first_byte);

/* Puts a value of one or two bytes into a word, at `byte`. */
void insert_field(Decoder *decoder, Slot word, Slot value, AluType type, uint32_t byte);

/* memory.c */
DecodeFn decode_load, decode_store, decode_atomic, decode_async, decode_mbarrier, decode_hint;
/* Adds an Access of `size` bytes at an [address] operand. The pointer lasts until the next. */
Access *add_access(Decoder *decoder, const PtxOperand *operand, bool is_shared, uint32_t size);
/* Makes its words the slots from `first` on. */
void access_use_slots(Access *access, Slot first);
void mark_repeats(Code *code);
ThreadScope mnemonic_scope(const Decoder *decoder);

/* The ordinary instruction that an atomic or a reduction names as its operation. */
const AluOp *named_arithmetic(Decoder *decoder);

/* control.c */
/* A division of integers by zero crashes host code. On the device it only gives some value. */
void trap_if_zero(Decoder *decoder, Slot divisor, AluType type);

DecodeFn decode_branch, decode_branch_table, decode_call, decode_return, decode_exit, decode_trap;

/* warp.c */
DecodeFn decode_barrier, decode_fence, decode_sleep, decode_active_mask, decode_shuffle,
    decode_vote, decode_match, decode_reduce, decode_matrix, decode_load_matrix, decode_transpose;
