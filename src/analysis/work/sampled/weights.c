#include "analysis/work/sampled/weights.h"

enum {
    REACH_NS = 2500, /* how far past its ends a launch may still be cut */
};

/* The noise that every sample has, as a share of that of a cut through a busy kernel. */
static const double NOISE_FLOOR = 0.25;
/* And of a sample with a rough end, which may be off by tens of microseconds. */
static const double ROUGH_NOISE = 10;
static const double DEVIATION_MIN_NS = 1; /* at the peak rate */

/* The rate of the work that runs at a time, as a share of the peak. */
static double rate_at(const struct table *table, const struct initial_fit *initial_fit,
                      enum metric metric, const struct row *row, double time_ns)
{
    double rate = 0;
    ROW_EACH_PIECE (piece, table, row) {
        if (piece->start_ns - REACH_NS > time_ns || piece->end_ns + REACH_NS < time_ns)
            continue;
        double work = piece->units * fmax(initial_fit->work[metric][piece->column], 0);
        rate += work / (piece->end_ns - piece->start_ns + REACH_NS);
    }
    return fmin(rate / table->metrics->peak_per_ns[metric], 1);
}

double weights_find(double *weights, const struct table *table,
                    const struct initial_fit *initial_fit, enum metric metric)
{
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = &table->rows.at[i];
        double first = rate_at(table, initial_fit, metric, row, -row->offset_ns);
        double last = rate_at(table, initial_fit, metric, row, row->duration_ns - row->offset_ns);
        weights[i] = first * first + last * last;
        sum += first + last;
        squares += weights[i];
    }
    double busy_rate = squares > 0 ? squares / sum : 1;
    double floor = NOISE_FLOOR * NOISE_FLOOR * busy_rate * busy_rate;
    double variance = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = &table->rows.at[i];
        double rough = row->is_rough ? ROUGH_NOISE * busy_rate : 0;
        weights[i] = row->weight * floor / (floor + weights[i] + rough * rough);
        double residual =
            row->values[metric] - initial_fit_predict(initial_fit, table, row, metric);
        variance += weights[i] * residual * residual / (double)table->rows.count;
    }
    double least = DEVIATION_MIN_NS * table->metrics->peak_per_ns[metric];
    return fmax(variance, least * least);
}
