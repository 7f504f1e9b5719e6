// verdict: pass

__global__ void brighten(int *image, int rows, int cols)
{
    int x = 4 * blockIdx.x + threadIdx.x, y = 4 * blockIdx.y + threadIdx.y;
    if (x >= cols || y >= rows)
        return;
    image[y * cols + x] += 100;
}
