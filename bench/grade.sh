#!/usr/bin/env bash
# Times `grade` on Canvas downloads with a roster, at a tenth of each size and at full size.
#   STUDENTS=300   with every answer and five distinct kernels each, one a 128x128 register tile
#   SHEETS=10000   with every answer and no kernels
# The class with kernels is graded as the built-in course has it, then with partial credit for goals,
# shapes and faults, and at a tenth of its size with predicted times too.
# Memory is the peak of the largest process; a kernel's check also runs up to three compilers.
set -euo pipefail
students=${STUDENTS:-300} sheets=${SHEETS:-10000} jobs=${JOBS:-2}
make_class=$(dirname "$WARPTUTOR")/bench/make_class
cases=tests/cases/gemm
kernels=(gemm-naive=$cases/right/uncoalesced.cu gemm-coalesced=$cases/right/naive.cu
    gemm-tiled=$cases/right/tiled16.cu gemm-repair=$cases/wrong/missing_barrier.cu
    gemm-register=tests/cases/similar/register-01.cu)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# configure FILTER: makes the course a copy of the built-in one, changed by a jq filter.
configure() {
    mkdir -p "$scratch/course"
    cp -r exercises kernels "$scratch/course"
    jq "$1" course.json >"$scratch/course/course.json"
    rm -rf "$scratch/class/marks"
}
credit='.credit.gemm = {goals: 1, shapes_share: 0.5, fault_shares: {race: 0.7, out_of_bounds: 0.6}}'

# measure LABEL DOWNLOAD
measure() {
    command time -f '%e %U %S %M' -o "$scratch/time" "$WARPTUTOR" grade "$2" --course "$scratch/course" --json \
        --roster "$scratch/class/export.csv" --out "$scratch/class/marks" --jobs "$jobs" >"$scratch/out"
    jq -r '"\(.graded) \(.review) \(.kernels_checked)"' "$scratch/out" | paste -d' ' - "$scratch/time" |
        awk -v label="$1" '{ printf "%-28s %7d %7d %8d %8.2f %8.2f %9d\n", label, $1, $2, $3, $4,
            $5 + $6, $7 / 1024 }'
}

# class STUDENTS [LAB=FILE...]
class() {
    rm -rf "$scratch/class"
    "$make_class" "$scratch/class" "$@"
    configure .
}

printf '%-28s %7s %7s %8s %8s %8s %9s\n' "grade --jobs $jobs" graded review kernels seconds CPU 'peak MiB'
for size in $((sheets / 10)) "$sheets"; do
    ((size > 0)) || continue
    class "$size"
    measure 'answers only' "$scratch/class/submissions.zip"
done
for size in $((students / 10)) "$students"; do
    ((size > 0)) || continue
    class "$size" "${kernels[@]}"
    measure 'answers and five kernels' "$scratch/class/submissions.zip"
    if ((size < students)); then
        configure "$credit"' | .speed_tables = ["gemm"]'
        measure 'partial credit, predictions' "$scratch/class/submissions.zip"
    fi
    configure "$credit"
    measure 'partial credit' "$scratch/class/submissions.zip"
done
if ((students > 0)); then
    work=$scratch/class/s00001_1_900001_work.zip
    unzip -q "$scratch/class/submissions.zip" "${work##*/}" -d "$scratch/class"
    cp $cases/right/bank_conflicts.cu "$scratch/gemm-tiled.cu"
    zip -qj "$work" "$scratch/gemm-tiled.cu"
    zip -qj "$scratch/class/submissions.zip" "$work"
    measure 'regrade, one kernel changed' "$scratch/class/submissions.zip"
fi
