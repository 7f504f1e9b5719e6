/* Adds 100 to every pixel. One thread does it all. */

__global__ void reference(int *image, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++)
        image[i] += 100;
}

extern "C" void solve(int *image, int rows, int cols)
{
    reference<<<1, 1>>>(image, rows, cols);
}
