/* The least that a tracer can cost: it asks CUPTI for kernel, copy and memset records, and throws
 * them away. Loaded through CUDA_INJECTION64_PATH.
 *
 * To place a cost, BARE_CLIENT names things that curoof does, for this client to do too:
 *   subscribe  it subscribes, with no callback on
 *   callback   and has an empty callback on cuLaunchKernel
 *   kinds      it asks for peer copies and allocations too
 *   small      its buffers have the size of curoof's largest
 *   pool       and are used again
 *   flush      a thread flushes five times a second
 *   hurry      and after every 4 MB of buffers
 *   read       it holds each buffer for about as long as curoof takes to write the records
 *   graphs     it traces whole graphs
 *   paused     it asks for no records */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/pool.h"
#include "gpu/cupti.h"
#include "inject/entry.h"

static const int64_t FLUSH_NS = 200 * NS_PER_MS;
static const int64_t RECORD_NS = 250;
static const size_t HURRY_BYTES = 4 * MIB;

static size_t buffer_bytes = 4 * MIB;
static bool pools;
static bool hurries;
static bool reads;
static struct pool buffers = POOL(MIB, 32 * MIB);
static atomic_size_t bytes_since_flush;
static sem_t woken;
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
    if (hurries && atomic_fetch_add(&bytes_since_flush, *size) + *size == HURRY_BYTES)
        sem_post(&woken);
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
    if (CUPTI_CALL(error, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != 0 ||
        CUPTI_CALL(error, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_MEMCPY) != 0 ||
        CUPTI_CALL(error, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_MEMSET) != 0)
        return -1;
    if (does("kinds") &&
        (CUPTI_CALL(error, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_MEMCPY2) != 0 ||
         CUPTI_CALL(error, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_MEMORY2) != 0))
        return -1;
    return does("graphs") ? CUPTI_CALL(error, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_GRAPH_TRACE)
                          : 0;
}

static void *flush_for_ever(void *unused)
{
    for (;;) {
        int64_t until_ns = wall_ns() + FLUSH_NS;
        sem_timedwait(&woken, &(struct timespec){until_ns / NS_PER_S, until_ns % NS_PER_S});
        bytes_since_flush = 0;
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
    hurries = does("hurry");
    reads = does("read");
    if (does("small") || pools)
        buffer_bytes = buffers.block_bytes;
    sem_init(&woken, 0, 0);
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
