# The GPU back end and `doctor`, on a mock driver (tests/gpu/mock_cuda.c).

mock_gpu() {
    mkdir mock
    ${CC:-cc} -shared -fPIC -I"$ROOT" -o mock/libcuda.so.1 "$ROOT/tests/gpu/mock_cuda.c" -lm
    for name in libcublas.so.13 libnvtx3interop.so.1; do ln -s libcuda.so.1 "mock/$name"; done
    export LD_LIBRARY_PATH=$PWD/mock${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    cp "$ROOT/tests/cases/gemm/right/naive.cu" mine.cu
}

# on_gpu STATUS [FILE] [OPTION...]
on_gpu() { exits "$1" warptutor run "${2:-mine.cu}" --gpu --shape 20x40x10 "${@:3}"; }

# says FILE TEXT: as `contains`, wherever the lines are wrapped.
says() {
    tr -s ' \n' ' ' <"$1" >flat
    contains flat "$2"
}

test_a_right_kernel_is_checked_and_timed() {
    mock_gpu
    MOCK_LOG=ranges on_gpu 0 mine.cu --json
    equal "$(jq -c '.gpu | [.verdict, .checked, .seconds.median, .seconds.runs, .cublas_share]' out)" \
        '["pass",["20x40x10"],0.002,21,0.5]'
    equal "$(jq -c '.gpu | [.flop_rate, .bytes, .peak_name, .peak_byte_rate]' out)" \
        '[8000000,5600,"fp32",536870912000]'
    equal "$(jq -c '.gpu.kernels[] | [.name, .blocks, .threads, .registers, .occupancy]' out)" \
        '["gemm",6,256,40,0.75]'
    equal "$(xargs <ranges)" "solve timed cuBLAS roofline"

    on_gpu 0
    contains out "2.00 ms, the median of 21 runs"
    contains out "8.00 MFLOP/s, 50% of cuBLAS's 16.0 MFLOP/s"
    MOCK_GPU=no-cublas on_gpu 0
    lacks out cuBLAS
}

test_the_launchers_arrays_and_copies_reach_the_device() {
    mock_gpu
    sed -i '/^extern/,$d' mine.cu
    cat >>mine.cu <<'CU'
__device__ float kept[8];
extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    float *scratch, table[8] = {1};
    cudaMalloc((void **)&scratch, sizeof(float) * (64 + M * K + M * N));
    float *a = scratch + 64, *c = a + M * K;
    cudaMemset(scratch, 0, 256);
    cudaMemcpyToSymbol(kept, table, sizeof table);
    cudaMemcpy(a, A, sizeof(float) * M * K, cudaMemcpyDeviceToDevice);
    for (int half = 0; half < 2; half++)
        gemm<<<dim3(2, 2), dim3(32, 8)>>>(a + half * M / 2 * K, B, c + half * M / 2 * N, M / 2, N, K);
    cudaMemcpy(C, c, sizeof(float) * M * N, cudaMemcpyDeviceToDevice);
    cudaFree(scratch);
}
CU
    on_gpu 0 mine.cu --json
    equal "$(jq -c '.gpu | [.verdict, .seconds.median, .kernels[].launches]' out)" '["pass",0.004,2]'
}

test_a_cooperative_launch_stays_one_on_the_device() {
    mock_gpu
    sed -i '/^extern/,$d' mine.cu
    cat >>mine.cu <<'CU'
extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    void *arguments[] = {&A, &B, &C, &M, &N, &K};
    cudaLaunchCooperativeKernel((void *)gemm, dim3(2, 3), dim3(32, 8), arguments);
}
CU
    on_gpu 0
    MOCK_GPU=crowded on_gpu 1 mine.cu --json
    equal "$(jq -r .gpu.verdict out)" bad_launch
}

test_what_goes_wrong_on_the_gpu_is_a_finding() {
    mock_gpu
    while IFS='|' read -r how verdict words; do
        MOCK_GPU=$how WARPTUTOR_GPU_SECONDS=$([[ $how == hang ]] && echo 0.3) on_gpu 1 mine.cu --json
        equal "$(jq -r .gpu.verdict out)" "$verdict"
        equal "$(jq -r .gpu.seconds out)" null
        contains out "$words"
    done <<'CASES'
wrong|wrong_result|C[799] (row 19, column 39)
only-once|wrong_result|a first call is right and a later one is not
overrun|out_of_bounds|past the end of C
writes-input|input_modified|wrote to the input A
fault|out_of_bounds|an address outside every array
misaligned|misaligned|no multiple of the access's size
refused|bad_launch|blocks of 256 threads with 40 registers
hang|limit_exceeded|had not finished after 0.3 s
CASES
}

test_an_unusable_gpu_says_what_to_do() {
    mock_gpu
    while IFS='|' read -r how words; do
        MOCK_GPU=$how on_gpu 2
        says err "$words"
    done <<'CASES'
no-device|CUDA_VISIBLE_DEVICES
old-driver|runs CUDA up to 11.4
ancient|compute capability 3.0
no-memory|0 of its 16384 MiB are free
unknown|error 999 (mock error)
crash|the GPU worker died
CASES
}

test_a_t4_runs_the_labs_that_it_can() {
    mock_gpu
    export MOCK_GPU=t4
    on_gpu 0 "$ROOT/kernels/gemm/gemm-tiled.cu"
    contains out "the median of"
    on_gpu 2 "$ROOT/kernels/gemm/gemm-split.cu"
    says err "needs compute capability 8.0, and the Mock GPU has 7.5"
}

test_a_faulty_kernel_is_not_launched() {
    mock_gpu
    MOCK_LOG=ranges on_gpu 1 "$ROOT/tests/cases/gemm/wrong/unguarded_loads.cu"
    contains out out_of_bounds
    [[ ! -e ranges ]] || fail "it was launched"
}

test_no_driver_is_no_problem_for_the_doctor() {
    mkdir broken
    echo "not a library" >broken/libcuda.so.1
    export LD_LIBRARY_PATH=$PWD/broken${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    exits 0 warptutor doctor --json
    equal "$(jq -c '[.ok, .compiler.status, .course.status, .workspace.status, .gpu.status]' out)" \
        '[true,"ok","ok","ok","absent"]'
    contains out "no NVIDIA driver"
    [[ ! -e $WARPTUTOR_HOME ]] || fail "the doctor made a workspace"
    on_gpu 2 "$ROOT/tests/cases/gemm/right/naive.cu"
    says err "no NVIDIA driver"
}

test_the_doctor_describes_the_gpu_and_names_problems() {
    mock_gpu
    exits 0 warptutor doctor
    says out "Mock GPU, compute capability 8.0, 100 SMs, 8.0 of 16.0 GiB free"
    says out "cuBLAS 13.1, NVTX"

    mkdir "$WARPTUTOR_HOME"
    echo '{"format": ' >"$WARPTUTOR_HOME/answers.json"
    exits 1 warptutor doctor --json
    equal "$(jq -r .workspace.status out)" problem
    contains out answers.json

    exits 1 warptutor doctor --course nowhere --json
    equal "$(jq -c '[.ok, .course.status, .gpu.status]' out)" '[false,"problem","ok"]'
}
