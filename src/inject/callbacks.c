#include "inject/callbacks.h"

#include <errno.h>

#include "base/clock.h"
#include "gpu/driver.h"
#include "inject/collectors.h"
#include "inject/core/devices.h"
#include "inject/core/gate.h"
#include "inject/core/session.h"
#include "inject/switching.h"

static const int64_t HOLD_BACK_NS = NS_PER_S;

/* Calls that the library makes during a callback are not followed. */
struct thread_state {
    struct driver_call call;
    CUpti_CallbackId id; /* of that call; 0 outside any */
    CUcontext context;   /* of the last call, if contexts were missed */
    bool in_callback;
};

static _Thread_local struct thread_state own_state;

static bool is_captured(struct call_traits traits, const CUpti_CallbackData *data)
{
    struct kernel_launch launch;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    call_read_launch(traits, data, &launch);
    return driver.cuStreamIsCapturing(launch.stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static void use_context(CUcontext context)
{
    uint32_t ordinal;
    struct error error;
    if (CUPTI_CALL(&error, cuptiGetDeviceId, context, &ordinal) == 0)
        devices_use(ordinal);
    else
        session_note(NOTE_NO_SAMPLING, wall_ns(),
                     "cannot tell which GPU is in use, so it has no samples or roofs: %s",
                     error.text);
}

static void enter(struct thread_state *thread, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    struct call_traits traits = driver_calls.traits[id];
    if (driver_calls.late && data->context && data->context != thread->context &&
        call_starts_work(traits)) {
        thread->context = data->context;
        use_context(data->context);
    }
    struct driver_call *call = &thread->call;
    thread->id = id;
    *call = (struct driver_call){{.correlation = data->correlationId, .kind = traits.kind},
                                 .traits = traits};
    if (call_is_launch(traits)) {
        call->kernel = kernel_names_launch(data->symbolName, data->correlationId);
        call->captured = driver_calls.captures > 0 && is_captured(traits, data);
        TELL_COLLECTORS(enter_launch, call, data);
    } else {
        TELL_COLLECTORS(enter_call, call, data);
    }
    if (traits.form == FORM_CAPTURE_BEGIN)
        driver_calls_count_capture(true);
    call->record.start_ns = wall_ns();
}

static void follow_outcome(struct call_traits traits, CUresult result)
{
    if ((traits.form == FORM_CAPTURE_BEGIN && result != CUDA_SUCCESS) ||
        (call_ends_capture(traits, result) && driver_calls.captures > 0))
        driver_calls_count_capture(false);
    if (traits.form == FORM_PROFILER_START || traits.form == FORM_PROFILER_STOP)
        switching_set(traits.form == FORM_PROFILER_START);
}

static void leave(struct thread_state *thread, const CUpti_CallbackData *data)
{
    struct driver_call *call = &thread->call;
    CUresult result = *(const CUresult *)data->functionReturnValue;
    call->succeeded = result == CUDA_SUCCESS;
    thread->id = 0;
    if (call_is_launch(call->traits)) {
        TELL_COLLECTORS(leave_launch, call, data);
        return;
    }
    call->record.duration_ns = wall_ns() - call->record.start_ns;
    call->record.function = data->functionName;
    TELL_COLLECTORS(leave_call, call, data);
    follow_outcome(call->traits, result);
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        driver_calls.contexts++;
        TELL_COLLECTORS(add_context, data->context);
        use_context(data->context);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        driver_calls.contexts--;
        kernel_names_doubt();
        TELL_COLLECTORS(remove_context, data->context);
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED && data->resourceDescriptor) {
        const CUpti_ModuleResourceData *module = data->resourceDescriptor;
        kernel_names_doubt();
        TELL_COLLECTORS(add_module, module->pCubin, module->cubinSize);
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING && data->resourceDescriptor) {
        const CUpti_ModuleResourceData *module = data->resourceDescriptor;
        kernel_names_doubt();
        TELL_COLLECTORS(remove_module, module->pCubin, module->cubinSize);
    } else if (data->resourceDescriptor) {
        TELL_COLLECTORS(change_graph, id, data->resourceDescriptor);
    }
}

/* The exit handlers of CUPTI and of the runtime free what a launch in another thread is using. So
 * such threads wait here for the process to end; not for ever, as a destructor may join them. */
static void hold_back(const CUpti_CallbackData *call)
{
    static _Thread_local bool was_held;
    if (call->callbackSite != CUPTI_API_ENTER || was_held ||
        pthread_equal(pthread_self(), driver_calls.exiting_thread))
        return;
    was_held = true;
    int saved_errno = errno;
    for (int64_t until_ns = steady_ns() + HOLD_BACK_NS; steady_ns() < until_ns;)
        sleep_ns(HOLD_BACK_NS);
    errno = saved_errno;
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    /* Volatile, or the compiler would call __tls_get_addr at each use. */
    struct thread_state *volatile found = &own_state;
    struct thread_state *thread = found;
    if (driver_calls.exiting && domain == CUPTI_CB_DOMAIN_DRIVER_API && !thread->in_callback &&
        !thread->id)
        hold_back(data);
    /* The program's code is loaded lazily, and a call of the library's own may be what loads it. */
    if (thread->in_callback && domain == CUPTI_CB_DOMAIN_RESOURCE &&
        id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        on_resource(id, data);
    if (thread->in_callback || (gate_is_shut_for_good() && !thread->id))
        return;
    int saved_errno = errno;
    thread->in_callback = true;
    const CUpti_CallbackData *call = data;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    else if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= CALLBACK_IDS_MAX ||
             driver_calls.traits[id].form == FORM_IGNORED)
        ; /* another client in the process can turn on more than was asked for */
    else if (call->callbackSite == CUPTI_API_EXIT && id == thread->id)
        leave(thread, call);
    else if (call->callbackSite == CUPTI_API_ENTER && !(thread->id && thread->call.holds_lock))
        enter(thread, id, call);
    thread->in_callback = false;
    errno = saved_errno;
}

int callbacks_subscribe(struct error *error)
{
    return subscription_start(on_callback, error);
}
