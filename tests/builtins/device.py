"""Runs calls on the first OpenCL device. As a program, it reads the arguments of run_launches from a pickle file."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
from model import ARRAY_WIDTH, DTYPES, Array, Call, Type

Launch = tuple[Call, list[Array]]

PARAMETERS = (
    "global void* in_x, global void* in_y, global void* in_z, global void* out_r, global void* out_s, "
    "constant void* constant_x, local void* scratch, int row_count"
)
ARGUMENTS = "in_x, in_y, in_z, out_r, out_s, constant_x, scratch, row_count"


def format_row_pointer(row_type: Type, buffer_name: str) -> tuple[str, str]:
    """Returns the pointer type of row i of a buffer, and its address."""
    if row_type.width == ARRAY_WIDTH:
        size = ARRAY_WIDTH * DTYPES[row_type.scalar].itemsize
        return f"global {row_type.scalar}*", f"(global {row_type.scalar}*)((global char*){buffer_name} + i * {size})"
    return f"global {row_type}*", f"(global {row_type}*){buffer_name} + i"


def format_function(index: int, call: Call) -> str:
    body = ""
    for name, operand in zip("xyz", call.operands, strict=False):
        pointer_type, address = format_row_pointer(operand, f"in_{name}")
        is_array = operand.width == ARRAY_WIDTH
        body += f"{pointer_type} {name} = {address}; " if is_array else f"{operand} {name} = *({address}); "
    for name, result in zip("rs", call.results, strict=False):
        pointer_type, address = format_row_pointer(result, f"out_{name}")
        body += f"{pointer_type} {name} = {address}; "
    return f"void call_{index}({PARAMETERS}) {{ for (int i = 0; i < row_count; ++i) {{ {body}{call.code} }} }}\n"


def format_program(calls: list[Call]) -> str:
    """One kernel selects among all `calls`, because a driver may compile each kernel separately."""
    functions = "".join(format_function(index, call) for index, call in enumerate(calls))
    cases = "".join(f"case {index}: call_{index}({ARGUMENTS}); break;\n" for index in range(len(calls)))
    return f"{functions}kernel void run_call({PARAMETERS}, int index) {{ switch (index) {{\n{cases}}} }}\n"


def run_launches(launches: list[Launch], preamble: str, options: str) -> list[list[Array]]:
    """Returns the results of each launch, as arrays of shape (row count, width)."""
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    indices = {call: index for index, call in enumerate(dict.fromkeys(call for call, _ in launches))}
    program = cl.Program(context, preamble + format_program(list(indices))).build(options, cache_dir=False)
    kernel = program.run_call

    def create_buffer(values: Array) -> cl.Buffer:
        return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)

    def allocate_rows(row_type: Type, row_count: int) -> Array:
        return np.zeros((row_count, row_type.storage_width), DTYPES[row_type.scalar])

    all_results = []
    for call, operands in launches:
        row_count = len(operands[0])
        inputs: list[cl.Buffer | None] = [None] * 3
        for index, (operand_type, values) in enumerate(zip(call.operands, operands, strict=True)):
            padded = allocate_rows(operand_type, row_count)
            padded[:, : operand_type.width] = values
            inputs[index] = create_buffer(padded)
        results = [allocate_rows(result, row_count) for result in call.results]
        outputs = [create_buffer(result) for result in results]
        scratch = cl.LocalMemory(8 * ARRAY_WIDTH)
        buffers = [*inputs, *[*outputs, None][:2], inputs[0]]
        kernel(queue, (1,), (1,), *buffers, scratch, np.int32(row_count), np.int32(indices[call]))
        for result, output in zip(results, outputs, strict=True):
            cl.enqueue_copy(queue, result, output)
        all_results.append([rows[:, : result.width] for rows, result in zip(results, call.results, strict=True)])
    return all_results


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(pickle.dumps(run_launches(*pickle.loads(path.read_bytes()))))
