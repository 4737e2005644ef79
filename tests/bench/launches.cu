// Times empty kernels, launched one by one and from a graph, and prints JSON.
// Usage: launches LAUNCHES GRAPH_REPLAYS
// If LAUNCHES_STOP is set, it first launches a few and calls cudaProfilerStop.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

constexpr int GRAPH_NODES = 1000;
constexpr int BATCHES = 10;

__global__ void empty_kernel()
{
}

static void check(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "launches: %s\n", cudaGetErrorString(result));
    exit(EXIT_FAILURE);
}

static long resident_bytes()
{
    long kilobytes = 0;
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0)
            kilobytes = strtol(line + 6, nullptr, 10);
    if (status)
        fclose(status);
    return kilobytes * 1024;
}

// Prints the mean time of a call after one batch of warm-up, and the memory in use after each
// batch.
template <typename Call>
static void measure(const char *name, long calls, int kernels_per_call, Call call)
{
    std::vector<long> host_bytes;
    std::vector<long> device_bytes;
    std::chrono::duration<double, std::nano> total{0};
    long per_batch = std::max(calls / BATCHES, 1L);
    for (int batch = 0; batch <= BATCHES; batch++) {
        auto start = std::chrono::steady_clock::now();
        for (long i = 0; i < per_batch; i++)
            call();
        check(cudaDeviceSynchronize());
        if (batch > 0)
            total += std::chrono::steady_clock::now() - start;
        size_t free_bytes;
        size_t total_bytes;
        check(cudaMemGetInfo(&free_bytes, &total_bytes));
        host_bytes.push_back(resident_bytes());
        device_bytes.push_back(static_cast<long>(total_bytes - free_bytes));
    }
    long kernels = per_batch * kernels_per_call;
    printf("\"%s\": {\"ns\": %.1f, \"kernels\": %ld, \"memory\": [", name,
           total.count() / static_cast<double>(BATCHES * kernels), (BATCHES + 1) * kernels);
    for (int batch = 0; batch <= BATCHES; batch++)
        printf("%s[%ld, %ld]", batch ? ", " : "", host_bytes[batch], device_bytes[batch]);
    printf("]}");
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: launches LAUNCHES GRAPH_REPLAYS\n");
        return 2;
    }
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    auto launch = [&] { empty_kernel<<<1, 1, 0, stream>>>(); };
    if (getenv("LAUNCHES_STOP")) {
        for (int i = 0; i < GRAPH_NODES; i++)
            launch();
        check(cudaDeviceSynchronize());
        check(cudaProfilerStop());
    }
    printf("{");
    measure("launch", strtol(argv[1], nullptr, 10), 1, launch);

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int node = 0; node < GRAPH_NODES; node++)
        launch();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&ready, graph));
    printf(", ");
    measure("node", strtol(argv[2], nullptr, 10), GRAPH_NODES,
            [&] { check(cudaGraphLaunch(ready, stream)); });
    printf("}\n");
    return EXIT_SUCCESS;
}
