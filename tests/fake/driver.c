/* The stand-in driver: contexts, and the work put on them. */
#include "tests/fake/driver.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"

enum {
    GAP_NS = 1000,
    COPY_BYTES_PER_NS = 20,
};

_Static_assert(sizeof(struct standin_kernel) <= 128, "the tests in Python give it 128 bytes");

struct CUctx_st {
    bool exists;
    int64_t busy_until_ns;
};

static struct CUctx_st contexts[2 * STANDIN_DEVICES_MAX]; /* primary ones, and then others */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint last_correlation;
static const void *pinned;
static _Thread_local CUcontext current;

// clang-format off
#define CALLS(X) \
    X(cuLaunchKernel) X(cuGraphLaunch) X(cuMemcpyHtoD_v2) X(cuMemcpyDtoH_v2) X(cuMemsetD8Async) \
    X(cuMemAlloc_v2) X(cuCtxSynchronize) X(cuStreamBeginCapture_v2) X(cuStreamEndCapture) \
    X(cuProfilerStart) X(cuProfilerStop) X(cuMemcpyPeer) X(cuIpcOpenMemHandle_v2) \
    X(cuMemImportFromShareableHandle) X(cuGraphInstantiateWithFlags) X(cuGraphClone) \
    X(cuGraphExecUpdate_v2) X(cuMemFree_v2) X(cuMemMap) X(cuMemUnmap) \
    X(cuGraphAddKernelNode_v2) X(cuGraphKernelNodeSetParams_v2) X(cuGraphAddNode_v2) \
    X(cuGraphExecKernelNodeSetParams_v2) X(cuGraphNodeSetParams) X(cuGraphExecNodeSetParams)
// clang-format on
#define NAME_ROW(name) [CUPTI_DRIVER_TRACE_CBID_##name] = #name,

const char *standin_call_name(CUpti_CallbackId id)
{
    static const char *const names[] = {[STANDIN_NEWER_CAPTURE] = "cuStreamBeginCaptureToCig",
                                        [STANDIN_NEWER_COPY] = "cuMemcpyWithAttributesAsync",
                                        CALLS(NAME_ROW)};
    return id < COUNT_OF(names) ? names[id] : NULL;
}

void tell(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    standin_callback_hook *hook = standin_hooks.callback;
    if (hook)
        hook(domain, id, data);
}

struct call enter(CUpti_CallbackId id, const void *parameters, const char *symbol)
{
    struct call call = {id,
                        {CUPTI_API_ENTER, standin_call_name(id), parameters, .symbolName = symbol,
                         .context = current, .correlationId = ++last_correlation}};
    tell(CUPTI_CB_DOMAIN_DRIVER_API, id, &call.data);
    return call;
}

CUresult leave(struct call call)
{
    return leave_with(call, CUDA_SUCCESS);
}

CUresult leave_with(struct call call, CUresult result)
{
    call.data.callbackSite = CUPTI_API_EXIT;
    call.data.functionReturnValue = &result;
    tell(CUPTI_CB_DOMAIN_DRIVER_API, call.id, &call.data);
    return result;
}

int standin_context_device(CUcontext context)
{
    return (int)(context - contexts) % STANDIN_DEVICES_MAX;
}

static void log_kernel(const struct standin_work *work)
{
    char path[PATH_MAX];
    int fd = standin_log_path(standin_gpu((int)work->device), path)
                 ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
                 : -1;
    if (fd >= 0 && write(fd, work, sizeof *work) >= 0)
        close(fd);
}

void submit(struct standin_work work, const struct call *call)
{
    if (capture(&work))
        return;
    pthread_mutex_lock(&lock);
    int64_t now_ns = wall_ns();
    work.start_ns = (current->busy_until_ns > now_ns ? current->busy_until_ns : now_ns) + GAP_NS;
    work.end_ns = current->busy_until_ns = work.start_ns + work.kernel.duration_ns;
    work.device = (uint32_t)standin_context_device(current);
    work.correlation = call ? call->data.correlationId : 0;
    if (work.kernel.read_bytes > 0 || work.kernel.fp32_fmas > 0 ||
        work.kernel.wavefronts + work.kernel.alu_instructions + work.kernel.sfu_instructions > 0)
        log_kernel(&work);
    pthread_mutex_unlock(&lock);
    standin_work_hook *hook = standin_hooks.work;
    if (hook)
        hook(&work);
}

static void wait_until_idle(void)
{
    pthread_mutex_lock(&lock);
    int64_t until_ns = current->busy_until_ns;
    pthread_mutex_unlock(&lock);
    for (int64_t left_ns; (left_ns = until_ns - wall_ns()) > 0;)
        sleep_ns(left_ns);
}

struct CUevent_st {
    int64_t time_ns;
};

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = calloc(1, sizeof **event);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    free(event);
    return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event)
{
    if (is_capturing())
        abort();
    pthread_mutex_lock(&lock);
    event->time_ns = context->busy_until_ns;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event)
{
    return wall_ns() < event->time_ns ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

static void tell_of_context(CUpti_CallbackId id, CUcontext context)
{
    tell(CUPTI_CB_DOMAIN_RESOURCE, id, &(CUpti_ResourceData){.context = context});
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = &contexts[device];
    if (!(*context)->exists)
        tell_of_context(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, *context);
    (*context)->exists = true;
    return CUDA_SUCCESS;
}

CUcontext standin_other_context(CUcontext context)
{
    CUcontext other = &contexts[STANDIN_DEVICES_MAX + standin_context_device(context)];
    tell_of_context(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, other);
    return other;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    *flags = 0;
    *active = contexts[device].exists && !getenv("STANDIN_OWN_CONTEXTS");
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device)
{
    tell_of_context(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &contexts[device]);
    contexts[device].exists = false;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = standin_context_device(current);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    /* The real one would invalidate the capture. */
    if (is_capturing())
        abort();
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, NULL, NULL);
    wait_until_idle();
    return leave(call);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    struct standin_work work = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .grid = grid_x,
                                .kernel = *(const struct standin_kernel *)function};
    int size = *(int *)arguments[0];
    work.kernel.duration_ns *= size;
    work.kernel.read_bytes *= size;
    work.kernel.fp32_fmas *= size;
    cuLaunchKernel_params parameters = {function, grid_x,       grid_y, grid_z,    block_x, block_y,
                                        block_z,  shared_bytes, stream, arguments, extra};
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &parameters,
                             work.kernel.symbol ? work.kernel.symbol : work.kernel.name);
    submit(work, &call);
    return leave(call);
}

CUresult cuMemHostRegister(void *memory, size_t bytes, unsigned flags)
{
    pinned = memory;
    return CUDA_SUCCESS;
}

static CUresult copy(CUpti_CallbackId id, cuMemcpy_params parameters, const void *host)
{
    bool to_device = id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2;
    struct standin_work work = {CUPTI_ACTIVITY_KIND_MEMCPY, .bytes = parameters.ByteCount};
    work.kernel.duration_ns = GAP_NS + (int64_t)(work.bytes / COPY_BYTES_PER_NS);
    work.detail[0] = to_device ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
    work.detail[2 - to_device] =
        host == pinned ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    work.detail[1 + to_device] = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    struct call call = enter(id, &parameters, NULL);
    submit(work, &call);
    wait_until_idle();
    return leave(call);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
    return copy(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2,
                (cuMemcpy_params){to, (uintptr_t)from, bytes}, from);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
    return copy(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2,
                (cuMemcpy_params){(uintptr_t)to, from, bytes}, to);
}

/* `to` is the ordinal of the GPU that it is on. */
CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuMemcpyPeer, NULL, NULL);
    submit((struct standin_work){CUPTI_ACTIVITY_KIND_MEMCPY2, .detail = {(uint32_t)to},
                                 .bytes = bytes, .kernel.duration_ns = GAP_NS},
           &call);
    return leave(call);
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle_v2, NULL, NULL));
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *shared,
                                        CUmemAllocationHandleType type)
{
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuMemImportFromShareableHandle, NULL, NULL));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, NULL, NULL);
    submit((struct standin_work){CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes,
                                 .kernel.duration_ns = GAP_NS},
           &call);
    return leave(call);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    cuMemAlloc_v2_params parameters = {address, bytes};
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &parameters, NULL);
    *address = call.data.correlationId;
    submit((struct standin_work){CUPTI_ACTIVITY_KIND_MEMORY2, .bytes = bytes}, &call);
    return leave(call);
}

/* These three leave no activity record. */
CUresult cuMemFree(CUdeviceptr address)
{
    cuMemFree_v2_params parameters = {address};
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, &parameters, NULL));
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    cuMemMap_params parameters = {address, bytes, offset, handle, flags};
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuMemMap, &parameters, NULL));
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes)
{
    cuMemUnmap_params parameters = {address, bytes};
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuMemUnmap, &parameters, NULL));
}

void standin_migrate(CUpti_ActivityUnifiedMemoryCounterKind kind, uint64_t amount)
{
    submit((struct standin_work){CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, .detail = {kind},
                                 .bytes = amount, .kernel.duration_ns = GAP_NS},
           NULL);
}

CUresult cuProfilerStart(void)
{
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, NULL, NULL));
}

CUresult cuProfilerStop(void)
{
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop, NULL, NULL));
}
