"""The results that section 7.5 of OpenCL 1.2 prescribes for the edge cases that PoCL 3.1 computes incorrectly."""

from collections.abc import Callable

import numpy as np
from model import Array


def correct_tanpi(result: Array, x: Array) -> Array:
    is_odd = np.fmod(np.floor(x), 2) != 0
    zero = np.copysign(0, np.where(is_odd, -x, x))
    infinity = np.where(is_odd, -np.inf, np.inf)
    fraction = np.abs(np.fmod(x, 1))
    return np.select([fraction == 0, fraction == 0.5], [zero, infinity], result)


def correct_tgamma(result: Array, x: Array) -> Array:
    """The sign of an underflow is that of the exact result."""
    return np.where(result == 0, np.where(np.fmod(np.floor(x), 2) != 0, -0.0, 0.0), result)


# Each takes the reference device's result and the operands, and returns the expected result.
CORRECTIONS: dict[str, Callable[..., Array]] = {
    "atanpi": lambda result, x: np.where(x == 0, x, result),
    "cospi": lambda result, x: np.where(result == 0, 0, result),
    "fract": lambda result, x: np.where((result == 0) & ((x == 0) | np.isinf(x)), np.copysign(0, x), result),
    "normalize": lambda result, x: np.where(np.any(np.isnan(x), axis=1, keepdims=True), np.nan, result),
    "sinpi": lambda result, x: np.where(result == 0, np.copysign(0, x), result),
    "tanpi": correct_tanpi,
    "tgamma": correct_tgamma,
}
