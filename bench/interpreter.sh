#!/usr/bin/env bash
# The interpreter's rate with every check on, beside Oclgrind's with its checks.
set -euo pipefail
timer=$(dirname "$WARPTUTOR")/bench/interpreter
cases=tests/cases/gemm/right
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Seconds for Oclgrind to build the kernel and run it on N x N matrices.
oclgrind_seconds() {
    local n=$1 bytes=$(($1 * $1 * 4))
    printf '%s\n' "$PWD/bench/peers/tiled.cl" tiled "$n $n 1" "16 16 1" \
        "<size=$bytes float fill=1>" "<size=$bytes float fill=2>" "<size=$bytes float noinit>" \
        "<size=4 int> $n" >"$scratch/launch.sim"
    hyperfine -N --runs 3 --export-json "$scratch/time.json" \
        "oclgrind-kernel --data-races --uninitialized $scratch/launch.sim" >/dev/null 2>&1
    jq '.results[0].median' "$scratch/time.json"
}

peer=0
if command -v oclgrind-kernel >/dev/null; then
    # The difference between two sizes leaves out the time to build.
    peer=$(jq -n "(96 * 96 * 96 - 16 * 16 * 16) / ($(oclgrind_seconds 96) - $(oclgrind_seconds 16)) / 1e6")
    printf 'Oclgrind, 16x16 tiles, N = 96, all cores: %.2f M multiply-adds/s\n' "$peer"
else
    echo 'SKIPPED Oclgrind: install it (apt install oclgrind) to compare'
fi

row() {
    local rates ratio=-
    rates=$("$timer" "$1" "$2" "$3")
    [[ $peer == 0 || $1 != */tiled16.cu ]] || ratio=$(jq -n "${rates% *} / $peer | round")
    printf '%-22s %5s %6s %18s %16s %10s\n' "$(basename "$1")" "$2" "$3" "${rates% *}" "${rates#* }" "$ratio"
}

printf '%-22s %5s %6s %18s %16s %10s\n' kernel N cores 'M multiply-adds/s' 'M instructions/s' 'x Oclgrind'
row $cases/tiled16.cu 256 1
for n in 96 256 511 512; do row $cases/tiled16.cu $n "$(nproc)"; done
for file in $cases/{naive,register_tile,split_k}.cu kernels/gemm/gemm-{vector,pipelined,split}.cu; do
    row "$file" 256 "$(nproc)"
done
row $cases/discards_garbage.cu 255 "$(nproc)"
