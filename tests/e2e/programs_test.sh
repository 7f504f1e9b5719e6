# Whole programs in learners' styles, which are model-written, against what an H100 prints for them.
# scripts/record-programs makes that record.

CASES=$ROOT/tests/cases/programs

# check_program ROW: prints what is wrong, if anything is.
check_program() {
    local name verdict build arguments input status want
    IFS=$'\t' read -r name verdict build arguments input <<<"$1"
    [[ $arguments != - ]] || arguments=
    mkdir "$name.run" && cd "$name.run" && ln -s "$CASES/$name"* .
    # shellcheck disable=SC2086
    "$WARPTUTOR" exec --json $build -- $arguments <<<"$input" >out 2>err && status=0 || status=$?
    [[ $(jq -r .verdict out) == "$verdict" ]] || { echo "$name is not $verdict:" && cat err out && return; }
    [[ $(jq .exit_status out) == "$status" ]] || echo "$name: the JSON has another exit status"
    jq -e 'all(.launches[]; .seconds > 0 or .fault)' out >/dev/null || echo "$name has a launch with no time"
    if [[ $name == fault_* ]]; then
        want=$(grep -n '// fault' "$name.cu" | cut -d : -f 1)
        jq -e --argjson line "$want" --arg kind "$verdict" --arg file "$name.cu" \
            'any(.findings[]; .kind == $kind and .file == $file and (.line == $line or .other_line == $line))' \
            out >/dev/null || echo "$name has no finding on line $want: $(cat out)"
        ((status != 0)) || echo "$name exits with 0"
        return
    fi
    # A program that is refused a call, and goes on to end well, exits with 1 here.
    [[ $verdict == pass ]] || status=$((status - 1))
    { jq -j .output out | grep -av time; echo "exit status $status"; } | diff - "$CASES/h100/$name.txt" ||
        echo "$name differs from the H100"
}

# check_programs PATTERN LEAST: those whose rows match, of which there are at least so many.
check_programs() {
    export -f check_program
    export CASES
    tail -n +2 "$CASES/programs.tsv" | grep -P "$1" >rows
    (($(wc -l <rows) >= $2)) || fail "the table has lost programs"
    xargs -d '\n' -n 1 -P "$(nproc)" bash -c 'check_program "$0"' <rows >wrong
    equal "$(cat wrong)" ""
}

test_right_programs_print_what_an_h100_does() { check_programs '^(?!fault_)' 60; }
test_faults_are_found_on_their_lines() { check_programs '^fault_' 12; }
