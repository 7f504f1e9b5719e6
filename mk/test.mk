# Check suites, end-to-end scripts and linters.
#   make unit SUITE=name   one Check suite        make e2e ONLY=name[:test]   one script
#   make lint FILES=...    some files             make sanitize        the suites under ASan and UBSan

TEST_SOURCES := $(call sources_in,tests/unit)
SUITES := $(patsubst %_test.c,%,$(notdir $(filter %_test.c,$(TEST_SOURCES))))
RUNNER := $(BUILD)/unit-tests
FILES ?= $(sort $(shell find $(LIBRARY_FOLDERS) libcudart cli packaging tests bench -name '*.[ch]' 2>/dev/null))

.PHONY: unit e2e sanitize format lint FORCE

# Rewritten only when the list of suites changes.
$(BUILD)/suites.inc: FORCE
	@mkdir -p $(@D)
	@printf 'SUITE(%s)\n' $(SUITES) >$@.new; cmp -s $@.new $@ || cp $@.new $@

$(call objects_of,$(TEST_SOURCES)): $(BUILD)/suites.inc
$(call objects_of,$(TEST_SOURCES)): ALL_CFLAGS += -I$(BUILD)

$(RUNNER): $(call objects_of,$(TEST_SOURCES)) $(LIBRARY_OBJECTS)
	@echo "  LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(shell pkg-config --libs check)

unit: $(RUNNER) $(PROGRAM)
	WARPTUTOR_PROGRAM=$(abspath $(PROGRAM)) $(if $(SUITE),CK_RUN_SUITE=$(SUITE)) $(RUNNER)

e2e: $(PROGRAM)
	WARPTUTOR=$(abspath $(PROGRAM)) bash tests/e2e/run $(ONLY)

sanitize:
	G_SLICE=always-malloc CK_TIMEOUT_MULTIPLIER=5 $(MAKE) unit BUILD=$(BUILD)/sanitize \
		CFLAGS='-O1 -g1' SIMD_FLAGS= \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all'

format:
	clang-format -i $(FILES)

lint: $(BUILD)/suites.inc
	@sh scripts/check-layout $(LIBRARY_FOLDERS) libcudart cli
	clang-format --dry-run --Werror $(FILES)
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -r -P "$$(nproc)" -I{} \
		clang-tidy --quiet {} -- $(C_DIALECT) -I$(BUILD) -fno-caret-diagnostics
