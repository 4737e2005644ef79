/* The stand-in CUPTI: callbacks and activity records. As in the real one, a buffer comes back
 * only when all of its work has finished, or when a flush is forced. */
#include "tests/fake/standin.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    BUFFERS_MAX = 4096,
    CALLBACK_IDS = 1024,
    BLOCK_THREADS = 256,
};

/* Every record takes the room of the largest. */
struct slot {
    union {
        CUpti_Activity any;
        CUpti_ActivityKernel9 kernel;
        CUpti_ActivityMemcpy5 copy;
        CUpti_ActivityMemcpyPtoP4 peer_copy;
        CUpti_ActivityMemset4 fill;
        CUpti_ActivityMemory3 memory;
        CUpti_ActivityGraphTrace graph;
        CUpti_ActivityUnifiedMemoryCounter2 counter;
    };
    int64_t end_ns;
};

static struct held {
    uint8_t *bytes;
    size_t size;
    size_t used;
    int64_t end_ns;
} held[BUFFERS_MAX];
static size_t held_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static CUpti_TimestampCallbackFunc own_clock;
static _Atomic(CUpti_CallbackFunc) subscriber;
static void *subscriber_data;
static bool is_second_copy;
static int64_t jam_ns;
static const char *jam_mark;
static atomic_bool callbacks_on[CUPTI_CB_DOMAIN_SIZE][CALLBACK_IDS];
static atomic_bool kinds_on[CUPTI_ACTIVITY_KIND_COUNT];
static atomic_size_t dropped_count;
static size_t to_drop;
static size_t to_leave_untimed;

static uint64_t since_boot(void)
{
    return (uint64_t)clock_ns(CLOCK_MONOTONIC_RAW);
}

__attribute__((constructor)) static void choose_clock(void)
{
    if (standin_setting("STANDIN_BOOT_CLOCK", 0))
        own_clock = since_boot;
}

CUptiResult standin_failure(const char *function)
{
    static atomic_long calls;
    if (is_second_copy)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    const char *text = getenv("STANDIN_FAIL");
    size_t length = strlen(function);
    if (!text || strncmp(text, function, length) != 0 || (text[length] && text[length] != ':'))
        return CUPTI_SUCCESS;
    char *end = NULL;
    long result = text[length] ? strtol(text + length + 1, &end, 10) : CUPTI_ERROR_UNKNOWN;
    long after = end && *end ? strtol(end + 1, NULL, 10) : 0;
    return calls++ >= after ? (CUptiResult)result : CUPTI_SUCCESS;
}

void standin_lose(size_t dropped, size_t untimed)
{
    to_drop += dropped;
    to_leave_untimed += untimed;
}

void standin_jam(int64_t duration_ns, const char *mark)
{
    jam_ns = duration_ns;
    jam_mark = mark;
}

/* It spins, since a signal would end a sleep. */
static void jam(void)
{
    close(open(jam_mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    for (int64_t until_ns = steady_ns() + jam_ns; steady_ns() < until_ns;)
        ;
}

static void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        standin_sample_resource(id, data);
    if (subscriber && callbacks_on[domain][id])
        subscriber(subscriber_data, domain, id, data);
}

#define TIMES(work) \
    .kind = (work)->kind, .start = (uint64_t)(work)->start_ns, .end = (uint64_t)(work)->end_ns
#define PLACE(work) \
    TIMES(work), .deviceId = (work)->device, .contextId = (work)->device + 1, .streamId = 7, \
                 .correlationId = (work)->correlation, .graphId = (work)->graph
#define NODE(work) PLACE(work), .graphNodeId = (uint64_t)(work)->graph << 32 | (work)->node

static void fill_slot(struct slot *slot, const struct standin_work *work)
{
    switch (work->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        slot->kernel = (CUpti_ActivityKernel9){
            NODE(work),
            .name = work->kernel.stale_name ? work->kernel.stale_name : work->kernel.name,
            .gridX = (int32_t)work->grid,
            .gridY = 1,
            .gridZ = 1,
            .blockX = BLOCK_THREADS,
            .blockY = 1,
            .blockZ = 1,
            .registersPerThread = 32};
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        slot->copy = (CUpti_ActivityMemcpy5){
            NODE(work), .bytes = work->bytes, .copyKind = (uint8_t)work->detail[0],
            .srcKind = (uint8_t)work->detail[1], .dstKind = (uint8_t)work->detail[2]};
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        slot->peer_copy = (CUpti_ActivityMemcpyPtoP4){NODE(work),
                                                      .bytes = work->bytes,
                                                      .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                                      .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                                      .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                                      .dstDeviceId = work->detail[0]};
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        slot->fill = (CUpti_ActivityMemset4){NODE(work), .bytes = work->bytes};
        break;
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE:
        slot->graph = (CUpti_ActivityGraphTrace){PLACE(work)};
        slot->graph.end++;
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        slot->memory = (CUpti_ActivityMemory3){.kind = work->kind,
                                               .memoryOperationType =
                                                   CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                                               .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                               .address = work->correlation,
                                               .bytes = work->bytes,
                                               .timestamp = (uint64_t)work->start_ns,
                                               .deviceId = work->device};
        break;
    default:
        slot->counter = (CUpti_ActivityUnifiedMemoryCounter2){
            TIMES(work), .counterKind = work->detail[0], .value = work->bytes};
    }
    slot->end_ns = work->end_ns;
}

static struct held *buffer_with_room(void)
{
    struct held *last = held_count ? &held[held_count - 1] : NULL;
    if (last && last->used + sizeof(struct slot) <= last->size)
        return last;
    if (held_count == BUFFERS_MAX)
        return NULL;
    size_t max_records;
    held[held_count] = (struct held){0};
    request(&held[held_count].bytes, &held[held_count].size, &max_records);
    return held[held_count].bytes ? &held[held_count++] : NULL;
}

static void on_work(struct standin_work *work)
{
    bool is_kernel = work->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    bool counted = is_kernel && standin_count(work, kinds_on[work->kind]);
    if (is_kernel)
        standin_sample_pcs(work);
    if (!request || !kinds_on[work->kind] ||
        (is_kernel && work->graph && kinds_on[CUPTI_ACTIVITY_KIND_GRAPH_TRACE]))
        return;
    pthread_mutex_lock(&lock);
    if (jam_ns)
        jam();
    struct held *buffer = to_drop ? NULL : buffer_with_room();
    to_drop -= to_drop > 0;
    if (buffer) {
        if (counted || to_leave_untimed)
            work->start_ns = work->end_ns = 0;
        to_leave_untimed -= to_leave_untimed > 0;
        struct slot *slot = (void *)(buffer->bytes + buffer->used);
        fill_slot(slot, work);
        if (own_clock && is_kernel && work->end_ns) {
            uint64_t shift = own_clock() - (uint64_t)wall_ns();
            slot->kernel.start += shift;
            slot->kernel.end += shift;
        }
        buffer->used += sizeof(struct slot);
        buffer->end_ns = work->end_ns > buffer->end_ns ? work->end_ns : buffer->end_ns;
    } else {
        dropped_count++;
    }
    pthread_mutex_unlock(&lock);
}

/* As with the real one, only the first copy in a process works. */
__attribute__((constructor)) static void hook_in(void)
{
    is_second_copy = standin_hooks.callback != NULL;
    if (is_second_copy)
        return;
    standin_hooks.callback = on_callback;
    standin_hooks.work = on_work;
}

__attribute__((destructor)) static void hook_out(void)
{
    standin_hooks.callback = NULL;
    standin_hooks.work = NULL;
}

static bool take_finished(bool forced, struct held *taken)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < held_count && !forced && held[i].end_ns > wall_ns())
        i++;
    bool found = i < held_count;
    if (found) {
        *taken = held[i];
        memmove(&held[i], &held[i + 1], (--held_count - i) * sizeof *held);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    MAY_FAIL();
    struct held buffer;
    for (int i = 0;
         i < BUFFERS_MAX && take_finished(flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, &buffer); i++) {
        for (struct slot *slot = (void *)buffer.bytes; (uint8_t *)slot < buffer.bytes + buffer.used;
             slot++)
            if (slot->any.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && slot->end_ns > wall_ns())
                slot->kernel.start = slot->kernel.end = 0;
        complete(NULL, 0, buffer.bytes, buffer.size, buffer.used);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t valid_size, CUpti_Activity **record)
{
    MAY_FAIL();
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(struct slot) : buffer;
    *record = (void *)next;
    return next < buffer + valid_size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    MAY_FAIL();
    *dropped = atomic_exchange(&dropped_count, 0);
    return CUPTI_SUCCESS;
}

void standin_register(CUpti_BuffersCallbackRequestFunc on_request,
                      CUpti_BuffersCallbackCompleteFunc on_complete)
{
    request = on_request;
    complete = on_complete;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock)
{
    MAY_FAIL();
    own_clock = clock;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete)
{
    MAY_FAIL();
    standin_register(on_request, on_complete);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    MAY_FAIL();
    kinds_on[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    MAY_FAIL();
    kinds_on[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                           uint32_t count)
{
    MAY_FAIL();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    MAY_FAIL();
    if (subscriber || getenv("STANDIN_OTHER_CLIENT"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber_data = data;
    subscriber = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    MAY_FAIL();
    subscriber = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void)
{
    MAY_FAIL();
    subscriber = NULL;
    request = NULL;
    own_clock = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t on, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain)
{
    MAY_FAIL();
    if (domain >= CUPTI_CB_DOMAIN_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    for (CUpti_CallbackId id = 0; id < CALLBACK_IDS; id++)
        callbacks_on[domain][id] = on;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    MAY_FAIL();
    if (id >= CALLBACK_IDS)
        return CUPTI_ERROR_INVALID_PARAMETER;
    callbacks_on[domain][id] = on;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    MAY_FAIL();
    *name = standin_call_name(id);
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *id)
{
    MAY_FAIL();
    *id = *(const uint64_t *)node;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphId(CUgraph graph, uint32_t *id)
{
    MAY_FAIL();
    *id = *(const uint32_t *)graph;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphExecId(CUgraphExec ready, uint32_t *id)
{
    MAY_FAIL();
    *id = *(const uint32_t *)ready;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *device)
{
    MAY_FAIL();
    *device = (uint32_t)standin_context_device(context);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *time_ns)
{
    MAY_FAIL();
    *time_ns = own_clock ? own_clock() : (uint64_t)wall_ns();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    MAY_FAIL();
    *version = (uint32_t)standin_setting("STANDIN_CUPTI_VERSION", 130001);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ? "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES"
            : result == CUPTI_ERROR_HARDWARE_BUSY         ? "CUPTI_ERROR_HARDWARE_BUSY"
                                                          : "CUPTI_ERROR_UNKNOWN";
    return CUPTI_SUCCESS;
}
