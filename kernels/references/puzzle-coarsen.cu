/* Negates every element. One thread does it all. */

__global__ void reference(int *data, int n)
{
    for (int i = 0; i < n; i++)
        data[i] = -data[i];
}

extern "C" void solve(int *data, int n)
{
    reference<<<1, 1>>>(data, n);
}
