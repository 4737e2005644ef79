#include "inject/calls/calls.h"

#include "base/clock.h"
#include "inject/calls/uploads.h"
#include "inject/core/events.h"
#include "inject/core/gate.h"
#include "inject/core/session.h"

/* A first launch that takes longer has loaded code. */
static const int64_t LOADING_MIN_NS = 50 * NS_PER_US;

void calls_enable(bool on)
{
    struct error error;
    if (driver_calls_enable(on, &error) != 0)
        session_note(
            NOTE_OTHER, wall_ns(),
            "the host's calls are not recorded, so no work can be attributed to ranges: %s",
            error.text);
}

static inline bool is_wanted(const struct driver_call *call, const CUpti_CallbackData *data)
{
    /* A failed allocation takes time too. A failed launch or copy has no work to wait for. */
    if ((!call->succeeded && call_starts_work(call->traits)) || call->captured || !gate_is_open())
        return false;
    /* They differ if a stop hid the exit of the call that was entered, and this is a later one. */
    return data->correlationId == call->record.correlation;
}

static void note_launch(const struct record_call *record)
{
    atomic_store_explicit(&driver_calls.last_launch_ns, record->start_ns, memory_order_relaxed);
}

static void add_loading(const struct record_call *launch, const CUpti_CallbackData *data)
{
    struct record_call load = {
        .start_ns = launch->start_ns,
        .correlation = launch->correlation,
        .kind = CALL_LOAD,
        .duration_ns = wall_ns() - launch->start_ns,
        .function = data->functionName,
        .stack = launch->stack,
    };
    if (load.duration_ns > LOADING_MIN_NS)
        events_add_call(&load);
}

void calls_leave_launch(struct driver_call *call, const CUpti_CallbackData *data)
{
    const struct record_call *record = &call->record;
    if (!is_wanted(call, data))
        return;
    note_launch(record);
    /* The driver loads a kernel's code during its first launch, which can take milliseconds. */
    atomic_bool *was_launched = &call->kernel->was_launched;
    if (!driver_calls.counting && !*was_launched && !atomic_exchange(was_launched, true))
        add_loading(record, data);
    if (record->key)
        events_add_call(record);
    else
        events_add_launch(record);
}

void calls_enter_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    if (call->traits.form == FORM_ADDRESSES)
        call_read_addresses(data, &call->record);
}

void calls_leave_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    if (!call_is_recorded(call->traits) || !is_wanted(call, data))
        return;
    if (call->traits.form == FORM_ADDRESSES)
        call->record.content = uploads_compare(data->functionParams);
    if (call->traits.kind == CALL_LAUNCH || call->traits.kind == CALL_GRAPH_LAUNCH)
        note_launch(&call->record);
    events_add_call(&call->record);
}
