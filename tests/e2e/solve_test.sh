# warptutor solve

# solves FILTER WANT KIND key=value...
solves() {
    local filter=$1 want=$2
    shift 2
    exits 0 warptutor solve --json "$@"
    equal "$(jq -c "$filter" out)" "$want"
}

# refuses COMPLAINT KIND key=value...
refuses() {
    local complaint=$1
    shift
    exits 2 warptutor solve "$@"
    contains err "$complaint"
}

test_occupancy_by_either_model() {
    local result='[.blocks_per_sm, .warps_per_sm, .occupancy, .limiters]'
    solves "$result" '[7,56,0.875,["registers"]]' occupancy sm_threads=2048 sm_blocks=32 sm_regs=65,536 threads=256 regs=34
    solves "$result" '[6,48,0.75,["registers"]]' occupancy device=a100 threads=256 regs=34
    solves "$result" '[7,56,0.875,["registers"]]' occupancy Device=A100 threads=16x16 regs=34 model=textbook
    solves "$result" '[1,32,0.5,["shared"]]' occupancy device=h100 threads=1024 smem=114KB
    solves "$result" '[0,0,0,["threads"]]' occupancy sm_threads=1536 block_threads=512 threads=32x32
    solves .waves 2 waves blocks=1024 device=h100 blocks_per_sm=6
}

test_divergence() {
    solves '[.blocks, .threads, .warps, .active_warps, .divergent_warps]' '[130,33280,1040,975,75]' \
        boundary size=200x150 block=16,16
    solves .divergent_warps 1 boundary size=2,000 block=512
    solves .warps 32 boundary size=2000 block=512 device=mi300x
    solves .divergent_warps 65535 boundary size=4000000001x65535 block=32
    solves '[.warps, .active_warps, .divergent_warps, .efficiency[0:4]]' '[32,24,16,[1,0.25,0,0.75]]' \
        divergence grid=8 block=128 'cond=threadIdx.x < 40 || threadIdx.x >= 104'
    solves .active_warps 0 divergence block=32 'cond=threadIdx.x - 1 < 0'
    solves .warps 8000000000 divergence grid=2e9 block=128 'cond=tid < 40'
    solves '[.uniform_trips, .divergent_trips]' '[3,2]' loop block=128 'trips=5 - i % 3'
    solves '[.waiting, .share]' '[3,0.25]' barrier times=2,3,4
    solves .waiting 1.5 barrier 'times=2,5; 4'
}

test_memory() {
    solves .sectors 8 coalescing 'index=2*tid' bytes=4
    solves .sectors 32 coalescing 'index=threadIdx.x * 1024 + threadIdx.y' block=32x8
    solves .ways 32 banks 'index=32*tid' bytes=4
    solves .ways 1 banks index=tid bytes=16
}

test_intensity() {
    solves '[.flops, .traffic_bytes, .intensity, .bound]' '[137438953472,549755813888,0.25,"memory"]' gemm n=4096
    # The solver agrees with the course's T/4 even where T does not divide N.
    solves '[.intensity, .bound, .ragged_traffic_bytes]' '[20,"compute",6979321856]' gemm m=4096 n=4096 k=4096 bm=80 bn=80 bytes=4 device=g
    solves '[.intensity, .bound]' '[160,"compute"]' gemm n=4096 bm=320 bytes=2
    solves '[.ridge, .intensity]' '[160,64]' gemm n=4096 bm=128 bytes=2
    solves '[.ridge, .attainable_flops, .seconds, .bound]' '[20,1500000000000,2,"memory"]' \
        roofline device=g flops=3TFLOP bytes=6TB
    solves '.devices | length' 18 devices
}

test_each_example_of_the_help_prints_its_working() {
    local example
    warptutor solve --help | grep -E '^  warptutor solve [a-z]' >examples
    equal "$(wc -l <examples)" 11
    while read -r example; do
        exits 0 eval "$example"
        (($(wc -l <out) >= 3)) || fail "$example shows no working"
    done <examples
}

test_bad_input_is_explained() {
    refuses "the kinds are occupancy" occupy
    refuses "no key 'thread'" occupancy device=h100 thread=256
    refuses "threads=... is missing" occupancy device=h100
    refuses "given twice" gemm n=4 n=8
    refuses "the devices are" roofline device=h1000 flops=1 bytes=1
    refuses "whole number from 1" occupancy device=h100 threads=0
    refuses "whole number from 1" gemm n=1e300
    refuses "above 0" roofline device=g flops=1 bytes=0
    refuses "has no bf16" roofline device=t4 flops=1 bytes=1 precision=bf16
    refuses "one number or several" boundary size=200,150 block=16x16
    refuses "1,024 threads" boundary size=100x100 block=64x64
    refuses "65,535" boundary size=1x4000000000 block=1
    refuses "smaller grid" divergence grid=2e9 block=1024 'cond=i % 3'
    refuses "thread 3 of block (0, 0, 0) divides by zero" divergence block=32 'cond=6 / (tid - 3)'
    refuses "outside any array" coalescing 'index=tid - 1'
    refuses "must be 0, or" barrier times=1,-2
}
