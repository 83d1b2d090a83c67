"""Compares the built-in functions of Oclgrind, with clx-replay's overrides, to those of the first OpenCL device.

    OCL_ICD_VENDORS=pocl.icd /usr/bin/python3 tests/builtins/compare.py

It needs PyOpenCL, and exits with status 1 if any overload differs by more than the specification allows.
"""

import argparse
import pickle
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from cases import CATEGORIES
from device import Launch, run_launches
from inputs import generate_operands
from model import Array, Case, Tolerance
from reference_corrections import CORRECTIONS

DIRECTORY = Path(__file__).resolve().parent
OVERRIDES = DIRECTORY.parents[1] / "tools/replay/builtin_overrides.cl"


def run_in_oclgrind(launches: list[Launch], arguments: argparse.Namespace) -> list[list[Array]]:
    preamble = "" if arguments.no_overrides else OVERRIDES.read_text()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "launches.pickle")
        path.write_bytes(pickle.dumps((launches, preamble, f"-w -cl-opt-disable -cl-std={arguments.cl_std}")))
        command = [arguments.oclgrind, "--num-threads", "1", sys.executable, DIRECTORY / "device.py", path]
        if status := subprocess.run(command, check=False).returncode:
            sys.exit(f"{arguments.oclgrind} exited with status {status}")
        results: list[list[Array]] = pickle.loads(path.read_bytes())
        return results


def get_reference_operands(case: Case, operands: list[Array]) -> list[Array]:
    if case.reference.operands == case.call.operands:
        return operands
    return [values.reshape(-1, 1) for values in np.broadcast_arrays(*operands)]


def find_mismatches(actual: Array, expected: Array, operands: list[Array], tolerance: Tolerance) -> Array:
    """Returns the indices of the components that differ. Each device may have the full error of `tolerance`."""
    bits = f"u{actual.dtype.itemsize}"
    matches = actual.view(bits) == expected.view(bits)
    if actual.dtype.kind == "f" and not tolerance.has_nan_payload:
        # An infinity counts as the largest finite value, which a result within the tolerance may exceed.
        largest = np.finfo(actual.dtype).max
        finite_actual, finite_expected = np.clip(actual, -largest, largest), np.clip(expected, -largest, largest)
        ulp = np.spacing(np.minimum(np.abs(expected), np.nextafter(largest, np.zeros_like(largest))))
        bound = 2 * (tolerance.ulps * ulp + tolerance.absolute(*operands))
        is_close = (np.abs(finite_actual - finite_expected) <= bound) & (bound > 0)
        are_zero = (actual == 0) & (expected == 0)
        matches |= np.where(are_zero, not tolerance.has_signed_zero, is_close)
        matches |= np.isnan(actual) & np.isnan(expected)
    return np.argwhere(~matches & tolerance.is_defined(*operands))


def describe_mismatch(case: Case, operands: list[Array], actual: list[Array], expected: list[Array]) -> str | None:
    for index, (actual_rows, expected_components) in enumerate(zip(actual, expected, strict=True)):
        expected_rows = expected_components.reshape(actual_rows.shape)
        if correct_result := CORRECTIONS.get(case.name):
            expected_rows = correct_result(expected_rows, *operands).astype(actual_rows.dtype)
        mismatches = find_mismatches(actual_rows, expected_rows, operands, case.tolerance)
        if len(mismatches):
            row, column = mismatches[0]
            values = ", ".join(str(rows[row].tolist()) for rows in operands)
            return (
                f"{case} of {values}: component {column} of result {index} is {actual_rows[row, column]} in Oclgrind "
                f"and {expected_rows[row, column]} on the reference device; {len(mismatches)} components differ"
            )
    return None


def compare_cases(cases: list[Case], arguments: argparse.Namespace) -> int:
    """Prints an example for each function and operand type that differs, and returns the count of such overloads."""
    operands = [generate_operands(case, arguments.seed) for case in cases]
    pairs = list(zip(cases, operands, strict=True))
    actual = run_in_oclgrind([(case.call, rows) for case, rows in pairs], arguments)
    expected = run_launches([(case.reference, get_reference_operands(case, rows)) for case, rows in pairs], "", "-w")
    messages = defaultdict(list)
    for (case, rows), actual_results, expected_results in zip(pairs, actual, expected, strict=True):
        if not np.any(case.tolerance.is_defined(*rows)):
            sys.exit(f"{case} has no input with a defined result for seed {arguments.seed}")
        if message := describe_mismatch(case, rows, actual_results, expected_results):
            messages[case.name, case.call.operands[0].scalar].append(message)
    for group in messages.values():
        print(f"  {group[0]} ({len(group)} overloads)")
    return sum(map(len, messages.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--category", action="append", choices=CATEGORIES, help="repeatable; the default is all")
    parser.add_argument("--filter", default="", type=re.compile, help="a regular expression for 'name(type, ...)'")
    parser.add_argument("--seed", default=1, type=int, help="the seed of the random inputs")
    parser.add_argument("--oclgrind", default="oclgrind", help="the path of Oclgrind's launcher")
    parser.add_argument("--cl-std", default="CL1.2", help="the language version for Oclgrind")
    parser.add_argument("--no-overrides", action="store_true", help="compare Oclgrind's own implementations")
    arguments = parser.parse_args()

    np.seterr(all="ignore")
    case_count = mismatch_count = 0
    for category in arguments.category or CATEGORIES:
        if cases := [case for case in CATEGORIES[category]() if arguments.filter.search(str(case))]:
            print(f"{category}: {len(cases)} overloads", flush=True)
            case_count += len(cases)
            mismatch_count += compare_cases(cases, arguments)
    if case_count == 0:
        parser.error(f"no overload matches --filter {arguments.filter.pattern}")
    print(f"{mismatch_count} of {case_count} overloads differ")
    return int(mismatch_count != 0)


if __name__ == "__main__":
    sys.exit(main())
