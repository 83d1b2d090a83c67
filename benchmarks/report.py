"""The benchmark's rows and targets, the results of a run, and those results as a table."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

PEERS = ("C API", "opencl.hpp", "Boost.Compute")
# A row with one of these also shows clx's ratio to it, though no target is set against it.
OTHER_LIBRARIES = ("cuBLAS", "TBB")


@dataclass
class Measurement:
    """Each candidate's median seconds (or instructions, or MiB) per unit of work, or the error."""

    size: str = ""
    seconds: dict[str, float] = field(default_factory=dict)
    error: str = ""

    def get_relative_cost(self, peer: str) -> float:
        return self.seconds["clx"] / self.seconds[peer]


@dataclass
class Results:
    """One run on one device."""

    machine: dict[str, str]
    rows: dict[str, Measurement]

    @property
    def kind(self) -> str:
        """The key of the targets that apply: gpu, pocl, intel, or cpu for any other CPU driver."""
        if self.machine["type"] != "cpu":
            return "gpu"
        platform = self.machine["platform"]
        return "pocl" if "Portable" in platform else "intel" if "Intel" in platform else "cpu"

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    @staticmethod
    def from_json(data: dict[str, Any]) -> Results:
        return Results(data["machine"], {name: Measurement(**row) for name, row in data["rows"].items()})


@dataclass(frozen=True)
class Row:
    """A line of the table. clx is compared with the fastest of `baselines`, or with TBB if it has none of them."""

    name: str
    title: str
    unit: str
    baselines: tuple[str, ...]
    targets: dict[str, float]  # For each kind of device, the upper bound of clx's cost, as a multiple of the peer's.
    allowance: float = 0  # Seconds that are added to the peer's before the target applies.

    def get_peer(self, measured: Measurement) -> str | None:
        present = [name for name in self.baselines if name in measured.seconds]
        return min(present, key=measured.seconds.__getitem__, default="TBB" if "TBB" in measured.seconds else None)

    def format_value(self, seconds: float) -> str:
        scale = {"s": 1, "ms": 1e3, "µs": 1e6}.get(self.unit)
        if self.unit.endswith("/s"):
            return format_number(1e-9 / seconds)
        return format_number(scale * seconds) if scale else f"{seconds:.0f}"

    def format_label(self, measured: Measurement) -> str:
        return f"{self.title} ({measured.size})" if measured.size else self.title


@dataclass(frozen=True)
class Algorithm:
    """A task of the directory `algorithms` that has a large size."""

    name: str
    title: str
    target: float  # On a GPU, at the large size.
    has_tiny: bool = False  # Also at 4,096 elements.
    has_odd: bool = False  # Also slightly below the large size.
    small_target: float = 1.1  # On a GPU, at 2^20 elements.

    def make_rows(self) -> list[Row]:
        name = f"algorithm_{self.name}"
        baselines = ("device copy", "CUB", "Thrust", "Boost.Compute")
        rows = [Row(name, self.title, "µs", baselines, CPU_TARGETS | {"gpu": self.target})]
        for suffix in ("small", "tiny") if self.has_tiny else ("small",):
            target = PARITY_RATIO if suffix == "tiny" else self.small_target
            rows.append(Row(f"{name}_{suffix}", self.title, "µs", baselines, CPU_TARGETS | {"gpu": target}))
        if self.has_odd:
            rows.append(Row(f"{name}_odd", self.title, "µs", ("round size",), {"gpu": PARITY_RATIO}))
        return rows


# Two runs of the same call differ by a few percent, so a target of parity allows for that.
PARITY_RATIO = 1.05
CPU_TARGETS = dict.fromkeys(("pocl", "intel", "cpu"), PARITY_RATIO)
ALL_KINDS = ("gpu", *CPU_TARGETS)
LAUNCH = {"gpu": 1.03, "pocl": 1.03}
PRIME = {"gpu": 1.10, "pocl": 1.20}

ALGORITHMS = (
    Algorithm("transform", "transform", 1.05, has_odd=True),
    Algorithm("sum", "sum", 1.05, has_odd=True, small_target=1.05),
    Algorithm("sum_bytes", "sum of bytes, in 64 bits", 1.1, small_target=1.05),
    Algorithm("sum_computed", "sum of computed products", 1.05, small_target=1.05),
    Algorithm("reduce_float4", "reduce of float4", 1.05, small_target=1.05),
    Algorithm("argmin", "argmin of floats", 1.1, small_target=1.05),
    Algorithm("scan", "inclusive_scan", 1.1, has_odd=True),
    Algorithm("copy_if", "copy_if, half kept", 1.15, has_odd=True),
    Algorithm("copy_if_struct", "copy_if of 32-byte structs", 1.1),
    Algorithm("partition", "partition", 1.05, small_target=1.05),
    Algorithm("unique", "unique, runs of 4", 1.1),
    Algorithm("reduce_by_key", "reduce_by_key, runs of 4", 1.15),
    Algorithm("reduce_by_key_long", "reduce_by_key, runs of 4,000", 1.15),
    Algorithm("scan_by_key", "inclusive_scan_by_key, runs of 4", 1.15),
    Algorithm("scan_by_key_long", "inclusive_scan_by_key, runs of 4,000", 1.15),
    Algorithm("histogram", "histogram, 256 bins", 1.15),
    Algorithm("histogram_one", "histogram, all in one of 256 bins", 1.15),
    Algorithm("histogram_wide", "histogram, 2^20 bins", 1.15),
    Algorithm("segmented_reduce_8", "segmented_reduce, segments of about 8", 1.1),
    Algorithm("segmented_reduce_1000", "segmented_reduce, segments of about 1,000", 1.1),
    Algorithm("segmented_reduce_power_law", "segmented_reduce, lengths in a power law", 1.1),
    Algorithm("segmented_sort_8", "segmented_sort, segments of about 8", 1.1),
    Algorithm("segmented_sort_1000", "segmented_sort, segments of about 1,000", 1.1),
    Algorithm("segmented_sort_power_law", "segmented_sort, lengths in a power law", 1.1),
    Algorithm("lower_bound", "lower_bound", 1.1),
    Algorithm("merge", "merge", 1.1),
    Algorithm("merge_by_key", "merge_by_key", 1.1),
    Algorithm("set_union", "set_union", 1.0),
    Algorithm("set_intersection", "set_intersection", 1.0),
    Algorithm("set_difference", "set_difference", 1.0),
    Algorithm("set_symmetric_difference", "set_symmetric_difference", 1.0),
    Algorithm("comparator_sort", "sort with a comparator", 1.1),
    Algorithm("comparator_sort_struct", "sort of 32-byte structs with a comparator", 1.1),
    Algorithm("comparator_sort_by_key", "sort_by_key with a comparator", 1.1),
    Algorithm("sort", "sort", 1.0, has_tiny=True, has_odd=True),
    Algorithm("sort_float", "sort of floats", 1.05),
    Algorithm("sort_64", "sort of 64-bit keys", 1.1),
    Algorithm("sort_by_key", "sort_by_key", 1.05, has_tiny=True),
    Algorithm("sort_18_bits", "sort_by_key, keys below 2^18", 1.05),
    Algorithm("sort_wide_values", "sort_by_key, values of 32 bytes", 0.5),
    Algorithm("sort_struct", "sort of structs of two ints (CUB: merge sort)", 0.5),
    Algorithm("top_k", "top_k of 100 (CUB: sort)", 0.25),
    Algorithm("nth_element", "nth_element (CUB: sort)", 0.25),
)

# The rows of call_rows.cpp and memory_call_rows.cpp. Each of SIZED_CALLS has a second row for a large size.
SIZED_CALLS = {
    "create": "buffer::create from host data",
    "read": "read",
    "write": "write",
    "copy": "copy_to",
    "fill": "fill",
    "map": "map and unmap",
    "map_scoped": "map and the destructor",
    "read_rect": "read_rect",
    "write_rect": "write_rect",
    "copy_rect": "copy_rect_to",
    "image_create": "image::create",
    "image_read": "Image read",
    "image_write": "Image write",
    "image_copy": "Image copy_to",
    "svm_read": "SVM read",
    "svm_copy": "SVM copy_to",
    "svm_map": "SVM map and unmap",
}
CALLS = SIZED_CALLS | {
    "allocate": "buffer::create",
    "slice": "slice",
    "svm_allocate": "svm::create",
    "wait": "A fill, and a wait for its event",
    "two_queues": "A read after another queue's fill",
    "user_event": "A fill after a user event",
    "query_number": "Query of a number",
    "query_string": "Query of a string",
    "kernel_first": "kernel::create, first of its name",
    "kernel": "kernel::create, again",
    "clone": "kernel::clone",
    "build": "program::build, driver's cache warm",
}

ROWS = (
    Row("launch", "Launch, four arguments", "µs", ("C API",), LAUNCH),
    Row("launch_after", "Launch with a wait list", "µs", ("C API",), LAUNCH),
    Row("instructions", "Launch on a driver that does nothing", "instructions", ("C API",), {"pocl": 1.5}),
    Row("instructions_after", "The same with a wait list", "instructions", ("C API",), {"pocl": 1.5}),
    Row("instructions_offset", "The same with an offset", "instructions", ("C API",), {"pocl": 2}),
    Row("instructions_svm", "The same with an SVM argument", "instructions", ("C API",), {"pocl": 2}),
    Row("compile", "Compile a vector add", "s", ("opencl.hpp",), {"pocl": 1}),
    Row("compile_once", "Compile it with clx::compiled", "s", ("opencl.hpp",), {"pocl": 0.5}),
    Row("compile_module", "Compile it with import clx", "s", ("opencl.hpp",), {"pocl": 0.35}),
    Row(
        "compile_sort",
        "Compile a sort with clx::compiled (opencl.hpp: the vector add)",
        "s",
        ("opencl.hpp",),
        {"pocl": 1},
    ),
    *(
        Row(f"size_{width}", "No local size", "µs", ("C API",), dict.fromkeys(ALL_KINDS, 1.1))
        for width in (1366, 1026, 1920, 4093, 4350, 100100)
    ),
    Row("prime_1d", "Prime size, 1-D", "G items/s", ("round size",), PRIME),
    Row("prime_2d", "Prime size, 2-D", "G items/s", ("round size",), PRIME),
    Row("prime_3d", "Prime size, 3-D", "G items/s", ("round size",), PRIME),
    *(
        Row(f"call_{name}{suffix}", title, "µs", ("C API",), dict.fromkeys(ALL_KINDS, 1.1), allowance=1e-6)
        for name, title in CALLS.items()
        for suffix in (("", "_large") if name in SIZED_CALLS else ("",))
    ),
    Row("vector_add", "vector_add", "GB/s", ("device copy",), {"gpu": PARITY_RATIO}),
    Row("matrix_add", "matrix_add", "GB/s", ("device copy",), {"gpu": PARITY_RATIO}),
    Row("pinned_up", "Pinned upload", "GB/s", ("C API",), {"gpu": PARITY_RATIO}),
    Row("pinned_down", "Pinned download", "GB/s", ("C API",), {"gpu": PARITY_RATIO}),
    Row("stager_up", "Stager upload", "GB/s", PEERS, CPU_TARGETS | {"gpu": 0.25}),
    Row("stager_down", "Stager download", "GB/s", PEERS, CPU_TARGETS | {"gpu": 0.25}),
    Row("stager_small_up", "Small stager upload", "GB/s", ("C API",), {"gpu": PARITY_RATIO}),
    Row("stager_small_down", "Small stager download", "GB/s", ("C API",), {"gpu": PARITY_RATIO}),
    Row("pool", "Temporary from a pool", "µs", PEERS, {"gpu": 0.2}),
    Row("replay", "A launch from a command buffer", "µs", ("launches",), dict.fromkeys(ALL_KINDS, PARITY_RATIO)),
    Row("check_time", "A launch under CLX_CHECK", "ms", ("without",), dict.fromkeys(ALL_KINDS, 10)),
    Row("check_memory", "Its device memory", "MiB", ("without",), dict.fromkeys(ALL_KINDS, 3)),
    Row("trace", "A launch under CLX_TRACE", "µs", ("without",), dict.fromkeys(ALL_KINDS, 1), allowance=5e-6),
    Row("cache", "Second process's build", "ms", ("C API",), {"pocl": 0.25, "intel": 0.05}),
    Row("matrix_multiply", "matrix_multiply, tuned", "GFLOP/s", ("CLBlast",), {"gpu": 1}),
    *(row for algorithm in ALGORITHMS for row in algorithm.make_rows()),
)


def format_number(value: float) -> str:
    """Formats `value` with three significant digits, or its whole integer part."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"


def get_ratios(row: Row, measured: Measurement) -> dict[str, float]:
    """Returns clx's cost relative to the peer of `row`, and to the other libraries in `measured`."""
    return {
        name: measured.get_relative_cost(name)
        for name in (row.get_peer(measured), *OTHER_LIBRARIES)
        if name in measured.seconds
    }


def format_target_status(row: Row, measured: Measurement, results: Results) -> str:
    target, peer = row.targets.get(results.kind), row.get_peer(measured)
    if target is None or peer is None or (results.kind == "gpu" and results.machine["sizes"] != "full"):
        return ""
    is_met = measured.seconds["clx"] <= target * (measured.seconds[peer] + row.allowance)
    bound = f"{row.format_value(row.allowance)} {row.unit} more" if row.allowance else f"{target:g}"
    bound = f"{target:g} with {bound}" if row.allowance and target != 1 else bound
    return f"≤ {bound}: {'met' if is_met else 'MISSED'}"


def format_cells(row: Row, measured: Measurement, results: Results) -> list[str]:
    if measured.error:
        return [row.format_label(measured), "failed", " ".join(measured.error.split()), ""]
    others = [f"{name} {row.format_value(seconds)}" for name, seconds in measured.seconds.items() if name != "clx"]
    uses = PEERS if row.name.startswith(("launch", "prime", "stager", "pool")) else row.baselines
    others += [f"{name} absent" for name in uses if results.machine.get(name) == "absent"]
    compared = "; ".join(f"{format_ratio(ratio)} × {name}" for name, ratio in get_ratios(row, measured).items())
    return [
        row.format_label(measured),
        f"{row.format_value(measured.seconds['clx'])} {row.unit}",
        "; ".join(others),
        compared,
    ]


def format_markdown(lines: list[list[str]], align_columns: bool = False) -> str:
    """Formats `lines` as a table whose first line is the header."""
    widths = [max(map(len, column)) if align_columns else 0 for column in zip(*lines, strict=True)]
    formatted = ["| " + " | ".join(map(str.ljust, line, widths)) + " |\n" for line in lines]
    formatted.insert(1, "|" + "|".join("-" * max(3, width + 2) for width in widths) + "|\n")
    return "".join(formatted)


def format_table(results: Results, for_terminal: bool) -> str:
    """Formats the machine and the rows of `results`. With `for_terminal`, aligns the columns and adds the targets."""
    lines = [["Work", "clx", "Others, in the same unit", "clx's cost", *(["Target"] if for_terminal else [])]]
    for row in ROWS:
        if measured := results.rows.get(row.name):
            lines.append(
                format_cells(row, measured, results)
                + ([format_target_status(row, measured, results)] if for_terminal else [])
            )
    heading = "{device}, {platform} driver {driver}. Host: {host}, {compiler}.".format(**results.machine)
    return f"{heading}\n\n{format_markdown(lines, align_columns=for_terminal)}"
