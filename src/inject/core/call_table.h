/* Which driver calls matter, and how to read their arguments. */
#ifndef CUROOF_INJECT_CORE_CALL_TABLE_H
#define CUROOF_INJECT_CORE_CALL_TABLE_H

#include "gpu/cupti.h"
#include "recording/records.h"

enum call_form {
    FORM_IGNORED,
    /* Followed, and not recorded. */
    FORM_CAPTURE_BEGIN,
    FORM_CAPTURE_END,
    FORM_PROFILER_START,
    FORM_PROFILER_STOP,
    FORM_KERNEL_NODE, /* it may give a graph's node its kernel */
    /* Recorded. */
    FORM_PLAIN,
    FORM_IMPORT,      /* of memory, which may be on a GPU that the process cannot see */
    FORM_INSTANTIATE, /* of a graph; like an import, it is followed even while recording is off */
    FORM_ADDRESSES,   /* its first two arguments are a destination and a source */
    FORM_LAUNCH,
    FORM_LAUNCH_CONFIG,
};

struct call_traits {
    uint8_t form;
    uint8_t kind;       /* enum call_kind */
    bool thread_stream; /* stream 0 means the thread's own */
};

struct kernel_launch {
    CUcontext context;
    CUfunction function;
    CUstream stream;
    void **arguments; /* may be NULL */
    uint32_t correlation;
    struct record_shape shape;
};

struct call_traits call_classify(const char *name);
void call_read_launch(struct call_traits call, const CUpti_CallbackData *data,
                      struct kernel_launch *launch);
void call_read_addresses(const CUpti_CallbackData *data, struct record_call *record);

static inline bool call_is_recorded(struct call_traits call)
{
    return call.form >= FORM_PLAIN;
}

static inline bool call_is_launch(struct call_traits call)
{
    return call.form >= FORM_LAUNCH;
}

/* A capture ends even if it has gone wrong. */
static inline bool call_ends_capture(struct call_traits call, CUresult result)
{
    return call.form == FORM_CAPTURE_END &&
           (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
            result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
}

/* It must not overlap a counted launch. */
static inline bool call_starts_work(struct call_traits call)
{
    return call.form == FORM_CAPTURE_BEGIN || (call_is_recorded(call) && call.kind <= CALL_MEMSET);
}

#endif
