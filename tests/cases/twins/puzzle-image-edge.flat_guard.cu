// verdict: race
// says: (row 1, column 0)

__global__ void brighten(int *image, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row * cols + col < rows * cols)
        image[row * cols + col] += 100;
}
