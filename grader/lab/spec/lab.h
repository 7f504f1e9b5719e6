/* A lab's definition: the signature, shapes, reference and goals. docs/writing-labs.md has the
 * JSON. A Lab never changes once parsed, so threads may share it. */
#pragma once

#include "base/field.h"
#include "grader/lab/spec/credit.h"
#include "grader/lab/spec/element.h"
#include "runtime/runtime.h"

#define LAB_MAX_DIMENSIONS 8
#define LAB_MAX_PARAMETERS 16

/* The sizes of one problem, in the order of the lab's dimensions: M, N, K. */
typedef struct {
    uint32_t n_sizes, sizes[LAB_MAX_DIMENSIONS];
    uint32_t listed; /* the number, from 1, of the lab's case whose inputs it takes; or 0 */
} Shape;

typedef enum { ROLE_SCALAR, ROLE_INPUT, ROLE_OUTPUT, ROLE_INOUT } ParameterRole;

/* One parameter of `solve`. Expressions are over the lab's dimensions. */
typedef struct {
    const char *name;
    ElementType type;
    ParameterRole role;
    const char *rows, *columns; /* of a buffer; `rows` is NULL for a vector */
    const char *value;          /* of a scalar */
    double low, high;           /* the range of an input's random contents */
    uint32_t width;             /* 3 for a uchar3, which is held as three bytes; otherwise 1 */
    RuntimeMemory memory;
    bool allows_races;
    const char *generator, *checker; /* functions in the reference's file; or NULL */

    /* How an output is compared. */
    const char *length; /* the output that says how many of its elements count; or NULL */
    bool is_unordered;
    double within; /* an absolute error that is allowed as well */
} LabParameter;

/* Inputs that the author has written out. */
typedef struct {
    const char *name;
    Shape shape;
    const GArray *inputs[LAB_MAX_PARAMETERS]; /* of double; NULL for one that is drawn as usual */
} ListedCase;

/* Advice on a missed goal, which is given only if the expression `when` holds for the kernel. */
typedef struct {
    const char *when, *advice;
} GoalCause;

/* A goal is met when `measure`, an expression over the counters, lies in [at_least, at_most]. */
typedef struct {
    const char *text, *measure, *advice; /* `advice` may be NULL */
    double at_least, at_most;            /* infinite when not given */
    const GoalCause *causes;             /* the first that holds takes the place of `advice` */
    uint32_t n_causes;
    bool is_percentage;
} LabGoal;

typedef struct Reference Reference;
typedef struct LabCode LabCode;

/* Shapes to draw from: each size is one of low, low + step, ... up to high. */
typedef struct {
    Shape low, high, step;
} ShapeRange;

typedef struct Lab {
    const char *id;
    const cJSON *json;      /* with `course_dir`, what lab_parse needs to make this lab again */
    const char *course_dir; /* NULL for the built-in lab */
    double points;
    double right_share; /* of the points, for a right result that misses a goal */
    Credit credit;

    char **dimensions; /* NULL-terminated */
    LabParameter parameters[LAB_MAX_PARAMETERS];
    uint32_t n_parameters;
    const char *flops; /* expression */
    const char
        *budget; /* expression: the warp instructions that optimised code may take on a shape */

    const Reference *reference;                    /* built in; or NULL, and then: */
    const char *reference_path, *reference_source; /* a CUDA file with the same `solve` */
    double tolerance;                              /* scales the error bound; 1 is right for fp32 */
    LabCode *code; /* its generators and checkers (problem/code.h); NULL if it has none */

    const char *supplied; /* its headers and launcher, to follow a gathered text; or "" */
    bool has_launcher;    /* it supplies `solve` */
    bool is_puzzle;       /* then it has a listed case, which the tutor draws */
    uint32_t n_cases;     /* their shapes are among the small or the large ones */
    const ListedCase *cases;

    GArray *small_shapes;   /* of Shape, smallest first; run under -G */
    GArray *large_shapes;   /* run on optimised code */
    GArray *grading_shapes; /* of ShapeRange; a grader's seed draws one shape from each */
    GArray *gpu_shapes;     /* for a real GPU; the first is the one to time */
    GArray *hidden_shapes;  /* of ShapeRange; goals are also measured on a shape from one of them */
    bool needs_gpu_shapes;  /* a file must be right at those to pass */
    Shape goal_shape;
    LabGoal *goals;
    uint32_t n_goals;

    uint32_t architecture; /* the oldest that can run it: 70 for sm_70 */
    const char *device;    /* whose launch limits apply: "a100" */

    const char *starter_path, *starter;   /* the file and its text; NULL if there is none */
    const char *solution_path, *solution; /* NULL too in a students' copy that leaves it out */
    Verdict starter_verdict;

    JsonReader reader; /* private: owns all of the above */
} Lab;

/* Reads an item's "lab" object and the files it names under `course_dir`. `points` is what the
 * kernel is worth. An error names the field: "lab.goals[1].measure: ...". */
Lab *lab_parse(const char *id, double points, const cJSON *json, const char *course_dir,
               GError **error);

/* The built-in `gemm`, which asks only for a right result and is worth 1 point. */
Lab *lab_new_gemm(void);

void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* `extern "C" void solve(const float *A, ...)`; the caller frees it. */
char *lab_signature(const Lab *lab);

/* A learner's gathered text followed by the files that the lab supplies, unless it has them
 * already. The caller frees it. */
char *lab_complete_source(const Lab *lab, const char *source);

/* The index of the parameter with this name, or -1. */
int lab_find_parameter(const Lab *lab, const char *name);

/* The bytes of a scalar, or of one element of a buffer: 3 for a uchar3. */
uint32_t lab_parameter_size(const LabParameter *parameter);

/* "const float *A"; the caller frees it. */
char *lab_parameter_declaration(const LabParameter *parameter);

/* The listed case that a shape stands for, or NULL. */
const ListedCase *lab_listed_case(const Lab *lab, const Shape *shape);

/* Whether the reference is the built-in C = A*B, with parameters A, B, C, M, N, K. */
bool lab_is_gemm(const Lab *lab);

/* Reads "128x64x32"; one number stands for every dimension. "5#2" is the second listed case. */
gboolean lab_parse_shape(const Lab *lab, const char *text, Shape *shape, GError **error);

/* "128x64x32"; the caller frees it. */
char *shape_text(const Shape *shape);

/* "M=128, N=64, K=32"; the caller frees it. */
char *lab_shape_words(const Lab *lab, const Shape *shape);

/* One of the lab's own expressions, such as lab->flops, at a shape. NaN if it has no value. */
double lab_evaluate(const Lab *lab, const char *expression, const Shape *shape);
