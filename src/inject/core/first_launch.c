#include "inject/core/first_launch.h"

#include <stdatomic.h>

#include "base/intern.h"

/* A kernel that finds no slot is taken to have been seen. */
enum {
    SLOTS = 8192,
    PROBES_MAX = 8,
};

static _Atomic(const void *) seen[SLOTS];

bool is_first_launch(const void *kernel)
{
    uint64_t hash = hash_mix(0, (uintptr_t)kernel);
    for (unsigned probe = 0; probe < PROBES_MAX; probe++) {
        _Atomic(const void *) *slot = &seen[(hash + probe) % SLOTS];
        const void *held = atomic_load_explicit(slot, memory_order_relaxed);
        if (held == kernel)
            return false;
        if (!held && atomic_compare_exchange_strong(slot, &held, kernel))
            return true;
    }
    return false;
}
