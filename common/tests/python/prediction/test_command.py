"""./course run --predict: what a program's own clocks show, and what the course says of it."""

import json
import re

import pytest

from thread_by_thread.profile.summary import Summary
from thread_by_thread.profile.verdicts import line_verdicts
from thread_by_thread.setup.project import ROOT
from thread_by_thread.toolchain.engines import compile_emulated
from thread_by_thread.toolchain.report import Report
from thread_by_thread.toolchain.running import Conditions, run_program

PROGRAM = r"""#include <chrono>
#include <cstdio>
__global__ void scale(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
__global__ void wait(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}
__global__ void own_table(float* x, int key) {
  float table[4096];
  for (int i = 0; i < 4096; ++i) table[i] = i * key;
  x[threadIdx.x] = table[(key + threadIdx.x) % 4096];
}
__global__ void largest(const float* x, float* part) {
  float m = x[blockIdx.x * 256 + threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2) m = fmaxf(m, __shfl_down_sync(~0U, m, gap));
  if (threadIdx.x % 32 == 0) part[blockIdx.x * 8 + threadIdx.x / 32] = m;
}
__global__ void add_up(const float* x, float* total) {
  atomicAdd(total + threadIdx.x % 32 * 32, x[blockIdx.x * 256 + threadIdx.x]);
}
template <class Work> void show(const char* name, Work work) {
  using Clock = std::chrono::steady_clock;
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop), cudaDeviceSynchronize();
  const auto began = Clock::now();
  cudaEventRecord(start), work(), cudaEventRecord(stop);
  const auto issued = Clock::now();
  cudaDeviceSynchronize();
  const auto ended = Clock::now();
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  printf("%s %.2f %.2f %.2f\n", name, 1000 * ms, (issued - began).count() / 1e3,
         (ended - began).count() / 1e3);
}
int main() {
  const int n = 1 << 18;
  float *x, *y, *pinned;
  cudaMalloc(&x, 4 * n), cudaMalloc(&y, 4 * n), cudaMallocHost(&pinned, 4 * n);
  cudaMemset(x, 0, 4 * n), cudaMemset(y, 0, 4 * n);
  cudaStream_t streams[2];
  for (auto& stream : streams) cudaStreamCreate(&stream);
  show("scale", [&] { scale<<<n / 256, 256>>>(x); });
  show("download", [&] { cudaMemcpyAsync(pinned, x, 4 * n, cudaMemcpyDefault); });
  show("in-turn", [&] { for (int i = 0; i < 2; ++i) wait<<<1, 32>>>(200000); });
  show("at-once", [&] { for (auto stream : streams) wait<<<1, 32, 0, stream>>>(200000); });
  show("large-array", [] { void* array; cudaMalloc(&array, 4 * n + 4), cudaFree(array); });
  void* neighbour;
  cudaMalloc(&neighbour, 4);
  show("small-array", [] { void* array; cudaMalloc(&array, 4), cudaFree(array); });
  cudaFree(neighbour);
  show("lone-array", [] { void* array; cudaMalloc(&array, 4), cudaFree(array); });
  own_table<<<1, 32>>>(y, 3);
  largest<<<n / 256, 256>>>(x, y);
  add_up<<<n / 256, 256>>>(x, y);
  cudaFree(x), cudaFree(y), cudaFreeHost(pinned);
}
"""
H100 = ROOT / "common/emulator/core/cards/h100.card"
CARD = dict(re.findall(r"^(\w+) = (\S+)", H100.read_text(), re.M))


def times_in(output):
    """For each name: by events, until the work was issued, and until it had ended."""
    return {name: list(map(float, us)) for name, *us in map(str.split, output.splitlines())}


@pytest.fixture(scope="module")
def predicted(course, nvcc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prediction")
    (folder / "mine.cu").write_text(PROGRAM)
    options = ["--predict", "--report", "report.json", "--html", "page.html"]
    done = course("run", "mine.cu", *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    done.folder, done.times = folder, times_in(done.stdout)
    done.kernels = {
        x["name"]: x for x in json.loads((folder / "report.json").read_text())["kernels"]
    }
    done.page = (folder / "page.html").read_text()
    return done


@pytest.fixture(scope="module")
def run_on(predicted):
    program = compile_emulated([predicted.folder / "mine.cu"], engine="ptx").program
    return lambda card, **variables: run_program(
        [program], Conditions(predict=str(card), environment=variables)
    )


def test_events_give_the_time_of_kernels_copies_and_streams(predicted):
    times = {name: by_events for name, (by_events, _, _) in predicted.times.items()}
    each_wait = 200000 / float(CARD["clock_khz"]) * 1000
    assert times["in-turn"] == pytest.approx(2 * each_wait, rel=0.1)
    assert times["at-once"] == pytest.approx(each_wait, rel=0.15)
    assert 0 < times["download"] - 2**20 / float(CARD["pinned_gbs"]) / 1000 < 7
    assert 0 < times["scale"] - predicted.kernels["scale"]["predicted_us"] < 5


def test_a_host_clock_sees_a_kernel_only_after_a_wait(predicted):
    by_events, issued, ended = predicted.times["in-turn"]
    assert issued == pytest.approx(2 * float(CARD["launch_call_us"]), abs=0.01)
    assert by_events < ended < by_events + 10


def test_an_array_costs_a_mapping_unless_it_fits_beside_others(predicted):
    for name, mappings in ("large-array", 2), ("small-array", 0), ("lone-array", 2):
        assert 0 <= predicted.times[name][1] - mappings * float(CARD["mapping_us"]) < 10


def test_a_prediction_is_the_same_on_every_run_and_thread_count(predicted, run_on):
    for threads in "1", "3":
        assert run_on("h100", COURSE_THREADS=threads).stdout == predicted.stdout


def test_each_launch_has_its_bound_and_its_needs(predicted):
    bounds = {name: kernel["bound"] for name, kernel in predicted.kernels.items()}
    assert (bounds["own_table"], bounds["add_up"]) == ("too few blocks", "atomics")
    scale = predicted.kernels["scale"]
    assert (scale["occupancy"], scale["operations"], scale["touched_bytes"]) == (1, 2**18, 2**21)
    assert 0 < scale["registers"] <= 16
    assert "Times are predicted for the H100, not measured." in predicted.stderr


def test_verdicts_name_what_costs_time(predicted):
    assert "keeps 16,384 bytes a thread in local memory" in predicted.page
    assert re.search(r"line 18 takes \d+% of the time \([\d.]+ us, atomics\)", predicted.page)
    assert "line 15 " not in predicted.page.partition("<h2>Time")[0]


def test_lines_come_in_the_order_of_their_time(predicted):
    shares = [int(x) for x in re.findall(r"^line \d+ \((\d+)%\)", predicted.stderr, re.M)]
    assert len(shares) > 4
    assert shares == sorted(shares, reverse=True)


def test_a_lane_that_stores_for_its_warp_is_not_wasteful_by_the_counts_either(predicted):
    stored = json.loads((predicted.folder / "report.json").read_text())
    summary = Summary(Report({"kernels": [x for x in stored["kernels"] if x["name"] == "largest"]}))
    [line] = [line for line in summary.lines if line.number == 15]
    assert line.counts.active_lane_share == 1 / 32
    assert line_verdicts(line, summary.lines) == []
    assert "runs with 1 of a warp's 32 lanes" in line_verdicts(line, [line])[0]


def test_the_page_has_a_roofline_and_the_streams(predicted):
    roofline, streams = re.findall(r'<svg class="chart".*?</svg>', predicted.page)
    assert "scale&lt;&lt;&lt;1024, 256&gt;&gt;&gt;" in roofline
    assert len(re.findall(r">stream \d+<", streams)) == 3
    assert streams.count("<title>wait: ") == 4


def test_a_file_that_times_itself_is_told_of_predict(predicted, course):
    done = course("run", "mine.cu", "--engine", "ptx", cwd=predicted.folder)
    assert done.stderr.count("Add --predict") == 1
    assert "Add --predict" not in predicted.stderr


def test_a_lab_s_own_card_counts_however_it_was_saved(predicted, run_on, tmp_path):
    text = re.sub(r"pinned_gbs = .*", "pinned_gbs=10  # PCIe 3", H100.read_text())
    (tmp_path / "lab.card").write_text(text.replace("= H100", "= Lab"), "utf-8-sig", newline="\r\n")
    done = run_on(tmp_path / "lab.card")
    assert done.report.prediction.card == "Lab"
    assert times_in(done.stdout)["download"][0] == pytest.approx(2**20 / 1e4, abs=7)
    assert times_in(done.stdout)["scale"] == predicted.times["scale"]


def test_a_card_may_lack_the_cost_of_mapping(run_on, tmp_path):
    text = re.sub(r"mapping_us = .*", "", H100.read_text())
    (tmp_path / "lab.card").write_text(text)
    times = times_in(run_on(tmp_path / "lab.card").stdout)
    assert times["large-array"][1] < 10
    assert 0 < times["scale"][0] < 10


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("dram_gbs =", "# ", "it lacks `dram_gbs`"),
        ("dram_gbs =", "dram_gbs = 3,1 #", "`dram_gbs` must be a number"),
        ("dram_gbs =", "dram_gbs = 0 #", "`dram_gbs` must be a number"),
        ("version = 1", "version = 2", "only `version = 1`"),
        ("version = 1", "version = 1\ncolour = red", "`colour` is no key"),
    ],
)
def test_a_bad_card_is_refused_with_the_cause(run_on, tmp_path, old, new, cause):
    (tmp_path / "bad.card").write_text(H100.read_text().replace(old, new))
    done = run_on(tmp_path / "bad.card")
    assert (done.status, done.stdout) == (1, "")
    assert cause in done.stderr


def test_a_timed_step_predicts_unless_an_engine_is_named(course, nvcc, tmp_path):
    done = course("run", "02/coalescing", "--report", tmp_path / "report.json")
    assert re.search(r"Elapsed: [\d.]+ ms \(predicted, H100\)", done.stdout)
    assert json.loads((tmp_path / "report.json").read_text())["engine"] == "ptx"
    assert "(emulated)" in course("run", "02/coalescing", "--engine", "source").stdout
