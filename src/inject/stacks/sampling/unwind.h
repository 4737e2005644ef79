/* Unwinds another thread's native stack, on x86-64. Every read goes through the kernel, so none can
 * fault. One thread at a time may call these. */
#ifndef CUROOF_INJECT_STACKS_SAMPLING_UNWIND_H
#define CUROOF_INJECT_STACKS_SAMPLING_UNWIND_H

#include "inject/stacks/peek.h"

struct thread_snapshot {
    uintptr_t instruction;
    uintptr_t stack_pointer;
    uintptr_t frame_pointer;
    bool has_frame_pointer;
    /* A copy of the top of the stack, or NULL if the thread is blocked and can be read in place. */
    const unsigned char *stack;
    size_t stack_bytes;
};

/* False if libunwind is missing. That library opens a pipe now, which it will never use. */
bool unwind_start(void);
/* Fills in up to STACK_DEPTH_MAX addresses as native_add_frames takes them, and returns how many.
 */
size_t unwind_thread(struct peeker *peeker, const struct thread_snapshot *snapshot,
                     uintptr_t *addresses);

#endif
