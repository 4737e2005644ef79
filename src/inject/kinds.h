/* Which kinds of activity record CUPTI is asked for.
 *
 * Once asked for peer copies, CUPTI spends longer on every graph node until the process ends. So it
 * is asked only in a process that could make one. */
#ifndef CUROOF_INJECT_KINDS_H
#define CUROOF_INJECT_KINDS_H

#include <stdbool.h>

void kinds_enable(bool on);
/* Turns kernel records off around one launch, while no other thread can launch. */
void kinds_hide_kernels(bool hide);
/* From now on the process may make peer copies. Calls nothing, so it is safe in any callback. */
void kinds_expect_peers(void);
/* Tells CUPTI of that. For the entry of a driver call, where the driver holds no lock. */
void kinds_catch_up(void);

#endif
