#include "tests/fake/app.h"

#include <fcntl.h>
#include <glob.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    DESCRIPTORS = 1024,
    AWAIT_ROUNDS = 2000,
};

static char **next;
static char **stall_paths;
static _Atomic(const char *) path_to_open;
static atomic_int opened_fd;
static atomic_uint flush_waits;
static bool is_forked;

static void run_until(const char *end);
int __lsan_is_turned_off(void);

static void step_sleep(char **milliseconds)
{
    for (int64_t until_ns = steady_ns() + number(*milliseconds) * NS_PER_MS;
         steady_ns() < until_ns;)
        sleep_ns(NS_PER_MS);
}

/* The library's thread waits here between two flushes. */
__attribute__((visibility("default"))) int sem_timedwait(sem_t *sem, const struct timespec *abstime)
{
    flush_waits++;
    return sem_clockwait(sem, CLOCK_REALTIME, abstime);
}

/* flushed: waits until the library has begun a flush and ended it, however slow the machine is.
 * It does nothing in a program that is not profiled. */
static void step_flushed(char **unused)
{
    if (!getenv("CUDA_INJECTION64_PATH"))
        return;
    unsigned before = flush_waits;
    for (int round = 0; flush_waits - before < 2; round++) {
        if (round == AWAIT_ROUNDS)
            abort();
        sleep_ns(20 * NS_PER_MS);
    }
}

static void step_say(char **text)
{
    puts(*text);
    fflush(stdout);
}

static void step_touch(char **path)
{
    FILE *file = fopen(*path, "w");
    if (!file || fprintf(file, "%d\n", (int)getpid()) < 0 || fclose(file) != 0)
        abort();
}

static void step_await(char **path)
{
    for (int round = 0; access(*path, F_OK) != 0; round++) {
        if (round == AWAIT_ROUNDS)
            abort();
        /* Hundreds of ranks may be waiting. */
        sleep_ns(100 * NS_PER_MS);
    }
}

/* stall MARK RELEASE: at its next message on a socket, the process makes the file MARK and waits
 * for RELEASE, as if it had been taken off the CPU just there. */
static void step_stall(char **paths)
{
    stall_paths = paths;
}

__attribute__((visibility("default"))) ssize_t send(int fd, const void *bytes, size_t size,
                                                    int flags)
{
    char **paths = stall_paths;
    stall_paths = NULL;
    if (paths) {
        step_touch(paths);
        step_await(paths + 1);
    }
    return syscall(SYS_sendto, fd, bytes, size, flags, NULL, 0);
}

/* repeat N STEPS done */
static void step_repeat(char **count)
{
    char **first = next;
    for (long i = 0; i < number(*count); i++) {
        next = first;
        run_until("done");
    }
}

/* LeakSanitizer asks this. A forked child has lost the other threads, so their memory would look
 * leaked. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void)
{
    return is_forked;
}

/* fork STEPS join: the child takes the steps, and the parent waits for it. */
static void step_fork(char **unused)
{
    pid_t child = fork();
    if (child == 0) {
        is_forked = true;
        run_until("join");
        exit(EXIT_SUCCESS);
    }
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
    while (*next && strcmp(*next++, "join") != 0)
        ;
}

static void step_exec(char **program)
{
    execvp(*program, program);
    abort();
}

/* As a launcher does: runs the rest of the line as a child, and ends when that has. */
static void step_spawn(char **program)
{
    pid_t child = fork();
    if (child == 0)
        step_exec(program);
    int status;
    exit(waitpid(child, &status, 0) == child && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void step_exit(char **status)
{
    exit((int)number(*status));
}

static void step_bare_exit(char **status)
{
    _exit((int)number(*status));
}

static void step_signal(char **which)
{
    raise((int)number(*which));
}

static void step_close_all(char **unused)
{
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++)
        close(fd);
}

/* close-at-write PATH: just as the library next writes to a file, all descriptors are closed and
 * PATH is opened. Ends the program if anything then closes that. */
static void step_close_at_write(char **path)
{
    struct stat status;
    path_to_open = *path;
    for (int round = 0; !opened_fd && round < AWAIT_ROUNDS; round++)
        sleep_ns(10 * NS_PER_MS);
    sleep_ns(100 * NS_PER_MS);
    if (!opened_fd || fstat(opened_fd, &status) != 0 || status.st_size != 0 ||
        close(opened_fd) != 0)
        abort();
}

__attribute__((visibility("default"))) ssize_t write(int fd, const void *bytes, size_t size)
{
    const char *path = fd > STDERR_FILENO ? atomic_exchange(&path_to_open, NULL) : NULL;
    if (path) {
        step_close_all(NULL);
        opened_fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    }
    return syscall(SYS_write, fd, bytes, size);
}

/* descriptors N: no descriptor from N on can be opened. */
static void step_descriptors(char **count)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = (rlim_t)number(*count);
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        abort();
}

static size_t count_matches(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

/* say-threads-without FD: prints how many threads do not have that descriptor. */
static void step_say_threads_without(char **fd)
{
    char pattern[sizeof "/proc/self/task/*/fd/2147483647"];
    snprintf(pattern, sizeof pattern, "/proc/self/task/*/fd/%d", (int)number(*fd));
    size_t with = count_matches(pattern);
    printf("%zu\n", count_matches("/proc/self/task/*") - with);
}

static void step_cd(char **path)
{
    if (chdir(*path) != 0)
        abort();
}

static const struct step process_steps[] = {
    {"sleep", 1, step_sleep},
    {"flushed", 0, step_flushed},
    {"say", 1, step_say},
    {"touch", 1, step_touch},
    {"await", 1, step_await},
    {"repeat", 1, step_repeat},
    {"fork", 0, step_fork},
    {"exec", 1, step_exec},
    {"spawn", 1, step_spawn},
    {"exit", 1, step_exit},
    {"_exit", 1, step_bare_exit},
    {"signal", 1, step_signal},
    {"close-all", 0, step_close_all},
    {"close-at-write", 1, step_close_at_write},
    {"descriptors", 1, step_descriptors},
    {"say-threads-without", 1, step_say_threads_without},
    {"cd", 1, step_cd},
    {"stall", 2, step_stall},
    {0},
};

static const struct step *find_step(const char *name)
{
    static const struct step *const tables[] = {
        process_steps, cuda_steps, graph_steps, nvtx_steps, library_steps, ending_steps, NULL};
    for (size_t i = 0; tables[i]; i++)
        for (const struct step *step = tables[i]; step->name; step++)
            if (strcmp(name, step->name) == 0)
                return step;
    fprintf(stderr, "standin-app: no step is called %s\n", name);
    abort();
}

static void run_until(const char *end)
{
    while (*next) {
        const char *name = *next++;
        if (strcmp(name, end) == 0)
            return;
        const struct step *step = find_step(name);
        char **operands = next;
        next += step->operands;
        step->run(operands);
    }
}

int main(int argc, char **argv)
{
    next = argv + 1;
    run_until("");
    return EXIT_SUCCESS;
}
