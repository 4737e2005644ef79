/* Makes a kernel that launches kernels last for as long as something was seen to wait for it. */
#include "trace/settle/delays.h"
#include "trace/settle/step.h"

enum {
    /* Within so many samples of its parent's end, a child's work shows. */
    REACH_SAMPLES = 2,
};

struct device_launches {
    struct delays delays;
    /* As the streams: the last operation, in its batch, while it may have children. */
    struct gpu_op **parents;
    int64_t seen_ns; /* what the last batch that was taken reaches */
    int64_t added_ns;
};

static void extend(struct device_launches *launches, struct gpu_op *parent, int64_t end_ns)
{
    int64_t last_ns = launches->delays.trace->processes.at[parent->process].end_ns;
    int64_t added_ns = (end_ns < last_ns ? end_ns : last_ns) - op_end_ns(parent);
    if (added_ns <= 0 || added_ns > DURATION_SUM_MAX_NS - launches->added_ns)
        return;
    parent->duration_ns += added_ns;
    launches->added_ns += added_ns;
}

static void follow_delay(void *context, uint32_t stream, int64_t end_ns)
{
    struct device_launches *launches = context;
    extend(launches, launches->parents[stream], end_ns - HANDOVER_NS);
    launches->parents[stream] = NULL;
}

/* Where nothing waited, the children are the work that the samples show right after the parent. */
static void follow_samples(struct device_launches *launches, struct gpu_op *parent,
                           int64_t limit_ns)
{
    parent->flags |= OP_ROUGH_END;
    launches->parents[parent->stream] = NULL;
    launches->delays.last_ops[parent->stream].may_have_children = false;
    const struct trace_device *device = &launches->delays.trace->devices.at[parent->device];
    const span_list *untraced = &launches->delays.untraced[parent->device];
    size_t next = first_span_after(untraced, op_end_ns(parent));
    if (next == untraced->count)
        return;
    struct span busy = untraced->at[next];
    if ((busy.start_ns - op_end_ns(parent)) / REACH_SAMPLES <= device->sampler.interval_ns &&
        busy.start_ns < limit_ns && !device_has_neighbours(device, busy.start_ns))
        extend(launches, parent, busy.end_ns < limit_ns ? busy.end_ns : limit_ns);
}

static void *open_device_launches(const struct trace *trace)
{
    struct device_launches *launches = xcalloc(1, sizeof *launches);
    delays_init(&launches->delays, trace, follow_delay, launches);
    launches->parents = xcalloc(trace->streams.count, sizeof *launches->parents);
    return launches;
}

static bool is_parent(const struct trace *trace, const struct gpu_op *op)
{
    return (op->flags & OP_MAY_LAUNCH) || (op->kind == OP_KERNEL && !(op->flags & OP_COUNTED) &&
                                           trace->shapes.at[op->shape].launches_kernels);
}

static void take_op(struct device_launches *launches, struct gpu_op *op)
{
    struct gpu_op **parent = &launches->parents[op->stream];
    delays_end_waits(&launches->delays, op->start_ns);
    if (*parent)
        delays_check_op(&launches->delays, op);
    if (*parent)
        follow_samples(launches, *parent, op->start_ns - HANDOVER_NS);
    *parent = is_parent(launches->delays.trace, op) ? op : NULL;
    delays_set_last(&launches->delays, op, *parent != NULL);
    op->flags &= ~OP_MAY_LAUNCH;
}

static int64_t earliest_parent_ns(const struct device_launches *launches)
{
    int64_t earliest_ns = END_OF_TIME;
    for (size_t i = 0; i < launches->delays.trace->streams.count; i++)
        if (launches->parents[i] && launches->parents[i]->start_ns < earliest_ns)
            earliest_ns = launches->parents[i]->start_ns;
    return earliest_ns;
}

static int64_t take_batch(void *state, struct event_batch *batch, int64_t reach_ns)
{
    struct device_launches *launches = state;
    size_t count = 0;
    ARRAY_EACH (event, batch->events) {
        struct event *kept = &batch->events.at[count];
        if (kept != event)
            *kept = *event;
        if (kept->kind == EVENT_OP)
            take_op(launches, &kept->op);
        else
            delays_take_other(&launches->delays, kept);
        count += kept->kind != EVENT_UNTRACED;
    }
    batch->events.count = count;
    delays_end_waits(&launches->delays, reach_ns);
    launches->seen_ns = reach_ns;
    return reach_ns == END_OF_TIME ? END_OF_TIME : earliest_parent_ns(launches);
}

static void give_batch(void *state, struct event_batch *batch, int64_t reach_ns)
{
    (void)reach_ns;
    struct device_launches *launches = state;
    ARRAY_EACH (event, batch->events)
        if (event->kind == EVENT_OP && launches->parents[event->op.stream] == &event->op)
            follow_samples(launches, &event->op, launches->seen_ns - HANDOVER_NS);
}

static void close_device_launches(void *state)
{
    struct device_launches *launches = state;
    delays_release(&launches->delays);
    free(launches->parents);
    free(launches);
}

const struct step device_launches_step = {open_device_launches, take_batch, give_batch,
                                          close_device_launches};
