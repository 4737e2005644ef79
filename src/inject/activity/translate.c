#include "inject/activity/translate.h"

#include "inject/activity/counted.h"
#include "inject/activity/launchers.h"
#include "inject/activity/local_memory.h"
#include "inject/core/kernel_names.h"
#include "inject/core/session.h"
#include "inject/graphs/graphs.h"

/* The record types named here are the oldest that CUDA 12 delivers. Each is a prefix of its
 * successors, so they serve for every later CUPTI. */

#define WORK_OF(activity) \
    ((struct record_work){(int64_t)(activity)->start, \
                          (int64_t)((activity)->end - (activity)->start), \
                          (activity)->correlationId, (activity)->deviceId, (activity)->contextId, \
                          (activity)->streamId, (activity)->graphId, .node = 0})

/* The upper half of a node's id is its graph's. */
static struct node_origin place_in_node(struct record_work *work, uint64_t node_id)
{
    struct node_origin origin = {0};
    if (work->graph && graphs_on)
        origin = graphs_write_origin_locked(node_id, work->correlation);
    work->node = (uint32_t)node_id;
    work->captured = origin.caller;
    return origin;
}

static struct record_work in_node(struct record_work work, uint64_t node_id)
{
    place_in_node(&work, node_id);
    return work;
}

/* Times are 0 when CUPTI had no device memory for them, or when the work had not finished. */
static void add_work(const struct record *record, const struct record_work *work,
                     struct translation *translation)
{
    if (work->start_ns <= 0 || work->duration_ns < 0) {
        translation->untimed++;
        return;
    }
    if (work->start_ns + work->duration_ns > translation->last_work_ns)
        translation->last_work_ns = work->start_ns + work->duration_ns;
    session_add_locked(record);
}

/* A launch that CUPTI patched or replayed comes back with no times. Any other ran alone. */
static void adjust_counted(struct record_kernel *kernel, struct counted_launch counted)
{
    struct record_work *work = &kernel->work;
    if (work->start_ns == 0) {
        work->start_ns = counted.time_ns;
        work->duration_ns = 0;
    } else if (counted.unpatched && work->duration_ns > 0) {
        struct record_count count = {
            kernel->shape, work->start_ns,      work->correlation,         work->device,
            counted.key,   COUNTER_DURATION_NS, (double)work->duration_ns, 0};
        session_add_locked(&(struct record){RECORD_COUNT, .count = count});
    }
}

static void add_kernel(const CUpti_ActivityKernel9 *kernel, struct translation *translation)
{
    struct record_work work = WORK_OF(kernel);
    struct node_origin origin = place_in_node(&work, kernel->graphNodeId);
    const char *name = kernel_name_correct(
        work.graph ? origin.kernel : kernel_names_find_stale(work.correlation), kernel->name);
    struct record_shape shape = {
        .name = name,
        .grid = {(uint32_t)kernel->gridX, (uint32_t)kernel->gridY, (uint32_t)kernel->gridZ},
        .block = {(uint32_t)kernel->blockX, (uint32_t)kernel->blockY, (uint32_t)kernel->blockZ},
        .registers = kernel->registersPerThread,
        .static_shared_bytes = (uint32_t)kernel->staticSharedMemory,
        .dynamic_shared_bytes = (uint32_t)kernel->dynamicSharedMemory,
        .cluster = {kernel->clusterX, kernel->clusterY, kernel->clusterZ},
        .launches_kernels = launchers_include(name),
    };
    local_memory_fill(&shape);
    struct record record;
    record.type = RECORD_KERNEL;
    record.kernel = (struct record_kernel){&shape, work};
    struct counted_launch counted;
    if (counted_launch_find(kernel->correlationId, &counted)) {
        /* CUPTI ends a range with a kernel of its own. */
        if (counted.unpatched && counted.name_hash != counted_name_hash(name))
            return;
        adjust_counted(&record.kernel, counted);
    }
    add_work(&record, &record.kernel.work, translation);
}

static enum memory_kind memory_kind(unsigned kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
        return MEMORY_PAGEABLE;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
        return MEMORY_PINNED;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
        return MEMORY_DEVICE;
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
        return MEMORY_ARRAY;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
        return MEMORY_MANAGED;
    default:
        return MEMORY_UNKNOWN;
    }
}

static enum copy_direction copy_direction(unsigned kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return COPY_H2D;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return COPY_D2H;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
        return COPY_D2D;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return COPY_P2P;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return COPY_H2H;
    default:
        return COPY_UNKNOWN;
    }
}

#define COPY_OF(activity, peer) \
    ((struct record_copy){(activity)->bytes, copy_direction((activity)->copyKind), \
                          memory_kind((activity)->srcKind), memory_kind((activity)->dstKind), \
                          in_node(WORK_OF(activity), (activity)->graphNodeId), peer})

static void add_copy(const CUpti_ActivityMemcpy5 *copy, struct translation *translation)
{
    struct record record = {RECORD_COPY, .copy = COPY_OF(copy, 0)};
    add_work(&record, &record.copy.work, translation);
}

static void add_peer_copy(const CUpti_ActivityMemcpyPtoP4 *copy, struct translation *translation)
{
    struct record record = {RECORD_COPY, .copy = COPY_OF(copy, copy->dstDeviceId)};
    add_work(&record, &record.copy.work, translation);
}

static void add_memset(const CUpti_ActivityMemset4 *fill, struct translation *translation)
{
    struct record record = {RECORD_MEMSET,
                            .memset = {fill->bytes, in_node(WORK_OF(fill), fill->graphNodeId)}};
    add_work(&record, &record.memset.work, translation);
}

static void add_graph(const CUpti_ActivityGraphTrace *graph, struct translation *translation)
{
    struct record record = {RECORD_GRAPH, .graph = WORK_OF(graph),
                            .graph_may_launch = launchers_exist()};
    add_work(&record, &record.graph, translation);
}

static void add_memory(const CUpti_ActivityMemory3 *memory)
{
    bool released = memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    session_add_locked(&(struct record){
        RECORD_MEMORY, .memory = {(int64_t)memory->timestamp, memory->address, memory->bytes,
                                  memory_kind(memory->memoryKind), memory->deviceId, released}});
}

static void add_migration(const CUpti_ActivityUnifiedMemoryCounter2 *counter)
{
    struct record_migration migration = {
        .start_ns = (int64_t)counter->start,
        .duration_ns = counter->end > counter->start ? (int64_t)(counter->end - counter->start) : 0,
        .device = counter->dstId,
        .amount = counter->value,
        .address = counter->address,
    };
    switch (counter->counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
        migration.kind = MIGRATION_H2D;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
        migration.kind = MIGRATION_D2H;
        migration.device = counter->srcId;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
        migration.kind = MIGRATION_D2D;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT:
        /* One record for each fault; its value is an instruction's address. */
        migration.kind = MIGRATION_CPU_FAULTS;
        migration.amount = 1;
        migration.device = 0;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
        migration.kind = MIGRATION_GPU_FAULTS;
        break;
    default:
        return;
    }
    session_add_locked(&(struct record){RECORD_MIGRATION, .migration = migration});
}

void translate_activity(const CUpti_Activity *activity, struct translation *translation)
{
    const void *body = activity;
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_KERNEL:
        add_kernel(body, translation);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        add_copy(body, translation);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        add_peer_copy(body, translation);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        add_memset(body, translation);
        break;
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE:
        add_graph(body, translation);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        add_memory(body);
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        add_migration(body);
        break;
    default:
        break;
    }
}
