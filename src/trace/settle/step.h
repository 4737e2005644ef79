/* One rule of settle.c. Batches pass through the steps in turn, and are changed in place.
 *
 * With each batch comes the time that it reaches: no later batch has an event before that. The last
 * batch is empty, and reaches END_OF_TIME. */
#ifndef CUROOF_TRACE_SETTLE_STEP_H
#define CUROOF_TRACE_SETTLE_STEP_H

#include "trace/batch.h"

#define END_OF_TIME INT64_MAX

struct step {
    void *(*open)(const struct trace *trace);
    /* Returns the earliest time at which it may still change or add an event, or END_OF_TIME. The
     * batches that reach it are held back, and their events do not move. */
    int64_t (*take)(void *state, struct event_batch *batch, int64_t reach_ns);
    /* The oldest batch leaves, which may be sooner than the step asked for. NULL for a step that
     * holds nothing back. */
    void (*give)(void *state, struct event_batch *batch, int64_t reach_ns);
    void (*close)(void *state);
};

extern const struct step early_starts_step;
extern const struct step untraced_step;
/* The same, but on less evidence, for the step below. */
extern const struct step untraced_children_step;
/* It uses up the EVENT_UNTRACED before it, which its longer kernels make out of date. */
extern const struct step device_launches_step;
extern const struct step replays_step;

#endif
