"""The three errors of the manual, in PyOpenCL."""

import contextlib
import os

import numpy as np
import pyopencl as cl

SOURCE = """kernel void axpby(global float* x, global float* y, float b) {
    size_t i = get_global_id(0); y[i] = x[i] + b * y[i]; }"""

selector = os.environ.get("CLX_DEVICE", "").lower()
devices = [d for p in cl.get_platforms() for d in p.get_devices() if selector in (p.name + d.name).lower()]
print("device:", devices[0].name)
context = cl.Context(devices[:1])
queue, other_queue = cl.CommandQueue(context), cl.CommandQueue(context)
axpby = cl.Program(context, SOURCE).build().axpby
x = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones(2000, np.float32))
y = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4000)
b = np.float32(0.5)

# Without the check, this run only fills PyOpenCL's cache.
if os.environ.get("CLX_CHECK"):
    with contextlib.suppress(cl.Error):
        axpby(queue, (1000,), None, x, y, b)
    cl.enqueue_fill_buffer(queue, y, np.float32(0), 0, 4000)
    with contextlib.suppress(cl.Error):
        axpby(queue, (1024,), None, x, y, b)
    axpby(queue, (1000,), None, x, y, b)
    with contextlib.suppress(cl.Error):
        cl.enqueue_copy(other_queue, np.empty(1000, np.float32), y)
queue.finish()
