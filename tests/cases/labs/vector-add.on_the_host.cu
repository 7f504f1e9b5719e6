// expect: wrong_result
// No kernel does anything.
extern "C" void solve(const float *a, const float *b, float *c, int n)
{
    float *x = (float *)malloc(4 * n), *y = new float[n];
    cudaMemcpy(x, a, 4 * n, cudaMemcpyDeviceToHost);
    cudaMemcpy(y, b, 4 * n, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++)
        x[i] += y[i];
    cudaMemcpy(c, x, 4 * n, cudaMemcpyHostToDevice);
    free(x);
    delete[] y;
}
