#include "inject/graphs/graphs.h"

#include "base/array.h"
#include "base/clock.h"
#include "inject/core/context_tree.h"
#include "inject/core/gate.h"
#include "inject/core/operators.h"
#include "inject/core/session.h"
#include "inject/core/stack.h"
#include "inject/core/watch.h"
#include "inject/graphs/children.h"
#include "inject/graphs/kernel_nodes.h"
#include "inject/graphs/node_table.h"

/* Older headers lack this event, and an older CUPTI refuses it. */
enum {
    GRAPH_NODE_UPDATED = 22
};

/* How long after a graph's end its last records may come. */
static const int64_t RECORDS_DUE_NS = 60 * NS_PER_S;

bool graphs_on;
static bool has_callers; /* without them, nodes are followed only for the names of their kernels */
static atomic_int holds;
static _Atomic uint32_t last_replay; /* a correlation */

static _Thread_local struct {
    bool is_instantiating;
    bool is_issuing;                  /* it is in a launch, a copy or a memset */
    bool owes_beginning;              /* its operator's only nodes so far leave no records */
    const struct kernel_name *kernel; /* that it is launching, if the name may be stale */
} own;

static struct error refusal; /* until it has been reported */

static CUptiResult follow(CUpti_CallbackId event)
{
    return subscription_enable(SUBSCRIBER_LIBRARY, true, CUPTI_CB_DOMAIN_RESOURCE, event);
}

int graphs_start(struct error *error)
{
    static const CUpti_CallbackId needed[] = {
        CUPTI_CBID_RESOURCE_GRAPH_CREATED,
        CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED,
    };
    if (session_settings()->graphs == GRAPHS_WHOLE)
        return 0;
    has_callers = !session_settings()->no_context;
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        if (cupti_check(follow(needed[i]), "cuptiEnableCallback", error) != 0) {
            refusal = *error;
            return 0;
        }
    }
    follow(GRAPH_NODE_UPDATED);
    graphs_on = true;
    return 0;
}

/* Not at the start, where the same cause may go on to stop the whole trace. */
void graphs_poll(void)
{
    if (!refusal.text[0] || !has_callers)
        return;
    session_note(NOTE_NO_CONTEXT, wall_ns(),
                 "the nodes of CUDA graphs have no operator or line of their own: %s",
                 refusal.text);
    refusal.text[0] = '\0';
}

void graphs_enter_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    if (call->traits.kind == CALL_GRAPH_LAUNCH)
        last_replay = data->correlationId;
    own.is_instantiating = call->traits.form == FORM_INSTANTIATE;
    if (own.is_instantiating)
        children_forget();
    own.is_issuing = call->traits.kind <= CALL_MEMSET;
    own.kernel = kernel_name_if_stale(call->kernel);
}

/* There is no hold for a capture that began before CUPTI did. */
static void release_hold(void)
{
    int held = holds;
    while (held > 0 && !atomic_compare_exchange_weak(&holds, &held, held - 1))
        ;
    if (held > 0)
        watch_hold(false);
}

static void check_room(bool stored)
{
    static atomic_bool noted;
    if (!stored && !atomic_exchange(&noted, true))
        session_note(NOTE_NO_CONTEXT, wall_ns(),
                     "the program has so many nodes in CUDA graphs that some have no operator or "
                     "line of their own");
}

static bool read_id(CUgraphNode node, uint64_t *id)
{
    return node && cupti.cuptiGetGraphNodeId(node, id) == CUPTI_SUCCESS;
}

static void set_kernel(const CUpti_CallbackData *data)
{
    struct kernel_node given = kernel_node_read(data);
    if (!given.symbol)
        return;
    const struct kernel_name *kernel = kernel_names_node(given.symbol);
    uint64_t node;
    uint32_t graph;
    if (!read_id(given.node, &node))
        return;
    if (!given.executable)
        check_room(node_table_set_kernel(node, kernel));
    else if (cupti.cuptiGetGraphExecId &&
             cupti.cuptiGetGraphExecId(given.executable, &graph) == CUPTI_SUCCESS)
        check_room(node_table_update_kernel(graph, node, kernel, last_replay + 1));
}

void graphs_leave_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    own.is_instantiating = own.is_issuing = false;
    own.kernel = NULL;
    if (call->traits.form == FORM_INSTANTIATE) {
        children_forget();
    } else if (call->traits.form == FORM_CAPTURE_BEGIN && call->succeeded) {
        watch_hold(true);
        holds++;
    } else if (call_ends_capture(call->traits, *(const CUresult *)data->functionReturnValue)) {
        release_hold();
    } else if (call->traits.form == FORM_KERNEL_NODE && call->succeeded) {
        set_kernel(data);
    }
}

/* CUPTI does not give a node's type. But what a capture adds outside a launch, a copy or a memset
 * is an event, an allocation or a host function, which cannot be the first work of a call. */
static struct record_caller defer_beginning(struct record_caller caller)
{
    bool is_work = own.is_issuing || holds == 0 || !gate_is_open();
    caller.begins |= own.owes_beginning;
    own.owes_beginning = caller.begins && !is_work;
    return caller;
}

static struct record_caller find_caller(void)
{
    uint32_t stack = stack_capture();
    struct record_caller caller = operators_caller(stack);
    return caller.context ? defer_beginning(caller) : (struct record_caller){.context = stack};
}

/* A copy of a node is announced as new, and then as a clone. */
static void add_node(const CUpti_GraphData *data)
{
    uint64_t node;
    if (own.is_instantiating || !read_id(data->node, &node))
        return;
    struct node_origin origin = {.kernel = own.kernel};
    if (has_callers)
        origin.caller = find_caller();
    check_room(node_table_set(node, origin));
}

static void clone_node(const CUpti_GraphData *data)
{
    uint64_t node;
    uint64_t original;
    if (!read_id(data->node, &node) || !read_id(data->originalNode, &original))
        return;
    check_room(node_table_copy(node, original));
    if (own.is_instantiating)
        children_add_clone(data->node, node);
}

/* Here the "original" is the executable graph's node. Only nodes that change are announced. */
static void update_node(const CUpti_GraphData *data)
{
    uint64_t updated;
    uint64_t source;
    if (read_id(data->originalNode, &updated) && read_id(data->node, &source))
        check_room(node_table_update(updated, source, last_replay + 1));
}

static uint32_t graph_id(const CUpti_GraphData *data)
{
    uint32_t id;
    return data->graph && cupti.cuptiGetGraphId(data->graph, &id) == CUPTI_SUCCESS ? id : 0;
}

/* An executable graph has a graph of its own, whose events these are too. */
void graphs_change(CUpti_CallbackId event, const CUpti_GraphData *data)
{
    if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
        add_node(data);
    else if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
        clone_node(data);
    else if (event == GRAPH_NODE_UPDATED)
        update_node(data);
    else if (event == CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING)
        node_table_retire(graph_id(data));
    else if (event == CUPTI_CBID_RESOURCE_GRAPH_CREATED && own.is_instantiating)
        children_add_graph(graph_id(data));
    else if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING && own.is_instantiating)
        check_room(children_remove(data->node));
    else if (event == CUPTI_CBID_RESOURCE_GRAPHEXEC_CREATED && own.is_instantiating)
        check_room(children_settle());
}

void graphs_trim(void)
{
    node_table_sweep(RECORDS_DUE_NS);
}

struct node_origin graphs_write_origin_locked(uint64_t node, uint32_t correlation)
{
    struct node_origin origin = node_table_find(node, correlation);
    if (origin.caller.context)
        context_write_locked(origin.caller.context);
    return origin;
}
