"""Generates operands: combinations of edge values, followed by seeded random values."""

import itertools
from functools import cache

import numpy as np
from model import DTYPES, Array, Case

# Component counts by operand count. Each is a multiple of every width.
COMPONENT_COUNTS = {1: 480, 2: 1920, 3: 1920}
# How many leading edge values of each operand are combined exhaustively, by operand count.
EDGE_COUNTS = {1: 320, 2: 32, 3: 9}


def get_integer_edges(scalar: str) -> Array:
    limits = np.iinfo(DTYPES[scalar])
    values = [0, 1, -1, limits.min, limits.max, 2, -2, limits.min + 1, limits.max - 1, 3, -3, 5]
    for exponent in (7, 8, 31, 32, 15, 16, 5, 6, 23, 24, 53, 62, 63):
        values += [sign * (2**exponent + offset) for sign in (1, -1) for offset in (0, -1, 1)]
    # Rounding these to double, and then to float, differs from rounding them once.
    values += [sign * (2**60 + 2**36 + 1) for sign in (1, -1)]
    return np.array([value for value in dict.fromkeys(values) if limits.min <= value <= limits.max], DTYPES[scalar])


def get_float_edges(scalar: str) -> Array:
    dtype = DTYPES[scalar]
    limits = np.finfo(dtype)
    magnitudes = [0, 1, np.inf, np.nan, 0.5, limits.max, limits.tiny, limits.smallest_subnormal, 2, 1.5, 2.5, 3]
    magnitudes += [0.25, 100, 1e10, 0.75, 200.5, 201.5, np.pi, np.pi / 2, 65504, 65520, 1 + 2.0**-11, 2.0**-25]
    magnitudes += [2.0**n + offset for n in (7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64) for offset in (0, -0.5, -1)]
    values = np.array([sign * value for value in magnitudes for sign in (1.0, -1.0)]).astype(dtype)
    signaling_nan = (np.array([np.inf], dtype).view(f"u{dtype.itemsize}") + 1).view(dtype)
    neighbors = [np.nextafter(values, dtype.type(direction)) for direction in (0, np.inf)]
    return np.concatenate([values[:33], signaling_nan, values[33:], *neighbors])


def generate_random(scalar: str, count: int, generator: np.random.Generator) -> Array:
    """Returns a mixture of random bit patterns and values of small magnitude."""
    dtype = DTYPES[scalar]
    patterns = np.frombuffer(generator.bytes(count * dtype.itemsize), dtype)
    if dtype.kind == "f":
        small = (generator.normal(size=count) * 2.0 ** generator.integers(-3, 8, count)).astype(dtype)
    else:
        small = patterns >> generator.integers(0, 8 * dtype.itemsize, count).astype(dtype)
    return np.where(generator.random(count) < 0.3, patterns, small)


def quiet_nans(values: Array) -> Array:
    """The specification does not require arithmetic to support signaling NaNs."""
    if values.dtype.kind != "f":
        return values
    return np.where(np.isnan(values), np.copysign(np.nan, values), values).astype(values.dtype)


@cache
def generate_components(scalars: tuple[str, ...], seed: int, has_signaling_nans: bool) -> list[Array]:
    generator = np.random.default_rng(seed)
    count = COMPONENT_COUNTS[len(scalars)]
    edges = [(get_float_edges if DTYPES[scalar].kind == "f" else get_integer_edges)(scalar) for scalar in scalars]
    indices = np.array(list(itertools.product(*(range(len(e[: EDGE_COUNTS[len(scalars)]])) for e in edges))))
    # The shuffle spreads the edge values over the rows, so that a case with a row limit gets some of each kind.
    order = generator.permutation(count)
    components = []
    for operand_index, (scalar, values) in enumerate(zip(scalars, edges, strict=True)):
        random_count = count - len(indices)
        sampled_edges = generator.choice(values, random_count // 4)
        random_values = generate_random(scalar, random_count - len(sampled_edges), generator)
        components.append(np.concatenate([values[indices[:, operand_index]], sampled_edges, random_values])[order])
    return components if has_signaling_nans else [quiet_nans(values) for values in components]


def generate_operands(case: Case, seed: int) -> list[Array]:
    """Returns an array of shape (row count, width) for each operand of `case`."""
    operands = case.call.operands
    scalars = tuple(operand.scalar for operand in operands)
    components = generate_components(scalars, seed, case.tolerance.has_nan_payload)
    row_count = len(components[0]) // max(operand.width for operand in operands)
    return [
        values[: row_count * operand.width].reshape(row_count, operand.width)[: case.row_limit]
        for values, operand in zip(components, operands, strict=True)
    ]
