#!/usr/bin/env bash
# `answer`, `solve` and `drill` as whole processes, and marking in bulk.
set -eu -o pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WARPTUTOR_HOME=$scratch/workspace

measure() {
    hyperfine --shell=none --ignore-failure --warmup 3 --runs 30 --export-json "$scratch/times.json" \
        "'$WARPTUTOR' $2" >/dev/null 2>&1
    jq -r '.results[0] | "\(1000 * .median) \(1000 * (.user + .system))"' "$scratch/times.json" | {
        read -r wall cpu
        LC_ALL=C printf '%-44s %9.1f %9.1f\n' "$1" "$wall" "$cpu"
    }
}

printf '%-44s %9s %9s\n' "Whole process" "median ms" "CPU ms"
measure "starting, and nothing else" "--version"
measure "answer, stored" "answer gemm-work flops '137.4 GFLOP'"
measure "answer, wrong, with a named mistake" "answer tiled-table traffic-64 8"
measure "answer, a formula" "answer register-blocking formula 'BMBN/(2(BM+BN))'"
measure "answer, not stored" "answer --variant 7 warp-divergence parity-divergent 32"
measure "solve occupancy" "solve occupancy device=h100 threads=256 regs=34"
measure "solve boundary, 2.6e14 elements" "solve boundary size=4000000001x65535 block=32x8"
measure "solve divergence, 1M threads tried" "solve divergence grid=4096 block=256 'cond=i % 3'"
measure "drill --status" "drill --status"
echo
"$(dirname "$WARPTUTOR")/bench/marking"
