#include "tests/fake/app.h"
#include "tests/fake/standin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"

enum {
    SYMBOL_SIZE = 64,
    KERNELS_MAX = 64,
    THREADS_MAX = 16,
    BLOCK_THREADS = 256,
    UPLOAD_BYTES_MAX = 1 << 30,
    OTHER_BUFFER_BYTES = 1 << 20,
};

static struct standin_kernel kernels[KERNELS_MAX];
static struct standin_kernel next_kernel = {.duration_ns = 2000};
static CUcontext context;
static int size = 1;
static unsigned grid = 1024;
static char host_memory[2];

static void step_init(char **unused)
{
    if (cuInit(0) != CUDA_SUCCESS)
        exit(EXIT_FAILURE);
}

static void step_gpu(char **ordinal)
{
    step_init(NULL);
    cuDevicePrimaryCtxRetain(&context, (CUdevice)number(*ordinal));
    cuCtxSetCurrent(context);
}

/* work MICROSECONDS BYTES FMAS: that of the kernels first launched from now on. */
static void step_work(char **operands)
{
    next_kernel = (struct standin_kernel){.duration_ns = number(operands[0]) * NS_PER_US,
                                          .read_bytes = (double)number(operands[1]),
                                          .fp32_fmas = (double)number(operands[2])};
}

/* units WAVEFRONTS INTEGER SPECIAL: more of that work, in wavefronts and warp instructions. */
static void step_units(char **operands)
{
    next_kernel.wavefronts = (double)number(operands[0]);
    next_kernel.alu_instructions = (double)number(operands[1]);
    next_kernel.sfu_instructions = (double)number(operands[2]);
}

static void step_tensor(char **operations)
{
    next_kernel.bf16_operations = (double)number(*operations);
}

static void step_needs_peer(char **unused)
{
    next_kernel.waits_for_a_peer = true;
}

static void step_size(char **factor)
{
    size = (int)number(*factor);
}

static void step_grow(char **unused)
{
    size++;
}

static void step_grid(char **blocks)
{
    grid = (unsigned)number(*blocks);
}

CUfunction find_kernel(const char *name)
{
    struct standin_kernel *kernel = kernels;
    while (kernel->name && strcmp(kernel->name, name) != 0)
        kernel++;
    if (!kernel->name) {
        *kernel = next_kernel;
        kernel->name = name;
    }
    return (CUfunction)kernel;
}

/* place NAME: the driver keeps the kernel's name at an address that every such kernel takes in
 * turn. CUPTI's records call each by the name of the first. A later launch of NAME is of this one.
 */
static void step_place(char **name)
{
    static char symbol[SYMBOL_SIZE];
    static struct standin_kernel *last;
    static const char *first;
    if (last)
        last->name = "";
    first = first ? first : *name;
    snprintf(symbol, sizeof symbol, "%s", *name);
    last = (struct standin_kernel *)find_kernel(*name);
    last->symbol = symbol;
    last->stale_name = first;
}

/* launch NAME COUNT */
static void step_launch(char **operands)
{
    CUfunction function = find_kernel(operands[0]);
    for (long i = number(operands[1]); i > 0; i--)
        cuLaunchKernel(function, grid, 1, 1, BLOCK_THREADS, 1, 1, 0, NULL, (void *[]){&size}, NULL);
}

static void *launch_in_thread(void *operands)
{
    cuCtxSetCurrent(context);
    step_launch(operands);
    return NULL;
}

/* threads N NAME COUNT */
static void step_threads(char **operands)
{
    pthread_t threads[THREADS_MAX];
    long count = number(operands[0]);
    if (count > THREADS_MAX)
        abort();
    find_kernel(operands[1]);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, launch_in_thread, operands + 1);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *launch_for_ever(void *name)
{
    cuCtxSetCurrent(context);
    for (;;) {
        step_launch((char *[]){name, "10"});
        cuCtxSynchronize();
    }
    return NULL;
}

static void step_background(char **name)
{
    pthread_t thread;
    find_kernel(*name);
    pthread_create(&thread, NULL, launch_for_ever, *name);
    pthread_detach(thread);
}

/* copy h2d|d2h pinned|pageable BYTES; the stand-in touches no memory. */
static void step_copy(char **operands)
{
    char *host = &host_memory[strcmp(operands[1], "pinned") == 0];
    cuMemHostRegister(&host_memory[1], 1, 0);
    if (strcmp(operands[0], "h2d") == 0)
        cuMemcpyHtoD(1, host, (size_t)number(operands[2]));
    else
        cuMemcpyDtoH(host, 1, (size_t)number(operands[2]));
}

/* upload keep|refill|touch|alternate|unreadable BYTES: what happens to a real buffer first. */
static void step_upload(char **operands)
{
    static char *buffer;
    static unsigned char uploads;
    size_t bytes = (size_t)number(operands[1]);
    if (!buffer)
        buffer = mmap(NULL, UPLOAD_BYTES_MAX, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    uploads++;
    if (strcmp(operands[0], "refill") == 0)
        memset(buffer, uploads, bytes);
    else if (strcmp(operands[0], "alternate") == 0)
        memset(buffer, uploads % 2, bytes);
    else if (strcmp(operands[0], "touch") == 0)
        buffer[bytes / 7] = (char)uploads;
    else if (strcmp(operands[0], "unreadable") == 0)
        mprotect(buffer + bytes / 2, bytes / 2, PROT_NONE);
    cuMemHostRegister(buffer, bytes, 0);
    cuMemcpyHtoD(1, buffer, bytes);
}

/* peer-copy ORDINAL BYTES */
static void step_peer_copy(char **operands)
{
    cuMemcpyPeer((CUdeviceptr)number(operands[0]), NULL, 1, context, (size_t)number(operands[1]));
}

static void step_memset(char **bytes)
{
    cuMemsetD8Async(1, 0, (size_t)number(*bytes), NULL);
}

static void step_allocate(char **bytes)
{
    cuMemAlloc(&(CUdeviceptr){0}, (size_t)number(*bytes));
}

/* migrate BYTES FAULTS */
static void step_migrate(char **operands)
{
    standin_migrate(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                    (uint64_t)number(operands[0]));
    standin_migrate(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
                    (uint64_t)number(operands[1]));
}

static void *cupti_symbol(const char *name)
{
    return dlsym(dlopen(getenv("CUROOF_CUPTI"), RTLD_NOW), name);
}

/* lose DROPPED UNTIMED */
static void step_lose(char **operands)
{
    ((__typeof__(standin_lose) *)cupti_symbol("standin_lose"))((size_t)number(operands[0]),
                                                               (size_t)number(operands[1]));
}

/* Prints whether the range profiler is enabled on the current GPU. */
static void step_say_counters(char **unused)
{
    __typeof__(standin_holds_counters) *holds = cupti_symbol("standin_holds_counters");
    puts(holds(standin_context_device(context)) ? "held" : "free");
}

static void give_other_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    *bytes = OTHER_BUFFER_BYTES;
    *buffer = malloc(*bytes);
}

static void take_other_buffer(CUcontext unused, uint32_t stream, uint8_t *buffer, size_t bytes,
                              size_t valid)
{
    free(buffer);
}

/* A client whose calls cannot be seen, such as one with CUPTI linked into it. */
static void step_second_client(char **unused)
{
    ((__typeof__(standin_register) *)cupti_symbol("standin_register"))(give_other_buffer,
                                                                       take_other_buffer);
}

/* guest WORD: see guest.c. It is loaded as Python loads PyTorch, with symbols of its own. */
static void step_guest(char **word)
{
    ((void (*)(const char *))dlsym(dlopen("libguest.so", RTLD_NOW), "guest_step"))(*word);
}

/* jam MILLISECONDS MARK: from now on, each launch keeps CUPTI locked for that long. */
static void step_jam(char **operands)
{
    ((__typeof__(standin_jam) *)cupti_symbol("standin_jam"))(number(operands[0]) * NS_PER_MS,
                                                             operands[1]);
}

static void step_load(char **cubin)
{
    standin_load(*cubin);
}

#define CALL(name, call) \
    static void step_##name(char **unused) \
    { \
        call; \
    }

// clang-format off
CALL(sync, cuCtxSynchronize())
CALL(reset, cuDevicePrimaryCtxReset(standin_context_device(context)))
CALL(other_context, cuCtxSetCurrent(context = standin_other_context(context)))
CALL(unload, standin_unload())
CALL(host_function, cuLaunchHostFunc(NULL, NULL, NULL))
CALL(open_ipc, cuIpcOpenMemHandle(NULL, (CUipcMemHandle){0}, 0))
CALL(import, cuMemImportFromShareableHandle(NULL, NULL, CU_MEM_HANDLE_TYPE_FABRIC))
CALL(profiler_start, cuProfilerStart())
CALL(profiler_stop, cuProfilerStop())

const struct step cuda_steps[] = {
    {"init", 0, step_init}, {"gpu", 1, step_gpu}, {"reset", 0, step_reset}, {"sync", 0, step_sync},
    {"work", 3, step_work}, {"tensor", 1, step_tensor}, {"units", 3, step_units}, {"needs-peer", 0, step_needs_peer},
    {"size", 1, step_size}, {"grow", 0, step_grow}, {"grid", 1, step_grid},
    {"launch", 2, step_launch}, {"threads", 3, step_threads}, {"background", 1, step_background},
    {"load", 1, step_load}, {"unload", 0, step_unload}, {"other-context", 0, step_other_context},
    {"host-function", 0, step_host_function}, {"place", 1, step_place},
    {"upload", 2, step_upload},
    {"copy", 3, step_copy}, {"memset", 1, step_memset}, {"allocate", 1, step_allocate},
    {"peer-copy", 2, step_peer_copy}, {"open-ipc", 0, step_open_ipc}, {"import", 0, step_import},
    {"migrate", 2, step_migrate}, {"lose", 2, step_lose}, {"second-client", 0, step_second_client},
    {"profiler-start", 0, step_profiler_start}, {"profiler-stop", 0, step_profiler_stop},
    {"say-counters", 0, step_say_counters}, {"guest", 1, step_guest}, {"jam", 2, step_jam},
    {0},
};
// clang-format on
