/* The steps that capture, build and replay a graph. */
#include "tests/fake/app.h"
#include "tests/fake/standin.h"

#include <string.h>

static CUgraphExec ready;
static CUgraph built;
static CUgraphNode last_node;

static void step_capture(char **unused)
{
    cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

static void step_replay(char **unused)
{
    cuGraphLaunch(ready, NULL);
}

static void step_destroy_graph(char **unused)
{
    if (ready)
        cuGraphExecDestroy(ready);
    ready = NULL;
}

static void instantiate(CUgraph graph)
{
    step_destroy_graph(NULL);
    cuGraphInstantiateWithFlags(&ready, graph, 0);
    cuGraphDestroy(graph);
}

static CUgraph end_capture(void)
{
    CUgraph graph;
    cuStreamEndCapture(NULL, &graph);
    return graph;
}

static void step_end_and_clone(char **unused)
{
    CUgraph graph = end_capture();
    CUgraph copy;
    cuGraphClone(&copy, graph);
    cuGraphDestroy(graph);
    instantiate(copy);
}

static void step_end_as_child(char **unused)
{
    CUgraph child = end_capture();
    CUgraph graph;
    cuGraphCreate(&graph, 0);
    cuGraphAddChildGraphNode(NULL, graph, NULL, 0, child);
    cuGraphDestroy(child);
    instantiate(graph);
}

static void step_end_and_update(char **unused)
{
    CUgraph graph = end_capture();
    cuGraphExecUpdate(ready, graph, NULL);
    cuGraphDestroy(graph);
}

static void step_end_capture(char **unused)
{
    instantiate(end_capture());
}

static void step_end_unjoined(char **unused)
{
    standin_branch_capture();
    cuGraphDestroy(end_capture());
}

static void step_new_graph(char **unused)
{
    if (built)
        cuGraphDestroy(built);
    cuGraphCreate(&built, 0);
}

static void step_instantiate(char **unused)
{
    step_destroy_graph(NULL);
    cuGraphInstantiateWithFlags(&ready, built, 0);
}

/* node add|set|set-ready function|kernel|any NAME: adds a kernel to the new graph, or changes the
 * last one there or in the executable graph. The second word is how the call is given the kernel.
 */
static void step_node(char **operands)
{
    CUfunction function = find_kernel(operands[2]);
    CUDA_KERNEL_NODE_PARAMS kernel = {.func = function};
    if (strcmp(operands[1], "kernel") == 0)
        kernel = (CUDA_KERNEL_NODE_PARAMS){.kern = (CUkernel)function};
    CUgraphNodeParams any = {CU_GRAPH_NODE_TYPE_KERNEL, .kernel.func = function};
    bool is_any = strcmp(operands[1], "any") == 0;
    if (strcmp(operands[0], "add") == 0)
        is_any ? cuGraphAddNode_v2(&last_node, built, NULL, NULL, 0, &any)
               : cuGraphAddKernelNode(&last_node, built, NULL, 0, &kernel);
    else if (strcmp(operands[0], "set") == 0)
        is_any ? cuGraphNodeSetParams(last_node, &any)
               : cuGraphKernelNodeSetParams(last_node, &kernel);
    else
        is_any ? cuGraphExecNodeSetParams(ready, last_node, &any)
               : cuGraphExecKernelNodeSetParams(ready, last_node, &kernel);
}

/* A memset's address is where a kernel's handle would be, and the second call fails. */
static void step_other_nodes(char **unused)
{
    CUgraphNode node;
    CUgraphNodeParams fill = {CU_GRAPH_NODE_TYPE_MEMSET, .memset.dst = 1};
    cuGraphAddNode_v2(&node, built, NULL, NULL, 0, &fill);
    cuGraphAddKernelNode(NULL, built, NULL, 0, NULL);
}

// clang-format off
const struct step graph_steps[] = {
    {"capture", 0, step_capture}, {"end-capture", 0, step_end_capture}, {"replay", 0, step_replay},
    {"end-and-clone", 0, step_end_and_clone}, {"end-and-update", 0, step_end_and_update},
    {"end-as-child", 0, step_end_as_child}, {"end-unjoined", 0, step_end_unjoined},
    {"new-graph", 0, step_new_graph}, {"node", 3, step_node}, {"other-nodes", 0, step_other_nodes},
    {"instantiate", 0, step_instantiate}, {"destroy-graph", 0, step_destroy_graph},
    {0},
};
// clang-format on
