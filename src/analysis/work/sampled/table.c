#include "analysis/work/sampled/table.h"

#include "analysis/work/sampled/exclusions.h"

enum {
    /* A launch's timestamps include about this much at each end in which it does no work. */
    DEAD_TIME_NS = 1200,
    /* Costs are in multiply-adds of one pass over the table. */
    BUDGET = 48000000,
    ROW_COST = 1000,
    PIECE_COST = 40,
    PIECES_MAX = 4096, /* in one sample, after summing */
    PRIORITY_BITS = 53,
};

/* A table gets at least this share of the budget, until all together have so many budgets. */
static const double SHARE_MIN = 1.0 / 16;
static const double BUDGETS_MAX = 8;
static const double THINNING = 0.75;

void table_init(struct table *table, const struct metrics *metrics, const struct columns *columns,
                size_t tables)
{
    double even_share = 1 / (double)tables;
    double share = fmin(fmax(even_share, SHARE_MIN), BUDGETS_MAX * even_share);
    *table =
        (struct table){metrics, columns, .budget = BUDGET * share, .cutoffs = {INFINITY, INFINITY}};
}

void table_release(struct table *table)
{
    ARRAY_RELEASE(table->rows);
    ARRAY_RELEASE(table->pieces);
}

static double row_cost(const struct table *table, const struct row *row)
{
    double entries = fmin(row->piece_count, (double)table->columns->list.count);
    return ROW_COST + (double)PIECE_COST * row->piece_count + entries * entries;
}

static bool is_selected(const struct table *table, const struct row *row, enum selection selection)
{
    return row->priority < table->cutoffs[selection] && (selection == SELECT_ALL || !row->suspect);
}

static bool is_wanted(const struct table *table, const struct row *row)
{
    return is_selected(table, row, SELECT_ALL) || is_selected(table, row, SELECT_UNSUSPECTED);
}

static void add_cost(struct table *table, const struct row *row)
{
    for (enum selection selection = 0; selection < SELECTION_COUNT; selection++)
        if (is_selected(table, row, selection))
            table->costs[selection] += row_cost(table, row);
}

static void drop_unwanted(struct table *table)
{
    memset(table->costs, 0, sizeof table->costs);
    size_t rows = 0;
    size_t pieces = 0;
    ARRAY_EACH (row, table->rows) {
        if (!is_wanted(table, row))
            continue;
        memmove(table->pieces.at + pieces, table->pieces.at + row->first_piece,
                row->piece_count * sizeof(struct piece));
        row->first_piece = pieces;
        pieces += row->piece_count;
        add_cost(table, row);
        table->rows.at[rows++] = *row;
    }
    table->rows.count = rows;
    table->pieces.count = pieces;
}

static void thin_out(struct table *table, enum selection selection)
{
    double highest = 0;
    ARRAY_EACH (row, table->rows)
        if (is_selected(table, row, selection) && row->priority > highest)
            highest = row->priority;
    table->cutoffs[selection] = highest * THINNING;
    drop_unwanted(table);
}

void table_select(struct table *table, enum selection selection)
{
    table->cutoffs[selection == SELECT_ALL ? SELECT_UNSUSPECTED : SELECT_ALL] = 0;
    drop_unwanted(table);
}

/* A draw between 0 and the number of samples that its rarest column has. One cutoff then leaves
 * every column about as many samples. Infinite if the sample has no column. */
static double find_priority(const struct table *table, const struct record_sample *sample,
                            struct nearby nearby)
{
    double per_ns = (1.0 + sample->merged) / (double)sample->duration_ns;
    double rarest = INFINITY;
    ARRAY_EACH (op, nearby) {
        if (op->column == NO_INDEX)
            continue;
        const struct column *column = &table->columns->list.at[op->column];
        double samples = column->calls + column->total_ns * per_ns;
        rarest = samples < rarest ? samples : rarest;
    }
    uint64_t hash = hash_mix(hash_mix(0, (uint64_t)sample->start_ns), 0);
    return rarest * ((double)(hash >> (64 - PRIORITY_BITS)) + 1) /
           (double)(UINT64_C(1) << PRIORITY_BITS);
}

static struct piece make_piece(const struct row *row, struct span span)
{
    double start_ns = (double)(span.start_ns - row->start_ns);
    double duration_ns = (double)(span.end_ns - span.start_ns);
    double dead_ns = duration_ns < 4 * DEAD_TIME_NS ? duration_ns / 4 : DEAD_TIME_NS;
    struct piece piece = {.start_ns = start_ns + dead_ns,
                          .end_ns = start_ns + duration_ns - dead_ns};
    if (piece.start_ns > CLOCK_MARGIN_NS && piece.end_ns < row->duration_ns - CLOCK_MARGIN_NS)
        piece.start_ns = piece.end_ns = row->duration_ns / 2;
    return piece;
}

static void add_piece(struct table *table, const struct row *row, const struct piece *piece)
{
    if (piece->start_ns == piece->end_ns) {
        for (size_t i = table->pieces.count; i-- > row->first_piece;) {
            struct piece *other = &table->pieces.at[i];
            if (other->column == piece->column && other->start_ns == piece->start_ns &&
                other->end_ns == piece->end_ns) {
                other->units += piece->units;
                return;
            }
        }
    }
    *ARRAY_PUSH(table->pieces) = *piece;
}

/* Fails if the sample holds more than any real one does. */
static bool add_pieces(struct table *table, struct row *row, struct nearby nearby)
{
    ARRAY_EACH (op, nearby) {
        if (op->column == NO_INDEX)
            continue;
        struct piece piece = make_piece(row, op->span);
        struct blend blend = columns_blend(table->columns, op->column, op->units,
                                           (double)(op->span.end_ns - op->span.start_ns));
        ARRAY_EACH (term, blend) {
            piece.column = term->unknown;
            piece.units = term->factor;
            add_piece(table, row, &piece);
        }
        row->piece_count = table->pieces.count - row->first_piece;
        if (row->piece_count > PIECES_MAX) {
            table->pieces.count = row->first_piece;
            return false;
        }
    }
    return true;
}

static bool holds_rough_end(struct span sample, struct nearby nearby)
{
    ARRAY_EACH (op, nearby)
        if (op->has_rough_end && op->span.end_ns > sample.start_ns - CLOCK_MARGIN_NS &&
            op->span.end_ns < sample.end_ns + CLOCK_MARGIN_NS)
            return true;
    return false;
}

void table_add(struct table *table, const struct record_sample *sample,
               const double values[METRIC_COUNT], struct nearby nearby)
{
    double priority = find_priority(table, sample, nearby);
    if (priority >= table->cutoffs[SELECT_ALL] && priority >= table->cutoffs[SELECT_UNSUSPECTED])
        return;
    struct row row = {
        .start_ns = sample->start_ns,
        .duration_ns = (double)sample->duration_ns,
        .weight = 1 / (1.0 + sample->merged),
        .priority = priority,
        .first_piece = table->pieces.count,
        .suspect = sample_is_suspect(sample_span(sample), nearby),
        .is_rough = holds_rough_end(sample_span(sample), nearby),
    };
    if (!is_wanted(table, &row) || !add_pieces(table, &row, nearby))
        return;
    memcpy(row.values, values, sizeof row.values);
    *ARRAY_PUSH(table->rows) = row;
    add_cost(table, &row);
    for (enum selection selection = 0; selection < SELECTION_COUNT; selection++)
        while (table->costs[selection] > table->budget)
            thin_out(table, selection);
}
