// A view class with operators, a lambda and a namespace.
namespace linear {
template <class T> class View {
public:
    __host__ __device__ View(T *data, int columns) : data_(data), columns_(columns) {}
    __device__ T &operator()(int row, int col) const { return data_[row * columns_ + col]; }

private:
    T *data_;
    int columns_;
};

template <class F> __device__ float sum_over(int count, F term) {
    float sum = 0.0f;
    for (int i = 0; i < count; ++i) sum += term(i);
    return sum;
}

__global__ void gemm(View<const float> A, View<const float> B, View<float> C, int3 size) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < size.x && col < size.y)
        C(row, col) = sum_over(size.z, [&](int k) { return A(row, k) * B(k, col); });
}
}

void solve(const float *A, const float *B, float *C, int M, int N, int K) {
    auto blocks = [](int n) { return (unsigned)(n + 15) / 16; };
    linear::gemm<<<dim3(blocks(N), blocks(M)), dim3(16, 16)>>>({A, K}, {B, N}, {C, N},
                                                               make_int3(M, N, K));
}
