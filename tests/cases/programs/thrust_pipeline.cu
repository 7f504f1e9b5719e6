// Transforms, filters, scans and reduces with Thrust, using counting, transform and zip iterators.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>
#include <cstdio>

struct Mix { __host__ __device__ int operator()(int a, int b) const { return a * b % 23; } };
struct IsOdd { __host__ __device__ bool operator()(int x) const { return x & 1; } };
struct Product {
    __host__ __device__ long long operator()(thrust::tuple<int, int> t) const { return (long long)thrust::get<0>(t) * thrust::get<1>(t); }
};

__global__ void negateFirst(int *v) { v[0] = -v[0]; }

int main() {
    const int n = 3000;
    thrust::device_vector<int> v(n), odd(n);
    thrust::counting_iterator<int> first(1);
    thrust::transform(first, first + n, thrust::make_constant_iterator(5), v.begin(), Mix());
    int m = thrust::copy_if(v.begin(), v.end(), odd.begin(), IsOdd()) - odd.begin();
    printf("sum %d, %d odd values\n", thrust::reduce(v.begin(), v.end()), m);
    negateFirst<<<1, 1>>>(thrust::raw_pointer_cast(odd.data()));
    thrust::inclusive_scan(odd.begin(), odd.begin() + m, odd.begin());
    printf("running totals %d %d ... %d\n", (int)odd[0], (int)odd[1], (int)odd[m - 1]);
    auto products = thrust::make_transform_iterator(thrust::make_zip_iterator(thrust::make_tuple(v.begin(), first)), Product());
    printf("weighted sum %lld\n", thrust::reduce(products, products + n, 0LL));
}
