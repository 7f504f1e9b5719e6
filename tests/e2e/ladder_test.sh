# The GEMM ladder as a learner climbs it. `course check` tries the starters and provided kernels.

# verdict FILE [OPTION...]
verdict() { { warptutor run "$@" --json || true; } | jq -r .verdict; }

test_repairing_the_loads_uncovers_the_race() {
    sed -e 's/= \(A\[.*\]\);/= row < M \&\& k0 + tx < K ? \1 : 0;/' \
        -e 's/= \(B\[.*\]\);/= k0 + ty < K \&\& col < N ? \1 : 0;/' \
        "$ROOT/kernels/starters/gemm-repair.cu" >gemm-repair.cu
    equal "$(verdict gemm-repair.cu)" race
    sed -i 's/sum += .*/& __syncthreads();/' gemm-repair.cu
    equal "$(verdict gemm-repair.cu)" pass
}

test_the_tensor_labs_hints_lead_to_a_pass() {
    cat >hints <<'CU'
    unsigned a[4], b[2];
    for (int e = 0; e < 4; e++) {
        const bf16 *at = &a_tile[row + g + e % 2 * 8][2 * t + e / 2 * 8];
        a[e] = pair(at[0], at[1]);
    }
    for (int e = 0; e < 2; e++)
        b[e] = pair(b_tile[2 * t + 8 * e][col + g], b_tile[2 * t + 8 * e + 1][col + g]);
    mma(sum, a, b);
CU
    sed -e '/Your turn/r hints' -e '/Your turn/,+3d' "$ROOT/kernels/starters/gemm-tensor.cu" \
        >gemm-tensor.cu
    equal "$(verdict gemm-tensor.cu)" pass
}

test_the_split_lab_needs_both_corrections() {
    cat >hints <<'CU'
    float a_small[4], b_small[2];
    for (int e = 0; e < 4; e++)
        a_small[e] = a[e] - a_big[e], b_small[e / 2] = b[e / 2] - b_big[e / 2];
    mma(sum, a_small, b_big);
    mma(sum, a_big, b_small);
CU
    sed '/b_big\[e\] = /r hints' "$ROOT/kernels/starters/gemm-split.cu" >gemm-split.cu
    equal "$(verdict gemm-split.cu)" pass
    sed -i 's/mma(sum, a_big, b_small);//' gemm-split.cu
    equal "$(verdict gemm-split.cu)" wrong_result
}

test_other_designs_meet_the_goals() {
    for file in "$ROOT"/tests/cases/ladder/*.cu; do
        equal "$file $(verdict "$file")" "$file pass"
    done
}

test_a_deeper_tile_alone_is_no_pipeline() {
    equal "$(verdict "$ROOT/kernels/gemm/gemm-vector.cu" --lab gemm-pipelined -D BK=32)" goal_missed
}

test_the_matrix_core_rungs_have_no_bank_conflicts() {
    for lab in gemm-tensor gemm-split; do
        warptutor run "$ROOT/kernels/gemm/$lab.cu" --shape 131x77x200 --json >out || true
        equal "$(jq -c '.counters | [.shared_load_conflicts, .shared_store_conflicts]' out)" "[0,0]"
        equal "$(jq -c .shapes out)" '["131x77x200"]'
    done
}
