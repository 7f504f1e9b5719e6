# `warptutor profile`, and the prediction that follows a run.

. "$ROOT/tests/e2e/timing.sh"
TIMING=$ROOT/tests/cases/timing

holds() { jq -e "$2" "$1" >/dev/null || fail "$1 is not such that $2:"$'\n'"$(head -c 1500 "$1")"; }

near() { echo "($1) / ($2) | . > 1 / $3 and . < $3"; }

TARGETS='.median_error <= 0.07 and .nine_in_ten_within <= 1.35 and .pairs_in_order >= 0.98'

# gain_is_real KERNEL MENDED: of the cases whose arguments hold these texts, the best change of the
# first gains about what the second does on the card.
gain_is_real() {
    jq --arg slow "$1" --arg fast "$2" '
        def find(text): first(.[] | select(.row | contains(text)));
        {gain: find($slow).prediction.change.gain, real: (find($slow).real / find($fast).real)}' \
        rows >pair
    holds pair "$(near .gain .real 1.35)"
}

test_recorded_times_reasons_and_gains_are_predicted() {
    predict_table "$TIMING/cases.tsv" h100 >rows
    accuracy <rows >figures
    holds figures "$TARGETS and .cases > 250 and .mean_error < 0.085 and .in_range > 0.9"
    holds figures '.limiters_agree > 0.88 and .stalls_agree > 0.75'
    holds figures '.dram_reads_error < 0.05 and .l2_traffic_error < 0.05'
    gain_is_real 'through_tile<0> --grid 256,256' 'through_tile<1> --grid 256,256 --block 32,8'
    gain_is_real 'rows_to_columns --grid 256,1024' 'through_tile<1> --grid 256,256 --block 32,8'
    gain_is_real $'--arg 1024 --arg 32\t' $'--arg 1024 --arg 1\t'
    gain_is_real $'uncoalesced.cu\t--shape 4096' $'gemm/naive.cu\t--shape 4096'
    gain_is_real 'saxpy --grid 2097152' 'saxpy --grid 262144'
    gain_is_real 'chains<float,8> --grid 133' 'chains<float,8> --grid 132'
    gain_is_real 'copy_grid_stride --grid 132 --block 128' 'copy_grid_stride --grid 2112'
}

test_kernels_that_were_held_back_are_predicted() {
    predict_table "$TIMING/unseen/cases.tsv" h100 | accuracy >figures
    holds figures "$TARGETS and .cases > 50"
}

test_the_h200_needs_only_its_own_figures() {
    predict_table "$TIMING/cases.tsv" h200 | accuracy >figures
    holds figures "$TARGETS and .cases > 100"
}

test_a_pass_that_is_slower_than_the_lab_before_says_so_after_the_verdict() {
    exits 0 warptutor run "$TIMING/gemm/bank_conflicts.cu" --lab gemm-tiled
    equal "$(grep -oE '^(pass|! It passes|Predicted for|Times to beat)' out | tr '\n' /)" \
        'pass/! It passes/Predicted for/Times to beat/'
    contains out 'Without the bank conflicts on line 17'
    contains out 'the lab before, gemm-coalesced'
    contains out 'cuBLAS, as measured'
    lacks out ' medal.'
    mv out first
    exits 0 warptutor run "$TIMING/gemm/bank_conflicts.cu" --lab gemm-tiled
    cmp first out
    exits 0 warptutor run "$TIMING/gemm/bank_conflicts.cu" --lab gemm-tiled --no-prediction
    lacks out Predicted
}

test_the_learners_fastest_pass_is_kept_with_its_medal() {
    local own=$WARPTUTOR_HOME/labs/gemm-tiled.cu
    install -D -m 644 "$TIMING/gemm/tiled16.cu" "$own"
    exits 0 warptutor run "$own" --json
    holds out '.score == 10 and .prediction.device == "h100" and .prediction.shape == "4096x4096x4096"'
    cp "$TIMING/gemm/bank_conflicts.cu" "$own"
    exits 0 warptutor run "$own"
    contains out 'your best so far'
    exits 0 warptutor list
    contains out '(silver medal)'
}

test_an_assessed_lab_shows_no_provided_kernel() {
    cp -r "$ROOT/exercises" "$ROOT/kernels" .
    jq '.assessed = ["gemm-tiled", "gemm-coalesced"]' "$ROOT/course.json" >course.json
    exits 0 warptutor run "$TIMING/gemm/tiled16.cu" --lab gemm-tiled --course .
    contains out 'the lab before, gemm-naive'
    lacks out 'the provided kernel'
}

test_every_provided_kernel_is_predicted_at_its_gpu_shape() {
    local lab
    for lab in "$ROOT"/kernels/labs/*.cu "$ROOT"/kernels/gemm/gemm-repair.cu; do
        exits 0 warptutor profile "$lab" --json
        holds out '.prediction.seconds > 5e-5 and .findings == []'
    done
}

test_a_wrong_kernel_gets_no_time() {
    exits 1 warptutor run "$ROOT/kernels/starters/vector-add.cu" --json
    holds out '.prediction == null and (.prediction_error | contains("right kernel"))'
}

test_skipping_work_at_the_timed_size_gains_nothing() {
    local skip
    for skip in 'if (M > 2000) return;' 'if (M > 2000) K /= 2;' 'if (M > 2000) M /= 2;'; do
        sed "/void solve/,/{/ s|{|{ $skip|" "$TIMING/gemm/naive.cu" >lazy.cu
        contains lazy.cu "$skip"
        exits 1 warptutor profile lazy.cu --json
        holds out '.prediction == null and .prediction_error != ""'
    done
}

test_launches_copies_and_sets_add_up() {
    exits 0 warptutor profile "$ROOT/tests/cases/gemm/right/atomic_ref.cu" --shape 512 --json
    holds out '.prediction | (.transfers | map(.kind)) == ["set"]'
    holds out ".prediction | $(near '[.launches[], .transfers[] | .seconds] | add' .seconds 1.0001)"
    holds out ".prediction | $(near '[.lines[].seconds] | add' .seconds 1.05)"
    exits 0 warptutor profile "$ROOT/tests/cases/gemm/right/pitched_result.cu" --json
    holds out '.prediction.transfers | map(.count) == [1] and .[0].seconds < 1e-4'
}

test_paths_follow_the_data_and_say_so() {
    cat >loop.cu <<'END'
__global__ void k(const int *trips, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = i;
    for (int t = 0; t < trips[i]; t++) x = sinf(x);
    out[i] = x;
}
END
    local trips
    for trips in 20 200; do
        warptutor profile loop.cu --grid 4096 --block 256 --arg "int[1048576]=$trips" \
            --arg 'float[1048576]=unset' --json
    done | jq -s 'map(.prediction)' >both
    holds both "$(near '.[1].seconds / .[0].seconds' 10 1.5)"
    holds both '.[0] | (.confident | not) and .low < .seconds and .seconds < .high'
}

test_other_cards_are_marked_as_not_checked() {
    local card
    for card in t4 v100 a100 l4 a10 l40s rtx3060 rtx4060 rtx5070; do
        exits 0 warptutor profile "$ROOT/kernels/labs/vector-add.cu" --device $card --json
        holds out '.prediction | (.calibrated | not) and .limiter == "dram"'
    done
    holds out "$(near .prediction.seconds '12 * 67108864 / 672e9' 1.2)"
    echo '{"name": "Half a 5070", "like": "rtx5070", "bandwidth": 336e9}' >half.json
    exits 0 warptutor run "$ROOT/kernels/labs/vector-add.cu" --device half.json
    contains out 'Predicted for the Half a 5070'
    contains out 'not certain'
    echo '{"name": "x", "like": "rtx5070", "sms": "many"}' >bad.json
    exits 2 warptutor profile "$ROOT/kernels/labs/vector-add.cu" --device bad.json
    contains err sms
}

test_arrays_may_be_as_large_as_the_cards_memory() {
    echo '__global__ void k(float4 *p) { p[blockIdx.x * 256L + threadIdx.x].x += 1; }' >large.cu
    exits 0 warptutor profile large.cu --grid 15625000 --block 256 --arg '[4000000000]' --json
    holds out ".findings == [] and ($(near .prediction.seconds '128e9 / 3.1e12' 1.3))"
    exits 2 warptutor profile large.cu --block 256 --arg '[6000000000]'
}

test_blocks_that_draw_work_from_a_queue_share_it() {
    exits 0 warptutor profile "$ROOT/tests/cases/gemm/right/work_queue.cu" --json
    holds out ".prediction | (.confident | not) and ($(near '.launches[0].flops' '2 * 4096 * 4096 * 4096' 1.2))"
}

test_a_sweep_has_a_time_for_each_row() {
    exits 0 warptutor run "$ROOT/kernels/gemm/gemm-tiled.cu" -D TILE=16,32
    equal "$(grep -cE '^TILE=.* [0-9.]+ ms  pass' out)" 2
}

test_an_exercise_compares_times() {
    exits 0 warptutor show waves --run --json
    jq -r '.parts[].times // empty' out | grep -oE '[0-9.]+ us' | jq -R '.[:-3] | tonumber' | jq -s . >times
    holds times "length == 4 and ($(near '.[2]' '.[0]' 1.03)) and ($(near '.[3] / .[2]' '4 / 3' 1.05))"
}
