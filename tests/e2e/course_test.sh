# list, show and the actions of `course`.

# edit FILE FILTER: rewrites a JSON file with jq.
edit() { jq "$2" "$1" >edited && mv edited "$1"; }

test_the_built_in_course_passes_its_own_check() {
    exits 0 warptutor course check --course "$ROOT" --strict --json
    equal "$(jq '.ok and .kernels_run and ([.items[].probes] | add) > 80' out)" true
    equal "$(jq '.items | length' out)" "$(find "$ROOT/exercises" -name '*.json' | wc -l)"
}

test_check_points_at_the_file_and_the_field() {
    exits 0 warptutor course new mine --empty
    cd mine
    exits 0 warptutor course check --strict
    cp exercises/count-blocks.json ../good.json
    while IFS='#' read -r filter complaint; do
        jq "$filter" ../good.json >exercises/count-blocks.json
        exits 1 warptutor course check
        contains out "exercises/count-blocks.json: $complaint"
    done <<'ROWS'
.parts[0].mistakes[0].value = "floor(n / block) + 1"#parts[blocks].mistakes[rounded-down].value: equals the right answer
.parts[0].solution = "{{1 / (block - 128)}}"#parts[blocks].solution: in variant
.parts[0].answer = "n / block"#parts[blocks].answer: in variant 0, an exact answer must be whole
.parts[0].pts = 2#parts[blocks].pts: unknown key
.require = ["n == 1000 && block == 256"]#require
.symbols.N = {from: 1, to: 9} | .parts += [{id: "law", kind: "formula", prompt: "?", answer: "block * N", written: "3*N"}]#parts[law].written: in variant 0, the right answer `3*N` is marked wrong
.code = "__global__ void k() {}" | .parts[0].probe = {grid: 3, block: 1, measure: "blocks"}#parts[blocks].probe: in variant 0 it measures 3, but the answer is 4
ROWS
}

test_advice_fails_only_a_strict_check() {
    warptutor course new mine --empty
    cd mine
    edit exercises/count-blocks.json '.params.n.to = 700 | del(.hints)'
    cp exercises/count-blocks.json exercises/forgotten.json
    exits 0 warptutor course check
    contains out 'params: these give 33 variants'
    contains out 'parts[blocks].hints: give two or more'
    contains out 'no unit lists "forgotten"'
    exits 1 warptutor course check --strict
    exits 2 warptutor course check forgotten
    contains err 'course.json: units: add "forgotten"'
}

test_the_manuals_example_passes_and_earns_follow_through() {
    warptutor course new mine --empty
    cd mine
    json_block() { awk -v want="$1" '/^```/ { on = /json/ && ++n == want; next } on' "$ROOT/docs/writing-exercises.md"; }
    json_block 1 >exercises/copy-time.json
    edit course.json '.units[0].items += ["copy-time"]'
    exits 1 warptutor answer copy-time size 50 --course .
    contains out 'That counts floats.'
    exits 0 warptutor answer copy-time time 2 --course .
    json_block 2 >course.json
    exits 0 warptutor course check
}

test_check_finds_a_starter_that_already_passes() {
    warptutor course new mine
    edit mine/exercises/vector-add.json '.lab.starter = .lab.solution'
    exits 1 warptutor course check vector-add --course mine
    contains out 'exercises/vector-add.json: lab.starter'
}

test_new_copies_the_course_and_overwrites_nothing() {
    exits 0 warptutor course new 'CS 149 (Fall)'
    equal "$(warptutor list --json --course 'CS 149 (Fall)' | jq -r .course)" cs-149-fall
    diff -r "$ROOT/exercises" 'CS 149 (Fall)/exercises'
    exits 2 warptutor course new 'CS 149 (Fall)' --empty
    contains err 'is not empty'
    exits 2 warptutor course new other --id 'Not An Id'
    [[ ! -e other ]] || fail 'a refused course left a folder'
}

test_the_key_has_each_students_own_answers() {
    warptutor course key ' Ada ' grace --assignment divergence --json >key.json
    warptutor init --student ada
    while IFS=$'\t' read -r exercise part answer; do
        exits 0 warptutor answer "$exercise" "$part" "$answer"
    done < <(jq -r '.papers[0].exercises[] | .id as $id | .parts[] | [$id, .id, .answer] | @tsv' key.json)
    equal "$(jq '.papers[0].exercises[0].code != .papers[1].exercises[0].code' key.json)" true
    equal "$(warptutor list divergence --json | jq -c '[.units[].items[].status] | unique')" '["done"]'
    exits 0 warptutor course key ada --assignment vector-grid --no-answers
    contains out 'How many blocks are launched?'
    lacks out 'Answer:'
}

test_an_assessed_exercise_answers_alike_whatever_is_right() {
    warptutor course new mine
    edit mine/course.json '.assessed = ["next-bottleneck", "global-index"]'
    exits 0 warptutor show next-bottleneck --json --course mine
    lacks out fewer-instructions
    for letter in a b c d; do
        exits 0 warptutor answer next-bottleneck diagnosis $letter --json --course mine
        lacks out fewer-instructions
    done
    # Only the first is right as C divides.
    for typed in 1000/256 2000/256; do
        exits 2 warptutor answer global-index owner $typed --course mine
        contains out 'as C does'
    done
}

test_the_students_copy_asks_the_same_and_gives_nothing_away() {
    warptutor course new mine
    edit mine/course.json '.assessed = ["gemm-coalesced", "gemm-tiled", "vector-grid"]'
    cp mine/kernels/gemm/gemm-tiled.cu mine/kernels/spare.cu
    echo '{}' >mine/exercises/next-quiz.json
    exits 0 warptutor course students theirs --course mine
    contains out 'gemm-tiled starts from kernels/gemm/gemm-naive.cu'
    for gone in kernels/{spare,gemm/gemm-tiled,gemm/gemm-coalesced}.cu exercises/next-quiz.json; do
        [[ ! -e theirs/$gone ]] || fail "$gone is in the students' copy"
    done
    lacks theirs/exercises/vector-grid.json 'rounded up'
    for copy in mine theirs; do
        warptutor course key ada --no-answers --json --course $copy >$copy.json
    done
    cmp mine.json theirs.json
    exits 0 warptutor course check --no-kernels --strict --variants 5 --course theirs
    exits 0 warptutor show gemm-tiled --start --course theirs
    exits 2 warptutor course key ada --course theirs
    for option in --hints --solution --run; do
        exits 2 warptutor show vector-grid $option --variant 0 --course theirs
        contains err 'is assessed'
    done
}

test_the_students_copy_holds_no_file_of_an_unlisted_lab() {
    warptutor course new mine
    edit mine/course.json '(.units[].items, .assignments[]?.items) -= ["gemm-naive", "transpose"] | .comment = "quiz"'
    sed -i '$ d' mine/exercises/transpose.json
    sed 's/TILE/SIDE/' mine/kernels/labs/transpose.cu >mine/kernels/labs/transpose.cu.bak
    echo '#include "shared.cuh"' >mine/kernels/demo.cu
    touch mine/kernels/shared.cuh
    echo 'See kernels/demo.cu, and later kernels/starters/transpose.cu.' >>mine/exercises/vector-add.md
    exits 0 warptutor course students theirs --course mine
    equal "$(cd theirs && find . -name 'gemm-naive*' -o -name 'transpose*')" ''
    contains out 'gemm-coalesced starts from an empty file'
    lacks theirs/course.json quiz
    [[ -e theirs/kernels/demo.cu && -e theirs/kernels/shared.cuh ]] || fail 'a named file is left out'
    exits 0 warptutor course check --no-kernels --strict --variants 2 --course theirs
}

test_show_gives_hints_and_answers_only_when_asked() {
    exits 0 warptutor show vector-grid
    contains out 'vectors of 2,000 elements'
    lacks out 'Hint'
    lacks out '2048'
    exits 0 warptutor show vector-grid threads --hints --solution --lesson
    contains out 'Guard the spare threads'
    contains out 'Hint 2: Multiply your blocks by 512.'
    contains out 'Answer: 2048 threads'
    lacks out 'How many blocks'
    [[ ! -e $WARPTUTOR_HOME ]] || fail 'show made a workspace'
    exits 2 warptutor show vector-gird
    contains err "did you mean 'vector-grid'"
    exits 2 warptutor show vector-grid nope
    contains err 'blocks, threads, divergent-warps'
    exits 2 warptutor show vector-grid --variant -1
}

test_show_puts_the_measurement_beside_the_answer() {
    exits 1 warptutor answer image-boundary divergent-warps 80
    exits 0 warptutor show image-boundary divergent-warps --run
    contains out 'You answered: 80'
    contains out 'Measured: 75 warps'
    exits 2 warptutor show barrier-wait --run
}

test_starting_a_lab_never_replaces_the_learners_file() {
    file=$(warptutor show vector-add --start --json | jq -r .file)
    contains "$file" solve
    echo '// mine' >"$file"
    exits 0 warptutor show vector-add --start
    equal "$(cat "$file")" '// mine'
}

test_list_follows_answers_and_changed_questions() {
    warptutor course new mine --empty
    status() { warptutor list --json --course mine | jq -c '.units[0].items[0] | [.status, .correct, .changed]'; }
    equal "$(status)" '["new",0,0]'
    exits 1 warptutor answer count-blocks blocks 3 --course mine
    equal "$(status)" '["started",0,0]'
    exits 0 warptutor answer count-blocks blocks 4 --course mine
    equal "$(status)" '["done",1,0]'
    edit mine/exercises/count-blocks.json '.params.n.default = 1010'
    equal "$(status)" '["started",0,1]'
}
