// Times a call's kernels on a real GPU, with CUPTI, the toolkit's library for profilers. A clock
// around the call would add several microseconds of the host's, which is more than many solutions
// take, and so would make slow answers look nearly as good.
#pragma once

#include <cuda_runtime.h>
#include <cupti.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "_harness.hpp"

namespace harness {

struct Output {
  void* values;
  std::size_t bytes;
};

inline std::atomic<std::uint64_t> kernel_nanoseconds = 0;

inline void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* records) {
  *bytes = 1 << 20;
  *buffer = new std::uint8_t[*bytes];
  *records = 0;  // As many as fit.
}

inline void CUPTIAPI add_up_kernels(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                                    std::size_t filled) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS) {
    // Later versions of this record keep the two times in the same place.
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    if (record->kind == CUPTI_ACTIVITY_KIND_KERNEL)
      kernel_nanoseconds += kernel->end - kernel->start;
  }
  delete[] buffer;
}

// Of the kernels that have run since the last call.
inline double take_microseconds() {
  require(cudaDeviceSynchronize() == cudaSuccess, "the GPU reported an error");
  require(cuptiActivityFlushAll(0) == CUPTI_SUCCESS, "CUPTI cannot time this GPU");
  return static_cast<double>(kernel_nanoseconds.exchange(0)) / 1000;
}

// Saves the median time of `call`, in microseconds. Each round starts from the case's own values,
// and they are there again at the end.
template <typename Call>
void measure(const char* path, const std::vector<Output>& outputs, Call call) {
  constexpr int rounds = 31;
  require(cuptiActivityRegisterCallbacks(lend_buffer, add_up_kernels) == CUPTI_SUCCESS &&
              cuptiActivityEnable(CUPTI_ACTIVITY_KIND_KERNEL) == CUPTI_SUCCESS,
          "CUPTI cannot time this GPU");
  const auto copy = [](void* to, const void* from, std::size_t bytes) {
    require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess &&
                cudaDeviceSynchronize() == cudaSuccess,
            "the GPU reported an error");
  };
  std::vector<std::vector<char>> before;
  for (const Output& output : outputs) {
    copy(before.emplace_back(output.bytes).data(), output.values, output.bytes);
  }
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    call();
    times.push_back(take_microseconds());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      copy(outputs[i].values, before[i].data(), outputs[i].bytes);
    }
  }
  std::sort(times.begin(), times.end());
  std::FILE* const file = open_file(path, "w");
  std::fprintf(file, "%f\n", times[rounds / 2]);
  std::fclose(file);
}

}  // namespace harness
