"""Loads, launches and unloads many kernels. Prints each one's launches, and how many names shared an address."""

import ctypes
import gc
import json

import cupy

KERNELS = 40
SOURCE = 'extern "C" __global__ void NAME(float *values) { values[threadIdx.x] += 1; }'


def address_of_name(kernel):
    address = ctypes.c_void_p()
    assert ctypes.CDLL("libcuda.so.1").cuFuncGetName(ctypes.byref(address), ctypes.c_void_p(kernel.ptr)) == 0
    return address.value


def run(name, code, count, in_graph):
    module = cupy.cuda.Module()
    module.load(code)
    kernel = module.get_function(name)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        if in_graph:
            stream.begin_capture()
        for _ in range(count):
            kernel((1,), (32,), (values,))
        if in_graph:
            graph = stream.end_capture()
            graph.launch()
        stream.synchronize()
    return address_of_name(kernel)


values = cupy.empty(32, cupy.float32)
calls = {f"jit{number:02}": number + 1 for number in range(KERNELS)}
codes = {name: cupy.cuda.compiler.compile_using_nvrtc(SOURCE.replace("NAME", name))[0] for name in calls}
addresses, reused = set(), {"direct": 0, "graph": 0}
for name, count in calls.items():
    in_graph = count > KERNELS // 2
    address = run(name, codes[name], count, in_graph)
    reused["graph" if in_graph else "direct"] += address in addresses
    addresses.add(address)
    gc.collect()
print(json.dumps({"calls": calls, "reused": reused}))
