/* Passes batches through the steps that a trace needs, and holds them while a step looks ahead. */
#include "trace/settle/settle.h"

#include "trace/settle/step.h"

enum {
    STEPS_MAX = 5
};

struct held_batch {
    struct event_batch batch;
    int64_t reach_ns;
    size_t size; /* in events, as it was read */
};

/* It holds the batches of the window from index `given` up to `taken`. */
struct running_step {
    const struct step *step;
    void *state;
    size_t given;
    size_t taken;
    size_t held_events;
    int64_t undecided_ns;
};

struct settle {
    batch_reader *read;
    void *source;
    struct running_step steps[STEPS_MAX];
    size_t step_count;
    ARRAY(struct held_batch) window; /* oldest first */
    ARRAY(struct event_batch) spare;
    int64_t reach_ns;
};

static bool has_samples(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (device->sample_count)
            return true;
    return false;
}

bool settle_has_parents(const struct trace *trace)
{
    ARRAY_EACH (shape, trace->shapes)
        if (shape->launches_kernels)
            return true;
    ARRAY_EACH (graph, trace->graphs)
        if (graph->may_launch)
            return true;
    return false;
}

struct settle *settle_open(const struct trace *trace, bool is_brief, batch_reader *read,
                           void *source)
{
    bool sampled = !is_brief && has_samples(trace);
    bool parents = settle_has_parents(trace);
    const struct {
        const struct step *step;
        bool needed;
    } order[STEPS_MAX] = {
        {&early_starts_step, true},
        {&untraced_children_step, sampled && parents},
        {&device_launches_step, parents},
        {&untraced_step, sampled},
        {&replays_step, trace->graphs.count > 0},
    };
    struct settle *settle = xcalloc(1, sizeof *settle);
    settle->read = read;
    settle->source = source;
    for (size_t i = 0; i < STEPS_MAX; i++)
        if (order[i].needed)
            settle->steps[settle->step_count++] =
                (struct running_step){order[i].step, .state = order[i].step->open(trace)};
    return settle;
}

/* The beginning of a range, or a mark, may have come before its time. */
static int64_t find_reach(const struct event_batch *batch, int64_t earlier_reach_ns)
{
    for (size_t i = batch->events.count; i-- > 0;) {
        const struct event *event = &batch->events.at[i];
        if (event->kind != EVENT_RANGE_BEGIN && event->kind != EVENT_MARK)
            return event->time_ns;
    }
    return earlier_reach_ns;
}

static void read_batch(struct settle *settle)
{
    struct held_batch *held = ARRAY_PUSH(settle->window);
    if (settle->spare.count)
        held->batch = settle->spare.at[--settle->spare.count];
    bool more = settle->read(settle->source, &held->batch);
    settle->reach_ns = more ? find_reach(&held->batch, settle->reach_ns) : END_OF_TIME;
    held->reach_ns = settle->reach_ns;
    held->size = held->batch.events.count;
}

static bool lets_go(const struct running_step *running, const struct held_batch *held)
{
    return running->undecided_ns == END_OF_TIME || held->reach_ns < running->undecided_ns ||
           running->held_events > SETTLE_LOOK_AHEAD_EVENTS;
}

static void run_step(struct running_step *running, struct held_batch *window, size_t offered)
{
    for (; running->taken < offered; running->taken++) {
        struct held_batch *held = &window[running->taken];
        running->undecided_ns = running->step->take(running->state, &held->batch, held->reach_ns);
        running->held_events += held->size;
    }
    for (; running->given < offered && lets_go(running, &window[running->given]);
         running->given++) {
        struct held_batch *held = &window[running->given];
        if (running->step->give)
            running->step->give(running->state, &held->batch, held->reach_ns);
        running->held_events -= held->size;
    }
}

/* Reads on until the oldest batch has passed every step. False if there is none left. */
static bool settle_oldest(struct settle *settle)
{
    while (settle->steps[settle->step_count - 1].given == 0) {
        if (settle->reach_ns == END_OF_TIME)
            return false;
        read_batch(settle);
        size_t offered = settle->window.count;
        for (size_t i = 0; i < settle->step_count; i++) {
            run_step(&settle->steps[i], settle->window.at, offered);
            offered = settle->steps[i].given;
        }
    }
    return true;
}

static void swap_for_oldest(struct settle *settle, struct event_batch *batch)
{
    *ARRAY_PUSH(settle->spare) = *batch;
    *batch = settle->window.at[0].batch;
    ARRAY_DROP_FIRST(settle->window, 1);
    for (size_t i = 0; i < settle->step_count; i++) {
        settle->steps[i].given--;
        settle->steps[i].taken--;
    }
}

bool settle_next(struct settle *settle, struct event_batch *batch)
{
    event_batch_clear(batch);
    while (batch->events.count == 0 && settle_oldest(settle))
        swap_for_oldest(settle, batch);
    return batch->events.count > 0;
}

void settle_close(struct settle *settle)
{
    for (size_t i = 0; i < settle->step_count; i++)
        settle->steps[i].step->close(settle->steps[i].state);
    ARRAY_EACH (held, settle->window)
        event_batch_release(&held->batch);
    ARRAY_EACH (batch, settle->spare)
        event_batch_release(batch);
    ARRAY_RELEASE(settle->window);
    ARRAY_RELEASE(settle->spare);
    free(settle);
}
