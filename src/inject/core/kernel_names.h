/* The names of the kernels that are launched. CUPTI remembers a name by the address of the driver's
 * text. When code is unloaded and another kernel's name takes that address, CUPTI's records go on
 * giving the old name. The launch's callback and the driver have the new one. */
#ifndef CUROOF_INJECT_CORE_KERNEL_NAMES_H
#define CUROOF_INJECT_CORE_KERNEL_NAMES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* There is one for each address and text. It is never freed. */
struct kernel_name {
    const char *address; /* the driver's, which may no longer hold the text */
    const char *text;
    uint32_t hash; /* of the text */
    atomic_uint checked_at;
    atomic_bool may_be_stale; /* the address has held another text too */
    atomic_bool was_launched;
};

/* The kernel, if its name may be stale; else NULL. It may be NULL itself. */
static inline const struct kernel_name *kernel_name_if_stale(const struct kernel_name *kernel)
{
    return kernel && kernel->may_be_stale ? kernel : NULL;
}

/* Call it whenever code is loaded or unloaded. */
void kernel_names_doubt(void);
/* Call it as each launch begins. Kernels that have no name, or find no room, share an empty one. */
struct kernel_name *kernel_names_launch(const char *symbol, uint32_t correlation);
/* For a kernel that a graph's node is given. Returns it if its name may be stale; else NULL. */
const struct kernel_name *kernel_names_node(const char *symbol);
/* The kernel of a recent launch, if its name may be stale; else NULL. */
const struct kernel_name *kernel_names_find_stale(uint32_t correlation);
/* The true name of a kernel whose record gives `recorded`. Either argument may be NULL. */
const char *kernel_name_correct(const struct kernel_name *kernel, const char *recorded);

#endif
