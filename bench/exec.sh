#!/usr/bin/env bash
# `warptutor exec` on whole programs. `first` builds and runs the program, beside `nvcc` building it
# for a real card, and `again` runs it from the kept build. Then some programs at real sizes.
# Usage: bench/exec.sh [FILE.cu...]
set -euo pipefail
: "${WARPTUTOR:=build/warptutor}" "${RUNS:=5}"
command -v nvcc >/dev/null || { echo 'skipped: there is no nvcc on PATH' && exit 0; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache
cases=tests/cases/programs

# seconds [OPTION...] COMMAND: the median
seconds() {
    hyperfine -N --style none --runs "$RUNS" --export-json "$scratch/times.json" "$@" 2>/dev/null &&
        jq '.results[0].median' "$scratch/times.json"
}

# The very first use also prepares the toolkit that stands in for CUDA's, which is not timed.
"$WARPTUTOR" exec $cases/hello.cu >/dev/null 2>&1

files=("$@")
((${#files[@]})) || files=($cases/{hello,nbody,transpose,scan,softmax,symbols,thrust_sort}.cu)
printf '%-24s %9s %10s %9s %10s\n' file 'nvcc (s)' 'first (s)' overhead 'again (s)'
for file in "${files[@]}"; do
    copy=$scratch/$(basename "$file")
    cp "$file" "$copy"
    theirs=$(seconds "nvcc -arch=sm_90 $copy -o $scratch/program")
    first=$(seconds --prepare "sh -c 'echo >>$copy'" "$WARPTUTOR exec $copy")
    again=$(seconds "$WARPTUTOR exec $copy")
    awk -v name="$(basename "$file")" -v theirs="$theirs" -v first="$first" -v again="$again" \
        'BEGIN { printf "%-24s %9.2f %10.2f %8.0f%% %10.3f\n", name, theirs, first,
                 100 * (first / theirs - 1), again }'
done

printf '\n%-34s %10s %9s\n' 'from the kept build' seconds 'peak MiB'
for command in 'tiled_timed.cu -- 512' 'tiled_timed.cu -- 1024' 'tiled_timed.cu -- 2048' \
    saxpy_million.cu reduce_shuffle_million.cu; do
    # shellcheck disable=SC2086
    for _ in build measure; do
        /usr/bin/time -f '%e %M' -o "$scratch/used" "$WARPTUTOR" exec $cases/$command >/dev/null 2>&1
    done
    awk -v name="$command" '{ printf "%-34s %10.2f %9d\n", name, $1, $2 / 1024 }' "$scratch/used"
done
