/* One device's fit, and the guarded estimates that follow from it. */
#ifndef CUROOF_ANALYSIS_WORK_SAMPLED_MODEL_H
#define CUROOF_ANALYSIS_WORK_SAMPLED_MODEL_H

#include "analysis/work/sampled/least_work.h"
#include "analysis/work/sampled/solution.h"
#include "analysis/work/sampled/sweep.h"

enum {
    BOUND_ERRORS = 3, /* how far an upper bound lies above its estimate */
};

/* It points into itself, and must not be moved. */
struct model {
    uint32_t device;
    bool has_samples;
    const struct device_work *work;
    struct metrics metrics;
    struct columns columns;
    struct table table;
    struct sweep sweep; /* it takes the second pass, if the device has samples */
    /* From model_prepare. */
    struct sample_summary summary;
    struct initial_fit initial_fit;
    struct equations equations;
    double *samples; /* by column: how many it was fitted on. NULL if no sample was of use */
    struct least_work *least; /* by column; NULL if other work may hide in the launches */
    struct solution solutions[METRIC_COUNT]; /* from model_solve */
};

struct estimate {
    double value;
    double error;
    double most; /* an upper bound */
    bool known;
    bool separable; /* from the work that is not in the sum */
};

/* What the models of all devices have in common. */
struct model_setting {
    const struct profile *profile;
    struct item_column *of_item;
    double *usual_ns; /* from find_usual_durations */
    size_t sampled_devices;
};

void model_init(struct model *model, const struct model_setting *setting, uint32_t device,
                const struct device_work *work);
/* After the pass. Models may be prepared side by side, and then all their metrics solved so. */
void model_prepare(struct model *model);
void model_solve(struct model *model, enum metric metric);
void model_release(struct model *model);

/* Whether a sum of columns was seen in so many samples that even a brief launch shows. */
bool model_saw_often(const struct model *model, const term_list *sum);
void model_estimate(const struct model *model, const term_list *sum,
                    struct estimate estimates[METRIC_COUNT]);
/* Of the sampled DRAM traffic; NaN if not known. */
double model_unexplained_share(const struct model *model);

/* Adds the estimates of work on another device. */
void estimates_add(struct estimate sums[METRIC_COUNT], const struct estimate more[METRIC_COUNT]);

#endif
