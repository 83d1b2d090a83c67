"""Calls routines of CLBlast's C API, and saves each result in the current directory."""

import ctypes
import sys

import numpy as np
import pyopencl as cl

ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE, UPPER, NON_UNIT, LEFT = 101, 111, 112, 121, 131, 141
# Not a multiple of any tile size.
N = 203

library = ctypes.CDLL("libclblast.so.1")
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
generator = np.random.default_rng(1)


def create_buffer(values: np.ndarray) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values.astype(np.float32))


def convert_argument(argument: int | float | cl.Buffer) -> object:
    if isinstance(argument, int):
        return ctypes.c_size_t(argument)
    return ctypes.c_float(argument) if isinstance(argument, float) else ctypes.c_void_p(argument.int_ptr)


def run_routine(name: str, output: cl.Buffer, *arguments: int | float | cl.Buffer) -> None:
    """Calls the routine `name` with `arguments`, and appends the buffer `output` to the file `name`."""
    queue_handle = ctypes.c_void_p(queue.int_ptr)
    status = getattr(library, "CLBlast" + name)(*map(convert_argument, arguments), ctypes.byref(queue_handle), None)
    if status != 0:
        sys.exit(f"CLBlast{name} returned {status}")
    result = bytearray(output.size)
    cl.enqueue_copy(queue, result, output)
    with open(name, "ab") as file:
        file.write(result)


for _ in range(3):
    # The dominant diagonal keeps the triangular solvers well conditioned.
    a, b, c = (create_buffer(generator.random((N, N)) + N * np.eye(N)) for _ in range(3))
    x, y = (create_buffer(generator.random(N)) for _ in range(2))
    scalar = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
    run_routine("Saxpy", b, N * N, 2.0, a, 0, 1, b, 0, 1)
    run_routine("Sdot", scalar, N * N, scalar, 0, a, 0, 1, b, 0, 1)
    run_routine("Snrm2", scalar, N * N, scalar, 0, a, 0, 1)
    run_routine("iSamax", scalar, N * N, scalar, 0, a, 0, 1)
    run_routine("Sgemv", y, ROW_MAJOR, NO_TRANSPOSE, N, N, 1.0, a, 0, N, x, 0, 1, 0.5, y, 0, 1)
    run_routine("Sger", c, ROW_MAJOR, N, N, 1.0, x, 0, 1, y, 0, 1, c, 0, N)
    run_routine("Strsv", x, ROW_MAJOR, UPPER, NO_TRANSPOSE, NON_UNIT, N, a, 0, N, x, 0, 1)
    run_routine("Sgemm", c, ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE, N, N, N, 1.0, a, 0, N, b, 0, N, 0.0, c, 0, N)
    run_routine("Ssyrk", c, ROW_MAJOR, UPPER, NO_TRANSPOSE, N, N, 1.0, a, 0, N, 0.5, c, 0, N)
    run_routine("Ssymm", c, ROW_MAJOR, LEFT, UPPER, N, N, 1.0, a, 0, N, b, 0, N, 0.0, c, 0, N)
    run_routine("Strsm", b, ROW_MAJOR, LEFT, UPPER, NO_TRANSPOSE, NON_UNIT, N, N, 1.0, a, 0, N, b, 0, N)
