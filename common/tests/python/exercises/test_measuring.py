"""Grading by a real GPU's times. The emulator stands in for the card, and stand_in/ for CUPTI."""

from dataclasses import replace
from pathlib import Path

import pytest

from thread_by_thread.exercises import toolchains
from thread_by_thread.exercises.cases import make_cases
from thread_by_thread.exercises.catalog import find_exercise
from thread_by_thread.exercises.checker import Checker
from thread_by_thread.exercises.comparing import describe_difference
from thread_by_thread.exercises.exercise import Speed
from thread_by_thread.exercises.program import new_program
from thread_by_thread.exercises.starter import solution_source
from thread_by_thread.setup.errors import CourseError
from thread_by_thread.toolchain.compiling import choose_compiler
from thread_by_thread.toolchain.sandbox import Sandbox

SAXPY = replace(find_exercise("saxpy"), speed=Speed({"n": 100}, (4, 3, 2)), hidden=())


def with_stand_ins(*flags):
    tools = toolchains.choose_toolchain(SAXPY)
    start = (*tools.timer.start, f"-I{Path(__file__).with_name('stand_in')}", *flags)
    return replace(tools, timer=replace(tools.timer, start=start), is_measured=True)


@pytest.mark.slow
def test_only_kernels_count_and_many_calls_leave_the_results_of_one(grading_nvcc):
    case = make_cases(SAXPY, seed=1)[-1]
    with new_program(SAXPY, with_stand_ins(), Sandbox()) as program:
        assert program.compile(solution_source(SAXPY), checked=False) is None
        run = program.run(case)
    assert run.measured_us == 3
    assert describe_difference(SAXPY, case, run.outputs) is None


@pytest.mark.slow
def test_a_gpu_that_can_no_longer_be_timed_is_not_charged_to_the_student(grading_nvcc):
    checker = Checker(SAXPY, with_stand_ins(), Sandbox(), seed=1)
    checker.test_itself()
    checker.toolchain = with_stand_ins("-DCUPTI_REFUSES")
    with pytest.raises(CourseError, match=r"(?s)does not work on this machine.*CUPTI cannot time"):
        checker.test_itself()


@pytest.mark.parametrize("folder", ["lib64", "extras/CUPTI/lib64", "targets/x86_64-linux/lib"])
def test_cupti_is_found_wherever_a_toolkit_keeps_it(tmp_path, monkeypatch, folder):
    nvcc = replace(choose_compiler("cpu"), start=(str(tmp_path / "bin/nvcc"),))
    monkeypatch.setattr(toolchains, "choose_compiler", lambda _: nvcc)
    with pytest.raises(CourseError, match="needs CUPTI"):
        toolchains.measuring_compiler()
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "libcupti.so").touch()
    flags = toolchains.measuring_compiler().start
    assert {f"-L{tmp_path / folder}", f"-I{(tmp_path / folder).parent}/include"} <= set(flags)
