#include "gpu/cupti.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "gpu/cupti_search.h"

enum {
    OLDEST_MAJOR = 12,
    CUDA_VERSION_MAJOR_UNIT = 1000,
    CLOCK_READINGS = 3,
};

struct cupti cupti;

#define SYMBOL(function) {#function, offsetof(struct cupti, function)},
static const struct library_symbol tracing[] = {CUPTI_TRACING(SYMBOL)};
static const struct library_symbol metrics[] = {CUPTI_METRICS(SYMBOL)};
static const struct library_symbol sampling[] = {CUPTI_SAMPLING(SYMBOL)};
static const struct library_symbol counting[] = {CUPTI_COUNTING(SYMBOL)};
static const struct library_symbol pc_sampling[] = {CUPTI_PC_SAMPLING(SYMBOL)};
static const struct library_symbol optional[] = {CUPTI_RECENT(SYMBOL)};

/* libcupti opens these by bare name and has no run path, so its own copies must be there first. */
static const char *const companions[] = {"libnvperf_target.so", "libnvperf_host.so"};

struct attempt {
    int newest_major;
    bool (*suits)(void);  /* asked of the copy in `cupti`; NULL if any will do */
    struct error refusal; /* why the first copy that was found would not do */
};

static bool companion_path(size_t index, char path[PATH_MAX])
{
    int folder_length = (int)(path_base(cupti.path) - cupti.path);
    return path_format(path, "%.*s%s", folder_length, cupti.path, companions[index]);
}

bool cupti_has_companions(void)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (!companion_path(i, path) || access(path, R_OK) != 0)
            return false;
    return true;
}

static int adopt(void *library, const char *path, int newest_major, struct error *error)
{
    /* By its name: it may not be called without a driver that suits it, and 12.1 gives the same
     * version number as 11.8. */
    cupti.cuda_major = library_major(library);
    if (newest_major && cupti.cuda_major > newest_major)
        return error_set(error, "%s is for CUDA %d, and the driver supports only CUDA %d", path,
                         cupti.cuda_major, newest_major);
    if (cupti.cuda_major < OLDEST_MAJOR ||
        library_bind(library, &cupti, tracing, COUNT_OF(tracing)) ||
        cupti.cuptiGetVersion(&cupti.version) != CUPTI_SUCCESS)
        return error_set(error, "%s is not a CUPTI of CUDA 12 or later", path);
    bool has_metrics = !library_bind(library, &cupti, metrics, COUNT_OF(metrics));
    cupti.can_sample = has_metrics && !library_bind(library, &cupti, sampling, COUNT_OF(sampling));
    cupti.can_count = has_metrics && !library_bind(library, &cupti, counting, COUNT_OF(counting));
    cupti.can_sample_pcs = !library_bind(library, &cupti, pc_sampling, COUNT_OF(pc_sampling));
    library_bind(library, &cupti, optional, COUNT_OF(optional));
    Dl_info origin;
    bool located = dladdr(dlsym(library, "cuptiGetVersion"), &origin) != 0;
    if (!located || !realpath(origin.dli_fname, cupti.path))
        path_format(cupti.path, "%s", path);
    return 0;
}

static bool try_copy(const char *path, void *context)
{
    struct attempt *attempt = context;
    struct error error = {0};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library && adopt(library, path, attempt->newest_major, &error) == 0 &&
        (!attempt->suits || attempt->suits()))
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

static bool counts(void)
{
    return cupti.can_count && cupti_has_companions();
}

static bool samples(void)
{
    return cupti.can_sample && cupti_has_companions();
}

static bool samples_bytes(void)
{
    return samples() && cupti.version >= CUPTI_OF_CUDA_12_9;
}

static bool find(int cuda_version, const char *first, bool (*suits)(void), struct error *refusal)
{
    struct attempt attempt = {cuda_version / CUDA_VERSION_MAJOR_UNIT, suits, {{0}}};
    if (cupti.path[0] || cupti_search(attempt.newest_major, first, try_copy, &attempt))
        return true;
    memset(&cupti, 0, sizeof cupti);
    *refusal = attempt.refusal;
    return false;
}

int cupti_load_to_count(int cuda_version, struct error *error)
{
    return find(cuda_version, NULL, counts, error) ? 0 : cupti_load(cuda_version, error);
}

int cupti_load_to_sample(int cuda_version, const char *first, struct error *error)
{
    bool found = find(cuda_version, first, samples_bytes, error) ||
                 find(cuda_version, first, samples, error) ||
                 find(cuda_version, first, NULL, error);
    return found ? 0 : cupti_load(cuda_version, error);
}

int cupti_load(int cuda_version, struct error *error)
{
    struct error refusal;
    if (find(cuda_version, NULL, NULL, &refusal))
        return 0;
    return error_set(error,
                     "%s; install the CUDA Toolkit's CUPTI (or pip's nvidia-cuda-cupti), or "
                     "name a libcupti.so in CUROOF_CUPTI",
                     refusal.text[0] ? refusal.text : "CUPTI was not found");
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

void cupti_load_metrics(void)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (companion_path(i, path))
            dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

int cupti_start_profiler(int ordinal, struct chip *chip, struct error *error)
{
    cupti_load_metrics();
    CUpti_Device_GetChipName_Params name =
        CUPTI_PARAMS(CUpti_Device_GetChipName, .deviceIndex = (size_t)ordinal);
    if (CUPTI_CALL(error, cuptiProfilerInitialize,
                   &CUPTI_PARAMS(CUpti_Profiler_Initialize, .pPriv = NULL)) != 0 ||
        CUPTI_CALL(error, cuptiDeviceGetChipName, &name) != 0)
        return -1;
    *chip = (struct chip){.name = name.pChipName, .ordinal = (size_t)ordinal};
    return 0;
}

CUptiResult cupti_describe_chip(struct chip *chip)
{
    if (chip->counters.size)
        return CUPTI_SUCCESS;
    if (!cupti.cuptiPmSamplingGetCounterAvailability)
        return CUPTI_ERROR_NOT_SUPPORTED;
    CUpti_PmSampling_GetCounterAvailability_Params image =
        CUPTI_PARAMS(CUpti_PmSampling_GetCounterAvailability, .deviceIndex = chip->ordinal);
    CUptiResult result = cupti.cuptiPmSamplingGetCounterAvailability(&image);
    if (result != CUPTI_SUCCESS)
        return result;
    if (!buffer_reserve(&chip->counters, image.counterAvailabilityImageSize))
        return CUPTI_ERROR_OUT_OF_MEMORY;
    image.pCounterAvailabilityImage = (uint8_t *)chip->counters.data;
    result = cupti.cuptiPmSamplingGetCounterAvailability(&image);
    if (result == CUPTI_SUCCESS)
        chip->counters.size = image.counterAvailabilityImageSize;
    return result;
}

/* The quickest of a few readings, as the thread may be put aside between the clocks. */
bool cupti_read_clocks(struct record_clock *clocks)
{
    int64_t least_ns = INT64_MAX;
    for (int i = 0; i < CLOCK_READINGS; i++) {
        int64_t before_ns = steady_ns();
        uint64_t time_ns;
        if (cupti.cuptiGetTimestamp(&time_ns) != CUPTI_SUCCESS)
            return false;
        struct record_clock reading = {(int64_t)time_ns, wall_ns(), 0};
        reading.steady_ns = steady_ns();
        if (reading.steady_ns - before_ns < least_ns) {
            least_ns = reading.steady_ns - before_ns;
            *clocks = reading;
        }
    }
    return true;
}
