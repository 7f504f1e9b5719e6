# The TUI's lab, and one walk through the whole course.
. "$ROOT/tests/e2e/screen.sh"

CASES=$ROOT/tests/cases/gemm
LABS=$WARPTUTOR_HOME/labs

test_editing_runs_the_kernel_and_findings_lead_to_their_lines() {
    editor "cp '$CASES/wrong/missing_barrier.cu' \"\$1\""
    resume lab gemm-tiled VISUAL="$PWD/editor"
    sees "[ ] Intensity of at least 4" "not run"
    keys e
    sees "✗ race" "Try:" "[ ] Right on every shape, with no fault: not met"
    keys n
    sees "14✗ a[y][x] =" "race: At"

    # A save from another window, the way that editors do it.
    cp "$CASES/right/bank_conflicts.cu" saved && mv saved "$LABS/gemm-tiled.cu"
    sees "✓ pass" "[✓] Intensity of at least 4" "slower than the lab" "limiter bank conflicts"
    keys PageDown
    sees "Times to beat" "this run your best provided"
    keys t
    sees "Profile" "How busy each unit is"
    back "2 Source"
    keys 2
    sees "time instr sect ways" "32! 14"
    keys c
    eventually hides "instr sect"
    keys m
    sees "32-way bank conflict" "Memory › gemm at M="
    back "2 Source"
    keys p j j Enter
    sees "Barrier 1 of"
    back "2 Source"
    keys p j j j j Enter
    sees "● gemm-tiled"
}

test_a_wide_lab_leads_with_the_next_step_from_the_prediction_to_the_pass() {
    editor "sed 's/half > 0/half > 1/' '$ROOT/kernels/labs/dot-product.cu' >\"\$1\""
    SIZE="110 50" resume lab dot-product EDITOR="$PWD/editor"
    sees "Next: a Make your prediction" "2 Source" "1 Task" "3 Result" "__global__" "Store the dot"
    keys Enter 2 Enter 3
    sees "not run"
    cmp "$LABS/dot-product.cu" "$ROOT/kernels/starters/dot-product.cu"

    keys e
    sees "✗ wrong result" "Next: d Watch it go wrong in the debugger, at n=3." "missing"
    lacks screen wrong_result
    keys d
    sees "Debugger › n=3" "▶ 23"
    back "Next: e Fix it"
    keys w
    sees "› dot at n=3"
    back "Next: e Fix it"

    sed 's/partial/pooled/g' "$ROOT/kernels/labs/dot-product.cu" >"$LABS/dot-product.cu"
    sees "✓ Lab passed 10 of 10 points" "1 of 38 labs passed" "for speed" "Settle the predictions"
    eventually hides "Esc cancel"
    keys PageDown
    sees "Times to beat" "Threads of a block cooperate"
}

test_a_prediction_is_set_beside_its_measurement() {
    warptutor answer gemm-tiled intensity 4 >/dev/null || true
    SIZE="200 90" resume lab gemm-tiled
    keys r
    sees "goal missed" "still the starter" "You said 4 FLOP/B; the course's kernel measures 8 FLOP/B"
}

test_variants_are_copied_compared_and_handed_in_and_reset_keeps_a_backup() {
    resume lab gemm-tiled
    keys v n
    click "The provided gemm-naive"
    answer "a/b"
    sees "✗"
    keys C-u
    answer slow
    sees "gemm-tiled.slow.cu goal missed" "yours slow" "sectors per load 2.5 16.5" "limiter l1 l1" "▲ better ▼ worse"
    cmp "$LABS/gemm-tiled.slow.cu" "$ROOT/kernels/gemm/gemm-naive.cu"
    keys u
    sees "is now a copy of slow" "gemm-tiled.cu goal missed"
    cmp "$LABS/gemm-tiled.cu" "$ROOT/kernels/gemm/gemm-naive.cu"

    eventually hides "Esc cancel"
    back "1 Task"
    keys R j Enter
    sees "Back to the starter"
    cmp "$LABS/gemm-tiled.cu" "$ROOT/kernels/gemm/gemm-coalesced.cu"
    cmp "$(ls -t "$LABS"/backups/* | head -1)" "$ROOT/kernels/gemm/gemm-naive.cu"
}

test_a_run_shows_progress_takes_keys_and_can_be_cancelled() {
    # A compiler that never answers keeps the run going for as long as the test needs.
    printf '#!/bin/sh\nexec sleep 50\n' >slow && chmod +x slow
    OPTIONS="--course $ROOT" resume lab gemm-naive WARPTUTOR_PROGRAM="$PWD/slow"
    keys r
    sees Checking "Esc cancel"
    keys 2
    sees "__global__"
    back Cancelled
    sees "not run"
    keys Q
    sees "exit status 0"
}

test_a_failing_editor_is_reported_and_the_terminal_comes_back() {
    editor 'stty raw -echo; echo garbage; exit 3'
    resume lab vector-add EDITOR="$PWD/editor"
    keys e
    sees "failed with status 3" "e edit"
    lacks screen garbage

    editor 'echo "editing $1"; exec sleep 50'
    keys e
    sees editing
    restored || fail "the editor did not get a plain terminal"
    keys C-c
    sees "The editor" "e edit"
    rm editor
    keys e
    sees "was not found"
    keys Q
    sees "exit status 0"
    restored || fail "not restored at the end"
}

test_the_lab_lives_on_without_a_usable_gpu_and_with_hostile_text() {
    mkdir -p "$LABS"
    { printf '// \033[2J\033]0;title\007 \xff 漢字\n' && cat "$CASES/right/naive.cu"; } >"$LABS/gemm-naive.cu"
    resume lab gemm-naive
    sees "✓ pass"
    eventually hides "Esc cancel"
    keys u
    sees "On the GPU"
    keys 2 g
    sees "�[2J�]0;title� � 漢字" "✓ pass"

    rm "$LABS/gemm-naive.cu"
    keys r
    sees "No such file"
    lacks screen "✓ pass"
}

test_an_assessed_lab_keeps_its_solution_and_hints() {
    own_course
    edit_json course/course.json '.assessed = ["gemm-tiled"]'
    SIZE="100 70" resume lab gemm-tiled
    keys h s r
    sees "goal missed" "this run your best"
    eventually hides "Esc cancel"
    lacks screen provided
    keys 1
    sees "Your file"
    lacks screen Hint
    keys v n
    sees "The provided gemm-naive"
    lacks screen "The provided gemm-tiled"
}

test_a_student_completes_the_whole_course() {
    warptutor course key ada --json >key.json
    editor 'cp "$(cat solution)" "$1"'
    SIZE="120 40" tutor EDITOR="$PWD/editor"
    sees Welcome
    answer ada
    sees "0 of"
    keys Enter

    local id title kind typed count=0
    while IFS=$'\t' read -r id title kind; do
        if [[ $kind != puzzle ]]; then
            sees "$title › Lesson"
            keys Enter
        fi
        local presses=()
        while IFS= read -r typed; do
            presses+=(\; send-keys -t "$WINDOW" -l -- "$typed" \; send-keys -t "$WINDOW" Enter Enter)
        done < <(jq -r --arg id "$id" '.papers[0].exercises[] | select(.id == $id) | .parts[].answer' key.json)
        if ((${#presses[@]})); then
            mux "${presses[@]:1}"
            sees "Every part is right"
            keys Enter
        fi
        if [[ $kind != exercise ]]; then
            echo "$ROOT/$(jq -r .lab.solution "$ROOT/exercises/$id.json")" >solution
            sees "› $id.cu" "Next: e"
            keys e
            if [[ $kind == lab ]]; then sees "✓ pass"; else sees "✓ Solved"; fi
            keys Enter
        fi
        count=$((count + 1))
    done < <(warptutor list --json | jq -r '.units[].items[] | [.id, .title, if .puzzle then "puzzle" else .kind end] | @tsv')

    sees "$count of $count done" "The course is complete"
    keys s Enter
    sees "✓ Packed"
    lacks screen Unanswered
    lacks screen "not started"
}

test_the_lab_shows_the_gpus_run_and_outlives_its_faults() {
    own_course
    edit_json course/exercises/gemm-naive.json '.lab.gpu_shapes = ["20x40x10"]'
    mkdir -p mock "$LABS"
    ${CC:-cc} -shared -fPIC -I"$ROOT" -o mock/libcuda.so.1 "$ROOT/tests/gpu/mock_cuda.c" -lm
    cp "$CASES/right/naive.cu" "$LABS/gemm-naive.cu"
    while IFS='|' read -r how words; do
        SIZE="100 60" resume lab gemm-naive LD_LIBRARY_PATH="$PWD/mock" MOCK_GPU="$how"
        sees "✓ pass"
        eventually hides "Esc cancel"
        keys u
        sees "$words"
        [[ $how != right ]] || { keys p j j j j Enter && sees "your GPU, as measured"; }
        [[ $how != hang ]] || back Cancelled
        keys Q
        sees "exit status 0"
    done <<'CASES'
right|On the GPU
wrong|C[799]
hang|Running on the GPU
CASES
}

test_the_map_follows_kernels_changed_outside_and_a_changed_goal() {
    own_course
    mkdir -p "$LABS"
    cp "$ROOT/$(jq -r .lab.solution course/exercises/vector-add.json)" "$LABS/vector-add.cu"
    resume home vector-add
    sees "add two vectors lab, prediction open"
    keys q
    sees "exit status 0"

    edit_json course/exercises/vector-add.json '.lab.goals[0].at_least = 1000'
    tutor
    sees "add two vectors lab, short of goal"
    echo 'oops' >>"$LABS/vector-add.cu"
    sees "add two vectors lab, has a fault"
    keys s
    sees "Kernels that have not passed (1)" "vector-add.cu (has a fault)"
    back Progress
    keys Enter
    sees "compile error" "Next: e Fix the error on line" "│ oops"
}

test_a_deleted_variant_is_kept_among_the_backups() {
    mkdir -p "$LABS"
    echo "// mine" >"$LABS/vector-add.old.cu"
    resume lab vector-add
    keys v D j
    sees "▸ vector-add.old.cu"
    keys D
    sees "Deleted old" "Press n to copy"
    equal "$(ls "$LABS" | xargs)" "backups vector-add.cu"
    equal "$(cat "$LABS"/backups/vector-add.old.*.cu)" "// mine"
}

test_a_warning_in_the_margin_is_not_called_an_error() {
    SIZE="200 60" resume lab gemm-naive
    keys r
    sees "╰ warning: The compiler warns"
    lacks screen "compile error"
}

test_a_plain_run_of_the_labs_own_file_counts_as_progress() {
    state() { warptutor list --json | jq -r '.units[].items[] | select(.id == "gemm-naive").kernel'; }
    cp "$CASES/right/naive.cu" gemm-naive.cu
    warptutor run gemm-naive.cu >/dev/null
    [[ ! -e $WARPTUTOR_HOME ]] || fail "a run of another file made a workspace"
    mkdir -p "$LABS"
    mv gemm-naive.cu "$LABS"
    warptutor run "$LABS/gemm-naive.cu" --shape 4x4x4 >/dev/null
    equal "$(state)" not_run
    warptutor run "$LABS/gemm-naive.cu" >/dev/null
    equal "$(state)" pass
}
