# Groups, what each gradebook's importer needs, and the options that a regrade keeps.
. "$ROOT/tests/e2e/class.sh"

# canvas HEADING [MARK...]: an export with Ada, Bob, Cy and Dee, and their marks so far.
canvas() {
    printf '%s\n' "Student,ID,SIS User ID,SIS Login ID,Section,$1,Assignments Final Score,Override Score (2027)" \
        '    Points Possible,,,,,20.00,(read only),' "\"Lovelace, Ada\",11,s1,ada,A,${2:-}" \
        "\"Brown, Bob\",12,s2,bob,A,${3:-}" "\"King, Cy\",13,s3,cy,A,${4:-}" \
        "\"Ray, Dee\",14,s4,dee,A,${5:-}" >export.csv
}

# moodle ROW...: a worksheet; each row is "id,name,login,status,group,comment".
moodle() {
    echo 'Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Last modified (submission),Last modified (grade),Feedback comments' >export.csv
    printf '%s\n' "$@" | sed -E 's/^(([^,]*,){5})/Participant \1,20.00,-,-,/' >>export.csv
}

grade_quiz() { grade class --roster export.csv --assignment quiz "$@"; }

uploaded() { sed 1d marks/upload.csv | awk -F, '{ print $(NF - 2) ":" $NF }' | paste -sd' '; }

test_canvas_groups_without_a_list_of_members() {
    canvas 'HW (77)'
    hand_in class/team_12_11_901_work.zip ada
    hand_in class/bluewhales_LATE_12_902_work.zip dee 1
    grade_quiz
    equal "$(marks)" 'ada:graded:10 bob:graded:5 cy:missing: dee:graded:5'
    equal "$(uploaded)" 'ada:20 bob:10'
    contains out 'named after groups'
}

test_canvas_groups_with_the_group_sets_export() {
    canvas 'HW (77)'
    printf '%s\n' name,canvas_user_id,user_id,login_id,sections,group_name Ada,11,s1,ada,A,Team_1 Cy,13,s3,cy,A,Team_1 \
        Bob,12,s2,bob,A,Two Dee,14,s4,dee,A,Two >groups.csv
    hand_in class/team_1_11_901_work.zip cy
    cp "$GEMMS/right/naive.cu" class/team_1_11_902_plain-gemm.cu
    hand_in class/two_12_903_work.zip cy
    grade class --roster export.csv --groups groups.csv
    equal "$(marks)" 'ada:graded:8 bob:review: cy:graded:8 dee:review:'
    lacks marks/report.html 'are the same'
    overrides dee,owner,uploader ada,adjust,-1
    grade class
    equal "$(marks)" 'ada:graded:7 bob:graded:4 cy:graded:8 dee:graded:4'
    echo Eve,15,s5,eve,A,Two >>groups.csv
    exits 2 tutor grade class --out marks
    contains err 'row 6: nobody on the roster'
}

test_a_borrowed_id_is_not_taken_for_a_group() {
    canvas 'HW (77)'
    hand_in class/lovelaceada_11_901_work.zip ada
    hand_in class/brownbob_12_902_work.zip dee
    grade_quiz
    equal "$(marks)" 'ada:graded:10 bob:review: cy:missing: dee:missing:'
}

test_moodle_groups() {
    moodle '1,Ada,ada,Submitted for grading,Team_A,' '2,Bob,bob,Submitted for grading,Default group,' \
        '3,Cy,cy,Submitted for grading - 1 day late,Team_A,' '4,Dee,dee,No submission,Team B,'
    hand_in 'class/Team A_2_assignsubmission_file' ada
    hand_in 'class/Default group_assignsubmission_file_work.zip' bob 1
    grade_quiz --late-penalty 10
    equal "$(marks)" 'ada:graded:10 bob:graded:5 cy:graded:9 dee:missing:'
    rm -r class
    for member in Ada_1 Cy_3; do hand_in "class/Team A-${member}_assignsubmission_file_" ada; done
    grade_quiz
    equal "$(marks)" 'ada:graded:10 bob:missing: cy:graded:9 dee:missing:'
}

test_a_tutorial_group_shares_no_work() {
    printf '%s\n' login,group ada,1 bob,1 cy,1 >export.csv
    hand_in class/1 ada
    hand_in class/bob cy
    grade_quiz
    equal "$(marks)" 'ada:graded:10 bob:review: cy:missing:'
}

test_blackboard_groups() {
    printf '%s\n' 'Last Name,First Name,Username,Q [Total Pts: 10 Score] |5' L,Ada,ada, B,Bob,bob, >export.csv
    printf '%s\n' 'Group Code,User Name' 'Group 1,ada' 'group 1,bob' >groups.csv
    hand_in 'class/Quiz_1_Group 1_attempt_2027-03-01-09-00-00_a.zip' bob 1
    hand_in 'class/Quiz_1_Group 1_attempt_2027-03-02-09-00-00_a.zip' bob
    grade_quiz --groups groups.csv
    equal "$(marks)" 'ada:graded:10 bob:graded:10'
}

test_a_translated_worksheet() {
    cat >export.csv <<'EOF'
Identifiant,Nom complet,Adresse de courriel,Statut,Groupe,Note,Note maximale,Dernière modification (travail remis),Dernière modification (note),Feedback par commentaires
Participant 1,Ada,ada,Remis pour évaluation - 2 heures en retard,Équipe 1,,"20,00",-,-,
Participant 2,Bob,bob,"Remis pour évaluation - Noté - Prolongation accordée jusqu'au : 8 mars 2027, 17:00",Équipe 1,,"20,00",-,-,
Participant 3,Cy,cy,Brouillon (non remis),Équipe 2,,"20,00",-,-,
EOF
    hand_in 'class/Équipe 1_3_assignsubmission_file' ada
    hand_in 'class/Équipe 2_4_assignsubmission_file' cy
    grade_quiz --late-penalty 10
    equal "$(marks)" 'ada:graded:9 bob:graded:10 cy:graded:10'
    contains out 'Lateness cannot be read from the words of this worksheet'
    contains marks/notes.csv 'Brouillon (non remis)'
    sed -i 's/Statut/Állapot/' export.csv
    grade_quiz
    equal "$(marks)" 'ada:graded:9 bob:graded:10 cy:graded:10'
}

test_moodle_keeps_a_comment_and_notes_a_draft() {
    moodle '1,Ada,ada,Draft (not submitted),,- see me' \
        '2,Bob,bob,Submitted for grading,,Mark: 0 of 10. Handed in late.<br />A ridge: 0 of 2<br />Better!' \
        '3,Cy,cy,Submitted for grading,,Mark: 5 of 10.A ridge: 0 of 2'
    hand_in class/Ada_1_assignsubmission_file ada
    hand_in class/Bob_2_assignsubmission_file bob
    hand_in class/Cy_3_assignsubmission_file cy
    grade_quiz
    equal "$(cut -d, -f5 marks/upload.csv | sed 1d)" 'Mark: 10 of 10.<br>- see me
Mark: 10 of 10.<br>Better!
Mark: 10 of 10.'
    equal "$(grep -c 'Draft (not submitted)' marks/notes.csv)" 1
}

test_a_heading_that_canvas_would_drop_is_respelt() {
    hand_in class/lovelaceada_11_901_work.zip ada
    local phrase
    for phrase in 'Final Score' 'Current Points' 'Override Status'; do
        canvas "Lab $phrase (77)"
        grade_quiz
        contains out "reserved phrase \"$phrase\""
        lacks marks/upload.csv "$phrase"
        contains marks/upload.csv '(77)'
        equal "$(uploaded)" ada:20
    done
    canvas 'Our final score (77)'
    grade_quiz
    lacks out reserved
    equal "$(uploaded)" ada:20
}

test_marks_that_canvas_would_not_apply_are_remarked_on() {
    canvas 'HW (77)' N/A N/A N/A N/A
    hand_in class/anon_Xy3Zq_901_work.zip ada
    grade_quiz
    contains out 'applies no marks to an anonymous assignment'
    canvas 'HW (77)' N/A
    mv class/* class/lovelaceada_11_901_work.zip
    grade_quiz
    lacks out anonymous
    contains marks/notes.csv 'the export has N/A'
}

test_a_mark_that_would_be_replaced_is_listed_in_any_form() {
    printf '%s\n' 'Last Name,First Name,Username,Q [Total Pts: 10 Score] |5' 'L,Ada,ada,Needs Grading(9.00)' \
        'B,Bob,bob,"In Bearbeitung (7,50)"' 'K,Cy,cy,Needs Grading' 'R,Dee,dee,Needs Grading(10.00)' E,Eve,eve,B+ >export.csv
    for id in ada bob cy dee eve; do hand_in class/Q_${id}_attempt_2027-03-01-09-00-00_a.zip $id; done
    grade_quiz
    equal "$(grep becomes out)" '  ada: Needs Grading(9.00) becomes 10
  bob: In Bearbeitung (7,50) becomes 10
  eve: B+ becomes 10'
}

test_a_regrade_keeps_the_options_that_change_marks() {
    printf '%s\n' login ada bob >export.csv
    hand_in class/Q_ada_attempt_2027-03-02-09-00-00_a.zip ada
    grade_quiz --due 2027-03-01 --late-penalty 20
    equal "$(marks)" 'ada:graded:8 bob:missing:'
    mkdir elsewhere
    (cd elsewhere && exits 0 warptutor grade ../class --out ../marks && contains out '--late-penalty 20')
    equal "$(marks)" 'ada:graded:8 bob:missing:'
    grade class --late-penalty 0
    grade class
    equal "$(marks)" 'ada:graded:10 bob:missing:'
    grade class --late-penalty 50 --assignment paper
    equal "$(marks)" ada:graded:4
    grade class --due 2027-03-01
    equal "$(marks)" ada:graded:2
    grade class --forget
    equal "$(sed 1d marks/grades.csv | cut -d, -f3-5)" graded,4,12
}

test_a_roster_that_has_gone_stops_a_regrade() {
    printf '%s\n' login ada >export.csv
    hand_in class/ada ada
    grade_quiz
    rm export.csv
    exits 2 tutor grade class --out marks
    contains err '--forget'
}

test_merging_does_not_drop_a_penalty_by_accident() {
    hand_in class/lovelaceada_LATE_11_901_work.zip ada
    grade class --late-penalty 50
    for i in 0 1; do exits 0 tutor grade class --shard $i/2 --out shards/$i; done
    exits 2 tutor merge shards/* --out marks
    contains err 'made with --late-penalty'
    for i in 0 1; do exits 0 tutor grade class --shard $i/2 --out shards/$i --late-penalty 0; done
    exits 0 tutor merge shards/* --out marks
    equal "$(marks)" ada:graded:4
}

test_slurm_jobs_need_no_environment() {
    cat >sbatch <<'EOF'
#!/bin/bash
tasks=0
while [[ $1 == --* ]]; do
    [[ $1 != --array=* ]] || tasks=${1##*-}
    shift
done
for ((i = 0; i <= tasks; i++)); do env -i SLURM_ARRAY_TASK_ID=$i "$@" >&2 || exit; done
echo 1
EOF
    chmod +x sbatch
    for id in ada bob; do hand_in class/$id $id; done
    cp "$GEMMS/right/naive.cu" class/bob/plain-gemm.cu
    touch class/stray.pdf
    PATH=$PWD:$PATH exits 0 "$ROOT/scripts/grade-on-slurm" 2 marks class --course "$COURSE"
    equal "$(marks)" 'ada:graded:4 bob:graded:8'
    equal "$(grep -c class/stray.pdf err)" 3
}

test_a_penalty_that_nothing_can_apply_is_remarked_on() {
    hand_in class/Ada_1_assignsubmission_file ada
    grade class --late-penalty 10
    contains out 'Lateness cannot be read from this download'
    mv class/* class/lovelaceada_11_901_work
    zip -qrm class/lovelaceada_11_901_work.zip class/lovelaceada_11_901_work
    grade class
    lacks out Lateness
}
