#include "inject/context/context.h"

#include "base/clock.h"
#include "base/intern.h"
#include "inject/core/gate.h"
#include "inject/core/operators.h"
#include "inject/core/session.h"
#include "inject/core/stack.h"
#include "inject/core/watch.h"

bool context_is_on;

int context_start(struct error *error)
{
    (void)error;
    context_is_on = !session_settings()->no_context;
    return 0;
}

void context_enable(bool on)
{
    if (!on)
        watch_rest();
}

static void add_caller(struct record_call *record)
{
    record->stack = stack_capture();
    record->caller = operators_caller(record->stack);
}

/* Backward passes have no stack to tell their kernels apart by, so the one before counts too. */
static void tell_watch(const struct record_call *record, uint64_t function, uint64_t shape)
{
    static _Thread_local uint64_t last_function;
    uint64_t kernel = hash_mix(hash_mix(function, record->stack), last_function);
    last_function = function;
    /* A launch has no time yet, and that of the last one is near enough. */
    int64_t time_ns = atomic_load_explicit(&driver_calls.last_launch_ns, memory_order_relaxed);
    time_ns = time_ns ? time_ns : wall_ns();
    watch_launch(&(struct watched_launch){time_ns, kernel, shape, operators_were_whole()});
}

/* Before the launch is timed, as the first look at a stack is slow. */
void context_enter_launch(struct driver_call *call, const CUpti_CallbackData *data)
{
    if (call->captured || !gate_is_open())
        return;
    add_caller(&call->record);
    if (!watch_has_sources())
        return;
    struct kernel_launch launch;
    call_read_launch(call->traits, data, &launch);
    const uint32_t *grid = launch.shape.grid;
    uint64_t shape = hash_mix(grid[0] | (uint64_t)grid[1] << 32,
                              grid[2] | (uint64_t)launch.shape.block[0] << 32);
    /* A kernel is known by its name: cuDNN builds a new function for each length of attention. */
    tell_watch(&call->record, call->kernel->hash, hash_mix(shape, (uintptr_t)launch.function));
}

void context_leave_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    (void)data;
    if (!call_is_recorded(call->traits) || !gate_is_open())
        return;
    if (!call->succeeded || !call_starts_work(call->traits)) {
        call->record.stack = stack_capture();
        return;
    }
    add_caller(&call->record);
    if (watch_has_sources())
        tell_watch(&call->record, call->traits.kind, 0);
}
