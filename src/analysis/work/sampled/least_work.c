#include "analysis/work/sampled/least_work.h"

/* The time in the sample for which nothing but this launch ran. */
static double time_alone_ns(const struct table *table, const struct row *row,
                            const struct piece *own)
{
    double start_ns = fmax(own->start_ns, -row->offset_ns);
    double end_ns = fmin(own->end_ns, row->duration_ns - row->offset_ns);
    double alone_ns = end_ns - start_ns;
    ROW_EACH_PIECE (piece, table, row) {
        if (alone_ns <= 0)
            return 0;
        /* A piece with no length has lost its place, and so may have overlapped. */
        if (piece->start_ns == piece->end_ns)
            alone_ns -= piece->units * table->columns->list.at[piece->column].unit_ns;
        else if (piece != own)
            alone_ns -= fmax(fmin(piece->end_ns, end_ns) - fmax(piece->start_ns, start_ns), 0);
    }
    return alone_ns;
}

struct least_work *least_work_find(const struct table *table, double doubt_ns)
{
    struct least_work *least = xcalloc(table->columns->list.count, sizeof *least);
    ARRAY_EACH (row, table->rows) {
        ROW_EACH_PIECE (piece, table, row) {
            const struct column *column = &table->columns->list.at[piece->column];
            if (column->unit != UNIT_LAUNCH || column->calls != 1 || piece->units != 1)
                continue;
            double rest_ns = row->duration_ns - time_alone_ns(table, row, piece) + doubt_ns;
            for (enum metric metric = 0; metric < METRIC_COUNT && rest_ns < row->duration_ns;
                 metric++)
                least[piece->column].of[metric] +=
                    fmax(row->values[metric] - table->metrics->limit_per_ns[metric] * rest_ns, 0);
        }
    }
    return least;
}
