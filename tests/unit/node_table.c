#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "inject/graphs/node_table.h"

static const int64_t LONG_NS = 1000 * NS_PER_S;

static uint64_t node(uint32_t graph, uint32_t index)
{
    return (uint64_t)graph << 32 | index;
}

static bool set(uint32_t graph, uint32_t index, uint32_t context)
{
    return node_table_set(node(graph, index), (struct node_origin){.caller.context = context});
}

static uint32_t find(uint32_t graph, uint32_t index, uint32_t correlation)
{
    return node_table_find(node(graph, index), correlation).caller.context;
}

static void a_destroyed_graph_stays_until_it_is_old(void **state)
{
    (void)state;
    assert_true(set(1, 100, 7) && node_table_copy(node(2, 0), node(1, 100)));
    node_table_retire(1);
    node_table_sweep(LONG_NS);
    assert_int_equal(find(1, 100, 0), 7);
    node_table_sweep(0);
    assert_int_equal(find(1, 100, 0), 0);
    assert_int_equal(find(2, 0, 0), 7);
}

static void updates_are_told_apart_where_correlations_wrap(void **state)
{
    (void)state;
    assert_true(set(3, 0, 10) && set(3, 1, 11) && set(4, 0, 20) && set(5, 0, 30));
    assert_true(node_table_update(node(3, 0), node(4, 0), UINT32_MAX - 1));
    assert_true(node_table_update(node(3, 0), node(5, 0), 5));
    assert_int_equal(find(3, 0, UINT32_MAX - 2), 10);
    assert_int_equal(find(3, 0, 4), 20);
    assert_int_equal(find(3, 0, 5), 30);
    assert_int_equal(find(3, 1, 4), 11);
    node_table_sweep(0);
    assert_int_equal(find(3, 0, UINT32_C(3) << 30), 30);
}

static void a_new_kernel_reaches_the_copy_wherever_that_lies(void **state)
{
    (void)state;
    static const struct kernel_name kernel;
    assert_true(set(6, 5, 40) && set(6, 2, 41) && set(7, 0, 42));
    assert_true(node_table_copy(node(8, 2), node(6, 5)) && node_table_copy(node(8, 5), node(6, 2)));
    assert_true(node_table_update(node(8, 2), node(7, 0), 10));
    assert_true(node_table_update_kernel(8, node(6, 5), &kernel, 20));
    assert_null(node_table_find(node(8, 2), 19).kernel);
    assert_ptr_equal(node_table_find(node(8, 2), 20).kernel, &kernel);
    assert_int_equal(find(8, 2, 20), 42);
    assert_null(node_table_find(node(8, 5), 20).kernel);
    assert_null(node_table_find(node(6, 5), 20).kernel);
}

static void a_full_table_keeps_what_it_has_and_takes_more_once_graphs_are_destroyed(void **state)
{
    (void)state;
    const uint32_t first = 100;
    const uint32_t nodes = 1 << 16;
    assert_false(set(first - 1, UINT32_MAX, 1));
    uint32_t graph = first;
    while (set(graph, nodes - 1, graph))
        graph++;
    size_t fitting = NODE_TABLE_MAX_BYTES / (nodes * sizeof(struct node_origin));
    assert_in_range(graph - first, fitting - 1, fitting);
    assert_int_equal(find(first, nodes - 1, 0), first);
    node_table_retire(first);
    node_table_sweep(0);
    assert_true(set(graph, nodes - 1, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_destroyed_graph_stays_until_it_is_old),
        cmocka_unit_test(updates_are_told_apart_where_correlations_wrap),
        cmocka_unit_test(a_new_kernel_reaches_the_copy_wherever_that_lies),
        cmocka_unit_test(a_full_table_keeps_what_it_has_and_takes_more_once_graphs_are_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
