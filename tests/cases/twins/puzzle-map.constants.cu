// verdict: wrong_result
// says: No kernel reads in

__global__ void add_ten(const int *in, int *out)
{
    int i = threadIdx.x; // this thread's number: 0, 1, 2, ...
    out[i] = i + 11;
}
