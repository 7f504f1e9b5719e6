# Makes students' work for the tiny course in tests/cases/class/course, where `grid` and `ridge`
# are worth 2 points each and the two labs 4 each.

COURSE=$ROOT/tests/cases/class/course
GEMMS=$ROOT/tests/cases/gemm

tutor() { warptutor "$@" --course "$COURSE"; }

# as ID COMMAND...: runs a command in that student's workspace.
as() { WARPTUTOR_HOME=$PWD/.homes/$1 tutor "${@:2}"; }

# number ID EXERCISE NAME: a parameter of that student's question, as they read it.
number() {
    [[ -d .homes/$1 ]] || as "$1" init --student "$1" >/dev/null
    as "$1" show "$2" | grep -oE "$3=[0-9]+" | head -1 | cut -d= -f2
}

blocks_of() { echo $((($(number "$1" grid n) + 7) / 8)); }
ridge_of() { echo $(($(number "$1" ridge peak) / 2)); }

# answers ID [RIDGE]: an answers.json that is all right, but for the ridge if one is given.
answers() {
    local blocks
    blocks=$(blocks_of "$1")
    jq -n --arg id "$1" --arg b "$blocks" --arg t $((blocks * 8)) --arg r "${2:-$(ridge_of "$1")}" \
        '{format: 1, student: $id, answers: {grid: {blocks: $b, threads: $t}, ridge: {point: $r}}}'
}

# hand_in PATH ID [RIDGE]: writes those answers in a folder, or in a zip if PATH ends in .zip.
hand_in() {
    local folder=$1
    [[ $1 != *.zip ]] || folder=$(mktemp -d .work.XXXXXX)
    mkdir -p "$folder" "$(dirname "$1")"
    answers "${@:2}" >"$folder/answers.json"
    [[ $1 != *.zip ]] || zip -qj "$1" "$folder/answers.json"
}

# grade PATH... [OPTION...]: grades into ./marks.
grade() { exits 0 tutor grade "$@" --out marks; }

# marks: "student:status:total" for each row of grades.csv, on one line.
marks() {
    sed -E '1d; s/"[^"]*"//g' "${1:-marks}/grades.csv" | cut -d, -f1,3,4 | tr , : | paste -sd' '
}

# overrides ROW...
overrides() {
    mkdir -p marks
    printf '%s\n' student,item,value,note "$@" >marks/overrides.csv
}
