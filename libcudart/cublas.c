/* The common calls of cuBLAS, for real numbers. It keeps a matrix column by column. */
#include "libcudart/algebra.h"
#include "libcudart/memory.h"

#define BLAS_STATUSES(X)                                                                \
    X(SUCCESS, 0, "success")                                                            \
    X(NOT_INITIALIZED, 1, "the library was not initialized")                            \
    X(INVALID_VALUE, 7, "an unsupported value or parameter was passed to the function") \
    X(MAPPING_ERROR, 11, "an access to GPU memory space failed")                        \
    X(EXECUTION_FAILED, 13, "the function failed to launch on the GPU")

#define AS_ENUM(name, value, text) BLAS_##name = (value),
typedef enum { BLAS_STATUSES(AS_ENUM) } BlasStatus;

#define BLAS_CALL(name, ...) EXPORT(BlasStatus, name, __VA_ARGS__)

typedef struct {
    void *stream;
    int has_device_scalars, math_mode;
    uint64_t result; /* device memory, for a number on its way to the host; 0 until it is needed */
} BlasHandle;

EXPORT(const char *, cublasGetStatusName, BlasStatus status)
{
#define AS_NAME(name, value, text) status == BLAS_##name ? "CUBLAS_STATUS_" #name:
    return BLAS_STATUSES(AS_NAME) "<unknown>";
}

EXPORT(const char *, cublasGetStatusString, BlasStatus status)
{
#define AS_TEXT(name, value, text) status == BLAS_##name ? (text):
    return BLAS_STATUSES(AS_TEXT) "<unknown>";
}

/* ---- Handles ---- */

static GHashTable *live_handles(void)
{
    static GHashTable *table;
    if (!table)
        table = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    return table;
}

static BlasStatus refuse(Runtime *runtime, BlasStatus status, const char *advice, const char *what)
{
    run_report(runtime_device(runtime), VERDICT_BAD_LAUNCH, SEVERITY_ERROR, call_line(), 0, advice,
               "%s The call does nothing, and returns %s.", what, cublasGetStatusName(status));
    return status;
}

static BlasStatus check_handle(Runtime *runtime, const BlasHandle *handle)
{
    return g_hash_table_contains(live_handles(), handle)
               ? BLAS_SUCCESS
               : refuse(runtime, BLAS_NOT_INITIALIZED, "Make it with cublasCreate first.",
                        "This cuBLAS handle was never created, or has been destroyed.");
}

static BlasStatus leave(BlasStatus status)
{
    call_leave();
    return status;
}

BLAS_CALL(cublasCreate_v2, BlasHandle **handle)
{
    CALL_BEGIN();
    g_hash_table_add(live_handles(), *handle = g_new0(BlasHandle, 1));
    return leave(BLAS_SUCCESS);
}

BLAS_CALL(cublasDestroy_v2, BlasHandle *handle)
{
    Runtime *runtime = CALL_BEGIN();
    const BlasStatus status = check_handle(runtime, handle);
    g_hash_table_remove(live_handles(), handle);
    runtime_synchronise(runtime);
    return leave(status);
}

#define HANDLE_SETTING(setter, getter, Type, member)                  \
    BLAS_CALL(setter, BlasHandle *handle, Type value)                 \
    {                                                                 \
        const BlasStatus status = check_handle(CALL_BEGIN(), handle); \
        if (!status)                                                  \
            handle->member = value;                                   \
        return leave(status);                                         \
    }                                                                 \
    BLAS_CALL(getter, const BlasHandle *handle, Type *value)          \
    {                                                                 \
        const BlasStatus status = check_handle(CALL_BEGIN(), handle); \
        if (!status)                                                  \
            *value = handle->member;                                  \
        return leave(status);                                         \
    }
HANDLE_SETTING(cublasSetStream_v2, cublasGetStream_v2, void *, stream)
HANDLE_SETTING(cublasSetPointerMode_v2, cublasGetPointerMode_v2, int, has_device_scalars)
HANDLE_SETTING(cublasSetMathMode, cublasGetMathMode, int, math_mode)

/* ---- Copies ---- */

static BlasStatus copy(Runtime *runtime, Move move, bool is_async, const void *stream)
{
    return leave(move_submit(runtime, move, is_async, stream) ? BLAS_MAPPING_ERROR : BLAS_SUCCESS);
}

/* `count` runs of `run` elements, which lie `from_step` and `to_step` elements apart. */
static Move move_of_elements(int run, int count, int size, const void *from, int from_step,
                             void *to, int to_step, int kind)
{
    const size_t bytes = (size_t)size;
    if (from_step == run && to_step == run)
        return move_of(to, from, (size_t)run * (size_t)count * bytes, kind);
    return move_of_rows(to, (size_t)to_step * bytes, from, (size_t)from_step * bytes,
                        (size_t)run * bytes, (size_t)count, kind);
}

#define COPY_CALLS(name, run, kind, ...)                                                           \
    BLAS_CALL(name, __VA_ARGS__, int size, const void *from, int from_step, void *to, int to_step) \
    {                                                                                              \
        return copy(CALL_BEGIN(),                                                                  \
                    move_of_elements(run, count, size, from, from_step, to, to_step, kind), false, \
                    NULL);                                                                         \
    }                                                                                              \
    BLAS_CALL(name##Async, __VA_ARGS__, int size, const void *from, int from_step, void *to,       \
              int to_step, void *stream)                                                           \
    {                                                                                              \
        return copy(CALL_BEGIN(),                                                                  \
                    move_of_elements(run, count, size, from, from_step, to, to_step, kind), true,  \
                    stream);                                                                       \
    }
COPY_CALLS(cublasSetVector, 1, COPY_TO_DEVICE, int count)
COPY_CALLS(cublasGetVector, 1, COPY_TO_HOST, int count)
COPY_CALLS(cublasSetMatrix, rows, COPY_TO_DEVICE, int rows, int count)
COPY_CALLS(cublasGetMatrix, rows, COPY_TO_HOST, int rows, int count)

/* ---- Arithmetic ---- */

/* A call that is being put together. */
typedef struct {
    Runtime *runtime;
    BlasHandle *handle;
    ElementType type; /* unless an operand says otherwise */
    Algebra algebra;
    BlasStatus status;
} BlasRequest;

static BlasRequest *begin(BlasRequest *call, Runtime *runtime, BlasHandle *handle, const char *name,
                          ElementType type)
{
    enum { TF32_MATH = 3 };
    memset(call, 0, sizeof *call); /* its padding too, since the runtime compares it as bytes */
    call->runtime = runtime;
    call->handle = handle;
    call->type = type;
    call->status = check_handle(runtime, handle);
    call->algebra.name = name;
    call->algebra.batches = 1;
    call->algebra.alpha.value = 1;
    call->algebra.may_use_tf32 = !call->status && handle->math_mode == TF32_MATH;
    return call;
}

#define BEGIN(name, type) begin(&(BlasRequest){ 0 }, CALL_BEGIN(), handle, name, type)

static void set_factor(const BlasRequest *call, Factor *factor, const void *pointer)
{
    if (call->status)
        return;
    factor->type = call->type;
    factor->address = call->handle->has_device_scalars ? address_of(pointer) : 0;
    factor->value = factor->address ? 0 : element_get(call->type, pointer, 0);
}

static void set_view(const BlasRequest *call, MatrixView *view, const char *name, const void *start,
                     const int64_t sides[4])
{
    view->name = name;
    view->address = address_of(start);
    view->type = call->type;
    view->rows = sides[0];
    view->columns = sides[1];
    view->row_step = sides[2];
    view->column_step = sides[3];
}

/* `rows` and `columns` are as it is used, after any transposing. */
static void set_matrix(BlasRequest *call, MatrixView *view, const char *name, const void *start,
                       int is_transposed, int rows, int columns, int leading)
{
    const int stored_rows = is_transposed ? columns : rows;
    if (!call->status && (rows < 0 || columns < 0 || leading < MAX(stored_rows, 1))) {
        g_autofree char *what = g_strdup_printf("%s is told that %s has %d rows and %d columns in "
                                                "memory, with columns %d elements apart.",
                                                call->algebra.name, name, stored_rows,
                                                is_transposed ? rows : columns, leading);
        call->status =
            refuse(call->runtime, BLAS_INVALID_VALUE,
                   "cuBLAS keeps a matrix column by column, so its leading dimension must be at "
                   "least its number of rows. For row-major matrices, ask for B times A.",
                   what);
    }
    set_view(call, view, name, start,
             (const int64_t[]){ rows, columns, is_transposed ? leading : 1,
                                is_transposed ? 1 : leading });
}

static void set_vector(const BlasRequest *call, MatrixView *view, const char *name,
                       const void *start, int count, int step, bool is_row)
{
    if (step <= 0 && count > 1)
        call_refuse("cuBLAS vectors whose increment is not positive");
    count = MAX(count, 0);
    set_view(call, view, name, start,
             (const int64_t[]){ is_row ? 1 : count, is_row ? count : 1, step, step });
}

static BlasStatus submit(BlasRequest *call, AlgebraKind kind)
{
    call->algebra.kind = kind;
    if (!call->status &&
        work_submit(call->runtime, address_of(call->handle->stream),
                    (StreamJob){ algebra_run, &call->algebra, sizeof call->algebra }))
        call->status = BLAS_EXECUTION_FAILED;
    return call->status;
}

/* For a call whose result is one number, which the host waits for unless it goes to the device. */
static BlasStatus submit_reduction(BlasRequest *call, AlgebraKind kind, void *result)
{
    BlasHandle *handle = call->handle;
    if (call->status)
        return call->status;
    if (!handle->result)
        runtime_allocate(call->runtime, WT_MEMORY_DEVICE, sizeof(double), 0, NULL, &handle->result);
    set_vector(call, &call->algebra.c, "result",
               handle->has_device_scalars ? result : pointer_to(handle->result), 1, 1, false);
    call->algebra.c.type = kind >= ALGEBRA_LARGEST ? ELEMENT_INT : call->type;
    if (submit(call, kind) || handle->has_device_scalars)
        return call->status;
    const Move move = move_of(result, pointer_to(handle->result),
                              element_size(call->algebra.c.type), COPY_TO_HOST);
    return move_submit(call->runtime, move, false, handle->stream) ? BLAS_EXECUTION_FAILED
                                                                   : BLAS_SUCCESS;
}

typedef struct {
    int is_a_transposed, is_b_transposed, m, n, k;
    const void *alpha, *a;
    int lda;
    const void *b;
    int ldb;
    const void *beta, *c;
    int ldc;
} GemmArguments;

#define GEMM_START                                                                     \
    BlasHandle *handle, int is_a_transposed, int is_b_transposed, int m, int n, int k, \
        const void *alpha
#define GEMM_ARGUMENTS                                                                            \
    (&(GemmArguments){ is_a_transposed, is_b_transposed, m, n, k, alpha, a, lda, b, ldb, beta, c, \
                       ldc })

static BlasRequest *set_gemm(BlasRequest *call, const GemmArguments *given)
{
    Algebra *algebra = &call->algebra;
    set_matrix(call, &algebra->a, "A", given->a, given->is_a_transposed, given->m, given->k,
               given->lda);
    set_matrix(call, &algebra->b, "B", given->b, given->is_b_transposed, given->k, given->n,
               given->ldb);
    set_matrix(call, &algebra->c, "C", given->c, false, given->m, given->n, given->ldc);
    set_factor(call, &algebra->alpha, given->alpha);
    set_factor(call, &algebra->beta, given->beta);
    return call;
}

static BlasRequest *set_batches(BlasRequest *call, int count, int64_t a_step, int64_t b_step,
                                int64_t c_step)
{
    call->algebra.batches = count;
    call->algebra.a.batch_step = a_step;
    call->algebra.b.batch_step = b_step;
    call->algebra.c.batch_step = c_step;
    return call;
}

#define GEMM_CALLS(gemm, letter, type)                                                            \
    BLAS_CALL(gemm, GEMM_START, const void *a, int lda, const void *b, int ldb, const void *beta, \
              void *c, int ldc)                                                                   \
    {                                                                                             \
        return leave(submit(set_gemm(BEGIN("cublas" #letter "gemm", type), GEMM_ARGUMENTS),       \
                            ALGEBRA_PRODUCT));                                                    \
    }                                                                                             \
    BLAS_CALL(cublas##letter##gemmStridedBatched, GEMM_START, const void *a, int lda,             \
              int64_t a_step, const void *b, int ldb, int64_t b_step, const void *beta, void *c,  \
              int ldc, int64_t c_step, int count)                                                 \
    {                                                                                             \
        BlasRequest *call =                                                                       \
            set_gemm(BEGIN("cublas" #letter "gemmStridedBatched", type), GEMM_ARGUMENTS);         \
        return leave(submit(set_batches(call, count, a_step, b_step, c_step), ALGEBRA_PRODUCT));  \
    }
GEMM_CALLS(cublasSgemm_v2, S, ELEMENT_FLOAT)
GEMM_CALLS(cublasDgemm_v2, D, ELEMENT_DOUBLE)
GEMM_CALLS(cublasHgemm, H, ELEMENT_HALF)

/* From a cudaDataType. */
static ElementType type_of_data(int type)
{
    enum { REAL_32 = 0, REAL_64 = 1, REAL_16 = 2, REAL_BF16 = 14 };
    if (type != REAL_32 && type != REAL_64 && type != REAL_16 && type != REAL_BF16)
        call_refuse("cublasGemmEx for integers, complex numbers or 8-bit floats");
    return type == REAL_32   ? ELEMENT_FLOAT
           : type == REAL_64 ? ELEMENT_DOUBLE
           : type == REAL_16 ? ELEMENT_HALF
                             : ELEMENT_BF16;
}

/* A cublasComputeType_t gives the type of alpha and beta. The kinds of 32 bits from FAST on let
 * floats be rounded for the tensor cores. */
static BlasRequest *set_gemm_ex(BlasRequest *call, const GemmArguments *given, const int types[3],
                                int compute)
{
    enum { COMPUTE_16 = 64, COMPUTE_64 = 70, COMPUTE_32_FAST = 74 };
    call->type = compute / 2 == COMPUTE_16 / 2   ? ELEMENT_HALF
                 : compute / 2 == COMPUTE_64 / 2 ? ELEMENT_DOUBLE
                                                 : ELEMENT_FLOAT;
    set_gemm(call, given);
    call->algebra.a.type = type_of_data(types[0]);
    call->algebra.b.type = type_of_data(types[1]);
    call->algebra.c.type = type_of_data(types[2]);
    call->algebra.may_use_tf32 |= compute >= COMPUTE_32_FAST;
    return call;
}

BLAS_CALL(cublasGemmEx, GEMM_START, const void *a, int a_type, int lda, const void *b, int b_type,
          int ldb, const void *beta, void *c, int c_type, int ldc, int compute)
{
    const int types[] = { a_type, b_type, c_type };
    return leave(
        submit(set_gemm_ex(BEGIN("cublasGemmEx", ELEMENT_FLOAT), GEMM_ARGUMENTS, types, compute),
               ALGEBRA_PRODUCT));
}

BLAS_CALL(cublasGemmStridedBatchedEx, GEMM_START, const void *a, int a_type, int lda,
          int64_t a_step, const void *b, int b_type, int ldb, int64_t b_step, const void *beta,
          void *c, int c_type, int ldc, int64_t c_step, int count, int compute)
{
    const int types[] = { a_type, b_type, c_type };
    BlasRequest *call = set_gemm_ex(BEGIN("cublasGemmStridedBatchedEx", ELEMENT_FLOAT),
                                    GEMM_ARGUMENTS, types, compute);
    return leave(submit(set_batches(call, count, a_step, b_step, c_step), ALGEBRA_PRODUCT));
}

/* A vector as cuBLAS is given it. */
typedef struct {
    const void *start;
    int step;
} Strided;

static BlasStatus gemv(BlasRequest *call, int is_transposed, int m, int n, const void *alpha,
                       Strided a, Strided x, const void *beta, Strided y)
{
    const int rows = is_transposed ? n : m, columns = is_transposed ? m : n;
    set_matrix(call, &call->algebra.a, "A", a.start, is_transposed, rows, columns, a.step);
    set_vector(call, &call->algebra.b, "x", x.start, columns, x.step, false);
    set_vector(call, &call->algebra.c, "y", y.start, rows, y.step, false);
    set_factor(call, &call->algebra.alpha, alpha);
    set_factor(call, &call->algebra.beta, beta);
    return submit(call, ALGEBRA_PRODUCT);
}

static BlasStatus ger(BlasRequest *call, int m, int n, const void *alpha, Strided x, Strided y,
                      Strided a)
{
    set_vector(call, &call->algebra.a, "x", x.start, m, x.step, false);
    set_vector(call, &call->algebra.b, "y", y.start, n, y.step, true);
    set_matrix(call, &call->algebra.c, "A", a.start, false, m, n, a.step);
    set_factor(call, &call->algebra.alpha, alpha);
    call->algebra.beta.value = 1;
    return submit(call, ALGEBRA_PRODUCT);
}

static BlasStatus geam(BlasRequest *call, const GemmArguments *given)
{
    set_factor(call, &call->algebra.alpha, given->alpha);
    set_factor(call, &call->algebra.beta, given->beta);
    set_matrix(call, &call->algebra.a, "A", given->a, given->is_a_transposed, given->m, given->n,
               given->lda);
    set_matrix(call, &call->algebra.b, "B", given->b, given->is_b_transposed, given->m, given->n,
               given->ldb);
    set_matrix(call, &call->algebra.c, "C", given->c, false, given->m, given->n, given->ldc);
    return submit(call, ALGEBRA_SUM);
}

/* y = alpha x + beta y, where alpha is 1 if it is NULL. */
static BlasStatus scale_and_add(BlasRequest *call, int n, const void *alpha, Strided x, double beta,
                                Strided y)
{
    set_vector(call, &call->algebra.a, "x", x.start, n, x.step, false);
    set_vector(call, &call->algebra.b, "y", y.start, n, y.step, false);
    set_vector(call, &call->algebra.c, "y", y.start, n, y.step, false);
    if (alpha)
        set_factor(call, &call->algebra.alpha, alpha);
    call->algebra.beta.value = beta;
    return submit(call, ALGEBRA_SUM);
}

static BlasStatus dot(BlasRequest *call, int n, Strided x, Strided y, void *result)
{
    set_vector(call, &call->algebra.a, "x", x.start, n, x.step, true);
    set_vector(call, &call->algebra.b, "y", y.start, n, y.step, false);
    return submit_reduction(call, ALGEBRA_PRODUCT, result);
}

static BlasStatus reduce(BlasRequest *call, AlgebraKind kind, int n, Strided x, void *result)
{
    set_vector(call, &call->algebra.a, "x", x.start, n, x.step, false);
    return submit_reduction(call, kind, result);
}

#define VECTOR(name) const void *name, int name##_step
#define STRIDED(name) ((Strided){ name, name##_step })

#define REAL_CALL(name, type, work, ...)                          \
    BLAS_CALL(cublas##name##_v2, BlasHandle *handle, __VA_ARGS__) \
    {                                                             \
        BlasRequest *call = BEGIN("cublas" #name, type);          \
        return leave(work);                                       \
    }

/* L and l are the letter that stands for the type in a call's name. */
#define REAL_CALLS(L, l, type)                                                                    \
    REAL_CALL(L##gemv, type,                                                                      \
              gemv(call, is_transposed, m, n, alpha, STRIDED(a), STRIDED(x), beta, STRIDED(y)),   \
              int is_transposed, int m, int n, const void *alpha, VECTOR(a), VECTOR(x),           \
              const void *beta, VECTOR(y))                                                        \
    REAL_CALL(L##ger, type, ger(call, m, n, alpha, STRIDED(x), STRIDED(y), STRIDED(a)), int m,    \
              int n, const void *alpha, VECTOR(x), VECTOR(y), VECTOR(a))                          \
    REAL_CALL(L##axpy, type, scale_and_add(call, n, alpha, STRIDED(x), 1, STRIDED(y)), int n,     \
              const void *alpha, VECTOR(x), VECTOR(y))                                            \
    REAL_CALL(L##scal, type, scale_and_add(call, n, alpha, STRIDED(x), 0, STRIDED(x)), int n,     \
              const void *alpha, VECTOR(x))                                                       \
    REAL_CALL(L##copy, type, scale_and_add(call, n, NULL, STRIDED(x), 0, STRIDED(y)), int n,      \
              VECTOR(x), VECTOR(y))                                                               \
    REAL_CALL(L##dot, type, dot(call, n, STRIDED(x), STRIDED(y), result), int n, VECTOR(x),       \
              VECTOR(y), void *result)                                                            \
    REAL_CALL(L##nrm2, type, reduce(call, ALGEBRA_NORM, n, STRIDED(x), result), int n, VECTOR(x), \
              void *result)                                                                       \
    REAL_CALL(L##asum, type, reduce(call, ALGEBRA_ABS_SUM, n, STRIDED(x), result), int n,         \
              VECTOR(x), void *result)                                                            \
    REAL_CALL(I##l##amax, type, reduce(call, ALGEBRA_LARGEST, n, STRIDED(x), result), int n,      \
              VECTOR(x), void *result)                                                            \
    REAL_CALL(I##l##amin, type, reduce(call, ALGEBRA_SMALLEST, n, STRIDED(x), result), int n,     \
              VECTOR(x), void *result)                                                            \
    BLAS_CALL(cublas##L##geam, BlasHandle *handle, int is_a_transposed, int is_b_transposed,      \
              int m, int n, const void *alpha, const void *a, int lda, const void *beta,          \
              const void *b, int ldb, void *c, int ldc)                                           \
    {                                                                                             \
        const int k = 0;                                                                          \
        return leave(geam(BEGIN("cublas" #L "geam", type), GEMM_ARGUMENTS));                      \
    }
REAL_CALLS(S, s, ELEMENT_FLOAT)
REAL_CALLS(D, d, ELEMENT_DOUBLE)
