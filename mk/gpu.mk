# `make bench-gpu` times the kernel ladder beside cuBLAS, and `make bench-patterns` times the other
# labs beside their peers. Both need an NVIDIA GPU, and the second needs nvcc.

PATTERN_PROGRAMS := $(patsubst %.cu,$(BUILD)/%,$(sort $(wildcard bench/gpu/patterns/*.cu)))
GPU_ARCH ?= native

.PHONY: bench-gpu bench-patterns

$(call objects_of,runtime/card/measure.c): runtime/card/measure.cu

bench-gpu: $(PROGRAM)
	@WARPTUTOR=$(abspath $(PROGRAM)) bench/gpu/ladder.sh

$(PATTERN_PROGRAMS): $(BUILD)/%: %.cu bench/gpu/patterns/harness.cuh $(wildcard kernels/*/*.cu*)
	@echo "  NVCC $<"
	@mkdir -p $(@D)
	@nvcc -O3 -std=c++17 -w -arch=$(GPU_ARCH) -Ikernels/include -o $@ $< -lcublas -lcusparse

bench-patterns: $(PROGRAM) $(PATTERN_PROGRAMS)
	@set -e; for program in $(PATTERN_PROGRAMS); do $$program; done >$(BUILD)/patterns.tsv
	@WARPTUTOR=$(abspath $(PROGRAM)) bench/gpu/patterns.sh $(BUILD)/patterns.tsv
