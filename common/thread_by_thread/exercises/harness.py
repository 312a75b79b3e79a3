"""Writes the `main` that calls a student's function, and speaks its file format.

The format is private to one run: raw values in the order of the parameters, each array after its
length. So one compilation serves all the cases.
"""

from pathlib import Path

import numpy as np

from .cases import Case, Values
from .exercise import Exercise
from .signature import Parameter, Signature

HEADERS = [Path(__file__).with_name(name) for name in ("harness.hpp", "measuring.hpp")]
# No name of an exercise, nor of a student's header, starts with an underscore.
STEM, INPUT, OUTPUT, TIME = "_harness", "_input.bin", "_output.bin", "_time.txt"
# Defined for the build that is timed, and for the one that is timed on a real GPU.
QUIET, MEASURED = "-DHARNESS_QUIET", "-DHARNESS_MEASURED"


def harness_text(exercise: Exercise, signature: Signature, answer: str, watch_bounds: bool) -> str:
    """`answer` is the path of the student's main file."""
    body = [f'std::FILE* _file = harness::open_file("{INPUT}", "rb");']
    for parameter in signature.parameters:
        name, kind = parameter.name, parameter.type
        body.append(f"static_assert(sizeof({kind}) == {parameter.layout.itemsize});")
        if not parameter.is_array:
            body.append(f"const {kind} {name} = harness::read_value<{kind}>(_file);")
            continue
        body += _array(exercise, parameter)
        if watch_bounds:
            extent = f"_{name}_count, sizeof({kind}), harness::margin_bytes"
            body.append(f'simulator_watch("{name}", {name}, {extent});')
    if stream := signature.stream:
        body.append(f"cudaStream_t {stream} = nullptr;")
        body.append(_checked(f"cudaStreamCreateWithFlags(&{stream}, cudaStreamNonBlocking)"))
        body.append(_checked("cudaDeviceSynchronize()"))

    outputs = [x.name for x in signature.arrays if x.is_output]
    arrays = ", ".join(f"{{{name}, _{name}_bytes}}" for name in outputs)
    keep = f"const {signature.result.type} _return = " if signature.result else ""
    body += [
        "#ifdef HARNESS_MEASURED",
        f'harness::measure("{TIME}", {{{arrays}}}, [&] {{ {signature.call}; }});',
        "#endif",
        f"{keep}{signature.call};",
        *_fetch_outputs(exercise, signature),
        f'_file = harness::open_file("{OUTPUT}", "wb");',
        *(f"std::fwrite(_{name}, 1, _{name}_bytes, _file);" for name in outputs),
        *(["std::fwrite(&_return, sizeof _return, 1, _file);"] if signature.result else []),
        "return std::fclose(_file);",
    ]
    lines = [
        '#include "_harness.hpp"',
        "#ifdef HARNESS_MEASURED",
        '#include "_measuring.hpp"',
        "#endif",
        'extern "C" void simulator_watch(const char*, const void*, long, long, long);',
        "#define main students_own_main",
        f'#include "{answer}"',
        "#undef main",
        "int main() {",
        *(f"  {line}" for line in body),
        "}",
    ]
    return "\n".join(lines) + "\n"


def write_input(signature: Signature, case: Case, path: Path) -> None:
    with path.open("wb") as file:
        for parameter in signature.parameters:
            values = case.given[parameter.name]
            if parameter.is_array:
                file.write(np.int64(len(values)).tobytes())
            file.write(values.tobytes())


def decode_output(signature: Signature, case: Case, data: bytes) -> Values | None:
    """None if the program did not get as far as writing it all."""
    outputs: Values = {}
    start = 0
    for output in signature.outputs:
        count = len(case.given[output.name]) if output.is_array else 1
        if len(data) < start + count * output.layout.itemsize:
            return None
        outputs[output.name] = np.frombuffer(data, output.layout, count, start)
        start += count * output.layout.itemsize
    return outputs if start == len(data) else None


def bytes_copied(exercise: Exercise, case: Case) -> tuple[int, int]:
    """What the harness itself copies to the device, and back."""
    arrays = exercise.signature.arrays if exercise.signature and exercise.on_device else []
    sizes = [(each.is_output, case.given[each.name].nbytes) for each in arrays]
    return sum(size for _, size in sizes), sum(size for is_output, size in sizes if is_output)


def _array(exercise: Exercise, parameter: Parameter) -> list[str]:
    name, kind = parameter.name, parameter.type
    lines = [
        f"const long long _{name}_count = harness::read_value<long long>(_file);",
        f"const std::size_t _{name}_bytes = _{name}_count * sizeof({kind});",
        f"{kind}* _{name} = harness::read_array<{kind}>(_file, _{name}_count);",
        f"{kind}* {name} = _{name};",
    ]
    if exercise.on_device:
        lines.append(_checked(f"cudaMalloc(&{name}, _{name}_bytes)"))
        lines.append(
            _checked(f"cudaMemcpy({name}, _{name}, _{name}_bytes, cudaMemcpyHostToDevice)")
        )
    elif exercise.memory == "pinned":
        lines.append(_checked(f"cudaMallocHost(&{name}, _{name}_bytes)"))
        lines.append(f"std::memcpy({name}, _{name}, _{name}_bytes);")
    return lines


def _fetch_outputs(exercise: Exercise, signature: Signature) -> list[str]:
    """With a stream, nothing but that stream is waited for: work elsewhere is a bug."""
    stream = signature.stream
    wait = [_checked(f"cudaStreamSynchronize({stream})")] if stream else []
    outputs = [x.name for x in signature.arrays if x.is_output]
    if exercise.on_device:
        copy, last = ("cudaMemcpyAsync", f", {stream}") if stream else ("cudaMemcpy", "")
        calls = (f"{copy}(_{x}, {x}, _{x}_bytes, cudaMemcpyDeviceToHost{last})" for x in outputs)
        lines = [*(wait or [_checked("cudaDeviceSynchronize()")]), *map(_checked, calls), *wait]
        return lines + [_checked(f"cudaFree({x.name})") for x in signature.arrays]
    if exercise.memory == "pinned":
        lines = wait + [f"std::memcpy(_{x}, {x}, _{x}_bytes);" for x in outputs]
        return lines + [_checked(f"cudaFreeHost({x.name})") for x in signature.arrays]
    return wait


def _checked(call: str) -> str:
    return f'harness::require({call} == cudaSuccess, "the GPU reported an error");'
