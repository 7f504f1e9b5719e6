// verdict: pass
/* A block merges several tiles in turn. For each it loads a whole tile of both inputs. */
__device__ int co_rank(int k, const int *A, int m, const int *B, int n)
{
    int i = k < m ? k : m, j = k - i;
    int i_low = 0 > k - n ? 0 : k - n, j_low = 0 > k - m ? 0 : k - m;
    bool active = true;
    while (active) {
        if (i > 0 && j < n && A[i - 1] > B[j]) {
            int delta = (i - i_low + 1) >> 1;
            j_low = j;
            j += delta;
            i -= delta;
        } else if (j > 0 && i < m && B[j - 1] >= A[i]) {
            int delta = (j - j_low + 1) >> 1;
            i_low = i;
            i += delta;
            j -= delta;
        } else
            active = false;
    }
    return i;
}

#define TILE 1024
__device__ void seq(const int *A, int m, const int *B, int n, int *C)
{
    int i = 0, j = 0, k = 0;
    while (i < m && j < n)
        C[k++] = A[i] <= B[j] ? A[i++] : B[j++];
    while (i < m)
        C[k++] = A[i++];
    while (j < n)
        C[k++] = B[j++];
}
__global__ void merge(const int *A, int m, const int *B, int n, int *C)
{
    __shared__ int As[TILE], Bs[TILE], Cs[TILE], ends[2];
    int per = (m + n + gridDim.x - 1) / gridDim.x, t = threadIdx.x;
    int c0 = min(blockIdx.x * per, m + n), c1 = min(c0 + per, m + n);
    if (t == 0) {
        ends[0] = co_rank(c0, A, m, B, n);
        ends[1] = co_rank(c1, A, m, B, n);
    }
    __syncthreads();
    int a0 = ends[0], a1 = ends[1], b0 = c0 - a0, b1 = c1 - a1;
    while (c0 < c1) {
        int na = min(TILE, a1 - a0), nb = min(TILE, b1 - b0), nc = min(TILE, c1 - c0);
        for (int i = t; i < na; i += blockDim.x)
            As[i] = A[a0 + i];
        for (int i = t; i < nb; i += blockDim.x)
            Bs[i] = B[b0 + i];
        __syncthreads();
        int e = TILE / blockDim.x, k0 = min(t * e, nc), k1 = min(k0 + e, nc);
        int i0 = co_rank(k0, As, na, Bs, nb), i1 = co_rank(k1, As, na, Bs, nb);
        seq(As + i0, i1 - i0, Bs + k0 - i0, k1 - i1 - (k0 - i0), Cs + k0);
        int used = co_rank(nc, As, na, Bs, nb);
        __syncthreads();
        for (int i = t; i < nc; i += blockDim.x)
            C[c0 + i] = Cs[i];
        a0 += used;
        b0 += nc - used;
        c0 += nc;
        __syncthreads();
    }
}
extern "C" void solve(const int *a, const int *b, int *c, int m, int n)
{
    merge<<<(m + n + 4094) / 4095, 512>>>(a, m, b, n, c);
}
