#!/usr/bin/env bash
# The TUI on a pseudo-terminal: first screen, keys, idling and memory.
set -eu -o pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WARPTUTOR_HOME=$scratch/workspace WARPTUTOR_PROGRAM=$WARPTUTOR TERM=xterm-256color LC_ALL=C.UTF-8
mkdir "$WARPTUTOR_HOME"

# measure LABEL SCREEN ITEM KEYS...
measure() {
    for size in "80 24" "200 60"; do
        jq -n --arg screen "$2" --arg item "$3" \
            '{format: 1, tui: {"offered/student": true, "place/last": {screen: $screen, item: $item}}}' \
            >"$WARPTUTOR_HOME/progress.json"
        # shellcheck disable=SC2086
        "$(dirname "$WARPTUTOR")/bench/tui" "$1" $size "${@:4}"
    done
}

printf '%-42s %16s %31s %8s %6s\n' "" "first screen, ms" "a key, ms" "idle CPU" "peak"
printf '%-42s %8s %7s %7s %7s %7s %7s %8s %6s\n' "" median CPU median 95% most CPU ms/s MiB
measure "home, a new learner: moving" home vector-grid j k
measure "a lesson: paging" lesson programming-model G g
measure "a question: typing" question warp-divergence 4 '*' 8 '\025'
measure "a question: storing an answer" question vector-grid '3\r' '5\r'
measure "the roofline: changing the tile" question tiled-table '\020' t T q
measure "the lab: its source" lab gemm-split 2 G g 1

# Each lab's provided kernel at its largest small shape, or for a GEMM at one whose blocks run longer
# than at any of those: to the warp's end, steps each way there, back to its start, and steps there.
root=$(dirname "$0")/..
for file in "$root"/exercises/*.json; do
    read -r solution shape < <(jq -r '.lab // empty | [.solution, .small_shapes[-1] // "67x45x83"] | @tsv' "$file") || continue
    lab=$(basename "$file" .json)
    TUI_COMMAND="debug $root/$solution --lab $lab --shape $shape" \
        "$(dirname "$WARPTUTOR")/bench/tui" "the debugger: $lab" 200 60 G p p n '\033[H' n p
done

"$WARPTUTOR" course key ada --json | jq '.papers[0] | {format: 1, student, answers:
    (.exercises | map({key: .id, value: (.parts | map({key: .id, value: .answer}) | from_entries)})
        | from_entries)}' >"$WARPTUTOR_HOME/answers.json"
measure "home, everything answered" home vector-grid j '\r' q k
