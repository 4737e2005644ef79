/* Closes many descriptors at once. These need Linux 5.9, and return 0, or -1 with errno. */
#ifndef CUROOF_BASE_DESCRIPTORS_H
#define CUROOF_BASE_DESCRIPTORS_H

#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    DESCRIPTORS_LAST = INT_MAX,
    /* For older headers. */
    CLOSE_RANGE_CALL = 436,
    CLOSE_RANGE_PRIVATELY = 2,
};

static inline int descriptors_close(int first, int last)
{
    return (int)syscall(CLOSE_RANGE_CALL, first, last, 0);
}

/* Gives this thread an empty table of its own. Meanwhile it holds copies of the process's
 * descriptors, so a lock or a pipe that another thread closes stays open. */
static inline int descriptors_unshare(void)
{
    return (int)syscall(CLOSE_RANGE_CALL, 0, ~0U, CLOSE_RANGE_PRIVATELY);
}

#endif
