#!/usr/bin/env bash
# `list`, `show` and `course` as whole processes, and drawing variants in bulk.
set -eu -o pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WARPTUTOR_HOME=$scratch/workspace

hyperfine --shell=none --warmup 1 --runs 5 --export-json "$scratch/times.json" \
    -n "list" "'$WARPTUTOR' list" \
    -n "show, with lesson and solution" "'$WARPTUTOR' show warp-divergence --lesson --solution" \
    -n "show, running 12 probes" "'$WARPTUTOR' show warp-divergence --run" \
    -n "course key, 100 students, one unit" "'$WARPTUTOR' course key --assignment intensity $(echo s{1..100})" \
    -n "course check --no-kernels" "'$WARPTUTOR' course check --no-kernels" >/dev/null 2>&1
printf '%-44s %9s %9s\n' "Whole process" "median ms" "CPU ms"
jq -r '.results[] | [.command, 1000 * .median, 1000 * (.user + .system)] | @tsv' "$scratch/times.json" |
    LC_ALL=C awk -F'\t' '{ printf "%-44s %9.1f %9.1f\n", $1, $2, $3 }'
echo
"$(dirname "$WARPTUTOR")/bench/draw"
