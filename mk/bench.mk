# `make bench` runs every bench/*.sh; `make bench ONLY=name` runs one.

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard bench/*.c))
BENCHMARKS = $(if $(ONLY),bench/$(ONLY).sh,$(sort $(wildcard bench/*.sh)))

.PHONY: bench bench-programs
bench-programs: $(BENCH_PROGRAMS)

$(BENCH_PROGRAMS): $(BUILD)/bench/%: $(BUILD)/obj/bench/%.o $(LIBRARY_OBJECTS)
	@echo "  LD $@"
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lutil

bench: $(PROGRAM) bench-programs
	@set -e; for script in $(BENCHMARKS); do \
		printf '\n== %s\n' "$$script"; \
		WARPTUTOR=$(abspath $(PROGRAM)) WARPTUTOR_PROGRAM=$(abspath $(PROGRAM)) $$script; \
	done
