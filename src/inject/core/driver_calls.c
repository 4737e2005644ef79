#include "inject/core/driver_calls.h"

struct driver_calls driver_calls;

static atomic_bool is_recording;

static int enable_calls(bool recorded, bool on, struct error *error)
{
    bool any_refused = false;
    bool any_taken = false;
    for (CUpti_CallbackId id = 1; id < CALLBACK_IDS_MAX; id++) {
        struct call_traits call = driver_calls.traits[id];
        /* Counting holds a lock from a call's entry to its exit, so it must see both. */
        bool switches = call_is_recorded(call) && call.form != FORM_IMPORT &&
                        call.form != FORM_INSTANTIATE && !driver_calls.counting;
        if (call.form == FORM_IGNORED || switches != recorded)
            continue;
        CUptiResult result =
            subscription_enable(SUBSCRIBER_LIBRARY, on, CUPTI_CB_DOMAIN_DRIVER_API, id);
        /* A CUPTI newer than the driver names calls that the driver lacks, and refuses them. */
        if (cupti_check(result, "cuptiEnableCallback", error) != 0 &&
            result != CUPTI_ERROR_INVALID_PARAMETER)
            return -1;
        any_refused |= result != CUPTI_SUCCESS;
        any_taken |= result == CUPTI_SUCCESS;
    }
    return any_refused && !any_taken ? -1 : 0;
}

static int enable_resource(CUpti_CallbackId id, struct error *error)
{
    return cupti_check(subscription_enable(SUBSCRIBER_LIBRARY, true, CUPTI_CB_DOMAIN_RESOURCE, id),
                       "cuptiEnableCallback", error);
}

int driver_calls_start(struct error *error)
{
    /* By name, so that the entry points of a later driver are followed too. */
    bool named = false;
    for (CUpti_CallbackId id = 1; id < CALLBACK_IDS_MAX; id++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
            name)
            driver_calls.traits[id] = call_classify(name);
        named |= name != NULL;
    }
    if (!named)
        return error_set(error, "cuptiGetCallbackName knows no driver call");
    if (enable_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, error) != 0 ||
        enable_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, error) != 0 ||
        enable_resource(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, error) != 0 ||
        enable_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, error) != 0)
        return -1;
    return enable_calls(false, true, error);
}

static bool wants_launches(void)
{
    return is_recording || driver_calls.counting || driver_calls.captures > 0;
}

/* Another thread may change what is wanted meanwhile, and the last to finish puts it right. */
static void settle_launches(void)
{
    bool on;
    do {
        on = wants_launches();
        for (CUpti_CallbackId id = 1; id < CALLBACK_IDS_MAX; id++)
            if (call_is_launch(driver_calls.traits[id]))
                subscription_enable(SUBSCRIBER_LIBRARY, on, CUPTI_CB_DOMAIN_DRIVER_API, id);
    } while (on != wants_launches());
}

int driver_calls_enable(bool on, struct error *error)
{
    is_recording = on;
    int result = enable_calls(true, on, error);
    if (!on && driver_calls.captures > 0)
        settle_launches();
    return result;
}

void driver_calls_count_capture(bool begins)
{
    driver_calls.captures += begins ? 1 : -1;
    if (!is_recording && !driver_calls.counting)
        settle_launches();
}
