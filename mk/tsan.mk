# `make tsan` runs every kernel under tests/cases on several threads, under ThreadSanitizer.
# Only simt/ runs on those threads, so only it is built again.

TSAN := -fsanitize=thread
TSAN_PLAIN_OBJECTS = $(filter $(BUILD)/obj/simt/%,$(LIBRARY_OBJECTS))
TSAN_OBJECTS = $(TSAN_PLAIN_OBJECTS:$(BUILD)/%=$(BUILD)/tsan/%)

.PHONY: tsan
tsan: $(RUNNER) $(PROGRAM)
	@$(MAKE) -s $(TSAN_OBJECTS) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g1' SIMD_FLAGS= SANITIZE=$(TSAN)
	@$(CC) $(ALL_CFLAGS) $(TSAN) $(LDFLAGS) -o $(BUILD)/tsan/unit-tests $(TSAN_OBJECTS) \
		$(call objects_of,$(TEST_SOURCES)) $(filter-out $(TSAN_PLAIN_OBJECTS),$(LIBRARY_OBJECTS)) \
		$(LIBS) $(shell pkg-config --libs check)
	G_SLICE=always-malloc TSAN_OPTIONS=halt_on_error=1 WARPTUTOR_PROGRAM=$(abspath $(PROGRAM)) \
		CK_RUN_SUITE=cases CK_RUN_CASE=threads $(BUILD)/tsan/unit-tests
