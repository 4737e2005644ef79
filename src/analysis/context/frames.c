#include "analysis/context/frames.h"

#include <fnmatch.h>

#include "base/text.h"
#include "recording/generated.h"
#include "symbols/demangle.h"

/* What follows "site-packages/". */
static const char *const framework_packages[] = {
    "torch/*",
    "functorch/*",
    "triton/*",
    "jax/*",
    "jaxlib/*",
    "jax_plugins/*",
    "cupy/*",
    "cupyx/*",
    "cuda/*",
    "numba/*",
    "nvidia/*",
    "numba_cuda/*",
    "typing_extensions.py",
};

/* The standard library, generated code, and frameworks that run from their own checkout. */
static const char *const framework_files[] = {
    "*/lib/python3.*/*",     "*/lib64/python3.*/*", "<frozen *",
    "<eval_with_key>*",      "*/torchinductor_*",   "*/torch/_*",
    "*/torch/amp/*",         "*/torch/autograd/*",  "*/torch/cuda/*",
    "*/torch/distributed/*", "*/torch/nn/*",        "*/torch/optim/*",
    "*/torch/utils/_*",      "*/jax/_src/*",        "*/triton/runtime/*",
};

static const char *const system_binaries[] = {
    "libc.so*",     "libc-2*",    "libpthread*",  "libstdc++*",   "libgomp*",        "libomp*",
    "libgfortran*", "ld-*",       "libcuda*",     "libcublas*",   "libcudnn*",       "libcufft*",
    "libcupti*",    "libcurand*", "libcusolver*", "libcusparse*", "libcutensor*",    "libnccl*",
    "libnv*",       "libtorch*",  "libc10*",      "libacchost*",  "libaccdev*",      "linux-vdso*",
    "libm.so*",     "libgcc_s*",  "libmpi*",      "libopen-*",    "libuc[mpst].so*",
};

/* These decide only for a frame with no source, as users too give their functions such names. */
static const char *const system_functions[] = {
    "cuda[A-Z]*", "__cuda*", "libcudart_static_*", "_start", "thrust::*",
    "cub::*",     "std::*",  "__gnu_cxx::*",
};

static const char *const library_entries[] = {
    "cublas[A-Z]*",   "cudnn[A-Z]*",    "cufft[A-Z]*", "curand[A-Z]*",
    "cusolver[A-Z]*", "cusparse[A-Z]*", "nccl[A-Z]*",
};

/* Clang's stubs are named after their kernels, and nvcc's after their kernels' mangled names. */
static const char STUB_MARK[] = "__device_stub_";

static const char *const system_sources[] = {
    "/usr/include/*",      "*/include/c++/*",   "*/cuda_runtime.h", "*/crt/*.h",
    "*.cudafe1.*",         "*/thrust/*",        "*/cub/*",          "*/include/ATen/*",
    "*/include/c10/*",     "*/include/torch/*", "*/cuda/std/*",     "*/cccl/*",
    "*/include/cutlass/*",
};

static bool matches_any(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], text, 0) == 0)
            return true;
    return false;
}

#define MATCHES(text, patterns) matches_any(text, patterns, COUNT_OF(patterns))

bool source_is_of_system(const char *path)
{
    return MATCHES(path, system_sources);
}

/* What follows the last occurrence of `mark`, or NULL. */
static const char *after_last(const char *text, const char *mark)
{
    const char *rest = NULL;
    for (const char *at; (at = strstr(text, mark)); rest = text)
        text = at + strlen(mark);
    return rest;
}

static bool is_launch_stub(const struct context_node *frame)
{
    return frame->kind == CONTEXT_NATIVE && strstr(frame->name, STUB_MARK);
}

/* Without namespaces and template arguments, which debug information may or may not give. */
static char *bare_name(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        start = *at == ':' && depth == 0 ? at + 1 : start;
    }
    return xasprintf("%.*s", (int)strcspn(start, "<"), start);
}

bool frame_stands_for_kernel(const struct context_node *frame, const struct context_node *callee)
{
    if (!is_launch_stub(callee))
        return false;
    char *kernel = name_demangle_briefly(strstr(callee->name, STUB_MARK) + strlen(STUB_MARK));
    char *names[] = {bare_name(kernel), bare_name(frame->name)};
    bool same = strcmp(names[0], names[1]) == 0;
    free(names[0]);
    free(names[1]);
    free(kernel);
    return same;
}

bool frame_enters_library(const struct context_node *frame)
{
    return frame->kind == CONTEXT_NATIVE && !*frame->file && MATCHES(frame->name, library_entries);
}

/* Inductor makes each kernel's launcher with exec(). */
static bool is_from_inductor(const struct context_node *frame)
{
    return is_inductor_file(frame->file) ||
           (strcmp(frame->file, "<string>") == 0 && strcmp(frame->name, "launcher") == 0);
}

bool frame_is_in_framework(const struct context_node *frame)
{
    if (is_from_inductor(frame))
        return true;
    if (frame->kind == CONTEXT_PYTHON) {
        const char *package = after_last(frame->file, "-packages/");
        return package ? MATCHES(package, framework_packages)
                       : MATCHES(frame->file, framework_files);
    }
    /* Code that was generated at run time has nothing to be named by. */
    if (!*frame->binary && !*frame->file && !*frame->name)
        return true;
    const char *binary = after_last(frame->binary, "/");
    if (is_launch_stub(frame) || MATCHES(binary ? binary : frame->binary, system_binaries))
        return true;
    return *frame->file ? source_is_of_system(frame->file)
                        : MATCHES(frame->name, system_functions) || frame_enters_library(frame);
}
