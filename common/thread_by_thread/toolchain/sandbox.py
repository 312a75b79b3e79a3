"""Runs the compiler and a student's program within limits, as shut in as this machine allows."""

import contextlib
import enum
import mmap
import os
import select
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..setup.errors import CourseError
from .running import Conditions, Outcome, run_program

MOST_OUTPUT_BYTES = 1 << 20
# CPU time decides, so that a busy machine changes no grade. The clock only ends a program that
# sleeps: it stands still while the program waits for a core or the disk, and while we are stopped.
IDLE_SECONDS_PER_CPU_SECOND = 6
STARVED_SECONDS_PER_CPU_SECOND = 240

_SECONDS_BETWEEN_LOOKS = 0.05
_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache"
# How a cluster's modules and a container's driver say where their libraries are.
_LIBRARY_VARIABLES = ("LIBRARY_PATH", "LD_LIBRARY_PATH")
_GPU_VARIABLES = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")  # They say which GPU is ours.
# Neither Debian nor systemd gives these ids to anyone.
_SPARE_USER_IDS = range(60578, 61184)


class Isolation(enum.Enum):
    BUBBLEWRAP = "bubblewrap"
    OTHER_USER = "other-user"
    NONE = "none"


_WHAT_IS_EXPOSED = {
    Isolation.OTHER_USER: "Submissions run as an unprivileged user, within limits, but they can "
    "use the network, write to /tmp and read any file that everyone may read.",
    Isolation.NONE: "Submissions run with YOUR rights, limited only in time, memory and output: "
    "they can use the network, start processes, and read or change your files.",
}


@dataclass(frozen=True)
class Limits:
    cpu_seconds: int
    memory_mb: int | None
    processes: int
    file_mb: int
    may_print_on: bool = False  # Output past the limit is dropped, and does not end the program.
    uses_gpu: bool = False


@dataclass(frozen=True)
class Sandbox:
    isolation: Isolation = Isolation.NONE
    readable: tuple[Path, ...] = ()  # Besides the system's folders.
    hidden: tuple[Path, ...] = ()  # Even if they lie inside a readable folder.
    warning: str = ""
    cancelled: threading.Event = field(default_factory=threading.Event)

    def run(
        self,
        command: Sequence[str],
        writable: Sequence[Path],
        limits: Limits,
        conditions: Conditions,
    ) -> Outcome:
        """`writable` lists the folder in which it runs, or just some files in it."""
        folder = conditions.cwd or Path.cwd()
        wrapper = []
        if self.isolation is Isolation.BUBBLEWRAP:
            wrapper += self._bubblewrap(folder, writable, limits.uses_gpu)
        if self.isolation is not Isolation.NONE and os.geteuid() == 0:
            wrapper += _become_spare_user(folder, writable)
        basics = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TMPDIR": str(folder)}
        passed_on = _LIBRARY_VARIABLES + (_GPU_VARIABLES if limits.uses_gpu else ())
        basics |= {name: os.environ[name] for name in passed_on if name in os.environ}
        shut_in = replace(
            conditions,
            output="merged",
            environment={**basics, **conditions.environment},
            inherits_environment=self.isolation is Isolation.NONE,
        )
        command = [*wrapper, *self._limited(limits), *command]
        return run_program(command, shut_in, lambda process, _: self._watch(process, limits))

    def _watch(self, process: "subprocess.Popen[str]", limits: Limits) -> Outcome:
        output, exceeded = self._follow(process, limits)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        code = process.wait()
        if self.isolation is Isolation.BUBBLEWRAP and 128 < code < 128 + signal.NSIG:
            code = 128 - code
        exceeded = exceeded or {-signal.SIGXCPU: "time", -signal.SIGXFSZ: "output"}.get(code, "")
        return Outcome(code, output.decode(errors="replace"), exceeded=exceeded)

    def _follow(self, process: "subprocess.Popen[str]", limits: Limits) -> tuple[bytes, str]:
        assert process.stdout is not None
        output = bytearray()
        is_open = True
        looked, idle, watched = time.monotonic(), 0.0, 0.0
        while not self.cancelled.is_set():
            if (passed := time.monotonic() - looked) >= _SECONDS_BETWEEN_LOOKS:
                looked += passed
                usage, step = _usage(process.pid), min(passed, 4 * _SECONDS_BETWEEN_LOOKS)
                idle, watched = idle + step * (not usage.is_awake), watched + step
                if limits.memory_mb and usage.resident_bytes > limits.memory_mb << 20:
                    return bytes(output), "memory"
                # Processes that take turns each stay within a limit of their own.
                if (
                    max(idle, 2 * usage.cpu_seconds)
                    > limits.cpu_seconds * IDLE_SECONDS_PER_CPU_SECOND
                ):
                    return bytes(output), "time"
                if watched > limits.cpu_seconds * STARVED_SECONDS_PER_CPU_SECOND:
                    raise CourseError("this machine is too busy to run the program")
            if is_open and select.select([process.stdout], [], [], _SECONDS_BETWEEN_LOOKS)[0]:
                piece = os.read(process.stdout.fileno(), 1 << 16)
                is_open = bool(piece)
                if len(output) <= MOST_OUTPUT_BYTES:
                    output += piece
                if len(output) > MOST_OUTPUT_BYTES and not limits.may_print_on:
                    return bytes(output), "output"
                continue
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0 if is_open else _SECONDS_BETWEEN_LOOKS)
                return bytes(output), ""
        raise CourseError("the run was cancelled")

    def _limited(self, limits: Limits) -> list[str]:
        # The soft limit on time sends a signal that can be reported; the hard one kills.
        settings = [f"-t {limits.cpu_seconds + 2}", f"-S -t {limits.cpu_seconds}", "-c 0"]
        settings.append(f"-f {limits.file_mb * 1024}")
        if limits.memory_mb:
            settings.append(f"-d {limits.memory_mb * 1024}")
        # The kernel counts a user's processes together, so this needs a user of its own.
        if self.isolation is not Isolation.NONE:
            settings.append(f"-u {limits.processes}")
        script = "".join(f"ulimit {setting} 2>/dev/null; " for setting in settings)
        return ["bash", "--norc", "-c", script + 'exec "$@"', "limited"]

    def _bubblewrap(self, folder: Path, writable: Sequence[Path], uses_gpu: bool) -> list[str]:
        options = ["bwrap", "--die-with-parent"]
        options += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
        if os.geteuid() == 0:
            options += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        options += ["--proc", "/proc", "--dev", "/dev"]
        for device in [*Path("/dev").glob("nvidia*"), Path("/dev/dxg")] if uses_gpu else []:
            options += ["--dev-bind-try", str(device), str(device)]
        options += ["--remount-ro", "/dev"]

        visible = [*map(Path, _SYSTEM.split() + ["/sys"] * uses_gpu), *self.readable]
        visible += _library_folders()
        masked = [path for path in self.hidden if any(map(path.is_relative_to, visible))]
        # An inner folder's mount must come after the outer one's.
        for path in sorted({*visible, *masked, folder}, key=lambda path: path.parts):
            # Left to itself, bubblewrap makes the folders above a mount for their owner alone.
            for parent in reversed(path.parents[:-1]):
                options += ["--dir", str(parent)]
            if path not in masked:
                options += ["--ro-bind-try", str(path), str(path)]
            elif path.is_dir():
                options += ["--tmpfs", str(path)]
            elif path.exists():
                options += ["--ro-bind", os.devnull, str(path)]
        for path in writable:
            options += ["--bind", str(path), str(path)]
        for path in [*filter(Path.is_dir, masked), Path("/")]:
            options += ["--remount-ro", str(path)]
        return [*options, "--chdir", str(folder), "--"]


def strongest_sandbox(readable: Sequence[Path], hidden: Sequence[Path]) -> Sandbox:
    """Tries each isolation for real. Anything less than bubblewrap comes with a warning."""
    folders = tuple(readable), tuple(path.resolve() for path in hidden)
    trouble = "it is not installed"
    if shutil.which("bwrap"):
        sandbox = Sandbox(Isolation.BUBBLEWRAP, *folders)
        trouble = _trouble_with(sandbox)
        if not trouble:
            return sandbox
    can_switch = os.geteuid() == 0 and not _trouble_with(Sandbox(Isolation.OTHER_USER, *folders))
    isolation = Isolation.OTHER_USER if can_switch else Isolation.NONE
    warning = f"No sandbox: bubblewrap is not available here ({trouble}). "
    return Sandbox(isolation, *folders, warning + _WHAT_IS_EXPOSED[isolation])


def _library_folders() -> list[Path]:
    """Less any that would show the user's whole home, or the folder that they are in."""
    named = os.pathsep.join(os.environ.get(name, "") for name in _LIBRARY_VARIABLES)
    return [
        folder
        for folder in map(Path, named.split(os.pathsep))
        if folder.is_absolute()
        and folder.is_dir()
        and not any(x.resolve().is_relative_to(folder.resolve()) for x in (Path.home(), Path.cwd()))
        and not any(map(folder.is_relative_to, _SYSTEM.split()))
    ]


def _trouble_with(sandbox: Sandbox) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        script = 'ls "$@" > listing; exit $?'
        command = ["sh", "-c", script, "probe", *map(str, sandbox.readable)]
        try:
            outcome = sandbox.run(command, [folder], Limits(5, None, 8, 1), Conditions(cwd=folder))
        except (CourseError, OSError) as error:
            return str(error)
    return "" if outcome.code == 0 else outcome.stdout.strip().partition("\n")[0] or "it failed"


@dataclass
class _Usage:
    resident_bytes: int = 0  # `ulimit` counts each process apart, and leaves out shared memory.
    cpu_seconds: float = 0
    is_awake: bool = False  # Whether any thread runs, or waits for a core or the disk.


def _usage(process: int, usage: _Usage | None = None) -> _Usage:
    """With its descendants."""

    def figures(folder: Path) -> list[bytes]:  # From the third on, as proc(5) numbers them.
        return (folder / "stat").read_bytes().rpartition(b")")[2].split()

    usage = usage or _Usage()
    with contextlib.suppress(OSError, IndexError):  # It has just ended, or this is not Linux.
        own = figures(Path(f"/proc/{process}"))
        usage.resident_bytes += int(own[21]) * mmap.PAGESIZE
        usage.cpu_seconds += sum(map(int, own[11:15])) / os.sysconf("SC_CLK_TCK")
        for thread in Path(f"/proc/{process}/task").iterdir():
            usage.is_awake |= figures(thread)[0] in (b"R", b"D")
            for child in (thread / "children").read_text().split():
                _usage(int(child), usage)
    return usage


def _become_spare_user(folder: Path, writable: Sequence[Path]) -> list[str]:
    """Root is exempt from the limit on processes, so each worker takes an id of its own."""
    user = _SPARE_USER_IDS[threading.get_native_id() % len(_SPARE_USER_IDS)]
    for path in [folder, *folder.iterdir()]:
        os.chown(path, 0, user, follow_symlinks=False)
        if not path.is_symlink():
            path.chmod(0o770 if path in writable else 0o750)
    return ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--no-new-privs"]
