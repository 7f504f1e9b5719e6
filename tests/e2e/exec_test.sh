# warptutor exec and warptutor nvcc, and the playground.
. "$ROOT/tests/e2e/screen.sh"

CASES=$ROOT/tests/cases/programs

holds() { jq -e "$1" out >/dev/null || fail "not true: $1"$'\n'"$(cat out)"; }

# program NAME: writes NAME.cu from standard input, after a first line that includes <cstdio>.
program() { { echo '#include <cstdio>' && cat; } >"$1.cu"; }

test_the_tiled_product_times_itself_and_its_over_read_is_found() {
    cp "$CASES/tiled_timed.cu" gemm.cu
    exits 0 warptutor exec gemm.cu -lnvToolsExt -- 512
    contains err "Launches, with times predicted for the H100"
    contains err "The times that the program measured are"
    lacks out "Launches"
    exits 0 warptutor exec gemm.cu -lnvToolsExt --json -- 512
    holds '.launches | length == 1'
    holds '.launches[0] | .kernel == "matmul" and .grid == [16, 16, 1] and .limiter == "l1" and .file == "gemm.cu"'
    holds '.launches[0].counters.multiply_adds == 512 * 512 * 512'
    holds '(.output | capture("kernel time in ms: (?<ms>.*)").ms | tonumber / 1000) as $read
        | $read >= .launches[0].seconds and .timed_itself'
    exits 1 warptutor exec gemm.cu -lnvToolsExt -- 1000
    contains err "gemm.cu:17: out_of_bounds"
    contains err "reads d_B[1000000], past the end of d_B"
}

test_every_clock_and_the_events_show_the_predicted_time() {
    program clocks <<'END'
#include <chrono>
#include <ctime>
#include <sys/time.h>
__global__ void spin(float *x) { float v = 1; for (int i = 0; i < 400000; i++) v = v * 0.5f + i; x[threadIdx.x] = v; }
int main() {
    float *x, ms; cudaEvent_t a, b; timeval from, to;
    cudaMalloc(&x, 128); cudaEventCreate(&a); cudaEventCreate(&b);
    auto start = std::chrono::system_clock::now(); clock_t ticks = clock(); gettimeofday(&from, 0);
    cudaEventRecord(a);
    for (int i = 0; i < 20000; i++) spin<<<1, 32>>>(x);
    cudaEventRecord(b); cudaEventSynchronize(b); cudaEventElapsedTime(&ms, a, b); gettimeofday(&to, 0);
    printf("[%g, %g, %g, %g]", ms / 1e3, std::chrono::duration<double>(std::chrono::system_clock::now() - start).count(),
           (double)(clock() - ticks) / CLOCKS_PER_SEC, to.tv_sec - from.tv_sec + (to.tv_usec - from.tv_usec) / 1e6);
}
END
    exits 0 warptutor exec clocks.cu --json
    # The repeats are not run, so only the prediction can have moved the clocks so far.
    holds '.launches[0].count == 20000 and .kernel_seconds > 15'
    holds '.kernel_seconds as $s | .output | fromjson | all(. / $s > 0.99)'
}

test_input_output_arguments_and_status_are_the_programs_own() {
    program echo <<'END'
int main(int argc, char **argv) {
    char word[16]; int count = 0;
    cudaGetDeviceCount(&count);
    printf("%s %s %s %d\n", argv[0], argv[1], scanf("%15s", word) ? word : "", count);
    fprintf(stderr, "to stderr\n");
    return 7;
}
END
    exits 7 warptutor exec echo.cu -- --json <<<typed
    equal "$(cat out)" "echo --json typed 1"
    contains err "to stderr"
    contains err "launched no kernel"
}

test_a_build_is_kept_until_a_file_or_an_option_changes() {
    echo '#define VALUE 1' >"my value.h"
    program kept <<'END'
#include "my value.h"
#warning compiling
int main() { printf("%d\n", VALUE + MORE); }
END
    exits 0 warptutor exec kept.cu -DMORE=0
    contains err compiling
    touch kept.cu
    exits 0 warptutor exec kept.cu -DMORE=0 -o copy
    lacks err compiling
    equal "$(./copy)" 1
    echo '#define VALUE 2' >"my value.h"
    exits 0 warptutor exec kept.cu -DMORE=0
    equal "$(cat out)" 2
    exits 0 warptutor exec kept.cu -D MORE=1 -arch=sm_70
    equal "$(cat out)" 3
}

test_bad_usage_and_a_failed_build_say_why() {
    exits 2 warptutor exec
    contains err "name a .cu file"
    program broken <<<'int main() { return missing; }'
    exits 2 warptutor exec broken.cu 1000
    contains err "arguments go after --"
    exits 2 warptutor exec broken.cu -c
    exits 2 warptutor exec broken.cu -o broken.cu
    exits 2 warptutor exec broken.cu --device nothing
    exits 1 warptutor exec broken.cu --json
    holds '.verdict == "compile_error" and (.findings[0] | .file == "broken.cu" and .line == 2)'
}

test_without_nvcc_it_says_what_to_fetch_and_offers_to() {
    program empty <<<'int main() {}'
    mkdir nothing
    WARPTUTOR_CUDA=$PWD/nothing PATH=$PWD/nothing exits 3 "$WARPTUTOR" exec empty.cu
    contains err "warptutor-fetch-cuda nvcc"
    contains err "the package is g++"
    window "WARPTUTOR_CUDA='$PWD/nothing' '$WARPTUTOR' exec empty.cu; echo \"exit status \$?\"; exec cat"
    sees "Fetch it now?"
    answer n
    sees "exit status 3"
    equal "$(ls nothing)" ""
}

test_what_is_not_provided_is_refused_by_name() {
    program ipc <<'END'
int main() {
    float *x; cudaIpcMemHandle_t handle;
    cudaMalloc(&x, 4); puts("before");
    cudaIpcGetMemHandle(&handle, x); puts("after");
}
END
    exits 3 warptutor exec ipc.cu --json
    holds '.verdict == "unsupported" and .output == "before\n"'
    holds '.findings[0] | .line == 5 and (.message | contains("cudaIpcGetMemHandle"))'
    sed -i 's/puts("before")/cudaMemset(x, 0, 8)/' ipc.cu
    exits 1 warptutor exec ipc.cu
    contains err "does not provide cudaIpcGetMemHandle"
    program driver <<<$'#include <cuda.h>\nint main() { cuInit(0); }'
    exits 3 warptutor exec driver.cu -lcuda
    contains err "does not provide cuInit"
}

test_the_debug_build_shows_what_the_optimiser_hides_and_clears_what_it_invents() {
    program unset <<'END'
__global__ void total(const float *x, float *out, int n) {
    float sum;
    for (int i = 0; i < n; i++) sum += x[i];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
int main(int argc, char **) {
    const int blocks = argc > 1 ? 4096 : 1; float *x, *out, first;
    cudaMalloc(&x, 64); cudaMemset(x, 0, 64); cudaMalloc(&out, blocks * 256 * 4);
    total<<<blocks, 256>>>(x, out, 16);
    cudaMemcpy(&first, out, 4, cudaMemcpyDeviceToHost);
}
END
    for size in "" large; do
        exits 1 warptutor exec unset.cu --json -- $size
        holds '.verdict == "uninitialised_read" and .findings[0].line == 4'
    done
    # Only optimised code reads past the end here, as it would if the optimiser had moved a load.
    program invented <<'END'
__global__ void copy(const int *x, int *out) {
#ifdef __CUDACC_DEBUG__
    out[threadIdx.x] = x[threadIdx.x] + 1;
#else
    out[threadIdx.x] = x[threadIdx.x + 1];
#endif
}
int main() {
    int *x, *out, last; cudaMalloc(&x, 128); cudaMalloc(&out, 128); cudaMemset(x, 0, 128);
    copy<<<1, 32>>>(x, out); copy<<<1, 32>>>(out, x);
    cudaMemcpy(&last, x + 31, 4, cudaMemcpyDeviceToHost); printf("%d", last);
}
END
    exits 0 warptutor exec invented.cu --json
    holds '.output == "2" and .findings == []'
}

test_a_repeat_is_not_run_again_unless_its_input_has_changed() {
    program again <<'END'
__global__ void work(const int *x, int *y) { int v = x[threadIdx.x]; for (int i = 0; i < 30000; i++) v = v * 3 + i; y[threadIdx.x] = v; }
__global__ void count(int *y) { int v = y[threadIdx.x]; for (int i = 0; i < 30000; i++) v = v * 3 + i; y[threadIdx.x] = v; }
int main() {
    int *x, *y; cudaMallocManaged(&x, 128); cudaMallocManaged(&y, 128);
    for (int round = 0; round < 6; round++) {
        int want = x[5] = round / 2;
        work<<<1, 32>>>(x, y); count<<<1, 32>>>(y); count<<<1, 32>>>(y); cudaDeviceSynchronize();
        for (int i = 0; i < 90000; i++) want = (unsigned)want * 3 + i % 30000;
        printf("%d", y[5] == want);
    }
}
END
    exits 0 warptutor exec again.cu --json
    holds '.output == "111111"'
    holds '.launches[0] | .count == 6 and .counters.global_store_requests == 6'
}

test_the_host_may_use_what_the_device_is_not_working_on() {
    program halves <<'END'
#include <unistd.h>
__global__ void fill(int *x) { x[threadIdx.x] = 1; }
int main(int argc, char **) {
    int *x; char *buffer, *device;
    cudaMallocManaged(&x, 1024); cudaMallocHost(&buffer, 10000); cudaMalloc(&device, 5000);
    fill<<<1, 128>>>(x);
    x[200] = 2;
    cudaMemcpyAsync(device, buffer, 5000, cudaMemcpyHostToDevice);
    printf("%d", (int)read(0, buffer + 5000, 5));
    if (argc > 1) buffer[7] = 1;
    cudaDeviceSynchronize();
}
END
    exits 0 warptutor exec halves.cu <<<typed
    equal "$(cat out)" 5
    exits 1 warptutor exec halves.cu -- early <<<typed
    contains err "halves.cu:11: race"
}

test_a_finding_in_a_header_names_that_file() {
    mkdir src
    printf '__device__ void put(int *out, int i)\n{\n    out[i] = i;\n}\n' >src/put.cuh
    program src/main <<'END'
#include "put.cuh"
struct Table { int *cells; } table;
__global__ void fill(int *out) { put(out, threadIdx.x); }
int main() { cudaMalloc(reinterpret_cast<void **>(&table.cells), 16); fill<<<1, 5>>>(table.cells); }
END
    exits 1 warptutor exec src/main.cu --json
    holds '.findings[0] | .file == "src/put.cuh" and .line == 3 and (.message | contains("table.cells[4]"))'
    holds '.launches[0] | .file == "src/main.cu" and .line == 5 and .fault'
}

test_static_names_read_as_in_the_source_and_a_printed_value_must_be_set() {
    program private <<'END'
#include <unistd.h>
static __device__ int table[4];
static __global__ void show(const float *x) { printf("%f", x[0]); table[threadIdx.x + 4] = 1; }
int main() { float *x; cudaMalloc(&x, 4); show<<<1, 1>>>(x); _exit(0); }
END
    exits 1 warptutor exec private.cu -rdc=true --json
    holds '.launches[0].kernel == "show"'
    holds '[.findings[].message] | any(contains("is printed")) and any(contains("writes table[4]"))'
}

test_a_program_that_is_killed_does_not_pass() {
    program killed <<<$'#include <csignal>\nint main() { cudaFree(0); raise(SIGKILL); }'
    exits 137 warptutor exec killed.cu --json
    holds '.verdict == "limit_exceeded" and .signal != null'
}

test_a_kernel_that_waits_for_ever_is_stopped() {
    program stuck <<'END'
__global__ void wait(volatile int *flag) { while (!*flag) {} }
int main() { int *flag; cudaMalloc(&flag, 4); cudaMemset(flag, 0, 4); wait<<<1, 1>>>(flag); puts("after"); }
END
    exits 1 warptutor exec stuck.cu --json
    holds '.verdict == "limit_exceeded" and .findings[0].line == 2 and .output == ""'
}

test_a_long_launch_shows_progress_and_ctrl_c_prints_what_was_found() {
    program long <<'END'
__global__ void clash(int *x) { *x = threadIdx.x; }
__global__ void slow(float *x) { float v = 0; for (int i = 0; i < 100000; i++) v = v * 0.5f + i; x[blockIdx.x] = v; }
int main() { float *x; cudaMalloc(&x, 4 << 24); clash<<<1, 2>>>((int *)x); slow<<<1 << 24, 1>>>(x); }
END
    window "trap : INT; '$WARPTUTOR' exec long.cu; echo \"exit status \$?\"; exec cat" 100 40
    sees "running slow" "left"
    keys C-c
    sees "long.cu:2: race" "interrupted: so far" "exit status 130"
}

project() {
    cp -r "$CASES/separate_compilation/." .
    PATH=$(dirname "$WARPTUTOR"):$PATH
}

runs_as_recorded() {
    exits 0 "$1"
    equal "$(cat out && echo "exit status 0")" "$(cat "$CASES/h100/separate_compilation.txt")"
    contains err "pass: no fault was found"
}

test_make_builds_a_project() {
    project
    printf '%b\n' 'app: main.o particle.o' '\t$(NVCC) -arch=sm_86 $^ -o $@ -L/usr/local/cuda/lib64 -lcudart' \
        '%.o: %.cu' '\t$(NVCC) -arch=sm_86 -O2 -dc $< -o $@' >Makefile
    MAKEFLAGS= exits 0 make -j2 NVCC='warptutor nvcc'
    runs_as_recorded ./app
    WARPTUTOR_DEVICE=t4 exits 0 warptutor exec ./app --json
    holds '.device == "t4" and (.launches | length > 0)'
}

test_a_program_that_is_linked_to_nvidias_library_still_runs() {
    local real
    real=$(warptutor doctor --json | jq -r .compiler.library || true)
    real=$(echo "${real%/*}"/libcudart.so.1?)
    [[ -e $real ]] || skip "this toolkit has no libcudart.so"
    exits 0 warptutor nvcc -c "$CASES/hello.cu" -o hello.o
    g++ hello.o "$real" -Wl,-rpath,"${real%/*}" -o hello
    exits 0 ./hello
    equal "$(cat out && echo "exit status 0")" "$(cat "$CASES/h100/hello.txt")"
}

test_cmake_builds_a_project() {
    project
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(app LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(app main.cu particle.cu)
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 80)
target_link_libraries(app CUDA::cudart_static CUDA::cublas)
END
    CUDACXX=warptutor-nvcc exits 0 cmake -B build
    MAKEFLAGS= exits 0 cmake --build build -j2
    lacks err warning
    runs_as_recorded build/app
}

test_run_points_a_whole_program_to_exec_and_does_not_run_it() {
    program whole <<'END'
__global__ void saxpy(int n, float a, float *x, float *y) { y[0] += a * x[0]; }
int main() { fclose(fopen("ran", "w")); }
END
    exits 1 warptutor run whole.cu
    contains out '`warptutor exec`'
    lacks out "void solve"
    [[ ! -e ran ]] || fail "run ran the host's code"
}

test_the_playground_opens_a_launch_in_the_profile_and_the_debugger() {
    cp "$CASES/tiled_timed.cu" gemm.cu
    mkdir temporary
    editor 'sed -i "s/B\[(t + threadIdx.y) \* N + col\]/0/; s/A\[row \* N + t + threadIdx.x\]/0/" gemm.cu'
    mkdir -p "$WARPTUTOR_HOME"
    echo '{"format": 1, "tui": {"offered/student": true}}' >"$WARPTUTOR_HOME/progress.json"
    SIZE="140 45" tutor EDITOR=./editor TMPDIR="$PWD/temporary"
    sees warptutor
    keys x
    sees "Name a"
    answer "gem.cu"
    sees "there is no file gem.cu"
    keys C-u
    answer "gemm.cu -- 40"
    sees "past the end of d_B" "matmul" "C[0] ="
    keys d
    sees "Debugger" "d_B" "col"
    back "What the program printed"
    keys e
    sees "no fault was found"
    keys p
    sees "How busy each unit is" "Time by line"
    back "What the program printed"
    keys Escape
    eventually hides "What the program printed"
    keys q
    sees "exit status 0"
    equal "$(ls temporary)" ""
}
