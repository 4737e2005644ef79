/* CUPTI. After cupti_load, call as `cupti.cuptiActivityEnable(...)`. */
#ifndef CUROOF_GPU_CUPTI_H
#define CUROOF_GPU_CUPTI_H

#include <cupti.h>
#include <cupti_pcsampling.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdbool.h>

#include "base/files.h"
#include "gpu/library.h"
#include "recording/records.h"

// clang-format off
#define CUPTI_TRACING(X) \
    X(cuptiGetVersion) X(cuptiGetResultString) X(cuptiGetTimestamp) \
    X(cuptiSubscribe) X(cuptiEnableCallback) X(cuptiGetCallbackName) X(cuptiGetDeviceId) \
    X(cuptiActivityRegisterCallbacks) X(cuptiActivityEnable) X(cuptiActivityDisable) \
    X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords) \
    X(cuptiActivityConfigureUnifiedMemoryCounter) X(cuptiEnableDomain) \
    X(cuptiActivityRegisterTimestampCallback) X(cuptiGetGraphId) X(cuptiGetGraphNodeId)

#define CUPTI_METRICS(X) \
    X(cuptiProfilerInitialize) X(cuptiDeviceGetChipName) \
    X(cuptiProfilerHostInitialize) X(cuptiProfilerHostDeinitialize) \
    X(cuptiProfilerHostGetMetricProperties) X(cuptiProfilerHostConfigAddMetrics) \
    X(cuptiProfilerHostGetConfigImageSize) X(cuptiProfilerHostGetConfigImage) \
    X(cuptiProfilerHostGetNumOfPasses) X(cuptiProfilerHostEvaluateToGpuValues)

#define CUPTI_SAMPLING(X) \
    X(cuptiPmSamplingEnable) X(cuptiPmSamplingDisable) X(cuptiPmSamplingSetConfig) \
    X(cuptiPmSamplingStart) X(cuptiPmSamplingStop) X(cuptiPmSamplingDecodeData) \
    X(cuptiPmSamplingGetCounterDataSize) X(cuptiPmSamplingCounterDataImageInitialize) \
    X(cuptiPmSamplingGetCounterDataInfo) X(cuptiPmSamplingCounterDataGetSampleInfo)

#define CUPTI_COUNTING(X) \
    X(cuptiRangeProfilerEnable) X(cuptiRangeProfilerDisable) X(cuptiRangeProfilerSetConfig) \
    X(cuptiRangeProfilerStart) X(cuptiRangeProfilerStop) X(cuptiRangeProfilerDecodeData) \
    X(cuptiRangeProfilerGetCounterDataSize) X(cuptiRangeProfilerCounterDataImageInitialize) \
    X(cuptiRangeProfilerGetCounterDataInfo) X(cuptiRangeProfilerPushRange) \
    X(cuptiRangeProfilerPopRange)

#define CUPTI_PC_SAMPLING(X) \
    X(cuptiPCSamplingEnable) X(cuptiPCSamplingDisable) X(cuptiPCSamplingGetNumStallReasons) \
    X(cuptiPCSamplingGetStallReasons) X(cuptiPCSamplingSetConfigurationAttribute) \
    X(cuptiPCSamplingStart) X(cuptiPCSamplingStop) X(cuptiPCSamplingGetData) X(cuptiGetCubinCrc)

/* NULL in older releases. */
#define CUPTI_RECENT(X) X(cuptiPmSamplingGetCounterAvailability) X(cuptiGetGraphExecId)
// clang-format on

/* Values of cupti.version. */
enum {
    CUPTI_OF_CUDA_12_8 = 26, /* the first that knows Blackwell */
    CUPTI_OF_CUDA_12_9 = 27, /* the first that samples bytes */
};

struct cupti {
    char path[PATH_MAX];
    uint32_t version;
    int cuda_major;  /* 12, 13 */
    bool can_sample; /* the library has those functions; permission is another matter */
    bool can_count;
    bool can_sample_pcs;
    CUPTI_TRACING(LIBRARY_POINTER)
    CUPTI_METRICS(LIBRARY_POINTER)
    CUPTI_SAMPLING(LIBRARY_POINTER)
    CUPTI_COUNTING(LIBRARY_POINTER)
    CUPTI_PC_SAMPLING(LIBRARY_POINTER)
    CUPTI_RECENT(LIBRARY_POINTER)
};

extern struct cupti cupti;

/* Finds and opens a CUPTI that suits a driver of this CUDA version (13000; 0 for any). From
 * CUDA 13.2 on, any call to CUPTI overflows the stack unless a driver is there. */
int cupti_load(int cuda_version, struct error *error);
/* Likewise, but these prefer a copy that has all that they need to one that is found before it.
 * The search begins with `first`, unless that is NULL. */
int cupti_load_to_count(int cuda_version, struct error *error);
int cupti_load_to_sample(int cuda_version, const char *first, struct error *error);
/* Whether the libnvperf libraries, which sampling and counting need, are beside it. */
bool cupti_has_companions(void);

/* Returns 0 on success, else -1 with the cause and, where one is known, the remedy. */
int cupti_check(CUptiResult result, const char *call, struct error *error);
#define CUPTI_CALL(error, function, ...) cupti_check(cupti.function(__VA_ARGS__), #function, error)
/* The parameter block of a profiler call. */
#define CUPTI_PARAMS(type, ...) \
    ((type##_Params){.structSize = type##_Params_STRUCT_SIZE, __VA_ARGS__})
/* For a block that has grown since CUDA 12.6, where it ended with `last`. A CUPTI that is older
 * than the headers refuses their size. */
#define CUPTI_PARAMS_TO(type, last, ...) \
    ((type##_Params){.structSize = CUPTI_PROFILER_STRUCT_SIZE(type##_Params, last), __VA_ARGS__})

/* Readies the host metric API, which needs no GPU. */
void cupti_load_metrics(void);

struct chip {
    const char *name; /* as "GH100" */
    size_t ordinal;
    struct buffer counters; /* the driver's description of them, once it has been asked for */
};

/* Readies sampling or counting. */
int cupti_start_profiler(int ordinal, struct chip *chip, struct error *error);
/* Fills chip->counters. That takes a few tenths of a second, and fails if they are in use. */
CUptiResult cupti_describe_chip(struct chip *chip);

/* Reads CUPTI's clock and the host's at one instant. */
bool cupti_read_clocks(struct record_clock *clocks);

#endif
