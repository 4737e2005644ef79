/* Warps that run with threads missing. A thread that a mask or a short `if` predicates off is not
 * missing: it goes along with its warp. Full warps would need fewer instructions in
 * proportion, which saves at most the time that the extra ones occupy their pipes. */
#include "analysis/findings/rule.h"
#include "analysis/findings/utilization.h"

static const double DIVERGENT_THREADS = 24;
/* Most pipes are half a warp wide. */
static const double CYCLES_PER_INSTRUCTION = 2;

static double check(struct time_budget *budget, const struct site *site)
{
    double threads = site->counters[COUNTER_ACTIVE_THREADS];
    /* Leaving out the threads that are predicated off can clear a kernel, but not convict it. */
    if (isnan(threads))
        return site->counters[COUNTER_THREADS_PER_INSTRUCTION] >= DIVERGENT_THREADS ? 0 : NAN;
    if (threads <= 0 || threads >= DIVERGENT_THREADS)
        return 0;
    double issuing = fmin(CYCLES_PER_INSTRUCTION * utilization_issue(budget, site), 1);
    double cost = fmin(issuing * (1 - threads / WARP_THREADS), 1 - utilization_in_full_warps(site));
    site_note_waste(budget, site, cost);
    return cost;
}

static void describe(const struct time_budget *budget, const struct site *site, struct draft *draft)
{
    double block = volume(site_shape(budget, site)->block);
    buffer_add_text(&draft->title, "Threads of a warp take different branches");
    buffer_printf(&draft->evidence, "On average %.1f of a warp's %d threads are active.",
                  site->counters[COUNTER_ACTIVE_THREADS], WARP_THREADS);
    if (block / ceil(block / WARP_THREADS) < DIVERGENT_THREADS) {
        buffer_truncate(&draft->title, 0);
        buffer_add_text(&draft->title, "Blocks leave part of each warp empty");
        buffer_printf(&draft->remedy, "Make the block a multiple of %d threads; it has %.0f.",
                      WARP_THREADS, block);
        return;
    }
    buffer_add_text(&draft->remedy, "Sort or bucket the work so that the threads of a warp take "
                                    "the same branch and loop equally often.");
}

const struct rule divergent_rule = {
    .name = "divergent",
    .need = NEED_FULL_COUNTERS,
    .check_site = check,
    .describe = describe,
    .triton_remedy =
        "Use blocks that the data fills, so that few elements are masked, or a smaller num_warps.",
};
