#include "base/spawn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/descriptors.h"
#include "base/signals.h"
#include "base/text.h"

enum {
    STACK_BYTES = 128 << 10
};

struct request {
    char *const *argv;
    char **environment;
    int output;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
};

char **spawn_environment(void)
{
    static const char *const dropped[] = {"LD_PRELOAD=", "CUDA_INJECTION", "NVTX_INJECTION"};
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **kept = calloc(count + 1, sizeof *kept);
    for (size_t i = 0, used = 0; kept && i < count; i++) {
        bool drop = false;
        for (size_t j = 0; j < COUNT_OF(dropped); j++)
            drop |= text_starts_with(environ[i], dropped[j]);
        if (!drop)
            kept[used++] = environ[i];
    }
    return kept;
}

/* The clone closes its copies of the program's descriptors while the program waits. The helper
 * would close them only once it is loaded. */
static int spawn_and_end(void *argument)
{
    const struct request *request = argument;
    int last_kept = request->output > STDERR_FILENO ? request->output : STDERR_FILENO;
    descriptors_close(STDERR_FILENO + 1, last_kept - 1);
    descriptors_close(last_kept + 1, DESCRIPTORS_LAST);
    pid_t pid;
    return posix_spawn(&pid, request->argv[0], &request->files, &request->attributes, request->argv,
                       request->environment);
}

/* A clone that ends with no signal is found only by a wait that asks for clones. An exec would undo
 * that, so the clone starts the helper and ends. It borrows this thread's memory, as vfork does. */
static int spawn_through_clone(struct request *request, char *stack)
{
    sigset_t mask = signals_hold();
    pid_t pid = clone(spawn_and_end, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, request);
    int cause = pid < 0 ? errno : 0;
    int status;
    if (pid > 0 && waitpid(pid, &status, __WCLONE) == pid && WIFEXITED(status))
        cause = WEXITSTATUS(status);
    signals_restore(&mask);
    return cause;
}

int spawn_unrelated(char *const *argv, int output)
{
    struct request request = {.argv = argv, .environment = spawn_environment(), .output = output};
    posix_spawn_file_actions_init(&request.files);
    posix_spawn_file_actions_adddup2(&request.files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&request.files, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addopen(&request.files, STDERR_FILENO, "/dev/null", O_RDWR, 0);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&request.attributes);
    posix_spawnattr_setsigmask(&request.attributes, &none);
    posix_spawnattr_setflags(&request.attributes, POSIX_SPAWN_SETSIGMASK);
    char *stack = malloc(STACK_BYTES);
    int cause = stack && request.environment ? spawn_through_clone(&request, stack) : ENOMEM;
    free(stack);
    free(request.environment);
    posix_spawnattr_destroy(&request.attributes);
    posix_spawn_file_actions_destroy(&request.files);
    return cause;
}

void spawn_close_inherited(void)
{
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return;
    for (struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(open_files))
            close(fd);
    }
    closedir(open_files);
}
