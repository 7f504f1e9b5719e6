# Downloads, rosters and answer sheets as they come.
. "$ROOT/tests/e2e/class.sh"

test_plain_folders_at_any_depth() {
    hand_in class/monday/ada/work ada
    hand_in class/monday/b.zip bob
    hand_in .tar/top cy
    mkdir -p class/tuesday/dee/.git class/__MACOSX/ada class/tuesday/eve
    tar czf class/tuesday/cy.tar.gz -C .tar .
    { printf '\xef\xbb\xbf' && answers dee | sed 's/$/\r/'; } >'class/tuesday/dee/Answers (1).json'
    echo junk | tee class/.DS_Store class/__MACOSX/ada/._answers.json class/tuesday/dee/.git/answers.json \
        class/tuesday/eve/report.pdf class/readme.txt >/dev/null
    grade class
    equal "$(marks)" 'ada:graded:4 bob:graded:4 cy:graded:4 dee:graded:4 eve:review:'
    contains marks/notes.csv 'it holds report.pdf'
    zip -qr class.zip class
    exits 0 tutor grade class.zip --out again
    cmp marks/grades.csv again/grades.csv
    exits 0 tutor grade class/monday/* class/tuesday/* --out listed
    cmp marks/grades.csv listed/grades.csv
}

test_a_neighbours_kernel_is_not_taken() {
    hand_in class/section/ada ada
    mkdir class/section/bob
    cp "$GEMMS/right/naive.cu" class/section/bob/plain-gemm.cu
    grade class
    equal "$(marks)" 'ada:graded:4 bob:review:'
}

test_a_flat_folder_is_split_by_the_ids_in_its_names() {
    mkdir class
    for id in ada bob; do answers $id >class/$id.json; done
    cp "$GEMMS/right/naive.cu" class/Bob_plain-gemm.cu
    cp "$GEMMS/right/naive.cu" class/wide-gemm.cu
    grade class
    equal "$(marks)" 'ada:graded:4 bob:graded:8 class:review:'
}

test_a_clone_with_the_course_and_a_workspace() {
    hand_in class/hw1-ada/work ada
    cp -r "$COURSE" class/hw1-ada/course
    mkdir -p class/hw1-ada/work/labs/backups
    cd class/hw1-ada
    cp course/kernels/solution.cu course/kernels/plain-gemm.cu
    cp "$GEMMS/right/naive.cu" work/labs/plain-gemm.cu
    cp "$GEMMS/wrong/does_nothing.cu" work/labs/plain-gemm.2.cu
    cp "$GEMMS/wrong/does_nothing.cu" work/labs/backups/plain-gemm.1.cu
    cd ../..
    grade class
    equal "$(marks)" ada:graded:8
}

test_doubled_absent_and_swapped_ids_are_for_review() {
    hand_in class/ada ada
    hand_in class/ada-again.zip ada 1
    hand_in class/bob cy
    hand_in class/cy bob
    hand_in class/dee dee
    mkdir class/eve
    answers eve | jq 'del(.student)' >class/eve/answers.json
    grade class
    equal "$(marks)" 'ada:review: ada:review: bob:review: cy:review: dee:graded:4 eve:review:'
    overrides ada,use,ada-again.zip class/bob,owner,bob class/cy,owner,cy
    grade class
    equal "$(marks)" 'ada:graded:2 bob:graded:4 cy:graded:4 dee:graded:4 eve:review:'
    [[ ! -e 'marks/feedback/ada~2.txt' ]] || fail "old feedback was left"
}

test_a_bad_archive_concerns_one_student() {
    local id
    for id in climb link bomb deep cut json ok; do hand_in .raw/$id $id; done
    mkdir class
    (
        cd .raw
        echo x >evil
        (cd climb && zip -q ../../class/climb.zip answers.json ../evil)
        ln -s /etc/hostname link/plain-gemm.cu && zip -qry ../class/link.zip link
        truncate -s 70M bomb/zeros && tar c bomb | gzip -1 >../class/bomb.tgz
        zip -qr 0.zip deep && for i in 1 2 3 4 5; do zip -q $i.zip $((i - 1)).zip; done
        cp 5.zip ../class/deep.zip
        zip -qr cut.zip cut && head -c 150 cut.zip >../class/cut.zip
        echo , >>json/answers.json && cp -r json ok ../class
    )
    zip -qr class.zip class
    grade class.zip
    equal "$(marks)" 'bomb:review: climb:review: cut:review: deep:review: json:review: link:review: ok:graded:4'
    for reason in 'climbs out' 'is a link' 'unpacks to more than' 'other archives' 'cut short' 'not valid JSON'; do
        contains marks/notes.csv "$reason"
    done
    head -c 2000 class.zip >short.zip
    exits 2 tutor grade short.zip --out marks
}

test_many_bombs_of_one_uploader_concern_only_them() {
    hand_in .c/ada_101_1_work.zip ada
    truncate -s 60M zeros
    zip -q inner.zip zeros
    cp inner.zip again.zip
    zip -q bomb.zip inner.zip again.zip
    for i in $(seq 24); do cp bomb.zip ".c/bob_102_${i}_work.zip"; done
    zip -qj submissions.zip .c/*
    grade submissions.zip
    equal "$(marks)" '102:review: ada:graded:4'
}

canvas_class() {
    hand_in .c/lovelaceada_101_9001_tiny-ada.zip ada
    hand_in .c/o_neilbob_LATE_102_9002_tiny-bob-1.zip S2 1
    hand_in .c/李cy_103_9003_copied.zip ada
    hand_in .c/exdee_104_9004_x.zip dee
    hand_in .c/gone_199_9005_x.zip eve
    zip -qj submissions.zip .c/*
    cat >export.csv <<'EOF'
Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Quiz 1 (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,50.00,(read only)
"Lovelace, Ada",101,S1,ada,A,3.00,,60
"O'Neil, Bob",102,S2,bob,A,4.00,1.00,80
"李, Cy",103,S3,cy,B,,,
"Ex, Dee",104,S4,dee,B,,EX,
"Absent, Eve",105,S5,eve,B,,7.00,
EOF
}

test_canvas() {
    canvas_class
    LC_ALL=C grade submissions.zip --roster export.csv --assignment quiz --late-penalty 10
    equal "$(marks)" '199:review: ada:graded:10 cy:review: dee:graded:10 eve:missing: s2:graded:4.5'
    equal "$(cat marks/upload.csv)" 'Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (12)
"Lovelace, Ada",101,S1,ada,A,50
"O'"'"'Neil, Bob",102,S2,bob,A,22.5'
    contains marks/notes.csv "is not one of the uploader's (cy, s3, 103)"
    lacks marks/feedback/cy.txt ada
    contains out 's2: 1.00 becomes 22.5'

    overrides bob,late,no cy,owner,uploader 'eve,total,6,on paper'
    grade submissions.zip --roster export.csv --assignment quiz --late-penalty 10
    equal "$(marks)" '199:review: ada:graded:10 cy:graded:10 dee:graded:10 eve:graded:6 s2:graded:5'
    rm marks/overrides.csv
    grade submissions.zip --assignment quiz --forget
    [[ ! -e marks/upload.csv ]] || fail "an outdated sheet was left"
}

test_several_columns_are_listed() {
    canvas_class
    exits 2 tutor grade submissions.zip --roster export.csv --out marks
    contains err 'Essay (11)'
    contains err 'Quiz 1 (12)'
    grade submissions.zip --roster export.csv --column essay
    contains marks/upload.csv '101,S1,ada,A,1.67'
}

test_a_sole_column_with_another_number_is_not_taken() {
    canvas_class
    cp -r "$COURSE" course
    COURSE=course
    sed -i 's/"quiz"/"hw2"/' course/course.json
    printf '%s\n' 'Student,ID,Section,Homework 1 (11)' 'Ada,101,A,3' >export.csv
    exits 2 tutor grade submissions.zip --roster export.csv --assignment hw2 --out marks
    contains err "may be another assignment's"
    sed -i 's/Homework 1/Homework 02/' export.csv
    grade submissions.zip --roster export.csv --assignment hw2
}

test_canvas_points_are_found_under_another_label() {
    canvas_class
    sed -i 's/Points Possible/Mögliche Punkte/; s/read only/schreibgeschützt/' export.csv
    grade submissions.zip --roster export.csv --assignment quiz
    contains marks/upload.csv 101,S1,ada,A,50
}

test_vouching_for_every_id_leaves_a_borrowed_one_for_review() {
    canvas_class
    hand_in absenteve_105_9006_x.zip eve@example.edu
    overrides '*,owner,uploader'
    grade submissions.zip absenteve_105_9006_x.zip --roster export.csv --assignment quiz
    equal "$(marks)" '199:review: ada:graded:10 cy:review: dee:graded:10 eve:graded:10 s2:graded:5'
}

test_canvas_anonymous_and_loose_files() {
    mkdir class
    answers ada >class/anon_Xy1Z9_71_answers-1.json
    cp "$GEMMS/right/naive.cu" class/anon_Xy1Z9_72_plain-gemm-2.cu
    hand_in class/LATE_anon_aB3c4_73_work.zip bob
    grade class --late-penalty 50
    equal "$(marks)" 'ada:graded:8 bob:graded:2'
}

test_moodle() {
    hand_in 'class/Ada Lovelace_31_assignsubmission_file/ada.zip' ada@example.edu
    hand_in 'class/. Bob_32_assignsubmission_file_/top' bob@example.edu 1
    cat >english.csv <<'EOF'
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 31","Ada Lovelace",ada@example.edu,"Submitted for grading",,20.00,Yes,"Friday, 5 March 2027, 9:00 AM",-,
"Participant 32","Bob Ó",bob@example.edu,"Submitted for grading - 2 hours late",3.00,20.00,Yes,-,"Friday, 5 March 2027, 8:00 PM",
"Participant 33",Cy,cy@example.edu,"No submission",,20.00,Yes,-,-,
EOF
    grade class --roster english.csv --assignment quiz
    equal "$(cat marks/upload.csv)" 'Identifier,Full name,Last modified (grade),Grade,Feedback comments
Participant 31,Ada Lovelace,-,20,Mark: 10 of 10.
Participant 32,Bob Ó,"Friday, 5 March 2027, 8:00 PM",10,Mark: 5 of 10. Handed in late.<br>A ridge: 0 of 2'
    cat >german.csv <<'EOF'
ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar
Teilnehmer/in31;Ada Lovelace;ada@example.edu;Zur Bewertung abgegeben;;20,00;Ja;-;-;
Teilnehmer/in32;Bob Ó;bob@example.edu;Zur Bewertung abgegeben;;20,00;Ja;-;-;
EOF
    grade class --roster german.csv --assignment quiz
    equal "$(head -2 marks/upload.csv)" 'ID,Vollständiger Name,Zuletzt geändert (Bewertung),Bewertung,Feedback als Kommentar
Teilnehmer/in31,Ada Lovelace,-,20,Mark: 10 of 10.'
}

test_blackboard() {
    hand_in 'class/Quiz_1_mary_ann_attempt_2027-03-04-09-00-00_a.zip' mary_ann 1
    hand_in 'class/Quiz_1_mary_ann_attempt_2027-03-05-17-00-00_a.zip' mary_ann
    hand_in 'class/Quiz_1_ann_attempt_2027-03-05-17-00-01_a.zip' ann
    printf 'Name: Ann Other (ann)\r\n' >class/Quiz_1_ann_attempt_2027-03-05-17-00-01.txt
    printf 'Name: Bob B (bob)\r\n' >class/Quiz_1_bob_attempt_2027-03-01-10-00-00.txt
    printf '"%s"\t"%s"\t"%s"\t"%s"\t"%s"\t"%s"\r\n' \
        'Last Name' 'First Name' Username 'Student ID' 'Total [Total Pts: up to 100 Score] |1' 'Q [Total Pts: 100 Score] |660463' \
        Ann Mary mary_ann 001 '' 'Needs Grading' Other Ann ann 002 '' '' B Bob bob 003 '' '' |
        iconv -t UTF-16 >export.xls
    grade class --roster export.xls --assignment quiz --late-penalty 25%
    equal "$(marks)" 'ann:graded:7.5 bob:review: mary_ann:graded:10'
    equal "$(cat marks/upload.csv)" 'Last Name,First Name,Username,Student ID,Q [Total Pts: 100 Score] |660463
Other,Ann,ann,002,75
Ann,Mary,mary_ann,001,100'
    overrides mary_ann,use,2027-03-04
    grade class --assignment quiz --due 2027-03-05 --late-penalty 25 --forget
    equal "$(marks)" 'ann:graded:10 bob:review: mary_ann:graded:5'
}

test_an_answer_sheet() {
    {
        printf '%s\r\n' 'Quiz, week 3' '' 'Timestamp; Student ;Grid.Blocks;ridge.point (FLOP/B);'
        printf '%s\r\n' "9:00;ADA;$(blocks_of ada);$(ridge_of ada),0" ';;;' "9:01;bob;;$(ridge_of bob)" \
            '9:02;cy;lots;1' '9:03;dee;1;1' '9:04;dee;2;2' '9:05;;3;3' '9:06;eve;1;2;3'
    } >quiz.csv
    grade quiz.csv --assignment paper
    equal "$(marks)" 'ada:graded:3 bob:graded:2 cy:review: dee:review: dee:review: eve:review: quiz.csv/row 10:review:'
    contains marks/notes.csv "'lots' in quiz.csv/row 7 cannot be read"
    sed -i 's/Grid.Blocks/grid.block/' quiz.csv
    exits 2 tutor grade quiz.csv --out marks
    contains err 'blocks, threads'
}

test_no_column_or_cell_of_a_sheet_is_silently_lost() {
    printf '%s\n' 'student,Q1: grid.blocks,Grid threads,ridge_point,Question 4' \
        "ada,$(blocks_of ada),$(($(blocks_of ada) * 8)),$(ridge_of ada)," bob,1,2,048,7, >quiz.csv
    grade quiz.csv
    equal "$(marks)" 'ada:graded:4 bob:review:'
    contains out 'Question 4'
    sed -i 's/048,7,/048,,/' quiz.csv
    grade quiz.csv
    equal "$(marks)" 'ada:graded:4 bob:review:'
}

test_a_point_that_may_separate_thousands_is_for_review() {
    cp -r "$COURSE" course
    COURSE=course
    jq '.parts[0].answer = "1200"' course/exercises/ridge.json >ridge && mv ridge course/exercises/ridge.json
    printf '%s\n' 'student;ridge.point' 'ada;1.200' 'bob;1.700' 'cy;1200' 'dee;07/08/2027' 'eve;1.23E+03' 'fay;1.70E+03' >quiz.csv
    grade quiz.csv --assignment ridge
    equal "$(marks)" 'ada:review: bob:graded:0 cy:graded:2 dee:review: eve:review: fay:graded:0'
}

test_choosing_an_upload_or_a_row_keeps_the_other() {
    printf 'student,ridge.point\nada,1\nada,%s\n' "$(ridge_of ada)" >quiz.csv
    mkdir -p class/ada class/hw-ada
    answers ada | jq 'del(.answers.ridge)' | tee class/ada/answers.json >class/hw-ada/answers.json
    printf '%s\n' login ada >roster.csv
    overrides ada,use,hw-ada
    grade class quiz.csv --roster roster.csv
    equal "$(marks)" 'ada:review: ada:review:'
    overrides ada,use,hw-ada 'ada,use,row 3'
    grade class quiz.csv --roster roster.csv
    equal "$(marks)" ada:graded:4
}

test_a_paper_quiz_joins_the_labs() {
    printf 'student,ridge.point\nada,%s\n' "$(ridge_of ada)" >quiz.csv
    mkdir -p class/ada/labs
    answers ada | jq 'del(.answers.ridge)' >class/ada/answers.json
    cp "$GEMMS/right/naive.cu" class/ada/labs/plain-gemm.cu
    grade class quiz.csv
    equal "$(marks)" ada:graded:8
}

test_a_bad_roster_is_refused_with_its_cause() {
    hand_in class/ada ada
    local case
    for case in $'colour\nred|no header row' $'login,name\nada,Ren\xe9e|CSV UTF-8' \
        $'login,name\nada,"Ada\nbob,Bob|never closed' $'login,name\nada,Ada\nada,Bob|earlier row' \
        $'id,name\n1.2E+08,Ada|rounded' $'login,name\nada,Lovelace, Ada|quotation marks'; do
        echo "${case%|*}" >roster.csv
        exits 2 tutor grade class --roster roster.csv --out marks
        contains err "${case#*|}"
    done
}
