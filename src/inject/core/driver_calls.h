/* The program's calls to the driver: which are followed, and what they have shown so far. */
#ifndef CUROOF_INJECT_CORE_DRIVER_CALLS_H
#define CUROOF_INJECT_CORE_DRIVER_CALLS_H

#include <pthread.h>
#include <stdatomic.h>

#include "inject/core/call_table.h"
#include "inject/core/kernel_names.h"
#include "inject/core/subscription.h"

/* The call that a thread is in, as the collectors see it. */
struct driver_call {
    struct record_call record; /* they fill it in; its start is set after the last of them */
    struct call_traits traits;
    struct kernel_name *kernel; /* of a launch; else NULL */
    unsigned ticket;            /* of an operator that lasts as long as this launch, or 0 */
    bool captured;              /* a launch into a graph, which does not run now */
    bool succeeded;             /* known on leaving */
    bool holds_lock; /* for a collector, until it leaves: calls within it are not followed */
};

/* One variable, and not functions, as each launch reads it. */
extern struct driver_calls {
    bool late;           /* CUPTI was started while the program ran, and may have missed contexts */
    bool counting;       /* launches are counted, so every call is followed even while off */
    atomic_bool exiting; /* all threads but `exiting_thread` are held back when they start work */
    atomic_int captures; /* streams that are being captured into graphs */
    atomic_int contexts;
    atomic_int_fast64_t last_launch_ns; /* 0 before the first */
    pthread_t exiting_thread;
    struct call_traits traits[CALLBACK_IDS_MAX];
} driver_calls;

/* Turns on the callbacks that stay on: contexts, modules, graphs and cudaProfilerStart. */
int driver_calls_start(struct error *error);
/* Turns the rest on or off. */
int driver_calls_enable(bool on, struct error *error);
/* Launches are followed during a capture even while the rest is off, as they name its kernels. */
void driver_calls_count_capture(bool begins);

#endif
