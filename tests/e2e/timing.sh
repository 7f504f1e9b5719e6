# Sets predictions beside the times recorded in a table of tests/cases/timing. The tests and
# bench/timing.sh share it.

# predict_row FOLDER DEVICE ROW: the row's columns and its profile, as one line of JSON.
predict_row() {
    local file arguments start=$EPOCHREALTIME
    local -a words
    IFS=$'\t' read -r file arguments _ <<<"$3"
    read -ra words <<<"$arguments"
    "$WARPTUTOR" profile "$1/$file" "${words[@]}" --device "$2" --json |
        jq -c --arg row "$3" --argjson start "$start" '{row: $row, prediction, took: (now - $start)}'
}

# predict_table TABLE DEVICE: an array with an object for each row that has a time for the device.
# `measured` holds the row's columns by name.
predict_table() {
    local column=3
    [[ $2 == h200 ]] && column=4
    export -f predict_row
    awk -F'\t' -v column=$column 'NR > 1 && $column != ""' "$1" |
        LC_ALL=C xargs -d '\n' -P "$(nproc)" -n 1 bash -c 'predict_row "$@"' - "$(dirname "$1")" "$2" |
        jq -s --arg names "$(head -n 1 "$1")" --argjson column $column '
            map((.row | split("\t")) as $cells
                | .real = ($cells[$column - 1] | tonumber)
                | .measured = ([($names | split("\t")), $cells] | transpose
                               | map({(.[0]): (.[1] | tonumber? // .)}) | add))'
}

# Reads such an array. A limiter agrees if Nsight Compute finds that unit within 15 points of the
# busiest, or if it is no unit and none is over 70% busy.
accuracy() {
    jq 'def at(share): sort | .[length * share | floor];
        def share(test): (map(select(test)) | length) / length;
        def factor: [., 1 / .] | max;
        def sum(key): [.prediction.launches[] | .[key] * .count] | add;
        def longest: .prediction.launches | max_by(.seconds);
        def agrees:
            .measured as $m | ([$m.dram_pct, $m.l2_pct, $m.l1_pct, $m.sm_pct] | max) as $top
            | {dram: $m.dram_pct, l2: $m.l2_pct, l1: $m.l1_pct, bank_conflicts: $m.l1_pct,
               spills: ([$m.l1_pct, $m.l2_pct] | max), issue: $m.sm_pct, fp32: $m.sm_pct,
               integer: $m.sm_pct, fp64: $m.sm_pct, special: $m.sm_pct, tensor: $m.sm_pct,
               constants: $m.sm_pct}[.prediction.limiter] as $busy
            | if $busy then $busy >= $top - 15
              else $top < 70 or (.prediction.limiter == "atomics" and $m.l1_pct == $top) end;
        def worst_stall(stalls): stalls | to_entries | max_by(.value).key
            | {mio_throttle: "short_scoreboard", lg_throttle: "long_scoreboard"}[.] // .;
        def stalls_agree: worst_stall(longest.stalls | del(.not_selected))
            == worst_stall(.measured | with_entries(select(.key | startswith("stall_")) | .key |= .[6:]));
        map(.prediction.seconds / .real) as $ratios
        | ($ratios | map(. - 1 | fabs)) as $errors
        | { cases: length,
            median_error: ($errors | at(0.5)),
            mean_error: ($errors | add / length),
            nine_in_ten_within: ($ratios | map(factor) | at(0.9)),
            worst: ($ratios | map(factor) | max),
            pairs_in_order: ([.[] as $a | .[] | select($a.real >= 1.5 * .real)
                              | $a.prediction.seconds > .prediction.seconds] | share(.)),
            in_range: share(.prediction.low <= .real and .real <= .prediction.high),
            limiters_agree: share(agrees),
            stalls_agree: share(stalls_agree),
            dram_reads_error: (map(select(.measured.dram_read_bytes > 1e6)
                | sum("dram_read_bytes") / .measured.dram_read_bytes - 1 | fabs) | at(0.5)),
            l2_traffic_error: (map(select(.measured.l2_sectors > 1e4)
                | sum("l2_bytes") / 32 / .measured.l2_sectors - 1 | fabs) | at(0.5)),
            median_took: (map(.took) | at(0.5)),
            longest_took: (map(.took) | max) }'
}
