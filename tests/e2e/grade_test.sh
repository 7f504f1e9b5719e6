# Marking, overrides, regrading and shards.
. "$ROOT/tests/e2e/class.sh"

test_each_student_is_marked_on_their_own_variant() {
    hand_in class/ada ada
    hand_in class/bob.zip bob 1
    mkdir class/cy
    answers ada | jq '.student = "cy"' >class/cy/answers.json
    grade class
    equal "$(head -2 marks/grades.csv)" \
        $'student,name,status,total,max,grid,ridge,plain-gemm,wide-gemm\nada,,graded,4,12,2,2,0,0'
    equal "$(marks)" 'ada:graded:4 bob:graded:2 cy:graded:1'
    contains marks/feedback/bob.txt 'You wrote: 1'
    contains marks/feedback/bob.txt "Answer: $(ridge_of bob)"
}

test_follow_through_earns_credit_and_the_mistake_is_named() {
    local short=$(($(blocks_of ada) - 1))
    answers ada | jq ".answers.grid = {blocks: $short, threads: \"$short * 8\"} | .score = 12" >ada.json
    grade ada.json
    equal "$(marks)" ada:graded:3
    contains marks/feedback/ada.txt 'The last elements need a block too.'
    contains marks/feedback/ada.txt 'threads: right, given your earlier answer'
    contains marks/report.html rounded-down
}

test_a_changed_question_is_for_review_until_decided() {
    as ada answer ridge point "$(ridge_of ada)" >/dev/null
    as ada submit --out ada.zip >/dev/null
    cp -r "$COURSE" course
    COURSE=course
    sed -i 's/"from": 20, "to": 900/"from": 1000, "to": 2000/' course/exercises/ridge.json
    grade ada.zip
    equal "$(marks)" ada:review:
    contains marks/notes.csv 'ridge: the question has changed'
    overrides '*,ridge.point,full,our fault'
    grade ada.zip
    equal "$(marks)" ada:graded:2
}

test_work_for_another_assignment_is_no_silent_zero() {
    hand_in class/ada ada
    mkdir class/bob class/cy
    echo '{"format": 1, "student": "bob", "answers": {}}' >class/bob/answers.json
    answers cy | jq '.answers = {gird: .answers.grid}' >class/cy/answers.json
    grade class --assignment kernels
    equal "$(marks)" 'ada:review: bob:graded:0 cy:review:'
    contains marks/notes.csv 'for another assignment'
    contains marks/notes.csv 'nothing is answered'
    contains marks/notes.csv "answers to 'gird'"
}

test_answers_under_another_key_or_id_are_no_silent_zero() {
    mkdir class
    answers ada | jq '.Answers = .answers | del(.answers)' >class/ada-answers.json
    answers bob | jq '.earlier = {"": {answers}} | .answers = {}' >class/bob-answers.json
    grade class
    equal "$(marks)" 'ada:review: bob:review:'
}

test_work_packed_for_less_than_is_marked_is_no_silent_loss() {
    as ada answer ridge point "$(ridge_of ada)" >/dev/null
    as ada submit --assignment ridge --out ada.zip >/dev/null
    printf '%s\n' login ada >roster.csv
    exits 2 tutor grade ada.zip --roster roster.csv --out marks
    contains err 'Add --assignment ridge'
    grade ada.zip
    contains out 'Nobody attempted 3 of'
    grade ada.zip --assignment paper
    equal "$(marks)" ada:review:
    contains marks/notes.csv 'leaves out grid'
    grade ada.zip --roster roster.csv --assignment all
    equal "$(marks)" ada:graded:2
}

test_overrides_survive_regrading() {
    for id in ada bob cy; do hand_in class/$id $id 1; done
    grade class
    printf '%s\n' 'Student;Item;Value;Note' 'ADA;ridge;1,5;method is right' 'bob;adjust;-0.5;' \
        'cy;total;12;' 'cy;adjust;-1;' >mine.csv
    grade class --overrides mine.csv
    equal "$(marks)" 'ada:graded:3.5 bob:graded:1.5 cy:graded:11'
    contains marks/changes.csv 'ada,,2,3.5,"overrides are now: ridge = 1,5; ridge went from 0 to 1.5"'
    contains marks/feedback/ada.txt 'method is right'
    hand_in class/bob bob
    grade class
    equal "$(marks)" 'ada:graded:3.5 bob:graded:3.5 cy:graded:11'
    equal "$(sed 1d marks/changes.csv)" 'bob,,1.5,3.5,"the submission changed; ridge went from 0 to 2"'
}

test_a_bad_override_stops_the_run_and_keeps_the_marks() {
    hand_in class/ada ada
    grade class
    local row
    for row in 'adda,ridge,1' 'ada,rigde,1' 'ada,ridge.x,1' 'ada,ridge,3' 'ada,ridge,"1,000"' \
        'ada,ridge,1,5,why' 'ada,ridge,1,5' 'ada,total,85' \
        'ada,late,perhaps' 'ada,use,nothing.zip' $'ada,ridge,1\nada,ridge,2'; do
        overrides "$row"
        exits 2 tutor grade class --out marks
        contains err 'overrides.csv: row'
        equal "$(marks)" ada:graded:4
    done
}

test_decisions_do_not_pass_to_another_assignment() {
    hand_in class/ada ada
    overrides ada,total,1
    grade class --assignment grid
    exits 2 tutor grade class --assignment ridge --out marks
    contains err "overrides of the assignment 'grid'"
    printf '%s\n' login ada bob >roster.csv
    overrides bob,ridge,1
    exits 2 tutor grade class --assignment grid --roster roster.csv --out marks
    contains err 'ridge is not in the assignment'
}

test_accepting_everyone_gives_no_unread_upload_a_zero() {
    hand_in class/ada ada
    echo broken | tee class/ada/more.zip >class/bob.zip
    overrides '*,total,accept'
    grade class
    equal "$(marks)" 'ada:graded:4 bob:review:'
}

test_the_instructors_files_are_not_overwritten() {
    hand_in class/ada ada
    mkdir mine
    echo precious >mine/grades.csv
    exits 2 tutor grade class --out mine
    equal "$(cat mine/grades.csv)" precious
    grade class
    touch -d '1 second ago' marks/.warptutor/results.jsonl
    echo 'by hand' | tee -a marks/feedback/ada.txt >>marks/grades.csv
    grade class
    contains marks/edited-*-grades.csv 'by hand'
    contains marks/edited-*-ada.txt 'by hand'
}

test_marks_inside_the_download_are_not_graded() {
    hand_in ada ada
    grade .
    grade .
    equal "$(marks)" ada:graded:4
    equal "$(stat -c %a marks)" 700
}

test_students_text_stays_text() {
    local id i=0
    for id in '=1+1' '../../up' '<script>alert(1)</script>' $'a\e[2Jb' 'Zoë 李'; do
        mkdir -p class/$((++i))
        jq -n --arg id "$id" '{format: 1, student: $id, answers: {ridge: {point: "<b>\u001b[31m"}}}' \
            >class/$i/answers.json
    done
    LC_ALL=C grade class
    contains marks/grades.csv "'=1+1,"
    lacks marks/report.html '<script'
    lacks marks/report.html '<b>'$'\e'
    ! grep -rq $'\e' out marks/*.* marks/feedback || fail "an escape got out"
    equal "$(find marks/feedback -type f | wc -l)" 5
    [[ -f marks/feedback/zoë_李.txt ]] || fail "$(ls marks/feedback)"
}

test_a_browser_shows_names_as_text() {
    command -v chromium >/dev/null || skip "Chromium is not installed"
    hand_in class/ada ada 1
    printf '%s\n' login,name 'ada,<img src=x>' 'bob,</table><script>' >roster.csv
    grade class --roster roster.csv
    chromium --headless --no-sandbox --host-resolver-rules='MAP * ~NOTFOUND' \
        --user-data-dir="$PWD/profile" --dump-dom "file://$PWD/marks/report.html" >page 2>/dev/null
    contains page '<bdi>&lt;img src=x&gt;</bdi>'
    contains page '<h2>Score distribution</h2>'
    lacks page '<img'
    lacks page '<script'
}

test_merged_shards_equal_a_single_run() {
    for id in ada bob cy dee; do hand_in class/$id $id 1; done
    hand_in class/twin ada
    cp "$GEMMS/right/naive.cu" class/bob/plain-gemm.cu
    cp "$GEMMS/right/naive.cu" class/cy/plain-gemm.cu
    printf '%s\n' login ada bob cy dee eve >roster.csv
    grade class --roster roster.csv --jobs 3
    for i in 0 1 2; do
        exits 0 tutor grade class --roster roster.csv --shard $i/3 --out shard$i --jobs 1
    done
    exits 0 warptutor merge shard2 shard0 shard1 --out merged
    diff -r -x .warptutor marks merged

    overrides bob,total,1
    exits 2 warptutor merge shard0 shard1 shard2 --out marks
    contains err 'lack the decisions'
    exits 2 warptutor merge shard0 shard2 --out bad
    contains err 'missing shards: 1/3'
    exits 2 warptutor merge shard0 shard1 shard2 shard1 --out bad
    contains err 'both shard 1/3'
    cp -r shard1 older
    sed -i '1s/"program":"/&0/' older/.warptutor/results.jsonl
    exits 2 warptutor merge shard0 older shard2 --out bad
    contains err 'different versions of warptutor'
    hand_in class/dee dee
    exits 0 tutor grade class --roster roster.csv --shard 1/3 --out shard1
    exits 2 warptutor merge shard0 shard1 shard2 --out bad
    contains err 'different downloads'
    [[ ! -e bad ]] || fail "a failed merge wrote marks"
}

test_bad_usage_is_refused() {
    hand_in class/ada ada
    mkdir empty
    exits 2 tutor grade class
    exits 2 tutor grade nowhere --out marks
    exits 2 tutor grade empty --out marks
    exits 2 tutor grade class --out class
    local option
    for option in --shard=3/3 --shard= --jobs=0 --late-penalty=101 --due=soon --assignment=x --column=x; do
        exits 2 tutor grade class --out marks "$option"
    done
}
