"""Predictions against what a real H100 measured. They are the same on every host."""

import re
import runpy
from statistics import median

import pytest

from thread_by_thread.bench.measuring import Notes
from thread_by_thread.bench.predicting import (
    FAR_APART,
    at_small_sizes,
    far_apart,
    out_of_order,
    predict,
    recorded_small_run,
)
from thread_by_thread.bench.runs import row_name
from thread_by_thread.setup.project import ROOT
from thread_by_thread.toolchain.build import Build

compare = runpy.run_path(str(ROOT / "common/tests/emulator/times/compare.py"))["compare"]
LADDERS = {
    "02": "one-block thread-per-element-fixed",
    "04": "tiled-fixed register-tiles half-precision mma",
    "05": "tree-divergent tree-strided many-per-thread tuned bank-conflicts",
    "06": "merge-path tuned",
    "09": "histogram-fixed histogram-private histogram-tuned radix-sort radix-tuned",
    "10": "softmax-fixed softmax-tuned attention-fused attention-mma",
}


def test_every_step_with_small_sizes_was_recorded():
    steps = {row_name(step.name) for step in at_small_sizes(Build("emulator").steps())}
    assert steps == {row.step for row in recorded_small_run().rows}


def test_every_step_that_prints_a_time_has_small_sizes():
    """But for the two whose subjects the model cannot see."""
    steps = [x for x in Build("emulator").steps() if x.is_cuda and x.expected.exists()]
    timed = [x for x in steps if re.search(r"\b(ms|ns)\b|Elapsed", x.expected.read_text())]
    lacking = {x.name for x in timed if not (x.small or x.is_buggy)}
    assert lacking == {"02/unified-memory", "04/hopper"}


def test_a_prediction_is_never_written_as_a_measurement(course, tmp_path):
    done = course("bench", "04", "--predict", "--json", tmp_path / "run.json")
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "a prediction is no measurement" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("chapter", LADDERS)
def test_a_ladder_comes_out_in_the_card_s_order(nvcc, chapter):
    build, notes = Build("emulator"), Notes()
    steps = [build.find_step(f"{chapter}/{name}") for name in LADDERS[chapter].split()]
    pairs = predict(at_small_sizes(steps), "h100", notes)
    assert (notes.failures, out_of_order(pairs)) == ([], [])
    assert far_apart(pairs)


@pytest.mark.slow
@pytest.mark.parametrize(("card", "program"), [("h100", "aside-learning"), ("h200", "memory")])
def test_other_programs_come_close(nvcc, card, program):
    pairs = compare(card, [program])
    factors = [max(pair.ratio, 1 / pair.ratio) for pair in pairs]
    assert median(factors) <= 1.15
    assert max(factors) <= FAR_APART
    assert out_of_order(pairs) == []


@pytest.mark.slow
def test_warps_displace_a_row_that_is_read_twice_once_it_is_long(nvcc):
    ms = {pair.predicted.step: pair.predicted.milliseconds for pair in compare("h100", ["reuse"])}
    assert ms["reuse/warp-4096"] > FAR_APART * ms["reuse/warp-256"]
    assert ms["reuse/thread-32"] == pytest.approx(ms["reuse/thread-512"], rel=0.1)


@pytest.mark.slow
def test_bench_shows_a_rung_beside_its_recording(course, nvcc, tmp_path):
    done = course("bench", "05/tree-strided", "--predict", "--plot", tmp_path)
    [recorded] = [row for row in recorded_small_run().rows if row.step == "05/tree-strided"]
    assert "predicted now for the H100, and as recorded on NVIDIA H100" in done.stdout
    assert f"{recorded.milliseconds:.4f} ms" in done.stdout
    assert "predicted for the H100" in (tmp_path / "predicted.svg").read_text()
