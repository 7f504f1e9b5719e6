/* Adds each element's left neighbour to it, several times over. Going from right to left reads
 * each neighbour before it changes. One thread does it all. */

__global__ void reference(int *data, int n, int rounds)
{
    for (int round = 0; round < rounds; round++)
        for (int i = n - 1; i > 0; i--)
            data[i] += data[i - 1];
}

extern "C" void solve(int *data, int n, int rounds)
{
    reference<<<1, 1>>>(data, n, rounds);
}
