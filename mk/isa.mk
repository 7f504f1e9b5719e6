# A source named *_simd.c is built once per instruction set; simt/isa.h picks one at run time.

SIMD_SOURCES := $(filter %_simd.c,$(LIBRARY_SOURCES))
SIMD_FLAGS := -O3 -fno-math-errno -fno-trapping-math
ISA_FLAGS_avx2 := -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512vl -mavx512dq -mavx512bw \
	-mprefer-vector-width=512

$(call objects_of,$(SIMD_SOURCES)): ALL_CFLAGS += $(SIMD_FLAGS)

define isa_rules
LIBRARY_OBJECTS += $$(patsubst %.c,$$(BUILD)/obj/%.$(1).o,$$(SIMD_SOURCES))
$$(BUILD)/obj/%.$(1).o: %.c Makefile
	@echo "  CC $$< ($(1))"
	@mkdir -p $$(@D)
	@$$(CC) $$(ALL_CFLAGS) $$(SIMD_FLAGS) $$(ISA_FLAGS_$(1)) -DISA=$(1) -MMD -MP -c -o $$@ $$<
endef

ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
$(foreach isa,avx2 avx512,$(eval $(call isa_rules,$(isa))))
endif
