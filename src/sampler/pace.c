#include "sampler/pace.h"

#include "base/clock.h"
#include "sampler/sampler_count.h"

static const int64_t COARSEST_NS = NS_PER_S;
static const int64_t REVIEW_NS = 2 * NS_PER_S;
/* Shorter than a new sampler's start-up, so that the others make room before it samples. */
static const int64_t RECOUNT_NS = 200 * NS_PER_MS;
/* How far a sampler may run ahead of its part of HOST_CPU. Over REVIEW_NS that makes two cores. */
static const int64_t BURST_NS = 200 * NS_PER_MS;
/* A sampler that is short of CPU loses samples while it uses little, and would go back and forth,
 * with a gap each time. So a coarser interval is held, and for twice as long the next time. */
static const int64_t FIRST_HOLD_NS = 10 * NS_PER_S;
static const int64_t LONGEST_HOLD_NS = 600 * NS_PER_S;
/* Shares of one core. A lone sampler gives up samples only when it is about to fall behind. */
static const double OWN_CPU = 0.9;
static const double HOST_CPU = 1.8;
/* A new interval aims this far below the limit, and is kept until half of that is spare. */
static const double HEADROOM = 0.8;
/* A change leaves a gap in the samples, so a load below this must last for two reviews. */
static const double BEARABLE_LOAD = 1.25;

void pace_init(struct pace *pace, int64_t asked_ns)
{
    *pace = (struct pace){.asked_ns = asked_ns, .interval_ns = asked_ns, .hold_ns = FIRST_HOLD_NS};
    sampler_count_join();
}

void pace_restart(struct pace *pace, int64_t decoded_ns, uint64_t lost)
{
    pace->since_ns = decoded_ns;
    pace->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    pace->lost = lost;
}

static double part_of_host(struct pace *pace)
{
    if (steady_ns() >= pace->recount_due_ns) {
        pace->recount_due_ns = steady_ns() + RECOUNT_NS;
        pace->host_samplers = sampler_count();
    }
    return HOST_CPU / pace->host_samplers;
}

static void hold(struct pace *pace)
{
    pace->held_until_ns = steady_ns() + pace->hold_ns;
    if (pace->hold_ns < LONGEST_HOLD_NS)
        pace->hold_ns *= 2;
}

bool pace_review(struct pace *pace, int64_t decoded_ns, uint64_t lost)
{
    int64_t elapsed_ns = decoded_ns - pace->since_ns;
    if (elapsed_ns <= 0)
        return false;
    double used_ns = (double)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - pace->cpu_ns);
    double host = part_of_host(pace);
    bool is_shared = host < OWN_CPU;
    bool crowds_host = is_shared && used_ns > host * (double)(elapsed_ns + BURST_NS);
    if (elapsed_ns < REVIEW_NS && !crowds_host)
        return false;
    double load = used_ns / (double)elapsed_ns / (is_shared ? host : OWN_CPU);
    /* A stray sample is no sign of falling behind; a twentieth of them is. */
    bool is_losing = (int64_t)(lost - pace->lost) * pace->interval_ns > elapsed_ns / 20;
    bool has_spare = load < HEADROOM / 2 && steady_ns() >= pace->held_until_ns;
    bool is_over = load > 1 && (pace->was_over || load > BEARABLE_LOAD || is_shared);
    pace->was_over = load > 1 && !is_over;
    double factor = is_over || has_spare ? load / HEADROOM : 1;
    if (is_losing && factor < 2)
        factor = 2;
    int64_t before_ns = pace->interval_ns;
    int64_t wanted_ns = (int64_t)((double)before_ns * (factor < 0.5 ? 0.5 : factor));
    wanted_ns = wanted_ns < COARSEST_NS ? wanted_ns : COARSEST_NS;
    pace->interval_ns = wanted_ns > pace->asked_ns ? wanted_ns : pace->asked_ns;
    if (pace->interval_ns > before_ns)
        hold(pace);
    pace_restart(pace, decoded_ns, lost);
    return pace->interval_ns != before_ns;
}
