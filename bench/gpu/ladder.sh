#!/usr/bin/env bash
# Times each rung of the kernel ladder beside cuBLAS, through `warptutor run --gpu`, and prints a
# Markdown table. Arguments are the labs to time; the default is all nine.
set -euo pipefail
WARPTUTOR=${WARPTUTOR:-build/warptutor}
shapes=(4096x4096x4096 1024x1024x1024 4095x4095x4095 65536x64x1024)
(($#)) || set -- gemm-{naive,coalesced,tiled,repair,register,vector,pipelined,tensor,split}

doctor=$("$WARPTUTOR" doctor --json || true)
jq -r '.gpu.message' <<<"$doctor"
[[ $(jq -r .gpu.status <<<"$doctor") == ok ]] || exit 1
jq -r '.compiler.version + "\n"' <<<"$doctor"

results=$(mktemp)
trap 'rm -f "$results"' EXIT
for lab; do
    for shape in "${shapes[@]}"; do
        # A rung that this card cannot run, or gets wrong, leaves a gap and says why.
        "$WARPTUTOR" run "kernels/gemm/$lab.cu" --gpu --shape "$shape" --json >>"$results" ||
            echo "$lab was not timed at $shape" >&2
    done
done

jq -rs --arg shapes "${shapes[*]}" '
    def row: "| " + join(" | ") + " |";
    def figure: . * 10 | round / 10 | tostring | if contains(".") then . else . + ".0" end;
    def rate: . / 1e12 | if . < 100 then figure else round | tostring end;
    def cell: if .seconds | not then "-"
              elif .cublas_seconds then "\(.flop_rate | rate) (\(.cublas_share * 100 | round)%)"
              else .flop_rate | rate end;
    def yardstick: if .cublas_seconds then .flops / .cublas_seconds.median | rate else "-" end;
    ($shapes | split(" ")) as $shapes
    | [range(0; length; $shapes | length) as $at | .[$at:$at + ($shapes | length)]] as $rungs
    | [.[].gpu | select(.seconds)] as $timed
    | (["TFLOP/s (share of cuBLAS)"] + $shapes | row),
      (["---"] + ($shapes | map("---:")) | row),
      ($rungs[] | ["`\(.[0].lab)`"] + map(.gpu | cell) | row),
      ($rungs[] | select(.[0].lab == "gemm-pipelined") | ["cuBLAS fp32"] + map(.gpu | yardstick) | row),
      ($rungs[] | select(.[0].lab == "gemm-tensor") | ["cuBLAS bf16"] + map(.gpu | yardstick) | row),
      "",
      ($timed | group_by(.peak_name)[] | "Peak, \(.[0].peak_name): \(map(.peak_flop_rate) | max | rate) TFLOP/s"),
      ($timed | select(length > 0) | "Peak, memory: \(map(.peak_byte_rate) | max / 1e9 | round) GB/s")
' "$results"
