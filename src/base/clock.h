/* Host clocks in nanoseconds. */
#ifndef CUROOF_BASE_CLOCK_H
#define CUROOF_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "base/units.h"

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Since the epoch: the clock of every time in a recording. */
static inline int64_t wall_ns(void)
{
    return clock_ns(CLOCK_REALTIME);
}

/* For deadlines. */
static inline int64_t steady_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
}

/* A signal may end the sleep early. */
static inline void sleep_ns(int64_t ns)
{
    struct timespec span = timespec_of(ns);
    nanosleep(&span, NULL);
}

#endif
