"""The commands that each application runs, and the bugs that they are known to have."""

import ast
import gzip
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

WORKLOAD_DIRECTORY = Path(__file__).resolve().parent / "workloads"
PIGLIT_DIRECTORY = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "piglit")
PIGLIT_SAMPLE_SIZE = 20
DARKTABLE_DIRECTORY = Path("/usr/share/darktable")
FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "error"]

# The command lines by name. Each writes its results to the current directory or to stdout.
Commands = dict[str, list[str]]


@dataclass(frozen=True)
class Application:
    name: str
    # Takes a directory for input files and caches, which is kept between runs.
    create_commands: Callable[[Path], Commands]
    is_quick: bool = False
    # Matches the parts of stdout that are results.
    result_pattern: str = ".+"
    # A test suite's exit status is a result. Any other application must return 0.
    is_test_suite: bool = False
    # The reason for each expected error, by its kernel, or the name of its command line if it has none, and its kind.
    known_bugs: dict[tuple[str, str], str] = field(default_factory=dict)


def use_python_workload(name: str) -> Callable[[Path], Commands]:
    return lambda _: {name: [sys.executable, str(WORKLOAD_DIRECTORY / f"{name}.py")]}


def create_ffmpeg_commands(_: Path) -> Commands:
    def create_command(graph: str, pixel_format: str = "yuv420p", input_count: int = 1) -> list[str]:
        sources = ["testsrc2", "smptebars"][:input_count]
        uploads = "".join(
            f"{source}=size=320x240:rate=10:duration=0.6,format={pixel_format},hwupload[{source}];"
            for source in sources
        )
        labels = "".join(f"[{source}]" for source in sources)
        full_graph = f"{uploads}{labels}{graph},hwdownload,format={pixel_format}"
        device = ["-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"]
        return [*FFMPEG, *device, "-filter_complex", full_graph, "-f", "framemd5", "-"]

    # tonemap_opencl needs images with two channels, which PoCL 3.1 lacks.
    return {
        "blur": create_command("avgblur_opencl=3,boxblur_opencl=2,unsharp_opencl,convolution_opencl"),
        "edges": create_command("dilation_opencl,erosion_opencl,sobel_opencl,prewitt_opencl,roberts_opencl"),
        "geometry": create_command("transpose_opencl,pad_opencl=260:340:10:10"),
        "colorkey": create_command("colorkey_opencl=red:0.3:0.1", "rgba"),
        "overlay": create_command("overlay_opencl=x=16:y=16", input_count=2),
        "xfade": create_command("xfade_opencl=transition=wipeleft:duration=0.3:offset=0.1", input_count=2),
        "nlmeans": create_command("nlmeans_opencl=s=3:p=3:r=3"),
        "deshake": create_command("deshake_opencl"),
    }


def format_darktable_history() -> str:
    """Returns an XMP sidecar that enables several modules. Each has a version, and the bytes of its C struct."""
    modules = [
        ("exposure", 6, struct.pack("i4fi", 0, 0, 0.3, 50, -4, 0)),
        ("hazeremoval", 1, struct.pack("2f", 0.2, 0.2)),
        ("nlmeans", 2, struct.pack("4f", 1, 50, 0.5, 1)),
        ("bilat", 3, struct.pack("i4f", 1, 0.5, 0.5, 0.25, 0.5)),
        ("lowpass", 4, struct.pack("i4f2i", 0, 2, 1, 0, 1, 0, 1)),
        ("sharpen", 1, struct.pack("3f", 2, 0.5, 0.5)),
        ("bloom", 1, struct.pack("3f", 20, 90, 25)),
        ("soften", 1, struct.pack("4f", 50, 100, 0.33, 50)),
        ("velvia", 2, struct.pack("2f", 25, 1)),
        ("vibrance", 2, struct.pack("f", 25)),
    ]
    items = "".join(
        f'<rdf:li darktable:num="{index}" darktable:operation="{name}" darktable:enabled="1" '
        f'darktable:modversion="{version}" darktable:params="{parameters.hex()}" darktable:multi_priority="0"/>'
        for index, (name, version, parameters) in enumerate(modules)
    )
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4" '
        f'darktable:iop_order_version="2" darktable:history_end="{len(modules)}">'
        f"<darktable:history><rdf:Seq>{items}</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>"
    )


def create_darktable_data(directory: Path) -> None:
    """Links darktable's data into `directory`, with only the programs that the history needs.

    darktable saves the binary of every program at startup, for which PoCL compiles each of its kernels.
    """
    programs = (
        "basic bloom colorspaces extended gaussian guided_filter hazeremoval locallaplacian nlmeans sharpen soften"
    )
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(DARKTABLE_DIRECTORY, directory, copy_function=os.symlink)
    program_list = directory / "kernels/programs.conf"
    lines = program_list.read_text().splitlines(keepends=True)
    program_list.unlink()
    program_list.write_text("".join(line for line in lines if line.partition(".cl")[0] in programs.split()))


def create_darktable_commands(directory: Path) -> Commands:
    image, history = directory / "input.png", directory / "history.xmp"
    subprocess.run([*FFMPEG, "-y", "-f", "lavfi", "-i", "testsrc2=size=322x242", "-frames:v", "1", image], check=True)
    history.write_text(format_darktable_history())
    create_darktable_data(directory / "data")
    query = "import pyopencl; print(pyopencl.get_platforms()[0].get_devices()[0].name)"
    device_name = re.sub("[^a-z0-9]", "", subprocess.check_output([sys.executable, "-c", query], text=True).lower())
    settings = [
        "opencl=true",
        # darktable disables a CPU device that has no entry. Field 8 is `disabled`, and field 9 a benchmark result.
        f"cldevice_v4_{device_name}=0 0 0 16 16 128 0 0 1.0 0.0",
        # PoCL 3.1 does not parse the quotes in darktable's own -I option.
        f"cldevice_v4_{device_name}_building=-I{DARKTABLE_DIRECTORY}/kernels",
        # Otherwise it disables a device that is slower than its own CPU code.
        "opencl_checksum=OFF",
        "write_sidecar_files=never",
    ]
    command = ["darktable-cli", str(image), str(history), "output.pfm", "--core", "--library", ":memory:"]
    # The cache is empty in each run, because the check needs the source code and no setting disables it.
    command += ["--datadir", str(directory / "data"), "--configdir", "../config", "--cachedir", "../cache"]
    return {"export": command + [argument for setting in settings for argument in ("--conf", setting)]}


def create_piglit_commands(_: Path) -> Commands:
    """Returns every API test and custom test, and a seeded sample of the program tests."""
    binaries = PIGLIT_DIRECTORY / "bin"
    commands = {path.name: [str(path)] for path in sorted([*binaries.glob("cl-api-*"), *binaries.glob("cl-custom-*")])}
    profile = ElementTree.fromstring(gzip.decompress((PIGLIT_DIRECTORY / "tests/cl.xml.gz").read_bytes()))
    files = sorted(ast.literal_eval(option.attrib["value"]) for option in profile.findall(".//*[@name='filename']"))
    # A generated test has up to hundreds of kernels, and PoCL takes minutes to compile them.
    files = [file for file in files if file.startswith("tests/")]
    for file in random.Random(1).sample(files, PIGLIT_SAMPLE_SIZE):
        commands[Path(file).stem] = [str(binaries / "cl-program-tester"), str(PIGLIT_DIRECTORY / file)]
    return commands


APPLICATIONS = [
    Application("pyopencl", use_python_workload("pyopencl_arrays"), is_quick=True),
    Application("opencv", use_python_workload("opencv_umat"), is_quick=True),
    Application("opencv-vision", use_python_workload("opencv_vision")),
    Application("ffmpeg", create_ffmpeg_commands, is_quick=True),
    Application("darktable", create_darktable_commands),
    Application("clblast", use_python_workload("clblast_routines")),
    Application("clfft", use_python_workload("clfft_transforms"), is_quick=True),
    Application(
        "piglit",
        create_piglit_commands,
        result_pattern="PIGLIT: .+",
        is_test_suite=True,
        known_bugs={
            (
                "cl-api-enqueue-read_write-buffer",
                "unwritten",
            ): "reads CL_MEM_HOST_READ_ONLY buffers that it cannot write",
            ("cl-api-get-event-info", "unwritten"): "reads an uninitialized buffer, only to get an event",
            ("cl-api-retain_release-event", "unwritten"): "reads an uninitialized buffer, only to get an event",
        },
    ),
]
