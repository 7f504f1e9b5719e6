/* Each thread takes one pixel, unless it lies beyond the right edge or the bottom edge. */

__global__ void brighten(int *image, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        image[row * cols + col] += 100;
}
