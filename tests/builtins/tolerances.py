"""The accuracy and the domains of the floating-point functions, from sections 6.12 and 7.4 of OpenCL 1.2."""

from collections.abc import Callable
from typing import Any

import numpy as np
from model import Array, Tolerance


def are_finite(*operands: Array) -> Any:
    return np.all(np.isfinite(np.broadcast_arrays(*operands)), axis=0)


def are_moderate(*operands: Array) -> Any:
    """Tests that no product of the operands overflows or underflows."""
    magnitudes = np.abs(np.broadcast_arrays(*operands))
    return np.all((magnitudes == 0) | ((magnitudes > 1e-9) & (magnitudes < 1e9)), axis=0)


def are_rows_moderate(*operands: Array) -> Any:
    return np.all(are_moderate(*operands), axis=1, keepdims=True)


def get_product_error(x: Array, y: Array) -> Any:
    largest = np.max(np.abs([x, y]), axis=(0, 2))[:, None]
    return 7 * largest * largest * np.finfo(x.dtype).eps


def is_gamma_pole(x: Array) -> Any:
    return (x <= 0) & (x == np.floor(x))


def map_ulps(ulps_by_names: dict[str, float]) -> dict[str, Tolerance]:
    return {name: Tolerance(ulps) for names, ulps in ulps_by_names.items() for name in names.split()}


def map_approximations(domains: dict[str, Callable[..., Any]]) -> dict[str, Tolerance]:
    """The accuracy of native_ functions is implementation-defined, so they get that of half_ functions."""
    return {
        prefix + name: Tolerance(8192, is_defined=domain, has_signed_zero=False)
        for names, domain in domains.items()
        for name in names.split()
        for prefix in ("half_", "native_")
    }


ANY_ZERO = Tolerance(has_signed_zero=False)
FINITE = Tolerance(is_defined=are_finite, has_signed_zero=False)
# The accuracy of lgamma is undefined.
LGAMMA = Tolerance(64, absolute=lambda x: 1e-5)

UNARY = map_ulps(
    {
        "ceil fabs floor logb rint round trunc sign": 0,
        "cbrt log1p rsqrt degrees radians": 2,
        "exp exp2 exp10 expm1 log log2 log10 sqrt": 3,
        "acos acosh asin asinh cos cosh cospi sin sinh sinpi": 4,
        "acospi asinpi atan atanh atanpi tan tanh": 5,
        "tanpi": 6,
        "erf erfc tgamma": 16,
    }
) | {"lgamma": LGAMMA}

BINARY = map_ulps({"copysign fdim fmod nextafter remainder step": 0, "hypot": 4, "atan2 atan2pi": 6, "pow powr": 16})
BINARY |= dict.fromkeys(("fmax", "fmin", "maxmag", "minmag"), ANY_ZERO) | {"min": FINITE, "max": FINITE}

TERNARY = {
    "fma": Tolerance(),
    "mad": Tolerance(1, lambda x, y, z: np.spacing(np.abs(x * y)), are_moderate, has_signed_zero=False),
    "clamp": Tolerance(is_defined=lambda x, low, high: low <= high, has_signed_zero=False),
    "mix": Tolerance(
        absolute=lambda x, y, a: 1e-3 * (np.abs(x) + np.abs(y)),
        is_defined=lambda x, y, a: are_moderate(x, y) & (a >= 0) & (a <= 1),
        has_signed_zero=False,
    ),
    "smoothstep": Tolerance(
        absolute=lambda *_: 1e-5,
        is_defined=lambda low, high, x: are_moderate(low, high, x) & (low < high),
        has_signed_zero=False,
    ),
}

UNARY_APPROXIMATIONS = map_approximations(
    {
        "cos sin tan": lambda x: np.abs(x) <= 2**16,
        "exp exp2 exp10": lambda x: np.abs(x) < 32,
        "log log2 log10 recip rsqrt sqrt": are_moderate,
    }
)
BINARY_APPROXIMATIONS = map_approximations(
    {"divide": are_moderate, "powr": lambda x, y: are_moderate(x) & (x > 0) & (np.abs(y) < 4)}
)

PRODUCT = Tolerance(absolute=get_product_error, is_defined=are_rows_moderate, has_signed_zero=False)
FAST_GEOMETRIC = Tolerance(8192 + 8, is_defined=are_rows_moderate, has_signed_zero=False)
