"""Lists the overloads of the built-in functions of OpenCL C 1.2, by category."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import tolerances
from model import ARRAY_WIDTH, DTYPES, EXACT, FLOAT_TYPES, INTEGER_TYPES, WIDTHS, Array, Call, Case, Tolerance, Type

ALL_TYPES = INTEGER_TYPES + FLOAT_TYPES
ROUNDING_MODES = ("", "_rte", "_rtz", "_rtp", "_rtn")
WRITABLE_SPACES = ("global", "local", "private")
# The indices of the operands that may be scalar when the others are vectors.
SCALAR_OPERANDS = {"clamp": (1, 2), "mix": (2,), "smoothstep": (0, 1), "step": (0,)} | dict.fromkeys(
    ("min", "max", "fmin", "fmax", "ldexp"), (1,)
)
BITWISE = Tolerance(has_nan_payload=True)


def get_integer_type(scalar: str, is_signed: bool) -> str:
    """Returns the integer type with the size of `scalar`."""
    return ("" if is_signed else "u") + {1: "char", 2: "short", 4: "int", 8: "long"}[DTYPES[scalar].itemsize]


def format_width(width: int) -> str:
    return str(Type("", width))


def make_call(name: str, operands: Sequence[Type], result: Type) -> Call:
    return Call(f"*r = {name}({', '.join('xyz'[: len(operands)])});", tuple(operands), (result,))


def make_case(name: str, operands: Sequence[Type], result: Type, tolerance: Tolerance = EXACT) -> Case:
    call = make_call(name, operands, result)
    return Case(name, call, call, tolerance)


def list_overloads(name: str, scalars: Sequence[str], result: str, tolerance: Tolerance = EXACT) -> Iterator[Case]:
    """Yields the overloads of a component-wise function. "{}" in `name` stands for the width."""
    reference = make_call(name.format(""), [Type(scalar) for scalar in scalars], Type(result))
    for width, scalar_indices in product(WIDTHS, dict.fromkeys([(), SCALAR_OPERANDS.get(name, ())])):
        if width > 1 or not scalar_indices:
            operands = [Type(scalar, 1 if index in scalar_indices else width) for index, scalar in enumerate(scalars)]
            call = make_call(name.format(format_width(width)), operands, Type(result, width))
            yield Case(name.format(""), call, reference, tolerance)


def list_pointer_overloads(name: str, scalars: Sequence[str], stored: str, tolerance: Tolerance) -> Iterator[Case]:
    """Yields the overloads of a function that stores a second result, of type `stored`, through a pointer."""

    def make_pointer_call(width: int, space: str) -> Call:
        stored_type = Type(stored, width)
        address = {"global": "s", "local": "scratch", "private": "&value"}[space]
        code = f"{stored_type} value; {space} {stored_type}* p = {address}; "
        code += f"*r = {name}({', '.join('xy'[: len(scalars)])}, p); *s = *p;"
        return Call(code, tuple(Type(scalar, width) for scalar in scalars), (Type(scalars[0], width), stored_type))

    for width, space in product(WIDTHS, WRITABLE_SPACES):
        yield Case(name, make_pointer_call(width, space), make_pointer_call(1, "global"), tolerance)


def fit_in_24_bits(x: Array, y: Array, *_: Array) -> Array:
    low = -(2**23) if x.dtype.kind == "i" else 0
    return (np.minimum(x, y) >= low) & (np.maximum(x, y) < low + 2**24)


def list_integer_cases() -> Iterator[Case]:
    names_by_count = {1: "clz popcount", 2: "add_sat sub_sat hadd rhadd max min mul_hi rotate", 3: "mad_hi mad_sat"}
    for scalar in INTEGER_TYPES:
        unsigned = get_integer_type(scalar, is_signed=False)
        for count, names in names_by_count.items():
            for name in names.split():
                yield from list_overloads(name, [scalar] * count, scalar)
        yield from list_overloads("abs", [scalar], unsigned)
        yield from list_overloads("abs_diff", [scalar] * 2, unsigned)
        yield from list_overloads("clamp", [scalar] * 3, scalar, tolerances.TERNARY["clamp"])
    for narrow, wide in zip(INTEGER_TYPES, INTEGER_TYPES[2:], strict=False):
        yield from list_overloads("upsample", [narrow, get_integer_type(narrow, is_signed=False)], wide)
    for scalar, (name, count) in product(("int", "uint"), (("mul24", 2), ("mad24", 3))):
        yield from list_overloads(name, [scalar] * count, scalar, Tolerance(is_defined=fit_in_24_bits))


def list_math_cases() -> Iterator[Case]:
    """Includes the common functions."""
    for scalar in FLOAT_TYPES:
        for count, table in enumerate((tolerances.UNARY, tolerances.BINARY, tolerances.TERNARY), 1):
            for name, tolerance in table.items():
                yield from list_overloads(name, [scalar] * count, scalar, tolerance)
        for name, ulps in (("ldexp", 0), ("pown", 16), ("rootn", 16)):
            yield from list_overloads(name, [scalar, "int"], scalar, Tolerance(ulps))
        # FP_ILOGB0 and FP_ILOGBNAN are implementation-defined.
        yield from list_overloads("ilogb", [scalar], "int", Tolerance(is_defined=lambda x: np.abs(x) > 0))
        yield from list_overloads("nan", [get_integer_type(scalar, is_signed=False)], scalar)
        yield from list_pointer_overloads("fract", [scalar], scalar, EXACT)
        yield from list_pointer_overloads("modf", [scalar], scalar, EXACT)
        yield from list_pointer_overloads("sincos", [scalar], scalar, Tolerance(4))
        yield from list_pointer_overloads("frexp", [scalar], "int", EXACT)
        yield from list_pointer_overloads("remquo", [scalar] * 2, "int", EXACT)
        has_sign = replace(tolerances.LGAMMA, is_defined=lambda x: np.isfinite(x) & ~tolerances.is_gamma_pole(x))
        yield from list_pointer_overloads("lgamma_r", [scalar], "int", has_sign)
    for count, table in enumerate((tolerances.UNARY_APPROXIMATIONS, tolerances.BINARY_APPROXIMATIONS), 1):
        for name, tolerance in table.items():
            yield from list_overloads(name, ["float"] * count, "float", tolerance)


def list_geometric_cases() -> Iterator[Case]:
    for scalar, width in product(FLOAT_TYPES, (1, 2, 3, 4)):
        vector = Type(scalar, width)
        yield make_case("dot", [vector] * 2, Type(scalar), tolerances.PRODUCT)
        if width >= 3:
            yield make_case("cross", [vector] * 2, vector, tolerances.PRODUCT)
        for name, count, result, ulps in (
            ("length", 1, Type(scalar), 2.75 + width / 2),
            ("distance", 2, Type(scalar), 2.5 + 2 * width),
            ("normalize", 1, vector, 2 + width),
        ):
            yield make_case(name, [vector] * count, result, Tolerance(ulps))
            if scalar == "float":
                yield make_case(f"fast_{name}", [vector] * count, result, tolerances.FAST_GEOMETRIC)


def list_relational_cases() -> Iterator[Case]:
    names_by_count = {
        1: "isfinite isinf isnan isnormal signbit",
        2: "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered",
    }
    for scalar in ALL_TYPES:
        yield from list_overloads("bitselect", [scalar] * 3, scalar, BITWISE)
        signed, unsigned = get_integer_type(scalar, is_signed=True), get_integer_type(scalar, is_signed=False)
        for width in WIDTHS:
            vector = Type(scalar, width)
            for mask in (signed, unsigned):
                yield make_case("select", [vector, vector, Type(mask, width)], vector, BITWISE)
            if scalar == signed:
                yield from (make_case(name, [vector], Type("int")) for name in ("any", "all"))
            if scalar in FLOAT_TYPES:
                result = Type(signed if width > 1 else "int", width)
                for count, names in names_by_count.items():
                    yield from (make_case(name, [vector] * count, result) for name in names.split())


def make_range_tolerance(target: str, mode: str) -> Tolerance:
    """Without _sat, the conversion of a floating-point value outside the range of `target` is undefined."""
    limits = np.iinfo(DTYPES[target])
    round_values = {"_rte": np.rint, "_rtp": np.ceil, "_rtn": np.floor}.get(mode, np.trunc)
    low, end = float(limits.min), float(limits.max + 1)
    return Tolerance(is_defined=lambda x: (round_values(x) >= low) & (round_values(x) < end))


def list_conversion_cases() -> Iterator[Case]:
    for source, target, saturation, mode in product(ALL_TYPES, ALL_TYPES, ("", "_sat"), ROUNDING_MODES):
        if saturation and target in FLOAT_TYPES:
            continue
        can_overflow = source in FLOAT_TYPES and target in INTEGER_TYPES and not saturation
        tolerance = make_range_tolerance(target, mode) if can_overflow else EXACT
        yield from list_overloads(f"convert_{target}{{}}{saturation}{mode}", [source], target, tolerance)


def format_array_copy(scalar: str, target_space: str, target: str, source_space: str, source: str) -> str:
    """The copy uses an integer type, since a `half` pointer cannot be dereferenced."""
    element = get_integer_type(scalar, is_signed=False)
    assignment = f"(({target_space} {element}*){target})[k] = (({source_space} {element}*){source})[k];"
    return f"for (int k = 0; k < {ARRAY_WIDTH}; ++k) {assignment} "


def list_memory_overloads(name: str, element: str, value: Type) -> Iterator[Case]:
    """Yields a vload or vstore function for each address space. The reference device uses global memory."""
    array = Type(element, ARRAY_WIDTH)
    is_load = name.startswith("vload")
    # The other functions need only the alignment of an element.
    element_offset = 0 if "a_half" in name else 1
    global_array = "x" if is_load else "r"

    def make_memory_call(space: str) -> Call:
        address = {
            "global": global_array,
            "local": "scratch",
            "private": "storage",
            "constant": f"(constant char*)constant_x + i * {ARRAY_WIDTH * DTYPES[element].itemsize}",
        }[space]
        code = f"long16 storage[{ARRAY_WIDTH // 16}]; {space} {element}* p = ({space} {element}*)({address}); "
        is_copied = space in ("local", "private")
        code += format_array_copy(element, space, "p", "global", global_array) if is_copied else ""
        if is_load:
            return Call(f"{code}*r = {name}(1, p + {element_offset});", (array,), (value,))
        code += f"{name}(x, 1, p + {element_offset}); "
        code += format_array_copy(element, "global", "r", space, "p") if is_copied else ""
        return Call(code, (value,), (array,))

    for space in (*WRITABLE_SPACES, "constant") if is_load else WRITABLE_SPACES:
        row_limit = None if space == "global" else 4
        yield Case(name, make_memory_call(space), make_memory_call("global"), row_limit=row_limit)


def list_memory_cases() -> Iterator[Case]:
    for scalar, width, verb in product(ALL_TYPES, WIDTHS[1:], ("vload", "vstore")):
        yield from list_memory_overloads(f"{verb}{width}", scalar, Type(scalar, width))
    for width, alignment in product(WIDTHS, ("", "a")):
        if width > 1 or not alignment:
            suffix = f"{alignment}_half{format_width(width)}"
            yield from list_memory_overloads(f"vload{suffix}", "half", Type("float", width))
            for scalar, mode in product(FLOAT_TYPES, ROUNDING_MODES):
                yield from list_memory_overloads(f"vstore{suffix}{mode}", "half", Type(scalar, width))


def list_shuffle_cases() -> Iterator[Case]:
    for scalar, input_width, output_width in product(ALL_TYPES, (2, 4, 8, 16), (2, 4, 8, 16)):
        vector, mask = Type(scalar, input_width), Type(get_integer_type(scalar, is_signed=False), output_width)
        yield make_case("shuffle", [vector, mask], Type(scalar, output_width), BITWISE)
        yield make_case("shuffle2", [vector, vector, mask], Type(scalar, output_width), BITWISE)


def list_atomic_cases() -> Iterator[Case]:
    """x is the initial value in memory. The results are the returned value and the final value in memory."""
    counts = {"inc": 1, "dec": 1, "cmpxchg": 3} | dict.fromkeys(
        ("add", "sub", "xchg", "min", "max", "and", "or", "xor"), 2
    )
    families = [*product(["atomic_"], ("int", "uint")), *product(["atom_"], ("int", "uint", "long", "ulong"))]
    functions = [(prefix + name, scalar, count) for prefix, scalar in families for name, count in counts.items()]
    for (name, scalar, count), space in product([*functions, ("atomic_xchg", "float", 2)], ("global", "local")):
        code = f"{space} {scalar}* p = {'s' if space == 'global' else 'scratch'}; *p = x; "
        code += f"*r = {name}({', '.join('pyz'[:count])}); *s = *p;"
        call = Call(code, (Type(scalar),) * count, (Type(scalar),) * 2)
        yield Case(name, call, call, BITWISE)


CATEGORIES: dict[str, Callable[[], Iterator[Case]]] = {
    "integer": list_integer_cases,
    "math": list_math_cases,
    "geometric": list_geometric_cases,
    "relational": list_relational_cases,
    "conversion": list_conversion_cases,
    "memory": list_memory_cases,
    "shuffle": list_shuffle_cases,
    "atomic": list_atomic_cases,
}
