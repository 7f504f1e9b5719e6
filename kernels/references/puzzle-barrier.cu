/* Subtracts the first element from every element. One thread does it all. */

__global__ void reference(int *data, int n)
{
    const int first = data[0];
    for (int i = 0; i < n; i++)
        data[i] -= first;
}

extern "C" void solve(int *data, int n)
{
    reference<<<1, 1>>>(data, n);
}
