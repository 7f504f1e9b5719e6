/* Launches a block of 2 x 2 threads for each tile of C. The side n is even. */

extern "C" void solve(const int *A, const int *B, int *C, int n)
{
    tiled<<<dim3(n / 2, n / 2), dim3(2, 2)>>>(A, B, C, n);
}
