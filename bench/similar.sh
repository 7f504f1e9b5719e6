#!/usr/bin/env bash
# Finds disguised copies among the independent solutions in tests/cases/similar, beside copydetect
# and SIM where they are installed, and then times a large class.
#   STUDENTS=1000
# A peer gives scores and no verdict. It gets the best threshold there is: just above its highest
# score for an honest pair of kernels that are not short.
set -euo pipefail
students=${STUDENTS:-1000} samples=$PWD/tests/cases/similar starters=$PWD/kernels/gemm course=$PWD
disguise=$(dirname "$WARPTUTOR")/bench/disguise
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# hand_in STUDENT LAB: takes the kernel from standard input.
hand_in() {
    mkdir -p "class/$1"
    echo "{\"format\": 1, \"student\": \"$1\", \"answers\": {}}" >"class/$1/answers.json"
    cat >"class/$1/$2.cu"
}

lab_of() {
    case $1 in
    tiled*) echo gemm-tiled ;;
    register*) echo gemm-register ;;
    *) echo gemm-naive ;;
    esac
}

grade() {
    "$WARPTUTOR" grade class --course "$course" --assignment gemm-naive,gemm-tiled,gemm-register \
        --out marks --json
}

# Each of these prints lines of STUDENT STUDENT SCORE.
warptutor_scores() { grade | jq -r '.similar[] | "\(.students[0]) \(.students[1] // "solution") \(.score)"'; }

sim_scores() {
    for lab in gemm-naive gemm-tiled gemm-register; do sim_c++ -p -e -s -T -t 1 -r 12 class/*/$lab.cu; done |
        awk '/consists for/ { split($1, a, "/"); split($7, b, "/"); print a[2], b[2], $4 / 100 }'
}

copydetect_scores() {
    "$(dirname "$(command -v copydetect)")/python" - "$starters" <<'PYTHON'
import glob, itertools, sys, copydetect
for lab, starter in (("naive", "../starters/gemm-naive"), ("tiled", "gemm-coalesced"), ("register", "gemm-tiled")):
    supplied = copydetect.CodeFingerprint(f"{sys.argv[1]}/{starter}.cu", 25, 1).hashes
    prints = {f.split("/")[1]: copydetect.CodeFingerprint(f, 25, 1, list(supplied))
              for f in glob.glob(f"class/*/gemm-{lab}.cu")}
    for a, b in itertools.combinations(prints, 2):
        print(a, b, max(copydetect.compare_files(prints[a], prints[b])[1]))
PYTHON
}

# tally TOOL COPIES: a copy is named after its original, up to the first dot.
tally() {
    "$1_scores" | awk -v tool="$1" -v copies="$2" '
        { split($1, a, "."); split($2, b, "."); pair = $1 < $2 ? $1 " " $2 : $2 " " $1
          if ($3 > score[pair]) score[pair] = $3
          kind[pair] = $1 ~ /^short/ ? "short" : a[1] == b[1] ? "copy" : "honest" }
        END { for (p in score) if (kind[p] == "honest" && tool != "warptutor" && score[p] > bar) bar = score[p]
              for (p in score) listed[kind[p]] += score[p] > bar
              printf "  %-11s %2d of %2d %13d %12d\n", tool, listed["copy"], copies, listed["honest"], listed["short"] }'
}

tools=(warptutor)
if command -v copydetect >/dev/null; then tools+=(copydetect); else echo 'copydetect is not installed'; fi
if command -v sim_c++ >/dev/null; then tools+=(sim); else echo 'SIM is not installed'; fi
printf '%-13s %8s %13s %12s\n' '' copies 'honest pairs' 'short pairs'
for level in 1 2 3 4 rewritten; do
    rm -rf class
    for file in "$samples"/*[0-9].cu; do
        name=$(basename "$file" .cu)
        hand_in "$name" "$(lab_of "$name")" <"$file"
        if [[ $level == rewritten && -e ${file%.cu}.rewritten.cu ]]; then
            hand_in "$name.copy" "$(lab_of "$name")" <"${file%.cu}.rewritten.cu"
        elif [[ $level != rewritten && $name != short* ]]; then
            "$disguise" "$file" "$level" "$level" | hand_in "$name.copy" "$(lab_of "$name")"
        fi
    done
    echo "disguise: $level"
    for tool in "${tools[@]}"; do tally "$tool" "$(find class -name '*.copy' | wc -l)"; done
done

# Every student disguises one of ten kernels, which gives as many pairs as a class can have.
((students > 0)) || exit 0
rm -rf class
for ((i = 0; i < students; i++)); do
    "$disguise" "$(printf '%s/tiled-%02d.cu' "$samples" $((i % 10 + 1)))" 4 $i | hand_in s$i gemm-tiled
done
grade >/dev/null
command time -f '%e %U %S' -o time "$WARPTUTOR" grade class --out marks --json >out
awk -v n="$students" -v pairs="$(jq '.similar | length' out)" \
    '{ printf "%d students, kernels already checked: %d pairs in %.1f s (%.1f of CPU)\n", n, pairs, $1, $2 + $3 }' time
