#include <cassert>
typedef unsigned count;
struct Size {
    short rows, columns;
};
struct View {
    char flag;
    Size size;
    double scale;
    float *data;
    float weights[2];
};
__global__ void read(View view, count n, const float *later)
{
    assert(view.flag == 1 && view.size.rows == 2 && view.size.columns == 3 && view.scale == 0.5);
    assert(view.data[0] == 4 && view.weights[1] == 7 && n == 9);
    assert(later == view.data + 2);
}
