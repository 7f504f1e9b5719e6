# warptutor drill

drill() { warptutor drill --course "$ROOT/tests/cases/marking" "$@"; }
skill() { drill --json | jq -r ".skills[] | select(.id == \"$1\") | .$2"; }

test_a_right_answer_raises_mastery_and_leaves_answers_alone() {
    exits 0 warptutor answer --course "$ROOT/tests/cases/marking" loose twice 100
    cp "$WARPTUTOR_HOME/answers.json" before
    exits 0 drill doubling --seed 7
    equal "$(skill doubling level)" new
    local bytes
    bytes=$(grep -oP 'There are \K[0-9]+' out)
    exits 0 drill doubling --seed 7 --count 1 <<<$'lots\r\n'"2 x $bytes"
    contains out "Invalid"
    contains out "1 of 1 right at the first try"
    equal "$(skill doubling level)" learning
    cmp before "$WARPTUTOR_HOME/answers.json"
}

test_a_failed_skill_is_explained_and_comes_back_first() {
    exits 0 drill doubling <<<$'?\n1\n2\nq'
    contains out "Hint 1 of 2"
    contains out "The answer is"
    equal "$(drill --json | jq .due)" 1
    exits 0 drill
    contains out "Drill 1 (due): Doubling"
}

test_assessed_exercises_and_unknown_units_are_refused() {
    exits 2 drill closed
    contains err "assessed"
    exits 2 drill nothing
    contains err "the units are open, closed"
}

test_the_whole_course_drills_without_end() {
    printf '!\n%.0s' {1..60} >keys
    exits 0 warptutor drill --seed 1 <keys
    contains out "Drill 6 ("
    exits 0 warptutor drill --status intensity
    contains out "Mastery"
}

test_a_damaged_progress_file_is_kept() {
    mkdir "$WARPTUTOR_HOME"
    echo '{"format": 1, "drills": ' | tee before >"$WARPTUTOR_HOME/progress.json"
    exits 2 drill doubling <<<'!'
    cmp before "$WARPTUTOR_HOME/progress.json"
}
