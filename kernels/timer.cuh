/* The GPU's own clock, which is the same on every SM. */
#ifndef CUROOF_KERNELS_TIMER_CUH
#define CUROOF_KERNELS_TIMER_CUH

#include <cstdint>

static __device__ __forceinline__ uint64_t timer_ns()
{
    uint64_t ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns)::"memory");
    return ns;
}

#endif
