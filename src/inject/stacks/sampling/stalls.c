#include "inject/stacks/sampling/stalls.h"

#include <errno.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/signals.h"
#include "inject/core/gate.h"
#include "inject/core/session.h"
#include "inject/stacks/frames.h"
#include "inject/stacks/native_frames.h"
#include "inject/stacks/python_frames.h"
#include "inject/stacks/python_runtime.h"
#include "inject/stacks/sampling/cpu_timer.h"
#include "inject/stacks/sampling/pending.h"
#include "inject/stacks/sampling/task.h"
#include "inject/stacks/sampling/threads.h"

enum {
    /* A long stall needs no fine samples: their interval grows to this part of its length. */
    STALL_PARTS = 32,
    /* The thread rests this many times as long as it has worked, sooner or later. */
    REST_FACTOR = 10,
};

static const int64_t TICK_NS = NS_PER_MS;
static const int64_t TICK_MAX_NS = 20 * NS_PER_MS;
static const int64_t INTERVAL_MAX_NS = 100 * NS_PER_MS;
static const int64_t NOTABLE_NS = 10 * NS_PER_MS;
static const int64_t DEBT_MAX_NS = NS_PER_S;
static const int64_t START_WAIT_NS = 2 * NS_PER_S;
static const int64_t START_POLL_NS = 100 * NS_PER_US;

/* A stretch in which one thread makes no driver call. */
struct stall {
    uint32_t thread;
    uint32_t activity;
    int64_t start_ns;
    int64_t sampled_ns; /* it has been looked at up to here */
    /* A native thread that runs is caught less often. */
    int64_t uncaught_ns;
    uint32_t caught_stack;
};

bool stalls_is_on;
static atomic_bool has_started;
static bool can_unwind;
static atomic_bool misses_unwinder; /* for a stall that is worth explaining */
static struct stall stalls[SAMPLED_THREADS_MAX];
static struct peeker peeker;

static void add_sample(const struct stall *stall, int64_t duration_ns, uint32_t stack,
                       enum sampled_state state)
{
    if (duration_ns > 0)
        pending_add(&(struct record_host_sample){stall->sampled_ns - duration_ns, duration_ns,
                                                 stall->thread, stack, state});
}

static bool goes_on(const struct stall *stall)
{
    const struct launching_thread *thread = &launching_threads[stall - stalls];
    return thread->id == stall->thread && thread->activity == stall->activity;
}

/* A thread with no Python frames, such as autograd's, is only waiting for work. */
static void sample_python(struct stall *stall, int64_t duration_ns)
{
    const struct launching_thread *thread = &launching_threads[stall - stalls];
    uintptr_t state = thread->python_state;
    uint32_t stack = state ? python_sample(&peeker, state, thread->handle) : 0;
    if (!stack)
        return;
    enum sampled_state doing = python_is_collecting(&peeker, state)
                                   ? HOST_COLLECTING
                                   : task_read_state(stall->thread).state;
    if (goes_on(stall))
        add_sample(stall, duration_ns, stack, doing);
}

static void add_uncaught(struct stall *stall)
{
    add_sample(stall, stall->uncaught_ns, stall->caught_stack, HOST_RUNNING);
    stall->uncaught_ns = 0;
}

static void take_catch(struct stall *stall)
{
    const struct thread_snapshot *snapshot =
        cpu_timer_take((size_t)(stall - stalls), stall->activity);
    if (!snapshot)
        return;
    uintptr_t addresses[STACK_DEPTH_MAX];
    stall->caught_stack =
        native_add_frames(addresses, unwind_thread(&peeker, snapshot, addresses), true);
    add_uncaught(stall);
}

/* If the thread has moved on meanwhile, what was read of its stack may be a mixture. */
static void sample_blocked(struct stall *stall, int64_t duration_ns, struct task_state task)
{
    struct thread_snapshot snapshot = {.instruction = task.instruction,
                                       .stack_pointer = task.stack_pointer};
    uintptr_t addresses[STACK_DEPTH_MAX];
    size_t count = unwind_thread(&peeker, &snapshot, addresses);
    struct task_state after = task_read_state(stall->thread);
    if (after.stack_pointer == task.stack_pointer && after.instruction == task.instruction)
        add_sample(stall, duration_ns, native_add_frames(addresses, count, true), task.state);
}

static void sample_native(struct stall *stall, int64_t duration_ns)
{
    struct task_state task = task_read_state(stall->thread);
    if (!goes_on(stall))
        return;
    if (can_unwind && task.instruction) {
        sample_blocked(stall, duration_ns, task);
    } else if (can_unwind && task.state == HOST_RUNNING) {
        stall->uncaught_ns += duration_ns;
        take_catch(stall);
        if (!cpu_timer_arm((size_t)(stall - stalls), stall->thread))
            add_uncaught(stall);
    } else {
        add_sample(stall, duration_ns, 0, task.state);
        if (!can_unwind && stall->sampled_ns - stall->start_ns >= NOTABLE_NS)
            misses_unwinder = true;
    }
}

static int64_t interval_of(const struct stall *stall, int64_t now_ns)
{
    int64_t interval_ns = (now_ns - stall->start_ns) / STALL_PARTS;
    return interval_ns < INTERVAL_MAX_NS ? interval_ns : INTERVAL_MAX_NS;
}

static void begin_anew(struct stall *stall, int64_t now_ns)
{
    size_t place = (size_t)(stall - stalls);
    if (stall->uncaught_ns) {
        take_catch(stall);
        add_uncaught(stall);
    }
    cpu_timer_cancel(place);
    *stall = (struct stall){.thread = launching_threads[place].id,
                            .activity = launching_threads[place].activity,
                            .start_ns = now_ns,
                            .sampled_ns = now_ns};
}

/* Returns how soon it should be looked at again. */
static int64_t look_at(struct stall *stall, int64_t now_ns)
{
    if (!goes_on(stall) || now_ns < stall->sampled_ns || !gate_is_open())
        begin_anew(stall, now_ns);
    if (!stall->thread || !gate_is_open())
        return TICK_MAX_NS;
    /* The thread may be waiting for the GPU, and stall as soon as that is done. */
    if (stall->activity % 2)
        return TICK_NS;
    int64_t duration_ns = now_ns - stall->sampled_ns;
    if (duration_ns > interval_of(stall, now_ns)) {
        stall->sampled_ns = now_ns;
        if (python_has_started())
            sample_python(stall, duration_ns);
        else if (python.presence != PYTHON_UNREADABLE)
            sample_native(stall, duration_ns);
    }
    return interval_of(stall, now_ns);
}

/* Returns how soon the next tick is wanted. */
static int64_t look_at_all(void)
{
    int64_t now_ns = wall_ns();
    /* Until the first launch, there is no thread to set the pace. */
    int64_t rest_ns = launching_threads[0].activity || !gate_is_open() ? TICK_MAX_NS : TICK_NS;
    for (size_t i = 0; i < SAMPLED_THREADS_MAX; i++) {
        if (!stalls[i].thread && !launching_threads[i].id)
            continue;
        int64_t wanted_ns = look_at(&stalls[i], now_ns);
        rest_ns = wanted_ns < rest_ns ? wanted_ns : rest_ns;
    }
    return rest_ns > TICK_NS ? rest_ns : TICK_NS;
}

static void run_ticks(void)
{
    int64_t worked_ns = 0;
    int64_t debt_ns = 0;
    while (!gate_is_shut_for_good() && !driver_calls.exiting) {
        int64_t rest_ns = look_at_all();
        int64_t before_ns = worked_ns;
        worked_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        debt_ns += REST_FACTOR * (worked_ns - before_ns);
        if (debt_ns - DEBT_MAX_NS > rest_ns)
            rest_ns = debt_ns - DEBT_MAX_NS;
        debt_ns = debt_ns > rest_ns ? debt_ns - rest_ns : 0;
        sleep_ns(rest_ns);
    }
}

/* The thread opens files all the time, so it takes a table of descriptors of its own. Else it could
 * take a number that the program has just closed, and counts on getting back. */
static void *run(void *unused)
{
    descriptors_unshare();
    has_started = true;
    run_ticks();
    return unused;
}

static bool can_peek(void)
{
    peeker_reset(&peeker);
    peek_byte(&peeker, (uintptr_t)&stalls_is_on);
    return !peeker.failed;
}

/* Returns an errno. It waits for the thread to have its table, since a lock that the program closed
 * meanwhile would still be held when the program takes it again. */
static int start_thread(void)
{
    pthread_t thread;
    sigset_t mask = signals_hold();
    int cause = pthread_create(&thread, NULL, run, NULL);
    signals_restore(&mask);
    if (cause != 0)
        return cause;
    pthread_setname_np(thread, "curoof-stacks");
    pthread_detach(thread);
    for (int64_t until_ns = steady_ns() + START_WAIT_NS; !has_started && steady_ns() < until_ns;)
        sleep_ns(START_POLL_NS);
    return 0;
}

int stalls_start(struct error *error)
{
    (void)error;
    if (session_settings()->no_context || python.presence == PYTHON_UNREADABLE)
        return 0;
    can_unwind = !python_has_started() && unwind_start();
    bool may_peek = can_peek();
    int cause = may_peek ? start_thread() : errno;
    stalls_is_on = may_peek && cause == 0;
    if (!stalls_is_on)
        session_note(NOTE_NO_CONTEXT, wall_ns(),
                     "the host's stalls get no lines, because %s failed: %s",
                     may_peek ? "starting a thread" : "process_vm_readv", strerror(cause));
    return 0;
}

/* Only its own thread writes the count. */
static void count_activity(struct launching_thread *thread, bool is_in_call)
{
    uint32_t activity = atomic_load_explicit(&thread->activity, memory_order_relaxed);
    atomic_store_explicit(&thread->activity, (activity | 1) + 1 + is_in_call, memory_order_relaxed);
    atomic_store_explicit(&thread->python_state, python_this_thread(), memory_order_relaxed);
}

void stalls_enter_launch(struct driver_call *call, const CUpti_CallbackData *data)
{
    (void)data;
    struct launching_thread *thread = call->captured ? NULL : threads_own(true);
    if (thread)
        count_activity(thread, false);
}

static void note_call(const struct driver_call *call, bool enters)
{
    if (!call_is_recorded(call->traits))
        return;
    struct launching_thread *thread = threads_own(call_starts_work(call->traits));
    if (thread)
        count_activity(thread, enters);
}

void stalls_enter_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    (void)data;
    note_call(call, true);
}

void stalls_leave_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    (void)data;
    note_call(call, false);
}

void stalls_flush(void)
{
    static bool has_said;
    pending_write();
    if (misses_unwinder && !has_said) {
        has_said = true;
        session_note(
            NOTE_NO_CONTEXT, wall_ns(),
            "the host's stalls get no lines, because that needs x86-64, and libunwind both "
            "here and where curoof was built");
    }
}
