# `review`, with real keys. screen.sh has a `tutor` of its own, so class.sh comes after it.
. "$ROOT/tests/e2e/screen.sh"
. "$ROOT/tests/e2e/class.sh"

review() { window "'$WARPTUTOR' review marks; echo \"exit status \$?\"; exec cat" "${1:-120}" "${2:-40}"; }

test_each_kind_of_case_is_decided_with_a_key() {
    configure "$BY_HAND"' | .late.percent_per_day = 10'
    mkdir class
    answers ada | jq '.answers.ridge.why = "They meet \u001b[31m there."' >class/ada_1_10_answers.json
    answers bob >class/bob_LATE_2_20_answers.json
    answers cy >class/cy_3_30_answers.json
    cp "$COURSE/kernels/solution.cu" class/cy_3_31_plain-gemm.cu
    answers deedee >class/dee_4_40_answers.json
    answers eve >class/eve_5_50_answers.json
    cp "$GEMMS/right/naive.cu" class/eve_5_51_mine.cu
    printf '%s\n' 'Student,ID,SIS Login ID,Section' Ada,1,ada,A Bob,2,bob,A Cy,3,cy,A Dee,4,dee,A Eve,5,eve,A >export.csv
    mkdir marks
    printf '%s\r\n' 'Value;Item;Student;Who' '-1;adjust;ada;me' >marks/overrides.csv
    grade class --roster export.csv --assignment grid,ridge,plain-gemm
    exits 0 warptutor review marks --json
    equal "$(jq -c '[.cases[] | .students[0] + " " + .item]' out)" \
        '["dee total","bob late","cy plain-gemm","eve plain-gemm","ada ridge.why"]'

    review
    sees "'deedee'"
    keys t
    sees 'How many days late'
    keys 2
    sees 'the kernel is the provided'
    sees '__global__'
    keys f Left
    sees 'Decided: plain-gemm = full'
    keys u c
    answer '2: Is this yours?'
    sees 'Comment on line 2: Is this yours?'
    keys p
    answer 5
    sees 'type a number from 0 to 4'
    keys C-u
    answer 1,5
    sees '1 mark mine.cu'
    keys 1
    sees 'They meet'
    keys Enter
    sees 'Tick a line'
    keys 1 2
    sees 'Ticked: 3 of 3'
    keys Enter
    sees 'Every case is decided'
    keys w
    sees 'exit status 0'
    equal "$(marks)" 'ada:graded:6 bob:graded:3.2 cy:graded:5.5 dee:graded:4 eve:graded:8'
    contains marks/overrides.csv '-1,adjust,ada,me,'
    contains marks/feedback/cy.txt 'comment: Is this yours?'
    exits 0 warptutor review marks
    contains out 'Nothing in marks waits'
}

test_one_of_two_uploads_is_chosen_and_quitting_keeps_the_decision() {
    hand_in class/first.zip ada 1
    hand_in class/second.zip ada
    grade class --assignment paper
    exits 0 warptutor review marks
    contains out 'Cases decided: 0 of 2.'
    review 80 24
    sees 'Review 1 of 2'
    keys n s
    sees 'Every case is decided'
    keys q
    sees 'Grade again'
    grade class
    equal "$(marks)" ada:graded:4
    exits 2 warptutor review class
    contains err 'holds no marks'
}

test_a_written_answer_in_the_tutor_may_hold_a_question_mark() {
    configure "$BY_HAND"
    exits 0 warptutor init --student ada --course course
    jq -n '{format: 1, tui: {"place/last": {screen: "question", item: "ridge"}}}' >"$WARPTUTOR_HOME/progress.json"
    window "'$WARPTUTOR'"
    sees 'Where is the ridge?'
    keys Tab
    answer 'They meet, no? Yes.'
    sees 'Your instructor marks this by hand'
    equal "$(jq -r .answers.ridge.why "$WARPTUTOR_HOME/answers.json")" 'They meet, no? Yes.'
}
