# Labs that need generated or listed inputs, supplied files, or outputs with several right answers.

set_up() { cp -r "$ROOT/tests/cases/authors/course" course; }

# attempt LAB SED-SCRIPT: runs the lab's solution after that edit, leaving the report in ./report.
attempt() {
    sed "$2" "course/kernels/solutions/$1.cu" >"$1.cu"
    warptutor run "$1.cu" --course course --no-prediction --json >report || true
    jq -r '.findings[] | .message, .advice' report >said
}

verdict_is() { equal "$(jq -r .verdict report)" "$1"; }

# edit LAB JQ-FILTER
edit() {
    jq "$2" "course/exercises/$1.json" >edited
    mv edited "course/exercises/$1.json"
}

test_the_example_course_checks() {
    set_up
    exits 0 warptutor course check --course course
    contains out "0 problems"
}

test_an_integer_may_be_off_by_what_the_lab_allows() {
    set_up
    attempt equalise ''
    verdict_is pass
    attempt equalise 's/+ 0.49f/+ (n == 6 ? 2 : 0)/'
    verdict_is wrong_result
    contains said "At height=2, width=3 (a dark corner)"
    contains said "out[0].x (row 0, column 0) is 16 where it should be 14, off by 2."
    lacks said "rounding"
    edit equalise 'del(.lab.parameters[1].within)'
    attempt equalise ''
    verdict_is wrong_result
}

test_a_data_file_may_be_saved_in_any_usual_way() {
    set_up
    local clean=course/kernels/data/corner.csv
    attempt equalise 's/+ 0.49f/+ (n == 6 ? 2 : 0)/'
    cp said first
    { printf '\xef\xbb\xbf' && sed 's/,/; /g; s/$/\r/' $clean && printf '\r\n# the end\r\n'; } >saved
    mv saved $clean
    attempt equalise 's/+ 0.49f/+ (n == 6 ? 2 : 0)/'
    cmp first said
    printf '1 2 3\n4 five 6\n' >$clean
    exits 2 warptutor run equalise.cu --course course
    contains err "corner.csv:2: 'five' is no number"
    printf '1 2 3\n' >$clean
    exits 2 warptutor run equalise.cu --course course
    contains err "has 3 numbers, but at this shape in holds 18"
    seq 250 267 >$clean
    exits 2 warptutor run equalise.cu --course course
    contains err "256 does not fit the type byte"
}

test_a_frontier_is_right_in_any_order_up_to_its_length() {
    set_up
    attempt frontier ''
    verdict_is pass
    attempt frontier 's/= ends\[edge\];/= edge \/ 3;/'
    verdict_is wrong_result
    contains said "which does not belong in the result"
    attempt frontier 's/next\[atomicAdd(count, 1)\] = ends\[edge\]/next[atomicAdd(count, 1)] = n == 4 ? 3 : ends[edge]/'
    verdict_is wrong_result
    contains said "is 3, which should be in the result only once. The order does not matter, but 2 is missing."
    attempt frontier 's/cudaMemset(count, 0, sizeof(int));/& if (n == 2) cudaMemset(count, 1, 1);/'
    verdict_is wrong_result
    contains said "At n=2 (an empty frontier): count[0] is 1 where it should be 0"
}

test_a_listed_case_can_be_named_as_a_shape() {
    set_up
    exits 0 warptutor trace course/kernels/solutions/frontier.cu --course course --shape '4#1' --dump level --json
    equal "$(jq -c '.dumps[0].values' out)" '[0,-1,1,1]'
    exits 2 warptutor run course/kernels/solutions/frontier.cu --course course --shape '5#1'
    contains err "none of the cases"
}

test_generated_inputs_reach_a_prediction_at_full_size() {
    set_up
    exits 0 warptutor profile course/kernels/solutions/frontier.cu --course course --json
    local some none
    some=$(jq '.prediction.launches[0].instructions' out)
    sed -i 's/% 4 == 0 ? 0 : -1/* 0 - 1/' course/kernels/references/graph.cuh
    exits 0 warptutor profile course/kernels/solutions/frontier.cu --course course --json
    none=$(jq '.prediction.launches[0].instructions' out)
    equal "$(jq -n "$some > 1.2 * $none")" true
}

test_a_checker_accepts_any_right_answer_and_says_what_is_wrong() {
    set_up
    attempt parents ''
    verdict_is pass
    attempt parents 's/= edge \/ 3/= edge % n/'
    verdict_is wrong_result
    contains said "which the lab's checker refuses. No edge leads from"
    edit parents 'del(.lab.parameters[2].checker)'
    attempt parents ''
    verdict_is wrong_result
}

test_a_race_is_harmless_only_where_the_lab_says_so() {
    set_up
    edit parents 'del(.lab.parameters[2].races)'
    attempt parents ''
    verdict_is race
}

test_a_supplied_launcher_cannot_be_replaced() {
    set_up
    attempt layer 's/void layer/void conv/'
    verdict_is compile_error
    contains said "line 7 of the lab's launcher"
    contains said "The lab supplies solve"
    { cat course/kernels/references/layer.cu && printf '#define solve unused\n#define layer plain\n'; } >layer.cu
    exits 1 warptutor run layer.cu --course course
    contains out "may not put another in its place"
}

test_a_supplied_header_wins_over_the_learners_copy() {
    set_up
    echo '#error an old copy' >utils.h
    attempt layer ''
    verdict_is pass
    attempt layer 's/width + q/width + q + 1/'
    verdict_is out_of_bounds
    contains said "line 12 of the lab's utils.h"
    equal "$(jq '.findings[0].line' report)" 0
}

test_mistakes_in_a_lab_name_their_field() {
    set_up
    cp -r course/exercises clean
    local change wanted
    while IFS='|' read -r change wanted; do
        cp clean/frontier.json course/exercises
        edit frontier "$change"
        exits 1 warptutor course check frontier --course course
        contains out "$wanted"
    done <<'ROWS'
.lab.parameters[0].generator = "nowhere"|a generator or a checker cannot be called
.lab.parameters[3].length = "ends"|length: must name another output
.lab.parameters[2].generator = "edge_end"|generator
.lab.cases[0].inputs.next = [1]|is none of the lab's input or inout buffers
.lab.reference = "vector-add"|must be a .cu file
.lab.parameters[4].type = "int2"|only a buffer may have a vector type
ROWS
}

test_course_check_reports_the_cheap_ways() {
    set_up
    edit frontier '.lab.goals = [{text: "Few bytes", measure: "global_load_bytes / n", at_most: 1000}]'
    exits 0 warptutor course check frontier --course course
    contains out "the reference meets them"
    contains out "one thread that does all the work"
    lacks out "decoy"
    edit frontier '.lab.goals = [{text: "Full warps", measure: "simd_efficiency", at_least: 0.2}]'
    exits 0 warptutor course check frontier --course course
    contains out "with a decoy launched beside it"
    lacks out "one thread"
    edit frontier '.lab.goals = [{text: "Shared out", measure: "longest_warp_instructions", at_most: 500}]'
    exits 0 warptutor course check frontier --course course
    lacks out "lab.goals:"
}

test_a_class_is_graded_on_such_labs() {
    set_up
    export WARPTUTOR_HOME=$PWD/home
    warptutor course students handout --course course >/dev/null
    warptutor init --student ada --course handout >/dev/null
    local lab
    for lab in equalise layer frontier parents; do
        warptutor show $lab --start >/dev/null
        cp course/kernels/solutions/$lab.cu "$(find "$WARPTUTOR_HOME" -name $lab.cu)"
    done
    sed -i 's/= edge \/ 3/= edge % n/' "$(find home -name parents.cu)"
    mkdir class
    (cd class && warptutor submit >/dev/null)
    exits 0 warptutor grade class --course course --out marks --json
    # Three of the files are provided solutions, which a person is asked to look at.
    equal "$(jq -r '.students[0].notes[]' out)" 'as it stands it would earn 30'
}

test_generators_and_checkers_reach_millions_of_elements() {
    exits 0 warptutor run "$ROOT/kernels/labs/histogram-private.cu" --shape 10000019x90 --no-prediction
    sed 's|scale = 1.0f / row.sum|scale = (blockIdx.x == 590 ? 2.0f : 1.0f) / row.sum|' \
        "$ROOT/kernels/labs/softmax-online.cu" >softmax-online.cu
    exits 1 warptutor run softmax-online.cu --shape 600x2000 --no-prediction --json
    jq -r '.findings[0].message' out >said
    contains said '(row 590, column'
}
