# A term: late work, marks by hand, release by week and the gradebook.
. "$ROOT/tests/e2e/class.sh"

# Three assignments of the same questions, worth 10 each, a week apart.
three_quizzes() {
    configure '.assignments = [range(3) | {id: "q\(. + 1)", items: ["paper"], points: 10,
        due: "2027-03-\(10 + 7 * .)T17:00:00+01:00"}] | .late = '"$1"
}

# attempt FOLDER ID TIME [RIDGE]: a Blackboard upload.
attempt() {
    mkdir -p "$1"
    answers "$2" "${4:-}" >"$1/quiz_$2_attempt_2027-03-$3_answers.json"
}

quiz() { exits 0 tutor grade "$1" --assignment "$1" --out "marks/$1" "${@:2}"; }

test_a_rate_per_day_with_grace_and_an_own_deadline() {
    three_quizzes '{percent_per_day: 10, grace_minutes: 15, most_percent: 25}'
    attempt q1 ada 10-17-15-00
    attempt q1 bob 10-17-15-01
    attempt q1 cy 11-17-15-01
    attempt q1 dee 19-09-00-00
    attempt q1 eve 12-23-00-00
    mkdir -p marks/q1
    printf '%s\n' student,item,value,note 'Eve,due,2027-03-12,ill' >marks/q1/overrides.csv
    quiz q1
    equal "$(marks marks/q1)" 'ada:graded:10 bob:graded:9 cy:graded:8 dee:graded:7.5 eve:graded:10'
    contains marks/q1/feedback/cy.txt 'late, by 2 days. It loses 20% of its mark.'
    echo 'bob,due,3/12/2027,' >>marks/q1/overrides.csv
    exits 2 tutor grade q1 --out marks/q1
    contains err "row 3: '3/12/2027' is not a time"
}

test_lateness_of_unknown_length_is_for_review() {
    three_quizzes '{percent_per_day: 10}'
    mkdir q1
    answers ada >q1/ada_LATE_1_10_answers.json
    answers bob >q1/bob_LATE_2_20_answers.json
    answers cy >q1/cy_3_30_answers.json
    quiz q1
    equal "$(marks marks/q1)" 'ada:review: bob:review: cy:graded:10'
    printf '%s\n' student,item,value 'ada,late,3 days' 'bob,total,accept' >marks/q1/overrides.csv
    quiz q1
    equal "$(marks marks/q1)" 'ada:graded:7 bob:review: cy:graded:10'
    echo 'bob,submitted,2027-03-10T16:30Z' >>marks/q1/overrides.csv
    quiz q1
    equal "$(marks marks/q1)" 'ada:graded:7 bob:graded:9 cy:graded:10'
}

test_a_roster_may_give_the_times() {
    three_quizzes '{percent_per_day: 10}'
    for id in ada bob cy; do hand_in q1/$id $id; done
    printf '%s\n' 'Login,Submitted At' 'ada,2027-03-10 16:59' 'bob,2027/03/11 17:01' cy,3/9/2027 >roster.csv
    quiz q1 --roster roster.csv
    equal "$(marks marks/q1)" 'ada:graded:10 bob:graded:8 cy:review:'
    contains out "row 4: '3/9/2027' is not a time"
    configure 'del(.late)'
    quiz q1
    equal "$(marks marks/q1)" 'ada:graded:10 bob:graded:10 cy:graded:10'
}

test_moodles_status_gives_the_days() {
    three_quizzes '{percent_per_day: 10, grace_minutes: 30}'
    local number=0 delay
    echo 'Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)' >sheet.csv
    for delay in '12 mins 3 secs' '23 hours 59 mins' '2 days 1 hour' '1 day'; do
        number=$((number + 1))
        hand_in "q1/S_${number}_assignsubmission_file" s$number
        echo "Participant $number,S,s$number,Submitted for grading - $delay late,,10,-" >>sheet.csv
    done
    quiz q1 --roster sheet.csv
    equal "$(marks marks/q1)" 's1:graded:10 s2:graded:9 s3:graded:7 s4:review:'
}

test_the_bank_runs_across_assignments_regrades_and_shards() {
    three_quizzes '{percent_per_day: 10, bank_days: 3}'
    attempt q1 ada 12-12-00-00
    attempt q1 bob 10-12-00-00
    attempt q2 ada 19-12-00-00
    attempt q2 bob 19-12-00-00
    attempt q2 cy 17-12-00-00
    quiz q2
    equal "$(marks marks/q2)" 'ada:review: bob:review: cy:graded:10'
    contains marks/q2/notes.csv 'the marks for q1 were not found'
    quiz q1
    quiz q2
    equal "$(marks marks/q1) $(marks marks/q2)" 'ada:graded:10 bob:graded:10 ada:graded:9 bob:graded:10 cy:graded:10'
    contains marks/q2/feedback/bob.txt 'That uses 2 of your late days, which leaves 1.'
    quiz q2
    contains out '0 changed'
    for i in 0 1; do exits 0 tutor grade q2 --assignment q2 --term marks --shard $i/2 --out shards/$i; done
    exits 0 tutor merge shards/* --out merged
    diff merged/grades.csv marks/q2/grades.csv

    printf '%s\n' student,item,value ada,late,no >marks/q1/overrides.csv
    quiz q1
    exits 0 warptutor gradebook marks --out term
    contains out 'Grade q2 again'
    contains term/gradebook.csv ada,,review
    quiz q2
    exits 0 warptutor gradebook marks --out term
    equal "$(tail -n +2 term/bank.csv | paste -sd' ')" 'ada,bank,1, bob,bank,1, cy,bank,3,'
}

# autograde EMAIL TIME [OWN DEADLINE]: leaves the score in ./score.
autograde() {
    hand_in submission "$1"
    jq -n --arg email "$1" --arg at "$2" --arg own "${3:-2027-03-17T08:00:00.000000-08:00}" \
        '{created_at: $at, assignment: {due_date: "2027-03-17T08:00:00.000000-08:00"},
          users: [{email: $email, id: 7, assignment: {due_date: $own}}]}' >submission_metadata.json
    AUTOGRADER_ROOT=$PWD PATH=$(dirname "$WARPTUTOR"):$PATH exits 0 source/run_autograder
    jq -r '"\(.score) \(.extra_data.status)"' results/results.json >score
}

test_gradescope_applies_the_policy_and_the_packed_overrides() {
    three_quizzes '{percent_per_day: 10, bank_days: 3}'
    printf '%s\n' student,item,value,note ada@x.edu,bank,1, bob@x.edu,due,2027-03-20, \
        'bob@x.edu,adjust,-1,' 'ada@x.edu,comment,,- well done' >decided.csv
    exits 0 tutor course gradescope --assignment q2 --overrides decided.csv
    unzip -q autograder.zip -d source
    local late=2027-03-19T10:00:00.123456-08:00
    autograde ada@x.edu $late
    equal "$(cat score)" '8 graded'
    contains results/results.json 'comment: - well done'
    autograde bob@x.edu $late
    equal "$(cat score)" '9 graded'
    autograde cy@x.edu $late 2027-03-20T08:00:00.000000-08:00
    equal "$(cat score)" '10 graded'
    autograde dee@x.edu $late
    equal "$(cat score)" '10 review'
    echo eve@x.edu,bank,2, >>source/overrides.csv
    jq '.users = [{email: "eve@x.edu"}, {email: "ada@x.edu"}, {email: "dee@x.edu"}]' submission_metadata.json >group
    mv group submission_metadata.json
    AUTOGRADER_ROOT=$PWD PATH=$(dirname "$WARPTUTOR"):$PATH exits 0 source/run_autograder
    equal "$(jq .score results/results.json)" 8
}

test_written_answers_and_reports_wait_for_their_rubric() {
    configure "$BY_HAND"
    exits 0 as ada answer ridge point "$(ridge_of ada)"
    echo '%PDF-1.4 mine' >'My Report.pdf'
    printf 'The roofs meet.\r\nIn FLOP/B.\r\n' | exits 0 as ada answer ridge why -
    exits 2 as ada answer ridge report nothing.pdf
    exits 0 as ada answer ridge report 'My Report.pdf'
    exits 0 as ada submit --assignment ridge --out class/ada.zip
    hand_in class/bob bob
    hand_in class/cy cy
    echo '%PDF-1.4 theirs' >class/cy/Cy_Homework.pdf
    grade class --assignment ridge
    equal "$(marks)" 'ada:review: bob:graded:2 cy:review:'
    cmp 'My Report.pdf' marks/by-hand/ada/ridge.report.pdf
    cmp class/cy/Cy_Homework.pdf marks/by-hand/cy/ridge.report.pdf
    overrides '*,total,accept' '*,ridge,accept'
    grade class
    equal "$(marks)" 'ada:review: bob:graded:2 cy:review:'
    overrides 'ada,ridge.why,Meet + vague' 'ada,ridge.report,4.5,Clear plots' cy,ridge.report,full
    grade class
    equal "$(marks)" 'ada:graded:7.5 bob:graded:2 cy:graded:7'
    contains marks/feedback/ada.txt '[x] Says that the roofs meet (2)'
    contains marks/feedback/ada.txt '[ ] Gives the units (1)'
    configure '.by_hand.ridge[0].rubric[2].points = -0.5'
    grade class
    equal "$(marks)" 'ada:graded:8 bob:graded:2 cy:graded:7'
    overrides ada,ridge.why,meat
    exits 2 tutor grade class --out marks
    contains err "'meat' is not a line of this part's rubric"
    exits 0 tutor course check ridge --no-kernels
}

test_the_students_copy_grows_by_week_and_keeps_their_work() {
    configure "$BY_HAND"' | .start = "2020-01-06" | .release = {ridge: 2, kernels: 3, "wide-gemm": "2999-01-01"}
        | .assignments += [{id: "labs", items: ["kernels"]}] | .points["wide-gemm"] = 9
        | .credit.labs.shapes_share = 0.5 | .earlier_terms = ["/private/2026"]'
    exits 0 tutor course students copy --week 1
    equal "$(cd copy && find . -type f ! -name '.*' | sort | paste -sd' ')" './course.json ./exercises/grid.json'
    ! grep -rqE 'ridge|gemm|private|labs' copy || fail "the copy names what is not out"
    export WARPTUTOR_HOME=$PWD/home
    exits 0 warptutor init --student ada --course copy
    exits 0 warptutor answer grid blocks "$(blocks_of ada)"
    echo 'my notes' >copy/notes.txt
    echo ' ' >>copy/exercises/grid.json

    exits 0 tutor course students copy
    contains out 'Not out yet: wide-gemm'
    contains out 'grid.json had been edited'
    ! grep -rqE 'wide-gemm|roofs' copy || fail "the copy gives away a lab or a rubric"
    contains copy/notes.txt 'my notes'
    exits 0 warptutor course check --course copy --no-kernels
    exits 0 warptutor list --json
    equal "$(jq -c '[.units[].items[] | [.id, .points, .correct]]' out)" '[["grid",2,1],["ridge",10,0],["plain-gemm",4,0]]'

    exits 0 tutor course students copy --on 2020-01-13
    [[ ! -e copy/kernels/starter.cu ]] || fail "a file that was taken back is still there"
    exits 2 tutor course students course
    exits 2 tutor course students copy --on 2020-1-1
}

test_the_students_copy_keeps_the_map_of_what_is_out() {
    configure '.start = "2020-01-06" | .release = {ridge: 2, "wide-gemm": 2}
        | .after = {"plain-gemm": "ridge", ridge: "start"} | .teaches = {ridge: ["banks"], grid: ["lanes"]}'
    export WARPTUTOR_HOME=$PWD/home
    exits 0 warptutor list --course course --json
    equal "$(jq -c '[.units[] | [.id, .items[].id]]' out)" '[["paper","ridge","plain-gemm","grid"],["kernels","wide-gemm"]]'
    exits 0 warptutor list kernels --course course --json
    equal "$(jq -c '[.units[] | [.id, .items[].id]]' out)" '[["kernels","plain-gemm","wide-gemm"]]'

    exits 0 tutor course students copy --week 1
    equal "$(jq -cS '[.after, .teaches]' copy/course.json)" '[{"plain-gemm":"start"},{"grid":["lanes"],"plain-gemm":["banks"]}]'
    exits 0 warptutor list --course copy
    contains out 'Next: warptutor show plain-gemm'
}

test_the_gradebook_weighs_drops_and_shows_skills() {
    three_quizzes '{}'
    configure '.assignments += [{id: "final", items: ["ridge"]}] | .gradebook = [
        {id: "quizzes", weight: 30, assignments: ["q1", "q2", "q3"], drop: 1},
        {id: "exam", weight: 70, assignments: ["final"]}]'
    printf '%s\n' login,email ada,ada@x.edu bob,bob@x.edu cy,cy@x.edu dee,dee@x.edu >roster.csv
    hand_in q1/a ada && hand_in q2/a ada@x.edu 1 && hand_in final/a ada
    hand_in q1/b bob 1 && hand_in q2/b bob && hand_in q3/b bob && hand_in final/b bob 1
    hand_in q1/c cy 1 && hand_in q1/d dee unreadable
    mkdir -p marks/final
    printf '%s\n' student,item,value cy,excused,yes >marks/final/overrides.csv
    for id in q1 q2 q3; do quiz $id --roster roster.csv; done
    exits 0 warptutor gradebook marks --out term
    contains out 'None were found for: final'
    contains term/gradebook.csv ada,,graded,75,75,,100,50,missing,q3,
    quiz final --roster roster.csv
    exits 0 warptutor gradebook marks/* --out term --json
    equal "$(jq -c '[.students[] | [.student, .total]]' out)" '[["ada",92.5],["bob",30],["cy",25],["dee",null]]'
    equal "$(jq -c '.students[1].skills.rooflines' out)" 50
    contains term/feedback/bob.txt 'Mark so far: 30%'
    lacks term/feedback/bob.txt ada
    configure 'del(.gradebook)'
    exits 0 warptutor gradebook marks --out term --json
    equal "$(jq '.students[0].total' out)" 53.13
    exits 2 warptutor gradebook marks --out marks/q1
    cp -r marks/q1 marks/q1-again
    exits 2 warptutor gradebook marks --out term
    contains err 'both hold marks for q1'
}
