#include "inject/core/devices.h"

#include <pthread.h>

#include "adapter/client.h"
#include "base/clock.h"
#include "gpu/cupti.h"
#include "gpu/driver.h"
#include "inject/core/session.h"
#include "job/cache.h"
#include "sampler/client.h"

/* Not round: an interval that divides the program's period sees the same cuts in every iteration,
 * and the fit cannot tell its kernels apart. The coarse one takes under half a core on a slow host,
 * where a sample takes 140 us of CPU. */
static const int64_t FINE_INTERVAL_NS = 173300;
static const int64_t COARSE_INTERVAL_NS = 311300;

static struct device {
    struct device_info info;
    int64_t interval_ns;
    bool known;
    bool sampled;
} devices[DEVICES_MAX];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool samples_wanted;

/* A PyTorch program repeats its kernels, and their shapes give their work, so it can spare the CPU.
 * Any other depends on samples alone, and many of its kernels may run only once. */
static int64_t choose_interval(const struct settings *settings)
{
    if (settings->interval_ns)
        return settings->interval_ns;
    bool has_shapes = !settings->no_context && adapter_is_needed();
    return has_shapes ? COARSE_INTERVAL_NS : FINE_INTERVAL_NS;
}

static void ask_sampler(struct device *device, enum sampler_request request)
{
    const struct settings *settings = session_settings();
    struct sampler_job job = {session_directory(), cupti.path, device->interval_ns,
                              settings->max_bytes};
    struct error error;
    device->sampled = sampler_ask(&job, device->info.uuid, request, &error) == 0;
    if (!device->sampled)
        session_note(NOTE_NO_SAMPLING, wall_ns(), "%s: %s",
                     request == REQUEST_LEAVE ? "sampling stopped" : "tracing without sampling",
                     error.text);
}

static void add_device(struct device *device, uint32_t ordinal, bool program_waits)
{
    int64_t start_ns = wall_ns();
    struct error error;
    device->known = true;
    device->interval_ns = choose_interval(session_settings());
    if (driver_describe_device((int)ordinal, &device->info, &error) != 0) {
        session_note(NOTE_OTHER, start_ns, "cannot describe GPU %u: %s", ordinal, error.text);
        return;
    }
    session_add(&(struct record){RECORD_DEVICE, .device = device->info});
    session_flush();
    cache_copy_into(&device->info, session_directory());
    if (settings_always_sample(session_settings()))
        ask_sampler(device, samples_wanted ? REQUEST_SAMPLE : REQUEST_PAUSE);
    if (program_waits)
        session_pause(start_ns, PAUSE_START_UP);
}

static void use(uint32_t ordinal, bool program_waits)
{
    pthread_mutex_lock(&lock);
    if (ordinal < DEVICES_MAX && !devices[ordinal].known)
        add_device(&devices[ordinal], ordinal, program_waits);
    pthread_mutex_unlock(&lock);
}

void devices_use(uint32_t ordinal)
{
    use(ordinal, true);
}

void devices_use_active(void)
{
    int count = 0;
    driver.cuDeviceGetCount(&count);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        CUdevice device;
        unsigned flags;
        int active;
        if (driver.cuDeviceGet(&device, ordinal) == CUDA_SUCCESS &&
            driver.cuDevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active)
            use((uint32_t)ordinal, false);
    }
}

static void ask_all(enum sampler_request request)
{
    pthread_mutex_lock(&lock);
    samples_wanted = request == REQUEST_SAMPLE;
    for (size_t i = 0; i < DEVICES_MAX; i++) {
        if (devices[i].sampled)
            ask_sampler(&devices[i], request);
        devices[i].sampled &= request != REQUEST_LEAVE;
    }
    pthread_mutex_unlock(&lock);
}

void devices_want_samples(bool wanted)
{
    ask_all(wanted ? REQUEST_SAMPLE : REQUEST_PAUSE);
}

void devices_leave(void)
{
    ask_all(REQUEST_LEAVE);
}

bool devices_sample(uint32_t ordinal, bool on)
{
    pthread_mutex_lock(&lock);
    struct device *device = &devices[ordinal];
    if (device->known && on != device->sampled)
        ask_sampler(device, on ? REQUEST_SAMPLE : REQUEST_LEAVE);
    bool is_sampled = device->sampled &= on;
    pthread_mutex_unlock(&lock);
    return is_sampled;
}
