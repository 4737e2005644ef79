/* Attribution, on synthetic recordings. */
#include "analysis/context/frames.h"
#include "analysis/context/shapes.h"
#include "tests/unit/analysis.h"

#define TORCH "/env/lib/python3.12/site-packages/torch/"
#define TENSOR(rows) "[{\"type\":\"f32\",\"sizes\":[" #rows ",64]}]"

struct call {
    uint32_t stack;
    uint32_t context;
};

static struct call call_at(struct synthetic_process *process, uint32_t stack, const char *name,
                           const char *arguments)
{
    return (struct call){stack,
                         synthetic_context(process, stack, CONTEXT_OPERATOR, name, arguments)};
}

static uint32_t line_of(struct synthetic_process *process, uint32_t line)
{
    return synthetic_frame(process, 0, "train.py", line, "step");
}

static void issue(struct synthetic_process *process, struct call call, bool watched,
                  const char *kernel, uint32_t blocks, int64_t duration_ns)
{
    struct record_shape shape = synthetic_shape(kernel, blocks, 128);
    synthetic_called_by(process, call.stack, watched ? call.context : 0);
    synthetic_launch(process, &shape, duration_ns);
}

static const struct operator_row *operator_named(const struct profile *profile, const char *name,
                                                 const char *shapes)
{
    ARRAY_EACH (row, profile->attribution.operators)
        if (strcmp(row->name, name) == 0 && strcmp(row->shapes, shapes) == 0)
            return row;
    fail_msg("no operator %s %s", name, shapes);
    abort();
}

static void kernels_go_to_the_innermost_operator_and_the_users_line(void **state)
{
    struct synthetic_process *process = ((struct fixture *)*state)->process;
    uint32_t at = synthetic_context(process, line_of(process, 9), CONTEXT_MODULE, "Stack", NULL);
    at = synthetic_context(process, at, CONTEXT_MODULE, "Stack", NULL);
    at = synthetic_frame(process, at, "model.py", 40, "Stack.forward");
    at = synthetic_context(process, at, CONTEXT_MODULE, "Linear", NULL);
    uint32_t stack = synthetic_frame(process, at, TORCH "nn/modules/linear.py", 134, "forward");
    uint32_t linear = synthetic_context(process, stack, CONTEXT_OPERATOR, "aten::linear", NULL);
    struct call forward = {stack, call_at(process, linear, "aten::addmm", TENSOR(8)).context};
    at = synthetic_context(process, linear, CONTEXT_BACKWARD, "AddmmBackward0", NULL);
    struct call backward = {0, call_at(process, at, "aten::mm", TENSOR(8)).context};
    struct record_shape reduce = synthetic_shape("reduce", 1, 32);
    for (int step = 0; step < 10; step++) {
        issue(process, forward, step < 2, "gemm", 4, 10 * US);
        issue(process, backward, step < 2, "gemm", 4, 30 * US);
        synthetic_launch(process, &reduce, 5 * US);
    }
    const struct profile *profile = analyse(*state);
    const struct attribution *found = &profile->attribution;

    const struct operator_row *row = operator_named(profile, "aten::mm", "f32[8,64]");
    assert_ptr_equal(row, found->operators.at);
    assert_int_equal(row->calls, 10);
    assert_int_equal(row->launches, 20);
    assert_int_equal(row->gpu_ns, 350 * US);
    assert_int_equal(row->carried_ns, 280 * US);
    assert_int_equal(row->backward_ns, row->gpu_ns);
    assert_string_equal(row->called_as, "AddmmBackward0");
    assert_false(row->varies);
    assert_int_equal(row->variants.at[0].calls, 10);
    assert_string_equal(operator_named(profile, "aten::addmm", "f32[8,64]")->called_as,
                        "aten::linear");

    assert_string_equal(found->lines.at[row->line].file, "model.py");
    assert_int_equal(found->lines.at[0].line, 40);
    assert_int_equal(found->lines.at[0].total.gpu_ns, 450 * US);
    assert_int_equal(found->lines.at[0].backward_ns, 350 * US);
    assert_int_equal(found->modules.count, 2);
    ARRAY_EACH (module, found->modules) {
        assert_int_equal(module->total.gpu_ns, 450 * US);
        assert_int_equal(module->self_ns, strcmp(module->name, "Linear") == 0 ? 450 * US : 0);
    }
    assert_int_equal(found->coverage.both_ns, 450 * US);
}

static void earlier_launches_tell_equal_launches_apart(void **state)
{
    struct synthetic_process *process = ((struct fixture *)*state)->process;
    struct call first = call_at(process, 0, "aten::relu", TENSOR(1));
    struct call second = call_at(process, 0, "aten::tanh", TENSOR(1));
    struct call narrow = call_at(process, 0, "aten::mm", TENSOR(2));
    struct call wide = call_at(process, 0, "aten::mm", TENSOR(3));
    for (int step = 0; step < 20; step++) {
        /* Launches before the watched ones are carried too. */
        bool watched = step == 5 || step == 6;
        issue(process, first, watched, "relu", 1, US);
        issue(process, narrow, watched, "gemm", 4, 10 * US);
        issue(process, second, watched, "tanh", 1, US);
        issue(process, wide, watched, "gemm", 4, 11 * US);
    }
    const struct profile *profile = analyse(*state);
    assert_int_equal(operator_named(profile, "aten::mm", "f32[2,64]")->gpu_ns, 19 * (10 * US));
    assert_int_equal(operator_named(profile, "aten::mm", "f32[3,64]")->gpu_ns, 20 * (11 * US));
    /* The very first comes after launches that no watched one did, so its shapes are in doubt. */
    assert_int_equal(operator_named(profile, "aten::mm", "f32[2..3,64]")->calls, 1);
}

static void the_last_of_many_equal_layers_is_told_from_the_rest(void **state)
{
    struct synthetic_process *process = ((struct fixture *)*state)->process;
    struct call loss = call_at(process, 0, "loss", TENSOR(1));
    struct call layer = call_at(process, 0, "layer", TENSOR(1));
    struct call stem = call_at(process, 0, "stem", TENSOR(1));
    for (int step = 0; step < 10; step++) {
        bool watched = step < 4;
        issue(process, loss, watched, "loss", 1, US);
        for (int i = 0; i < 600; i++)
            issue(process, layer, watched, "norm", 1, US);
        issue(process, stem, watched, "norm", 1, US);
    }
    const struct profile *profile = analyse(*state);
    assert_int_equal(operator_named(profile, "stem", "f32[1,64]")->calls, 10);
    assert_int_equal(operator_named(profile, "layer", "f32[1,64]")->calls, 6000);
}

static void a_launch_in_doubt_gets_its_line_and_no_operator(void **state)
{
    struct fixture *fixture = *state;
    uint32_t stack = line_of(fixture->process, 3);
    struct call calls[] = {call_at(fixture->process, stack, "aten::add", TENSOR(1)),
                           call_at(fixture->process, stack, "aten::sub", TENSOR(1))};
    for (int i = 0; i < 3000; i++)
        issue(fixture->process, calls[i % 3 == 0], i < 1500, "add", 1, US);
    issue(fixture->process, calls[0], false, "never_watched", 1, US);
    const struct context_coverage *coverage = &analyse(fixture)->attribution.coverage;
    assert_int_equal(coverage->line_ns, 3001 * US);
    assert_int_equal(coverage->operator_ns, 1500 * US);
}

static void growing_shapes_share_a_row_whose_figures_are_of_watched_calls(void **state)
{
    struct synthetic_process *process = ((struct fixture *)*state)->process;
    uint32_t stack = line_of(process, 7);
    for (uint32_t length = 100; length < 200; length++) {
        char arguments[64];
        snprintf(arguments, sizeof arguments, "[{\"type\":\"f16\",\"sizes\":[%u,64]}]", length);
        bool watched = length % 50 < 3;
        issue(process, call_at(process, stack, "aten::cat", arguments), watched, "cat", length,
              2 * US);
        issue(process, call_at(process, stack, "attention", arguments), watched, "flash", 8,
              length * US);
    }
    const struct profile *profile = analyse(*state);
    /* The first of each follows other launches, as a prefill does. */
    assert_int_equal(profile->attribution.operators.count, 4);
    assert_int_equal(operator_named(profile, "aten::cat", "f16[101..152,64]")->calls, 99);
    const struct operator_row *row = operator_named(profile, "attention", "f16[101..152,64]");
    assert_true(row->varies);
    assert_int_equal(row->calls, 99);
    assert_int_equal(row->variants.count, 5);
    assert_int_equal(row->variants.at[0].calls, 1);
    assert_int_equal(row->variants.at[0].gpu_ns, 152 * US);
}

static void a_launch_of_another_length_does_not_take_the_watched_shapes(void **state)
{
    struct synthetic_process *process = ((struct fixture *)*state)->process;
    struct call product = call_at(process, line_of(process, 7), "aten::mm", TENSOR(8));
    for (int i = 0; i < 100; i++)
        issue(process, product, i < 10, "gemm", 4, i < 50 ? 20 * US : 200 * US);
    const struct operator_row *row = operator_named(analyse(*state), "aten::mm", "f32[8,64]");
    assert_true(row->varies);
    assert_int_equal(row->calls, 100);
    assert_int_equal(row->variants.at[0].gpu_ns, 200 * US);
}

static void nodes_of_a_graph_keep_the_context_of_their_capture(void **state)
{
    struct synthetic_process *process = ((struct fixture *)*state)->process;
    uint32_t replay = line_of(process, 90);
    struct call product = call_at(process, line_of(process, 7), "aten::mm", TENSOR(8));
    for (int i = 0; i < 5; i++) {
        synthetic_called_by(process, replay, 0);
        synthetic_replay(process, 1);
        issue(process, product, true, "gemm", 4, 20 * US);
        issue(process, product, false, "added_by_hand", 4, 3 * US);
        synthetic_replay(process, 0);
    }
    const struct profile *profile = analyse(*state);
    assert_int_equal(operator_named(profile, "aten::mm", "f32[8,64]")->calls, 5);
    assert_int_equal(profile->attribution.coverage.carried_ns, 0);
    assert_int_equal(profile->attribution.lines.at[0].line, 7);
    assert_int_equal(profile->attribution.lines.at[1].line, 90);
    assert_int_equal(profile->attribution.lines.at[1].total.gpu_ns, 15 * US);
}

static void ranks_share_equal_contexts_whatever_their_ids(void **state)
{
    struct fixture *fixture = *state;
    struct synthetic_process *processes[] = {fixture->process,
                                             synthetic_process(&fixture->recording, 1, 0)};
    line_of(processes[1], 1);
    for (size_t i = 0; i < COUNT_OF(processes); i++)
        issue(processes[i], call_at(processes[i], line_of(processes[i], 7), "aten::mm", TENSOR(8)),
              true, "gemm", 4, US);
    const struct profile *profile = analyse(fixture);
    assert_int_equal(profile->trace.contexts.count, 3);
    assert_int_equal(operator_named(profile, "aten::mm", "f32[8,64]")->calls, 2);
}

static void nonsense_in_the_tree_costs_only_its_own_nodes(void **state)
{
    struct synthetic_process *process = ((struct fixture *)*state)->process;
    const struct record_context nodes[] = {
        {.id = 0, .name = "no id"},
        {.id = 5, .parent = 5, .name = "its own parent"},
        {.id = CONTEXT_IDS_MAX, .name = "too high"},
        {.id = 7, .parent = 6, .kind = 99, .name = "of a later version"},
        {.id = 8, .parent = 7, .kind = CONTEXT_OPERATOR, .name = "orphan", .detail = "[{"},
    };
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        synthetic_add(process, (struct record){RECORD_CONTEXT, .context = nodes[i]});
        issue(process, (struct call){nodes[i].id, nodes[i].id}, true, nodes[i].name, 1, US);
    }
    process->last_context = 10;
    uint32_t deep = 0;
    for (int i = 0; i < 3 * CONTEXT_DEPTH_MAX; i++)
        deep = synthetic_frame(process, deep, "deep.py", 1, "recurse");
    const struct profile *profile = analyse(*state);
    assert_int_equal(operator_named(profile, "orphan", "")->calls, 1);
    assert_int_equal(profile->attribution.coverage.operator_ns, US);
    assert_int_equal(profile->trace.contexts.count, 1 + CONTEXT_DEPTH_MAX);
}

static void the_filter_narrows_the_tables(void **state)
{
    struct fixture *fixture = *state;
    struct synthetic_process *process = fixture->process;
    issue(process, call_at(process, line_of(process, 1), "aten::mm", TENSOR(8)), true, "gemm", 4,
          US);
    issue(process, call_at(process, line_of(process, 2), "aten::add", TENSOR(8)), true, "add", 4,
          US);
    fixture->options.kernel = "gemm";
    const struct attribution *found = &analyse(fixture)->attribution;
    assert_int_equal(found->operators.count, 1);
    assert_int_equal(found->coverage.kernel_ns, US);
}

static void frameworks_are_told_from_the_users_code(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        bool in_framework;
    } files[] = {
        {TORCH "nn/functional.py", true},
        {"/usr/lib/python3/dist-packages/jax/_src/api.py", true},
        {"/usr/lib/python3.12/contextlib.py", true},
        {"/src/pytorch/torch/nn/modules/module.py", true},
        {"/tmp/torchinductor_me/ab/cabc.py", true},
        {"<frozen runpy>", true},
        {"/opt/torch/lib/python3.12/site-packages/transformers/cache_utils.py", false},
        {"/env/lib/python3.12/site-packages/torchvision/models/resnet.py", false},
        {"/home/me/torch/train.py", false},
        {"<string>", false},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct context_node frame = {"f", files[i].file, "", "", .kind = CONTEXT_PYTHON};
        if (frame_is_in_framework(&frame) != files[i].in_framework)
            fail_msg("%s", files[i].file);
    }
}

static void generated_code_is_not_a_line(void **state)
{
    (void)state;
    struct context_node frame = {"", "", "", "", .kind = CONTEXT_NATIVE};
    assert_true(frame_is_in_framework(&frame));
    frame.binary = "/home/me/stripped";
    assert_false(frame_is_in_framework(&frame));
}

static void assert_described(const char *first, const char *second, const char *expected)
{
    char *text = shapes_describe((const char *[]){first, second}, second ? 2 : 1);
    assert_string_equal(text, expected);
    free(text);
}

static void shapes_are_described(void **state)
{
    (void)state;
    assert_described("[{\"type\":\"bf16\",\"sizes\":[]},\"?\",null,[1,2],[{\"type\":\"f32\","
                     "\"tensors\":148,\"elements\":9}]]",
                     NULL, "bf16[], (148 tensors of f32[9])");
    assert_described("{\"m\":1,\"n\":2,\"k\":3,\"batch\":1,\"a\":\"f32\"}", NULL,
                     "f32 m=1 n=2 k=3");
    assert_described("{\"bytes\":8,\"ranks\":2}", "{\"bytes\":4,\"ranks\":2}",
                     "4..8 bytes, 2 ranks");
    assert_described(TENSOR(8), "[]", "f32[8,64] and others");
    assert_described("not JSON", NULL, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSIS_TEST(kernels_go_to_the_innermost_operator_and_the_users_line),
        ANALYSIS_TEST(earlier_launches_tell_equal_launches_apart),
        ANALYSIS_TEST(the_last_of_many_equal_layers_is_told_from_the_rest),
        ANALYSIS_TEST(a_launch_in_doubt_gets_its_line_and_no_operator),
        ANALYSIS_TEST(growing_shapes_share_a_row_whose_figures_are_of_watched_calls),
        ANALYSIS_TEST(a_launch_of_another_length_does_not_take_the_watched_shapes),
        ANALYSIS_TEST(nodes_of_a_graph_keep_the_context_of_their_capture),
        ANALYSIS_TEST(ranks_share_equal_contexts_whatever_their_ids),
        ANALYSIS_TEST(nonsense_in_the_tree_costs_only_its_own_nodes),
        ANALYSIS_TEST(the_filter_narrows_the_tables),
        cmocka_unit_test(frameworks_are_told_from_the_users_code),
        cmocka_unit_test(generated_code_is_not_a_line),
        cmocka_unit_test(shapes_are_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
