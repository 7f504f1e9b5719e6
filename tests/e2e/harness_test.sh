# The runner and its assertions must be able to fail.

# with_script TEXT: a copy of the runner whose only script is TEXT.
with_script() {
    mkdir -p tests/e2e
    cp "$ROOT/tests/e2e/run" "$ROOT/tests/e2e/lib.sh" tests/e2e
    printf '%s\n' "$@" >tests/e2e/only_test.sh
}

test_a_script_that_only_skips_fails() {
    with_script 'test_a() { skip "no tool"; }'
    exits 1 bash tests/e2e/run
    contains out "SKIPPED only: a: no tool"
    with_script 'test_a() { skip "no tool"; }' 'test_b() { true; }'
    exits 0 bash tests/e2e/run
    contains out "1 passed, 0 failed, 1 skipped"
    exits 1 bash tests/e2e/run only:absent
}

test_lacks_fails_on_a_missing_file() {
    with_script 'test_a() { lacks absent.txt word; }' \
        'test_b() { echo word >f; lacks f word; }' \
        'test_c() { echo other >f; lacks f word; }'
    exits 1 bash tests/e2e/run
    contains out "absent.txt cannot be read"
    contains out "1 passed, 2 failed"
}
