__global__ void brighten(int *image, int rows, int cols)
{
    // Your turn: find this thread's row and column in the image,
    // and change that pixel if there is one.
}
