/* CUDA 13 has NVTX only under nvtx3/, and older programs include it by this name. */
#include <nvtx3/nvToolsExt.h>
