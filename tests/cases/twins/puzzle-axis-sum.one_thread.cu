// verdict: goal_missed
// says: One thread is doing the work of many

__global__ void sums(const int *in, int *out, int rows, int cols)
{
    int col = threadIdx.x;
    if (col < cols) {
        for (int c = 0; col == 0 && c < cols; c++) {
            int sum = 0;
            for (int row = 0; row < rows; row++)
                sum += in[row * cols + c];
            out[c] = sum;
        }
    }
}
