/* The fit, against a simulator that knows the truth. */
#include "tests/unit/fit.h"

#include "analysis/work/sampled/matrix.h"

enum {
    TINY_KERNELS = 200,
};

static void non_negative_solution_is_not_the_clamped_one(void **state)
{
    (void)state;
    struct matrix matrix = {(double[]){2, 1, 0, 1, 2, 1, 0, 1, 2}, 3};
    const double right[] = {4, 0, -2};
    double x[] = {4, 0, -2};
    struct matrix factor = matrix_factor(&matrix);
    matrix_solve(&factor, 3, x);
    assert_true(fabs(x[0] - 2.5) + fabs(x[1] + 1) + fabs(x[2] + 0.5) < 1e-12);
    matrix_solve_non_negative(&matrix, right, x);
    assert_true(fabs(x[0] - 2) + fabs(x[1]) + fabs(x[2]) < 1e-12);
    matrix_release(&factor);
}

static void resolves_kernels_shorter_than_a_sample(void **state)
{
    struct simulator *simulator = *state;
    run_mixed(simulator, ROUNDS);
    const struct profile *profile = simulator_finish(simulator);
    assert_mixed_resolved(simulator);
    assert_int_equal(sampled(simulator, &fp32)->of[RESOURCE_DRAM].limit, LIMIT_AT_MOST);
    assert_int_equal(simulator_site(simulator, &small)->point.placement.binding, RESOURCE_DRAM);
    assert_false(profile->devices.at[0].shared);
    assert_true(profile->devices.at[0].unexplained_share == 0);
}

static void finds_the_clock_offset(void **state)
{
    struct simulator *simulator = *state;
    simulator->offset_ns = -31 * NS_PER_US;
    run_mixed(simulator, ROUNDS);
    const struct profile *profile = simulator_finish(simulator);
    assert_true(fabs(profile->devices.at[0].clock_offset_ns + 31000) < 1500);
    assert_mixed_resolved(simulator);
}

static void doubts_a_fit_with_large_residuals(void **state)
{
    struct simulator *simulator = *state;
    simulator->offset_ns = 130 * NS_PER_US;
    for (int i = 0; i < 50 * ROUNDS; i++)
        simulator_launch(simulator, mixed[(size_t)(simulator_random(simulator) * 5)]);
    simulator_finish(simulator);
    assert_mixed_sound(simulator);
}

static void follows_a_drifting_clock(void **state)
{
    struct simulator *simulator = *state;
    simulator->drift = 20e-6;
    run_mixed(simulator, 10 * ROUNDS);
    simulator_finish(simulator);
    assert_mixed_resolved(simulator);
}

static void takes_off_the_background(void **state)
{
    struct simulator *simulator = *state;
    simulator->background_bytes_per_ns = 100;
    run_mixed(simulator, ROUNDS);
    const struct profile *profile = simulator_finish(simulator);
    assert_mixed_resolved(simulator);
    assert_false(profile->devices.at[0].shared);
}

static void takes_no_passing_traffic_for_background(void **state)
{
    struct simulator *simulator = *state;
    struct simulated_kernel trickle = {.duration_ns = 90 * NS_PER_MS, .write_bytes = 12e9};
    simulator_hide(simulator, &trickle, SYNTHETIC_START_NS);
    run_mixed(simulator, ROUNDS);
    simulator_finish(simulator);
    assert_near(sampled(simulator, &large)->of[RESOURCE_DRAM], large.read_bytes, 0.01);
}

static void charges_copies_and_memsets_to_no_kernel(void **state)
{
    struct simulator *simulator = *state;
    for (int round = 0; round < ROUNDS; round++) {
        double bytes = 20e6 + 60e6 * simulator_random(simulator);
        struct simulated_kernel copy = {.duration_ns = llround(bytes / 1400), bytes, bytes};
        struct simulated_kernel fill = {.duration_ns = 20000, .write_bytes = 50e6};
        simulator_hide(simulator, &copy,
                       synthetic_copy(simulator->process, COPY_D2D, MEMORY_DEVICE, (uint64_t)bytes,
                                      copy.duration_ns));
        run_mixed(simulator, 1);
        simulator_hide(simulator, &fill, synthetic_memset(simulator->process, 50000000, 20000));
    }
    simulator_finish(simulator);
    assert_mixed_resolved(simulator);
}

/* Every sample sees the same thing, and only the sum can be known. */
static void joins_a_graph_whose_period_is_the_interval(void **state)
{
    struct simulator *simulator = *state;
    simulator->jitter = 0;
    simulator->interval_ns = 401 * NS_PER_US;
    for (int round = 0; round < ROUNDS; round++) {
        synthetic_replay(simulator->process, 1);
        run_mixed(simulator, 1);
    }
    const struct profile *profile = simulator_finish(simulator);
    assert_mixed_sound(simulator);
    assert_int_equal(simulator_site(simulator, &small)->missing, MISSING_JOINT);
    assert_near(find_group(profile, GROUP_GRAPH)->point.sources[SOURCE_SAMPLED].of[RESOURCE_DRAM],
                613e6, 0.02);
    assert_near(find_group(profile, GROUP_JOINT)->point.sources[SOURCE_SAMPLED].of[RESOURCE_DRAM],
                613e6, 0.02);
}

static void stays_sound_near_that_period(void **state)
{
    for (int64_t interval_ns = 199000; interval_ns <= 202000; interval_ns += 250) {
        simulator_set_up(state);
        struct simulator *simulator = *state;
        simulator->jitter = 0.003;
        simulator->interval_ns = interval_ns;
        run_mixed(simulator, ROUNDS);
        simulator_finish(simulator);
        assert_mixed_sound(simulator);
        simulator_tear_down(state);
    }
}

static void sums_a_graph_of_tiny_kernels(void **state)
{
    struct simulator *simulator = *state;
    struct simulated_kernel kernels[TINY_KERNELS];
    double bytes = 0;
    for (uint32_t i = 0; i < TINY_KERNELS; i++) {
        int64_t duration_ns = 2000 + llround(3000 * simulator_random(simulator));
        double busy_ns = (double)(duration_ns - 1500) * simulator_random(simulator);
        kernels[i] = (struct simulated_kernel){"tiny", i + 1, duration_ns, .skew = 0.5};
        kernels[i].read_bytes = i % 3 ? 3000 * busy_ns : 0;
        kernels[i].fp32_flops = i % 3 ? 0 : 50000 * busy_ns;
        bytes += kernels[i].read_bytes;
    }
    simulator->process->gap_ns = 400;
    for (int round = 0; round < ROUNDS; round++) {
        synthetic_replay(simulator->process, 1);
        for (size_t i = 0; i < TINY_KERNELS; i++)
            simulator_launch(simulator, &kernels[i]);
    }
    const struct profile *profile = simulator_finish(simulator);
    for (size_t i = 0; i < TINY_KERNELS; i++)
        assert_site_sound(simulator, &kernels[i]);
    assert_near(find_group(profile, GROUP_GRAPH)->point.sources[SOURCE_SAMPLED].of[RESOURCE_DRAM],
                bytes, 0.02);
    assert_near(profile->kernels.at[0].point.usage.of[RESOURCE_DRAM], bytes / TINY_KERNELS, 0.02);
}

static void separates_overlapping_streams(void **state)
{
    struct simulator *simulator = *state;
    int64_t start_ns = simulator->process->now_ns;
    for (int round = 0; round < ROUNDS; round++) {
        simulator_launch(simulator, &large);
        simulator_launch(simulator, &fp64);
        simulator->process->now_ns += llround(20000 * simulator_random(simulator));
    }
    simulator->process->now_ns = start_ns;
    simulator->process->stream++;
    for (int round = 0; round < ROUNDS; round++) {
        simulator_launch(simulator, &fp32);
        simulator_launch(simulator, &gemm);
        simulator_launch(simulator, &small);
    }
    simulator_finish(simulator);
    assert_mixed_resolved(simulator);
}

static void sums_nested_ranges(void **state)
{
    struct simulator *simulator = *state;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t outer = synthetic_push(simulator->process, "outer");
        simulator_launch(simulator, &large);
        uint64_t inner = synthetic_push(simulator->process, "inner");
        simulator_launch(simulator, &small);
        simulator_launch(simulator, &small);
        simulator_launch(simulator, &fp32);
        synthetic_end(simulator->process, inner);
        synthetic_end(simulator->process, outer);
        simulator_launch(simulator, &gemm);
    }
    const struct profile *profile = simulator_finish(simulator);
    assert_int_equal(profile->ranges.count, 2);
    assert_near(profile->ranges.at[0].point.sources[SOURCE_SAMPLED].of[RESOURCE_DRAM], 676e6, 0.02);
    assert_near(profile->ranges.at[1].point.sources[SOURCE_SAMPLED].of[RESOURCE_DRAM], 186e6, 0.03);
    assert_tight(profile->ranges.at[1].point.sources[SOURCE_SAMPLED].of[RESOURCE_FP32],
                 fp32.fp32_flops, 0.06);
}

static void gives_only_bounds_on_flops(void **state)
{
    struct simulator *simulator = *state;
    struct simulated_kernel integer = {"integer", 1, 120000, .integer_operations = 2.8e9};
    struct simulated_kernel halves = {"halves", 1, 77000, .fp16_flops = 7e9};
    for (int round = 0; round < ROUNDS; round++) {
        simulator_launch(simulator, &integer);
        simulator_launch(simulator, &halves);
        run_mixed(simulator, 1);
    }
    simulator_finish(simulator);
    assert_tight(sampled(simulator, &fp32)->of[RESOURCE_FP32], fp32.fp32_flops, 0.06);
    assert_tight(sampled(simulator, &fp64)->of[RESOURCE_FP64], fp64.fp64_flops, 0.08);
    assert_tight(sampled(simulator, &halves)->of[RESOURCE_FP16], halves.fp16_flops, 0.06);
    assert_string_equal(placement_key(&simulator_site(simulator, &fp64)->point.placement), "fp64");
    /* Integer work has half of the pipe, and so fills it twice as fast. */
    assert_busy(simulator, &integer, RESOURCE_FMA_PIPE, RESOURCE_FP32,
                2 * integer.integer_operations);
    const struct simulated_kernel *without_fp32[] = {&integer, &halves};
    for (size_t i = 0; i < COUNT_OF(without_fp32); i++) {
        const struct point *point = &simulator_site(simulator, without_fp32[i])->point;
        assert_string_equal(placement_key(&point->placement), "fma_pipe");
        assert_false(figure_is_measured(point->usage.of[RESOURCE_FP32]));
        assert_true(point->placement.fraction[RESOURCE_FP32].value < 0.03);
    }
}

static void takes_a_launchs_own_l2_traffic_for_no_work(void **state)
{
    struct simulator *simulator = *state;
    struct simulated_kernel brief = {"brief", 1, 2000, .write_bytes = 1.2e6};
    for (int round = 0; round < ROUNDS; round++) {
        simulator_launch(simulator, &brief);
        simulator->process->now_ns += NS_PER_MS;
    }
    simulator_finish(simulator);
    assert_int_equal(sampled(simulator, &brief)->of[RESOURCE_L2].limit, LIMIT_AT_MOST);
    assert_int_not_equal(simulator_site(simulator, &brief)->point.placement.binding, RESOURCE_L2);
}

enum {
    FIXED_NS = 20000,
    GROWTH_BYTES_PER_NS = 2500,
};

static void run_growing(struct simulator *simulator)
{
    for (int64_t round = 0; round < ROUNDS; round++) {
        int64_t work_ns = 10000 + 700 * round;
        struct simulated_kernel growing = {"growing", 1, FIXED_NS + work_ns,
                                           .read_bytes = GROWTH_BYTES_PER_NS * (double)work_ns};
        simulator_launch(simulator, &growing);
        simulator_launch(simulator, &fp32);
    }
    simulator_finish(simulator);
    const struct point *point =
        &simulator_site(simulator, &(struct simulated_kernel){.name = "growing", .blocks = 1})
             ->point;
    assert_near(point->usage.of[RESOURCE_DRAM],
                GROWTH_BYTES_PER_NS * (point->duration_ns - FIXED_NS), 0.02);
    assert_int_equal(point->placement.verdict, VERDICT_ROOF);
}

static void follows_work_that_grows_with_each_launch(void **state)
{
    run_growing(*state);
}

static void takes_bytes_and_time_from_the_same_launches(void **state)
{
    struct simulator *simulator = *state;
    simulator->options.from_ns = 190 * NS_PER_MS;
    run_growing(simulator);
    assert_true(simulator->profile.kernels.at[0].point.duration_ns > 270000);
}

static void gives_no_figure_for_a_brief_kernel_launched_once(void **state)
{
    run_mixed(*state, 1);
    simulator_finish(*state);
    assert_mixed_sound(*state);
    assert_false(figure_known(sampled(*state, &small)->of[RESOURCE_DRAM]));
    assert_int_equal(simulator_site(*state, &small)->missing, MISSING_FEW_LAUNCHES);
}

static void places_kernels_launched_once_that_span_a_few_samples(void **state)
{
    struct simulator *simulator = *state;
    struct simulated_kernel kernels[40];
    simulator->process->gap_ns = 15000;
    for (uint32_t i = 0; i < COUNT_OF(kernels); i++) {
        double duration_ns = 600000 + 500000 * simulator_random(simulator);
        kernels[i] = (struct simulated_kernel){"sweep", i + 1, llround(duration_ns),
                                               .skew = 0.4 * simulator_random(simulator) - 0.2};
        kernels[i].read_bytes = (i % 2 ? 2400 : 300) * duration_ns;
        kernels[i].fp32_flops = (i % 2 ? 4000 : 42000) * duration_ns;
        simulator_launch(simulator, &kernels[i]);
    }
    assert_true(simulator_finish(simulator)->devices.at[0].placed_share > 0.99);
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        assert_site_sound(simulator, &kernels[i]);
}

static void places_short_kernels_launched_once_that_are_near_a_roof(void **state)
{
    struct simulator *simulator = *state;
    struct simulated_kernel kernels[60];
    simulator->process->gap_ns = 8000;
    for (uint32_t i = 0; i < COUNT_OF(kernels); i++) {
        double duration_ns = 130000 + 100000 * simulator_random(simulator);
        kernels[i] = (struct simulated_kernel){"sweep", i + 1, llround(duration_ns),
                                               .read_bytes = (i % 10 ? 3150 : 900) * duration_ns};
        simulator_launch(simulator, &kernels[i]);
    }
    assert_true(simulator_finish(simulator)->devices.at[0].placed_share > 0.7);
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        assert_site_sound(simulator, &kernels[i]);
}

static void resolves_a_long_kernel_launched_once(void **state)
{
    struct simulated_kernel once = {"once", 1, 20 * NS_PER_MS, .read_bytes = 40e9, .skew = 0.4};
    simulator_launch(*state, &once);
    simulator_finish(*state);
    assert_near(sampled(*state, &once)->of[RESOURCE_DRAM], once.read_bytes, 0.02);
}

static void pools_the_lesser_of_many_sites(void **state)
{
    struct simulator *simulator = *state;
    for (uint32_t i = 0; i < 1000; i++) {
        int64_t duration_ns = 20000 + 20 * i;
        struct simulated_kernel kernel = {"ragged", i + 1, duration_ns,
                                          .read_bytes = 2000.0 * (double)duration_ns};
        simulator_launch(simulator, &kernel);
        run_mixed(simulator, i % 2 == 1);
    }
    const struct profile *profile = simulator_finish(simulator);
    assert_true(has_caveat(profile, "pooled-sites"));
    assert_mixed_resolved(simulator);
    struct simulated_kernel least = {.name = "ragged", .blocks = 1};
    assert_int_equal(simulator_site(simulator, &least)->missing, MISSING_JOINT);
    const struct point *pool = &profile->groups.at[simulator_site(simulator, &least)->group].point;
    assert_near(pool->sources[SOURCE_SAMPLED].of[RESOURCE_DRAM], 2000 * pool->duration_ns, 0.05);
}

static void keeps_rare_sites_when_it_thins_a_long_run(void **state)
{
    struct simulator *simulator = *state;
    struct simulated_kernel rare = {"rare", 1, 90000, .read_bytes = 200e6};
    for (int turn = 0; turn < 20; turn++) {
        run_mixed(simulator, 1500);
        simulator_launch(simulator, &rare);
    }
    simulator_finish(simulator);
    assert_mixed_resolved(simulator);
    assert_near(sampled(simulator, &rare)->of[RESOURCE_DRAM], rare.read_bytes, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(non_negative_solution_is_not_the_clamped_one),
        SIMULATED(resolves_kernels_shorter_than_a_sample),
        SIMULATED(finds_the_clock_offset),
        SIMULATED(doubts_a_fit_with_large_residuals),
        SIMULATED(follows_a_drifting_clock),
        SIMULATED(takes_off_the_background),
        SIMULATED(takes_no_passing_traffic_for_background),
        SIMULATED(charges_copies_and_memsets_to_no_kernel),
        SIMULATED(joins_a_graph_whose_period_is_the_interval),
        cmocka_unit_test(stays_sound_near_that_period),
        SIMULATED(sums_a_graph_of_tiny_kernels),
        SIMULATED(separates_overlapping_streams),
        SIMULATED(sums_nested_ranges),
        SIMULATED(gives_only_bounds_on_flops),
        SIMULATED(takes_a_launchs_own_l2_traffic_for_no_work),
        SIMULATED(follows_work_that_grows_with_each_launch),
        SIMULATED(takes_bytes_and_time_from_the_same_launches),
        SIMULATED(gives_no_figure_for_a_brief_kernel_launched_once),
        SIMULATED(places_kernels_launched_once_that_span_a_few_samples),
        SIMULATED(places_short_kernels_launched_once_that_are_near_a_roof),
        SIMULATED(resolves_a_long_kernel_launched_once),
        SIMULATED(pools_the_lesser_of_many_sites),
        SIMULATED(keeps_rare_sites_when_it_thins_a_long_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
