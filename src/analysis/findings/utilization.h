/* How heavily a site uses each part of the GPU, as a share of its duration. Whatever a remedy
 * leaves untouched still takes its time, so these bound every saving. */
#ifndef CUROOF_ANALYSIS_FINDINGS_UTILIZATION_H
#define CUROOF_ANALYSIS_FINDINGS_UTILIZATION_H

#include "analysis/findings/time_budget.h"

/* Of its nearest roof among those of memory, of arithmetic, or both; 0 if none is known. */
double utilization_memory(const struct site *site);
double utilization_arithmetic(const struct site *site);
double utilization_roofs(const struct site *site);
/* Of the roofs that full warps would use as much. The FMA and FP64 pipes are left out, because an
 * instruction holds them equally long however few threads run it. */
double utilization_in_full_warps(const struct site *site);
/* From counters; NaN without them. */
double utilization_issue(const struct time_budget *budget, const struct site *site);
double utilization_wavefronts(const struct time_budget *budget, const struct site *site,
                              double count);
/* The highest of all these, and of the SMs' units. */
double utilization_any(const struct time_budget *budget, const struct site *site);
/* What moving `bytes` at a level's roof would take; NaN if the roof is not known. */
double utilization_bytes(const struct time_budget *budget, const struct site *site,
                         enum resource level, double bytes);

static inline const struct record_shape *site_shape(const struct time_budget *budget,
                                                    const struct site *site)
{
    return &budget->profile->trace.shapes.at[site->shape];
}

static inline const struct device_info *site_device(const struct time_budget *budget,
                                                    const struct site *site)
{
    return &budget->profile->trace.devices.at[site->device].info;
}

static inline struct figure site_roof(const struct time_budget *budget, const struct site *site,
                                      enum resource resource)
{
    return resource_roof(&budget->profile->devices.at[site->device].ceilings, resource);
}

static inline struct site_account *site_account(const struct time_budget *budget,
                                                const struct site *site)
{
    return &budget->sites[site - budget->profile->sites.at];
}

/* Work that is needless keeps a kernel from being called at its roof, whatever time it costs. */
static inline void site_note_waste(const struct time_budget *budget, const struct site *site,
                                   double share)
{
    struct site_account *account = site_account(budget, site);
    account->waste = fmax(account->waste, share);
}

static inline double volume(const uint32_t sizes[3])
{
    return (double)sizes[0] * sizes[1] * sizes[2];
}

/* Whether other rules already explain a good part of its time. */
bool site_is_explained(const struct time_budget *budget, const struct site *site);
/* Whether its threads have all the registers that a block of its size can. */
bool site_is_out_of_registers(const struct time_budget *budget, const struct site *site);
/* Whether both its local and its global traffic were counted. */
bool site_has_local_counts(const struct site *site);
/* A library's matrix product or attention, whose few large blocks are by design. */
bool site_is_matrix_work(const struct time_budget *budget, const struct site *site);

#endif
