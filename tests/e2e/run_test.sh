# warptutor run and warptutor trace, as a learner types them.

CASES=$ROOT/tests/cases/gemm

# kernel BODY [LAUNCHER]: writes k.cu, a GEMM file whose kernel is BODY.
kernel() {
    cat >k.cu <<END
__device__ int deep(int n) { return n < 0 ? 0 : 1 + deep(n + 1) * deep(n + 2); }
__global__ void k(const float *A, const float *B, float *C, int M, int N, int K) {
    $1
}
extern "C" void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    ${2:-k<<<1, 32>>>(A, B, C, M, N, K);}
}
END
}

verdict_is() {
    local want=$1
    shift
    exits 1 warptutor run "$@" --json
    equal "$(jq -r .verdict out)" "$want"
}

test_a_right_kernel_passes_with_the_designed_json() {
    exits 0 warptutor run "$CASES/right/tiled16.cu" --json
    equal "$(jq -c '[.verdict, .findings, .score, .max_score, .counters.intensity, .measured_shape]' out)" \
        '["pass",[],1,1,4,"256x256x64"]'
    equal "$(jq '.registers > 0 and .seconds.compile > 0 and .seconds.run > 0' out)" true
    equal "$(jq '([.lines[].global_load_sectors] | add) == .counters.global_load_sectors' out)" true
    equal "$(jq -c '[.lines[] | select(.global_load_bytes > 0) | .line]' out)" '[13,14]'
}

test_only_the_given_shape_is_run() {
    exits 0 warptutor run "$CASES/wrong/unguarded_loads.cu" --shape 32x32x32 --json
    equal "$(jq -c .shapes out)" '["32x32x32"]'
    verdict_is out_of_bounds "$CASES/wrong/unguarded_loads.cu" --shape 33x32x32
    verdict_is uninitialised_read "$CASES/wrong/unset_sum.cu" --shape 128
}

test_a_race_quotes_both_lines_and_the_smallest_shape() {
    exits 1 warptutor run "$CASES/wrong/missing_barrier.cu"
    contains out '| a[y][x] = row < M'
    contains out '| sum += a[y][k] * b[k][x];'
    contains out 'Smallest failing shape: 19x37x35'
    lacks out wrong_result
}

test_a_wrong_result_has_a_line_a_pattern_and_a_map() {
    verdict_is wrong_result "$CASES/wrong/transposed_b.cu"
    equal "$(jq -c '[.pattern, .findings[0].line]' out)" '["transposed",10]'
    equal "$(jq '.map | contains("XXXX")' out)" true
}

test_the_lab_is_the_one_the_file_is_named_after() {
    cp "$CASES/right/naive.cu" gemm-tiled.mine.cu
    verdict_is goal_missed gemm-tiled.mine.cu
    equal "$(jq '.score * 2 == .max_score and .counters.intensity == 0.25' out)" true
    exits 0 warptutor run gemm-tiled.mine.cu --lab gemm --lines
    contains out 'By line'
}

test_a_sweep_tabulates_a_constant() {
    exits 1 warptutor run "$CASES/right/tiled16.cu" -DT=8,32,64 --shape 64 --json
    equal "$(jq -c '[.sweep[] | [.defines[0], .verdict, .counters.intensity]]' out)" \
        '[["T=8","pass",2],["T=32","pass",8],["T=64","bad_launch",null]]'
    exits 0 warptutor run "$CASES/right/tiled16.cu" -D T=8,16 --shape 32
    equal "$(grep -c '^T=.* pass$' out)" 2
}

test_bad_usage_is_named() {
    local file=$CASES/right/naive.cu
    exits 2 warptutor run none.cu
    contains err none.cu
    exits 2 warptutor run "$file" --shape 4x4
    contains err MxNxK
    exits 2 warptutor run "$file" --shape 50000
    exits 2 warptutor run "$file" --lab vector-grid
    contains err 'not a lab'
    exits 2 warptutor run "$file" --device voodoo
    exits 2 warptutor run "$file" -D TILE=8,16
    contains err TILE
    exits 2 warptutor trace "$file" --grid 1
    contains err --block
}

test_runaway_code_ends_with_a_verdict() {
    kernel 'C[0] = deep(M);'
    verdict_is limit_exceeded k.cu
    kernel 'for (;;) printf("%1000d\n", M);'
    verdict_is limit_exceeded k.cu
    kernel '' 'k<<<dim3(2147483647, 65535, 65535), 1024>>>(A, B, C, M, N, K);'
    verdict_is limit_exceeded k.cu
    kernel '' 'for (void *p;;) cudaMalloc(&p, 1 << 24);'
    verdict_is limit_exceeded k.cu
    kernel '' 'for (;;) k<<<1, 1>>>(A, B, C, M, N, K);'
    verdict_is limit_exceeded k.cu
    equal "$(jq .needs_review out)" false
}

test_control_characters_never_reach_the_terminal() {
    kernel $'printf("\\033[2J\\x9b"); C[-1] = 0; // \033]0;title\007'
    exits 1 warptutor run k.cu
    contains out 'Your code printed'
    lacks out $'\033'
    exits 1 warptutor trace k.cu
    lacks out $'\033'
}

test_a_faulty_kernel_is_not_launched_on_a_gpu() {
    exits 1 warptutor run "$CASES/wrong/block_too_big.cu" --gpu
    contains out 'not launched'
}

test_watch_runs_again_on_save() {
    wait_for() {
        for _ in $(seq 600); do
            grep -q "$1" out && return
            sleep 0.1
        done
        fail "no '$1' in: $(cat out)"
    }
    cp "$CASES/wrong/does_nothing.cu" k.cu
    "$WARPTUTOR" run k.cu --watch --shape 8 >out &
    trap "kill $!" EXIT
    wait_for '^wrong_result'
    cp "$CASES/right/naive.cu" new && mv new k.cu
    wait_for '^pass'
}

test_trace_takes_a_kernel_from_a_whole_program() {
    exits 0 warptutor trace "$CASES/right/with_main.cu" --kernel gemm --grid 2,2 --block 16,16 \
        --arg 'float[20x24]' --arg 'float[24x20]' --arg 'C=[400]' --arg 20 --arg 20 --arg K=24 --json
    equal "$(jq -c '[.warps, (.lines[] | select(.line == 18) | .uniform_trips)]' out)" '[32,32]'
}

test_trace_shows_the_lanes_of_the_first_divergent_block() {
    exits 0 warptutor trace "$ROOT/kernels/labs/vector-add.cu" --shape 300
    contains out 'Lanes in block 1'
    contains out '############....................'
}

test_trace_takes_vectors_text_and_one_block() {
    cat >k.cu <<'CU'
__global__ void k(const float4 *v, const char *text, int2 at) {
    if (threadIdx.x == 31)
        printf("%g %c", v[31].w, text[at.x + at.y]);
}
CU
    warptutor trace k.cu --block 32 --arg '[32]=index' --arg '[9]="abc"' --arg '{3,2}' --json >out
    equal "$(jq -c '[.output, .findings]' out)" '["127 c",[]]'
}

test_trace_reports_a_fault() {
    exits 1 warptutor trace "$ROOT/kernels/labs/vector-add.cu" --grid 1 --block 64 \
        --arg '[64]' --arg '[60]' --arg '[64]' --arg 64
    contains out 'b[60]'
}

# fenced LANGUAGE PAGE: the lines of the page's blocks in that language.
fenced() { awk -v open='```'"$1" '/^```/ { inside = $0 == open; next } inside' "$ROOT/docs/$2"; }

test_the_manuals_kernel_runs_with_the_manuals_commands() {
    fenced cuda labs.md >mine.cu
    fenced sh labs.md | sed 's/--lab gemm-tiled/--lab gemm-naive/' >commands
    (($(grep -c '^warptutor' commands) >= 6)) || fail "the page has lost its examples"
    . ./commands >out
    contains out 'WIDTH=8'
    contains out 'Lanes in block'
}

test_the_manuals_own_lab_marks_kernels() {
    mkdir -p course/exercises course/kernels
    echo '{"format": 1, "id": "c", "title": "C", "units": [{"id": "u", "title": "U", "items": ["saxpy"]}]}' \
        >course/course.json
    {
        echo '{"format": 1, "title": "T", "skills": ["s"], "prompt": "P", "hints": ["a", "b"], "points": 4,'
        fenced json writing-labs.md | awk '/^"/ { n++ } n == 2 { print } n == 2 && /^}/ { exit }'
        echo '}'
    } >course/exercises/saxpy.json
    saxpy() {
        echo "__global__ void k(float alpha, const float *x, float *y, int n)
            { int i = $1; if (i < n) y[i] $2 alpha * x[i]; }
            extern \"C\" void solve(float alpha, const float *x, float *y, int n)
            { k<<<(n + 63) / 64, 64>>>(alpha, x, y, n); }"
    }
    saxpy 'blockIdx.x * 64 + threadIdx.x' += >course/kernels/saxpy.cu
    saxpy 'blockIdx.x * 64 + threadIdx.x' = >course/kernels/saxpy-starter.cu
    saxpy 'threadIdx.x * gridDim.x + blockIdx.x' += >saxpy.cu
    exits 0 warptutor run course/kernels/saxpy.cu --course course
    verdict_is wrong_result course/kernels/saxpy-starter.cu --lab saxpy --course course
    verdict_is goal_missed saxpy.cu --course course
    equal "$(jq .score out)" 2
}

test_trace_finds_no_conflict_in_a_wide_access_to_consecutive_elements() {
    cat >wide.cu <<'END'
__global__ void k(float *out, int stride) {
    __shared__ float4 quads[64];
    __shared__ double2 pairs[32];
    __shared__ float2 small[32];
    quads[threadIdx.x * stride] = make_float4(1, 2, 3, 4);
    pairs[threadIdx.x] = make_double2(1, 2);
    small[threadIdx.x] = make_float2(1, 2);
    float4 quad = quads[threadIdx.x * stride];
    double2 pair = pairs[threadIdx.x];
    out[threadIdx.x] = quad.x + quad.w + pair.y;
}
END
    exits 0 warptutor trace wide.cu --block 32 --arg '[32]' --arg 1
    equal "$(grep -c 'shared: no bank conflicts' out)" 5
    exits 0 warptutor trace wide.cu --block 32 --arg '[32]' --arg 2
    equal "$(grep -c 'up to 2 ways' out)" 2
}

test_a_goal_in_percent_is_printed_so() {
    exits 0 warptutor run "$ROOT/kernels/labs/vector-add.cu" --no-prediction
    contains out 'measured 0.3906%, needs at most 60%'
}
