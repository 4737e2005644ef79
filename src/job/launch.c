#include "job/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "job/finish.h"
#include "job/hooks.h"
#include "job/install.h"
#include "job/replace.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
};

static const int forwarded[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

static void append_to_variable(const char *name, const char *value)
{
    const char *before = getenv(name);
    char *joined = before && *before ? xasprintf("%s:%s", before, value) : xstrdup(value);
    setenv(name, joined, 1);
    free(joined);
}

/* The driver loads the library by itself. The preload adds the flush at _exit, and is left out
 * where the loader would split the path. */
static void set_environment(const char *library, const char *directory,
                            const struct settings *settings)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    settings_export(settings);
    setenv(ROOT_VARIABLE, pid, 1);
    setenv(RECORDING_VARIABLE, directory, 1);
    hooks_set(library);
    if (strpbrk(library, " :"))
        return;
    append_to_variable("LD_PRELOAD", library);
    /* A program built with AddressSanitizer would otherwise refuse any preload. */
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/* The terminal signals the whole foreground group, and so the program too. */
static bool reached_the_program(const siginfo_t *signal)
{
    return signal->si_code == SI_KERNEL &&
           (signal->si_signo == SIGINT || signal->si_signo == SIGQUIT ||
            (signal->si_signo == SIGHUP && getsid(0) != getpid()));
}

static void wait_for_program(struct launch *launch, const sigset_t *signals)
{
    for (;;) {
        int status;
        /* Any child: as PID 1, curoof inherits the orphans. */
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == launch->pid) {
                launch->wait_status = status;
                return;
            }
        }
        siginfo_t signal;
        if (sigwaitinfo(signals, &signal) < 0 || signal.si_signo == SIGCHLD)
            continue;
        launch->terminated |= signal.si_signo == SIGTERM || signal.si_signo == SIGHUP;
        if (!reached_the_program(&signal))
            kill(launch->pid, signal.si_signo);
    }
}

/* Returns 0, or the errno of a failed start. */
static int run_program(struct launch *launch, const char *library, const struct settings *settings,
                       char **argv)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    sigset_t signals;
    sigset_t mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(forwarded); i++)
        sigaddset(&signals, forwarded[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&signals, number);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);

    launch->pid = fork();
    int cause = launch->pid < 0 ? errno : 0;
    if (launch->pid == 0) {
        set_environment(library, launch->claim.directory, settings);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        execvp(argv[0], argv);
        cause = errno;
        write_all(report[1], &cause, sizeof cause);
        _exit(STATUS_CANNOT_RUN);
    }
    close(report[1]);
    if (launch->pid > 0 && read(report[0], &cause, sizeof cause) >= 0)
        wait_for_program(launch, &signals);
    close(report[0]);
    /* What came in with the program's end was meant for the program. */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        ;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return cause;
}

static int cannot_run(const char *program, int cause)
{
    bool is_here = cause == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0;
    if (is_here)
        diag("cannot run %s: it is not on PATH; try ./%s", program, program);
    else
        diag("cannot run %s: %s", program, strerror(cause));
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

int launch_run(struct launch *launch, const struct settings *settings, bool replace, char **argv)
{
    memset(launch, 0, sizeof *launch);
    char path[PATH_MAX];
    struct error error;
    /* Checked first, so that a mistyped name does not cost an old recording. */
    if (!path_find_program(argv[0], path))
        return cannot_run(argv[0],
                          strchr(argv[0], '/') && access(argv[0], F_OK) == 0 ? EACCES : ENOENT);
    job_start_tree(argv[0]);
    struct claim *claim = &launch->claim;
    if (install_find_library(path, &error) != 0 ||
        (replace ? claim_replacing(claim, settings->output, &error)
                 : claim_recording(claim, settings->output, USED_NAME_REFUSE, &error)) != 0) {
        diag("%s", error.text);
        return EXIT_FAILURE;
    }
    int cause = run_program(launch, path, settings, argv);
    if (cause == 0) {
        recording_await_samplers(claim->directory);
        return 0;
    }
    if (claim_leave(claim))
        recording_remove(claim->directory, &error);
    return cannot_run(argv[0], cause);
}

int launch_exit_status(const struct launch *launch)
{
    if (!WIFSIGNALED(launch->wait_status))
        return WEXITSTATUS(launch->wait_status);
    int number = WTERMSIG(launch->wait_status);
    fflush(NULL);
    /* A core of curoof would overwrite the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    raise(number);
    return STATUS_SIGNAL_BASE + number; /* PID 1 cannot signal itself */
}
