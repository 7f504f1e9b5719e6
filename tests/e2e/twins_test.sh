# Each file in tests/cases/twins is an attempt at the lab that it is named after. Its first lines
# give the verdict that it should get, and text that its findings or their advice must hold:
#   // verdict: race
#   // says: __syncthreads() before line 12

check_twin() {
    local report said text
    report=$("$WARPTUTOR" run "$1" --no-prediction --json || true)
    said=$(jq -r '.findings[] | .message, .advice' <<<"$report")
    [[ $(jq -r .verdict <<<"$report") == "$(sed -n 's|^// verdict: ||p' "$1")" ]] ||
        echo "${1##*/} gets $(jq -r .verdict <<<"$report"): $said"
    [[ $(jq -r .verdict <<<"$report") == pass ]] || grep -q '^// says: ' "$1" ||
        echo "${1##*/} does not say what advice it should get"
    while IFS= read -r text; do
        [[ $said == *"$text"* ]] || echo "${1##*/} is not told '$text': $said"
    done < <(sed -n 's|^// says: ||p' "$1")
}

test_every_twin_gets_its_verdict_and_its_advice() {
    export -f check_twin
    printf '%s\0' "$ROOT"/tests/cases/twins/*.cu |
        xargs -0 -n 1 -P "$(nproc)" bash -c 'check_twin "$1"' - >complaints
    [[ ! -s complaints ]] || fail "$(cat complaints)"
}

test_every_lab_with_a_reference_kernel_has_a_twin_that_fails() {
    local file id count=0
    for file in $(grep -l '"reference": "kernels/' "$ROOT"/exercises/*.json); do
        id=$(basename "$file" .json) count=$((count + 1))
        [[ -n $(grep -L '^// verdict: pass' "$ROOT/tests/cases/twins/$id".*.cu) ]] || fail "$id has none"
    done
    ((count > 0)) || fail "no lab has a reference kernel"
}
