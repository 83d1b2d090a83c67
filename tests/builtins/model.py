"""The description of one overload: its operands, the code that calls it, and the tolerance of its results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

INTEGER_TYPES = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong")
FLOAT_TYPES = ("float", "double")
DTYPES = dict(zip((*INTEGER_TYPES, "half", *FLOAT_TYPES), map(np.dtype, "bBhHiIqQefd"), strict=True))
WIDTHS = (1, 2, 3, 4, 8, 16)
# The width of an operand that is an array instead of a vector. It is a multiple of every vector width.
ARRAY_WIDTH = 48


class Type(NamedTuple):
    scalar: str
    width: int = 1

    def __str__(self) -> str:
        return self.scalar + (str(self.width) if self.width > 1 else "")

    @property
    def storage_width(self) -> int:
        return 4 if self.width == 3 else self.width


class Call(NamedTuple):
    """OpenCL C that reads the operands x, y and z, and stores the results through the pointers r and s."""

    code: str
    operands: tuple[Type, ...]
    results: tuple[Type, ...]


@dataclass(frozen=True)
class Tolerance:
    """The error that the specification allows. The callables take the operands, and return a value per component."""

    ulps: float = 0
    absolute: Callable[..., Any] = lambda *_: 0
    is_defined: Callable[..., Any] = lambda *_: True
    has_signed_zero: bool = True
    has_nan_payload: bool = False


EXACT = Tolerance()


@dataclass(frozen=True)
class Case:
    """Oclgrind runs `call`, and the reference device runs `reference`.

    If `reference` is scalar and `call` is not, the reference device runs it once per component. That is how the
    specification defines the vector overloads, and it saves most of the reference device's build time.
    """

    name: str
    call: Call
    reference: Call
    tolerance: Tolerance = EXACT
    row_limit: int | None = None

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.call.operands))})"
