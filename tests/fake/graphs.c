/* The stand-in driver's graphs. The handle of a graph or a node points to its id. As in the real
 * driver, an executable graph is a clone, into which the nodes of a child graph are moved. */
#include "tests/fake/driver.h"

#include <string.h>

enum {
    GRAPH_NODES_MAX = 256
};

struct CUgraphNode_st {
    uint64_t id;
    struct standin_work work; /* of no kind for a host function */
};

struct CUgraph_st {
    uint32_t id;
    uint32_t count;
    CUgraph child; /* it runs last */
    CUgraphNode nodes[GRAPH_NODES_MAX];
};

static _Atomic(uint32_t) last_id;
static _Thread_local CUgraph being_captured;
static _Thread_local bool has_branch;

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

static void tell_of_graph(CUpti_CallbackId event, CUpti_GraphData data)
{
    tell(CUPTI_CB_DOMAIN_RESOURCE, event, &(CUpti_ResourceData){.resourceDescriptor = &data});
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    *graph = allocate(sizeof **graph);
    (*graph)->id = ++last_id;
    tell_of_graph(CUPTI_CBID_RESOURCE_GRAPH_CREATED, (CUpti_GraphData){.graph = *graph});
    return CUDA_SUCCESS;
}

static void adopt(CUgraph graph, CUgraphNode node)
{
    if (graph->count == GRAPH_NODES_MAX)
        abort();
    node->id = (uint64_t)graph->id << 32 | graph->count;
    graph->nodes[graph->count++] = node;
}

static CUgraphNode add_node(CUgraph graph, const struct standin_work *work)
{
    CUgraphNode node = allocate(sizeof *node);
    node->work = *work;
    adopt(graph, node);
    tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, (CUpti_GraphData){graph, .node = node});
    return node;
}

bool is_capturing(void)
{
    return being_captured != NULL;
}

bool capture(const struct standin_work *work)
{
    if (being_captured)
        add_node(being_captured, work);
    return is_capturing();
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status = being_captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, NULL, NULL);
    cuGraphCreate(&being_captured, 0);
    return leave(call);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *captured)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, NULL, NULL);
    *captured = being_captured;
    being_captured = NULL;
    CUresult result = has_branch ? CUDA_ERROR_STREAM_CAPTURE_UNJOINED : CUDA_SUCCESS;
    has_branch = false;
    return leave_with(call, result);
}

void standin_branch_capture(void)
{
    has_branch = true;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    capture(&(struct standin_work){0});
    return CUDA_SUCCESS;
}

static struct standin_work work_of(CUfunction function, CUkernel kernel)
{
    const struct standin_kernel *chosen = function ? (void *)function : (void *)kernel;
    return (struct standin_work){CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .grid = 1,
                                 .kernel = *chosen};
}

static struct standin_work work_of_any(const CUgraphNodeParams *node)
{
    return node->type == CU_GRAPH_NODE_TYPE_KERNEL ? work_of(node->kernel.func, node->kernel.kern)
                                                   : (struct standin_work){0};
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    cuGraphAddKernelNode_v2_params parameters = {node, graph, after, count, kernel};
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuGraphAddKernelNode_v2, &parameters, NULL);
    if (!kernel)
        return leave_with(call, CUDA_ERROR_INVALID_VALUE);
    struct standin_work work = work_of(kernel->func, kernel->kern);
    *node = add_node(graph, &work);
    return leave(call);
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                           const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *any)
{
    cuGraphAddNode_v2_params parameters = {node, graph, after, edges, count, any};
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode_v2, &parameters, NULL);
    struct standin_work work = work_of_any(any);
    *node = add_node(graph, &work);
    return leave(call);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    cuGraphKernelNodeSetParams_v2_params parameters = {node, kernel};
    node->work = work_of(kernel->func, kernel->kern);
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuGraphKernelNodeSetParams_v2, &parameters, NULL));
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *any)
{
    cuGraphNodeSetParams_params parameters = {node, any};
    node->work = work_of_any(any);
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetParams, &parameters, NULL));
}

static CUgraphNode clone_in(CUgraphExec ready, CUgraphNode original)
{
    return ((CUgraph)ready)->nodes[(uint32_t)original->id];
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec ready, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    cuGraphExecKernelNodeSetParams_v2_params parameters = {ready, node, kernel};
    clone_in(ready, node)->work = work_of(kernel->func, kernel->kern);
    return leave(
        enter(CUPTI_DRIVER_TRACE_CBID_cuGraphExecKernelNodeSetParams_v2, &parameters, NULL));
}

CUresult cuGraphExecNodeSetParams(CUgraphExec ready, CUgraphNode node, CUgraphNodeParams *any)
{
    cuGraphExecNodeSetParams_params parameters = {ready, node, any};
    clone_in(ready, node)->work = work_of_any(any);
    return leave(enter(CUPTI_DRIVER_TRACE_CBID_cuGraphExecNodeSetParams, &parameters, NULL));
}

/* Without its child. */
static CUgraph clone_graph(CUgraph original)
{
    CUgraph copy;
    cuGraphCreate(&copy, 0);
    for (uint32_t i = 0; i < original->count; i++) {
        CUgraphNode node = add_node(copy, &original->nodes[i]->work);
        tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                      (CUpti_GraphData){copy, .node = node, .originalNode = original->nodes[i]});
    }
    return copy;
}

CUresult cuGraphClone(CUgraph *copy, CUgraph original)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuGraphClone, NULL, NULL);
    *copy = clone_graph(original);
    return leave(call);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                  size_t count, CUgraph child)
{
    graph->child = clone_graph(child);
    return CUDA_SUCCESS;
}

static void free_graph(CUgraph graph)
{
    tell_of_graph(CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING, (CUpti_GraphData){.graph = graph});
    for (uint32_t i = 0; i < graph->count; i++) {
        tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
                      (CUpti_GraphData){graph, .node = graph->nodes[i]});
        free(graph->nodes[i]);
    }
    free(graph);
}

/* A memset is replaced by a node of the driver's own, which keeps its id. */
static void move_nodes(CUgraph graph, CUgraph child)
{
    for (uint32_t i = 0; i < child->count; i++) {
        CUgraphNode node = child->nodes[i];
        adopt(graph, node);
        if (node->work.kind != CUPTI_ACTIVITY_KIND_MEMSET)
            continue;
        graph->nodes[graph->count - 1] = memcpy(allocate(sizeof *node), node, sizeof *node);
        tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
                      (CUpti_GraphData){graph, .node = node});
        free(node);
    }
    child->count = 0;
    free_graph(child);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph graph, unsigned long long flags)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, NULL, NULL);
    CUgraph copy = clone_graph(graph);
    if (graph->child)
        move_nodes(copy, clone_graph(graph->child));
    *ready = (CUgraphExec)copy;
    tell_of_graph(CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED,
                  (CUpti_GraphData){graph, .graphExec = *ready});
    return leave(call);
}

CUresult cuGraphExecUpdate(CUgraphExec ready, CUgraph source, CUgraphExecUpdateResultInfo *result)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2, NULL, NULL);
    CUgraph graph = (CUgraph)ready;
    if (graph->count != source->count)
        abort();
    for (uint32_t i = 0; i < graph->count; i++) {
        graph->nodes[i]->work = source->nodes[i]->work;
        tell_of_graph(STANDIN_NODE_UPDATED, (CUpti_GraphData){.node = source->nodes[i],
                                                              .originalNode = graph->nodes[i],
                                                              .graphExec = ready});
    }
    return leave(call);
}

CUresult cuGraphDestroy(CUgraph graph)
{
    if (graph->child)
        free_graph(graph->child);
    free_graph(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec ready)
{
    return cuGraphDestroy((CUgraph)ready);
}

/* The whole replay is told of first. */
CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream)
{
    struct call call = enter(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, NULL, NULL);
    CUgraph graph = (CUgraph)ready;
    submit((struct standin_work){CUPTI_ACTIVITY_KIND_GRAPH_TRACE, .graph = graph->id}, &call);
    for (uint32_t i = 0; i < graph->count; i++) {
        struct standin_work work = graph->nodes[i]->work;
        work.graph = graph->id;
        work.node = i;
        if (work.kind)
            submit(work, &call);
    }
    return leave(call);
}
