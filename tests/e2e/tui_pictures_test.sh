# The TUI's pictures, each reached from the exercise that it explains.
. "$ROOT/tests/e2e/screen.sh"

test_the_roofline_follows_tile_type_and_device() {
    resume home vector-grid
    keys p Enter
    sees "= 20 FLOP/B" "4 FLOP/B is memory-bound" "ridge 20"
    keys t t t t t
    sees "80 x 80" "20 FLOP/B is compute-bound"
    keys y y
    sees "= 160 FLOP/B" "40 FLOP/B is memory-bound"
    keys d
    sees T4 "no peak for that data type"
}

test_the_occupancy_explorer_starts_on_the_exercises_numbers() {
    resume question register-limit
    keys C-p
    sees "allow 7 blocks ◀ the limit" "87.5% occupancy"
    keys Up Right
    sees hardware "75% occupancy"
    keys j j h h
    sees "32 per thread" "100% occupancy"
    mouse 0 40 2
    sees "1024 per block"
}

test_one_key_sets_the_measured_number_beside_the_prediction() {
    resume question warp-divergence
    keys Tab Tab C-r
    sees "Predict first"
    type_in 32
    keys C-r
    sees "Not yet" "You said 32 warps; measured 24 warps. They differ."
    answer 24
    sees "measured 24 warps. They agree."
}

test_the_warp_view_steps_by_line_trip_and_block() {
    resume question warp-divergence
    keys Tab Tab Tab Tab C-p
    sees "Line 5" "8/32 25% divergent" idle "24 of 32 warps active, 16 divergent"
    keys j j
    sees "Line 7" "16/32 50% divergent"
    keys j j t t
    sees "Line 9, iteration 3"
    lacks screen "% divergent"
    keys t
    sees "Line 9, iteration 4" "22/32"
    keys b
    sees "block 1 of 8"
    keys m
    sees "Warp 0 reads b" "4 sectors"
}

test_the_boundary_map_counts_divergent_warps() {
    resume question image-boundary
    keys C-p
    sees "Of 1040 warps, 975 are active and 75 divergent" "warps 3-7"
    keys e
    answer "threadIdx.x <"
    sees "✗"
    answer " 8"
    sees "1040 are active and 1040 divergent"
}

test_the_memory_view_maps_lanes_onto_sectors_and_banks() {
    resume question coalescing
    keys C-p e
    answer "tid + 1"
    sees "5 sectors" "[ · 0 1 2 3 4 5 6 ]"
    keys m e
    answer "32 * tid"
    sees "32-way bank conflict"
    keys Right
    sees "array[33 * tid + 0]" "No bank conflict"
}

test_the_barrier_timeline_moves_with_an_arrival() {
    resume question barrier-wait
    keys C-p
    sees "Waiting: 4.1 of" "17.08%"
    keys j j l
    sees "It opens after 3.1 us" "Waiting: 4.8 of"
    keys e
    sees "Waiting: 0 of"
}

test_the_gallery_steps_through_a_kernel_with_a_loop() {
    resume home vector-grid
    keys p j j Enter
    sees "Warps ›" "for ("
}
