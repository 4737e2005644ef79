#include "inject/core/call_table.h"

#include <fnmatch.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* The first match wins. Names are without their _v2 and _ptsz endings. Calls that libraries
 * make for every launch, such as those on events and attributes, are left out: following a call
 * slows it. */
static const struct {
    const char *pattern;
    enum call_form form;
    enum call_kind kind;
} table[] = {
    {"cuLaunchKernel", FORM_LAUNCH, CALL_LAUNCH},
    {"cuLaunchCooperativeKernel", FORM_LAUNCH, CALL_LAUNCH},
    {"cuLaunchKernelEx", FORM_LAUNCH_CONFIG, CALL_LAUNCH},
    {"cuGraphLaunch", FORM_PLAIN, CALL_GRAPH_LAUNCH},
    {"cuMemcpy", FORM_ADDRESSES, CALL_COPY},
    {"cuMemcpyAsync", FORM_ADDRESSES, CALL_COPY_ASYNC},
    {"cuMemcpy[HD]to[HD]", FORM_ADDRESSES, CALL_COPY},
    {"cuMemcpy[HD]to[HD]Async", FORM_ADDRESSES, CALL_COPY_ASYNC},
    {"cuMemcpy*Async", FORM_PLAIN, CALL_COPY_ASYNC},
    {"cuMemcpy*", FORM_PLAIN, CALL_COPY},
    {"cuMemset*", FORM_PLAIN, CALL_MEMSET},
    {"cuCtxSynchronize", FORM_PLAIN, CALL_WAIT_DEVICE},
    {"cuStreamSynchronize", FORM_PLAIN, CALL_WAIT_STREAM},
    {"cuEventSynchronize", FORM_PLAIN, CALL_WAIT_EVENT},
    {"cuIpcOpenMemHandle", FORM_IMPORT, CALL_MAP},
    {"cu*Import*", FORM_IMPORT, CALL_MAP},
    {"cuMemAlloc*", FORM_PLAIN, CALL_ALLOCATE},
    {"cuMemHostAlloc", FORM_PLAIN, CALL_ALLOCATE},
    {"cuMemHostRegister", FORM_PLAIN, CALL_ALLOCATE},
    {"cuMemCreate", FORM_PLAIN, CALL_ALLOCATE},
    {"cuMemPoolCreate", FORM_PLAIN, CALL_ALLOCATE},
    {"cu*ArrayCreate", FORM_PLAIN, CALL_ALLOCATE},
    {"cuArray3DCreate", FORM_PLAIN, CALL_ALLOCATE},
    {"cuMemFree*", FORM_PLAIN, CALL_FREE},
    {"cuMemHostUnregister", FORM_PLAIN, CALL_FREE},
    {"cuMemRelease", FORM_PLAIN, CALL_FREE},
    {"cuMemPoolDestroy", FORM_PLAIN, CALL_FREE},
    {"cuMemPoolTrimTo", FORM_PLAIN, CALL_FREE},
    {"cuDeviceGraphMemTrim", FORM_PLAIN, CALL_FREE},
    {"cu*ArrayDestroy", FORM_PLAIN, CALL_FREE},
    {"cuMemAddress*", FORM_PLAIN, CALL_MAP},
    {"cuMemMap*", FORM_PLAIN, CALL_MAP},
    {"cuMemUnmap", FORM_PLAIN, CALL_MAP},
    {"cuMem*SetAccess", FORM_PLAIN, CALL_MAP},
    {"cuMem*Export*", FORM_PLAIN, CALL_MAP},
    {"cuMemGetHandleForAddressRange", FORM_PLAIN, CALL_MAP},
    {"cuIpc*", FORM_PLAIN, CALL_MAP},
    {"cuCtx*ablePeerAccess", FORM_PLAIN, CALL_MAP},
    {"cuMulticast[ABCU]*", FORM_PLAIN, CALL_MAP},
    {"cuExternalMemoryGetMapped*", FORM_PLAIN, CALL_MAP},
    {"cuDestroyExternal*", FORM_PLAIN, CALL_MAP},
    {"cuGraphics*Register*", FORM_PLAIN, CALL_MAP},
    {"cuGraphics*Resources", FORM_PLAIN, CALL_MAP},
    {"cuGraphicsUnregisterResource", FORM_PLAIN, CALL_MAP},
    {"cu*CtxCreate", FORM_PLAIN, CALL_LOAD},
    {"cuDevicePrimaryCtxRetain", FORM_PLAIN, CALL_LOAD},
    {"cuCtxSetLimit", FORM_PLAIN, CALL_LOAD},
    {"cu*StreamCreate*", FORM_PLAIN, CALL_LOAD},
    {"cuModuleLoad*", FORM_PLAIN, CALL_LOAD},
    {"cuModuleGetFunction", FORM_PLAIN, CALL_LOAD},
    {"cuLibraryLoad*", FORM_PLAIN, CALL_LOAD},
    {"cuLibraryGetModule", FORM_PLAIN, CALL_LOAD},
    {"cuLibraryGetGlobal", FORM_PLAIN, CALL_LOAD},
    {"cuLibraryGetManaged", FORM_PLAIN, CALL_LOAD},
    {"cuFuncLoad", FORM_PLAIN, CALL_LOAD},
    {"cuLink*", FORM_PLAIN, CALL_LOAD},
    {"cuGraphInstantiate*", FORM_INSTANTIATE, CALL_LOAD},
    {"cuGraphClone", FORM_PLAIN, CALL_LOAD},
    {"cuGraphUpload", FORM_PLAIN, CALL_LOAD},
    {"cuGraphExecUpdate", FORM_PLAIN, CALL_LOAD},
    {"cu*CtxDestroy", FORM_PLAIN, CALL_UNLOAD},
    {"cuDevicePrimaryCtxRelease", FORM_PLAIN, CALL_UNLOAD},
    {"cuDevicePrimaryCtxReset", FORM_PLAIN, CALL_UNLOAD},
    {"cuStreamDestroy", FORM_PLAIN, CALL_UNLOAD},
    {"cu*Unload", FORM_PLAIN, CALL_UNLOAD},
    {"cuGraphDestroy", FORM_PLAIN, CALL_UNLOAD},
    {"cuGraphExecDestroy", FORM_PLAIN, CALL_UNLOAD},
    {"cuMem*Prefetch*", FORM_PLAIN, CALL_PREFETCH},
    {"cuMemDiscard*", FORM_PLAIN, CALL_PREFETCH},
    {"cuMemAdvise", FORM_PLAIN, CALL_PREFETCH},
    {"cuStreamAttachMemAsync", FORM_PLAIN, CALL_PREFETCH},
    {"cuLaunchHostFunc", FORM_PLAIN, CALL_STREAM_HOLD},
    {"cuStreamAddCallback", FORM_PLAIN, CALL_STREAM_HOLD},
    {"cuStreamWaitValue*", FORM_PLAIN, CALL_STREAM_HOLD},
    {"cuStreamBatchMemOp", FORM_PLAIN, CALL_STREAM_HOLD},
    {"cuWaitExternalSemaphoresAsync", FORM_PLAIN, CALL_STREAM_HOLD},
    {"cuMemBatchDecompressAsync", FORM_PLAIN, CALL_STREAM_HOLD},
    {"cuMemGetInfo", FORM_PLAIN, CALL_OTHER},
    {"cuCtxResetPersistingL2Cache", FORM_PLAIN, CALL_OTHER},
    {"cuFlushGPUDirectRDMAWrites", FORM_PLAIN, CALL_OTHER},
    {"cuStreamBeginCapture*", FORM_CAPTURE_BEGIN, CALL_LOAD},
    {"cuStreamEndCapture", FORM_CAPTURE_END, CALL_LOAD},
    {"cuGraphAddNode", FORM_KERNEL_NODE, CALL_LOAD},
    {"cuGraphAddKernelNode", FORM_KERNEL_NODE, CALL_LOAD},
    {"cuGraphNodeSetParams", FORM_KERNEL_NODE, CALL_LOAD},
    {"cuGraphExecNodeSetParams", FORM_KERNEL_NODE, CALL_LOAD},
    {"cuGraph*KernelNodeSetParams", FORM_KERNEL_NODE, CALL_LOAD},
    {"cuProfilerStart", FORM_PROFILER_START, CALL_LOAD},
    {"cuProfilerStop", FORM_PROFILER_STOP, CALL_LOAD},
};

struct call_traits call_classify(const char *name)
{
    char stem[64] = "";
    size_t length = strcspn(name, "_");
    memcpy(stem, name, length < sizeof stem ? length : 0);
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (fnmatch(table[i].pattern, stem, 0) != 0)
            continue;
        struct call_traits call = {table[i].form, table[i].kind, text_ends_with(name, "_ptsz")};
        /* The first versions of the typed copies took 32-bit addresses. */
        if (call.form == FORM_ADDRESSES && strstr(stem, "to") && !strstr(name, "_v"))
            call.form = FORM_PLAIN;
        return call;
    }
    return (struct call_traits){FORM_IGNORED, 0, false};
}

#define SHAPE_OF(from) \
    ((struct record_shape){.grid = {(from)->gridDimX, (from)->gridDimY, (from)->gridDimZ}, \
                           .block = {(from)->blockDimX, (from)->blockDimY, (from)->blockDimZ}, \
                           .dynamic_shared_bytes = (from)->sharedMemBytes})

void call_read_launch(struct call_traits call, const CUpti_CallbackData *data,
                      struct kernel_launch *launch)
{
    *launch = (struct kernel_launch){.context = data->context, .correlation = data->correlationId};
    const cuLaunchKernelEx_params *extended = data->functionParams;
    /* A plain launch's arguments start with those of a cooperative one. */
    const cuLaunchCooperativeKernel_params *plain = data->functionParams;
    if (call.form == FORM_LAUNCH) {
        launch->function = plain->f;
        launch->stream = plain->hStream;
        launch->arguments = plain->kernelParams;
        launch->shape = SHAPE_OF(plain);
    } else if (extended->config) {
        launch->function = extended->f;
        launch->stream = extended->config->hStream;
        launch->arguments = extended->kernelParams;
        launch->shape = SHAPE_OF(extended->config);
    }
    launch->shape.name = data->symbolName ? data->symbolName : "";
    if (!launch->stream && call.thread_stream)
        launch->stream = CU_STREAM_PER_THREAD;
}

void call_read_addresses(const CUpti_CallbackData *data, struct record_call *record)
{
    const cuMemcpy_params *copy = data->functionParams;
    record->to = copy->dst;
    record->from = copy->src;
}
