# The headers that stand in for CUDA's runtime are assembled into the program.
$(BUILD)/obj/toolchain/headers.o: $(wildcard toolchain/include/*.cuh) toolchain/host_calls.h
