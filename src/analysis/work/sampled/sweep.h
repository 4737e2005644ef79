/* Takes one device's operations and samples in order of time. It holds each sample back until the
 * work near it has come, offers it to the table, and sums up what no traced work explains. */
#ifndef CUROOF_ANALYSIS_WORK_SAMPLED_SWEEP_H
#define CUROOF_ANALYSIS_WORK_SAMPLED_SWEEP_H

#include "analysis/work/sampled/exclusions.h"
#include "analysis/work/sampled/table.h"

struct sample_summary {
    /* Of the samples between the device's first work and its last. */
    double dram_bytes;
    double stray_dram_bytes; /* with nothing traced running, and above the background */
    double own_ns;           /* time at the peak rate, in samples with traced work */
    double foreign_ns;       /* likewise, in those without */
    double contended_ns;
    double doubt_per_ns[METRIC_COUNT]; /* in the background, which is taken off the table's rows */
    uint32_t neighbours; /* the most processes outside the job that had a context meanwhile */
    bool shared;         /* then the table has only samples that no neighbour could be in */
};

/* The time before the first work or after the last, in which a neighbour shows alone. */
struct flank {
    struct span span;
    double sampled_ns;
    double active_ns;
};

struct sweep {
    struct window window;
    const double *usual_ns; /* from find_usual_durations */
    bool has_several_processes;
    double kernel_ns;
    double preempted_ns; /* in launches that took a whole time slice longer than their like */
    struct exclusions exclusions;

    ARRAY(struct record_sample) held;
    size_t first_held;
    int64_t sampled_until_ns;

    struct table *table;
    struct span span; /* of the work */
    struct flank before;
    struct flank after;
    double quiet_ns;
    double quiet_sums[METRIC_COUNT];
    double least_per_ns[METRIC_COUNT];
    struct sample_summary summary;
};

void sweep_init(struct sweep *sweep, struct table *table, uint32_t device,
                const struct device_work *work, const double *usual_ns);
void sweep_add_sample(struct sweep *sweep, const struct record_sample *sample);
/* Leaves the table with the rows to fit. */
struct sample_summary sweep_finish(struct sweep *sweep);
void sweep_release(struct sweep *sweep);

/* For sweep_add_op. */
void sweep_make_room(struct sweep *sweep, int64_t now_ns);

static inline void sweep_add_op(struct sweep *sweep, const struct gpu_op *op, uint32_t column,
                                double units)
{
    struct window *window = &sweep->window;
    if (window->count == window->capacity)
        sweep_make_room(sweep, op->start_ns);
    bool is_stretched = false;
    if (op->kind == OP_KERNEL) {
        double duration_ns = (double)op->duration_ns;
        double stretch_ns = duration_ns - sweep->usual_ns[op->shape];
        is_stretched = stretch_ns > STRETCH_MIN_NS;
        sweep->kernel_ns += duration_ns;
        if (stretch_ns > TIME_SLICE_NS && stretch_ns > sweep->usual_ns[op->shape])
            sweep->preempted_ns += duration_ns;
    }
    window->ops[window->count++] = (struct window_op){
        .span = {op->start_ns, op_end_ns(op)},
        .units = units,
        .column = column,
        .computes = op_computes(op),
        .has_rough_end = op->flags & OP_ROUGH_END,
        .may_be_preempted = is_stretched || op->duration_ns > TIME_SLICE_NS,
    };
    if (sweep->has_several_processes && op_computes(op))
        exclusions_add_launch(&sweep->exclusions, op);
}

#endif
