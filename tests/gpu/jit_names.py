"""Loads, launches and unloads many kernels. Prints each one's launches, and how many names shared an address."""

import ctypes
import gc
import json
from ctypes import byref, c_size_t, c_uint, c_ulonglong, c_void_p

import cupy

KERNELS_EACH_WAY = 20
SOURCE = 'extern "C" __global__ void NAME(float *values) { values[threadIdx.x] += 1; }'
DRIVER = ctypes.CDLL("libcuda.so.1")


class KernelNode(ctypes.Structure):
    _fields_ = [("function", c_void_p), ("grid", c_uint * 3), ("block", c_uint * 3), ("shared_bytes", c_uint),
                ("arguments", c_void_p), ("extra", c_void_p), ("kernel", c_void_p), ("context", c_void_p)]


def call(name, *arguments):
    result = getattr(DRIVER, name)(*arguments)
    assert result == 0, f"{name} returned {result}"


def compile_kernel(name):
    return cupy.cuda.compiler.compile_using_nvrtc(SOURCE.replace("NAME", name))[0]


def load(name, code):
    module = cupy.cuda.Module()
    module.load(code)
    return module.get_function(name)


def direct(kernel, count, stream):
    for _ in range(count):
        kernel((1,), (32,), (values,))
    stream.synchronize()


def capture(kernel, count, stream):
    stream.begin_capture()
    for _ in range(count):
        kernel((1,), (32,), (values,))
    return stream.end_capture()


def captured(kernel, count, stream):
    graph = capture(kernel, count, stream)
    graph.launch()
    stream.synchronize()


def captured_while_off(kernel, count, stream):
    call("cuProfilerStop")
    graph = capture(kernel, count, stream)
    call("cuProfilerStart")
    graph.launch()
    stream.synchronize()


def replay_node(first, then, count, stream):
    address = c_void_p(values.data.ptr)
    arguments = (c_void_p * 1)(ctypes.addressof(address))
    parameters = KernelNode(first.ptr, (1, 1, 1), (32, 1, 1), 0, ctypes.addressof(arguments))
    graph, node, ready = c_void_p(), c_void_p(), c_void_p()
    call("cuGraphCreate", byref(graph), 0)
    call("cuGraphAddKernelNode_v2", byref(node), graph, None, c_size_t(0), byref(parameters))
    call("cuGraphInstantiateWithFlags", byref(ready), graph, c_ulonglong(0))
    if then is not first:
        parameters.function = then.ptr
        call("cuGraphExecKernelNodeSetParams_v2", ready, node, byref(parameters))
    for _ in range(count):
        call("cuGraphLaunch", ready, c_void_p(stream.ptr))
    stream.synchronize()
    call("cuGraphExecDestroy", ready)
    call("cuGraphDestroy", graph)


def added(kernel, count, stream):
    replay_node(kernel, kernel, count, stream)


def changed(kernel, count, stream):
    replay_node(never_run, kernel, count, stream)


def run(way, name, count):
    """Returns the address of the kernel's name."""
    kernel, address = load(name, codes[name]), c_void_p()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        way(kernel, count, stream)
    call("cuFuncGetName", byref(address), c_void_p(kernel.ptr))
    return address.value


values = cupy.empty(32, cupy.float32)
never_run = load("never_run", compile_kernel("never_run"))
ways = [direct, captured, added, changed, captured_while_off]
calls = {f"jit{number:02}": number + 1 for number in range(KERNELS_EACH_WAY * len(ways))}
codes = {name: compile_kernel(name) for name in calls}
addresses, reused = set(), {way.__name__: 0 for way in ways}
for number, (name, count) in enumerate(calls.items()):
    way = ways[number // KERNELS_EACH_WAY]
    address = run(way, name, count)
    reused[way.__name__] += address in addresses
    addresses.add(address)
    gc.collect()
print(json.dumps({"calls": calls, "reused": reused}))
