/* One device's recent operations. Samples move through them in order of time, and those that no
 * later sample can be near are dropped. */
#ifndef CUROOF_ANALYSIS_WORK_SAMPLED_WINDOW_H
#define CUROOF_ANALYSIS_WORK_SAMPLED_WINDOW_H

#include "trace/trace.h"

enum {
    /* How far the two clocks may be apart. Work that is this near a sample is kept with it. */
    CLOCK_MARGIN_NS = 64000,
};

struct window_op {
    struct span span;
    double units;
    uint32_t column; /* or NO_INDEX */
    bool computes;
    bool has_rough_end;
    bool may_be_preempted; /* were the GPU shared */
};

/* A zeroed window is empty. */
struct window {
    struct window_op *ops; /* by start */
    size_t first;          /* those before it were dropped */
    size_t next;           /* those from it on have been near no sample yet */
    size_t count;
    size_t capacity;
};

/* It lasts until the window changes. */
struct nearby {
    const struct window_op *at;
    size_t count;
};

static inline struct span sample_span(const struct record_sample *sample)
{
    return (struct span){sample->start_ns, sample->start_ns + sample->duration_ns};
}

/* The operations near the span. Spans must come in order of start. */
struct nearby window_move_to(struct window *window, struct span span);
/* Makes room for more at `count`. */
void window_make_room(struct window *window);
void window_release(struct window *window);

#endif
