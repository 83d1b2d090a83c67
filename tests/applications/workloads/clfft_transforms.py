"""Runs clFFT's forward and inverse transforms through gpyfft, and saves each result in the current directory."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from gpyfft.fft import FFT

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
generator = np.random.default_rng(1)

# A transform in one kernel, a mixed radix, one that needs a temporary buffer, and several dimensions.
for shape in [(256,), (210,), (16384,), (48, 64), (8, 12, 16)]:
    values = (generator.random(shape) + 1j * generator.random(shape)).astype(np.complex64)
    signal = cl_array.to_device(queue, values)
    transform = FFT(context, queue, signal)
    for iteration in range(4):
        transform.enqueue(forward=iteration % 2 == 0)
        np.save(f"complex-{values.size}-{iteration}", signal.get())

real_signal = cl_array.to_device(queue, generator.random((32, 64), np.float32))
spectrum = cl_array.empty(queue, (32, 33), np.complex64)
FFT(context, queue, real_signal, spectrum, axes=(1, 0)).enqueue()
np.save("real", spectrum.get())
