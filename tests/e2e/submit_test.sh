# init and submit, and what format 1 stored.
. "$ROOT/tests/e2e/class.sh"

test_init_remembers_the_course() {
    unset WARPTUTOR_HOME
    export HOME=$PWD
    cp -r "$COURSE" course
    exits 0 warptutor init --student ' Ada ' --course course
    exits 0 warptutor init --json
    equal "$(jq -r '.student, .course, .workspace' out | paste -sd' ')" "ada tiny $PWD/warptutor-work/tiny"
    mv course moved
    exits 2 warptutor list
    contains err 'no longer in'
    exits 0 warptutor init --built-in --json
    equal "$(jq -r '.course != "tiny" and .student == null' out)" true
    exits 0 warptutor init --course moved --json
    equal "$(jq -r .student out)" ada
}

test_init_with_a_bad_course_changes_nothing() {
    exits 2 warptutor init --student ada --course nowhere
    [[ ! -e workspace ]] || fail "a workspace was made"
}

test_submit_needs_an_id() {
    exits 2 tutor submit
    contains err 'init --student'
}

test_submit_says_what_it_packed_and_left_out() {
    as ada init --student bob >/dev/null
    exits 1 as ada answer ridge point 31337
    as ada init --student ada >/dev/null
    as ada answer grid blocks "$(blocks_of ada)" >/dev/null
    mkdir .homes/ada/labs
    cp "$GEMMS/right/naive.cu" .homes/ada/labs/plain-gemm.cu
    cp "$GEMMS/right/naive.cu" .homes/ada/labs/plain-gemm.fast.cu
    cp "$COURSE/kernels/starter.cu" .homes/ada/labs/wide-gemm.cu
    exits 0 as ada submit --json
    equal "$(jq -c '[.answers, .unanswered, .unstarted, .left_out]' out)" \
        '[1,["grid.threads","ridge.point"],["wide-gemm"],["plain-gemm.fast.cu"]]'
    equal "$(unzip -Z1 tiny-ada.zip | sort | paste -sd' ')" 'answers.json plain-gemm.cu wide-gemm.cu'
    unzip -p tiny-ada.zip answers.json >packed
    lacks packed 31337

    exits 0 as ada submit --assignment quiz
    equal "$(unzip -Z1 tiny-quiz-ada.zip)" answers.json
    grade tiny-quiz-ada.zip --assignment quiz
    equal "$(marks)" ada:graded:2.5
}

test_submit_replaces_only_a_zip() {
    as ada init --student ada >/dev/null
    echo mine >notes.txt
    exits 2 as ada submit --out notes.txt
    equal "$(cat notes.txt)" mine
    exits 0 as ada submit --out a.zip
    exits 0 as ada submit --out a.zip
}

test_a_format_1_workspace_opens_whole() {
    cp -r "$ROOT/tests/cases/format-1/workspace" .
    exits 0 tutor submit --json --out ada.zip
    equal "$(jq -c '[.student, .answers, .changed, .left_out]' out)" \
        '["ada",3,[],["plain-gemm.other.cu"]]'
    exits 0 tutor init --student bob
    exits 0 tutor submit --json --out bob.zip
    equal "$(jq -c '[.answers, .changed]' out)" '[1,[]]'
    cmp workspace/progress.json "$ROOT/tests/cases/format-1/workspace/progress.json"
}

test_a_format_1_submission_keeps_its_mark() {
    grade "$ROOT/tests/cases/format-1/submission.zip"
    equal "$(marks)" ada:graded:8
}

# A limit of 0 bytes on files kills the program at its first write.
test_what_a_killed_write_leaves_is_cleared_by_a_later_run() {
    as ada init --student ada >/dev/null
    local status=0
    (ulimit -c 0 -f 0 && as ada answer ridge point 20) >/dev/null 2>&1 || status=$?
    equal "$(kill -l $status)" XFSZ
    equal "$(find .homes -name '.warptutor-writing-*' | wc -l)" 1
    touch .homes/ada/{answers.json.BACKUP,.warptutor-writing-in-use}
    exits 0 flock .homes/ada/.warptutor-writing-in-use env WARPTUTOR_HOME=.homes/ada "$WARPTUTOR" list --course "$COURSE"
    equal "$(LC_ALL=C ls -A .homes/ada | paste -sd' ')" \
        '.lock .warptutor-writing-in-use answers.json answers.json.BACKUP settings.json'
}
