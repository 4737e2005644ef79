#include "inject/flusher.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "gpu/cupti.h"
#include "inject/activity.h"
#include "inject/attach.h"
#include "inject/calls.h"
#include "inject/counting/counting.h"
#include "inject/counting/watchdog.h"
#include "inject/devices.h"
#include "inject/events.h"
#include "inject/gate.h"
#include "inject/session.h"

static const int64_t PERIOD_NS = 200 * NS_PER_MS;
static const int64_t CLOCK_PERIOD_NS = 10 * NS_PER_S;
static const int64_t TRIM_PERIOD_NS = 2 * NS_PER_S;
static const int64_t FINISH_WAIT_NS = 8 * NS_PER_S;

static sem_t told_to_finish;
static atomic_int owner;
static atomic_bool finished;

static void record_clocks(void)
{
    uint64_t now_ns;
    if (attach_is_done() && cupti.cuptiGetTimestamp(&now_ns) == CUPTI_SUCCESS)
        session_add(
            &(struct record){RECORD_CLOCK, .clock = {(int64_t)now_ns, wall_ns(), steady_ns()}});
}

static bool wait_one_period(void)
{
    struct timespec until = timespec_of(wall_ns() + PERIOD_NS);
    return sem_timedwait(&told_to_finish, &until) != 0;
}

static void *run(void *unused)
{
    int64_t clocks_due_ns = 0;
    int64_t trim_due_ns = 0;
    bool writing = true;
    while (writing && wait_one_period()) {
        if (steady_ns() >= clocks_due_ns && gate_is_open()) {
            clocks_due_ns = steady_ns() + CLOCK_PERIOD_NS;
            record_clocks();
        }
        gate_poll();
        watchdog_check();
        counting_collect(false);
        if (attach_is_done())
            activity_flush();
        events_drain();
        writing = session_flush();
        if (steady_ns() >= trim_due_ns) {
            trim_due_ns = steady_ns() + TRIM_PERIOD_NS;
            activity_trim();
            events_trim();
        }
    }
    counting_collect(true);
    if (!writing)
        gate_set(false);
    gate_shut_for_good();

    if (attach_is_done())
        activity_finish(calls_last_launch_ns());
    events_drain();
    record_clocks();
    session_flush();
    devices_leave();
    session_close();
    finished = true;
    return unused;
}

int flusher_start(struct error *error)
{
    /* The thread must never be chosen to handle one of the program's signals. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sem_init(&told_to_finish, 0, 0);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause != 0)
        return error_set(error, "cannot start a thread: %s", strerror(cause));
    pthread_setname_np(thread, "curoof");
    pthread_detach(thread);
    owner = getpid();
    return 0;
}

void flusher_finish(void)
{
    if (owner != getpid())
        return;
    int saved_errno = errno;
    calls_note_exit();
    sem_post(&told_to_finish);
    for (int64_t deadline_ns = steady_ns() + FINISH_WAIT_NS;
         !finished && steady_ns() < deadline_ns;)
        sleep_ns(NS_PER_MS);
    owner = 0;
    errno = saved_errno;
}
