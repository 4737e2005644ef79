/* The kernels that have been launched so far. */
#ifndef CUROOF_INJECT_CORE_FIRST_LAUNCH_H
#define CUROOF_INJECT_CORE_FIRST_LAUNCH_H

#include <stdbool.h>

/* True once for each kernel, which is known by an address. It takes no lock. */
bool is_first_launch(const void *kernel);

#endif
