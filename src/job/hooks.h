/* The variables that make the driver and NVTX load libcuroof.so. Each can name one tool. */
#ifndef CUROOF_JOB_HOOKS_H
#define CUROOF_JOB_HOOKS_H

#include <stdbool.h>

#define CUDA_HOOK_VARIABLE "CUDA_INJECTION64_PATH"
#define NVTX_HOOK_VARIABLE "NVTX_INJECTION64_PATH"

/* Names the tool that this process runs under, if it needs the driver to itself; else NULL. */
const char *hooks_exclusive_tool(void);
/* Whether the driver is set to load a tool other than `library`. */
bool hooks_name_another(const char *library);
/* Points both at `library`. Under an exclusive tool, takes `library` out of them instead. */
void hooks_set(const char *library);

#endif
