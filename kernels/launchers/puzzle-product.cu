/* Launches one block in the shape of C. */

extern "C" void solve(const int *A, const int *B, int *C, int n)
{
    product<<<1, dim3(n, n)>>>(A, B, C, n);
}
