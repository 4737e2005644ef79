/* The stand-in driver: starting up, and what it says of its GPUs. */
#include "tests/fake/standin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct standin_hooks standin_hooks;

int standin_gpu(int ordinal)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    int gpus = (int)standin_setting("STANDIN_GPUS", 1);
    if (!visible)
        return ordinal < gpus ? ordinal : -1;
    for (; ordinal > 0 && strchr(visible, ','); ordinal--)
        visible = strchr(visible, ',') + 1;
    long gpu = strtol(visible, NULL, 10);
    return ordinal == 0 && *visible && gpu < gpus ? (int)gpu : -1;
}

bool standin_log_path(int gpu, char path[PATH_MAX])
{
    const char *folder = getenv("STANDIN_DIR");
    return folder && snprintf(path, PATH_MAX, "%s/standin-card-%d.log", folder, gpu) < PATH_MAX;
}

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*start)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (start)
        start();
}

CUresult cuInit(unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (standin_gpu(0) < 0)
        return CUDA_ERROR_NO_DEVICE;
    pthread_once(&once, inject);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = (int)standin_setting("STANDIN_CUDA", 13000);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **text)
{
    *text = "CUDA_ERROR_STAND_IN";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = "an error of the stand-in";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    for (*count = 0; standin_gpu(*count) >= 0;)
        ++*count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return standin_gpu(ordinal) >= 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, (size_t)size, "Stand-in GPU%s (synthetic)",
             standin_setting("STANDIN_MIG", 0) ? " MIG 1g.10gb" : "");
    return CUDA_SUCCESS;
}

/* The first version would give all MIG instances the same one. */
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    /* Each test has GPUs of its own. */
    memset(uuid, 0, sizeof *uuid);
    const char *folder = getenv("STANDIN_DIR");
    struct stat status;
    if (folder && stat(folder, &status) == 0)
        memcpy(uuid->bytes, &status.st_ino, sizeof status.st_ino);
    uuid->bytes[sizeof uuid->bytes - 1] = (char)standin_gpu(device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = (size_t)80 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = STANDIN_SMS,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 2000000,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 2500000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 5120,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 50 << 20,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 233472,
        [CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT] = 3,
        [CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO] = 2,
    };
    *value = attribute < CU_DEVICE_ATTRIBUTE_MAX ? values[attribute] : 0;
    return CUDA_SUCCESS;
}

/* A kernel with "spill" in its name has local memory; one with "opaque" tells nothing. */
CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device)
{
    const char *name = ((const struct standin_kernel *)kernel)->name;
    if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS)
        *value = 32;
    else
        *value = strstr(name, "spill") ? 496 : 0;
    return strstr(name, "opaque") ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
}

/* The real one refuses the handles that the runtime launches, too. */
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    for (unsigned i = 0; i < count; i++)
        *(unsigned *)values[i] =
            attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED && getenv("STANDIN_MANAGED");
    return CUDA_SUCCESS;
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size)
{
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    *offset = 0;
    *size = sizeof(int);
    return index == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
    const struct standin_kernel *known = (const struct standin_kernel *)kernel;
    *name = known->symbol ? known->symbol : known->name;
    return CUDA_SUCCESS;
}
