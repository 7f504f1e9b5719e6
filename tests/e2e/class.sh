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

# configure FILTER: from now on the course is a copy, with its course.json changed by a jq filter.
configure() {
    [[ -d course ]] || cp -r "$COURSE" course
    COURSE=$PWD/course
    jq "$1" course/course.json >course.new
    mv course.new course/course.json
}

# kernel FOLDER ID LAB FILE: hands in one kernel and no answers.
kernel() {
    mkdir -p "$1/$2"
    echo "{\"format\": 1, \"student\": \"$2\", \"answers\": {}}" >"$1/$2/answers.json"
    cp "$4" "$1/$2/$3.cu"
}

# Two written parts for `ridge`: an answer worth 3 by its rubric, and a report worth 5.
BY_HAND='.by_hand.ridge = [
    {id: "why", prompt: "Why is it there?", solution: "The two roofs meet.",
     rubric: [{id: "meet", text: "Says that the roofs meet", points: 2},
              {id: "units", text: "Gives the units", points: 1},
              {id: "vague", text: "Is vague", points: -1}]},
    {id: "report", prompt: "Hand in your report.", file: "report.pdf", points: 5}]'
