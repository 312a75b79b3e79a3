"""Compiles a student's files with the harness, and runs them on one case at a time.

Nothing that comes back is trusted: the outputs are only data, and a report may be nonsense.
"""

import shlex
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..toolchain.compiling import SOURCE_SUFFIXES, TRY_OTHER_ENGINE, Compiler
from ..toolchain.report import Report
from ..toolchain.running import Conditions, Outcome
from ..toolchain.sandbox import Limits, Sandbox
from . import harness
from .cases import ARGUMENTS, MOST_CASE_MB, Case, Role, Values
from .exercise import Exercise
from .messages import Fault, Messages
from .source_text import Source
from .toolchains import CARD, Toolchain, linked_libraries

MEMORY_MB = 640  # Leaves room for the grader within Gradescope's 768 MB.
LIBRARY_COMPILER_MB = 2048  # nvcc takes 670 MB for one of Thrust's sorts.
DEVICE_MEMORY_MB = {1: 64, 2: 256}  # By the exercise's version.
_COMPILER_SECONDS_PER_CASE_SECOND = 4
_LIBRARY_SLOWDOWN = 6
_REPORT, _CHECKED, _TIMED = "_report.json", "_checked", "_timed"
_GPU = threading.Lock()  # Two programs at once would slow each other down.


@dataclass(frozen=True)
class Run:
    outputs: Values | None
    failure: str  # Why there are no outputs.
    exceeded: str  # The limit that stopped it.
    report: Report | None
    errors: tuple[Fault, ...]
    printed: str
    is_doubtful: bool  # Whether it ended in a way that the machine could have caused.
    measured_us: float | None = None


@contextmanager
def new_program(exercise: Exercise, toolchain: Toolchain, sandbox: Sandbox) -> Iterator["Program"]:
    with tempfile.TemporaryDirectory(prefix="course-check-") as name:
        yield Program(exercise, toolchain, sandbox, Path(name).resolve())


def write_harness(exercise: Exercise, answer: Path, folder: Path, simulated: bool) -> list[Path]:
    """Returns the files to compile. `answer` is the student's main file, as seen from `folder`."""
    others = [answer.parent / x for x in exercise.sources[1:] if x.endswith(SOURCE_SUFFIXES)]
    if not exercise.signature:
        return [answer, *others]
    main = Path(harness.STEM + exercise.suffix)
    text = harness.harness_text(exercise, exercise.signature, str(answer), simulated)
    (folder / main).write_text(text, encoding="utf-8")
    for header in harness.HEADERS:
        (folder / f"_{header.name}").write_bytes(header.read_bytes())
    return [main, *others]


def write_case(exercise: Exercise, case: Case, folder: Path) -> list[str]:
    """Returns the program's arguments."""
    if exercise.signature:
        harness.write_input(exercise.signature, case, folder / harness.INPUT)
        return []
    for name in exercise.files:
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_bytes(case.given[name].tobytes())
    return shlex.split(case.given[ARGUMENTS].tobytes().decode())


class Program:
    def __init__(
        self, exercise: Exercise, toolchain: Toolchain, sandbox: Sandbox, folder: Path
    ) -> None:
        self._exercise = exercise
        self._toolchain = toolchain
        self._sandbox = sandbox
        self._folder = folder
        self._messages = Messages(exercise, folder, Source(""), MEMORY_MB)

    def compile(self, source: Source, checked: bool = True, timed: bool = True) -> str | None:
        """Returns what went wrong, if anything."""
        exercise, folder, tools = self._exercise, self._folder, self._toolchain
        self._messages = Messages(exercise, folder, source, MEMORY_MB)
        for name, text in (source.others | {exercise.file_name: source.text}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        for name in exercise.given:
            (folder / name).write_bytes((exercise.folder / name).read_bytes())
        if missing := [name for name in exercise.sources[1:] if name not in source.others]:
            return f"It needs these files too: {', '.join(missing)}."
        simulated = not exercise.is_cuda and not tools.results_only
        files = write_harness(exercise, Path(exercise.file_name), folder, simulated)

        ending = Outcome()
        if timed and tools.timer:  # It comes first, being nvcc's verdict too.
            modes = [harness.QUIET, *[harness.MEASURED] * tools.is_measured]
            ending = self._build(tools.timer, files, modes, _TIMED)
        if checked and not ending.code:
            ending = self._build(tools.compiler, files, [], _CHECKED)
            is_accepted = ending.code == TRY_OTHER_ENGINE or (timed and tools.timer)
            if ending.code and is_accepted and tools.second_compiler:
                ending = self._build(tools.second_compiler, files, [], _CHECKED)
        return self._messages.compiler_failure(ending) if ending.code else None

    def run(self, case: Case, threads: int = 1) -> Run:
        exercise, folder = self._exercise, self._folder
        is_timed = case.role is Role.TIMED and self._toolchain.timer is not None
        is_measured = is_timed and self._toolchain.is_measured
        command = [f"./{_TIMED if is_timed else _CHECKED}", *write_case(exercise, case, folder)]
        written = [harness.OUTPUT, harness.TIME]
        if not exercise.signature:
            written = list(dict.fromkeys(["stdout", *exercise.outputs]))
            stdin = "stdin" if "stdin" in exercise.files else "/dev/null"
            command = ["sh", "-c", f'exec "$@" <{stdin} >stdout', "program", *command]
        answers = [folder / name for name in (*written, _REPORT)]
        for path in answers:
            if path.name not in exercise.files:
                path.unlink(missing_ok=True)  # The last run may have changed its permissions.
                path.touch()

        variables = {"COURSE_THREADS": "1", "COURSE_STRICT": "1", "OMP_NUM_THREADS": str(threads)}
        conditions = Conditions(
            cwd=folder,
            environment=variables,
            predict=CARD if is_timed else None,
            profile=case.role in (Role.COUNTED, Role.TIMED),
            device_memory_mb=DEVICE_MEMORY_MB[exercise.version],
            report_file=folder / _REPORT,
        )
        # A GPU's driver needs memory and threads of its own.
        is_native = is_measured or bool(self._toolchain.results_only)
        limits = Limits(exercise.seconds, None if is_native else MEMORY_MB, 8, file_mb=16)
        if exercise.version > 1:
            limits = replace(limits, file_mb=2 * MOST_CASE_MB, may_print_on=True)
        if is_measured:
            limits = replace(limits, cpu_seconds=4 * exercise.seconds, processes=64, uses_gpu=True)
        with _GPU if is_measured else nullcontext():
            ending = self._sandbox.run(command, answers, limits, conditions)
        return self._read_run(case, ending, is_native)

    def _build(self, compiler: Compiler, files: list[Path], flags: list[str], name: str) -> Outcome:
        exercise, folder = self._exercise, self._folder
        seconds = max(exercise.seconds, 2) * _COMPILER_SECONDS_PER_CASE_SECOND
        limits = Limits(seconds, MEMORY_MB, processes=32, file_mb=64)
        # The tight limit is for the autograder. A host with a GPU has the memory, and may need it.
        if exercise.libraries or self._toolchain.results_only or self._toolchain.is_measured:
            limits = Limits(seconds * _LIBRARY_SLOWDOWN, LIBRARY_COMPILER_MB, 32, file_mb=256)
        command = [*compiler.command(files, [*flags, *linked_libraries(exercise)]), "-o", name]
        return self._sandbox.run(command, [folder], limits, Conditions(cwd=folder))

    def _read_run(self, case: Case, ending: Outcome, is_native: bool) -> Run:
        exercise, folder, messages = self._exercise, self._folder, self._messages
        errors = [messages.fault(finding) for finding in ending.report.errors]
        exceeded = "time" if any(error.kind == "timeout" for error in errors) else ending.exceeded
        outputs = None
        if exercise.signature and not exceeded:
            output = _read_answer(folder / harness.OUTPUT)
            outputs = harness.decode_output(exercise.signature, case, output)
        elif not exceeded and (ending.code == 0 or (ending.code == 1 and errors)):
            outputs = {x: np.frombuffer(_read_answer(folder / x), "u1") for x in exercise.outputs}
        measured_us = None
        with suppress(ValueError):
            measured_us = float(_read_answer(folder / harness.TIME))
        # A whole program need not notice that the disk is full.
        is_whole = outputs is not None and exercise.signature is not None
        return Run(
            outputs,
            "" if outputs else messages.run_failure(ending, exceeded, errors),
            exceeded,
            ending.report if ending.has_report else None,
            tuple(errors),
            "" if errors or exceeded else messages.tidy(ending.stdout),
            is_doubtful=not errors and not (is_whole and (ending.has_report or is_native)),
            measured_us=measured_us,
        )


def _read_answer(path: Path) -> bytes:
    with suppress(PermissionError):  # The program took away the right to read it.
        return path.read_bytes() if path.is_file() else b""
    return b""
