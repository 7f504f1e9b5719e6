# A chunk of an array can happen to have the size of a pointer, or of a quarter of the array.

test_a_chunk_that_follows_another_is_not_taken_for_a_slip_in_its_size() {
    local report
    report=$("$WARPTUTOR" run "$ROOT/tests/cases/twins/host-streams.drops_the_remainder.cu" \
        --no-prediction --json || true)
    [[ $(jq -r .verdict <<<"$report") == wrong_result ]] || fail "$report"
    [[ $report != *"covers only"* ]] || fail "$report"
}
