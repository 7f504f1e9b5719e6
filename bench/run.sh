#!/usr/bin/env bash
# A cold `warptutor run` of every provided kernel and right case, on all of its lab's shapes and
# (GEMM only) at 256x256x256, beside `nvcc -c` on the same file. Then the growth with the work.
# `run` is the time to the verdict, and `predicted` the time to the prediction that follows it.
# Usage: bench/run.sh [FILE.cu...]
set -euo pipefail
: "${WARPTUTOR:=build/warptutor}" "${RUNS:=3}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WARPTUTOR_HOME=$scratch/workspace

# seconds RUNS COMMAND: the median
seconds() {
    hyperfine -N --style none --runs "$1" --export-json "$scratch/times.json" "$2" 2>/dev/null &&
        jq '.results[0].median' "$scratch/times.json" || echo nan
}

# The largest process of the run, compilers included, in MiB.
peak() {
    /usr/bin/time -f %M -o "$scratch/peak" "$@" >/dev/null || true
    echo $(($(tail -1 "$scratch/peak") / 1024))
}

files=("$@")
((${#files[@]})) || files=(kernels/gemm/*.cu kernels/labs/*.cu tests/cases/gemm/right/*.cu)
printf '%-34s %8s %9s %7s %9s %10s %14s\n' file 'run (s)' 'nvcc (s)' share 'peak MiB' '256^3 (s)' \
    'predicted (s)'
for file in "${files[@]}"; do
    ours=$(seconds "$RUNS" "$WARPTUTOR run $file --no-prediction")
    timed=$(seconds "$RUNS" "$WARPTUTOR run $file --json")
    theirs=nan large=nan
    if command -v nvcc >/dev/null; then
        theirs=$(seconds 1 "nvcc -arch=sm_80 -Ikernels/include -c $file -o $scratch/kernel.o")
    fi
    [[ $file == kernels/labs/* ]] || large=$(seconds 1 "$WARPTUTOR run $file --shape 256 --no-prediction")
    awk -v name="$(basename "$file")" -v ours="$ours" -v theirs="$theirs" -v large="$large" \
        -v timed="$timed" -v peak="$(peak "$WARPTUTOR" run "$file" --json)" '
        function cell(value, format) { return value == "nan" ? "-" : sprintf(format, value) }
        BEGIN {
            share = ours == "nan" || theirs == "nan" ? "nan" : 100 * ours / theirs
            printf "%-34s %8s %9s %7s %9d %10s %14s\n", name, cell(ours, "%.3f"), cell(theirs, "%.2f"),
                cell(share, "%.0f%%"), peak, cell(large, "%.3f"), cell(timed, "%.3f")
        }'
done

printf '\n%-34s %8s %17s %9s\n' 'tiled16.cu --shape' 'run (s)' 'M multiply-adds/s' 'peak MiB'
for side in 128 256 384 512 768; do
    command="$WARPTUTOR run tests/cases/gemm/right/tiled16.cu --shape $side --no-prediction"
    ours=$(seconds "$RUNS" "$command")
    # shellcheck disable=SC2086
    awk -v side="$side" -v ours="$ours" -v peak="$(peak $command)" \
        'BEGIN { printf "%-34s %8.3f %17.0f %9d\n", side, ours, side ^ 3 / ours / 1e6, peak }'
done
