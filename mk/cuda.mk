# The headers that stand in for CUDA's runtime are assembled into the program.
$(BUILD)/obj/grader/cuda/headers.o: $(wildcard grader/cuda/include/*.cuh) simt/host_calls.h
