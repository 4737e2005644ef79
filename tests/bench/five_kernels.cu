// Five kernels in a loop over a large allocation, which a profiler that replays must save.
// Usage: five_kernels GIB
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include <cuda_runtime.h>

constexpr int ROUNDS = 20;
constexpr int BLOCK_THREADS = 256;
constexpr int BLOCKS = 1 << 18;

template <int FMAS> __global__ void update(float *values)
{
    float &value = values[blockIdx.x * blockDim.x + threadIdx.x];
    for (int i = 0; i < FMAS; i++)
        value = value * 0.5F + 1;
}

int main(int argc, char **argv)
{
    size_t bytes = static_cast<size_t>(argc == 2 ? strtol(argv[1], nullptr, 10) : 0) << 30;
    float *values = nullptr;
    if (bytes == 0 || cudaMalloc(&values, bytes) != cudaSuccess) {
        fprintf(stderr, "usage: five_kernels GIB, with that much memory free\n");
        return EXIT_FAILURE;
    }
    cudaMemset(values, 1, bytes);
    for (int round = 0; round < ROUNDS; round++) {
        // Nsight Compute tells configurations apart by their shape, and not by their kernel.
        int blocks = BLOCKS;
        for (auto kernel : {update<1>, update<4>, update<16>, update<64>, update<256>})
            kernel<<<blocks--, BLOCK_THREADS>>>(values);
    }
    return cudaDeviceSynchronize() == cudaSuccess ? EXIT_SUCCESS : EXIT_FAILURE;
}
