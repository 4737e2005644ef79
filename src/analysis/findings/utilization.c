#include "analysis/findings/utilization.h"

#include "analysis/findings/program.h"

enum {
    THREAD_REGISTERS_MAX = 255,
    REGISTER_STEP = 8, /* in which threads get them */
};

static const double EXPLAINED_SHARE = 0.25;
static const double TENSOR_IN_USE = 0.05;

static double highest(const struct site *site, enum resource first, enum resource last)
{
    double share = 0;
    for (enum resource resource = first; resource <= last; resource++)
        share = fmax(share, figure_value(site->point.placement.utilization[resource]));
    return fmin(share, 1);
}

double utilization_memory(const struct site *site)
{
    return highest(site, RESOURCE_DRAM, RESOURCE_L1);
}

double utilization_arithmetic(const struct site *site)
{
    return highest(site, RESOURCE_FIRST_FLOPS, RESOURCE_FIRST_UNIT - 1);
}

double utilization_roofs(const struct site *site)
{
    return fmax(utilization_memory(site), utilization_arithmetic(site));
}

double utilization_in_full_warps(const struct site *site)
{
    return fmax(utilization_memory(site),
                highest(site, RESOURCE_FIRST_FLOPS, RESOURCE_TENSOR_PIPE));
}

/* Over one launch, summed over the SMs that it reaches. */
static double sm_cycles(const struct time_budget *budget, const struct site *site)
{
    const struct device_info *device = site_device(budget, site);
    double sms = fmin(device->sm_count, volume(site_shape(budget, site)->grid));
    double cycles = sms * device->sm_clock_khz * site->point.duration_ns / NS_PER_MS;
    return cycles > 0 ? cycles : NAN;
}

double utilization_issue(const struct time_budget *budget, const struct site *site)
{
    return site->counters[COUNTER_INSTRUCTIONS] / SCHEDULERS_PER_SM / sm_cycles(budget, site);
}

/* An SM's shared memory serves one wavefront a cycle. */
double utilization_wavefronts(const struct time_budget *budget, const struct site *site,
                              double count)
{
    return count / sm_cycles(budget, site);
}

double utilization_any(const struct time_budget *budget, const struct site *site)
{
    double wavefronts = site->counters[COUNTER_SHARED_LOAD_WAVEFRONTS] +
                        site->counters[COUNTER_SHARED_STORE_WAVEFRONTS];
    double share =
        fmax(utilization_issue(budget, site), utilization_wavefronts(budget, site, wavefronts));
    for (enum resource unit = RESOURCE_FIRST_UNIT; unit < RESOURCE_COUNT; unit++)
        if (figure_resolved(site->point.placement.utilization[unit]))
            share = fmax(share, site->point.placement.utilization[unit].value);
    return fmin(fmax(share, utilization_roofs(site)), 1);
}

double utilization_bytes(const struct time_budget *budget, const struct site *site,
                         enum resource level, double bytes)
{
    return bytes / figure_value(site_roof(budget, site, level)) * NS_PER_S /
           site->point.duration_ns;
}

bool site_is_explained(const struct time_budget *budget, const struct site *site)
{
    double fixed_ns = site->timing.calls * budget_fixed_ns(budget, site->device);
    const struct site_account *account = site_account(budget, site);
    return account->left_ns + fixed_ns < (1 - EXPLAINED_SHARE) * account->own_ns;
}

bool site_is_out_of_registers(const struct time_budget *budget, const struct site *site)
{
    const struct record_shape *shape = site_shape(budget, site);
    double most = site_device(budget, site)->registers_per_sm / volume(shape->block);
    return shape->registers >= THREAD_REGISTERS_MAX ||
           (most > 0 && (double)shape->registers + REGISTER_STEP > most);
}

bool site_has_local_counts(const struct site *site)
{
    return !isnan(site->counters[COUNTER_LOCAL_LOAD_BYTES] + site->counters[COUNTER_LOAD_SECTORS]);
}

bool site_is_matrix_work(const struct time_budget *budget, const struct site *site)
{
    if (kernel_is(&budget->profile->kernels.at[site->kernel], KERNEL_MATRIX_WORK) &&
        !program_wrote_product(budget, site))
        return true;
    const struct code_samples *code =
        samples_of_kernel(&budget->profile->source_lines, site->kernel);
    if (code->costs && code->costs[INSTRUCTION_TENSOR].stalls.total)
        return true;
    for (enum resource pipe = RESOURCE_TENSOR_FP64; pipe <= RESOURCE_TENSOR_PIPE; pipe++) {
        struct figure share = site->point.placement.utilization[pipe];
        if (figure_resolved(share) && share.value >= TENSOR_IN_USE)
            return true;
    }
    return false;
}
