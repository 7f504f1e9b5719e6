# The debugger on a terminal and in a pipe, and the values that trace prints.
. "$ROOT/tests/e2e/screen.sh"

# broken LAB FILE SCRIPT: writes ./LAB.cu, a provided kernel as sed changes it.
broken() { sed "$3" "$ROOT/kernels/$2" >"$1.cu"; }

short_reduction() { broken dot-product labs/dot-product.cu 's/half > 0/half > 1/'; }

test_a_wrong_sum_opens_where_its_term_was_left_and_steps_both_ways() {
    short_reduction
    OPTIONS="debug dot-product.cu" SIZE="140 45" tutor
    sees "Debugger › n=3" "result[0] is 56, and should be 64" "▶ 23" "half int 2 in every lane" \
        "partial[1] is 8." "tid int 0 1 2 3" "30 31" "thread 1 step 32"
    keys I
    sees "half int 4 in every lane"
    keys p
    sees "▶ 22" "*half int 4"
    keys b
    sees "after 7 barriers"
    keys w
    sees "warp 1 of 8" "tid int 32 33"
    keys y
    sees "How result[0] came to be" "a[1]*b[1] 1 * 8 8 - missing"
    keys Up Enter
    sees "▶ 27" "warp 0 of 8" "result[0] is 0, and should end as 64"
    keys g
    answer "partial[2]"
    keys S
    sees "▶ 23" "thread 2 " "half int 4 in"
    keys o
    sees "who last wrote each cell" "0│ 0 1 ▸2 3 4"
    keys q
    sees "exit status 0"
    restored || fail "not restored"
    [[ ! -e $WARPTUTOR_HOME ]] || fail "the debugger made a workspace"
}

test_breakpoints_stop_on_lines_and_conditions_in_any_block() {
    OPTIONS="debug $ROOT/kernels/labs/dot-product.cu --shape 1000" tutor
    sees "block 0 of 4" "step 1 of"
    keys /
    answer "nobody > 1"
    sees "no variable or array called nobody"
    keys C-u
    answer "23: i == 515 && half == 4"
    sees "block 2 of 4" "thread 3 " "● if i == 515"
    keys v
    answer "tid * 2 + 0.5f"
    sees "0.5 2.5 4.5"
    keys c
    sees "Nothing stops it later"
    keys Space Down Down Down Down Space c
    sees "▶ 27" "thread 0 "
    keys C
    sees "block 1 of 4" "▶ 27"
    keys g
    answer "block 9"
    sees "the blocks go from 0 to 3"
    keys C-u
    answer "block 3 thread 70"
    sees "block 3 of 4" "warp 2 of 8" "thread 70"
}

test_a_race_between_blocks_shows_both_accesses() {
    broken dot-product labs/dot-product.cu 's/atomicAdd(result, partial.0.)/*result += partial[0]/'
    OPTIONS="debug dot-product.cu" tutor
    sees "✗ race" "first: thread 0 of block 0, line 27" "▸ second: thread 0 of block 1" "block 1 of 4"
    keys x
    sees "▸ first" "block 0 of 4"
    keys x
    sees "▸ second" "block 1 of 4"
}

test_the_screen_outlives_any_size_and_hostile_text() {
    printf '// \033[2J\033]0;title\007\n__global__ void k(char *c) { c[threadIdx.x] = 1; }\n' >k.cu
    OPTIONS="debug k.cu --block 3 --arg 'char[2]'" tutor NO_COLOR=1
    sees "out of bounds" "thread 2 " "�[2J�]0;title�"
    local size
    for size in "40 12" "109 37" "200 70"; do
        # shellcheck disable=SC2086
        resize $size
        keys 3 t t t t t Right Down s o o o 2 Left 1 End Home z z
    done
    sees "char *c = &c[0]" "Thread 2 of block 0 writes c[2]"
    keys q
    sees "exit status 0"
}

test_without_a_terminal_it_says_where_it_would_open() {
    short_reduction
    exits 1 warptutor debug dot-product.cu --json
    equal "$(jq -c '[.verdict, .shape, .whole_numbers, .start.line, .start.lane, .why.element]' out)" \
        '["wrong_result","3",true,23,1,"result[0]"]'
    exits 1 warptutor debug dot-product.cu
    contains out "opens at thread 1 of block 0, on line 23"
    exits 0 warptutor debug dot-product.cu --shape 1
    exits 2 warptutor debug dot-product.cu --shape 3 --in-block 1
    contains err "numbered 0 to 0"
    echo oops >>dot-product.cu
    exits 2 warptutor debug dot-product.cu
    contains err "cannot be run: line 35"
}

test_run_and_graded_feedback_say_why() {
    short_reduction
    exits 1 warptutor run dot-product.cu --json
    jq -r '.findings[0].message, .example' out >said
    contains said "a[1]*b[1] never reached result[0]: it was left in partial[1]"
    contains said "a[1]*b[1]  1 * 8         8       -  missing"
    mkdir -p class/ada/labs
    cp dot-product.cu class/ada/labs
    echo '{"format": 1, "student": "ada", "answers": {}}' >class/ada/answers.json
    warptutor grade class --out graded >/dev/null
    grep -rqF "a[1]*b[1]  1 * 8" graded/feedback || fail "the feedback has no example"
}

test_a_labs_buffer_is_dumped_as_solve_leaves_it() {
    exits 0 warptutor trace "$ROOT/tests/cases/labs/dot-product.second_pass_too_small.cu" --shape 2000 \
        --dump a --dump b --dump result --json
    jq -e '.dumps | map(.values) | ([.[0], .[1]] | transpose | map(.[0] * .[1]) | add) - .[2][0] | fabs < 1e-3' out
}

test_a_line_that_calls_a_function_starts_once() {
    printf '%s\n' '__device__ int twice(int v)' '{ return 2 * v; }' '__global__ void k(int *out) {' \
        'int x = 1;' 'for (int i = 0; i < 2; i++)' 'x += twice(x);' '*out = x; }' >k.cu
    exits 0 warptutor trace k.cu --block 1 --arg 'int[1]' --show x:6 --show v:2 --json
    equal "$(jq -r '[.values[] | "\(.name)=\(.lanes[0])"] | join(" ")' out)" "x=1 v=1 x=3 v=3"
}

test_trace_shows_variables_and_dumps_arrays() {
    cat >k.cu <<'CUDA'
__global__ void k(const int *in, long long *out, int n)
{
    __shared__ int tile[2][2];
    int t = threadIdx.x;
    long long sum = 9007199254740993;
    for (int i = t; i < n; i += 32)
        sum += in[i];
    if (t < 3)
        out[t] = sum, tile[t / 2][t % 2] = t;
}
CUDA
    local launch=(k.cu --block 32 --arg 'int[34]=index' --arg 'long[4]=unset' --arg 34)
    exits 0 warptutor trace "${launch[@]}" --show i:7 --dump out --dump tile --dump 1 --json
    equal "$(jq -c '[.values[] | [.name, .line, .warp, (.lanes | length), .lanes[1:3]]]' out)" \
        '[["i",7,0,32,[1,2]],["i",7,0,32,[33,null]]]'
    equal "$(jq -c '.dumps[1:] | map([.name, .columns, .values[:4]])' out)" \
        '[["tile",2,[0,1,2,null]],["in",34,[0,1,2,3]]]'
    contains out "9007199254741025, 9007199254741027, 9007199254740995, null"
    exits 0 warptutor trace "${launch[@]}" --show 'in[i] * 2:7' --dump tile
    contains out "warp 0, visit 2"
    contains out "64 66  .  ."
    contains out "row    1:  2 ?"

    local option words
    while IFS='|' read -r option words; do
        exits 2 warptutor trace "${launch[@]}" "$option"
        contains err "$words"
    done <<'CASES'
--show=sum|a name and a line
--show=total:7|no variable or array called total
--show=i:9|i is not in scope on line 9
--show=t:3|no code on line 3
--show=t[0]:7|int cannot be indexed
--dump=n|it has tile, in, out
CASES
}
