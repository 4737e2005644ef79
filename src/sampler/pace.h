/* Chooses the sampling interval. A change of interval costs a gap in the samples, so it is rare. */
#ifndef CUROOF_SAMPLER_PACE_H
#define CUROOF_SAMPLER_PACE_H

#include <stdbool.h>
#include <stdint.h>

struct pace {
    int64_t asked_ns;
    bool was_over;         /* its limit, in the last review */
    int64_t interval_ns;   /* what the CPU allows: asked_ns or more */
    int64_t held_until_ns; /* no finer interval is tried before this, on the steady clock */
    int64_t hold_ns;
    int host_samplers;
    int64_t recount_due_ns; /* when they are counted again */
    /* At the start of the period being judged. */
    int64_t since_ns;
    int64_t cpu_ns;
    uint64_t lost;
};

void pace_init(struct pace *pace, int64_t asked_ns);
/* Sampling has started, or started again. The samples up to `decoded_ns`, on the steady clock, have
 * been paid for. `lost` is the series' total. */
void pace_restart(struct pace *pace, int64_t decoded_ns, uint64_t lost);
/* Returns true if interval_ns has changed. */
bool pace_review(struct pace *pace, int64_t decoded_ns, uint64_t lost);

#endif
