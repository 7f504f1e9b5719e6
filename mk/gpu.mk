# `make bench-gpu` times the kernel ladder beside cuBLAS. It needs an NVIDIA GPU.

.PHONY: bench-gpu

$(call objects_of,runtime/card/measure.c): runtime/card/measure.cu

bench-gpu: $(PROGRAM)
	@WARPTUTOR=$(abspath $(PROGRAM)) bench/gpu/ladder.sh
