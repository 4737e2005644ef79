/* The CUDA driver API. After driver_load, call as `driver.cuMemAlloc(...)`. */
#ifndef CUROOF_GPU_DRIVER_H
#define CUROOF_GPU_DRIVER_H

#include <cuda.h>

#include "base/error.h"
#include "gpu/library.h"
#include "recording/device.h"

/* The first version of this call is in every driver, and does all that curoof needs. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

/* The first version gives all MIG instances of a GPU one UUID. Headers before CUDA 13 choose it. */
#undef cuDeviceGetUuid
#define cuDeviceGetUuid cuDeviceGetUuid_v2

// clang-format off
/* What tracing needs; never NULL once loaded. */
#define DRIVER_CORE(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceGetUuid) \
    X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuCtxSynchronize) \
    X(cuDevicePrimaryCtxGetState) X(cuStreamIsCapturing) X(cuPointerGetAttributes) \
    X(cuFuncGetAttribute) X(cuKernelGetAttribute) X(cuDevicePrimaryCtxRetain) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventQuery)

/* What running kernels needs; never NULL after driver_load_all. */
#define DRIVER_WORK(X) \
    X(cuDevicePrimaryCtxRelease) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) \
    X(cuLaunchKernel) X(cuLaunchKernelEx) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) \
    X(cuMemHostRegister) X(cuMemHostUnregister) \
    X(cuMemcpyDtoH) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) \
    X(cuMemsetD8Async) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) \
    X(cuStreamWaitEvent) X(cuStreamBeginCapture) X(cuStreamEndCapture) \
    X(cuEventRecord) X(cuEventSynchronize) X(cuEventElapsedTime) \
    X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphDestroy) X(cuGraphExecDestroy)

/* NULL on drivers before CUDA 12.5. */
#define DRIVER_RECENT(X) X(cuFuncGetParamInfo) X(cuKernelGetParamInfo) X(cuCtxRecordEvent) \
    X(cuFuncGetName) X(cuKernelGetName)
// clang-format on

struct driver {
    DRIVER_CORE(LIBRARY_POINTER)
    DRIVER_WORK(LIBRARY_POINTER)
    DRIVER_RECENT(LIBRARY_POINTER)
};

extern struct driver driver;

/* Opens libcuda. It does not call cuInit. */
int driver_load(struct error *error);
int driver_load_all(struct error *error);
/* Loads the driver, calls cuInit and returns the number of GPUs, or -1 with cause and remedy. */
int driver_start(struct error *error);

/* Returns 0 on success, else -1 with the call's name and the driver's message. */
int driver_check(CUresult result, const char *call, struct error *error);
#define DRIVER_CALL(error, function, ...) \
    driver_check(driver.function(__VA_ARGS__), #function, error)

int driver_describe_device(int ordinal, struct device_info *info, struct error *error);
/* Starts the driver, and describes the visible GPU with this UUID. */
int driver_find_device(const char *uuid, struct device_info *info, struct error *error);

#endif
