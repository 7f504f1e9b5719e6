#include "libcudart/algebra.h"

#include "base/parallel.h"
#include "grader/lab/problem/reference.h"
#include "simt/isa.h"
#include "timing/chip.h"

#include <math.h>

enum { PANEL_DEPTH = 128, WORTH_THREADS = 1 << 22 /* multiply-adds */ };

/* The share of a pipe's peak that cuBLAS reaches on an H100 with large matrices. */
#define REACHED_SHARE 0.77

static double element_at(const MatrixView *view, const uint8_t *bytes, int64_t row, int64_t column)
{
    return element_get(view->type, bytes,
                       (size_t)(row * view->row_step + column * view->column_step));
}

static void set_element(const MatrixView *view, uint8_t *bytes, int64_t row, int64_t column,
                        double value)
{
    element_set(view->type, bytes, (size_t)(row * view->row_step + column * view->column_step),
                value);
}

/* ---- Products ---- */

typedef struct {
    const Algebra *algebra;
    const double *rows; /* of a */
    const uint8_t *b;
    uint8_t *c;
} ProductWork;

/* Works out PANEL_WIDTH columns of c. */
static gboolean multiply_panel(guint index, G_GNUC_UNUSED guint thread, gpointer data,
                               G_GNUC_UNUSED GError **error)
{
    static PanelProduct *const products[] = { ISA_EACH(panel_product) };
    PanelProduct *product = products[isa_best()];
    const ProductWork *work = data;
    const Algebra *algebra = work->algebra;
    const int64_t n_rows = algebra->c.rows, depth = algebra->a.columns;
    const int64_t left = (int64_t)index * PANEL_WIDTH,
                  width = MIN(algebra->c.columns - left, PANEL_WIDTH);
    g_autofree double *sums = g_new0(double, n_rows *PANEL_WIDTH);
    g_autofree double *panel = g_new0(double, PANEL_DEPTH *PANEL_WIDTH);
    for (int64_t top = 0; top < depth; top += PANEL_DEPTH) {
        const int64_t height = MIN(depth - top, PANEL_DEPTH);
        for (int64_t j = 0; j < width; j++)
            for (int64_t k = 0; k < height; k++)
                panel[k * PANEL_WIDTH + j] = element_at(&algebra->b, work->b, top + k, left + j);
        for (int64_t row = 0; row < n_rows; row++) {
            double part[PANEL_WIDTH], magnitudes[PANEL_WIDTH];
            product(work->rows + row * depth + top, panel, (size_t)height, part, magnitudes);
            for (int j = 0; j < PANEL_WIDTH; j++)
                sums[row * PANEL_WIDTH + j] += part[j];
        }
    }
    const double alpha = algebra->alpha.value, beta = algebra->beta.value;
    for (int64_t j = 0; j < width; j++)
        for (int64_t row = 0; row < n_rows; row++)
            set_element(
                &algebra->c, work->c, row, left + j,
                alpha * sums[row * PANEL_WIDTH + j] +
                    (beta != 0 ? beta * element_at(&algebra->c, work->c, row, left + j) : 0));
    return TRUE;
}

static void multiply(const Algebra *algebra, uint8_t *const *bytes)
{
    const MatrixView *a = &algebra->a;
    g_autofree double *rows = g_new(double, a->rows * a->columns + 1);
    for (int64_t row = 0; row < a->rows; row++)
        for (int64_t k = 0; k < a->columns; k++)
            rows[row * a->columns + k] = element_at(a, bytes[0], row, k);
    ProductWork work = { algebra, rows, bytes[1], bytes[2] };
    const bool is_large = a->rows * a->columns * algebra->c.columns > WORTH_THREADS;
    parallel_for((guint)((algebra->c.columns + PANEL_WIDTH - 1) / PANEL_WIDTH),
                 is_large ? g_get_num_processors() : 1, multiply_panel, &work, NULL);
}

/* ---- The rest ---- */

static void add(const Algebra *algebra, uint8_t *const *bytes)
{
    for (int64_t column = 0; column < algebra->c.columns; column++)
        for (int64_t row = 0; row < algebra->c.rows; row++)
            set_element(
                &algebra->c, bytes[2], row, column,
                (bytes[0] ? algebra->alpha.value * element_at(&algebra->a, bytes[0], row, column)
                          : 0) +
                    (bytes[1] ? algebra->beta.value * element_at(&algebra->b, bytes[1], row, column)
                              : 0));
}

static double reduce(const Algebra *algebra, const uint8_t *bytes)
{
    double sum = 0, best = 0;
    int64_t place = 0;
    for (int64_t i = 0; i < algebra->a.rows; i++) {
        const double size = fabs(element_at(&algebra->a, bytes, i, 0));
        sum += algebra->kind == ALGEBRA_NORM ? size * size : size;
        if (i == 0 || (algebra->kind == ALGEBRA_LARGEST ? size > best : size < best)) {
            best = size;
            place = i + 1;
        }
    }
    return algebra->kind == ALGEBRA_NORM      ? sqrt(sum)
           : algebra->kind == ALGEBRA_ABS_SUM ? sum
                                              : (double)place;
}

static void compute(uint8_t *const *bytes, const void *settings)
{
    const Algebra *algebra = settings;
    if (!bytes[2])
        return;
    if (algebra->kind == ALGEBRA_PRODUCT)
        multiply(algebra, bytes);
    else if (algebra->kind == ALGEBRA_SUM)
        add(algebra, bytes);
    else
        element_set(algebra->c.type, bytes[2], 0, reduce(algebra, bytes[0]));
}

/* ---- As the runtime sees it ---- */

static LibraryOperand operand_of(const MatrixView *view, bool reads, bool writes)
{
    const uint64_t size = element_size(view->type);
    const bool is_by_columns = view->row_step == 1 && view->rows > 1;
    const bool is_by_rows = !is_by_columns && view->column_step == 1 && view->columns > 1;
    const int64_t run = is_by_columns ? view->rows : is_by_rows ? view->columns : 1;
    const int64_t step =
        is_by_columns || (!is_by_rows && view->rows == 1) ? view->column_step : view->row_step;
    return (LibraryOperand){ reads || writes ? view->name : NULL,
                             view->address,
                             (uint64_t)run * size,
                             (uint64_t)(view->rows * view->columns / run),
                             (uint64_t)step * size,
                             reads,
                             writes };
}

static void choose_pipe(const Algebra *algebra, LibraryWork *work)
{
    const Device *device = process_device();
    const ElementType type = algebra->a.type;
    const bool has_tensor_work =
        algebra->kind == ALGEBRA_PRODUCT && device->fp16_flops > 0 &&
        (element_size(type) == 2 ||
         (type == ELEMENT_FLOAT && algebra->may_use_tf32 && device->arch >= 80));
    Chip chip;
    chip_init(&chip, device, NULL);
    work->pipe = has_tensor_work          ? TIMING_TENSOR
                 : type == ELEMENT_DOUBLE ? TIMING_FP64
                                          : TIMING_FP32;
    work->flops_a_second =
        REACHED_SHARE * (has_tensor_work          ? device->fp16_flops * 2 / element_size(type)
                         : type == ELEMENT_DOUBLE ? device->fp32_flops * chip.interval[PIPE_FP32] /
                                                        chip.interval[PIPE_FP64]
                                                  : device->fp32_flops);
}

/* False, with the run stopped, if it lies in no memory of the device's. */
static bool settle(Runtime *runtime, Factor *factor)
{
    if (!factor->address)
        return true;
    SimtRun *run = runtime_device(runtime);
    const Array *array =
        simt_memory_reach(run, factor->address, element_size(factor->type), "reads");
    if (array && array->space == SPACE_HOST)
        run_stop(run, VERDICT_OUT_OF_BOUNDS, run->host_line, NULL,
                 "With CUBLAS_POINTER_MODE_DEVICE, alpha and beta must be in device memory.");
    else if (array)
        factor->value = element_get(factor->type, array->data + (factor->address - array->base), 0);
    return simt_run_finished(run);
}

static void move_to_next_batch(MatrixView *view)
{
    view->address += (uint64_t)(view->batch_step * element_size(view->type));
}

CudaError algebra_run(Runtime *runtime, uint64_t stream, const void *data)
{
    Algebra algebra;
    memcpy(&algebra, data, sizeof algebra);
    if (!settle(runtime, &algebra.alpha) || !settle(runtime, &algebra.beta))
        return CUDA_ILLEGAL_ADDRESS;
    const bool is_product = algebra.kind == ALGEBRA_PRODUCT, is_sum = algebra.kind == ALGEBRA_SUM;
    LibraryWork work = { .name = algebra.name,
                         .stream = stream,
                         .compute = compute,
                         .settings = &algebra,
                         .settings_size = sizeof algebra,
                         .flops = 2.0 * (double)(algebra.a.rows * algebra.a.columns) *
                                  (is_product ? (double)algebra.c.columns : 1) };
    choose_pipe(&algebra, &work);
    CudaError error = CUDA_SUCCESS;
    for (int64_t batch = 0; batch < algebra.batches && !error; batch++) {
        work.operands[0] = operand_of(&algebra.a, !is_sum || algebra.alpha.value != 0, false);
        work.operands[1] =
            operand_of(&algebra.b, is_product || (is_sum && algebra.beta.value != 0), false);
        work.operands[2] = operand_of(&algebra.c, is_product && algebra.beta.value != 0, true);
        work.continues = batch > 0;
        error = runtime_library_call(runtime, &work);
        move_to_next_batch(&algebra.a);
        move_to_next_batch(&algebra.b);
        move_to_next_batch(&algebra.c);
    }
    return error;
}
