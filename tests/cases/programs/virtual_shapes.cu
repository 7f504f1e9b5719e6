// Creates shapes on the device and finds their areas through virtual functions.
#include <iostream>

class Shape {
public:
    __device__ virtual float area() const = 0;
    __device__ virtual ~Shape() {}
};

class Rectangle : public Shape {
    float w, h;
public:
    __device__ Rectangle(float w, float h) : w(w), h(h) {}
    __device__ float area() const override { return w * h; }
};

class Circle : public Shape {
    float r;
public:
    __device__ Circle(float r) : r(r) {}
    __device__ float area() const override { return 3.125f * r * r; }
};

__global__ void create(Shape **s) {
    int i = threadIdx.x;
    if (i % 2) s[i] = new Circle(i);
    else s[i] = new Rectangle(i + 1, 2.5f);
}
__global__ void measure(Shape **s, float *areas) { areas[threadIdx.x] = s[threadIdx.x]->area(); }
__global__ void destroy(Shape **s) { delete s[threadIdx.x]; }

int main() {
    Shape **shapes;
    float *dAreas, areas[6];
    cudaMalloc(&shapes, 6 * sizeof(Shape *));
    cudaMalloc(&dAreas, sizeof(areas));
    create<<<1, 6>>>(shapes);
    measure<<<1, 6>>>(shapes, dAreas);
    destroy<<<1, 6>>>(shapes);
    cudaMemcpy(areas, dAreas, sizeof(areas), cudaMemcpyDeviceToHost);
    for (int i = 0; i < 6; i++) std::cout << (i % 2 ? "circle " : "rectangle ") << areas[i] << std::endl;
    cudaFree(shapes);
    cudaFree(dAreas);
}
