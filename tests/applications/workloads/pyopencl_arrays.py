"""Runs PyOpenCL's array operations, and saves each result in the current directory."""

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array as cl_array
import pyopencl.clmath
import pyopencl.clrandom
import pyopencl.scan

# Not a multiple of any work-group size.
ELEMENT_COUNT = 200_003

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
generator = pyopencl.clrandom.PhiloxGenerator(context, seed=1)
prefix_sum = pyopencl.scan.InclusiveScanKernel(context, np.int32, "a + b", neutral="0")
radix_sort = pyopencl.algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])

for iteration in range(3):
    x = generator.uniform(queue, ELEMENT_COUNT, np.float32)
    y = generator.normal(queue, ELEMENT_COUNT, np.float32)
    keys = (x * 1000).astype(np.int32)
    selected_keys, selected_count, _ = pyopencl.algorithm.copy_if(keys, "ary[i] > 700")
    (sorted_keys,), _ = radix_sort(keys, key_bits=10)
    results = {
        "axpby": 2 * x + y,
        "exp": pyopencl.clmath.exp(y),
        "if_positive": cl_array.if_positive(y, x, y),
        "slice": x[5:1005] + y[1000:2000],
        "take": cl_array.take(y, keys),
        "concatenate": cl_array.concatenate([x, y]),
        "arange": cl_array.arange(queue, ELEMENT_COUNT, dtype=np.int32),
        "sum": cl_array.sum(x),
        "dot": cl_array.dot(x, y),
        "max": cl_array.max(y),
        "scan": prefix_sum(keys.copy()),
        "copy_if": selected_keys[: int(selected_count.get())],
        "sort": sorted_keys,
    }
    for name, result in results.items():
        np.save(f"{name}-{iteration}", result.get())
