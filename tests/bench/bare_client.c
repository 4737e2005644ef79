/* The least that a tracer can cost: it asks CUPTI for kernel, copy and memset records, and throws
 * them away. Loaded through CUDA_INJECTION64_PATH.
 *
 * To place a cost, BARE_CLIENT names things that curoof does, for this client to do too:
 *   subscribe  it subscribes, with no callback on
 *   callback   and has an empty callback on cuLaunchKernel
 *   memory     it asks for allocations too
 *   small      its buffers have the size of curoof's largest
 *   pool       and are used again
 *   flush      a thread flushes five times a second
 *   read       it holds each buffer for about as long as curoof takes to write the records
 *   peers      it asks for peer copies too
 *   graphs     it traces whole graphs
 *   paused     it asks for no records
 *   stopped    it asks for them, and at once turns them off */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/pool.h"
#include "gpu/cupti.h"
#include "inject/entry.h"

static const int64_t FLUSH_NS = 200 * NS_PER_MS;
static const int64_t RECORD_NS = 250;

static size_t buffer_bytes = 4 * MIB;
static bool pools;
static bool reads;
static struct pool buffers = POOL(MIB, 32 * MIB);
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;

static bool does(const char *word)
{
    const char *words = getenv("BARE_CLIENT");
    return words && strstr(words, word);
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *size = buffer_bytes;
    *buffer = pools ? pool_take(&buffers) : malloc(*size);
    *max_records = 0;
}

static void read_records(uint8_t *buffer, size_t valid_size)
{
    int64_t until_ns = steady_ns();
    CUpti_Activity *activity = NULL;
    while (cupti.cuptiActivityGetNextRecord(buffer, valid_size, &activity) == CUPTI_SUCCESS)
        until_ns += RECORD_NS;
    while (steady_ns() < until_ns)
        ;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t valid_size)
{
    (void)context;
    (void)stream;
    (void)size;
    if (reads && valid_size)
        read_records(buffer, valid_size);
    if (pools)
        pool_give(&buffers, buffer);
    else
        free(buffer);
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    (void)domain;
    (void)id;
    (void)data;
}

static int subscribe(struct error *error)
{
    CUpti_SubscriberHandle subscriber;
    if (CUPTI_CALL(error, cuptiSubscribe, &subscriber, on_callback, NULL) != 0)
        return -1;
    return CUPTI_CALL(error, cuptiEnableCallback, does("callback"), subscriber,
                      CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
}

static int ask_for_records(struct error *error)
{
    static const struct {
        CUpti_ActivityKind kind;
        const char *word; /* NULL for those always asked for */
    } kinds[] = {
        {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, NULL},
        {CUPTI_ACTIVITY_KIND_MEMCPY, NULL},
        {CUPTI_ACTIVITY_KIND_MEMSET, NULL},
        {CUPTI_ACTIVITY_KIND_MEMORY2, "memory"},
        {CUPTI_ACTIVITY_KIND_MEMCPY2, "peers"},
        {CUPTI_ACTIVITY_KIND_GRAPH_TRACE, "graphs"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].word && !does(kinds[i].word))
            continue;
        if (CUPTI_CALL(error, cuptiActivityEnable, kinds[i].kind) != 0 ||
            (does("stopped") && CUPTI_CALL(error, cuptiActivityDisable, kinds[i].kind) != 0))
            return -1;
    }
    return 0;
}

static void *flush_for_ever(void *unused)
{
    for (;;) {
        sleep_ns(FLUSH_NS);
        pthread_mutex_lock(&flushing);
        cupti.cuptiActivityFlushAll(0);
        pthread_mutex_unlock(&flushing);
    }
    return unused;
}

static void stop_flushing(void)
{
    pthread_mutex_lock(&flushing);
}

static int start_flushing(struct error *error)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, flush_for_ever, NULL) != 0 || atexit(stop_flushing) != 0)
        return error_set(error, "cannot start a thread");
    return 0;
}

int InitializeInjection(void)
{
    struct error error;
    pools = does("pool");
    reads = does("read");
    if (does("small") || pools)
        buffer_bytes = buffers.block_bytes;
    if (cupti_load(0, &error) != 0 ||
        ((does("subscribe") || does("callback")) && subscribe(&error) != 0) ||
        CUPTI_CALL(&error, cuptiActivityRegisterCallbacks, give_buffer, take_buffer) != 0 ||
        (!does("paused") && ask_for_records(&error) != 0) ||
        (does("flush") && start_flushing(&error) != 0)) {
        diag("%s", error.text);
        abort();
    }
    return 1;
}
