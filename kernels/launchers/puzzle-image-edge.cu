/* Launches enough blocks of 4 x 4 threads to cover the image. */

extern "C" void solve(int *image, int rows, int cols)
{
    const dim3 grid((cols + 3) / 4, (rows + 3) / 4);
    brighten<<<grid, dim3(4, 4)>>>(image, rows, cols);
}
