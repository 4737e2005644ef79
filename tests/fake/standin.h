/* A stand-in for libcuda and libcupti, for tests without a GPU. Nothing here is a measurement.
 *
 * A kernel is a description of its work. It "runs" on a time line for each device, and is logged
 * in STANDIN_DIR, where the stand-in CUPTI of a sampler process finds it.
 *
 *   STANDIN_DIR              the folder for those logs
 *   STANDIN_GPUS             how many GPUs there are (1); CUDA_VISIBLE_DEVICES may reorder them
 *   STANDIN_CUDA             the driver's CUDA version (13000)
 *   STANDIN_NO_AUTO_RANGES   the range profiler makes no ranges itself
 *   STANDIN_UNPATCHED        metrics from patched code read 0
 *   STANDIN_FAIL             FUNCTION[:RESULT[:AFTER]]: that CUPTI call fails, after so many calls
 *   STANDIN_LACKS            the chip lacks metrics whose names hold this text
 *   STANDIN_REFUSES          it has them, but no configuration takes them
 *   STANDIN_SAMPLE_COST_US   CPU time to spend on each sample
 *   STANDIN_NAN              metrics whose names hold this text give no number
 *   STANDIN_SAMPLE_GAP       lose this many samples, once, with no overflow flag
 *   STANDIN_MANAGED          all memory is managed
 *   STANDIN_OVERFLOW_AT      the samples' buffer overflows before this decoding
 *   STANDIN_PCS              each launch's PC samples, separated by spaces:
 *                            KERNEL[/FUNCTION]:OFFSET[-LAST]:REASON:COUNT.
 *                            A kernel with "overflow" in its name fills their buffer
 *   STANDIN_PC_DROPS         how many more each launch drops
 *   STANDIN_PC_REASONS       how many stall reasons CUPTI says that there are
 *   STANDIN_PC_HANG          this call of PC sampling makes the file "hanging", and never returns
 *   STANDIN_CUPTI_VERSION    CUPTI's version number (130001)
 *   STANDIN_BOOT_CLOCK       CUPTI's clock starts at boot, as on WSL2
 *   STANDIN_NEW_CHIP         CUPTI does not know the chip by name
 *   STANDIN_MIG              the GPUs are MIG instances
 *   STANDIN_OWN_CONTEXTS     the program's contexts are not the primary ones
 *   STANDIN_OTHER_CLIENT     another tool has subscribed to CUPTI already */
#ifndef CUROOF_TESTS_STANDIN_H
#define CUROOF_TESTS_STANDIN_H

#pragma GCC visibility push(default)
#include <cudaProfiler.h>

#include "gpu/cupti.h"

#include <stdlib.h>

enum {
    STANDIN_DEVICES_MAX = 16,
    STANDIN_SMS = 132,
    /* As one that is newer than the driver, CUPTI names these two calls, and refuses them. */
    STANDIN_NEWER_CAPTURE = 2000,
    STANDIN_NEWER_COPY,
    STANDIN_NODE_UPDATED = 22, /* an event that older headers lack */
};

/* A CUfunction points to one. Its one argument is an int that multiplies the work. */
struct standin_kernel {
    const char *name;
    int64_t duration_ns;
    double read_bytes;
    double fp32_fmas;
    double bf16_operations;
    bool waits_for_a_peer;       /* it never ends while launches are being serialised */
    double tracing_instructions; /* set by the range profiler */
    double wavefronts;
    double alu_instructions;
    double sfu_instructions;
    const char *symbol;     /* the driver's copy of the name, which a later kernel may overwrite */
    const char *stale_name; /* what CUPTI's records give instead of the name, or NULL */
};

struct standin_work {
    CUpti_ActivityKind kind;
    int64_t start_ns;
    int64_t end_ns;
    uint32_t correlation;
    uint32_t device;
    uint32_t graph;
    uint32_t node;
    uint32_t grid;
    /* A copy's kind, source and destination; a peer copy's destination GPU; a counter's kind. */
    uint32_t detail[3];
    uint64_t bytes;
    struct standin_kernel kernel;
};

typedef void standin_callback_hook(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                   const void *data);
typedef void standin_work_hook(struct standin_work *work);

/* How the driver reaches CUPTI, once that is loaded. */
struct standin_hooks {
    _Atomic(standin_callback_hook *) callback;
    _Atomic(standin_work_hook *) work;
};

extern struct standin_hooks standin_hooks;

/* The driver. */
int standin_gpu(int ordinal); /* which GPU an ordinal stands for */
int standin_context_device(CUcontext context);
bool standin_log_path(int gpu, char path[PATH_MAX]);
const char *standin_call_name(CUpti_CallbackId id);
void standin_migrate(CUpti_ActivityUnifiedMemoryCounterKind kind, uint64_t amount);
/* A further context on the GPU of this one. */
CUcontext standin_other_context(CUcontext context);
/* The capture gains a stream that never joins it, so it ends with an error. */
void standin_branch_capture(void);
/* A new module is the current one until it is unloaded; then the one before it is. */
void standin_load(const char *path);
void standin_unload(void);
/* CUPTI. */
CUptiResult standin_failure(const char *function);
/* Returns true if the range profiler has left the kernel without times. */
bool standin_count(const struct standin_work *work, bool traced);
bool standin_holds_counters(int ordinal);
void standin_sample_pcs(const struct standin_work *work);
void standin_sample_resource(CUpti_CallbackId id, const CUpti_ResourceData *data);
void standin_lose(size_t dropped, size_t untimed);
void standin_register(CUpti_BuffersCallbackRequestFunc on_request,
                      CUpti_BuffersCallbackCompleteFunc on_complete);
/* The file `mark` is made once a launch has the lock. */
void standin_jam(int64_t duration_ns, const char *mark);
#pragma GCC visibility pop

#define MAY_FAIL() \
    do { \
        CUptiResult failure = standin_failure(__func__); \
        if (failure != CUPTI_SUCCESS) \
            return failure; \
    } while (0)

static inline long standin_setting(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text && *text ? strtol(text, NULL, 10) : fallback;
}

#endif
