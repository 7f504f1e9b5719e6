# Whatever a student hands in is marked, sent to review by name, or plainly not work.
. "$ROOT/tests/e2e/class.sh"

RIGHT=$GEMMS/right/naive.cu
WRONG=$GEMMS/wrong/transposed_b.cu

# with_kernel ID FILE: a folder with right answers, and that file as the lab's kernel.
with_kernel() {
    hand_in class/$1 $1
    cp "$2" class/$1/plain-gemm.cu
}

grade_lab() { grade "${1:-class}" --assignment paper,plain-gemm; }

test_a_fix_beside_the_marked_kernel_is_for_review() {
    for id in ada bob cy dee fay; do with_kernel $id "$WRONG"; done
    cp "$RIGHT" class/fay/new.txt
    with_kernel eve "$RIGHT"
    cp "$RIGHT" class/ada/plain-gemm-fixed.cu
    cp "$RIGHT" class/bob/final.cu
    cp "$RIGHT" class/cy/plain-gemm.v2.cu
    cp "$WRONG" class/dee/same.cu
    cp "$RIGHT" class/dee/wide-gemm.cu
    cp "$WRONG" class/eve/first-try.cu
    grade_lab
    equal "$(marks)" 'ada:review: bob:review: cy:review: dee:graded:4 eve:graded:8 fay:review:'
    contains marks/notes.csv 'ada/plain-gemm-fixed.cu is not the file that was marked'
    contains marks/notes.csv 'bob/final.cu is named after no lab'
    contains marks/notes.csv 'not marked: class/eve/first-try.cu'
    overrides ada,plain-gemm,plain-gemm-fixed.cu bob,ignore,final.cu cy,plain-gemm,accept
    grade_lab
    equal "$(marks)" 'ada:graded:8 bob:graded:4 cy:graded:4 dee:graded:4 eve:graded:8 fay:review:'
}

test_a_document_is_for_review_where_it_could_hold_work() {
    for id in ada bob cy dee eve; do with_kernel $id "$RIGHT"; done
    answers ada | jq 'del(.answers.ridge)' >class/ada/answers.json
    answers bob 1 >class/bob/answers.json
    answers cy 1 >class/cy/answers.json
    answers dee | jq 'del(.answers.ridge)' >class/dee/answers.json
    rm class/eve/plain-gemm.cu
    touch class/ada/IMG_0042.jpg 'class/bob/Lösung.docx' class/{cy,eve}/report.pdf \
        class/dee/{README.md,Makefile,a.out,.gitignore}
    grade_lab
    equal "$(marks)" 'ada:review: bob:review: cy:graded:6 dee:graded:6 eve:review:'
    contains marks/notes.csv 'IMG_0042.jpg is not a file that warptutor reads, and may be meant for ridge'
    contains marks/notes.csv 'not marked: class/cy/report.pdf'
    lacks marks/notes.csv dee
    overrides '*,ignore,report.pdf' '*,ignore,jpg'
    grade_lab
    equal "$(marks)" 'ada:graded:6 bob:review: cy:graded:6 dee:graded:6 eve:graded:4'
}

test_a_kernel_in_another_form_is_for_review() {
    local id
    for id in docx cpp pdf rtf notebook page empty binary link; do hand_in class/$id $id; done
    touch class/docx/Plain_GEMM.docx class/cpp/main.cpp class/empty/plain-gemm.cu
    echo '%PDF-1.4' >class/pdf/plain-gemm.cu
    { echo '{\rtf1\ansi' && cat "$RIGHT"; } >class/rtf/plain-gemm.cu
    jq -Rs '{cells: [{source: .}]}' "$RIGHT" >class/notebook/plain-gemm.cu
    { echo '<!DOCTYPE html><pre>' && cat "$RIGHT"; } >class/page/plain-gemm.cu
    gzip <"$RIGHT" >class/binary/plain-gemm.cu
    echo 'My kernel is at https://example.edu/share/1' >class/link/plain-gemm.cu
    grade_lab
    equal "$(cut -d, -f3,8 marks/grades.csv | sed 1d | sort -u)" review,
    for reason in 'Plain_GEMM.docx is not a .cu file' 'is a PDF' 'is a rich-text' 'is a notebook' 'is empty'; do
        contains marks/notes.csv "$reason"
    done
    overrides '*,plain-gemm,1'
    grade_lab
    equal "$(cut -d, -f3,4 marks/grades.csv | sed 1d | sort -u)" graded,5
}

test_code_in_an_unlikely_place_is_not_lost() {
    for id in ada bob; do hand_in class/$id $id; done
    with_kernel cy "$WRONG"
    cp "$RIGHT" class/ada/README.md
    cp "$RIGHT" class/bob/wide-gemm.cu
    cp "$RIGHT" class/cy/notes.html
    grade_lab
    equal "$(marks)" 'ada:review: bob:graded:4 cy:review:'
    contains marks/notes.csv 'not marked: class/bob/wide-gemm.cu'
}

test_a_notebooks_first_line_is_passed_over() {
    hand_in class/ada ada
    { echo '%%writefile plain-gemm.cu' && cat "$RIGHT"; } >class/ada/plain-gemm.cu
    grade_lab
    equal "$(marks)" ada:graded:8
}

test_a_whole_program_without_solve_is_for_review() {
    with_kernel bob "$RIGHT"
    sed -i 's/return;/return/' class/bob/plain-gemm.cu
    hand_in class/ada ada
    { sed '/extern "C"/,$d' "$RIGHT" && echo 'int main() { gemm<<<1, 1>>>(0, 0, 0, 0, 0, 0); }'; } \
        >class/ada/plain-gemm.cu
    grade_lab
    equal "$(marks)" 'ada:review: bob:graded:4'
    contains marks/notes.csv 'ada/plain-gemm.cu has no `solve`'
}

test_a_kernel_that_exists_only_as_a_backup_is_for_review() {
    for id in ada bob cy; do hand_in class/$id $id; done
    with_kernel dee "$WRONG"
    mkdir -p class/{ada,dee}/labs/backups class/bob/.work/labs
    cp "$COURSE/kernels/starter.cu" class/ada/labs/plain-gemm.cu
    for place in {ada,dee}/labs/backups/plain-gemm.1.cu bob/.work/labs/plain-gemm.cu cy/plain-gemm.cu~; do
        cp "$RIGHT" "class/$place"
    done
    zip -qr class.zip class
    for download in class class.zip; do
        grade_lab $download
        equal "$(marks)" 'ada:review: bob:review: cy:review: dee:graded:4'
        contains marks/notes.csv 'ada/labs/backups/plain-gemm.1.cu is a backup'
    done
}

test_a_file_between_the_uploads_finds_its_student() {
    printf '%s\n' login,name ada,Ada bob,Bob 'cy,Cy King' dee,Dee >roster.csv
    hand_in class/ada.zip ada 1
    hand_in class/4711/work.zip bob 1
    touch class/{ada-answers.pdf,4711/answers.pdf,'Cy King.docx',syllabus.pdf}
    grade class --assignment paper --roster roster.csv
    equal "$(marks)" 'ada:review: bob:review: cy:review: dee:missing:'
    contains marks/notes.csv 'class/Cy King.docx'
    equal "$(grep -A9 'in no submission' out | sed 1d)" '  class/syllabus.pdf'
}

test_a_document_does_not_vouch_for_one_of_two_uploads() {
    printf '%s\n' login ada >roster.csv
    hand_in class/first.zip ada
    hand_in class/second.zip ada 1
    touch class/ada.pdf
    grade class --assignment paper --roster roster.csv
    equal "$(marks)" 'ada:review: ada:review:'
}

test_work_in_an_earlier_attempt_or_typed_into_the_form_is_for_review() {
    hand_in class/Q_ada_attempt_2027-03-02-09-00-00_a.zip ada
    cp "$RIGHT" class/Q_ada_attempt_2027-03-01-09-00-00_plain-gemm.cu
    for id in bob cy; do hand_in class/Q_${id}_attempt_2027-03-01-09-00-00_a.zip $id; done
    printf 'Name: B (bob)\n\nSubmission Field:\n%s\n' '__global__ void gemm' >class/Q_bob_attempt_2027-03-01-09-00-00.txt
    printf 'Name: C (cy)\n\nSubmission Field:\n%s\n' 'There is no student submission text data for this assignment.' \
        >class/Q_cy_attempt_2027-03-01-09-00-00.txt
    grade_lab
    equal "$(marks)" 'ada:review: bob:review: cy:graded:4'
}

test_too_many_files_concern_one_student() {
    for id in ada bob; do hand_in class/$id $id; done
    touch class/ada/{1..5000}.png
    grade_lab
    equal "$(marks)" 'ada:review: bob:graded:4'
    contains marks/notes.csv 'limit of 5000 files'
}

test_an_answer_that_cannot_be_read_is_for_review() {
    hand_in class/ada ada 'twenty or so'
    grade class --assignment paper
    equal "$(marks)" ada:review:
    contains marks/notes.csv "'twenty or so'"
}

# split_kernel MAIN HEADER [NAME]: the right kernel in two files; NAME is what the first includes.
split_kernel() {
    mkdir -p "$(dirname "$1")" "$(dirname "$2")"
    { echo '#pragma once' && sed '/extern "C"/,$d' "$RIGHT"; } >"$2"
    { echo "#include \"${3:-gemm.cuh}\"" && sed -n '/extern "C"/,$p' "$RIGHT"; } >"$1"
}

test_a_kernels_own_files_travel_through_submit() {
    as ada init --student ada >/dev/null
    local labs=.homes/ada/labs
    split_kernel $labs/plain-gemm.cu $labs/include/plain-gemm-kernel.cu include/all.cuh
    printf '#include "plain-gemm-kernel.cu"\n#include "empty.h"\n' >$labs/include/all.cuh
    touch $labs/{empty.h,unused.cuh}
    exits 0 as ada submit --assignment plain-gemm --out class/ada.zip
    equal "$(unzip -Z1 class/ada.zip | sort | paste -sd' ')" \
        'answers.json empty.h include/all.cuh include/plain-gemm-kernel.cu plain-gemm.cu'
    grade class --assignment plain-gemm
    equal "$(marks)" ada:graded:4
    lacks marks/notes.csv ada
}

test_headers_are_found_in_the_students_own_upload_alone() {
    mkdir class
    answers ada >class/ada_1_10_answers.json
    split_kernel class/ada_1_11_plain-gemm-1.cu class/ada_1_12_Gemm-2.cuh include/gemm.cuh
    answers bob >class/bob_2_20_answers.json
    split_kernel class/bob_2_21_plain-gemm.cu elsewhere/gemm.cuh ada_1_12_Gemm-2.cuh
    answers cy >class/cy_3_30_answers.json
    split_kernel class/cy_3_31_plain-gemm.cu elsewhere/gemm.cuh ../elsewhere/gemm.cuh
    answers dee >class/dee_4_40_answers.json
    cp "$RIGHT" class/dee_4_41_plain-gemm.cu
    grade_lab
    equal "$(marks)" 'ada:graded:8 bob:review: cy:review: dee:graded:8'
}

test_a_changed_header_is_checked_again() {
    hand_in class/ada ada
    split_kernel class/ada/src/plain-gemm.cu class/ada/include/gemm.cuh ../include/gemm.cuh
    grade_lab
    equal "$(marks)" ada:graded:8
    sed -i 's/sum +=/sum -=/' class/ada/include/gemm.cuh
    grade_lab
    equal "$(marks)" ada:graded:4
}

test_gradescope_finds_a_header_too() {
    hand_in submission ada@example.edu
    split_kernel submission/plain-gemm.cu submission/gemm.cuh
    jq -n '{users: [{email: "ada@example.edu"}]}' >metadata.json
    grade submission --gradescope metadata.json
    equal "$(jq -c '[.score, .extra_data.status]' marks/results.json)" '[8,"graded"]'
}

test_a_provided_solution_in_a_header_is_still_provided() {
    hand_in class/ada ada
    cp "$COURSE/kernels/solution.cu" class/ada/mine.cuh
    echo '#include "mine.cuh"' >class/ada/plain-gemm.cu
    grade_lab
    contains marks/notes.csv 'provided solution'
}
