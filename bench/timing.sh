#!/usr/bin/env bash
# How close predicted times are to measured ones, and how long `profile` takes while every core
# runs one. Nsight Compute's columns were measured on the H100 alone.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/e2e/timing.sh

report() {
    echo "$1"
    predict_table "tests/cases/timing/$2" "$3" | accuracy |
        jq -r 'to_entries[] | "  \(.key) \(.value * 1000 | round / 1000)"'
}
report "H100, kernels that the model was developed on" cases.tsv h100
report "H100, kernels that were held back" unseen/cases.tsv h100
report "H200" cases.tsv h200 | grep -v 'agree\|_reads_\|traffic'
