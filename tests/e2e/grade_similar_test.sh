# Similar kernels: against classmates, the provided solution and earlier terms.
. "$ROOT/tests/e2e/class.sh"

SAMPLES=$ROOT/tests/cases/similar

pairs() { jq -r '[.similar[] | (.students + [.other // empty] | join("+"))] | sort | join(" ")' out; }

test_disguised_copies_are_paired_and_honest_work_is_not() {
    kernel class ada plain-gemm "$SAMPLES/register-02.cu"
    sed 's/\([uvtk]\)++/++\1/g; s/\bacc\b/total/g' "$SAMPLES/register-02.cu" >copy.cu
    kernel class bob plain-gemm copy.cu
    kernel class cy plain-gemm "$SAMPLES/tiled-03.cu"
    kernel class dee plain-gemm "$SAMPLES/tiled-03.rewritten.cu"
    kernel class eve plain-gemm "$SAMPLES/tiled-01.cu"
    kernel class fay plain-gemm "$SAMPLES/tiled-09.cu"
    kernel class gus plain-gemm "$SAMPLES/short-01.cu"
    kernel class hal plain-gemm "$SAMPLES/short-01.cu"
    grade class --assignment plain-gemm --json
    equal "$(pairs)" 'ada+bob cy+dee'
    equal "$(jq -c '[.similar[0].lab, .similar[0].score, .graded, .mean]' out)" '["plain-gemm",1,8,4]'
    contains marks/report.html 'plain-gemm</code>: ada and bob'
    lacks marks/feedback/ada.txt bob

    for i in 0 1 2; do exits 0 tutor grade class --assignment plain-gemm --shard $i/3 --out shards/$i; done
    exits 0 tutor merge shards/* --out merged --json
    equal "$(pairs)" 'ada+bob cy+dee'
}

test_the_starter_and_what_the_class_shares_count_for_nothing() {
    for id in a b c d e f g h i j; do kernel class $id plain-gemm "$SAMPLES/tiled-02.cu"; done
    grade class --assignment plain-gemm --json
    equal "$(pairs)" ''
    contains out 'hold nothing but what most of the class has'
    rm -r class/[c-j]
    grade class --json
    equal "$(pairs)" a+b
    configure .
    sed 's/tmp += /tmp -= /' "$SAMPLES/tiled-02.cu" >course/kernels/starter.cu
    grade class --json
    equal "$(pairs)" ''
}

test_the_solution_and_earlier_terms_are_compared_too() {
    configure '.earlier_terms = ["../2025", "../2026", "../gone"]'
    cp "$SAMPLES/tiled-01.cu" course/kernels/solution.cu
    kernel 2025 old plain-gemm "$SAMPLES/register-02.cu"
    kernel last-year past plain-gemm "$SAMPLES/tiled-03.cu"
    exits 0 tutor grade last-year --assignment plain-gemm --out 2026/lab
    kernel class ada plain-gemm "$SAMPLES/register-02.rewritten.cu"
    kernel class bob plain-gemm "$SAMPLES/tiled-03.rewritten.cu"
    kernel class cy plain-gemm "$SAMPLES/tiled-01.rewritten.cu"
    grade class --assignment plain-gemm --json
    equal "$(pairs)" 'ada+old/plain-gemm.cu in 2025 bob+past in 2026 cy+the provided solution'
    equal "$(marks)" 'ada:graded:4 bob:graded:4 cy:graded:4'
    contains out 'Nothing was compared with the earlier term in'
}
