__global__ void double_all(float *x, int count)
{
    for (int i = 0; i < count; i++)
        x[i] *= 2;
}

extern "C" void solve(float *x, int rows, int columns)
{
    double_all<<<1, 1>>>(x, rows * columns);
}
