__global__ void multiply(const int *a, const int *b, int *out)
{
    // Your turn: find this thread's number, then set its element.
}
