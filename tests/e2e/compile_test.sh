# Learners' whole files, through the compiler's headers to a verdict.

test_a_launcher_that_leans_on_the_runtime_passes() {
    exits 0 warptutor run "$ROOT/tests/cases/compile/busy_launcher.cu" --shape 5x70x9
    contains out "sm_80 -5"
    contains out "1000 ms"
}

test_a_file_saved_on_windows_keeps_its_line_numbers() {
    { printf '\xef\xbb\xbf' && sed 's/sum += A/sum += Z/; s/$/\r/' \
        "$ROOT/tests/cases/compile/busy_launcher.cu"; } >mine.cu
    exits 1 warptutor run mine.cu --json
    equal "$(jq -c '[.verdict, .findings[0].line]' out)" '["compile_error",25]'
}

test_an_include_of_a_private_file_leaks_nothing() {
    echo "secret words" >private.h
    printf '#include "%s"\n' "$PWD/private.h" >mine.cu
    exits 1 warptutor run mine.cu
    lacks out secret
}

test_without_a_compiler_it_says_how_to_fetch_one() {
    WARPTUTOR_CUDA=$PWD exits 3 warptutor run "$ROOT/tests/cases/gemm/right/naive.cu"
    contains err warptutor-fetch-cuda
}
