/* The origins of the nodes of CUDA graphs. A node is known by CUPTI's id, whose upper half is its
 * graph's. Any thread may call these, also with the session locked. */
#ifndef CUROOF_INJECT_GRAPHS_NODE_TABLE_H
#define CUROOF_INJECT_GRAPHS_NODE_TABLE_H

#include <stdbool.h>

#include "inject/core/kernel_names.h"
#include "recording/records.h"

enum {
    NODE_TABLE_MAX_BYTES = 64 << 20
};

struct node_origin {
    struct record_caller caller;
    const struct kernel_name *kernel; /* if its name may be stale; else NULL */
    uint64_t original;                /* the node that it is a copy of, or 0 */
};

/* These five return false if the table is full. */
bool node_table_set(uint64_t node, struct node_origin origin);
bool node_table_set_kernel(uint64_t node, const struct kernel_name *kernel);
bool node_table_copy(uint64_t node, uint64_t original);
/* Like a copy, but replays that were launched before `correlation` keep the old origin. */
bool node_table_update(uint64_t node, uint64_t original, uint32_t correlation);
/* Likewise for the kernel alone, of the node in the graph `id` that was copied from `original`. */
bool node_table_update_kernel(uint32_t id, uint64_t original, const struct kernel_name *kernel,
                              uint32_t correlation);

/* The origin for the replay that the call `correlation` launched; zeroed if it is not known. */
struct node_origin node_table_find(uint64_t node, uint32_t correlation);

/* The graph is destroyed. Its nodes are kept for a while, as their last records come later. */
void node_table_retire(uint32_t id);
/* Frees what has been retired or replaced for longer than this. */
void node_table_sweep(int64_t age_ns);

#endif
