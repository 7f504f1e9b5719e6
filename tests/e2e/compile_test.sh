# Learners' whole files, through the compiler's headers to a verdict.

test_a_launcher_that_leans_on_the_runtime_passes() {
    exits 0 warptutor run "$ROOT/tests/cases/compile/busy_launcher.cu" --shape 5x70x9
    contains out "sm_80 -5"
    contains out "1000 ms"
}

test_a_file_saved_on_windows_keeps_its_line_numbers() {
    { printf '\xef\xbb\xbf' && sed 's/sum += A/sum += Z/; s/$/\r/' \
        "$ROOT/tests/cases/compile/busy_launcher.cu"; } >mine.cu
    exits 1 warptutor run mine.cu --json
    equal "$(jq -c '[.verdict, .findings[0].line]' out)" '["compile_error",25]'
}

test_an_include_of_a_private_file_leaks_nothing() {
    echo "secret words" >private.h
    printf '#include "%s"\n' "$PWD/private.h" >mine.cu
    exits 1 warptutor run mine.cu
    lacks out secret
}

test_without_a_compiler_it_says_how_to_fetch_one() {
    WARPTUTOR_CUDA=$PWD exits 3 warptutor run "$ROOT/tests/cases/gemm/right/naive.cu"
    contains err warptutor-fetch-cuda
}

test_a_fault_in_an_own_header_names_its_file_and_line() {
    mkdir work && cp -r "$ROOT"/tests/cases/faults/compiler/{own_headers.cu,parts} work
    sed -i 's/i < n/i <= n/' work/parts/add.cu
    exits 1 warptutor run work/own_headers.cu --lab vector-add
    contains out 'work/parts/add.cu:6: out_of_bounds'
    contains out '6 | c[i] = a[i] + b[i];'
    exits 1 warptutor run work/own_headers.cu --lab vector-add --json
    equal "$(jq -c '.findings[0] | [.file, .line]' out)" '["parts/add.cu",6]'
    exits 1 warptutor trace work/own_headers.cu --lab vector-add --shape 31
    grep -qx 'parts/add.cu:' out || fail "the table does not name the header"

    sed -i 's/THREADS - 1/THREAD - 1/' work/parts/sizes.h
    exits 1 warptutor run work/own_headers.cu --lab vector-add --json
    equal "$(jq -c '[.verdict, .findings[0].file, .findings[0].line]' out)" '["compile_error","parts/sizes.h",7]'
}

test_the_arguments_that_trace_suggests_work() {
    cat >mine.cu <<'END'
typedef unsigned count;
enum Mode { plain, doubled };
struct Matrix { int rows, columns; float *data; };
struct Point { float x, y, z; };
__global__ void fill(Matrix m, count n, Mode mode, Point *points, dim3 shape) {
    m.data[m.rows * m.columns - 1] = points[n - 1].z + mode + shape.z;
}
END
    exits 2 warptutor trace mine.cu --block 1
    eval "exits 0 warptutor trace mine.cu --block 1 $(sed 's/.*for example://' err)"
}

test_a_shortage_of_memory_in_a_compile_is_for_review() {
    { echo '#include <cuda/pipeline>' && cat "$ROOT/kernels/labs/vector-add.cu"; } >mine.cu
    ulimit -d 80000
    warptutor run mine.cu --lab vector-add --json >out || true
    equal "$(jq -c '[.verdict, .needs_review]' out)" '["limit_exceeded",true]'
}
