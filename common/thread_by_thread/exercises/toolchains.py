"""Where an exercise is checked.

The emulator and the OpenMP simulator report findings and counts, and so give a whole grade.
A real GPU, or the compiler's own OpenMP, can only show whether the results are right.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ..setup.errors import CourseError
from ..toolchain.backend import working_card
from ..toolchain.build import Build
from ..toolchain.compiling import Compiler, choose_compiler
from ..toolchain.nvcc import installed_nvcc, pinned_nvcc
from .exercise import Exercise

CARD = "h100"


@dataclass(frozen=True)
class Toolchain:
    compiler: Compiler
    results_only: str = ""  # If not empty, why nothing else can be judged.
    second_compiler: Compiler | None = None  # For what the first cannot build.
    timer: Compiler | None = None  # Builds the program whose time counts.
    is_measured: bool = False  # Whether that one runs on a real GPU.
    caveat: str = ""  # If not empty, why a grade may differ from the autograder's.
    identity: str = ""  # What else a grade depends on.

    @property
    def folders(self) -> set[Path]:
        compilers = filter(None, [self.compiler, self.second_compiler, self.timer])
        return {folder for compiler in compilers for folder in compiler.emulator_folders()}


def choose_toolchain(
    exercise: Exercise, native: bool = False, emucc: Path | None = None, measured: bool = False
) -> Toolchain:
    """Builds what it needs, unless `emucc` names a driver that is ready."""
    if exercise.version == 1 or native or not exercise.is_cuda:
        return _plain_toolchain(exercise.is_cuda, native, emucc)
    if (libraries := linked_libraries(exercise)) and not emucc:
        Build("emulator").make_libraries(libraries)
    # A whole program's time on a GPU would be that of starting CUDA.
    is_timed = exercise.speed is not None
    return _with_nvcc(emucc, is_timed, is_timed and measured and exercise.signature is not None)


def linked_libraries(exercise: Exercise) -> list[str]:
    return [f"-l{name}" for name in exercise.libraries if name in ("cublas", "cufft", "curand")]


def measuring_compiler() -> Compiler:
    """nvcc with CUPTI, which a toolkit has among its libraries or among its extras."""
    compiler = choose_compiler("cuda")
    toolkit = compiler.driver.resolve().parents[1]
    for home in (toolkit, toolkit / "extras" / "CUPTI", *toolkit.glob("targets/*")):
        if library := next(home.glob("lib*/**/libcupti.so"), None):
            folder = library.parent
            flags = (f"-I{home / 'include'}", f"-L{folder}", f"-Xlinker=-rpath={folder}", "-lcupti")
            return replace(compiler, start=(*compiler.start, *flags), nvcc=compiler.driver)
    raise CourseError(f"timing on a GPU needs CUPTI, and the toolkit in {toolkit} lacks it")


@cache
def _with_nvcc(emucc: Path | None, is_timed: bool, is_measured: bool) -> Toolchain:
    """The source engine names bugs, and nvcc has the last word on what compiles."""
    caveat = ""
    try:
        nvcc = pinned_nvcc()
    except CourseError as error:
        if not (other := installed_nvcc()):
            caveat = f"nvcc's verdict{' and the speed are' if is_timed else ' is'} lacking: {error}"
            return Toolchain(choose_compiler("emulator", emucc=emucc), caveat=caveat)
        nvcc, caveat = other, f"another nvcc was used, which may judge differently: {error}"
    source = choose_compiler("emulator", emucc=emucc, nvcc=None if is_timed else nvcc)
    ptx = choose_compiler("emulator", emucc=emucc, engine="ptx", nvcc=nvcc)
    timer, identity = None, ""
    if is_measured:
        timer, identity = measuring_compiler(), working_card().name
    elif is_timed:
        timer = choose_compiler("emulator", True, emucc=ptx.driver, engine="ptx", nvcc=nvcc)
    return Toolchain(source, "", ptx, timer, is_measured, caveat, identity + caveat)


@cache
def _plain_toolchain(is_cuda: bool, native: bool, emucc: Path | None) -> Toolchain:
    if is_cuda and native:
        reason = "findings and counts come from the emulator, and this ran on the GPU"
        return Toolchain(choose_compiler("cuda"), reason)
    if is_cuda:
        return Toolchain(choose_compiler("emulator", emucc=emucc))
    reason = "this ran on real threads"
    try:
        if not native:
            return Toolchain(choose_compiler("simulator", emucc=emucc))
    except CourseError as error:
        reason += f", since {error}"
    return Toolchain(choose_compiler("cpu"), reason)
