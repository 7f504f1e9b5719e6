#!/usr/bin/env bash
# Takes the rows that the programs in bench/gpu/patterns print, adds warptutor's prediction to each,
# and prints a Markdown table for each unit of the course. It needs no GPU itself.
set -euo pipefail
WARPTUTOR=${WARPTUTOR:-build/warptutor}

if grep $'\twrong$' "$1" >&2; then
    echo "These results were wrong, so their times mean nothing." >&2
    exit 1
fi

while IFS=$'\t' read -r lab file shape seconds peer peer_seconds _; do
    { "$WARPTUTOR" profile "$file" --lab "$lab" --shape "$shape" --json || echo '{}'; } |
        jq -sc --arg lab "$lab" --arg file "$file" --arg shape "$shape" --arg peer "$peer" \
            --argjson seconds "$seconds" --argjson peer_seconds "$peer_seconds" \
            '$ARGS.named + {prediction: .[0].prediction}'
done <"$1" | jq -rs --slurpfile course course.json '
    def row: "| " + join(" | ") + " |";
    def ms: . * 1e3 | pow(10; 2 - (log10 | floor)) as $scale | . * $scale | round / $scale | tostring;
    def predicted: if .seconds | not then "-"
                   else (.seconds | ms) + if .confident then "" else " ?" end end;
    . as $rows
    | $course[0].units[]
    | [.items[] as $lab | $rows[] | select(.lab == $lab)] as $timed
    | select($timed | length > 0)
    | "## \(.title)\n",
      (["Lab", "Shape", "Measured, ms", "Predicted, ms", "Peer", "Peer, ms", "Share of peer"] | row),
      "|---|---|---:|---:|---|---:|---:|",
      ($timed[] | ["`\(.lab)`" + if .file | contains("/starters/") then ", starter" else "" end,
                   .shape, (.seconds | ms), (.prediction | predicted), .peer, (.peer_seconds | ms),
                   "\(100 * .peer_seconds / .seconds | if . < 10 then . * 10 | round / 10 else round end)%"]
                | row),
      ""'
