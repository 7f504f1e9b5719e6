# Records again what the suites `recorded` and `runtime` compare with. It needs nvcc, and an H100,
# whose matrix cores we follow.
#   make record-gpu KEEP=folder    also leaves each case's code, input and output there

RECORDER := $(BUILD)/record-gpu

.PHONY: record-gpu

$(RECORDER): $(call objects_of,$(call sources_in,tests/record tests/unit/recorded)) $(LIBRARY_OBJECTS)
	@echo "  LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

record-gpu: $(RECORDER) $(PROGRAM)
	$(if $(KEEP),mkdir -p $(KEEP))
	WARPTUTOR_PROGRAM=$(abspath $(PROGRAM)) $(RECORDER) $(KEEP)
	nvcc -w -arch=sm_90 -DRECORDING -o $(BUILD)/record-calls tests/cases/runtime/calls.cu
	$(BUILD)/record-calls >$(BUILD)/h100.tsv
	mv $(BUILD)/h100.tsv tests/cases/runtime/h100.tsv

# Records which of the tests' files nvcc takes. It needs nvcc, and no GPU.
.PHONY: record-nvcc
record-nvcc:
	scripts/record-nvcc
