/* A lower bound on the work of a site that was launched once. The rest of a sample can have done no
 * more than the GPU's limit allows, so what the sample holds beyond that is the launch's own. */
#ifndef CUROOF_ANALYSIS_WORK_SAMPLED_LEAST_WORK_H
#define CUROOF_ANALYSIS_WORK_SAMPLED_LEAST_WORK_H

#include "analysis/work/sampled/table.h"

/* 0 where nothing is known. */
struct least_work {
    double of[METRIC_COUNT];
};

/* By column; free it. The clocks may be `doubt_ns` apart. */
struct least_work *least_work_find(const struct table *table, double doubt_ns);

#endif
