# The TUI: questions, drills, submitting and the terminal itself.
. "$ROOT/tests/e2e/screen.sh"

test_a_newcomer_reaches_a_puzzle_and_a_right_answer_with_enter_alone() {
    editor "cp '$ROOT/$(jq -r .lab.solution "$ROOT/exercises/puzzle-map.json")' \"\$1\""
    tutor EDITOR="$PWD/editor"
    sees Welcome "student id"
    keys Enter
    eventually hides Welcome
    sees "0 of" "Enter open" "? help"
    keys Enter
    sees "One thread for each number" expected
    keys e
    sees "✓ Solved"
    keys Enter
    sees Lesson "Enter start the questions"
    keys Enter
    sees "mark<<<4, 256>>>" "Part 1 of"
    type_in '4*256'
    sees "reads as 1,024 threads"
    keys Enter
    sees "✓ Right: 1,024 threads" "Enter next"
    equal "$(stored '["programming-model"].threads')" '4*256'

    keys C-c
    sees "exit status 0"
    tutor
    sees "Part 2 of"
    lacks screen Welcome
}

test_the_first_start_sets_the_student_id() {
    tutor
    sees Welcome
    answer " Ada "
    sees " ada"
    equal "$(jq -r .student "$WARPTUTOR_HOME/answers.json")" ada
    keys j Enter Enter
    sees "$(warptutor show programming-model --json | grep -o 'mark<<<[0-9, ]*>>>' | head -1)"
    lacks screen "mark<<<4, 256>>>"
}

test_a_wrong_answer_leads_through_hints_to_the_solution() {
    resume question image-boundary
    answer "lots"
    sees "Not marked"
    [[ ! -e $WARPTUTOR_HOME/answers.json ]] || fail "an unreadable answer was stored"
    keys C-u Tab C-o
    sees "^O again"
    lacks screen "Solution:"
    answer 130
    sees "✗ Not yet: 130 warps"
    keys C-t
    sees "Hint 1/"
    keys C-t
    sees "Hint 2/"
    keys C-o
    sees "Solution: 1040 warps"
    answer 1040
    sees "✓ Right"
    keys Enter
    sees "Part 3 of" "1,040 warps" "200"
}

test_the_answer_line_edits_recalls_and_pastes() {
    resume question gemm-work
    keys Tab
    type_in '4096^3'
    keys Home
    type_in '3*'
    keys Enter
    sees "Not yet"
    keys BTab Tab C-u Up Home DC
    type_in 2
    sees "reads as 137,438,953,472"
    keys C-k C-u
    printf '2 × 4096³\n' | mux load-buffer -
    mux paste-buffer -p -t "$WINDOW"
    sees "2 × 4096³" "reads as 137,438,953,472"
    equal "$(stored '["gemm-work"].flops')" '3*4096^3'
    keys Enter
    sees "✓ Right"
}

test_the_calculator_hands_its_result_to_the_answer_line() {
    resume question gemm-work
    keys Tab =
    answer '4096^3'
    type_in '* 2'
    sees "= 137,438,953,472" "Part 2 of"
    keys Tab Enter
    sees "✓ Right"
}

test_choices_are_made_with_arrows_vi_keys_and_the_mouse() {
    resume question programming-model
    keys Tab Down
    sees "▸ a)"
    keys j j k
    sees "▸ b)"
    click "c)"
    sees "▸ c)"
    keys Enter
    eventually test -e "$WARPTUTOR_HOME/answers.json"
    equal "$(stored '["programming-model"].design')" c
    click "Esc back"
    click "Which element is mine?"
    sees "▸ ○ Which element"
    mouse 65 10 10
    eventually hides "1 Threads, blocks and grids"
}

test_help_lists_the_keys_of_the_screen() {
    resume question vector-grid
    keys '?'
    sees "^T F2 a hint" "the worked solution" "While typing"
    back "Part 1 of"
    back "Progress"
    keys '?'
    sees "pack your work"
    lacks screen "While typing"
}

test_an_assessed_item_hides_verdicts_hints_and_solutions() {
    own_course
    edit_json course/course.json '.assessed = ["barrier-wait"]'
    resume question barrier-wait
    keys C-t C-o C-o
    answer "4.1"
    sees "Recorded: 4.1"
    for secret in Right "Not yet" Hint Solution "^T" "^O" ✓ ✗; do lacks screen "$secret"; done
    keys C-p
    sees "It opens after"
    lacks screen "17.08"
    back "Part 1 of"
    back "1 of 3 recorded"
}

test_a_changed_question_keeps_the_old_answer_and_asks_again() {
    own_course
    warptutor answer --course course vector-grid blocks 4 >/dev/null
    edit_json course/exercises/vector-grid.json '(.params[] | select(.default == 2000)).default = 3000'
    resume home vector-grid
    sees "changed: answer again"
    keys Enter
    sees 'has changed since you answered "4"' "Part 1 of"
    answer 6
    sees "✓ Right"
    jq -e '.superseded | tostring | contains("\"4\"")' "$WARPTUTOR_HOME/answers.json" >/dev/null
}

test_a_drill_is_rated_and_leaves_the_answers_alone() {
    own_course
    edit_json course/course.json '.units = [.units[0] | .items = ["vector-grid"]] | del(.assignments)'
    resume home vector-grid
    keys d
    sees "Everything" new
    keys Enter
    sees "Drill 1 (new)"
    answer 999999
    sees "Not yet"
    keys Tab Tab Tab
    sees "0 of 1 right at the first try" "Due again"
    keys Enter
    sees "Drill 2"
    back "weak"
    [[ ! -e $WARPTUTOR_HOME/answers.json ]] || fail "a drill wrote answers.json"
}

test_submitting_lists_what_is_packed_unanswered_and_left_out() {
    warptutor init --student ada >/dev/null
    warptutor answer vector-grid blocks 1 >/dev/null || true
    mkdir -p "$WARPTUTOR_HOME/labs"
    for name in gemm-tiled gemm-tiled.wide; do
        cp "$ROOT/tests/cases/gemm/right/tiled16.cu" "$WARPTUTOR_HOME/labs/$name.cu"
    done
    SIZE="100 130" resume home vector-grid
    keys s
    sees "Enter packs"
    keys Enter
    sees "✓ Packed" "answers.json, gemm-tiled.cu" "left out (1) gemm-tiled.wide.cu" \
        "vector-grid: threads, divergent-warps"
    equal "$(unzip -Z1 ./*-ada.zip | sort | xargs)" "answers.json gemm-tiled.cu"
}

test_an_accepted_answer_survives_kill_9() {
    resume question vector-grid
    answer 4
    sees "✓ Right"
    kill -9 "$(cat pid)"
    tutor
    sees "Part 2 of" "4 blocks"
}

test_two_instances_lose_nothing_and_see_each_other() {
    resume question vector-grid
    local first=$WINDOW
    tutor
    sees "Part 1 of"
    keys Tab
    answer 2048
    WINDOW=$first answer 4
    sees "✓ Right" "4 blocks"
    equal "$(stored '["vector-grid"] | .blocks + " " + .threads')" "4 2048"

    warptutor init --student grace >/dev/null
    sees "student id was changed" " grace"
}

test_a_damaged_file_is_reported_and_left_alone() {
    resume question vector-grid
    echo '{"format": 1, "answ' >"$WARPTUTOR_HOME/answers.json"
    answer 4
    sees "answers.json" "left as it is" "› 4"
    lacks screen Right
    keys C-c
    sees "exit status"
    tutor
    sees "left as it is" "exit status 2"
    equal "$(cat "$WARPTUTOR_HOME/answers.json")" '{"format": 1, "answ'
}

test_a_full_disk_is_reported_and_the_answer_stays_on_the_line() {
    warptutor answer vector-grid blocks 4 >/dev/null
    cp "$WARPTUTOR_HOME/answers.json" before
    resume question vector-grid
    keys C-c
    sees "exit status 0"
    window "trap '' XFSZ; ulimit -f 0; exec '$WARPTUTOR'"
    sees "Part 2 of"
    answer 2048
    sees "not saved" "› 2048"
    lacks screen "Right:"
    cmp before "$WARPTUTOR_HOME/answers.json"
}

test_resizing_lays_the_screen_out_again() {
    resume question warp-divergence
    type_in 12
    resize 200 60
    sees "› 12" "$(grep -m1 '^## ' "$ROOT/exercises/warp-divergence.md" | cut -c4-)"
    resize 20 5
    sees "The window is too"
    resize 80 24
    sees "b[i] += j;" "› 12" "Esc back"
    equal "$(wc -l <screen)" 24
}

test_colour_is_used_but_never_needed() {
    resume question vector-grid
    answer 4
    sees "✓ Right"
    capture -e | grep -F "Right" | grep -qF '38;5;29m' || fail "a right answer is not green"
    ! capture -e | grep -qE $'\e\\[(4[0-8]|10[0-7])' || fail "a background colour is set"

    resume question image-boundary NO_COLOR=1
    answer 4
    sees "✗ Not yet"
    ! capture -e | grep -qE $'\e\\[([0-9]+;)*(3[0-8]|9[0-7])' || fail "NO_COLOR is not respected"
}

test_the_c_locale_gets_ascii_alone() {
    resume question register-limit LC_ALL=C
    answer '50 × 2'
    sees "+ Right: 100%"
    cp screen all
    keys C-p
    sees "the limit"
    cat screen >>all
    back "Part 1 of"
    back "Progress"
    ! LC_ALL=C grep -n '[^ -~]' all screen || fail "that is not ASCII"
}

test_the_terminal_is_restored_after_ctrl_c_and_signals() {
    for stop in C-c TERM INT HUP; do
        resume lesson vector-grid
        ! restored || fail "the tutor has not taken the terminal"
        if [[ $stop == C-c ]]; then keys C-c; else kill "-$stop" "$(cat pid)"; fi
        sees "exit status 0"
        restored || fail "not restored after $stop"
    done
}

test_ctrl_z_suspends_and_fg_returns() {
    resume question vector-grid
    keys C-c
    window "PS1='shell> ' exec bash --norc --noediting"
    sees "shell>"
    answer "'$WARPTUTOR'"
    sees "Part 1 of"
    type_in 4
    keys C-z
    sees Stopped
    eventually restored
    answer fg
    sees "› 4"
    keys Enter
    sees "✓ Right"
}

test_a_closed_terminal_ends_the_program() {
    resume home vector-grid
    mux kill-server
    eventually tutors_have_ended
}

test_without_a_terminal_it_names_the_commands() {
    exits 2 warptutor
    contains err "warptutor answer EXERCISE PART VALUE"
    tutor TERM=dumb
    sees "cannot draw on a terminal of type 'dumb'" "exit status 2"
}

test_random_keys_at_random_sizes_never_end_the_program() {
    local names=(Enter Enter Enter Escape Tab BTab Up Down Left Right PPage NPage Home End BSpace Space
        C-t C-o C-o C-p C-p C-r C-l C-n C-u C-w = '?' '!' '*' 1 2 3 0 a b c d e g G h H i j j j k l L m n N
        p p r R s t T u v w y é 漢) burst
    RANDOM=${SEED:-1}
    resume "${SCREEN:-home}" "${ITEM:-warp-divergence}"
    for ((round = 0; round < ${ROUNDS:-40}; round++)); do
        burst=()
        for ((i = 0; i < 12; i++)); do burst+=("${names[RANDOM % ${#names[@]}]}"); done
        keys "${burst[@]}"
        mouse $((RANDOM % 2 * 65)) $((1 + RANDOM % 80)) $((1 + RANDOM % 9))
        resize $((30 + RANDOM % 180)) $((11 + RANDOM % 50))
    done
    resize 80 24
    sees "warptutor ›"
    kill -TERM "$(cat pid)"
    sees "exit status 0"
    lacks screen CRITICAL
}

test_an_assignment_is_shown_as_due_and_can_be_packed_alone() {
    own_course
    edit_json course/course.json '.assignments = [
        {id: "old", title: "Week 0", items: ["vector-grid"], due: "2001-01-01T12:00:00Z"},
        {id: "waits", title: "Week 1", items: ["barrier-wait"], due: "2999-03-05T12:00:00Z"}]'
    warptutor init --student ada >/dev/null
    warptutor answer --course course barrier-wait waiting 1 >/dev/null || true
    SIZE="80 50" resume home vector-grid TZ=UTC
    sees "Due Week 1 by Tue 5 Mar 12:00" "Waiting at a barrier *"
    lacks screen "covers a vector *"
    keys s Enter Enter
    sees "✓ Packed Week 1" "Unanswered (2) barrier-wait:"
    test -s ./*-waits-ada.zip
}

test_one_unreadable_exercise_spoils_only_itself() {
    own_course
    echo '{"title": ' >course/exercises/global-index.json
    resume home global-index
    sees "global-index cannot be read"
    keys Enter
    sees "global-index.json"
    keys j Enter
    sees "Several blocks › puzzle-blocks.cu"
}

test_the_terminal_is_restored_after_a_crash() {
    ulimit -c 0
    for stop in SEGV ABRT; do
        resume lesson vector-grid ASAN_OPTIONS=handle_segv=0 UBSAN_OPTIONS=handle_segv=0
        kill "-$stop" "$(cat pid)"
        sees "Your answers and kernels are saved" "exit status $((128 + $(kill -l $stop)))"
        restored || fail "not restored after $stop"
    done
}

test_the_welcome_returns_until_it_is_answered() {
    tutor
    sees Welcome
    keys C-c
    sees "exit status 0"
    tutor
    sees Welcome "Esc close"
    back "q quit"
    back "q quits"
}

test_class_work_without_an_id_is_warned_of() {
    own_course
    edit_json course/course.json '.assessed = ["barrier-wait"]'
    resume question barrier-wait
    sees "Set your student id first"
}

test_a_zip_that_the_work_has_outrun_is_not_called_packed() {
    warptutor init --student ada >/dev/null
    resume home vector-grid
    keys s Enter
    sees "✓ Packed"
    warptutor answer vector-grid blocks 1 >/dev/null || true
    sees "pack it again" "Enter packs" "with 1 answer"
}

test_an_answer_left_without_enter_is_pointed_out_and_can_be_recalled() {
    resume question vector-grid
    type_in '2000/500'
    keys Tab
    sees '"2000/500" was not entered for part 1' "Part 2 of"
    keys BTab Up Enter
    sees "✓ Right: 4 blocks"
    keys Tab
    sees "Part 2 of"
    lacks screen "not entered"
    type_in 7
    back '"7" was not entered for part 2'
}

test_a_long_question_gives_up_its_empty_rows_first() {
    resume question bank-conflicts
    sees "One warp runs this kernel" "out[tid] = sum; │ }" "Part 1 of"
    lacks screen PgDn
}
