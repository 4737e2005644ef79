#include "inject/stacks/sampling/cpu_timer.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/clock.h"
#include "inject/core/borrowed_signal.h"
#include "inject/stacks/sampling/task.h"
#include "inject/stacks/sampling/threads.h"

enum {
    /* cuBLASLt alone uses over 50 kB of stack. */
    COPIED_PAGES = 32,
    PAGE_BYTES = 4096,
    /* The clock of a thread's CPU time, as pthread_getcpuclockid makes it. */
    CLOCK_ID_SHIFT = 3,
    CLOCK_OF_THREAD = 6,
};

static const int64_t DELAY_NS = 100 * NS_PER_US;

enum phase {
    RESTING,
    ARMED,
    COPYING,
    CAUGHT,
};

static struct catcher {
    _Atomic enum phase phase;
    _Atomic uint32_t thread; /* 0 if it has no timer */
    int timer;
    uint32_t activity;
    struct thread_snapshot snapshot;
    struct iovec pages[COPIED_PAGES]; /* not on the handler's stack, which may be small */
    unsigned char stack[COPIED_PAGES * PAGE_BYTES];
} catchers[SAMPLED_THREADS_MAX];

/* Page by page, as the stack may end sooner. Except in the main thread, glibc keeps the thread's
 * descriptor at the end of its stack, and other memory may follow that. */
static size_t copy_stack(struct catcher *catcher, uintptr_t from)
{
    uintptr_t descriptor = (uintptr_t)pthread_self();
    uintptr_t end = descriptor > from ? descriptor : UINTPTR_MAX;
    uintptr_t at = from;
    size_t count = 0;
    for (; count < COPIED_PAGES && at < end; count++) {
        catcher->pages[count] = (struct iovec){(void *)at, PAGE_BYTES - at % PAGE_BYTES};
        at += catcher->pages[count].iov_len;
    }
    struct iovec copy = {catcher->stack, at - from};
    ssize_t size = process_vm_readv(getpid(), &copy, 1, catcher->pages, count, 0);
    return size > 0 ? (size_t)size : 0;
}

static void take_snapshot(struct catcher *catcher, const ucontext_t *context)
{
    struct thread_snapshot *snapshot = &catcher->snapshot;
#ifdef __x86_64__
    const greg_t *registers = context->uc_mcontext.gregs;
    snapshot->instruction = (uintptr_t)registers[REG_RIP];
    snapshot->stack_pointer = (uintptr_t)registers[REG_RSP];
    snapshot->frame_pointer = (uintptr_t)registers[REG_RBP];
    snapshot->has_frame_pointer = true;
#else
    (void)context;
#endif
    snapshot->stack = catcher->stack;
    snapshot->stack_bytes = copy_stack(catcher, snapshot->stack_pointer);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    size_t place = (size_t)info->si_value.sival_int;
    if (info->si_code != SI_TIMER || place >= SAMPLED_THREADS_MAX)
        return;
    int saved_errno = errno;
    struct catcher *catcher = &catchers[place];
    enum phase armed = ARMED;
    if (catcher->thread == syscall(SYS_gettid) &&
        atomic_compare_exchange_strong(&catcher->phase, &armed, COPYING)) {
        catcher->activity = launching_threads[place].activity;
        take_snapshot(catcher, context);
        catcher->phase = CAUGHT;
    }
    errno = saved_errno;
}

static bool kernel_waits_for_return(void)
{
    struct utsname system;
    char *rest;
    long major = uname(&system) == 0 ? strtol(system.release, &rest, 10) : 0;
    return major > 5 || (major == 5 && strtol(rest + 1, NULL, 10) >= 10);
}

/* Once the program has replaced the handler, the signal is its own for good. */
static bool owns_signal(void)
{
    static bool has_tried;
    struct sigaction now;
    __typeof__(sigaction) *set_action = borrowed_signal.set_action;
    if (!set_action || set_action(SIGURG, NULL, &now) != 0)
        return false;
    if (has_tried || now.sa_handler != SIG_DFL)
        return now.sa_sigaction == on_signal;
    has_tried = true;
    borrowed_signal.before = now;
    borrowed_signal.handler = on_signal;
    struct sigaction own = {.sa_sigaction = on_signal,
                            .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (!kernel_waits_for_return() || set_action(SIGURG, &own, &now) != 0)
        return false;
    if (now.sa_handler != SIG_DFL)
        set_action(SIGURG, &now, NULL);
    return now.sa_handler == SIG_DFL;
}

/* By system calls, as older versions of glibc have these functions in librt. */
static bool make_timer(struct catcher *catcher, uint32_t thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGURG,
                             .sigev_value.sival_int = (int)(catcher - catchers)};
    event._sigev_un._tid = (pid_t)thread;
    clockid_t clock = (clockid_t)(~thread << CLOCK_ID_SHIFT | CLOCK_OF_THREAD);
    if (task_blocks_signal(thread, SIGURG) ||
        syscall(SYS_timer_create, clock, &event, &catcher->timer) != 0)
        return false;
    catcher->thread = thread;
    return true;
}

bool cpu_timer_arm(size_t place, uint32_t thread)
{
    struct catcher *catcher = &catchers[place];
    if (catcher->thread == thread && catcher->phase != RESTING)
        return true;
    if (catcher->phase == COPYING || !owns_signal() ||
        (!catcher->thread && !make_timer(catcher, thread)))
        return false;
    catcher->phase = ARMED;
    struct itimerspec once = {.it_value = timespec_of(DELAY_NS)};
    return syscall(SYS_timer_settime, catcher->timer, 0, &once, NULL) == 0;
}

const struct thread_snapshot *cpu_timer_take(size_t place, uint32_t activity)
{
    struct catcher *catcher = &catchers[place];
    if (catcher->phase != CAUGHT)
        return NULL;
    catcher->phase = RESTING;
    return catcher->activity == activity ? &catcher->snapshot : NULL;
}

void cpu_timer_cancel(size_t place)
{
    struct catcher *catcher = &catchers[place];
    if (!catcher->thread)
        return;
    syscall(SYS_timer_delete, catcher->timer);
    catcher->thread = 0;
    enum phase phase = catcher->phase;
    if (phase != COPYING)
        atomic_compare_exchange_strong(&catcher->phase, &phase, RESTING);
}
