#include "inject/graphs/node_table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

enum {
    BUCKETS = 1 << 12,
    FIRST_CAPACITY = 8,
};

/* A graph's origins, by the lower half of each node's id. */
struct graph {
    struct graph *next;  /* in the bucket */
    struct graph *older; /* its origins before the update `since` */
    uint32_t id;
    uint32_t since;     /* a correlation */
    bool was_updated;   /* so recently that replays from before `since` may still come */
    int64_t retired_ns; /* 0 while it is in use */
    size_t capacity;
    struct node_origin *origins;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct graph *buckets[BUCKETS];
static size_t used_bytes;

static void free_versions(struct graph *graph)
{
    while (graph) {
        struct graph *older = graph->older;
        used_bytes -= sizeof *graph + graph->capacity * sizeof *graph->origins;
        free(graph->origins);
        free(graph);
        graph = older;
    }
}

static void sweep_versions(struct graph *graph, int64_t before_ns)
{
    while (graph->older && graph->older->retired_ns > before_ns)
        graph = graph->older;
    free_versions(graph->older);
    graph->older = NULL;
    graph->was_updated = false;
}

static void sweep(int64_t age_ns)
{
    int64_t before_ns = steady_ns() - age_ns;
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct graph **link = &buckets[i], *graph; (graph = *link);) {
            if (graph->retired_ns && graph->retired_ns <= before_ns) {
                *link = graph->next;
                free_versions(graph);
            } else {
                sweep_versions(graph, before_ns);
                link = &graph->next;
            }
        }
    }
}

static bool take_room(size_t bytes)
{
    bool fits = used_bytes + bytes <= NODE_TABLE_MAX_BYTES;
    used_bytes += fits ? bytes : 0;
    return fits;
}

static struct graph *new_graph(void)
{
    if (!take_room(sizeof(struct graph)))
        return NULL;
    struct graph *graph = calloc(1, sizeof *graph);
    used_bytes -= graph ? 0 : sizeof *graph;
    return graph;
}

static bool reserve(struct graph *graph, size_t count)
{
    size_t capacity = graph->capacity ? graph->capacity : FIRST_CAPACITY;
    while (capacity < count)
        capacity *= 2;
    size_t added_bytes = (capacity - graph->capacity) * sizeof *graph->origins;
    if (!added_bytes)
        return true;
    if (!take_room(added_bytes))
        return false;
    struct node_origin *origins = realloc(graph->origins, capacity * sizeof *origins);
    if (!origins) {
        used_bytes -= added_bytes;
        return false;
    }
    memset(origins + graph->capacity, 0, added_bytes);
    graph->origins = origins;
    graph->capacity = capacity;
    return true;
}

static struct graph *find_graph(uint32_t id)
{
    struct graph *graph = buckets[id % BUCKETS];
    while (graph && graph->id != id)
        graph = graph->next;
    return graph;
}

static struct graph *find_or_add_graph(uint32_t id)
{
    struct graph *graph = find_graph(id);
    if (!graph && (graph = new_graph())) {
        graph->id = id;
        graph->next = buckets[id % BUCKETS];
        buckets[id % BUCKETS] = graph;
    }
    return graph;
}

static struct node_origin origin_in(const struct graph *graph, uint64_t node)
{
    uint32_t index = (uint32_t)node;
    return graph && index < graph->capacity ? graph->origins[index] : (struct node_origin){0};
}

static struct node_origin present_origin(uint64_t node)
{
    return origin_in(find_graph(node >> 32), node);
}

static bool is_unchanged(uint64_t node, struct node_origin origin)
{
    struct node_origin present = present_origin(node);
    return present.caller.context == origin.caller.context &&
           present.caller.begins == origin.caller.begins && present.kernel == origin.kernel &&
           present.original == origin.original;
}

static bool set(uint64_t node, struct node_origin origin)
{
    if (is_unchanged(node, origin))
        return true;
    struct graph *graph = find_or_add_graph(node >> 32);
    if (!graph || !reserve(graph, (size_t)(uint32_t)node + 1))
        return false;
    graph->origins[(uint32_t)node] = origin;
    return true;
}

/* Where there is no room for the old origins, the earlier replays have none. */
static void keep_version(struct graph *graph, uint32_t correlation)
{
    struct graph *old = new_graph();
    if (old && reserve(old, graph->capacity)) {
        if (graph->capacity)
            memcpy(old->origins, graph->origins, graph->capacity * sizeof *old->origins);
        old->older = graph->older;
        old->since = graph->since;
        old->was_updated = graph->was_updated;
        old->retired_ns = steady_ns();
    } else {
        free_versions(old);
        free_versions(graph->older);
        old = NULL;
    }
    graph->older = old;
    graph->since = correlation;
    graph->was_updated = true;
}

/* A program that makes graphs fast enough fills the table between two sweeps. */
static void lock_to_add(void)
{
    static int64_t swept_ns;
    pthread_mutex_lock(&lock);
    if (used_bytes > NODE_TABLE_MAX_BYTES / 2 && steady_ns() - swept_ns > NS_PER_S / 2) {
        sweep(NS_PER_S);
        swept_ns = steady_ns();
    }
}

bool node_table_set(uint64_t node, struct node_origin origin)
{
    lock_to_add();
    bool stored = set(node, origin);
    pthread_mutex_unlock(&lock);
    return stored;
}

bool node_table_set_kernel(uint64_t node, const struct kernel_name *kernel)
{
    lock_to_add();
    struct node_origin origin = present_origin(node);
    origin.kernel = kernel;
    bool stored = set(node, origin);
    pthread_mutex_unlock(&lock);
    return stored;
}

bool node_table_copy(uint64_t node, uint64_t original)
{
    lock_to_add();
    struct node_origin origin = present_origin(original);
    origin.original = original;
    bool stored = set(node, origin);
    pthread_mutex_unlock(&lock);
    return stored;
}

static bool update(uint64_t node, struct node_origin origin, uint32_t correlation)
{
    struct graph *graph = is_unchanged(node, origin) ? NULL : find_or_add_graph(node >> 32);
    if (graph && !(graph->was_updated && graph->since == correlation))
        keep_version(graph, correlation);
    return set(node, origin);
}

bool node_table_update(uint64_t node, uint64_t original, uint32_t correlation)
{
    lock_to_add();
    struct node_origin origin = present_origin(original);
    /* The program goes on calling the node by the one that it was first copied from. */
    origin.original = present_origin(node).original;
    bool stored = update(node, origin, correlation);
    pthread_mutex_unlock(&lock);
    return stored;
}

/* The search starts at the original's place, which a copy is likely to have too. */
static bool find_copy(const struct graph *graph, uint64_t original, uint64_t *copy)
{
    for (size_t i = 0; graph && i < graph->capacity; i++) {
        size_t index = ((uint32_t)original + i) % graph->capacity;
        if (graph->origins[index].original == original) {
            *copy = (uint64_t)graph->id << 32 | index;
            return true;
        }
    }
    return false;
}

bool node_table_update_kernel(uint32_t id, uint64_t original, const struct kernel_name *kernel,
                              uint32_t correlation)
{
    lock_to_add();
    bool stored = true;
    uint64_t node;
    if (find_copy(find_graph(id), original, &node)) {
        struct node_origin origin = present_origin(node);
        origin.kernel = kernel;
        stored = update(node, origin, correlation);
    }
    pthread_mutex_unlock(&lock);
    return stored;
}

struct node_origin node_table_find(uint64_t node, uint32_t correlation)
{
    pthread_mutex_lock(&lock);
    const struct graph *graph = find_graph(node >> 32);
    while (graph && graph->was_updated && (int32_t)(correlation - graph->since) < 0)
        graph = graph->older;
    struct node_origin origin = origin_in(graph, node);
    pthread_mutex_unlock(&lock);
    return origin;
}

void node_table_retire(uint32_t id)
{
    pthread_mutex_lock(&lock);
    struct graph *graph = find_graph(id);
    if (graph)
        graph->retired_ns = steady_ns();
    pthread_mutex_unlock(&lock);
}

void node_table_sweep(int64_t age_ns)
{
    pthread_mutex_lock(&lock);
    sweep(age_ns);
    pthread_mutex_unlock(&lock);
}
