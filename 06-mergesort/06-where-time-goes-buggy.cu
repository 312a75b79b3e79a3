// The same sort with a stopwatch on each phase: allocation, upload, kernels and download.
// Bug: a launch returns at once, so the kernels seem free and the download is charged their time.

#include <cstdio>
#include <vector>

#include "course/gpu_timer.hpp"
#include "course/verify.hpp"
#include "global_passes.hpp"
#include "keys.hpp"
#include "reference.hpp"

template <class Phase>
double milliseconds_of(Phase phase) {
  const course::Stopwatch watch;
  phase();
  return watch.milliseconds();
}

template <class Key>
int run(const SortOptions& options) {
  const std::vector<Key> keys = make_keys<Key>(options);
  const std::vector<Key> expected = sorted_copy(keys);
  const auto length = static_cast<int>(keys.size());
  const Tiles tiles(length, options.threads, options.blocks);
  std::vector<Key> result(length);
  if (length == 0) return course::verify(result, expected) ? EXIT_SUCCESS : EXIT_FAILURE;

  const size_t bytes = length * sizeof(Key);
  Key* first = nullptr;
  Key* second = nullptr;
  const Key* sorted = nullptr;
  // The program's first CUDA call also creates its context on the GPU.
  const double first_malloc = milliseconds_of([&] { CUDA_CHECK(cudaMalloc(&first, bytes)); });
  const double second_malloc = milliseconds_of([&] { CUDA_CHECK(cudaMalloc(&second, bytes)); });
  const double upload = milliseconds_of(
      [&] { CUDA_CHECK(cudaMemcpy(first, keys.data(), bytes, cudaMemcpyHostToDevice)); });
  const double kernels = milliseconds_of([&] {
    sorted = launch_mergesort(length, tiles, first, second);
    CUDA_CHECK(cudaGetLastError());
  });
  const double download = milliseconds_of(
      [&] { CUDA_CHECK(cudaMemcpy(result.data(), sorted, bytes, cudaMemcpyDeviceToHost)); });
  CUDA_CHECK(cudaFree(first));
  CUDA_CHECK(cudaFree(second));

  const char* label = course::gpu_timing(kernels).label();
  std::printf("First cudaMalloc: %.3f ms%s\n", first_malloc, label);
  std::printf("Second cudaMalloc: %.3f ms%s\n", second_malloc, label);
  std::printf("Upload: %.3f ms%s\n", upload, label);
  std::printf("Kernels: %.3f ms%s\n", kernels, label);
  std::printf("Download: %.3f ms%s\n", download, label);
  std::printf("The stopwatch blames the %s\n", kernels > download ? "kernels" : "download");
  print_keys("Result", result.data(), length, options.print_all);
  if (!course::verify(result, expected)) return EXIT_FAILURE;
  options.job(length).record(course::gpu_timing(kernels));
  return EXIT_SUCCESS;
}

int main(int argc, char** argv) {
  SortOptions options{.length = 100'000, .threads = 512, .takes_ints = true};
  options.parse(argc, argv, "Times each phase of a sort on the GPU.");
  return options.type == "int" ? run<int>(options) : run<float>(options);
}
