"""Lets PyTorch on the CPU launch kernels on the stand-in driver."""

import ctypes

driver = ctypes.CDLL("libcuda.so.1")


class Kernel(ctypes.Structure):
    """struct standin_kernel, with room for the members that stay 0."""

    _fields_ = [("name", ctypes.c_char_p), ("duration_ns", ctypes.c_int64), ("rest", ctypes.c_char * 112)]


context = ctypes.c_void_p()
kernels = {}
size = ctypes.c_int(1)
arguments = (ctypes.c_void_p * 1)(ctypes.addressof(size))


def start():
    """As PyTorch does, it allocates before it launches."""
    driver.cuInit(0)
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    driver.cuCtxSetCurrent(context)
    driver.cuMemAlloc_v2(ctypes.byref(ctypes.c_uint64()), ctypes.c_size_t(256))


def launch(name="kernel"):
    kernel = kernels.setdefault(name, Kernel(name.encode(), 2000))
    driver.cuCtxSetCurrent(context)
    driver.cuLaunchKernel(ctypes.byref(kernel), 1, 1, 1, 32, 1, 1, 0, None, arguments, None)


def launching():
    """A context in which each operator that is not a view launches one kernel."""
    from torch.utils._python_dispatch import TorchDispatchMode

    class Launching(TorchDispatchMode):
        @classmethod
        def _should_skip_dynamo(cls):
            """Importing Dynamo would take seconds."""
            return False

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            if not function.is_view and function.namespace != "profiler":
                launch(function.name())
            return function(*args, **(kwargs or {}))

    return Launching()
