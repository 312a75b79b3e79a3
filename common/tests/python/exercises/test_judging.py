import pytest

from thread_by_thread.exercises.cases import make_cases
from thread_by_thread.exercises.catalog import find_exercise
from thread_by_thread.exercises.comparing import describe_difference
from thread_by_thread.exercises.features import forbidden_library
from thread_by_thread.exercises.source_text import Source, decode_source
from thread_by_thread.setup.errors import CourseError

BLUR = find_exercise("blur")
CASE = make_cases(BLUR, seed=1)[2]


def difference(value):
    blurred = CASE.expected["blurred"].copy()
    blurred[35] = value
    return describe_difference(BLUR, CASE, {"blurred": blurred})


def test_the_first_wrong_element_is_named_with_its_input():
    assert difference(CASE.expected["blurred"][35]) is None
    assert "blurred[35] (row 1, column 2) is 7, and should be 0." in difference(7)
    assert "1 of 165 wrong" in difference(7)
    assert "input image from [33]" in difference(7)


def test_nan_poison_and_rounding_are_told_apart():
    assert "is nan" in difference(float("nan"))
    assert "was never written" in difference(CASE.given["blurred"][35])
    assert "rounding" in difference(CASE.expected["blurred"][35] + 1e-4)
    assert "rounding" not in difference(7)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_source_reads_the_same_however_it_was_saved(encoding, newline):
    text = "// José\nint x;\n"
    source = decode_source(text.replace("\n", newline).encode(encoding), "a.cu")
    assert source.text == text
    assert bool(source.assumptions) == (encoding != "utf-8-sig")


@pytest.mark.parametrize("data", [b"%PDF-1.4", b"\x7fELF\0\1\2\3abcdefgh", b"x" * 300_000])
def test_what_is_not_a_source_is_refused(data):
    with pytest.raises(CourseError, match=r"not plain text|over 256 KB"):
        decode_source(data, "a.cu")


@pytest.mark.slow
def test_a_students_own_main_and_wide_accesses_cost_nothing(check):
    code = """
    __global__ void wide(int n, float a, const float* x, float* y) {
      const int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
      if (i + 4 > n) {
        for (int k = i; k < n; ++k) y[k] += a * x[k];
        return;
      }
      const float4 p = *(const float4*)(x + i), q = *(float4*)(y + i);
      *(float4*)(y + i) = make_float4(a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w);
    }
    void saxpy(int n, float a, const float* x, float* y) { wide<<<n / 512 + 1, 128>>>(n, a, x, y); }
    int main() { return 1; }
    """
    grade = check("saxpy", code)
    assert grade.is_full, grade.text()


def test_a_misnamed_function_is_told_what_to_define(check):
    grade = check("saxpy", edits=[("void saxpy", "void sapxy")], asks_nvcc=False)
    assert "It must define: void saxpy(int n, float a" in grade.text()
    assert grade.points == 0


@pytest.mark.slow
def test_code_that_does_nothing_is_not_paid_for_being_clean(check):
    code = "void saxpy(int, float, const float*, float*) {}"
    assert check("saxpy", code, asks_nvcc=False).points == 0


def test_what_nvcc_refuses_earns_nothing(check):
    code = "float times(float a, float x) { return a * x; }\n__global__ void scale_and_add"
    grade = check(
        "saxpy", edits=[("__global__ void scale_and_add", code), ("= a * x[i]", "= times(a, x[i])")]
    )
    assert (grade.points, grade.status.value) == (0, "did not compile")
    assert "times" in grade.text()


@pytest.mark.slow
def test_debugging_costs_nothing(check):
    show = '#include <cstdio>\n__global__ void show(const float* y) { printf("%f", *y); }\n'
    look = """show<<<1, 1>>>(y);
        float seen;
        cudaMemcpy(&seen, y, 4, cudaMemcpyDeviceToHost);
        std::printf("%f", seen);"""
    index = "blockDim.x + threadIdx.x;"
    edits = [
        ("x, y);\n}", f"x, y);\n{look}\n}}"),
        ("__global__", f"{show}__global__"),
        (index, index + 'if (i < n) printf("thread %d has %f\\n", i, x[i]);'),
    ]
    grade = check("saxpy", edits=edits)
    assert grade.is_full and "which is 1.00 times" in grade.text(), grade.text()


@pytest.mark.slow
@pytest.mark.parametrize(("threads", "points"), [(32, 100), (10, 80), (4, 70), (1, 60)])
def test_each_level_of_speed_has_its_share(check, threads, points):
    grade = check("saxpy", edits=[("threads = 256", f"threads = {threads}")])
    assert grade.points == points, grade.text()
    assert "(predicted, H100)" in grade.text()
    assert ("It is bound by: too many blocks.\n         line" in grade.text()) == (points < 100)


@pytest.mark.slow
def test_a_students_own_header_is_compiled_and_quoted(check):
    header = (
        "__device__ void update(int i, float a, const float* x, float* y) { y[i] += a * x[i]; }"
    )
    edits = [("__global__", '#include "mine/update.cuh"\n__global__')]
    edits.append(("if (i < n) y[i] = a * x[i] + y[i];", "if (i <= n) update(i, a, x, y);"))
    grade = check("saxpy", edits=edits, others={"mine/update.cuh": header}, asks_nvcc=False)
    assert "update.cuh, line 1: __device__ void update" in grade.text()


@pytest.mark.parametrize(
    ("code", "library"),
    [
        ("#include <thrust/sort.h>", "Thrust"),
        ('#include "cub/cub.cuh"', "CUB"),
        ("#  include <cublas_v2.h>", "cuBLAS"),
        ('// thrust::sort is slower\nconst char* why = "as in cub::BlockScan";', None),
        ("#include <curand_kernel.h>", None),
    ],
)
def test_a_library_is_forbidden_unless_it_is_allowed(code, library):
    assert forbidden_library(Source(code), allowed=("curand",)) == library
