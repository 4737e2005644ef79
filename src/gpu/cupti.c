#include "gpu/cupti.h"

#include <dlfcn.h>
#include <string.h>

#include "base/array.h"
#include "gpu/cupti_search.h"

enum {
    CUPTI_VERSION_CUDA_12 = 19,
    CUPTI_VERSION_MAJOR_UNIT = 10000, /* from CUDA 13 on */
    CUDA_VERSION_MAJOR_UNIT = 1000,
};

struct cupti cupti;

#define SYMBOL(function) {#function, offsetof(struct cupti, function)},
static const struct library_symbol tracing[] = {CUPTI_TRACING(SYMBOL)};
static const struct library_symbol metrics[] = {CUPTI_METRICS(SYMBOL)};
static const struct library_symbol sampling[] = {CUPTI_SAMPLING(SYMBOL)};
static const struct library_symbol counting[] = {CUPTI_COUNTING(SYMBOL)};

struct attempt {
    int newest_major;
    struct error refusal; /* why the first copy that was found would not do */
};

int cupti_cuda_major(uint32_t version)
{
    if (version >= CUPTI_VERSION_MAJOR_UNIT)
        return (int)(version / CUPTI_VERSION_MAJOR_UNIT);
    return version >= CUPTI_VERSION_CUDA_12 ? 12 : 11;
}

static int check_major(const char *path, int major, int newest_major, struct error *error)
{
    if (!newest_major || major <= newest_major)
        return 0;
    return error_set(error, "%s is for CUDA %d, and the driver supports only CUDA %d", path, major,
                     newest_major);
}

static int adopt(void *library, const char *path, int newest_major, struct error *error)
{
    /* First by its name, as it may not be called without a driver that suits it. */
    if (check_major(path, library_major(library), newest_major, error) != 0)
        return -1;
    if (library_bind(library, &cupti, tracing, COUNT_OF(tracing)) ||
        cupti.cuptiGetVersion(&cupti.version) != CUPTI_SUCCESS ||
        cupti_cuda_major(cupti.version) < 12)
        return error_set(error, "%s is not a CUPTI of CUDA 12 or later", path);
    if (check_major(path, cupti_cuda_major(cupti.version), newest_major, error) != 0)
        return -1;
    bool has_metrics = !library_bind(library, &cupti, metrics, COUNT_OF(metrics));
    cupti.can_sample = has_metrics && !library_bind(library, &cupti, sampling, COUNT_OF(sampling));
    cupti.can_count = has_metrics && !library_bind(library, &cupti, counting, COUNT_OF(counting));
    Dl_info origin;
    bool located = dladdr(dlsym(library, "cuptiGetVersion"), &origin) != 0;
    if (!located || !realpath(origin.dli_fname, cupti.path))
        path_format(cupti.path, "%s", path);
    return 0;
}

static bool try_copy(const char *path, void *context)
{
    struct attempt *attempt = context;
    struct error error;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library && adopt(library, path, attempt->newest_major, &error) == 0)
        return true;
    if (library)
        dlclose(library);
    else if (strchr(path, '/'))
        error_set(&error, "%s", dlerror());
    else
        return false;
    if (!attempt->refusal.text[0])
        attempt->refusal = error;
    return false;
}

int cupti_load(int cuda_version, struct error *error)
{
    struct attempt attempt = {.newest_major = cuda_version / CUDA_VERSION_MAJOR_UNIT};
    if (cupti.path[0] || cupti_search(attempt.newest_major, try_copy, &attempt))
        return 0;
    memset(&cupti, 0, sizeof cupti);
    return error_set(error,
                     "%s; install the CUDA Toolkit's CUPTI (or pip's nvidia-cuda-cupti), or "
                     "name a libcupti.so in CUROOF_CUPTI",
                     attempt.refusal.text[0] ? attempt.refusal.text : "CUPTI was not found");
}

static const char *explain(CUptiResult result)
{
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return "this user may not read the GPU's counters; run as root (in a container, with "
               "--cap-add=SYS_ADMIN), or load the driver with "
               "NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "another tool holds the GPU's counters; stop it (for DCGM: dcgmi profile --pause)";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "another profiler is using CUPTI in this process; run the two one at a time";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "this virtual GPU does not allow profiling; its host can turn that on";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
        return "confidential computing forbids profiling on this GPU";
    case CUPTI_ERROR_INVALID_DEVICE:
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_NOT_COMPATIBLE:
        return "this CUPTI does not support this GPU, driver or mode; 'curoof doctor' says more";
    default:
        return NULL;
    }
}

int cupti_check(CUptiResult result, const char *call, struct error *error)
{
    if (result == CUPTI_SUCCESS)
        return 0;
    const char *name = NULL;
    if (cupti.cuptiGetResultString(result, &name) != CUPTI_SUCCESS || !name)
        name = "an unknown error";
    if (explain(result))
        return error_set(error, "%s (%s)", explain(result), name);
    return error_set(error, "%s failed with %s; 'curoof doctor' checks the set-up", call, name);
}

/* libcupti opens these by bare name and has no run path, so its own copies must be there first. */
static void load_companion(const char *name)
{
    char path[PATH_MAX];
    int folder_length = (int)(path_base(cupti.path) - cupti.path);
    if (path_format(path, "%.*s%s", folder_length, cupti.path, name))
        dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

void cupti_load_metrics(void)
{
    load_companion("libnvperf_target.so");
    load_companion("libnvperf_host.so");
}

int cupti_start_profiler(int ordinal, const char **chip, struct error *error)
{
    cupti_load_metrics();
    CUpti_Device_GetChipName_Params name =
        CUPTI_PARAMS(CUpti_Device_GetChipName, .deviceIndex = (size_t)ordinal);
    if (CUPTI_CALL(error, cuptiProfilerInitialize,
                   &CUPTI_PARAMS(CUpti_Profiler_Initialize, .pPriv = NULL)) != 0 ||
        CUPTI_CALL(error, cuptiDeviceGetChipName, &name) != 0)
        return -1;
    *chip = name.pChipName;
    return 0;
}
