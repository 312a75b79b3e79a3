// Measures the card that it runs on, and prints a file for `--predict`. It takes a few seconds and
// 1 GB of the card's memory; core/speeds.hpp says what each figure means.
//
//   ./course run common/emulator/core/cards/measure.cu -- "RTX 4090" > rtx-4090.card

#include <algorithm>
#include <bit>
#include <cstdio>
#include <functional>
#include <vector>

#include "course/device_array.hpp"
#include "course/gpu_timer.hpp"
#include "probes.cuh"

namespace {

using Work = std::function<void()>;
using SizedWork = std::function<void(int count)>;

constexpr size_t megabyte = 1 << 20;
constexpr unsigned words_in_dram = 1U << 28;

double print(const char* key, double value) {
  std::printf("%s = %.4g\n", key, value);
  return value;
}

double median_of(const std::function<double()>& sample) {
  std::vector<double> samples(11);
  sample();
  std::generate(samples.begin(), samples.end(), sample);
  return course::median(samples);
}

double event_us(const Work& work) {
  course::EventTimer timer;
  return median_of([&] {
    timer.start();
    work();
    return 1000 * timer.stop();
  });
}

double host_us(const Work& work) {
  return median_of([&] {
    CUDA_CHECK(cudaDeviceSynchronize());
    const course::Stopwatch watch;
    work();
    return 1000 * watch.milliseconds();
  });
}

// What one more of something takes, without the fixed cost of a launch.
double ns_each(int count, const SizedWork& work) {
  return 1000 * (event_us([&] { work(3 * count); }) - event_us([&] { work(count); })) / (2 * count);
}

SizedWork many(const Work& work) {
  return [=](int count) {
    for (int i = 0; i < count; ++i) work();
  };
}

// The same for work that is all queued before the card may begin it, so the host is no limit.
double queued_ns_each(const Work& work) {
  return ns_each(10, [&](int count) {
    spin<<<1, 1>>>(1'000'000);
    many(work)(count);
  });
}

double in_a_graph_ns() {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  constexpr int kernels = 100;
  CUDA_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < kernels; ++i) nothing<<<1, 32, 0, cudaStreamPerThread>>>();
  CUDA_CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CUDA_CHECK(cudaGraphInstantiate(&ready, graph, 0));
  return ns_each(2, many([=] { CUDA_CHECK(cudaGraphLaunch(ready, nullptr)); })) / kernels;
}

class Probes {
 public:
  explicit Probes(const cudaDeviceProp& card)
      : card_(card), full_grid_(card.multiProcessorCount * 8) {
    CUDA_CHECK(cudaMemset(words_.data(), 0, words_in_dram * sizeof(unsigned)));
  }

  void launches() {
    ghz_ = 1 / ns_each(1'000'000, [](int cycles) { spin<<<1, 1>>>(cycles); });
    std::printf("clock_khz = %.0f000\n", 1000 * ghz_);
    const Work launch = [] { nothing<<<1, 32>>>(); };
    const double call = print("launch_call_us", host_us([&] { many(launch)(200); }) / 200);
    kernel_ns_ = 1000 * print("kernel_us", queued_ns_each(launch) / 1000);
    const double least = call + kernel_ns_ / 1000;
    const double timed = least + print("launch_delay_us", std::max(0.0, event_us(launch) - least));
    print("wait_us", std::max(0.0, host_us([&] { launch(), cudaDeviceSynchronize(); }) - timed));
    print("graph_kernel_us", in_a_graph_ns() / 1000);
    print("dispatch_ns", ns_each(100'000, [](int blocks) { nothing<<<blocks, 32>>>(); }));

    const int all_shared = static_cast<int>(card_.sharedMemPerBlockOptin);
    CUDA_CHECK(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, all_shared));
    constexpr int stay = 1000;
    const SizedWork one_at_a_time = [&](int waves) {
      spin<<<waves * card_.multiProcessorCount, 128, all_shared>>>(stay);
    };
    print("turnover_cycles", cycles_each(50, one_at_a_time) - stay);
  }

  void arithmetic() {
    const MultiplyAdd multiply_add;
    const Shift bits;
    const InverseRoot special;
    const Shuffle shuffle;
    plain_latency_ = print("plain_latency", latency_of(0.5F, multiply_add));
    print("double_latency", latency_of(0.5, multiply_add));
    print("special_latency", latency_of(0.5F, special));
    print("shuffle_latency", latency_of(1U, shuffle));
    print("float_cycles", cycles_of(0.5F, multiply_add));
    print("integer_cycles", cycles_of(1U, bits));
    print("double_cycles", cycles_of(0.5, multiply_add));
    print("special_cycles", cycles_of(0.5F, special));

    auto* sums = reinterpret_cast<float4*>(words_.data());
    const SizedWork one_chain = [=](int n) { repeat_products<1><<<1, 32>>>(n, 0, sums); };
    const SizedWork chains = [=](int n) { repeat_products<4><<<1, 512>>>(n, 0, sums); };
    print("tensor_latency", cycles_each(20, one_chain) / unrolled);
    print("tensor_cycles", cycles_each(20, chains) / (unrolled * 4 * 4));

    auto* out = reinterpret_cast<float*>(results_.data());
    const double busy = cycles_each(5000, [=](int n) { loop<16><<<1, 32>>>(n, 0, out); });
    const double bare = cycles_each(5000, [=](int n) { loop<0><<<1, 32>>>(n, 0, out); });
    const double branch = print("branch_latency", busy - 15 * plain_latency_);
    print("compare_latency", bare - branch - plain_latency_);
    print("constant_cycles",
          cycles_each(64, [=](int n) { read_constants<<<1, 1024>>>(n, out); }) / 1024);
    print("barrier_latency",
          cycles_each(50, [](int rounds) { barriers<<<1, 256>>>(rounds); }) / unrolled);
  }

  void latencies() {
    unsigned* place = reinterpret_cast<unsigned*>(results_.data());
    print("shared_latency", cycles_each(2000, [=](int n) { chase_shared<<<1, 32>>>(n, place); }));
    const auto latency_within = [&](unsigned words) {
      CUDA_CHECK(cudaMemset(place, 0, sizeof *place));
      const SizedWork steps = [&](int n) {
        chase<<<1, 32>>>(n, words / 2 - 1, words_.data(), place);
      };
      return cycles_each(4096, steps) - 4 * plain_latency_;
    };
    print("l1_latency", latency_within(1 << 11));
    print("l2_latency", latency_within(1 << 18));
    print("dram_latency", latency_within(words_in_dram));
  }

  void bandwidths() {
    print("port_request_cycles", ghz_ * ns_a_word<reads, true>(1, 1 << 18));
    print("port_read_cycles", ghz_ * ns_a_word<reads, false>(1, 1 << 18) * 8);
    print("port_write_request_cycles", ghz_ * ns_a_word<writes, true>(1, 1 << 18));
    print("port_write_cycles", ghz_ * ns_a_word<writes, false>(1, 1 << 18) * 8);

    const unsigned in_l2 = std::bit_floor(static_cast<unsigned>(card_.l2CacheSize) / 4) / 4;
    print("l2_request_ns", ns_a_word<reads, true>(full_grid_ / 4, in_l2));
    print("l2_read_gbs", 4 / ns_a_word<reads, false>(full_grid_ / 4, in_l2));
    print("l2_write_gbs", 4 / ns_a_word<writes, false>(full_grid_ / 4, in_l2));
    print("l2_partial_write_ns", ns_a_word<writes, true>(full_grid_ / 4, in_l2));

    auto* fours = reinterpret_cast<uint4*>(words_.data());
    const SizedWork copy = [=](int blocks) {
      copy_all<<<blocks, 256>>>(fours, fours + words_in_dram / 8);
    };
    const double dram =
        print("dram_gbs", 2 * 256 * 16 / ns_each(words_in_dram / 8 / 256 / 3, copy));
    print("dram_scattered_bytes", dram * ns_a_word<reads, true>(full_grid_ / 4, words_in_dram));
    capacity_of_l2();

    print("atomic_ns", ns_an_addition(0U));
    print("float_atomic_ns", ns_an_addition(0.0F));
    print("atomic_scattered_ns", ns_a_word<adds, true>(full_grid_ / 4, in_l2));
    auto* out = reinterpret_cast<unsigned*>(results_.data());
    print("shared_atomic_cycles",
          cycles_each(50, [=](int n) { add_in_shared<<<1, 1024>>>(n, 3, out); }) / 1024);
  }

  void copies() {
    constexpr int unit = 4 * megabyte;
    const Work allocate_and_free = [] {
      void* memory = nullptr;
      CUDA_CHECK(cudaMalloc(&memory, unit));
      CUDA_CHECK(cudaFree(memory));
    };
    print("mapping_us", host_us(allocate_and_free) / 2);

    char* pinned = nullptr;
    const course::Stopwatch watch;
    CUDA_CHECK(cudaMallocHost(&pinned, 12 * size_t{unit}));
    print("pinning_gbs", 12 * unit / watch.milliseconds() / 1e6);
    std::vector<char> pageable(6 * size_t{unit});
    auto* device = reinterpret_cast<char*>(words_.data());
    const auto upload = [=](const char* from, size_t bytes, cudaStream_t stream = nullptr) {
      CUDA_CHECK(cudaMemcpyAsync(device, from, bytes, cudaMemcpyDefault, stream));
    };
    print("pinned_gbs", 1 / ns_each(2 * unit, [&](int bytes) { upload(pinned, bytes); }));
    print("pageable_gbs",
          1 / ns_each(2 * unit, [&](int bytes) { upload(pageable.data(), bytes); }));

    cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
    const SizedWork both_ways = [&](int bytes) {
      upload(pinned, bytes, streams[0]);
      CUDA_CHECK(
          cudaMemcpyAsync(pinned + bytes, device + bytes, bytes, cudaMemcpyDefault, streams[1]));
    };
    print("both_ways_gbs", 1 / ns_each(2 * unit, both_ways));
    const Work small_copy = [&] { cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDefault); };
    print("copy_us", queued_ns_each(small_copy) / 1000);
    CUDA_CHECK(cudaFreeHost(pinned));
  }

 private:
  [[nodiscard]] double cycles_each(int count, const SizedWork& work) const {
    return ghz_ * ns_each(count, work);
  }

  template <int chains, class T, class Step>
  double cycles_a_step(int threads, T start, Step step) {
    T* out = reinterpret_cast<T*>(results_.data());
    return cycles_each(50, [=](int n) { repeat<chains><<<1, threads>>>(n, start, out, step); }) /
           (unrolled * chains);
  }
  template <class T, class Step>
  double latency_of(T start, Step step) {
    return cycles_a_step<1>(32, start, step);
  }
  // Each quarter of the multiprocessor gets eight warps.
  template <class T, class Step>
  double cycles_of(T start, Step step) {
    return cycles_a_step<4>(1024, start, step) / 8;
  }

  template <Action action, bool is_scattered>
  double ns_a_word(int blocks, unsigned words) {
    const SizedWork work = [&](int rounds) {
      traffic<action, is_scattered><<<blocks, 1024>>>(rounds, words - 1, words_.data());
    };
    return ns_each(is_scattered ? 32 : 256, work) / (1024.0 * blocks);
  }

  template <class T>
  double ns_an_addition(T value) {
    T* cell = reinterpret_cast<T*>(words_.data());
    return ns_each(4, [=](int n) { add_to_one<<<64, 256>>>(n, 0, value, cell); }) / (64 * 256);
  }

  // The same bytes are read again and again. Their time rises from L2's to DRAM's as they grow.
  void capacity_of_l2() {
    constexpr int parts = 24;
    const double part = 2.0 * card_.l2CacheSize / parts;
    std::vector<double> times;
    for (int size = 1; size <= parts; ++size) {
      const int blocks = static_cast<int>(size * part / (256 * 4 * sizeof(uint4)));
      const Work read = [&] {
        read_all<<<blocks, 256>>>(reinterpret_cast<uint4*>(words_.data()), words_.data());
      };
      times.push_back((queued_ns_each(read) - kernel_ns_) / size);
    }
    const auto fastest = std::min_element(times.begin(), times.end());
    const auto megabytes_at = [&](double share) {
      const double time = *fastest + share * (times.back() - *fastest);
      const auto slow = std::find_if(fastest, times.end(), [=](double x) { return x >= time; });
      return (static_cast<double>(slow - times.begin()) + 0.5) * part / megabyte;
    };
    print("l2_keeps_mb", megabytes_at(0.15));
    print("l2_loses_mb", megabytes_at(0.85));
  }

  const cudaDeviceProp& card_;
  const int full_grid_;
  course::DeviceArray<unsigned> words_{words_in_dram};
  course::DeviceArray<double> results_{4096};
  double ghz_ = 0, kernel_ns_ = 0, plain_latency_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (course::device_is_emulated()) course::fail("this program needs a real GPU to measure");
  const cudaDeviceProp& card = course::device_properties();
  std::printf("# Measured by measure.cu on: %s\nversion = 1\n", card.name);
  std::printf("name = %s\n", argc > 1 ? argv[1] : card.name);
  std::printf("multiprocessors = %d\n", card.multiProcessorCount);
  std::printf("threads = %d\n", card.maxThreadsPerMultiProcessor);
  std::printf("blocks = %d\n", card.maxBlocksPerMultiProcessor);
  std::printf("shared_bytes = %zu\n", card.sharedMemPerMultiprocessor);
  std::printf("l2_bytes = %d\n", card.l2CacheSize);
  int memory_clock_khz = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&memory_clock_khz, cudaDevAttrMemoryClockRate, 0));
  std::printf("memory_clock_khz = %d\n", memory_clock_khz);
  std::printf("memory_bus_bits = %d\n", card.memoryBusWidth);

  const course::Stopwatch watch;
  CUDA_CHECK(cudaFree(nullptr));
  print("start_ms", watch.milliseconds());
  Probes probes(card);
  probes.launches();
  probes.arithmetic();
  probes.latencies();
  probes.bandwidths();
  probes.copies();
}
