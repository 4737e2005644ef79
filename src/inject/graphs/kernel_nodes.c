#include "inject/graphs/kernel_nodes.h"

#include <string.h>

#include "gpu/driver.h"

static const char *symbol_of(CUfunction function, CUkernel kernel)
{
    const char *symbol = NULL;
    if (!driver.cuFuncGetName || !driver.cuKernelGetName)
        return NULL;
    if (function && driver.cuFuncGetName(&symbol, function) == CUDA_SUCCESS)
        return symbol;
    /* A kernel's handle may be passed as a function's. */
    kernel = function ? (CUkernel)function : kernel;
    return driver.cuKernelGetName(&symbol, kernel) == CUDA_SUCCESS ? symbol : NULL;
}

/* The first version of these parameters ends before `kern`, but it always has a function. */
static const char *symbol_of_kernel(const CUDA_KERNEL_NODE_PARAMS *node)
{
    return symbol_of(node->func, node->func ? NULL : node->kern);
}

static const char *symbol_of_any(const CUgraphNodeParams *node)
{
    return node->type == CU_GRAPH_NODE_TYPE_KERNEL ? symbol_of(node->kernel.func, node->kernel.kern)
                                                   : NULL;
}

static bool is_call(const CUpti_CallbackData *data, const char *name)
{
    return strcmp(data->functionName, name) == 0;
}

struct kernel_node kernel_node_read(const CUpti_CallbackData *data)
{
    if (is_call(data, "cuGraphExecKernelNodeSetParams_v2") ||
        is_call(data, "cuGraphExecKernelNodeSetParams")) {
        const cuGraphExecKernelNodeSetParams_v2_params *set = data->functionParams;
        return (struct kernel_node){set->hNode, set->hGraphExec, symbol_of_kernel(set->nodeParams)};
    }
    if (is_call(data, "cuGraphExecNodeSetParams")) {
        const cuGraphExecNodeSetParams_params *set = data->functionParams;
        return (struct kernel_node){set->hNode, set->hGraphExec, symbol_of_any(set->nodeParams)};
    }
    if (is_call(data, "cuGraphKernelNodeSetParams_v2") ||
        is_call(data, "cuGraphKernelNodeSetParams")) {
        const cuGraphKernelNodeSetParams_v2_params *set = data->functionParams;
        return (struct kernel_node){set->hNode, NULL, symbol_of_kernel(set->nodeParams)};
    }
    if (is_call(data, "cuGraphNodeSetParams")) {
        const cuGraphNodeSetParams_params *set = data->functionParams;
        return (struct kernel_node){set->hNode, NULL, symbol_of_any(set->nodeParams)};
    }
    if (is_call(data, "cuGraphAddKernelNode_v2") || is_call(data, "cuGraphAddKernelNode")) {
        const cuGraphAddKernelNode_v2_params *add = data->functionParams;
        return (struct kernel_node){*add->phGraphNode, NULL, symbol_of_kernel(add->nodeParams)};
    }
    if (is_call(data, "cuGraphAddNode_v2")) {
        const cuGraphAddNode_v2_params *add = data->functionParams;
        return (struct kernel_node){*add->phGraphNode, NULL, symbol_of_any(add->nodeParams)};
    }
    if (is_call(data, "cuGraphAddNode")) {
        const cuGraphAddNode_params *add = data->functionParams;
        return (struct kernel_node){*add->phGraphNode, NULL, symbol_of_any(add->nodeParams)};
    }
    return (struct kernel_node){0};
}
