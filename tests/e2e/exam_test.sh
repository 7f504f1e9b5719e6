# The mock exam, as a command and in the tutor. Time passes by moving the stored deadline.
. "$ROOT/tests/e2e/screen.sh"

cp -r "$ROOT/tests/cases/marking" course
OPTIONS="--course course"
PROGRESS=$WARPTUTOR_HOME/progress.json

exam() { warptutor exam --course course "$@"; }
right_answer() { echo $((2 * $(exam --json | grep -oP 'There are \K[0-9]+(?= bytes\.)' | tail -1))); }
typed() { jq -r ".exam.questions[0].answers.$1" "$PROGRESS"; }

run_out_of_time() {
    jq '.exam.started -= 86400 | .exam.deadline -= 86400' "$PROGRESS" >"$PROGRESS.new"
    mv "$PROGRESS.new" "$PROGRESS"
}

# Opens the tutor on the paper of an exam that the command has started.
sit() {
    exits 0 warptutor init --course course --student ada
    exits 0 exam "$@" --json
    tutor
    sees "Mock exam" left
}

test_nothing_is_told_until_the_exam_is_handed_in() {
    exits 0 exam loose <<<$'?\n!\nlots\n1\nq'
    contains out "There are no hints"
    contains out "Not recorded"
    contains out "marked when the exam ends"
    contains out "The clock is running"
    lacks out "Double it"
    lacks out wrong
    exits 0 exam --json
    for key in answer solution hints verdict score; do lacks out "\"$key\":"; done

    exits 0 exam <<<$':1\n'"$(right_answer)"$'\n:done'
    contains out "You answered 1. An empty line keeps that."
    contains out "You scored 1 of 1 points"
    contains out "Double it"
    equal "$(exam --status --json | jq -c '[.state, .skills[0].id, .questions[0].parts[0].verdict]')" \
        '["over","doubling","correct"]'
}

test_an_exam_leaves_answers_and_the_rest_of_progress_alone() {
    exits 0 warptutor answer --course course loose twice 100
    exits 0 warptutor drill --course course doubling --count 1 <<<'!'
    edit_json "$PROGRESS" '.unknown = [1]'
    cp "$WARPTUTOR_HOME/answers.json" answers
    cp "$PROGRESS" progress
    exits 2 exam --status
    contains err "not started"
    cmp progress "$PROGRESS"
    exits 0 exam loose <<<$'1\n:done'
    cmp answers "$WARPTUTOR_HOME/answers.json"
    equal "$(jq -S 'del(.exam)' "$PROGRESS")" "$(jq -S . progress)"
}

test_an_exam_that_ran_out_unseen_shows_its_marks() {
    exits 0 exam loose --minutes 5 <<<$'1\nq'
    run_out_of_time
    exits 0 exam <<<"2"
    contains out "The time ran out after 5:00"
    equal "$(typed twice)" 1
}

test_a_running_exam_is_only_replaced_on_request() {
    exits 0 exam loose <<<$'1\nq'
    exits 2 exam open
    contains err "an exam is running"
    exits 2 exam --new --minutes 0
    exits 2 exam --status --new
    equal "$(typed twice)" 1
    exits 0 exam --new loose
    equal "$(typed twice)" null
}

test_assessed_exercises_are_never_asked_or_explained() {
    exits 2 exam closed
    contains err assessed
    exits 0 exam --minutes 240 --json
    lacks out '"quiz"'
    edit_json course/course.json '.assessed += ["loose"]'
    exits 0 exam --hand-in
    contains out "1 of its questions is left out"
    lacks out "Double it"
}

test_a_paper_from_the_whole_course_can_be_marked() {
    exits 0 warptutor exam --minutes 240 --seed 1 --json
    exits 0 warptutor exam --hand-in
    contains out "Skill, the weakest first"
    contains out "Lessons to reread"
}

test_the_tutor_sets_an_exam_and_reviews_it() {
    exits 0 warptutor init --course course --student ada
    tutor
    sees "e exam"
    keys e
    sees "30 minutes" "[x] Open"
    lacks screen Closed
    keys Right Enter
    sees "left" "4. Doubling 0 of 1 answered"
    keys Down Down Down Enter
    sees "Question 4 of 4"
    answer "$(right_answer)"
    sees Recorded
    keys C-t C-o C-p
    sees "Question 3 of 4"
    keys C-n
    sees "Question 4 of 4" "1 of 1 part answered"
    lacks screen "Double it"
    back "1 of 1 answered"
    keys h
    sees "15 parts have no answer"
    keys Down Enter
    sees "You scored 1 of" "of the 35:00 allowed" "Skill, the weakest first"
    keys Left
    sees "Question 4 of 4" "Solution:" "Double it"
}

test_a_line_that_was_not_entered_survives_quitting() {
    sit numbers
    keys Enter
    type_in "3 +"
    keys Tab
    sees '"3 +" was not recorded for part 1'
    type_in 77
    sees "reads as 77"
    keys C-c
    sees "exit status 0"
    equal "$(typed threads)" 77
    tutor
    sees "Mock exam" "1 of 6 answered"
    back "your mock exam, by"
}

test_the_line_counts_when_the_time_runs_out() {
    sit loose
    keys Enter
    type_in "$(right_answer)"
    sees "reads as"
    run_out_of_time
    sees "The time is up" "You scored 1 of 1" "The time ran out"
}

test_the_map_offers_the_marks_of_an_exam_that_ran_out() {
    exits 0 warptutor init --course course --student ada
    exits 0 exam loose --json
    run_out_of_time
    tutor
    sees "your mock exam's marks (e)"
    keys e
    sees "You scored 0 of 1"
}
