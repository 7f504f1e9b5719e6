/* Each thread adds 10 to the element that has its own number. */

__global__ void add_ten(const int *in, int *out)
{
    int i = threadIdx.x; // this thread's number: 0, 1, 2, ...
    out[i] = in[i] + 10;
}
