// verdict: pass
/* Lets cooperative groups add up a warp, with one atomic for each. */

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void reduce(const int *in, int *sum, int n)
{
    int tid = threadIdx.x, thread = blockIdx.x * blockDim.x + tid;
    int own = 0;
    for (int i = thread; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 v = ((const int4 *)in)[i];
        own += v.x + v.y + v.z + v.w;
    }
    if (thread < n % 4)
        own += in[n / 4 * 4 + thread];

    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    own = cg::reduce(warp, own, cg::plus<int>());
    if (warp.thread_rank() == 0)
        atomicAdd(sum, own);
}

extern "C" void solve(const int *in, int *sum, int n)
{
    cudaMemset(sum, 0, sizeof(int));
    reduce<<<(n + 4095) / 4096, 256>>>(in, sum, n);
}
