// This chapter's jobs, each in a call or two of Thrust or CUB, which come with the CUDA toolkit.
// Thrust looks like the standard library. CUB allocates nothing, and has parts for your kernels.

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_histogram.cuh>
#include <iterator>
#include <numeric>
#include <string>

#include "course/arguments.hpp"
#include "course/device_array.hpp"
#include "course/gpu_harness.hpp"
#include "course/random.hpp"
#include "course/verify.hpp"

constexpr int bins = 256;  // The values are from 0 to 255.
constexpr int threads = 256;

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value % 2 == 1; }
};

// CUB inside a kernel of our own, in place of block_scan.hpp: each block scans its own tile.
__global__ void scan_each_tile(int n, const int* in, int* out) {
  using BlockScan = cub::BlockScan<int, threads>;
  __shared__ BlockScan::TempStorage room;
  const int i = blockIdx.x * threads + threadIdx.x;
  int value = i < n ? in[i] : 0;
  BlockScan(room).InclusiveSum(value, value);
  if (i < n) out[i] = value;
}

int main(int argc, char** argv) {
  int n = 5000;
  course::Arguments("Scans, filters, sorts and counts random ints with NVIDIA's libraries.")
      .size("N", n, "elements; their sum must fit an int", 1, 1 << 23)
      .parse(argc, argv);
  const std::vector<int> values = course::random_ints(n, 1, 0, bins - 1);
  const course::DeviceArray<int> input(values);
  course::DeviceArray<int> output(std::max(n, bins));
  const int* in = input;
  int* out = output;

  bool all_correct = true;
  const auto check = [&](const char* name, const std::vector<int>& expected, auto work) {
    const course::GpuHarness harness(
        {std::to_string(n), {n / 1e9, "G elements/s"}, name},
        [&] { return course::verify(output.download().data(), expected.data(), expected.size()); },
        [&] { output.poison(); });
    all_correct &= harness.run(work, name).correct;
  };

  // thrust::device says that these plain pointers are to the GPU's memory.
  std::vector<int> sums(n);
  std::inclusive_scan(values.begin(), values.end(), sums.begin());
  check("thrust::inclusive_scan", sums,
        [&] { thrust::inclusive_scan(thrust::device, in, in + n, out); });

  std::vector<int> odd;
  std::copy_if(values.begin(), values.end(), std::back_inserter(odd), IsOdd());
  check("thrust::copy_if", odd, [&] { thrust::copy_if(thrust::device, in, in + n, out, IsOdd()); });

  std::vector<int> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  check("thrust::sort", sorted, [&] {
    thrust::copy(thrust::device, in, in + n, out);
    thrust::sort(thrust::device, out, out + n);
  });

  // CUB is called twice. Without scratch memory, it only says how much it needs.
  std::vector<int> counts(bins);
  for (const int value : values) ++counts[value];
  size_t bytes = 0;
  const auto histogram = [&](void* scratch) {
    CUDA_CHECK(cub::DeviceHistogram::HistogramEven(scratch, bytes, in, out, bins + 1, 0, bins, n));
  };
  histogram(nullptr);
  const course::DeviceArray<char> scratch(bytes);
  check("cub::DeviceHistogram", counts, [&] { histogram(scratch); });

  for (int i = 0; i < n; ++i) sums[i] = values[i] + (i % threads == 0 ? 0 : sums[i - 1]);
  check("cub::BlockScan", sums,
        [&] { scan_each_tile<<<course::ceil_div(n, threads), threads>>>(n, in, out); });
  return all_correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
