# Records again what the `recorded` suite compares with. It needs an H100, whose matrix cores we follow.
#   make record-gpu KEEP=folder    also leaves each case's code, input and output there

RECORDER := $(BUILD)/record-gpu

.PHONY: record-gpu

$(RECORDER): $(call objects_of,$(call sources_in,tests/record tests/unit/recorded)) $(LIBRARY_OBJECTS)
	@echo "  LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

record-gpu: $(RECORDER) $(PROGRAM)
	$(if $(KEEP),mkdir -p $(KEEP))
	WARPTUTOR_PROGRAM=$(abspath $(PROGRAM)) $(RECORDER) $(KEEP)
