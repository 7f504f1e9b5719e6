# A puzzle's picture, from `run` and in the tutor; and figures that have not been taught yet.
. "$ROOT/tests/e2e/screen.sh"

PUZZLES=$ROOT/tests/cases/puzzles
OPTIONS="--course $PUZZLES"
LABS=$WARPTUTOR_HOME/labs

# draws STATUS PUZZLE SED: runs the puzzle's solution as the script changes it.
draws() {
    sed "$3" "$PUZZLES/kernels/$2.cu" >"$2.cu"
    exits "$1" warptutor run "$2.cu" --course "$PUZZLES"
}

# save SED: replaces the learner's file with the solution as the script changes it.
save() { sed "$1" "$PUZZLES/kernels/flip.cu" >saved && mv saved "$LABS/flip.cu"; }

test_run_draws_who_touches_each_cell_and_predicts_no_time() {
    draws 0 flip ''
    sed -n '/^n=6/,$p' out | diff - <(cat <<'PICTURE'
n=6 (tens): 2 blocks of 4 threads.   All 2 steps.
b0: t0 t1 t2 t3  b1: t0 t1 t2 t3
            index    0    1    2    3    4    5
in          input   10   20   30   40   50   60
          read by b0t0 b0t1 b0t2 b0t3 b1t0 b1t1
tile in b0 shared   10   20   30   40
       written by   t0   t1   t2   t3
          read by   t3   t2   t1   t0
out      expected   40   30   20   10   60   50
            yours   40   30   20   10   60   50
       written by b0t0 b0t1 b0t2 b0t3 b1t0 b1t1
b1t2 block 1, thread 2
PICTURE
    )
    lacks out Predicted
    lacks out medal
    exits 0 warptutor run flip.cu --course "$PUZZLES" --json
    equal "$(jq -r .verdict out)" pass
    exits 0 warptutor run flip.cu --course "$PUZZLES" --no-prediction
    lacks out 'read by'
}

test_wrong_and_unwritten_cells_are_marked_in_ascii_too() {
    LANG=C draws 1 flip '8s/t < count/t < count \&\& t != 1/; s/= tile\[count - 1 - t\]/= tile[t > 2 ? t : count - 1 - t]/'
    contains out '3 of 6 cells are wrong. out[1] is unwritten, and should be 30.'
    contains out 'yours   40    .   20  x40   60    .'
    contains out '. unwritten   x wrong'
    ! LC_ALL=C grep -q '[^ -~]' out || fail "it is not all ASCII"
}

test_every_overrun_is_drawn_outside_its_array() {
    draws 1 flip '5s/t < count/true/'
    contains out 'Thread 2 of block 1 reads in[6], past the end'
    contains out 'b1: t0 t1 !t2 !t3'
    contains out '50   60│   !    !'
    contains out 'b1t0 b1t1│b1t2 b1t3'
    draws 1 flip 's/in\[first + t\]/in[first + t - 1]/'
    contains out 'index   -1    0'
    contains out 'input    !│  10'
    draws 1 table 's/threadIdx.y \*/(threadIdx.y + 1) */'
    contains out '2│    !    !    !   2│ t0,1 t1,1 t2,1'
}

test_a_race_and_an_unwritten_read_are_drawn_on_their_cells() {
    draws 1 flip '/syncthreads/d'
    contains out 'shared   10   20   30  !40'
    contains out 'written by   t0   t1   t2  !t3'
    contains out 'read by   t3   t2   t1  !t0'
    draws 1 flip 's/count - 1 - t/3 - t/'
    contains out 'Step 2 of 2'
    contains out 'tile in b1 shared   50   60   !·   !·'
}

test_a_fault_that_the_first_case_hides_is_drawn_on_another() {
    draws 1 flip 's/min(n - first, 4)/first == 4 ? 2 : 4/'
    contains out 'n=3: 1 block of 4 threads.'
    contains out 'Thread 3 of block 0 reads in[3]'
    draws 1 flip 's/tile\[t\]/tyle[t]/'
    lacks out 'expected'
}

test_a_matrix_is_drawn_as_grids_with_the_sectors_that_its_goal_counts() {
    draws 0 table ''
    contains out '1 block of 3x2 threads'
    contains out '1│   2 2.5   3   1│  4  5  6   1│  4  5  6   1│ t0,1 t1,1 t2,1'
    contains out 'x sector'
    exits 0 warptutor run table.cu --course "$PUZZLES" --shape 4x8
    contains out '3│  3  3  3  3  3  3  3  3'
}

test_the_first_puzzle_opens_with_its_lesson_and_a_pass_leads_on() {
    tutor
    sees Welcome
    keys Enter
    sees "Flip each four puzzle"
    keys Enter
    sees "A barrier makes the threads" "Task: Reverse each group" "▸ 3│ // Your turn." \
        "expected 40 30 20 10 60 50" "yours · · · · · ·" "Next: e Edit the kernel"
    keys h
    sees "The last block has fewer"
    save 's/count - 1 - t/t/'
    sees "✗ wrong result" "yours ✗10 ✗20 ✗30 ✗40 ✗50 ✗60"
    keys d
    sees "Debugger › n=6 (tens)"
    back "2 Source"
    save 's/tile\[t\]/tyle[t]/'
    sees "compile error" tyle
    save ''
    sees "✓ Solved 1 of 2 puzzles. Each block needs only its own group." "Go on with the course: Double a table"
    lacks screen medal
    keys Enter
    sees "Task: Double every element"
}

test_keys_and_the_mouse_follow_a_thread_a_cell_and_the_barriers() {
    mkdir -p "$LABS" && save ''
    resume lab flip NO_COLOR=1 LANG=C
    sees "All 2 steps"
    keys t t t t t t
    sees "Thread 1 of block 1 reads in[5], tile[0]; writes tile[1] = 60, out[5] = 50." "tile in b1 shared 50 60 . ."
    keys b
    sees "Step 1 of 2, up to the barrier on line 7." "reads in[5]; writes tile[1] = 60." "yours . . . . . ."
    keys b t
    sees "Step 2 of 2" "Thread 2 of block 1 reads and writes nothing in this step."
    keys b Right Right
    sees "out[1] is 30. Thread 1 of block 0 reads in[1], tile[2];" "yours 40 >30 20"
    keys Up
    sees "tile[1] is 20. Read by thread 2 of block 0."
    back "Solved"
    click b1t0
    sees "in[4] is 50. Read by thread 0 of block 1."
    resize 40 12
    keys Down Down T Tab Tab
    resize 160 30
    sees "1 Task" "A barrier makes" "Thread 2 of block 0 reads in[2]"
}

test_a_lab_shows_only_the_figures_that_have_been_taught() {
    own_course
    edit_json course/course.json '.teaches = {"vector-add": ["lanes"], transpose: ["limiter", "occupancy", "intensity"]}'
    cp course/kernels/labs/vector-add.cu . && cp course/kernels/gemm/gemm-tiled.cu gemm-tiled.cu
    exits 0 warptutor run vector-add.cu --course course
    contains out 'SIMD efficiency'
    contains out 'the provided kernel'
    for figure in intensity sectors 'warp instructions' 'bank conflicts' ccupancy limiter 'the roof'; do
        lacks out "$figure"
    done
    exits 0 warptutor run vector-add.cu --course course --lines
    contains out 'sectors per load'
    contains out 'limiter'
    exits 0 warptutor run gemm-tiled.cu --course course
    contains out 'limiter'
    contains out 'warp instructions' # which one of its goals measures
    lacks out 'sectors per load'

    mkdir -p "$LABS" && cp vector-add.cu "$LABS"
    SIZE="180 60" resume lab vector-add
    sees "Times to beat" "SIMD efficiency"
    for figure in 'instr ' ' sect' limiter intensity; do lacks screen "$figure"; done
}

test_units_can_be_taken_out_of_the_built_in_course_without_touching_its_map() {
    own_course
    edit_json course/course.json '.units |= map(select(.id == "gemm"))'
    exits 0 warptutor run course/kernels/gemm/gemm-tiled.cu --course course --no-prediction
    contains out sectors
    edit_json course/course.json '.units += [{id: "few", title: "Few", items: ["puzzle-zip"]}]'
    exits 0 warptutor list --course course
    equal "$(grep -A 1 '^few' out | grep -c puzzle-zip)" 1
}
