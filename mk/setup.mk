# The targets that first install what is missing. Each goes on in a new make, since this one read
# the libraries' flags before they were installed.

AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: setup run test

setup:
	@CC='$(CC)' sh scripts/setup build
	+@$(AGAIN) all
	@$(PROGRAM) compile-worker --find-toolkit || { sh scripts/setup pip && sh scripts/fetch-cuda; }

run: setup
	@$(PROGRAM)

test: setup
	@sh scripts/setup test
	@$(PROGRAM) nvcc --version >/dev/null 2>&1 || { sh scripts/setup pip && sh scripts/fetch-cuda libraries; }
	+@$(AGAIN) unit
	+@$(AGAIN) e2e
