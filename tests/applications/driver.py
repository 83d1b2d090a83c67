"""Runs applications on PoCL plainly, under clx-trace and under clx-check, and prints a table of the costs.

Fails if an output differs, or if clx-check reports an error that is not a known bug. Run it with the Python that has
Debian's modules.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from applications import APPLICATIONS, Application

TIMEOUT_SECONDS = 900
TABLE_HEADER = """\
| Application | Launches | Fully checked | Errors | Warnings | Plain | Trace: time, memory | Check: time, memory |
|---|---|---|---|---|---|---|---|"""


@dataclass(frozen=True)
class Run:
    directory: Path
    exit_status: int
    # The digest of each output file, and of the results in stdout.
    digests: dict[str, str]
    stderr: str
    processor_seconds: float
    peak_kibibytes: int


def run_command(application: Application, command: list[str], directory: Path) -> Run:
    """Runs `command` in an empty subdirectory of `directory`, which gets its stdout and stderr."""
    output_directory = directory / "output"
    shutil.rmtree(directory, ignore_errors=True)
    output_directory.mkdir(parents=True)
    with (directory / "stdout").open("w") as stdout, (directory / "stderr").open("w") as stderr:
        command = ["timeout", "--foreground", str(TIMEOUT_SECONDS), *command]
        process = subprocess.Popen(command, cwd=output_directory, stdout=stdout, stderr=stderr)
        # Unlike Popen.wait, it returns the resource usage, which includes the descendants'.
        _, wait_status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(wait_status)
    outputs = {path.name: path.read_bytes() for path in output_directory.iterdir()}
    results = re.findall(application.result_pattern, (directory / "stdout").read_text(errors="replace"))
    outputs["stdout"] = "\n".join(results).encode()
    return Run(
        directory,
        process.returncode,
        {name: hashlib.sha256(content).hexdigest() for name, content in outputs.items()},
        (directory / "stderr").read_text(errors="replace"),
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss,
    )


def find_diagnostics(run: Run, prefix: str, command_name: str) -> list[tuple[str, str]]:
    """Returns the kernel, or else `command_name`, and the kind of each diagnostic whose line starts with `prefix`."""
    diagnostics = []
    for message, kind in re.findall(rf"{prefix}(.*?)(?: \[([a-z-]+)\])?$", run.stderr, re.MULTILINE):
        kernel = re.search(r"kernel '(\w+)'", message)
        diagnostics.append((kernel[1] if kernel else command_name, kind))
    return diagnostics


def count_launches(check: Run, trace: Run) -> tuple[int, int]:
    """Returns the number of launches in `check`, and the number of those that were fully checked.

    The summary omits the count of a kernel that was never fully checked, so `trace` provides it.
    """
    launch_count = sum(map(int, re.findall(r"^CLX_CHECK: (\d+) launch", check.stderr, re.MULTILINE)))
    if launch_count == 0 or "more that were not fully checked" in check.stderr:
        return launch_count, 0
    events = json.loads((trace.directory / "trace.json").read_text())["traceEvents"]
    traced_counts = Counter(event["name"] for event in events)
    incomplete_kernels = re.findall(r"^  kernel '(\w+)'(?:, in (\d+) of)?", check.stderr, re.MULTILINE)
    return launch_count, launch_count - sum(int(count or traced_counts[name]) for name, count in incomplete_kernels)


def compare_runs(expected: Run, actual: Run, expected_status: int) -> list[str]:
    """Returns a message for each difference."""
    names = sorted({name for name, _ in expected.digests.items() ^ actual.digests.items()})
    failures = [f"{actual.directory}: differs from the plain run in {', '.join(names)}"] if names else []
    if actual.exit_status != expected_status:
        failures.append(f"{actual.directory}: the exit status is {actual.exit_status}, expected {expected_status}")
    return failures


def format_cost_ratios(runs: list[Run], plain_runs: list[Run]) -> str:
    time_ratio = sum(run.processor_seconds for run in runs) / sum(run.processor_seconds for run in plain_runs)
    memory_ratio = max(run.peak_kibibytes for run in runs) / max(run.peak_kibibytes for run in plain_runs)
    return f"{time_ratio:.1f}x, {memory_ratio:.1f}x"


def test_application(application: Application, tools_directory: Path, directory: Path, run_count: int) -> list[str]:
    """Prints the table's row for `application`, and returns the failures."""
    launchers = {
        "plain": [],
        "trace": [str(tools_directory / "clx-trace"), "-o", "../trace.json"],
        "check": [str(tools_directory / "clx-check"), "--keep-going"],
    }
    directory.mkdir(parents=True, exist_ok=True)
    last_runs: dict[str, list[Run]] = {mode: [] for mode in launchers}
    failures: list[str] = []
    errors: set[tuple[str, str]] = set()
    warnings: set[tuple[str, str]] = set()
    for name, command in application.create_commands(directory).items():
        for index in range(run_count):
            runs = {
                mode: run_command(application, launcher + command, directory / name / f"{mode}-{index}")
                for mode, launcher in launchers.items()
            }
            plain, check = runs["plain"], runs["check"]
            new_errors = set(find_diagnostics(check, "CLX_CHECK_FAILED", name))
            errors |= new_errors
            warnings.update(find_diagnostics(check, "CLX_CHECK warning", name))
            if plain.exit_status != 0 and not application.is_test_suite:
                failures.append(f"{plain.directory}: the exit status is {plain.exit_status}, expected 0")
            failures += compare_runs(plain, runs["trace"], plain.exit_status)
            failures += compare_runs(plain, check, plain.exit_status or int(bool(new_errors)))
            failures += [
                f"{check.directory}: unexpected error of kind '{kind}' in '{kernel}'"
                for kernel, kind in sorted(new_errors - application.known_bugs.keys())
            ]
        for mode, run in runs.items():
            last_runs[mode].append(run)

    launch_count = checked_count = 0
    for check, trace in zip(last_runs["check"], last_runs["trace"], strict=True):
        total, checked = count_launches(check, trace)
        # OpenCV and darktable silently fall back to their own CPU code.
        if total == 0 and not application.is_test_suite:
            failures.append(f"{check.directory}: no kernel was launched")
        launch_count += total
        checked_count += checked
    plain_runs = last_runs["plain"]
    plain_seconds = sum(run.processor_seconds for run in plain_runs)
    print(
        f"| {application.name} | {launch_count} | {100 * checked_count // max(launch_count, 1)}% "
        f"| {len(errors)} | {len(warnings)} "
        f"| {plain_seconds:.1f} s, {max(run.peak_kibibytes for run in plain_runs) // 1024} MiB "
        f"| {format_cost_ratios(last_runs['trace'], plain_runs)} "
        f"| {format_cost_ratios(last_runs['check'], plain_runs)} |",
        flush=True,
    )
    return failures


def configure_environment(work_directory: Path) -> None:
    os.environ.setdefault("OCL_ICD_VENDORS", "pocl.icd")
    os.environ["POCL_CACHE_DIR"] = str(work_directory / "pocl-cache")
    # PyOpenCL and OpenCV keep their binaries here.
    os.environ["XDG_CACHE_HOME"] = str(work_directory / "cache")
    # By default OpenCV uses only a GPU.
    os.environ["OPENCV_OPENCL_DEVICE"] = ":CPU:"


def main() -> int:
    names = [application.name for application in APPLICATIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools_directory", type=Path, help="the directory of clx-check and clx-trace")
    parser.add_argument("work_directory", type=Path, help="gets the outputs, the logs and the kernel caches")
    selection = parser.add_mutually_exclusive_group()
    selection.add_argument("--all", action="store_true", help="run every application, not only the quick ones")
    selection.add_argument("--only", action="append", choices=names, help="run this application; may be repeated")
    parser.add_argument(
        "--runs",
        type=int,
        choices=[1, 2],
        default=2,
        help="the table has the last run's costs, so 1 is for a work directory with warm caches (default: 2)",
    )
    arguments = parser.parse_args()
    tools_directory, work_directory = arguments.tools_directory.resolve(), arguments.work_directory.resolve()
    for tool in ("clx-check", "clx-trace"):
        if not os.access(tools_directory / tool, os.X_OK):
            parser.error(f"tools_directory '{tools_directory}' has no executable {tool}")
    configure_environment(work_directory)

    print(TABLE_HEADER, flush=True)
    failures = []
    for application in APPLICATIONS:
        if application.name in arguments.only if arguments.only else arguments.all or application.is_quick:
            directory = work_directory / application.name
            failures += test_application(application, tools_directory, directory, arguments.runs)
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
