// Times empty kernels, launched one by one and from a graph, and prints JSON.
// Usage: launches LAUNCHES GRAPH_REPLAYS
// If LAUNCHES_STOP is set, it first launches a few between cudaProfilerStart and cudaProfilerStop.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/resource.h>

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

struct Batch {
    double ns;
    double calling_ns; // until the last call returned
    long faults;       // of the calling thread
    long sleeps;
    long host_bytes; // afterwards
    long device_bytes;
};

template <typename Call> static Batch run_batch(long calls, Call call)
{
    using Clock = std::chrono::steady_clock;
    using Nanoseconds = std::chrono::duration<double, std::nano>;
    rusage before;
    rusage after;
    getrusage(RUSAGE_THREAD, &before);
    auto start = Clock::now();
    for (long i = 0; i < calls; i++)
        call();
    auto called = Clock::now();
    check(cudaDeviceSynchronize());
    auto end = Clock::now();
    getrusage(RUSAGE_THREAD, &after);
    size_t free_bytes;
    size_t total_bytes;
    check(cudaMemGetInfo(&free_bytes, &total_bytes));
    return {Nanoseconds(end - start).count(),
            Nanoseconds(called - start).count(),
            after.ru_minflt - before.ru_minflt,
            after.ru_nvcsw - before.ru_nvcsw,
            resident_bytes(),
            static_cast<long>(total_bytes - free_bytes)};
}

// Prints the mean time of a kernel after one batch of warm-up, and then every batch.
template <typename Call>
static void measure(const char *name, long calls, int kernels_per_call, Call call)
{
    long per_batch = std::max(calls / BATCHES, 1L);
    long kernels = per_batch * kernels_per_call;
    Batch batches[BATCHES + 1];
    for (Batch &batch : batches)
        batch = run_batch(per_batch, call);
    double total_ns = 0;
    for (int i = 1; i <= BATCHES; i++)
        total_ns += batches[i].ns;
    printf("\"%s\": {\"ns\": %.1f, \"kernels\": %ld, \"batches\": [", name,
           total_ns / static_cast<double>(BATCHES * kernels), (BATCHES + 1) * kernels);
    for (const Batch &batch : batches)
        printf("%s{\"ns\": %.1f, \"calling_ns\": %.1f, \"faults\": %ld, \"sleeps\": %ld, "
               "\"host_bytes\": %ld, \"device_bytes\": %ld}",
               &batch == batches ? "" : ", ", batch.ns / static_cast<double>(kernels),
               batch.calling_ns / static_cast<double>(kernels), batch.faults, batch.sleeps,
               batch.host_bytes, batch.device_bytes);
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
        check(cudaProfilerStart());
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
