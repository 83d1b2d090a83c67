"""gdb pretty-printers for clx's results, errors, memory objects and kernels. Load them with `source clx_printers.py`.

They call no function of the program, so they also work on a core file.
"""

import re
import struct
from collections.abc import Callable, Iterator

import gdb
import gdb.printing

# The inline namespace that has clx's version and settings in its name.
MODE_NAMESPACE = re.compile(r"(?<=\bclx::)v\d+_\d+_\w+::")
CLASS_NAME = re.compile(r"clx::(\w+)(<.*>)?")
# By cl_mem_object_type, from CL_MEM_OBJECT_IMAGE2D on.
IMAGE_NAMES = ("image2d", "image3d", "image2d_array", "image1d", "image1d_array", "image1d_buffer")
FIRST_IMAGE_TYPE = 0x10F1


def get_class_type(value: gdb.Value) -> gdb.Type:
    """Returns the type of `value` without typedefs and qualifiers."""
    return value.type.strip_typedefs().unqualified()


def get_type_name(value: gdb.Value) -> str:
    """Returns the name of the type of `value` as a program spells it."""
    return MODE_NAMESPACE.sub("", get_class_type(value).tag or "")


def read_string(pointer: gdb.Value, length: int = -1) -> str:
    """Returns the `length` bytes of UTF-8 at `pointer`; by default, those before the first NUL."""
    return str(pointer.string("utf-8", "backslashreplace", length)) if length != 0 else ""


def read_string_view(view: gdb.Value) -> str:
    """Returns the contents of a std::string_view, whose two members each standard library names and orders itself."""
    members = [view[field] for field in get_class_type(view).fields() if hasattr(field, "bitpos")]
    pointer, length = sorted(members, key=lambda member: get_class_type(member).code != gdb.TYPE_CODE_PTR)
    return read_string(pointer, int(length))


def dereference_shared(shared: gdb.Value) -> gdb.Value:
    """Returns the value of a non-null clx::detail::shared, which follows the header of its block."""
    value_type = get_class_type(shared).template_argument(0)
    return (shared["block_"] + 1).cast(value_type.pointer()).dereference()


def format_error(error: gdb.Value) -> str:
    """Returns the message of a clx::error. <clx/detail/base/status.hpp> describes its status."""
    status = error["status_"].cast(gdb.lookup_type("long"))
    bits = int(status)
    if bits == 0:
        return "clx::error (moved from)"
    if bits % 2 != 0:
        return f"clx::error with code {(bits - 1) // 2}"
    # The members of failure_record, for which a program that is compiled apart from clx may have no debug information.
    pointer_format = "Q" if status.type.sizeof == 8 else "I"
    record_size = struct.calcsize(f"{pointer_format}iI?0{pointer_format}")
    return read_string(status.cast(gdb.lookup_type("char").pointer()) + record_size)


def format_count(value: gdb.Value, count: gdb.Value) -> str:
    """Returns the type of `value`, followed by its element `count`."""
    return f"{get_type_name(value)} of {int(count)} element{'' if int(count) == 1 else 's'}"


def format_handle(handle: gdb.Value, name: str, format_contents: Callable[[gdb.Value], str]) -> str:
    """Returns `format_contents` of the metadata of `handle` and its raw handle, or `name` if it is empty."""
    raw = int(handle["raw_"]["raw_"])
    return f"{format_contents(handle['metadata_'])}, handle {raw:#x}" if raw != 0 else f"{name} (empty)"


def format_buffer(buffer: gdb.Value) -> str:
    """Returns the type and size of a clx::buffer."""
    return format_handle(buffer, get_type_name(buffer), lambda metadata: format_count(buffer, metadata["count"]))


def format_image(image: gdb.Value) -> str:
    """Returns the type and size of a clx::image."""
    name = "clx::" + IMAGE_NAMES[int(get_class_type(image).template_argument(0)) - FIRST_IMAGE_TYPE]

    def format_size(metadata: gdb.Value) -> str:
        size = metadata["shape"]["size"]
        return f"{name} of {int(size['width'])} x {int(size['height'])} x {int(size['depth'])} pixels"

    return format_handle(image, name, format_size)


def format_shared_memory(memory: gdb.Value) -> str:
    """Returns the type, size and address of a clx::svm or clx::usm."""
    metadata = memory["metadata_"]
    if int(metadata["block"]["block_"]) == 0:
        return f"{get_type_name(memory)} (empty)"
    address = int(dereference_shared(metadata["block"])["pointer"]) + int(metadata["start"])
    return f"{format_count(memory, metadata['count'])} at {address:#x}"


def format_signature(metadata: gdb.Value) -> str:
    """Returns the name and parameters in the `metadata` of a kernel. A driver may report no types and names."""
    description = dereference_shared(dereference_shared(metadata["state"])["description"])
    table = description["public_parameters"]
    first = table["data_"].cast(get_class_type(table).template_argument(0).pointer())
    parameters = (
        f"{read_string_view(first[index]['type'])} {read_string_view(first[index]['name'])}".strip() or "?"
        for index in range(int(table["size_"]))
    )
    name = description["name"]
    return f"clx::kernel {read_string(name['data_'], int(name['size_']))}({', '.join(parameters)})"


def format_kernel(kernel: gdb.Value) -> str:
    """Returns the signature of a clx::kernel."""
    return format_handle(kernel, "clx::kernel", format_signature)


def format_object(handle: gdb.Value) -> str:
    """Returns the type and the raw handle of any other object."""
    return format_handle(handle, get_type_name(handle), lambda _: get_type_name(handle))


FORMAT_FUNCTIONS: dict[str, Callable[[gdb.Value], str]] = {
    "buffer": format_buffer,
    "error": format_error,
    "image": format_image,
    "kernel": format_kernel,
    "svm": format_shared_memory,
    "typed_kernel": lambda kernel: format_kernel(kernel["kernel_"]),
    "usm": format_shared_memory,
    **dict.fromkeys(("context", "event", "program", "queue", "sampler"), format_object),
}


class SummaryPrinter:
    """Prints a value as one line."""

    def __init__(self, value: gdb.Value, format_value: Callable[[gdb.Value], str]) -> None:
        self._value = value
        self._format_value = format_value

    def to_string(self) -> str:
        try:
            return self._format_value(self._value)
        except gdb.error as error:
            # A variable is in scope before its constructor has run.
            return f"{get_type_name(self._value)} <unreadable: {error}>"


class ResultPrinter:
    """Prints a clx::result with its value or its error as the only child."""

    def __init__(self, result: gdb.Value) -> None:
        self._result = result
        self._name = get_type_name(result)

    def to_string(self) -> str:
        return f"{self._name} (success)" if self._name == "clx::result<void>" and self._result["ok_"] else self._name

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        if not self._result["ok_"]:
            yield "error", self._result["error_"]
        elif self._name != "clx::result<void>":
            yield "value", self._result["value_"]


class PrinterLookup(gdb.printing.PrettyPrinter):  # type: ignore[misc]
    """Selects the printer for a value. `disable pretty-printer global clx` turns it off."""

    def __call__(self, value: gdb.Value) -> SummaryPrinter | ResultPrinter | None:
        if get_class_type(value).code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        match = CLASS_NAME.fullmatch(get_type_name(value))
        if match is None:
            return None
        if match[1] == "result":
            return ResultPrinter(value)
        return SummaryPrinter(value, FORMAT_FUNCTIONS[match[1]]) if match[1] in FORMAT_FUNCTIONS else None


gdb.printing.register_pretty_printer(None, PrinterLookup("clx"), replace=True)
