// verdict: race
// says: Two threads compute the same index

__global__ void add_ten(const int *in, int *out)
{
    int i = threadIdx.x; // this thread's number: 0, 1, 2, ...
    out[0] = in[i] + 10;
}
