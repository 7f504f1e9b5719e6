/* Decodes a kernel or a launcher, once, from PTX into the instructions that the machine runs.
 *
 * Calls are expanded in place, so an instruction knows the learner's line that led to it. Every
 * operand is a slot: one word for each lane of a warp. Constants have negative slots. Local memory
 * and parameters are slots too, so most of their accesses are plain moves. The instructions are cut
 * into segments, straight runs that end in a jump, which are charged and counted as a whole. */
#pragma once

#include "simt/alu/matrix.h"
#include "simt/array.h"

typedef int32_t Slot;

#define SPECIAL_REGISTERS(X)         \
    X(TID_X, "%tid.x")               \
    X(TID_Y, "%tid.y")               \
    X(TID_Z, "%tid.z")               \
    X(CTAID_X, "%ctaid.x")           \
    X(CTAID_Y, "%ctaid.y")           \
    X(CTAID_Z, "%ctaid.z")           \
    X(NTID_X, "%ntid.x")             \
    X(NTID_Y, "%ntid.y")             \
    X(NTID_Z, "%ntid.z")             \
    X(NCTAID_X, "%nctaid.x")         \
    X(NCTAID_Y, "%nctaid.y")         \
    X(NCTAID_Z, "%nctaid.z")         \
    X(LANEID, "%laneid")             \
    X(WARPID, "%warpid")             \
    X(SMID, "%smid")                 \
    X(NSMID, "%nsmid")               \
    X(LANEMASK_EQ, "%lanemask_eq")   \
    X(LANEMASK_LT, "%lanemask_lt")   \
    X(LANEMASK_LE, "%lanemask_le")   \
    X(LANEMASK_GT, "%lanemask_gt")   \
    X(LANEMASK_GE, "%lanemask_ge")   \
    X(GRID_BARRIER_HIGH, "%envreg1") \
    X(GRID_BARRIER_LOW, "%envreg2")  \
    X(DYNAMIC_SHARED, "%dynamic_smem_size")

enum { SCRATCH_SLOTS = 12, TEMPORARY_SLOTS = 384 };

#define AS_SLOT(id, name) SLOT_##id,
enum {
    SLOT_ZERO, /* two words, for an absent source */
    SLOT_ZERO_HIGH,
    SPECIAL_REGISTERS(AS_SLOT) SLOT_SINK, /* two words, for a destination `_` */
    SLOT_SINK_HIGH,
    SLOT_CARRY,
    SLOT_SCRATCH, /* lives for the length of one PTX instruction */
    SLOT_TEMPORARIES = SLOT_SCRATCH + SCRATCH_SLOTS, /* these live within one basic block */
    SLOT_FRAMES = SLOT_TEMPORARIES + TEMPORARY_SLOTS,
};
#undef AS_SLOT

/* The operations that the inner loop leaves to a handler. A collective one waits for the lanes
 * that it names. */
/*    id  handler */
#define HANDLED_OPS(X)                                                       \
    X(UNSET, exec_unset) /* `flags` slots from d become unwritten */         \
    X(POLL, exec_strong) /* a load that may be waiting for another thread */ \
    X(ATOMIC, exec_strong)                                                   \
    X(FENCE, exec_fence) /* `flags` is its ThreadScope */                    \
    X(SLEEP, exec_sleep)                                                     \
    X(CLOCK, exec_clock)                                                     \
    X(ACTIVE_MASK, exec_active_mask)                                         \
    X(BARRIER, exec_barrier)                                                 \
    X(MBARRIER, exec_mbarrier)                                               \
    X(ASYNC_COPY, exec_async_copy)                                           \
    X(ASYNC_COMMIT, exec_async_commit)                                       \
    X(ASYNC_WAIT, exec_async_wait)                                           \
    X(EXTERN, exec_extern)                                                   \
    X(RECURSE, exec_recurse)                                                 \
    X(RETURN, exec_return)                                                   \
    X(LINE, exec_line)                                                       \
    X(TRAP, exec_trap)                                                       \
    X(UNSUPPORTED, exec_unsupported)

#define COLLECTIVE_OPS(X)            \
    X(WARP_SYNC, exec_warp_sync)     \
    X(SHUFFLE, exec_shuffle)         \
    X(VOTE, exec_vote)               \
    X(MATCH, exec_match)             \
    X(REDUCE, exec_reduce)           \
    X(LOAD_MATRIX, exec_load_matrix) \
    X(TRANSPOSE, exec_transpose)     \
    X(MATRIX, exec_matrix)

#define AS_ENUM(id, handler) OP_##id,
typedef enum {
    OP_ALU,
    OP_MOVE,    /* d = a */
    OP_SELECT,  /* d = c ? a : b */
    OP_EXTRACT, /* d = the `flags` Field of a */
    OP_INSERT,  /* d = a, with the `flags` Field from b */
    OP_LOAD,
    OP_STORE,
    OP_JUMP, /* this and the next two end a segment */
    OP_BRANCH,
    OP_EXIT,
    HANDLED_OPS(AS_ENUM) COLLECTIVE_OPS(AS_ENUM) OP_COUNT,
    OP_FIRST_COLLECTIVE = OP_WARP_SYNC,
} Opcode;
#undef AS_ENUM

/* Which unwritten sources make a result unwritten. */
typedef enum {
    SPREAD_ANY,
    SPREAD_AND,  /* unless the other source is a written zero */
    SPREAD_OR,   /* unless the other source is written and all ones */
    SPREAD_BOTH, /* it packs a and b: only if both are */
} Spread;

/* The `flags` of some operations. */
enum { FIELD_SHIFT = 0x1f, FIELD_HALF = 0x20, FIELD_SIGNED = 0x40 };
enum { BRANCH_IN_SOURCE = 1, BRANCH_TAKEN_LEAVES_LOOP = 2, BRANCH_OTHER_LEAVES_LOOP = 4 };
enum { TRAP_DIVISION = 1, TRAP_BAD_CALL };
enum { MODE = 0xf, NEGATED = 0x10, HAS_COUNT = 0x20, TRANSPOSED = 0x40 };
typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX } ShuffleMode;
typedef enum { VOTE_ALL, VOTE_ANY, VOTE_UNIFORM, VOTE_BALLOT } VoteMode;
typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_AND, BARRIER_OR } BarrierMode;
typedef enum {
    ATOMIC_ALU,
    ATOMIC_EXCHANGE,
    ATOMIC_SWAP,
    ATOMIC_UP,
    ATOMIC_DOWN,
    ATOMIC_FLOAT,
    ATOMIC_EXTREME, /* a minimum or a maximum */
} AtomicMode;
typedef enum {
    MBARRIER_INIT,
    MBARRIER_INVALIDATE,
    MBARRIER_ARRIVE,
    MBARRIER_DROP,
    MBARRIER_TEST,
    MBARRIER_TEST_PARITY,
    MBARRIER_COPIES, /* cp.async.mbarrier.arrive: arrives `a` times */
} MbarrierMode;

#define NO_PC UINT32_MAX

typedef struct {
    uint8_t op;             /* an Opcode */
    uint8_t words;          /* of d */
    uint8_t wide;           /* a bit for each source of two words */
    uint8_t spread;         /* a Spread */
    bool is_temporary;      /* no inactive lane needs d, so it may be written without the mask */
    uint8_t mode;           /* of an atomic, whose `flags` are its arithmetic's */
    uint16_t multiply_adds; /* of the segment that this ends */
    uint32_t flags;
    Slot d, a;
    union {
        struct {
            Slot b, c, e; /* a collective's member mask is e */
        };
        struct {
            uint32_t target, other, join; /* where lanes go if a is true, if not, and then meet */
        };
    };
    Slot second;     /* a second destination */
    uint32_t detail; /* which Access, MatrixStep, Call, segment or block barrier */
    uint32_t cost; /* in the budget: of the segment that this ends, or an atomic's for each lane */
    uint32_t line;
    AluFn *run;
    const PtxInstruction *ptx; /* what it was decoded from */
} Instr;

enum { ACCESS_MAX_WORDS = 8 };

typedef enum { STRENGTH_PLAIN, STRENGTH_VOLATILE, STRENGTH_ATOMIC } Strength;

/* The threads that an atomic or a fence concerns. The whole system is one device here. */
typedef enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_COUNT } ThreadScope;

/* What the value that an access reads goes on to do. */
typedef enum {
    USE_BRANCH = 1,
    USE_LOOP_TEST = 2, /* the branch can leave a loop */
    USE_GUESS = 4,     /* a compare-and-swap expects it */
    USE_OTHER = 8,     /* it is stored, is part of an address, or was lost sight of */
} Use;

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_UPDATE } AccessKind;

/* How an instruction touches memory: at the address in a slot, plus an offset. */
typedef struct {
    int64_t offset;
    Slot address;
    Slot length;      /* how many of `size` bytes each lane reads; SLOT_ZERO if it reads them all */
    uint32_t index;   /* among the code's accesses */
    uint32_t pattern; /* accesses through one register share a lane pattern */
    uint32_t line;
    uint32_t batch;   /* of a load that may be from global memory (see batches.c), from 1; or 0 */
    uint8_t kind;     /* an AccessKind */
    uint8_t strength; /* a Strength */
    uint8_t scope;    /* a ThreadScope */
    uint8_t uses;     /* Uses; worked out only where the race check needs them */
    bool acquires, releases;
    bool names_order; /* it says which of those it does, if either; .relaxed does neither */
    bool repeats; /* the latest access of this pattern number had the same register, unchanged */
    bool is_by_lanes;    /* it is anything but a kernel's load or store of whole words */
    bool is_shared;      /* the address is a 32-bit shared one; else it is generic */
    bool is_result_used; /* of an atomic: the kernel uses the old value */
    uint8_t size, element_size, n_words;
    Slot words[ACCESS_MAX_WORDS]; /* what is written, or where what is read goes */
} Access;

typedef struct {
    MatrixOp op;
    const uint16_t *places; /* for each element of each lane, its offset in the dense tile */
    uint32_t access;
    Slot d[MATRIX_MAX_WORDS], a[MATRIX_MAX_WORDS], b[MATRIX_MAX_WORDS], c[MATRIX_MAX_WORDS];
} MatrixStep;

enum { CALL_MAX_ARGUMENTS = 16 };

typedef struct {
    Slot first;
    uint32_t count;
} SlotRange;

/* A call that is not expanded: to the runtime, or back into a function that is running. */
typedef struct {
    const PtxFunction *callee;
    uint32_t n_arguments;
    SlotRange arguments[CALL_MAX_ARGUMENTS], result;
    Slot parameters[CALL_MAX_ARGUMENTS], callee_result; /* the rest is for recursion */
    SlotRange saved;
    Slot return_pc;
} Call;

/* What one line adds to the counters each time a segment runs. */
typedef struct {
    uint32_t segment, line;
    uint32_t instructions, multiply_adds, scalar_multiplies, matrix_multiply_adds, barriers;
    uint32_t shuffles;
    uint32_t local_bytes,
        local_load_bytes; /* for each lane, at fixed places, which need no Access */
} Tally;

/* One expansion of a function, in code that keeps its variables. An OP_LINE's `detail` names one.
 */
typedef struct {
    const PtxFunction *function;
    const Slot *slots; /* where each of its source variables starts */
    uint32_t depth;    /* 0 for the kernel */
} CodeFrame;

typedef struct {
    GArray *instrs, *accesses, *matrix_steps, *calls, *tallies;
    GArray *constants; /* words; slot -1 is the first */
    GArray *locals;    /* Arrays, by number */
    GArray *shared;    /* Arrays, by number; DYNAMIC_SHARED has no size yet */
    GArray *frames;    /* CodeFrames */
    GPtrArray *owned;
    Slot *parameters;
    uint32_t n_slots, n_segments, n_patterns, n_lines, n_batches;
    uint32_t static_shared;
    uint32_t order_line; /* the first at which the order of threads can change the result; or 0 */
    uint32_t n_barriers; /* that `skips` has bits for */
    uint64_t (
        *skips)[2]; /* by segment: the barriers skipped by going to `target`, and to `other` */
    bool orders_some_threads; /* it has ways to order threads besides barriers of the whole block */
    bool may_move_shared; /* the optimiser may lay out its shared arrays otherwise than -G has */
    bool waits_for_grid;  /* it asks where the grid's barrier is */
    bool waits_on_flag;   /* a loop waits on a volatile or atomic load */
    bool is_debug;        /* it was compiled with -G */
    bool is_too_large;
} Code;

static inline Instr *code_instr(const Code *code, uint32_t pc)
{
    return &g_array_index(code->instrs, Instr, pc);
}

/* The numbers of two shared arrays. Cooperative groups keep their own data in the second. */
enum { DYNAMIC_SHARED = 1, RESERVED_SHARED };

typedef enum {
    CODE_KERNEL,
    CODE_KERNEL_WITH_LINES,
    CODE_KERNEL_WITH_VARIABLES, /* and with its lines */
    CODE_HOST,
    CODE_KIND_COUNT
} CodeKind;

static inline bool code_kind_has_lines(CodeKind kind)
{
    return kind == CODE_KERNEL_WITH_LINES || kind == CODE_KERNEL_WITH_VARIABLES;
}

/* Never fails: what cannot be decoded becomes OP_UNSUPPORTED. */
Code *code_decode(const PtxModule *module, const PtxFunction *entry, CodeKind kind);
void code_free(Code *code);

/* Whether the load at `pc` is what a loop waits on: its value decides when the loop ends, and the
 * loop writes no memory. */
bool code_waits_on_load(const Code *code, uint32_t pc);

/* Unless it is managed, a file-scope variable has two copies, as under nvcc: host code names one,
 * and kernels the other. They take the first array numbers, the device's before the host's. */
uint64_t code_variable_address(const PtxVariable *variable, bool is_for_host);

/* Host code takes another address for a function than device code does, unless it is a kernel. */
uint64_t code_function_address(const PtxFunction *function, bool is_for_host);
