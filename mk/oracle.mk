# The occupancy test compares with NVIDIA's cuda_occupancy.h, from a toolkit or from the wheels
# that set-up fetched. Without either, the test fails.

ORACLE_FOLDERS := $(addsuffix /include,$(CUDA_HOME) $(CUDA_PATH) /usr/local/cuda /opt/cuda \
	$(patsubst %/bin/nvcc,%,$(filter-out /usr/bin/nvcc,$(shell command -v nvcc))) \
	$(addprefix $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/warptutor/cuda/nvidia/,cu13 cuda_runtime))
ORACLE_HEADER := $(firstword $(wildcard $(addsuffix /cuda_occupancy.h,$(ORACLE_FOLDERS))))

$(BUILD)/obj/tests/unit/occupancy_oracle_test.o: $(ORACLE_HEADER)
$(BUILD)/obj/tests/unit/occupancy_oracle_test.o: ALL_CFLAGS += $(addprefix -isystem ,$(dir $(ORACLE_HEADER)))
