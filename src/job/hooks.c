#include "job/hooks.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/files.h"

/* Nsight Compute ends a program that starts with the driver's hook set. These tools start the
 * program from a helper, which has their marker and our preload: the hook is cleared there. */
static const struct {
    const char *marker;
    const char *name;
} exclusive_tools[] = {
    {"NV_NSIGHT_INJECTION_PORT_BASE", "Nsight Compute"},
    {"NV_SANITIZER_INJECTION_PORT_BASE", "Compute Sanitizer"},
};

static const char *const hooks[] = {CUDA_HOOK_VARIABLE, NVTX_HOOK_VARIABLE};

const char *hooks_exclusive_tool(void)
{
    for (size_t i = 0; i < COUNT_OF(exclusive_tools); i++)
        if (getenv(exclusive_tools[i].marker))
            return exclusive_tools[i].name;
    return NULL;
}

static bool names_another(const char *variable, const char *library)
{
    const char *value = getenv(variable);
    return value && *value && strcmp(path_base(value), path_base(library)) != 0;
}

bool hooks_name_another(const char *library)
{
    return names_another(CUDA_HOOK_VARIABLE, library);
}

void hooks_set(const char *library)
{
    for (size_t i = 0; i < COUNT_OF(hooks); i++) {
        if (!hooks_exclusive_tool())
            setenv(hooks[i], library, 1);
        else if (getenv(hooks[i]) && !names_another(hooks[i], library))
            unsetenv(hooks[i]);
    }
}
