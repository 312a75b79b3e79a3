"""Each guard is tried on files and a listener that the test makes, with and without the sandbox."""

import os
import shutil
import socket
from dataclasses import replace

import pytest

from thread_by_thread.toolchain.running import Conditions
from thread_by_thread.toolchain.sandbox import Isolation, Limits, Sandbox, strongest_sandbox

LIMITS = Limits(cpu_seconds=2, memory_mb=200, processes=8, file_mb=1)


@pytest.fixture
def shell(tmp_path):
    """Run a script inside bubblewrap, or with `bare` outside it."""
    for name in ("tools/private", "work"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("tools/header", "tools/private/solution", "classmate"):
        (tmp_path / name).write_text("text")
    sandbox = strongest_sandbox([tmp_path / "tools"], [tmp_path / "tools/private"])
    if sandbox.isolation is not Isolation.BUBBLEWRAP:
        pytest.skip(sandbox.warning)

    def run(script, bare=False, limits=LIMITS):
        folder = tmp_path / "work"
        chosen = Sandbox() if bare else sandbox
        return chosen.run(["bash", "-c", script], [folder], limits, Conditions(cwd=folder))

    return run


def test_it_reads_only_its_tools_and_writes_only_its_folder(shell):
    assert shell("cat ../tools/header > copy && cat copy").stdout == "text"
    for script in ("cat ../classmate", "cat ../tools/private/solution", "touch ../tools/new"):
        assert shell(script).status != 0
        assert shell(script, bare=True).status == 0


def test_it_has_no_privileges_and_none_of_our_environment(shell, monkeypatch):
    monkeypatch.setenv("SAMPLE_SETTING", "ours")
    assert shell("echo $UID").stdout != "0\n"
    assert shell("grep CapEff /proc/self/status").stdout.split()[1].strip("0") == ""
    assert shell("echo $SAMPLE_SETTING").stdout == "\n"


def test_it_finds_a_module_s_libraries_but_not_our_home(shell, monkeypatch, tmp_path):
    for name in "module", "home":
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LIBRARY_PATH", f"{tmp_path}/module::.:{tmp_path}/home:{tmp_path}")
    assert shell("cat ${LIBRARY_PATH%%:*}/file").stdout == "module"
    for script in "cat ../home/file", "cat ../classmate":
        assert shell(script).status != 0


def test_only_a_run_on_the_gpu_is_told_which_is_ours(shell, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    script = "echo $CUDA_VISIBLE_DEVICES"
    assert shell(script, limits=replace(LIMITS, uses_gpu=True)).stdout == "3\n"
    assert shell(script).stdout == "\n"


def test_it_has_no_network(shell):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"exec 3<>/dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert shell(script, bare=True).status == 0
        assert shell(script).status != 0


def test_processes_and_files_are_limited(shell):
    many = "sh -c 'for i in $(seq 20); do sleep 2 & done; echo started'"
    assert "started" not in shell(many).stdout
    assert shell("exec head -c 2000000 /dev/zero > big").exceeded == "output"


def test_without_bubblewrap_it_says_so(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    sandbox = strongest_sandbox([], [])
    assert sandbox.warning.startswith("No sandbox: bubblewrap is not available here")
    assert "can use the network" in sandbox.warning
    assert sandbox.isolation is (Isolation.OTHER_USER if os.geteuid() == 0 else Isolation.NONE)
