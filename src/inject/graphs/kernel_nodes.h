/* The calls that give a graph's node its kernel. They make no launch, so CUPTI's callback does not
 * name the kernel, and the driver is asked. */
#ifndef CUROOF_INJECT_GRAPHS_KERNEL_NODES_H
#define CUROOF_INJECT_GRAPHS_KERNEL_NODES_H

#include "gpu/cupti.h"

struct kernel_node {
    CUgraphNode node;
    CUgraphExec executable; /* if only the node's clone in this graph has changed; else NULL */
    const char *symbol;     /* the driver's */
};

/* For a call that has succeeded. There is no symbol for another type of node or an unknown name. */
struct kernel_node kernel_node_read(const CUpti_CallbackData *data);

#endif
