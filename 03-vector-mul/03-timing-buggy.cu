// How long does the kernel take? Try: N = 1e6 and 1e8. The extra work should show.
// Bug: clock() stands around a launch that nobody waits for.

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "vector_mul.hpp"

float kernel_milliseconds(const Problem& problem, const DeviceVectors& gpu) {
  const std::clock_t start = std::clock();
  multiply<<<problem.blocks(), problem.threads>>>(problem.n, gpu.a, gpu.b, gpu.c);
  CUDA_CHECK(cudaGetLastError());
  const std::clock_t stop = std::clock();
  return 1000 * static_cast<float>(stop - start) / CLOCKS_PER_SEC;
}

int main(int argc, char** argv) {
  const Problem problem(argc, argv, course::Arguments("Times one launch."), 10'000'000);
  const DeviceVectors gpu(problem.n);
  gpu.upload(problem.a.data(), problem.b.data());
  CUDA_CHECK(cudaDeviceSynchronize());

  const float milliseconds = kernel_milliseconds(problem, gpu);
  const bool finished = cudaStreamQuery(nullptr) == cudaSuccess;  // Asks, without waiting.

  const course::Timing timing = course::gpu_timing(milliseconds);
  std::printf("Kernel: %s, %.5g GB/s%s\n", timing.text().c_str(),
              timing.billions_per_second(3.0 * problem.n * sizeof(int)), timing.label());
  std::printf("Had it finished when the timer stopped? %s\n", finished ? "Yes" : "No");
  if (!course::verify(gpu.c.download(), problem.expected)) return EXIT_FAILURE;
  problem.record(timing, "kernel");
}
