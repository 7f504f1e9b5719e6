# make install and make uninstall take PREFIX and DESTDIR. make dist packs the same tree, with its
# shared libraries, as a tarball that runs wherever it is unpacked.

PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
VERSION := $(shell sed -n 's/.*VERSION "\(.*\)"/\1/p' base/version.h)
PACK := tar --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w

COURSE_DATA := course.json exercises kernels
DOCUMENTS := $(wildcard README.md CHANGELOG.md LICENSE docs)
SOURCE_PATHS := Makefile mk scripts packaging $(LIBRARY_FOLDERS) libcudart cli $(COURSE_DATA) $(DOCUMENTS)
SOURCE_FILES := $(shell find $(SOURCE_PATHS) ! -name '* *' 2>/dev/null)
DIST_NAME := warptutor-$(VERSION)-$(shell uname -m)
DIST_STAGE := $(BUILD)/dist/$(DIST_NAME)

.PHONY: install uninstall dist

# `course gradescope` ships the sources, to be built where they will run.
all e2e: $(BUILD)/source.tar.gz
$(BUILD)/source.tar.gz: $(SOURCE_FILES)
	@mkdir -p $(@D)
	@$(PACK) --transform 's,^,warptutor/,S' -czf $@.new $(wildcard $(SOURCE_PATHS))
	@mv $@.new $@

$(BUILD)/warptutor.1: $(PROGRAM) packaging/warptutor.1.in scripts/make-man-page
	@sh scripts/make-man-page $(PROGRAM) packaging/warptutor.1.in >$@.new
	@mv $@.new $@

# $(call copy_trees,PATHS,FOLDER): readable by all, whatever the umask.
copy_trees = install -d "$(2)" && $(PACK) -cf - $(1) | tar -xpf - --no-same-owner -C "$(2)"

# An older version goes first, so that none of its exercises stay.
install: all $(BUILD)/warptutor.1
	@$(MAKE) --no-print-directory uninstall
	@install -D "$(PROGRAM)" "$(ROOT)/bin/warptutor"
	@install -D -m 644 "$(CUDA_LIBRARY)" "$(ROOT)/lib/warptutor/$(notdir $(CUDA_LIBRARY))"
	@ln -sf warptutor "$(ROOT)/bin/warptutor-nvcc"
	@install -D scripts/fetch-cuda "$(ROOT)/bin/warptutor-fetch-cuda"
	@$(call copy_trees,$(COURSE_DATA),$(ROOT)/share/warptutor)
	@install -D scripts/grade-on-slurm "$(ROOT)/share/warptutor/scripts/grade-on-slurm"
	@$(call copy_trees,$(DOCUMENTS),$(ROOT)/share/doc/warptutor)
	@install -m 644 $(BUILD)/source.tar.gz "$(ROOT)/share/warptutor"
	@install -D -m 644 $(BUILD)/warptutor.1 "$(ROOT)/share/man/man1/warptutor.1"
	@install -D -m 644 packaging/completion.bash "$(ROOT)/share/bash-completion/completions/warptutor"
	@install -D -m 644 packaging/completion.zsh "$(ROOT)/share/zsh/site-functions/_warptutor"
	@echo "Installed $(ROOT)/bin/warptutor"

# With PREFIX=~/.local, share/warptutor also holds the fetched compiler, which stays.
uninstall:
	@test ! -e "$(ROOT)/share/warptutor/Makefile" || \
		{ echo "$(ROOT)/share/warptutor is a source tree: choose another PREFIX" >&2; exit 1; }
	@rm -rf $(foreach path,bin/warptutor bin/warptutor-fetch-cuda share/doc/warptutor \
		bin/warptutor-nvcc lib/warptutor/$(notdir $(CUDA_LIBRARY)) \
		$(addprefix share/warptutor/,$(COURSE_DATA) scripts source.tar.gz) \
		share/man/man1/warptutor.1 share/bash-completion/completions/warptutor \
		share/zsh/site-functions/_warptutor,"$(ROOT)/$(path)")
	@rmdir "$(ROOT)/share/warptutor" "$(ROOT)/lib/warptutor" 2>/dev/null || true

# The shared libarchive would bring libxml2, ICU and libstdc++ into the tarball, for formats that we
# never read, and they need a newer glibc than we do. So the tarball links only the parts that we use.
ARCHIVE_FOLDER = $(shell pkg-config --variable=libdir libarchive)
DIST_LIBS = $(filter-out -larchive,$(LIBS)) $(ARCHIVE_FOLDER)/libarchive.a -Wl,--gc-sections,--as-needed \
	$(shell objdump -p $(ARCHIVE_FOLDER)/libarchive.so | sed -n '/xml/d; s/^ *NEEDED */-l:/p')
DIST_OBJECT := $(call objects_of,packaging/arc4random.c)

# DT_RPATH, unlike DT_RUNPATH, also serves the libraries' own dependencies.
dist: all $(DIST_OBJECT)
	@rm -rf $(BUILD)/dist && mkdir -p $(BUILD)/dist
	@$(MAKE) --no-print-directory install PROGRAM=$(BUILD)/dist/warptutor DESTDIR= PREFIX=$(DIST_STAGE) \
		CUDA_LIBRARY=$(BUILD)/dist/$(notdir $(CUDA_LIBRARY)) \
		LIBS='$(DIST_OBJECT) $(DIST_LIBS)' \
		LDFLAGS='$(LDFLAGS) -s -Wl,--disable-new-dtags,-rpath,\$$$$ORIGIN/../lib/warptutor' >/dev/null
	@sh scripts/bundle-libraries $(DIST_STAGE) $(ARCHIVE_FOLDER)/libarchive.so
	@$(PACK) -C $(BUILD)/dist -czf $(BUILD)/$(DIST_NAME).tar.gz $(DIST_NAME)
	@rm -rf $(BUILD)/dist
	@echo "Wrote $(BUILD)/$(DIST_NAME).tar.gz"
