/* The rules about kernels, in the cases that the example program does not have. All synthetic:
 * a work file stands in for measured FLOPs and bytes. */
#include "tests/unit/findings_scene.h"

enum {
    LAUNCHES = 50
};

static const double ALL_NS = LAUNCHES * (double)MS;
static const double TOLERANCE = 0.01;

static void run_shape(struct scene *scene, struct record_shape shape)
{
    for (int launch = 0; launch < LAUNCHES; launch++)
        scene_queue_shape(scene, &shape, MS);
}

static void run_kernel(struct scene *scene, const char *name)
{
    run_shape(scene, synthetic_shape(name, 8000, 256));
}

/* One more launch, with every counter at a healthy value but for those in `changes`. */
static void count(struct scene *scene, const char *name, const double changes[COUNTER_COUNT])
{
    static const double healthy[COUNTER_COUNT] = {
        [COUNTER_INSTRUCTIONS] = 1e7,           [COUNTER_DURATION_NS] = MS,
        [COUNTER_DRAM_READ_BYTES] = 1e8,        [COUNTER_LOAD_BYTES_PER_SECTOR] = 32,
        [COUNTER_STORE_BYTES_PER_SECTOR] = 32,  [COUNTER_LOAD_SECTORS] = 3e6,
        [COUNTER_THREADS_PER_INSTRUCTION] = 32, [COUNTER_ACTIVE_THREADS] = 32,
    };
    struct record_shape shape = synthetic_shape(name, 8000, 256);
    run_shape(scene, shape);
    scene_queue_shape(scene, &shape, MS);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        synthetic_count(scene->host, &shape, counter,
                        changes[counter] != 0 ? changes[counter] : healthy[counter]);
}

static void a_small_grid_saves_its_empty_share(void **state)
{
    run_shape(*state, synthetic_shape("few", 10, 1024));
    scene_play(*state);
    assert_near(scene_finding(*state, "small-grid")->saving_ns, 0.9 * ALL_NS, TOLERANCE);
}

static void a_roof_bounds_that_saving(void **state)
{
    run_shape(*state, synthetic_shape("few", 10, 1024));
    scene_set_work_file(*state, "kernel,flops,bytes\nfew,0,1.2e9\n");
    scene_play(*state);
    assert_near(scene_finding(*state, "small-grid")->saving_ns, 0.6 * ALL_NS, TOLERANCE);
}

static void small_grids_side_by_side_are_fine(void **state)
{
    struct scene *scene = *state;
    int64_t start_ns = scene->host->now_ns;
    for (uint32_t stream = 1; stream <= 10; stream++) {
        scene->host->now_ns = start_ns;
        scene->host->stream = stream;
        run_shape(scene, synthetic_shape("few", 10, 1024));
    }
    scene_play(scene);
    assert_null(scene_finding(scene, "small-grid"));
}

static void pytorchs_own_kernels_get_advice_for_a_caller(void **state)
{
    run_shape(*state, synthetic_shape("_ZN2at6native4fillEPf", 10, 1024));
    scene_play(*state);
    assert_contains(scene_finding(*state, "small-grid")->remedy, "torch.compile");
}

static void collectives_are_left_alone(void **state)
{
    run_shape(*state, synthetic_shape("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 8, 512));
    scene_play(*state);
    assert_null(scene_finding(*state, "small-grid"));
}

static void occupancy_names_its_limit(void **state)
{
    struct scene *scene = *state;
    struct record_shape heavy = synthetic_shape("heavy", 80000, 256);
    heavy.registers = 200;
    run_shape(scene, heavy);
    run_shape(scene, synthetic_shape("narrow", 80000, 32));
    scene_set_work_file(scene, "kernel,flops,bytes\n.,1e6,1e8\n");
    scene_play(scene);
    assert_int_equal(scene->profile.findings.count, 2);
    assert_string_equal(scene->profile.findings.at[0].title, "Registers limit occupancy");
    assert_near(scene->profile.findings.at[0].saving_ns, 0.875 * ALL_NS, TOLERANCE);
    assert_string_equal(scene->profile.findings.at[1].title, "The block size limits occupancy");
}

static void low_occupancy_at_the_roof_is_no_fault(void **state)
{
    run_shape(*state, synthetic_shape("narrow", 80000, 32));
    scene_set_work_file(*state, "kernel,flops,bytes\nnarrow,1e6,2.7e9\n");
    scene_play(*state);
    assert_null(scene_finding(*state, "low-occupancy"));
    assert_true(isnan(scene_finding(*state, "at-roof")->saving_ns));
}

static void wasted_bytes_are_never_at_the_roof(void **state)
{
    count(*state, "scatter",
          (double[COUNTER_COUNT]){[COUNTER_DRAM_WRITE_BYTES] = 2.7e9,
                                  [COUNTER_STORE_SECTORS] = 8e7,
                                  [COUNTER_STORE_BYTES_PER_SECTOR] = 4});
    scene_play(*state);
    assert_string_equal(scene_finding(*state, "uncoalesced")->title, "Uncoalesced stores");
    assert_null(scene_finding(*state, "at-roof"));
}

static void nor_are_bytes_far_above_the_declared(void **state)
{
    count(*state, "wasteful", (double[COUNTER_COUNT]){[COUNTER_DRAM_READ_BYTES] = 2.8e9});
    count(*state, "frugal", (double[COUNTER_COUNT]){[COUNTER_DRAM_READ_BYTES] = 2.8e9});
    scene_set_work_file(*state, "kernel,flops,bytes\nwasteful,0,4e8\nfrugal,0,2.7e9\n");
    scene_play(*state);
    const struct scene *scene = *state;
    assert_int_equal(scene->profile.findings.count, 1);
    assert_ptr_equal(&scene->profile.kernels.at[scene_finding(scene, "at-roof")->kernel],
                     scene_kernel(scene, "frugal"));
}

static void three_faults_cannot_save_more_than_the_kernel_takes(void **state)
{
    count(*state, "bad",
          (double[COUNTER_COUNT]){[COUNTER_LOAD_SECTORS] = 1e8,
                                  [COUNTER_LOAD_BYTES_PER_SECTOR] = 8,
                                  [COUNTER_INSTRUCTIONS] = 5e8,
                                  [COUNTER_ACTIVE_THREADS] = 4,
                                  [COUNTER_SHARED_STORE_WAVEFRONTS] = 1.6e8,
                                  [COUNTER_SHARED_STORE_CONFLICTS] = 1.5e8});
    scene_play(*state);
    const struct scene *scene = *state;
    double saving_ns = 0;
    assert_int_equal(scene->profile.findings.count, 3);
    ARRAY_EACH (finding, scene->profile.findings)
        saving_ns += finding->saving_ns;
    assert_in_range(saving_ns, 0.9 * scene->profile.kernel_ns, scene->profile.kernel_ns);
    assert_contains(scene_finding(scene, "bank-conflicts")->evidence, "a store takes 16.0 passes");
}

static void predication_is_not_divergence(void **state)
{
    count(*state, "masked",
          (double[COUNTER_COUNT]){
              [COUNTER_INSTRUCTIONS] = 5e8, [COUNTER_THREADS_PER_INSTRUCTION] = 12});
    scene_play(*state);
    assert_null(scene_finding(*state, "divergent"));
    assert_null(scene_caveat(*state, "unchecked", "divergent"));
}

/* Each scheduler issues 950,000 integer products, which fill their pipe for 95% of the time. */
static void a_pipe_that_divergence_fills_is_no_roof(void **state)
{
    count(*state, "branchy",
          (double[COUNTER_COUNT]){[COUNTER_INSTRUCTIONS] = 3.8e8,
                                  [COUNTER_FMA_HEAVY_CYCLES] = 1.9e6,
                                  [COUNTER_ACTIVE_THREADS] = 4});
    scene_play(*state);
    const struct scene *scene = *state;
    assert_null(scene_finding(scene, "at-roof"));
    assert_near(scene_finding(scene, "divergent")->saving_ns,
                0.95 * 7 / 8 * scene->profile.kernel_ns, TOLERANCE);
}

/* The same kernel with DRAM half busy, which full warps would not change. */
static void memory_bounds_the_saving_from_full_warps(void **state)
{
    count(*state, "branchy",
          (double[COUNTER_COUNT]){[COUNTER_INSTRUCTIONS] = 3.8e8,
                                  [COUNTER_FMA_HEAVY_CYCLES] = 1.9e6,
                                  [COUNTER_DRAM_READ_BYTES] = 1.5e9,
                                  [COUNTER_ACTIVE_THREADS] = 4});
    scene_play(*state);
    const struct scene *scene = *state;
    assert_near(scene_finding(scene, "divergent")->saving_ns, 0.5 * scene->profile.kernel_ns,
                TOLERANCE);
}

static void a_little_waste_keeps_a_kernel_from_its_roof(void **state)
{
    count(*state, "spills",
          (double[COUNTER_COUNT]){[COUNTER_DRAM_READ_BYTES] = 2.6e9,
                                  [COUNTER_LOAD_SECTORS] = 7e7,
                                  [COUNTER_LOCAL_LOAD_BYTES] = 4e8});
    scene_play(*state);
    assert_non_null(scene_finding(*state, "spills"));
    assert_null(scene_finding(*state, "at-roof"));
}

/* With no counters, only the shape tells. */
static void local_memory_keeps_a_kernel_from_its_roof(void **state)
{
    static const struct {
        uint32_t registers;
        uint32_t local_bytes;
        uint32_t known;
        bool at_roof;
    } cases[] = {
        {255, 0, 1, true},  {255, 496, 1, false}, {32, 64, 1, false},
        {255, 0, 0, false}, {32, 0, 0, true},
    };
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct scene scene;
        struct record_shape shape = synthetic_shape("rows", 8000, 256);
        shape.registers = cases[index].registers;
        shape.local_bytes = cases[index].local_bytes;
        shape.local_bytes_known = cases[index].known;
        scene_open(&scene);
        run_shape(&scene, shape);
        scene_set_work_file(&scene, "kernel,flops,bytes\nrows,0,2.7e9\n");
        scene_play(&scene);
        assert_int_equal(scene_finding(&scene, "at-roof") != NULL, cases[index].at_roof);
        scene_release(&scene);
    }
}

/* 2,048,000 threads store and load 250 bytes each: a quarter of the traffic, and 0.17 ms from L2.
 */
static void spills_are_estimated_from_the_shape(void **state)
{
    (void)state;
    for (uint32_t registers = 32; registers <= 255; registers += 223) {
        struct scene scene;
        struct record_shape shape = synthetic_shape("rows", 8000, 256);
        shape.registers = registers;
        shape.local_bytes = 250;
        shape.local_bytes_known = 1;
        scene_open(&scene);
        run_shape(&scene, shape);
        scene_queue_shape(&scene, &shape, MS);
        synthetic_count(scene.host, &shape, COUNTER_INSTRUCTIONS, 1e7);
        synthetic_count(scene.host, &shape, COUNTER_DURATION_NS, MS);
        synthetic_count(scene.host, &shape, COUNTER_L2_BYTES, 4.096e9);
        scene_play(&scene);
        const struct finding *finding = scene_finding(&scene, "spills");
        assert_int_equal(finding != NULL, registers == 255);
        if (finding) {
            assert_contains(finding->evidence, "25% of all its traffic");
            assert_near(finding->saving_ns, 0.17 * scene.profile.kernel_ns, TOLERANCE);
        }
        scene_release(&scene);
    }
}

static void latency_gives_the_stall_reason(void **state)
{
    count(*state, "waits", (double[COUNTER_COUNT]){[COUNTER_STALL_BARRIER] = 0.7});
    scene_play(*state);
    assert_contains(scene_finding(*state, "latency-bound")->evidence,
                    "70% of their time waiting for barriers");
    assert_null(scene_caveat(*state, "unchecked", "uncoalesced"));
}

static void gemms_are_told_by_their_names(void **state)
{
    static const struct {
        const char *name;
        const char *title; /* NULL for one on the fast path */
    } cases[] = {
        {"cutlass_75_tensorop_bf16_s1688gemm_bf16_128x128_tn_align1", "odd matrix size"},
        {"sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize128x128x8_ffma", "does not use the tensor"},
        {"ampere_sgemm_128x64_nn", "does not use the tensor"},
        {"ampere_bf16_s16816gemm_bf16_128x128_ldg8_f2f_tn", "older GPU"},
        {"sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64", NULL},
        {"nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT", NULL},
        {"fmha_cutlassF_bf16_aligned_64x64_rf_sm80_gemm", NULL},
    };
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct scene scene;
        scene_open(&scene);
        run_kernel(&scene, cases[index].name);
        scene_play(&scene);
        const struct finding *finding = scene_finding(&scene, "slow-gemm");
        assert_int_equal(finding != NULL, cases[index].title != NULL);
        if (finding) {
            assert_contains(finding->title, cases[index].title);
            assert_contains(finding->evidence, "assumes");
        }
        scene_release(&scene);
    }
}

/* The scene's work runs on a second GPU from now on, which has only theoretical roofs. */
static void use_gpu(struct scene *scene, uint32_t major, uint32_t minor)
{
    struct device_info device = synthetic_device(1);
    strcpy(device.name, "Another synthetic GPU");
    device.cc_major = major;
    device.cc_minor = minor;
    scene->host->device = device.ordinal;
    synthetic_add(scene->host, (struct record){RECORD_DEVICE, .device = device});
}

static void advice_on_types_fits_the_gpu(void **state)
{
    static const struct {
        uint32_t major;
        uint32_t minor;
        const char *kernel;
        const char *advice; /* NULL where the GPU has no faster way */
    } cases[] = {
        {6, 1, "maxwell_sgemm_128x64_nn", NULL},
        {7, 0, "volta_sgemm_128x64_nn", "with FP16"},
        {7, 5, "volta_sgemm_128x64_nn", "with FP16"},
        {7, 0, "volta_dgemm_simt_64x64_nn", NULL},
        {8, 6, "ampere_sgemm_128x64_nn", "with TF32, BF16"},
        {8, 6, "cutlass_80_simt_dgemm_64x64", NULL},
        {8, 0, "cutlass_80_simt_dgemm_64x64", "default math mode"},
        {15, 0, "ampere_sgemm_128x64_nn", "with TF32, BF16"},
    };
    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct scene scene;
        scene_open(&scene);
        use_gpu(&scene, cases[index].major, cases[index].minor);
        run_kernel(&scene, cases[index].kernel);
        scene_play(&scene);
        const struct finding *finding = scene_finding(&scene, "slow-gemm");
        if (!finding != !cases[index].advice)
            fail_msg("%s on %u.%u", cases[index].kernel, cases[index].major, cases[index].minor);
        if (finding && cases[index].advice) {
            assert_contains(finding->remedy, cases[index].advice);
            assert_int_equal(strstr(finding->remedy, "F32") || strstr(finding->remedy, "BF16"),
                             strstr(cases[index].advice, "TF32") != NULL);
        }
        scene_release(&scene);
    }
}

/* At 100 SMs and 2 GHz, Turing's FP32 roof is 25.6 TFLOP/s, and its FP16 tensor roof 204.8. */
static void without_tf32_the_saving_is_that_of_fp16(void **state)
{
    use_gpu(*state, 7, 5);
    run_kernel(*state, "volta_sgemm_128x64_nn");
    scene_set_work_file(*state, "kernel,flops,bytes\nsgemm,2.048e10,1e6\n");
    scene_play(*state);
    assert_near(scene_finding(*state, "slow-gemm")->saving_ns, (1 - 0.1 / 0.7) * ALL_NS, TOLERANCE);
}

static void a_lower_precision_is_advised_only_where_it_is_faster(void **state)
{
    (void)state;
    for (uint32_t minor = 0; minor <= 6; minor += 6) {
        struct scene scene;
        scene_open(&scene);
        use_gpu(&scene, 8, minor);
        run_kernel(&scene, "dense");
        scene_set_work_file(&scene, minor ? "kernel,flops,bytes\ndense,4.8e10,1e6\n"
                                          : "kernel,flops,bytes\ndense,2.4e10,1e6\n");
        scene_play(&scene);
        assert_int_equal(strstr(scene_finding(&scene, "at-roof")->remedy, "precision") != NULL,
                         minor == 0);
        scene_release(&scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_small_grid_saves_its_empty_share),
        SCENE_TEST(a_roof_bounds_that_saving),
        SCENE_TEST(small_grids_side_by_side_are_fine),
        SCENE_TEST(pytorchs_own_kernels_get_advice_for_a_caller),
        SCENE_TEST(collectives_are_left_alone),
        SCENE_TEST(occupancy_names_its_limit),
        SCENE_TEST(low_occupancy_at_the_roof_is_no_fault),
        SCENE_TEST(wasted_bytes_are_never_at_the_roof),
        SCENE_TEST(nor_are_bytes_far_above_the_declared),
        SCENE_TEST(three_faults_cannot_save_more_than_the_kernel_takes),
        SCENE_TEST(predication_is_not_divergence),
        SCENE_TEST(a_pipe_that_divergence_fills_is_no_roof),
        SCENE_TEST(memory_bounds_the_saving_from_full_warps),
        SCENE_TEST(a_little_waste_keeps_a_kernel_from_its_roof),
        cmocka_unit_test(local_memory_keeps_a_kernel_from_its_roof),
        cmocka_unit_test(spills_are_estimated_from_the_shape),
        SCENE_TEST(latency_gives_the_stall_reason),
        cmocka_unit_test(gemms_are_told_by_their_names),
        cmocka_unit_test(advice_on_types_fits_the_gpu),
        SCENE_TEST(without_tf32_the_saving_is_that_of_fp16),
        cmocka_unit_test(a_lower_precision_is_advised_only_where_it_is_faster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
