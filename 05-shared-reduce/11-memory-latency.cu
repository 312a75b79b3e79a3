// How long does one read take? One thread follows a chain, in which each cell holds the index of
// the next, so no read can start before the last has arrived. The chain's size decides who answers.
// Try, on a GPU: 268435456 200000. Is shared memory 100 times faster than global?

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "course/arguments.hpp"
#include "course/device_array.hpp"
#include "course/gpu_timer.hpp"
#include "course/harness.hpp"
#include "course/random.hpp"

constexpr int line_cells = 32;         // One link in each 128-byte cache line.
constexpr int small_bytes = 16 << 10;  // Fits in shared memory, and in the L1 cache.
constexpr int medium_bytes = 1 << 20;  // Too large for L1; fits in L2.

// A __device__ variable lies in global memory and outlives the launch. So each launch goes on where
// the last stopped, and not along lines that it has just brought into the cache.
__device__ int position;

__global__ void chase_global(const int* chain, int hops) {
  int at = position;
  for (int hop = 0; hop < hops; ++hop) at = chain[at];
  position = at;
}

__global__ void chase_shared(const int* chain, int hops) {
  __shared__ int copy[small_bytes / sizeof(int)];
  for (int i = 0; i < small_bytes / sizeof(int); i += line_cells) copy[i] = chain[i];
  int at = position;
  for (int hop = 0; hop < hops; ++hop) at = copy[at];
  position = at;
}

// Sattolo's shuffle: one random cycle through all the lines.
std::vector<int> random_chain(int bytes) {
  std::vector<int> chain = course::host_vector<int>(bytes / sizeof(int));
  const size_t lines = chain.size() / line_cells;
  for (size_t line = 0; line < lines; ++line) chain[line * line_cells] = line * line_cells;
  for (size_t line = lines - 1; line > 0; --line) {
    std::swap(chain[line * line_cells], chain[course::random_bits(1, line) % line * line_cells]);
  }
  return chain;
}

template <class Launch>
void measure(const char* memory, int bytes, int hops, Launch launch) {
  const std::vector<int> host_chain = random_chain(bytes);
  const course::DeviceArray<int> chain(host_chain);
  int expected = 0;
  CUDA_CHECK(cudaMemcpyToSymbol(position, &expected, sizeof expected));
  long long all_hops = 0;
  const course::Timing timing = course::time_gpu([&] { launch(chain); }, [&] { all_hops += hops; });

  for (long long hop = 0; hop < all_hops; ++hop) expected = host_chain[expected];
  int reached = 0;
  CUDA_CHECK(cudaMemcpyFromSymbol(&reached, position, sizeof reached));
  if (reached != expected) course::fail("the chain ended at %d, not at %d", reached, expected);
  const std::string where = std::string(memory) + ", " + std::to_string(bytes >> 10) + " KiB";
  std::printf("%s: %.1f ns a read%s\n", where.c_str(), timing.milliseconds * 1e6 / hops,
              timing.label());
  const course::Job job = {std::to_string(hops), {hops / 1e6, "M reads/s"}, where};
  job.record(timing);  // For ./course bench.
}

int main(int argc, char** argv) {
  int large_bytes = 4 << 20;
  int hops = 20000;
  course::Arguments("Measures how long one read of shared or global memory takes.")
      .size("BYTES", large_bytes, "size of the longest chain; go well past the L2 cache", 1024)
      .size("HOPS", hops, "reads in one launch", 1, 10'000'000)
      .parse(argc, argv);

  measure("Shared", small_bytes, hops,
          [&](const int* chain) { chase_shared<<<1, 1>>>(chain, hops); });
  for (const int bytes : {small_bytes, medium_bytes, large_bytes}) {
    measure("Global", bytes, hops, [&](const int* chain) { chase_global<<<1, 1>>>(chain, hops); });
  }
  std::puts("Correct: every chain ended where it does on the CPU");
}
