#include "analysis/fit/stretches.h"

/* What a stretch's work adds to the unknowns: to its column, and to the bend at each end. */
struct stretch {
    struct term terms[3];
    size_t count;
};

/* A bend of one column, or an end of its launch. */
struct knot {
    double position;
    uint32_t unknown; /* NO_INDEX at an end */
};

/* In order of position. Returns how many there are. */
static size_t find_knots(struct knot knots[BEND_COUNT + 2], const struct design *design,
                         const struct table *table, size_t column)
{
    static const enum bend in_order[BEND_COUNT] = {BEND_HEAD, BEND_MIDDLE, BEND_TAIL};
    double duration_ns = column_ns_per_unit(&table->columns->list.at[column]);
    size_t count = 0;
    knots[count++] = (struct knot){0, NO_INDEX};
    for (size_t i = 0; i < BEND_COUNT; i++) {
        enum bend bend = in_order[i];
        size_t unknown = design->first_bend[bend] + column;
        if (unknown < design->first_bend[bend + 1])
            knots[count++] = (struct knot){bend_position(bend, duration_ns), (uint32_t)unknown};
    }
    knots[count++] = (struct knot){1, NO_INDEX};
    return count;
}

/* The lead at a bend is the fall in the rate there, times position x (1 - position). */
static void add_bend(struct stretch *stretch, struct knot knot, double fall)
{
    if (knot.unknown != NO_INDEX)
        stretch->terms[stretch->count++] =
            (struct term){knot.unknown, fall * knot.position * (1 - knot.position)};
}

/* There are as many as unknowns. */
static struct stretch *find_stretches(const struct design *design, const struct table *table)
{
    struct stretch *stretches = xcalloc(design->unknowns, sizeof *stretches);
    struct stretch *next = stretches;
    for (uint32_t column = 0; column < table->columns->list.count; column++) {
        struct knot knots[BEND_COUNT + 2];
        size_t count = find_knots(knots, design, table, column);
        for (size_t i = 1; i < count; i++, next++) {
            double rate = 1 / (knots[i].position - knots[i - 1].position);
            *next = (struct stretch){{{column, 1}}, 1};
            add_bend(next, knots[i - 1], -rate);
            add_bend(next, knots[i], rate);
        }
    }
    return stretches;
}

static double gather(const struct stretch *stretch, const double *by_unknown)
{
    double sum = 0;
    for (size_t i = 0; i < stretch->count; i++)
        sum += stretch->terms[i].factor * by_unknown[stretch->terms[i].unknown];
    return sum;
}

static struct matrix find_normal(const struct stretch *stretches, const struct matrix *by_unknown)
{
    struct matrix normal = matrix_new(by_unknown->size);
    for (size_t i = 0; i < normal.size; i++) {
        const struct term *terms = stretches[i].terms;
        for (const struct term *term = terms; term < terms + stretches[i].count; term++)
            for (size_t k = 0; k < normal.size; k++)
                matrix_row(&normal, i)[k] +=
                    term->factor * gather(&stretches[k], matrix_row(by_unknown, term->unknown));
    }
    return normal;
}

void stretches_solve(const struct design *design, const struct table *table,
                     const struct matrix *normal, const double *right, double *unknowns)
{
    size_t size = design->unknowns;
    struct stretch *stretches = find_stretches(design, table);
    struct matrix own_normal = find_normal(stretches, normal);
    double *own_right = xcalloc(size, sizeof *own_right);
    double *work = xcalloc(size, sizeof *work);
    for (size_t i = 0; i < size; i++)
        own_right[i] = gather(&stretches[i], right);
    matrix_solve_non_negative(&own_normal, own_right, work);
    memset(unknowns, 0, size * sizeof *unknowns);
    for (size_t i = 0; i < size; i++)
        for (size_t k = 0; k < stretches[i].count; k++)
            unknowns[stretches[i].terms[k].unknown] += stretches[i].terms[k].factor * work[i];
    matrix_release(&own_normal);
    free(work);
    free(own_right);
    free(stretches);
}
