/* Notes who captures or adds each node of a CUDA graph, and follows the node into its copies. A
 * replay makes no call for its nodes, so their records get that caller. */
#ifndef CUROOF_INJECT_GRAPHS_GRAPHS_H
#define CUROOF_INJECT_GRAPHS_GRAPHS_H

#include "inject/core/driver_calls.h"
#include "inject/graphs/node_table.h"

extern bool graphs_on;

int graphs_start(struct error *error);
void graphs_enter_call(struct driver_call *call, const CUpti_CallbackData *data);
void graphs_leave_call(struct driver_call *call, const CUpti_CallbackData *data);
void graphs_change(CUpti_CallbackId event, const CUpti_GraphData *data);
void graphs_poll(void);
void graphs_trim(void);

/* The origin of a node in the replay `correlation`, whose context it adds to the locked session. */
struct node_origin graphs_write_origin_locked(uint64_t node, uint32_t correlation);

#endif
