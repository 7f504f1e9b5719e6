/* Launches one block, with a thread for each 2 x 2 piece of C. The side n is even. */

extern "C" void solve(const int *A, const int *B, int *C, int n)
{
    pieces<<<1, dim3(n / 2, n / 2)>>>(A, B, C, n);
}
