// Builds linked lists in managed memory with an overloaded operator new, and walks them on the GPU.
#include <iostream>

struct Managed {
    void *operator new(size_t size) {
        void *p;
        cudaMallocManaged(&p, size);
        return p;
    }
    void operator delete(void *p) { cudaFree(p); }
};

struct Node : Managed {
    int value;
    Node *next;
    Node(int value, Node *next) : value(value), next(next) {}
};

struct Lists : Managed {
    Node *head[3] = {nullptr, nullptr, nullptr};
};

__global__ void runningTotals(Lists &lists) {
    int total = 0;
    for (Node *n = lists.head[threadIdx.x]; n; n = n->next) n->value = total += n->value;
}

int main() {
    Lists *lists = new Lists;
    for (int i = 1; i <= 14; i++) lists->head[i % 3] = new Node(i, lists->head[i % 3]);
    runningTotals<<<1, 3>>>(*lists);
    cudaDeviceSynchronize();
    for (Node *n : lists->head) {
        while (n) {
            std::cout << n->value << " -> ";
            Node *old = n;
            n = n->next;
            delete old;
        }
        std::cout << "end\n";
    }
    delete lists;
}
