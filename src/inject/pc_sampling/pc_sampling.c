#include "inject/pc_sampling/pc_sampling.h"

#include "base/clock.h"
#include "base/signals.h"
#include "gpu/driver.h"
#include "inject/core/devices.h"
#include "inject/core/session.h"
#include "inject/pc_sampling/modules.h"
#include "inject/pc_sampling/turns.h"

/* A context loses its turn to another after so long with no launch. */
static const int64_t IDLE_NS = NS_PER_S;
static const int64_t LOCK_WAIT_NS = 2 * NS_PER_S;
static const int64_t KERNELS_WAIT_NS = 2 * NS_PER_S;
static const int64_t RETRY_NS = 5 * NS_PER_S;
/* These are within what a signal or an exec, and what an exit, waits for the whole recording. */
static const int64_t STOP_WAIT_NS = 2 * NS_PER_S;
static const int64_t EXIT_WAIT_NS = 6 * NS_PER_S;

bool pc_sampling_is_on;

static struct sampled_gpu gpus[DEVICES_MAX];
static atomic_uint gpu_count; /* above the highest ordinal so far */
static atomic_bool wanted;
static atomic_bool gave_way;
static atomic_bool has_unloaded;
static atomic_int stopping; /* threads */

#define EACH_GPU(gpu) for (struct sampled_gpu *gpu = gpus; gpu < gpus + gpu_count; gpu++)

int pc_sampling_start(struct error *error)
{
    if (!session_settings()->lines)
        return 0;
    if (pc_sampler_check_cupti(error) != 0) {
        session_note(NOTE_NO_LINES, wall_ns(), "tracing without source lines: %s", error->text);
        return 0;
    }
    for (uint32_t ordinal = 0; ordinal < DEVICES_MAX; ordinal++) {
        gpus[ordinal].ordinal = ordinal;
        pthread_mutex_init(&gpus[ordinal].lock, NULL);
    }
    pc_sampling_is_on = true;
    return 0;
}

/* Starting or stopping may wait for the GPU, which would spoil a capture. */
static bool may_begin(void)
{
    return wanted && !gave_way && !driver_calls.exiting && driver_calls.captures == 0;
}

static struct sampled_gpu *gpu_of(CUcontext context)
{
    uint32_t ordinal;
    if (cupti.cuptiGetDeviceId(context, &ordinal) != CUPTI_SUCCESS || ordinal >= DEVICES_MAX)
        return NULL;
    for (uint32_t count = gpu_count; count <= ordinal;)
        atomic_compare_exchange_weak(&gpu_count, &count, ordinal + 1);
    return &gpus[ordinal];
}

static bool is_idle(const struct sampled_gpu *gpu)
{
    return !gpu->launched && steady_ns() - gpu->active_ns >= IDLE_NS;
}

static void note_other_context(struct sampled_gpu *gpu)
{
    static atomic_bool noted;
    if (!atomic_exchange(&noted, true))
        session_note(NOTE_NO_LINES, wall_ns(),
                     "some launches have no samples, as the program uses several contexts on one "
                     "GPU, and only one can be sampled at a time");
    gpu->next_try_ns = steady_ns() + IDLE_NS / 4;
}

/* CUPTI waits for the context's kernels, and one of them may be waiting for the launch that this
 * thread is about to make. So the wait comes first, with a limit. */
static bool falls_idle(CUcontext context)
{
    CUevent event;
    if (!driver.cuCtxRecordEvent ||
        driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return true;
    int64_t until_ns = steady_ns() + KERNELS_WAIT_NS;
    bool is_busy = driver.cuCtxRecordEvent(context, event) == CUDA_SUCCESS;
    while (is_busy && (is_busy = driver.cuEventQuery(event) == CUDA_ERROR_NOT_READY) &&
           steady_ns() < until_ns)
        sleep_ns(NS_PER_MS);
    driver.cuEventDestroy(event);
    return !is_busy;
}

static void note_busy_context(struct sampled_gpu *gpu)
{
    static atomic_bool noted;
    if (!atomic_exchange(&noted, true))
        session_note(NOTE_NO_LINES, wall_ns(),
                     "some launches have no samples, as sampling can start only while no kernel "
                     "runs");
    gpu->busy_wait_ns = gpu->busy_wait_ns ? 2 * gpu->busy_wait_ns : RETRY_NS;
    gpu->next_try_ns = steady_ns() + gpu->busy_wait_ns;
}

static void begin_turn(struct sampled_gpu *gpu, CUcontext context)
{
    bool can_begin = falls_idle(context);
    loan_end(&gpu->loans, gpu->ordinal);
    if (can_begin)
        turn_begin(gpu, context);
    else
        note_busy_context(gpu);
    /* CUPTI has loaded libraries by now, and the recording must end before they do. */
    static atomic_bool is_renewed;
    if (gpu->context && !atomic_exchange(&is_renewed, true))
        session_renew_exit_handler();
}

static void lend(struct sampled_gpu *gpu, CUcontext context)
{
    if (!falls_idle(context)) {
        loan_forgo(&gpu->loans);
        return;
    }
    turn_end(gpu);
    loan_begin(&gpu->loans, gpu->ordinal);
}

static void change_turn(struct sampled_gpu *gpu, CUcontext context)
{
    if (gpu->context && !gpu->is_broken && gpu->context != context && !is_idle(gpu)) {
        note_other_context(gpu);
        return;
    }
    int64_t start_ns = wall_ns();
    enum pause_reason reason = gpu->began_ns ? PAUSE_HANDING_OVER : PAUSE_START_UP;
    if (gpu->is_broken || gpu->context != context)
        turn_end(gpu);
    else if (loan_is_due(&gpu->loans))
        lend(gpu, context);
    else
        return;
    if (!gpu->context && gpu->next_try_ns != INT64_MAX && !loan_lasts(&gpu->loans))
        begin_turn(gpu, context);
    session_pause(start_ns, reason);
}

static bool may_change(const struct sampled_gpu *gpu)
{
    return may_begin() && steady_ns() >= gpu->next_try_ns && !loan_lasts(&gpu->loans);
}

/* A launch that finds the lock busy for long goes on without samples. */
static void ask_for_change(struct sampled_gpu *gpu, CUcontext context)
{
    if (!may_change(gpu))
        return;
    if (!turn_lock(gpu, LOCK_WAIT_NS)) {
        gpu->next_try_ns = steady_ns() + RETRY_NS;
        return;
    }
    if (may_change(gpu))
        change_turn(gpu, context);
    turn_unlock(gpu);
}

static struct sampled_gpu *gpu_sampling(CUcontext context)
{
    EACH_GPU (gpu)
        if (gpu->context == context && !gpu->is_broken)
            return gpu;
    return NULL;
}

static void before_kernels(CUcontext context, bool is_new)
{
    struct sampled_gpu *sampling = gpu_sampling(context);
    struct sampled_gpu *gpu = sampling ? sampling : gpu_of(context);
    if (!gpu)
        return;
    if (is_new)
        gpu->loans.saw_new_kernel = true;
    if (!sampling || loan_is_due(&gpu->loans))
        ask_for_change(gpu, context);
    if (!gpu->launched && gpu->context == context)
        gpu->launched = true;
}

void pc_sampling_enter_launch(struct driver_call *call, const CUpti_CallbackData *data)
{
    if (!call->captured && data->context)
        before_kernels(data->context, !call->kernel->was_launched);
}

void pc_sampling_enter_call(struct driver_call *call, const CUpti_CallbackData *data)
{
    if (call->traits.kind == CALL_GRAPH_LAUNCH && data->context)
        before_kernels(data->context, false);
}

void pc_sampling_remove_context(CUcontext context)
{
    EACH_GPU (gpu) {
        /* Even if its turn is over, another thread may still be ending it. */
        if (gpu->sampler.context != context)
            continue;
        if (turn_lock(gpu, LOCK_WAIT_NS)) {
            if (gpu->context == context)
                turn_end(gpu);
            turn_unlock(gpu);
        } else if (atomic_compare_exchange_strong(&gpu->context, &(CUcontext){context}, NULL)) {
            gpu->next_try_ns = INT64_MAX;
            session_note(NOTE_NO_LINES, wall_ns(),
                         "later kernels have no source lines, as CUPTI did not answer in time");
        }
    }
}

/* New code can take the addresses of code that was unloaded, so CUPTI asks to be read in between.
 */
void pc_sampling_add_module(const void *cubin, size_t size)
{
    if (atomic_exchange(&has_unloaded, false)) {
        EACH_GPU (gpu) {
            if (!gpu->context || !turn_lock(gpu, 0))
                continue;
            if (gpu->context)
                turn_read(gpu);
            turn_unlock(gpu);
        }
    }
    modules_add(cubin, size);
}

void pc_sampling_remove_module(const void *cubin, size_t size)
{
    modules_remove(cubin, size);
    has_unloaded = true;
}

static bool is_due_to_end(const struct sampled_gpu *gpu)
{
    return !wanted || gave_way || gpu->next_try_ns == INT64_MAX;
}

/* The library's threads have no context of their own. */
static void in_context(struct sampled_gpu *gpu, void (*act)(struct sampled_gpu *))
{
    CUcontext context = gpu->context;
    if (!context || gpu->sampler.is_abandoned)
        return;
    driver.cuCtxSetCurrent(context);
    act(gpu);
    if (!gpu->sampler.is_abandoned)
        driver.cuCtxSetCurrent(NULL);
}

static void *end_turn(void *argument)
{
    struct sampled_gpu *gpu = argument;
    signals_admit_faults();
    if (turn_lock(gpu, STOP_WAIT_NS)) {
        in_context(gpu, turn_end);
        turn_unlock(gpu);
    }
    stopping--;
    return NULL;
}

/* In a thread of its own, because CUPTI waits for the kernels that are running. */
static void begin_to_end(struct sampled_gpu *gpu)
{
    pthread_t thread;
    stopping++;
    sigset_t mask = signals_hold();
    if (pthread_create(&thread, NULL, end_turn, gpu) == 0)
        pthread_detach(thread);
    else
        stopping--;
    signals_restore(&mask);
}

static void end_all_turns(int64_t wait_ns)
{
    bool any = false;
    EACH_GPU (gpu) {
        loan_end(&gpu->loans, gpu->ordinal);
        any |= gpu->context != NULL;
        if (gpu->context)
            begin_to_end(gpu);
    }
    static atomic_bool is_stuck;
    if (is_stuck && !any)
        return;
    for (int64_t until_ns = steady_ns() + wait_ns; stopping && steady_ns() < until_ns;)
        sleep_ns(NS_PER_MS);
    if (stopping && !atomic_exchange(&is_stuck, true))
        session_note(NOTE_NO_LINES, wall_ns(),
                     "the last PC samples may be missing, as CUPTI did not stop sampling in time");
}

void pc_sampling_enable(bool on)
{
    wanted = on;
    if (!on && driver_calls.captures == 0)
        end_all_turns(STOP_WAIT_NS);
}

void pc_sampling_flush(void)
{
    EACH_GPU (gpu) {
        if (!gpu->context || !turn_lock(gpu, 0))
            continue;
        in_context(gpu, turn_read);
        bool ends = gpu->context && is_due_to_end(gpu) && driver_calls.captures == 0;
        turn_unlock(gpu);
        if (ends)
            begin_to_end(gpu);
    }
}

/* If the process goes on after all, its next launch begins a new turn. */
void pc_sampling_finish(struct record_end *end)
{
    end_all_turns(driver_calls.exiting && !end->signal ? EXIT_WAIT_NS : STOP_WAIT_NS);
    /* The exit handlers of CUPTI and the driver come next, so a thread that is late must not call
     * them any more. */
    EACH_GPU (gpu)
        gpu->sampler.is_abandoned = driver_calls.exiting;
}

void pc_sampling_give_way(void)
{
    if (!atomic_exchange(&gave_way, true))
        session_note(NOTE_NO_LINES, wall_ns(),
                     "later kernels have no source lines, as the program's own profiler samples "
                     "program counters");
    end_all_turns(STOP_WAIT_NS);
}
