# The library that learners' whole programs link to. It takes from the other folders only the
# functions that it reaches, and so needs few of the program's libraries.

CUDA_LIBRARY := $(BUILD)/libwarptutor-cuda.so

all e2e bench: $(CUDA_LIBRARY) $(BUILD)/warptutor-nvcc
$(BUILD)/warptutor-nvcc: | $(PROGRAM)
	@ln -sf warptutor $@

$(CUDA_LIBRARY): $(call objects_of,$(call sources_in,libcudart)) $(BUILD)/objects.a
	@echo "  LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,--gc-sections,--as-needed,-Bsymbolic-functions \
		-Wl,-rpath,'$$ORIGIN' -o $@ $^ $(LIBS)

$(BUILD)/objects.a: $(LIBRARY_OBJECTS)
	@rm -f $@ && $(AR) rcsTP $@ $^

# The headers that those programs are compiled with are assembled into warptutor.
$(BUILD)/obj/toolchain/programs/stand_in.o: $(wildcard toolchain/programs/include/*) toolchain/programs/texture.h
