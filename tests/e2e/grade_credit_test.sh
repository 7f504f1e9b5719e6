# Partial credit, tiers of predicted speed, and the source in feedback.
. "$ROOT/tests/e2e/class.sh"

test_a_fault_keeps_its_share_only_if_the_rest_is_right() {
    kernel class ada plain-gemm "$GEMMS/wrong/missing_barrier.cu"
    sed 's/sum += /sum -= /' "$GEMMS/wrong/missing_barrier.cu" >also-wrong.cu
    kernel class bob plain-gemm also-wrong.cu
    kernel class cy plain-gemm "$GEMMS/wrong/harmless_looking_overread.cu"
    kernel class dee plain-gemm "$GEMMS/wrong/unset_sum.cu"
    kernel class eve plain-gemm "$GEMMS/wrong/every_lane_stores.cu"
    kernel class fay plain-gemm "$GEMMS/wrong/memset_too_long.cu"
    grade class --assignment plain-gemm
    equal "$(marks)" 'ada:graded:0 bob:graded:0 cy:graded:0 dee:graded:0 eve:graded:0 fay:graded:0'
    configure '.credit.kernels.fault_shares = {race: 0.75, out_of_bounds: 0.5, uninitialised_read: 0.25}'
    grade class
    equal "$(marks)" 'ada:graded:3 bob:graded:0 cy:graded:2 dee:graded:1 eve:graded:0 fay:graded:0'
    contains marks/feedback/ada.txt 'it keeps 75%'
    exits 1 tutor run class/ada/plain-gemm.cu --lab plain-gemm --no-prediction
    contains out 'race: 3 of 4 points'
}

test_goals_and_shapes_earn_their_own_points() {
    configure '.credit["wide-gemm"] = {goals: [1, 2], shapes_share: 0.8}'
    jq '.lab.goals += [{text: "No atomics", measure: "atomics", at_most: 0}]' \
        "$ROOT/tests/cases/class/course/exercises/wide-gemm.json" >course/exercises/wide-gemm.json
    kernel class ada wide-gemm "$GEMMS/right/naive.cu"
    kernel class bob wide-gemm "$GEMMS/right/uncoalesced.cu"
    sed 's/k < K/k < K \&\& k < 32/' "$GEMMS/right/naive.cu" >short.cu
    kernel class cy wide-gemm short.cu
    kernel class dee wide-gemm course/kernels/starter.cu
    grade class --assignment wide-gemm
    equal "$(marks)" 'ada:graded:4 bob:graded:3 cy:graded:0.6 dee:graded:0'
    contains marks/feedback/cy.txt 'right on 3 of 4 shapes'
    configure '.credit["wide-gemm"].goals = [3, 2]'
    exits 2 tutor grade class --out marks
    contains err 'gives 5 points for goals and speed, and the kernel is worth only 4'
}

test_a_faulty_starter_earns_no_partial_credit() {
    configure '.credit["plain-gemm"].fault_shares.race = 0.5'
    cp "$GEMMS/wrong/missing_barrier.cu" course/kernels/starter.cu
    sed -i 's/wrong_result/race/' course/exercises/plain-gemm.json
    kernel class ada plain-gemm course/kernels/starter.cu
    sed 's/float sum/int unused = 0; &/' course/kernels/starter.cu >padded.cu
    kernel class bob plain-gemm padded.cu
    grade class --assignment plain-gemm
    equal "$(marks)" 'ada:graded:0 bob:review:'
    contains marks/notes.csv 'does no better than the starter'
}

predicted_ms() { tutor profile "$1" --lab plain-gemm --json | jq '.prediction.seconds * 1000'; }

test_speed_tiers_and_the_anonymous_table() {
    configure .
    jq '.lab.gpu_shapes = ["1024x1024x1024"]' "$ROOT/tests/cases/class/course/exercises/plain-gemm.json" \
        >course/exercises/plain-gemm.json
    kernel class ada plain-gemm "$GEMMS/right/register_tile.cu"
    kernel class bob plain-gemm "$GEMMS/right/naive.cu"
    kernel class cy plain-gemm "$GEMMS/right/uncoalesced.cu"
    local fast middle
    fast=$(predicted_ms class/ada/plain-gemm.cu) middle=$(predicted_ms class/bob/plain-gemm.cu)
    configure ".credit[\"plain-gemm\"].speed = [{ms: ($fast * 1.2), points: 2}, {ms: ($middle * 1.02), points: 1}]"
    grade class --assignment plain-gemm
    equal "$(marks)" 'ada:graded:4 bob:review: cy:graded:2'
    contains marks/notes.csv 'is within 10% of the tier'
    overrides bob,plain-gemm,accept
    grade class
    equal "$(marks)" 'ada:graded:4 bob:graded:3 cy:graded:2'
    equal "$(grep yours marks/feedback/cy.txt | awk '{print $1}')" 3
    ! grep -qwE 'ada|bob' marks/feedback/cy.txt || fail "the table names a classmate"
    contains marks/report.html 'Predicted speeds'

    for i in 0 1; do
        exits 0 tutor grade class --assignment plain-gemm --overrides marks/overrides.csv --shard $i/2 --out shards/$i
    done
    exits 0 tutor merge shards/1 shards/0 --out merged
    diff -r marks/feedback merged/feedback
    diff marks/report.html merged/report.html
}

test_findings_and_comments_stand_under_their_lines() {
    kernel class ada plain-gemm "$GEMMS/wrong/missing_barrier.cu"
    echo '// <script>alert(1)</script>' >>class/ada/plain-gemm.cu
    overrides 'ada,plain-gemm:3,comment,Why <b>16</b>?' 'ada,comment,See me' 'ada,plain-gemm,comment,Close'
    grade class --assignment plain-gemm
    equal "$(marks)" ada:graded:0
    grep -A1 '^ *3 | ' marks/feedback/ada.txt | grep -qF '^ comment: Why <b>16</b>?' || fail "$(cat marks/feedback/ada.txt)"
    grep -A1 'sum += ' marks/feedback/ada.txt | grep -qF '^ race: ' || fail "$(cat marks/feedback/ada.txt)"
    contains marks/feedback/ada.txt "Your instructor's comment: See me"
    contains marks/feedback/ada.txt "Your instructor's comment: Close"
    contains marks/report.html '&lt;script&gt;alert(1)'
    lacks marks/report.html '<script'
}

test_bare_kernels_are_marked_when_the_system_names_the_uploader() {
    mkdir class plain plain/ada
    cp "$GEMMS/right/naive.cu" class/lovelaceada_11_901_plain-gemm.cu
    cp "$GEMMS/right/uncoalesced.cu" class/bob_12_902_kernel.cu
    cp "$GEMMS/right/naive.cu" class/eve_99_903_plain-gemm.cu
    printf '%s\n' 'Student,ID,SIS Login ID,Section' '"Lovelace, Ada",11,ada,A' 'Bob,12,bob,A' >export.csv
    grade class --assignment plain-gemm --roster export.csv
    equal "$(marks)" '99:review: ada:graded:4 bob:graded:4'
    contains marks/notes.csv 'kernel.cu was marked as plain-gemm.cu'
    cp "$GEMMS/right/naive.cu" plain/ada/plain-gemm.cu
    grade plain --assignment plain-gemm --forget
    equal "$(marks)" ada:review:
}
