/* The right answer for the scans of one long array, worked out the plain way. Each thread of one
 * block walks twice along its own piece of the array: to add it up, and then to scan it. */

constexpr int PIECES = 128;

__global__ void walk_pieces(const int *in, int *out, int n)
{
    __shared__ int sums[PIECES];
    const int length = (n - 1) / PIECES + 1;
    const int first = threadIdx.x * length, end = min(first + length, n);
    int sum = 0;
    for (int i = first; i < end; i++)
        sum += in[i];
    sums[threadIdx.x] = sum;
    __syncthreads(); /* nobody may read a piece's sum before it is written */

    sum = 0;
    for (int piece = 0; piece < threadIdx.x; piece++)
        sum += sums[piece];
    for (int i = first; i < end; i++) {
        sum += in[i];
        out[i] = sum;
    }
}

extern "C" void solve(const int *in, int *out, int n)
{
    walk_pieces<<<1, PIECES>>>(in, out, n);
}
