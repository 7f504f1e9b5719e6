/* Parses PTX, the assembly language that NVIDIA's compilers emit, into a syntax tree.
 *
 * The parser resolves every name, and reads the debug information that says which source line and
 * variable each thing came from. It gives no meaning to mnemonics; simt/decode/ does that. Every
 * pointer in the tree lives as long as its module. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PTX_ERROR (ptx_error_quark())
GQuark ptx_error_quark(void);

typedef enum { PTX_REG, PTX_PARAM, PTX_LOCAL, PTX_SHARED, PTX_GLOBAL, PTX_CONST } PtxSpace;

typedef struct PtxVariable PtxVariable;
typedef struct PtxFunction PtxFunction;
typedef struct PtxLocal PtxLocal;
typedef struct PtxType PtxType;

typedef enum {
    PTX_TYPE_UNKNOWN,
    PTX_TYPE_SIGNED,
    PTX_TYPE_UNSIGNED,
    PTX_TYPE_BOOL,
    PTX_TYPE_FLOAT, /* of 2, 4 or 8 bytes */
    PTX_TYPE_BFLOAT,
    PTX_TYPE_POINTER, /* or a reference */
    PTX_TYPE_ARRAY,
    PTX_TYPE_STRUCT, /* or a class or a union */
} PtxTypeKind;

typedef struct {
    const char *name; /* NULL for a base class or an anonymous member */
    const PtxType *type;
    uint32_t offset;
} PtxMember;

/* A type of the source, without its qualifiers. Following its parts always comes to an end. */
struct PtxType {
    PtxTypeKind kind;
    const char *name;       /* as a declaration would spell it: "float *", "float[8][8]" */
    uint32_t size, count;   /* bytes; and its elements or members */
    const PtxType *element; /* of an array or a pointer */
    const PtxMember *members;
};

/* The value of a number of this type, which is in the low bits. */
double ptx_number(const PtxType *type, uint64_t bits);

/* How the source declared an object. Only -G output says; elsewhere all but `name` is 0. */
typedef struct {
    const char *name;      /* "tile", never mangled; NULL if unknown */
    uint32_t element_size; /* of an array's innermost element, or of what a pointer points at */
    uint32_t n_dims, dims[4];
    /* The type that is left when typedefs, arrays and pointers are taken away: "unsigned int",
     * "float4". It is "" for void and for a struct without a name. */
    const char *type_name;
    uint32_t indirections; /* 1 for `float *p`, 2 for `float **p` */
    bool is_const;         /* whether that innermost type is */
    /* Of a struct that a kernel takes by value: its numbers and pointers, with those of the arrays
     * and structs inside it. None if they are too many. */
    const PtxLocal *fields;
    uint32_t n_fields;
    const PtxType *type; /* the whole declared type; or NULL */
} PtxSourceName;

/* NVRTC's DWARF omits the shared arrays that a function declares. A pointer to such an array, named
 * with this before the array's name, lends it the shape. */
#define PTX_SHAPE_PREFIX "__wt_shape_"

/* PTX does not say which variables the source left on the host. After a module's variables, a
 * .pragma whose string is this and then a variable's name says so. */
#define PTX_HOST_PRAGMA "wt_host "

/* One source variable inside a function's __local_depot, or one field of a struct. */
struct PtxLocal {
    PtxSourceName source;
    uint32_t offset, size;
};

/* Eight bytes of an initialiser that hold an address. */
typedef struct {
    uint64_t offset;
    const PtxVariable *variable; /* either this */
    const PtxFunction *function; /* or this */
    int64_t addend;
} PtxRelocation;

/* A declared name. Each register of `%r<9>` that is used is a variable of its own, and so is each
 * declaration of one name in different braces. */
struct PtxVariable {
    const char *name;
    PtxSourceName source;
    PtxSpace space;
    const PtxFunction *owner; /* NULL at module level */
    uint32_t index;           /* in its owner's `variables`, or in the module's */
    uint64_t size;            /* bytes; 0 for `[]`; 1 for a predicate */
    uint32_t align;
    uint32_t offset; /* of a parameter, among its function's packed parameters */
    bool is_predicate, is_extern, is_managed;
    bool holds_variable;    /* it is the register of some PtxHolding */
    bool is_hosts;          /* see PTX_HOST_PRAGMA */
    const uint8_t *initial; /* the first `initial_size` bytes; the rest are zero */
    uint64_t initial_size;
    const PtxRelocation *relocations;
    uint32_t n_relocations;
    uint64_t address;       /* where a native run has put it, which sets this; else 0 */
    const PtxLocal *locals; /* of a depot, by rising offset and not overlapping; -G only */
    uint32_t n_locals;
};

typedef enum {
    PTX_OPERAND_VARIABLE, /* `variable`, plus `value` in `name+4` */
    PTX_OPERAND_SPECIAL,  /* `name`: an undeclared %name such as "%tid.x", or "WARP_SZ" */
    PTX_OPERAND_INTEGER,  /* `value` */
    PTX_OPERAND_FLOAT,    /* `value`: the bits of a 0f literal */
    PTX_OPERAND_DOUBLE,   /* `value`: the bits of a 0d or decimal literal */
    PTX_OPERAND_ADDRESS,  /* [`variable` + `value`]; no variable in [16] */
    PTX_OPERAND_LABEL,    /* `value`: the index of the instruction it marks, up to n_instructions */
    PTX_OPERAND_FUNCTION, /* `function` */
    PTX_OPERAND_LIST,     /* `items` of {a, b}, (a, b), p|q, or the labels of a .branchtargets */
    PTX_OPERAND_NONE,     /* _ or the name of a .callprototype */
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool negated; /* !%p */
    const PtxVariable *variable;
    const PtxFunction *function;
    const char *name;
    int64_t value;
    const struct PtxOperand *items;
    uint32_t n_items;
} PtxOperand;

typedef struct {
    const char *mnemonic;     /* whole: "ld.global.nc.v4.f32" */
    const PtxVariable *guard; /* @%p, or NULL */
    bool guard_negated;
    bool forbids_unrolling; /* a .pragma "nounroll" lies between it and the label before */
    const PtxOperand *operands;
    uint32_t n_operands;
    uint32_t ptx_line;
    /* The innermost line of the learner's file, following `inlined_at` out of other files; a .loc
     * of line 0 keeps the line before. 0 in a function of another file. */
    uint32_t line;
    const char *file; /* the path in the .loc that it is under, whoever's that is; or NULL */
} PtxInstruction;

/* Over some instructions of a function, a source variable is kept in a register or is constant. */
typedef struct {
    uint32_t first, end;
    const PtxVariable *holder; /* NULL for a constant */
    uint64_t constant;
} PtxHolding;

/* A parameter or a local variable that the learner declared, in a function or in one that was
 * inlined into it. It either has a home, or moves from register to register. */
typedef struct {
    const char *name;
    const PtxType *type;
    uint32_t line;
    uint32_t first, end; /* the instructions of its scope */
    uint32_t depth;      /* of that scope; of two variables of one name, the deeper is meant */
    uint32_t inlining;   /* how many inlined calls it lies in */
    bool is_parameter;
    const PtxVariable *passed_in; /* of the function's own parameter; or NULL */
    const PtxVariable *home;      /* local memory or a parameter, where it starts at `offset` */
    uint32_t offset;
    const PtxHolding *holdings;
    uint32_t n_holdings;
} PtxSourceVariable;

struct PtxFunction {
    const char *name;        /* mangled */
    const char *source_name; /* "gemm": no namespace, template arguments or parameters */
    uint32_t index;          /* in the module's `functions` */
    uint32_t line;           /* its first in the learner's file, or 0 */
    bool is_kernel, is_defined;
    const PtxVariable *const *parameters, *const *results;
    uint32_t n_parameters, n_results;
    uint32_t parameter_bytes;            /* when they are packed for a launch */
    const PtxVariable *const *variables; /* all it declares, parameters and results too */
    uint32_t n_variables;
    const PtxInstruction *instructions;
    uint32_t n_instructions;
    uint32_t max_threads;                      /* the product of .maxntid, or 0 */
    uint32_t required_threads[3];              /* .reqntid, or 0 */
    const PtxSourceVariable *source_variables; /* -G only */
    uint32_t n_source_variables;
};

typedef struct {
    const PtxFunction *const *functions; /* a prototype and its definition are one */
    uint32_t n_functions;
    const PtxVariable *const *variables;
    uint32_t n_variables;
    bool is_debug; /* .target ..., debug */
} PtxModule;

/* Parses `text`. `source_file` is the last component of the learner's file name in `.file`. Bad
 * input returns NULL and sets a PTX_ERROR naming line and column. */
PtxModule *ptx_module_parse(const char *text, const char *source_file, GError **error);

/* Where a file's lines start, when those of all the learner's files are numbered through from 1; or
 * 0 if the file is not the learner's. */
typedef uint32_t PtxFirstLine(const char *path, void *data);

/* Parses several texts, NULL-terminated, into one module, as separate compilation links them. */
PtxModule *ptx_module_link(const char *const *texts, PtxFirstLine *first_line, void *data,
                           GError **error);

void ptx_module_free(PtxModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxModule, ptx_module_free)
