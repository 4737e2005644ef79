#include "analysis/work/sampled/model.h"

enum {
    MANY_SAMPLES = 8,
    INFLATION_MAX = 100,
    BOUND_INFLATION_MAX = 2000, /* past it, the error is no guide even to a bound */
};

/* For what no residual shows, such as a kernel's page-table walks or a neighbour's evictions. */
static const double RELATIVE_ERROR_MIN = 0.01;
static const double SHARED_RELATIVE_ERROR_MIN = 0.05;
/* A result further above what the GPU can do proves that the fit is off. */
static const double LIMIT_SLACK = 1.03;
/* Launches at the edge of the samples are counted in only roughly. */
static const double BOUND_SLACK = 1.05;

static double *count_samples(const struct table *table)
{
    size_t columns = table->columns->list.count;
    double *samples = xcalloc(columns, sizeof *samples);
    const struct row **latest = xcalloc(columns, sizeof *latest);
    ARRAY_EACH (row, table->rows) {
        ROW_EACH_PIECE (piece, table, row) {
            if (latest[piece->column] == row || piece_inside(piece, row, 0) <= 0)
                continue;
            latest[piece->column] = row;
            samples[piece->column] += 1 / row->weight;
        }
    }
    free(latest);
    return samples;
}

void model_init(struct model *model, const struct model_setting *setting, uint32_t device,
                const struct device_work *work)
{
    const struct trace_device *traced = &setting->profile->trace.devices.at[device];
    *model =
        (struct model){.device = device, .has_samples = traced->sample_count > 0, .work = work};
    metrics_init(&model->metrics, traced);
    columns_init(&model->columns, setting->profile, device, work, setting->of_item);
    table_init(&model->table, &model->metrics, &model->columns, setting->sampled_devices);
    sweep_init(&model->sweep, &model->table, device, work, setting->usual_ns);
}

void model_prepare(struct model *model)
{
    model->summary = sweep_finish(&model->sweep);
    if (model->table.rows.count == 0)
        return;
    initial_fit_init(&model->initial_fit, &model->table);
    equations_init(&model->equations, &model->table, &model->initial_fit);
    model->samples = count_samples(&model->table);
    if (!model->summary.shared && model->summary.contended_ns == 0)
        model->least = least_work_find(&model->table, BOUND_ERRORS * model->initial_fit.doubt_ns);
}

void model_solve(struct model *model, enum metric metric)
{
    if (model->samples && model->metrics.present[metric])
        solution_init(&model->solutions[metric], &model->equations, &model->table,
                      &model->initial_fit, metric);
}

void model_release(struct model *model)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        solution_release(&model->solutions[metric]);
    free(model->least);
    free(model->samples);
    equations_release(&model->equations);
    initial_fit_release(&model->initial_fit);
    sweep_release(&model->sweep);
    table_release(&model->table);
    columns_release(&model->columns);
}

static double samples_of(const struct model *model, const term_list *sum)
{
    double samples = 0;
    ARRAY_EACH (term, *sum)
        samples += model->samples ? model->samples[term->unknown] : 0;
    return samples;
}

bool model_saw_often(const struct model *model, const term_list *sum)
{
    return samples_of(model, sum) >= MANY_SAMPLES;
}

static double duration_of(const struct model *model, const term_list *sum)
{
    double duration_ns = 0;
    ARRAY_EACH (term, *sum)
        duration_ns += term->factor * model->columns.list.at[term->unknown].unit_ns;
    return duration_ns;
}

/* The variance of the sum, for samples of unit variance. */
static double find_spread(const struct matrix *inverse, const term_list *sum)
{
    double spread = 0;
    ARRAY_EACH (term, *sum) {
        const double *row = matrix_row(inverse, term->unknown);
        double cross = 0;
        for (const struct term *other = sum->at; other < term; other++)
            cross += other->factor * row[other->unknown];
        spread += term->factor * (2 * cross + term->factor * row[term->unknown]);
    }
    return fmax(spread, 0);
}

/* That variance, over what it would be if each column had its samples to itself. */
static double find_inflation(const struct initial_fit *initial_fit, const term_list *sum)
{
    double ideal = 0;
    ARRAY_EACH (term, *sum)
        ideal += term->factor * term->factor /
                 matrix_row(&initial_fit->normal, term->unknown)[term->unknown];
    return find_spread(&initial_fit->inverse, sum) / ideal;
}

/* Misfit cancels inside a sum of neighbours, but not in a mean. */
static double find_misfit(const struct solution *solution, const term_list *sum)
{
    double largest = 0;
    double total = 0;
    double launches = 0;
    ARRAY_EACH (term, *sum) {
        double misfit = solution->misfit[term->unknown];
        largest = fmax(largest, fmin(term->factor, 1) * misfit);
        total += term->factor * misfit;
        launches += term->factor;
    }
    return fmax(largest, total / fmax(launches, 1));
}

static double find_error(const struct solution *solution, const term_list *sum)
{
    double moves[MOVE_COUNT] = {0};
    ARRAY_EACH (term, *sum)
        for (int i = 0; i < MOVE_COUNT; i++)
            moves[i] += term->factor * solution->moves[term->unknown][i];
    double ordinary =
        solution->variance > 0 ? solution->variance * find_spread(&solution->inverse, sum) : 0;
    double robust = vector_dot(moves + MOVE_FIRST_BATCH, moves + MOVE_FIRST_BATCH, BATCHES);
    double clock = fmax(fabs(moves[MOVE_EARLIER]), fabs(moves[MOVE_LATER]));
    double misfit = find_misfit(solution, sum);
    return sqrt(fmax(ordinary, robust) + clock * clock + misfit * misfit +
                moves[MOVE_EVEN] * moves[MOVE_EVEN] + moves[MOVE_PRIOR] * moves[MOVE_PRIOR]);
}

/* Near a roof, the bounds can say more than a fit of few samples does. The truth is then within two
 * errors of the value. */
static void narrow_by_bounds(struct estimate *estimate, const struct model *model,
                             enum metric metric, const term_list *sum)
{
    if (!model->least || sum->count != 1 || sum->at->factor != 1)
        return;
    double least = model->least[sum->at->unknown].of[metric] -
                   BOUND_ERRORS * model->summary.doubt_per_ns[metric] * duration_of(model, sum);
    if (least <= 0 || least > estimate->most)
        return;
    double value = fmin(fmax(estimate->value, least), estimate->most);
    double error =
        hypot(fmax(value - least, estimate->most - value) / 2, RELATIVE_ERROR_MIN * value);
    if (error < estimate->error || !estimate->separable)
        *estimate = (struct estimate){value, error, estimate->most, true, true};
}

static struct estimate estimate_metric(const struct model *model, enum metric metric,
                                       const term_list *sum, double inflation)
{
    const struct solution *solution = &model->solutions[metric];
    struct estimate estimate = {.known = true};
    double limit_per_ns = model->metrics.limit_per_ns[metric];
    double duration_ns = duration_of(model, sum);
    ARRAY_EACH (term, *sum) {
        double unit_ns = model->columns.list.at[term->unknown].unit_ns;
        estimate.value += term->factor * solution->work[term->unknown];
        double most = BOUND_SLACK * solution->most[term->unknown] +
                      BOUND_ERRORS * solution->misfit[term->unknown];
        estimate.most += term->factor * fmin(most, limit_per_ns * unit_ns);
    }
    if (estimate.most == 0) /* the counter never moved in its samples */
        return (struct estimate){.known = true, .separable = true};

    double least = model->summary.shared ? SHARED_RELATIVE_ERROR_MIN : RELATIVE_ERROR_MIN;
    estimate.error = hypot(find_error(solution, sum), least * estimate.value);
    estimate.error = hypot(estimate.error, model->summary.doubt_per_ns[metric] * duration_ns);
    /* A few samples can fit exactly, and so hide their noise. */
    if (!model_saw_often(model, sum))
        estimate.error =
            hypot(estimate.error, USUAL_RESIDUAL_NS * model->metrics.peak_per_ns[metric]);

    estimate.separable =
        inflation <= INFLATION_MAX && estimate.value <= LIMIT_SLACK * limit_per_ns * duration_ns;
    if (inflation <= BOUND_INFLATION_MAX)
        estimate.most = fmin(estimate.most, estimate.value + BOUND_ERRORS * estimate.error);
    narrow_by_bounds(&estimate, model, metric, sum);
    return estimate;
}

void model_estimate(const struct model *model, const term_list *sum,
                    struct estimate estimates[METRIC_COUNT])
{
    bool seen = model_saw_often(model, sum) ||
                (samples_of(model, sum) > 0 && duration_of(model, sum) >= CLOCK_MARGIN_NS);
    double inflation = seen ? find_inflation(&model->initial_fit, sum) : NAN;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        estimates[metric] = (struct estimate){0};
        if (seen && model->metrics.present[metric])
            estimates[metric] = estimate_metric(model, metric, sum, inflation);
    }
}

double model_unexplained_share(const struct model *model)
{
    const struct sample_summary *summary = &model->summary;
    if (!model->metrics.present[METRIC_DRAM])
        return NAN;
    double bytes = summary->stray_dram_bytes;
    /* A neighbour's traffic also hides inside the launches that it preempts. */
    if (summary->shared && model->samples) {
        double explained = 0;
        for (size_t i = 0; i < model->columns.list.count; i++)
            explained += model->solutions[METRIC_DRAM].work[i] * model->columns.list.at[i].units;
        bytes = fmax(bytes, summary->dram_bytes - explained);
    }
    return summary->dram_bytes > 0 ? bytes / summary->dram_bytes : 0;
}

void estimates_add(struct estimate sums[METRIC_COUNT], const struct estimate more[METRIC_COUNT])
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        sums[metric].value += more[metric].value;
        sums[metric].error += more[metric].error;
        sums[metric].most += more[metric].most;
        sums[metric].known &= more[metric].known;
        sums[metric].separable &= more[metric].separable;
    }
}
