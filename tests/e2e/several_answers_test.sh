# What the debugger says of an output that may be right in more than one way, and what a profile
# says of lines in a file that the lab supplies.
. "$ROOT/tests/e2e/screen.sh"

AUTHORS=$ROOT/tests/cases/authors/course

# debug LAB SHAPE SCRIPT: opens one of the authors' solutions, as sed changes it.
debug() {
    sed "$3" "$AUTHORS/kernels/solutions/$1.cu" >"$1.cu"
    OPTIONS="debug $1.cu --course $AUTHORS --shape '$2'" SIZE="160 50" tutor
    sees Debugger
}

select_cell() { keys g && answer "$1"; }

test_no_one_value_is_asked_of_a_cell_in_any_order_or_past_the_length() {
    debug frontier '4#1' ''
    select_cell "next[0]"
    sees "next[0] is unwritten, and may end as any of the result's values"
    select_cell "next[2]"
    sees "next[2] is unwritten, and may end as anything"
    keys y
    sees "next[2] lies past the end of the result"
}

test_a_checkers_cell_may_differ_from_the_reference() {
    debug parents 70 ''
    select_cell "parent[3]"
    sees "may end as" "or as another value that the lab accepts"
    lacks screen "should end as"
}

test_the_reference_is_shown_as_only_one_right_result() {
    sed 's/= ends\[edge\];/= edge \/ 3;/' "$AUTHORS/kernels/solutions/frontier.cu" >frontier.cu
    warptutor debug frontier.cu --course "$AUTHORS" --shape '4#1' >out || true
    contains out "does not fit a right result"
    contains out "one right next"
}

test_run_names_the_lines_of_a_supplied_header() {
    exits 0 warptutor run "$ROOT/kernels/labs/fused-epilogue.cu" --lines
    contains out "code that the lab supplies"
    contains out "the lab's patch.cuh:"
    contains out "Registers and occupancy are for the A100"
    contains out "Predicted for the H100"
    contains out "Stores are not counted"
    exits 0 warptutor run "$ROOT/kernels/labs/fused-epilogue.cu" --json
    contains out "the lab's patch.cuh"
}
