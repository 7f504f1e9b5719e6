# Grading kernels: verdicts, choosing files, the cache, and Gradescope.
. "$ROOT/tests/e2e/class.sh"

test_kernels_earn_points_by_verdict_and_goal() {
    for id in ada bob cy dee; do hand_in class/$id $id; done
    cp "$GEMMS/right/naive.cu" class/ada/plain-gemm.cu
    sed 's/$/\r/' "$GEMMS/right/naive.cu" >'class/ada/WIDE_Gemm (1).cu'
    iconv -t UTF-16 "$GEMMS/right/uncoalesced.cu" >class/bob/wide-gemm.cu
    cp "$GEMMS/wrong/missing_barrier.cu" class/cy/plain-gemm.cu
    cp "$COURSE/kernels/starter.cu" class/cy/wide-gemm.cu
    { echo '// all my own work' && sed 's/\brow\b/r/g' "$GEMMS/right/naive.cu"; } >class/dee/dee-plain-gemm.cu
    cp "$COURSE/kernels/starter.cu" class/dee/wide-gemm.cu
    grade class
    equal "$(marks)" 'ada:graded:12 bob:graded:6 cy:graded:4 dee:graded:8'
    contains marks/feedback/cy.txt race
    contains marks/notes.csv 'dee-plain-gemm.cu was marked as plain-gemm.cu'
}

test_doubtful_kernels_are_for_review_until_decided() {
    for id in ada bob cy dee; do hand_in class/$id $id; done
    cp "$COURSE/kernels/solution.cu" class/ada/plain-gemm.cu
    cp "$GEMMS/right/naive.cu" class/bob/mine.cu
    cp "$GEMMS/right/naive.cu" class/cy/plain-gemm.cu
    cp "$GEMMS/wrong/missing_barrier.cu" class/cy/plain-gemm-1.cu
    sed 's/0.0f/tex1Dfetch<float>(cudaTextureObject_t(0), 0)/' "$COURSE/kernels/solution.cu" \
        >class/dee/plain-gemm.cu
    grade class --assignment plain-gemm
    equal "$(marks)" 'ada:review: bob:review: cy:review: dee:review:'
    contains marks/notes.csv 'provided solution'
    contains marks/notes.csv 'mine.cu is named after no lab'
    contains marks/notes.csv 'either could be meant'
    contains marks/notes.csv '(unsupported)'
    overrides '*,plain-gemm,accept' dee,total,accept
    grade class --assignment plain-gemm
    contains marks/grades.csv dee,,review
    overrides ada,plain-gemm,0 bob,plain-gemm,mine.cu cy,plain-gemm,plain-gemm.cu dee,plain-gemm,full
    grade class --assignment plain-gemm
    equal "$(marks)" 'ada:graded:0 bob:graded:4 cy:graded:4 dee:graded:4'
}

test_the_starter_in_the_students_copy_earns_nothing() {
    cp -r "$COURSE" course
    COURSE=course
    cp "$GEMMS/right/uncoalesced.cu" course/kernels/starter.cu
    cp "$GEMMS/right/naive.cu" course/kernels/wide.cu
    sed -i 's|kernels/solution.cu|kernels/wide.cu|; s|kernels/starter.cu|kernels/solution.cu|' \
        course/exercises/wide-gemm.json
    jq '.assessed = ["plain-gemm"]' "$ROOT/tests/cases/class/course/course.json" >course/course.json
    exits 0 tutor course students handout
    for id in ada bob; do hand_in class/$id $id; done
    cp "handout/$(jq -r .lab.starter handout/exercises/wide-gemm.json)" class/ada/wide-gemm.cu
    tr '\n' '\r' <class/ada/wide-gemm.cu >class/bob/wide-gemm.cu
    grade class
    equal "$(marks)" 'ada:graded:4 bob:graded:4'
}

test_a_labs_reference_kernel_is_not_the_students_own() {
    cp -r "$COURSE" course
    COURSE=course
    cp "$GEMMS/right/uncoalesced.cu" course/kernels/slow.cu
    sed -i 's|"like": "gemm",|& "reference": "kernels/slow.cu",|' course/exercises/wide-gemm.json
    for id in ada bob; do hand_in class/$id $id; done
    cp course/kernels/slow.cu class/ada/wide-gemm.cu
    cp -r course/kernels class/bob
    grade class
    equal "$(marks)" 'ada:review: bob:graded:4'
    contains marks/notes.csv 'provided reference'
}

test_a_provided_kernel_with_small_changes_is_still_provided() {
    cp -r "$COURSE" course
    COURSE=course
    cp "$GEMMS/right/uncoalesced.cu" course/kernels/slow.cu
    cp course/kernels/slow.cu course/kernels/starter.cu
    sed -i 's/sum +=/sum -=/' course/kernels/starter.cu
    sed -i 's|"like": "gemm",|& "reference": "kernels/slow.cu",|' course/exercises/wide-gemm.json
    for id in ada bob cy dee eve fay; do hand_in class/$id $id; done
    cp course/kernels/slow.cu class/ada/wide-gemm.cu
    { grep -v '^//' course/kernels/slow.cu && echo ';'; } >class/bob/wide-gemm.cu
    sed 's/float sum/int unused = 0; &/' course/kernels/slow.cu >class/cy/wide-gemm.cu
    sed 's/\bsum\b/total/g' course/kernels/slow.cu >class/dee/wide-gemm.cu
    { echo '#include <cstdio>' && cat course/kernels/solution.cu && echo 'int unused;'; } >class/eve/wide-gemm.cu
    cp "$GEMMS/right/naive.cu" class/fay/wide-gemm.cu
    grade class --assignment wide-gemm
    equal "$(marks)" 'ada:review: bob:review: cy:review: dee:review: eve:review: fay:graded:4'
}

test_a_padded_starter_does_not_earn_the_share_for_being_right() {
    cp -r "$COURSE" course
    COURSE=course
    cp "$GEMMS/right/uncoalesced.cu" course/kernels/starter.cu
    sed -i 's/wrong_result/goal_missed/' course/exercises/wide-gemm.json
    for id in ada bob; do hand_in class/$id $id; done
    sed 's/float sum/int unused = 0; &/' course/kernels/starter.cu >class/ada/wide-gemm.cu
    cp "$GEMMS/right/naive.cu" class/bob/wide-gemm.cu
    grade class --assignment wide-gemm
    equal "$(marks)" 'ada:review: bob:graded:4'
    contains marks/notes.csv 'is the starter with a few additions'
}

test_honest_work_may_equal_a_short_solution() {
    hand_in class/ada ada
    cp -r "$COURSE" course
    COURSE=course
    sed 's/sum += /sum -= /' course/kernels/solution.cu >course/kernels/starter.cu
    cp course/kernels/solution.cu class/ada/plain-gemm.cu
    grade class
    equal "$(marks)" ada:graded:8
}

test_a_kernel_cannot_read_the_graders_files() {
    hand_in class/ada ada
    echo 'the secret is swordfish' >private.h
    { echo "#include \"$PWD/private.h\"" && cat "$GEMMS/right/naive.cu"; } >class/ada/plain-gemm.cu
    grade class
    ! grep -rq swordfish out marks || fail "the file leaked"
}

# Writes a stand-in for the program's own executable, which runs a line before each worker.
intercept_workers() {
    printf '#!/bin/bash\nif [[ $1 == grade-worker ]]; then %s; fi\nexec "%s" "$@"\n' "$1" "$WARPTUTOR" >program
    chmod +x program
    export WARPTUTOR_PROGRAM=$PWD/program
}

three_kernels() {
    for id in ada bob cy; do
        hand_in class/$id $id
        { echo "// $id" && cat "$GEMMS/right/naive.cu"; } >class/$id/plain-gemm.cu
    done
}

test_a_killed_run_goes_on_where_it_stopped() {
    three_kernels
    intercept_workers 'if echo >>workers && (($(wc -l <workers) == 3)); then kill -9 $PPID; exit; fi'
    exits 137 tutor grade class --out marks --jobs 1
    grade class --json
    equal "$(jq -c '[.kernels, .kernels_checked]' out)" '[3,1]'
    equal "$(marks)" 'ada:graded:8 bob:graded:8 cy:graded:8'

    cp -r "$COURSE" course
    COURSE=course
    sed -i 's/"points": 4/"points": 6/' course/exercises/plain-gemm.json
    grade class --json
    equal "$(jq -c '[.kernels_checked, .mean]' out)" '[0,10]'
    jq '.lab.goals = [{text: "Nothing", measure: "flops", at_most: 0}]' course/exercises/plain-gemm.json >lab
    mv lab course/exercises/plain-gemm.json
    grade class --json
    equal "$(jq -c '[.kernels_checked, .mean]' out)" '[3,7]'
    contains out 'None of the 3 kernels for plain-gemm passes'
}

test_our_own_failure_is_for_review_and_tried_again() {
    three_kernels
    intercept_workers 'if echo >>workers && (($(wc -l <workers) == 2)); then kill -9 $$; fi'
    grade class --jobs 1
    equal "$(marks)" 'ada:graded:8 bob:review: cy:graded:8'
    contains marks/notes.csv 'warptutor failed, not the student'
    grade class
    equal "$(marks)" 'ada:graded:8 bob:graded:8 cy:graded:8'
}

test_a_report_that_asks_for_review_is_not_cached() {
    hand_in class/ada ada
    sed 's/0.0f/tex1Dfetch<float>(cudaTextureObject_t(0), 0)/' "$GEMMS/right/naive.cu" >class/ada/plain-gemm.cu
    grade class
    grade class --json
    equal "$(jq -c '[.review, .kernels_checked]' out)" '[1,1]'
}

test_a_shortage_of_memory_is_no_zero() {
    hand_in class/ada ada
    { echo '#include <cuda/pipeline>' && cat "$GEMMS/right/naive.cu"; } >class/ada/plain-gemm.cu
    (ulimit -v 250000 && tutor grade class --out marks --jobs 1) >out 2>err || true
    [[ ! -e marks/grades.csv ]] || lacks marks/grades.csv ,graded,4,
    grade class
    equal "$(marks)" ada:graded:8
}

test_a_cached_report_that_was_cut_short_is_checked_again() {
    three_kernels
    grade class
    truncate -s 100 marks/.warptutor/cache/*/*.json
    grade class --json
    equal "$(jq -c '[.mean, .kernels_checked]' out)" '[8,3]'
}

test_a_lab_edited_during_the_run_is_not_cached_as_the_old_one() {
    hand_in class/ada ada
    cp "$GEMMS/right/naive.cu" class/ada/wide-gemm.cu
    cp -r "$COURSE" course
    intercept_workers "if mkdir once; then sed -i 's/\"at_most\": 4/\"at_most\": 0/' course/exercises/wide-gemm.json; fi"
    COURSE=course grade class
    equal "$(marks)" ada:review:
    grade class
    equal "$(marks)" ada:graded:8
}

# run_autograder EMAIL [STATUS]
run_autograder() {
    jq -n --arg email "$1" '{users: [{email: $email, id: 7, name: "Ada"}]}' >submission_metadata.json
    AUTOGRADER_ROOT=$PWD PATH=$(dirname "$WARPTUTOR"):$PATH exits "${2:-0}" source/run_autograder
}

test_the_gradescope_zip_grades_an_upload() {
    cp -r "$COURSE" course
    jq '.assessed = ["ridge"]' "$COURSE/course.json" >course/course.json
    exits 0 warptutor course gradescope --course course --out autograder.zip
    unzip -q autograder.zip -d source
    bash -n source/setup.sh
    tar tzf source/warptutor.tar.gz warptutor/Makefile >/dev/null
    hand_in submission ada@example.edu 1
    cp "$GEMMS/right/naive.cu" submission/plain-gemm.cu

    run_autograder Ada@Example.edu
    equal "$(jq -c '[.score, .output_format, [.tests[] | [.score, .status, .visibility]]]' results/results.json)" \
        '[6,"text",[[2,"passed","visible"],[0,"failed","after_published"],[4,"passed","visible"],[0,"failed","visible"]]]'
    touch submission/answers.pdf
    run_autograder ada@example.edu
    equal "$(jq -c '[.score, .extra_data.status]' results/results.json)" '[6,"review"]'
    jq -r .output results/results.json >with-wrong-answer
    hand_in submission ada@example.edu
    run_autograder ada@example.edu
    equal "$(jq -r .output results/results.json)" "$(cat with-wrong-answer)"
    run_autograder bob@example.edu
    equal "$(jq -c '[.extra_data.status, [.tests[].status]]' results/results.json)" '["review",["failed"]]'
    contains results/results.json "not one of the uploader's"
    intercept_workers 'kill -9 $$'
    run_autograder ada@example.edu 1
    [[ ! -e results/results.json ]] || fail "a worker's death has a score"
    WARPTUTOR_PROGRAM=/bin/false run_autograder ada@example.edu 1
    [[ ! -e results/results.json ]] || fail "our own failure has a score"
}
