/* The samples that are fitted, each with the work that ran in or near it. The table has a budget:
 * a long run is thinned out, and sites that are seldom launched keep all their samples. */
#ifndef CUROOF_ANALYSIS_WORK_SAMPLED_TABLE_H
#define CUROOF_ANALYSIS_WORK_SAMPLED_TABLE_H

#include "analysis/work/sampled/columns.h"
#include "analysis/work/sampled/metrics.h"
#include "analysis/work/sampled/window.h"

/* One launch or copy. Those that are inside the sample at any offset are summed by column, and
 * stand at its middle with no length. Times count from the start of the sample. */
struct piece {
    double start_ns;
    double end_ns;
    double units;
    uint32_t column;
};

struct row {
    double values[METRIC_COUNT];
    int64_t start_ns;
    double duration_ns;
    double offset_ns; /* added to the times of its pieces */
    double weight;    /* below 1 for merged samples */
    double priority;  /* the lowest are kept */
    uint32_t first_piece;
    uint32_t piece_count;
    bool suspect;  /* a process outside the job may have had a turn in it */
    bool is_rough; /* a parent is taken to end in or near it, but that is only an estimate */
};

/* Whether the GPU was shared is known only at the end, so the table is filled for both cases. */
enum selection {
    SELECT_ALL,
    SELECT_UNSUSPECTED,
    SELECTION_COUNT
};

struct table {
    const struct metrics *metrics;
    const struct columns *columns;
    ARRAY(struct row) rows; /* by time */
    ARRAY(struct piece) pieces;
    double budget; /* for each selection */
    double costs[SELECTION_COUNT];
    double cutoffs[SELECTION_COUNT]; /* of priority */
};

/* `tables` is how many share the budget. */
void table_init(struct table *table, const struct metrics *metrics, const struct columns *columns,
                size_t tables);
void table_release(struct table *table);

/* Offers a sample with the work near it. */
void table_add(struct table *table, const struct record_sample *sample,
               const double values[METRIC_COUNT], struct nearby nearby);
/* Keeps only the rows of one selection. */
void table_select(struct table *table, enum selection selection);

#define ROW_EACH_PIECE(piece, table, row) \
    for (const struct piece *piece = (table)->pieces.at + (row)->first_piece, \
                            *piece##_end = piece + (row)->piece_count; \
         piece < piece##_end; piece++)

/* How much of the piece, from 0 to 1, is done at a time. */
static inline double piece_progress(const struct piece *piece, double time_ns)
{
    if (time_ns <= piece->start_ns)
        return 0;
    if (time_ns >= piece->end_ns)
        return 1;
    return (time_ns - piece->start_ns) / (piece->end_ns - piece->start_ns);
}

/* The units of the piece that fall inside the sample, with its offset moved by `shift_ns`. */
static inline double piece_inside(const struct piece *piece, const struct row *row, double shift_ns)
{
    double start_ns = -(row->offset_ns + shift_ns);
    return piece->units *
           (piece_progress(piece, start_ns + row->duration_ns) - piece_progress(piece, start_ns));
}

#endif
