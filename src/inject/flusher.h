/* The library's one thread. It writes what has finished five times a second, so that a killed
 * program loses little, and it ends the recording. */
#ifndef CUROOF_INJECT_FLUSHER_H
#define CUROOF_INJECT_FLUSHER_H

#include "base/error.h"

int flusher_start(struct error *error);
/* Has the thread end the recording, and waits a bounded time for that. Safe in a signal handler,
 * and a no-op in any process but the one that started the thread. */
void flusher_finish(void);

#endif
