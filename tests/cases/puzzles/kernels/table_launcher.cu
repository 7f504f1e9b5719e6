extern "C" void solve(float *x, int rows, int columns)
{
    twice<<<1, dim3(columns, rows)>>>(x, columns);
}
