/* When the sampler changes its interval, which loses samples. The CPU times are synthetic. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "sampler/pace.h"
#include "sampler/sampler_count.h"

enum {
    PYTORCH_DEFAULT_NS = 311300,
    NATIVE_DEFAULT_NS = 173300,
    SLOW_HOST_SAMPLE_NS = 150000,
    REVIEWS = 10,
};

static const int64_t PERIOD_NS = 2 * NS_PER_S;

/* These take the place of the real count, which would see the samplers of other tests. */
static int samplers;

void sampler_count_join(void)
{
}

int sampler_count(void)
{
    return samplers;
}

/* Returns how often the interval changed. */
static int run(struct pace *pace, int64_t asked_ns, int64_t sample_cpu_ns)
{
    int changes = 0;
    pace_init(pace, asked_ns);
    pace_restart(pace, 0, 0);
    for (int review = 1; review <= REVIEWS; review++) {
        pace->cpu_ns -= PERIOD_NS / pace->interval_ns * sample_cpu_ns;
        changes += pace_review(pace, review * PERIOD_NS, 0);
    }
    return changes;
}

static void a_lone_sampler_that_keeps_up_leaves_no_gap(void **state)
{
    (void)state;
    struct pace pace;
    samplers = 1;
    assert_int_equal(run(&pace, PYTORCH_DEFAULT_NS, SLOW_HOST_SAMPLE_NS), 0);
    assert_int_equal(run(&pace, NATIVE_DEFAULT_NS, SLOW_HOST_SAMPLE_NS), 0);
}

static void one_that_fills_its_core_slows_down_once(void **state)
{
    (void)state;
    struct pace pace;
    samplers = 1;
    assert_int_equal(run(&pace, NATIVE_DEFAULT_NS, NATIVE_DEFAULT_NS), 1);
    assert_in_range(pace.interval_ns, NATIVE_DEFAULT_NS * 1.2, NATIVE_DEFAULT_NS * 1.5);
}

static void eight_share_two_cores(void **state)
{
    (void)state;
    struct pace pace;
    samplers = 8;
    assert_int_equal(run(&pace, PYTORCH_DEFAULT_NS, SLOW_HOST_SAMPLE_NS), 1);
    assert_true((int64_t)samplers * SLOW_HOST_SAMPLE_NS <= 2 * pace.interval_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_sampler_that_keeps_up_leaves_no_gap),
        cmocka_unit_test(one_that_fills_its_core_slows_down_once),
        cmocka_unit_test(eight_share_two_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
