// Multiplies a sparse matrix in CSR form by a vector, with a small class that owns device memory.
#include <iostream>
#include <stdexcept>
#include <vector>

template <typename T> class DeviceArray {
public:
    explicit DeviceArray(const std::vector<T> &v) : n_(v.size()) {
        if (cudaMalloc(&p_, n_ * sizeof(T)) != cudaSuccess) throw std::runtime_error("cudaMalloc");
        cudaMemcpy(p_, v.data(), n_ * sizeof(T), cudaMemcpyHostToDevice);
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() { cudaFree(p_); }
    T *get() const { return p_; }
    std::vector<T> toHost() const {
        std::vector<T> v(n_);
        cudaMemcpy(v.data(), p_, n_ * sizeof(T), cudaMemcpyDeviceToHost);
        return v;
    }
private:
    T *p_;
    size_t n_;
};

struct Csr { int rows; const int *start, *col; const float *val; };

__global__ void spmv(Csr m, const float *x, float *y) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r < m.rows)
        for (int k = m.start[r]; k < m.start[r + 1]; k++) y[r] += m.val[k] * __ldg(&x[m.col[k]]);
}

int main() {
    const int n = 500;
    std::vector<int> start{0}, col;
    std::vector<float> val, x;
    for (int r = 0; r < n; r++) {
        for (int k = 0; k < r % 6; k++) { col.push_back((r + 71 * k) % n); val.push_back(k + 1); }
        start.push_back(col.size());
        x.push_back(r % 10);
    }
    DeviceArray<int> dStart(start), dCol(col);
    DeviceArray<float> dVal(val), dX(x), dY(std::vector<float>(n, 0.f));
    spmv<<<4, 128>>>(Csr{n, dStart.get(), dCol.get(), dVal.get()}, dX.get(), dY.get());
    auto y = dY.toHost();
    double sum = 0;
    for (float v : y) sum += v;
    std::cout << val.size() << " nonzeros, y[5] = " << y[5] << ", sum = " << sum << '\n';
}
