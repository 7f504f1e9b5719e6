# warptutor answer

verdict() { warptutor answer --json "$@" | jq -r .verdict || true; }
stored() { jq -r ".answers[\"$1\"][\"$2\"]" "$WARPTUTOR_HOME/answers.json"; }

test_every_row_of_the_answer_key_gets_its_verdict() {
    local exercise part typed want rows=0
    # read would merge the tabs around a blank answer.
    while IFS='|' read -r exercise part typed want; do
        warptutor answer --json --variant 0 "$exercise" "$part" "$typed" >out 2>&1 || true
        grep -qE "\"verdict\":\s*\"$want\"" out || fail "$exercise $part '$typed' is not $want: $(cat out)"
        rows=$((rows + 1))
    done < <(tail -n +2 "$ROOT/tests/cases/answer_key.tsv" | tr '\t' '|')
    ((rows > 90)) || fail "only $rows rows were read"
    [[ ! -e $WARPTUTOR_HOME ]] || fail "--variant stored something"
}

test_the_exit_status_follows_the_verdict() {
    exits 0 warptutor answer gemm-work ridge 20 flops per byte
    contains out "Correct: read as 20 FLOP/B"
    exits 1 warptutor answer gemm-work ridge -3
    contains out "Wrong"
    exits 2 warptutor answer gemm-work ridge "20 GB"
    contains out "asks for FLOP/B"
}

test_answers_are_stored_as_typed_unless_invalid() {
    exits 0 warptutor answer gemm-work flops "1.37 × 10¹¹"
    exits 2 warptutor answer gemm-work flops "a lot"
    equal "$(stored gemm-work flops)" "1.37 × 10¹¹"
}

test_a_named_mistake_is_explained() {
    exits 1 warptutor answer --json vector-grid blocks 3
    equal "$(jq -r .mistake out)" rounded-down
    equal "$(jq '.feedback | length > 20' out)" true
}

test_follow_through_uses_the_stored_answer() {
    equal "$(verdict vector-grid threads 1536)" wrong
    equal "$(verdict vector-grid blocks 3)" wrong
    exits 0 warptutor answer --json vector-grid threads 1536
    equal "$(jq .follow_through out)" true
    equal "$(verdict vector-grid threads 2048)" correct
}

test_an_assessed_answer_is_only_recorded() {
    local course=$ROOT/tests/cases/marking
    exits 0 warptutor answer --course "$course" --json quiz twice 100
    jq 'del(.read_as)' out >right
    exits 0 warptutor answer --course "$course" --json quiz twice 50
    equal "$(jq 'del(.read_as)' out)" "$(cat right)"
    equal "$(jq -r .verdict out)" recorded
    equal "$(stored quiz twice)" 50
    equal "$(verdict --course "$course" --variant 0 quiz twice 100)" recorded
    exits 2 warptutor answer --course "$course" quiz twice "100 s"
}

test_bad_usage_is_explained() {
    exits 2 warptutor answer vector-grid block 4
    contains err "its parts are blocks, threads"
    exits 2 warptutor answer vector-grids blocks 4
    exits 2 warptutor answer --variant -1 vector-grid blocks 4
    exits 2 warptutor answer vector-grid blocks "$(printf '(%.0s' {1..50000})"
    contains out "too long"
    exits 2 warptutor answer vector-grid blocks $'4\e[2J'
    lacks out $'\e'
}

test_one_of_a_thing_reads_back_in_the_singular() {
    equal "$(warptutor answer vector-grid divergent-warps '1 warps' --json | jq -r .read_as)" '1 warp'
}
