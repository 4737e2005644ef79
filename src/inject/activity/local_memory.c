#include "inject/activity/local_memory.h"

#include <stdatomic.h>
#include <string.h>

#include "base/intern.h"
#include "gpu/driver.h"
#include "inject/core/first_launch.h"

enum {
    SLOTS = 1 << 14,
    SLOTS_TRIED = 16,
    /* An entry is the top of a kernel's hash, and its local bytes in the rest. */
    BYTES_BITS = 24,
    BYTES_MASK = (1 << BYTES_BITS) - 1,
    AMBIGUOUS = BYTES_MASK,
};

/* It only grows, so it needs no lock. */
static atomic_uint_fast64_t kernels[SLOTS];

/* The slot that holds this hash, else a free one; NULL if there is neither. */
static atomic_uint_fast64_t *find_slot(uint64_t hash)
{
    for (uint64_t tried = 0; tried < SLOTS_TRIED; tried++) {
        atomic_uint_fast64_t *slot = &kernels[(hash + tried) % SLOTS];
        uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed);
        if (!entry || (entry ^ hash) >> BYTES_BITS == 0)
            return slot;
    }
    return NULL;
}

static uint64_t hash_block(uint64_t hash, const struct record_shape *shape)
{
    uint64_t threads = (uint64_t)shape->block[0] * shape->block[1] * shape->block[2];
    return hash_mix(hash, threads);
}

/* A kernel record has no handle, and compilers such as Triton give one name to many kernels. */
static uint64_t hash_kernel(const struct record_shape *shape)
{
    return hash_block(hash_bytes(shape->name, strlen(shape->name), shape->registers), shape);
}

/* The runtime launches a CUkernel where the driver API launches a CUfunction. */
static bool read_attribute(CUfunction function, CUfunction_attribute attribute, uint32_t *value)
{
    CUdevice device;
    return driver.cuFuncGetAttribute((int *)value, attribute, function) == CUDA_SUCCESS ||
           (driver.cuCtxGetDevice(&device) == CUDA_SUCCESS &&
            driver.cuKernelGetAttribute((int *)value, attribute, (CUkernel)function, device) ==
                CUDA_SUCCESS);
}

static void add_kernel(CUfunction function, struct record_shape shape)
{
    if (!read_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, &shape.registers) ||
        !read_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &shape.local_bytes))
        return;
    uint64_t hash = hash_kernel(&shape);
    uint64_t entry = (hash & ~(uint64_t)BYTES_MASK) | (shape.local_bytes & BYTES_MASK);
    atomic_uint_fast64_t *slot = find_slot(hash);
    uint_fast64_t held = 0;
    if (slot && !atomic_compare_exchange_strong(slot, &held, entry) && held != entry)
        *slot |= AMBIGUOUS;
}

void local_memory_learn(struct driver_call *call, const CUpti_CallbackData *data)
{
    if (!call->succeeded)
        return;
    struct kernel_launch launch;
    call_read_launch(call->traits, data, &launch);
    /* The name tells a handle that is used again after its module was unloaded. */
    uint64_t hash = hash_mix(hash_mix(0, (uintptr_t)launch.function), (uintptr_t)call->kernel);
    if (is_first_launch((const void *)(uintptr_t)hash_block(hash, &launch.shape)))
        add_kernel(launch.function, launch.shape);
}

void local_memory_fill(struct record_shape *shape)
{
    atomic_uint_fast64_t *slot = shape->name ? find_slot(hash_kernel(shape)) : NULL;
    uint64_t entry = slot ? *slot : 0;
    shape->local_bytes_known = entry && (entry & BYTES_MASK) != AMBIGUOUS;
    shape->local_bytes = shape->local_bytes_known ? entry & BYTES_MASK : 0;
}
