// Rows that are read twice, where other warps may displace them from the caches meanwhile.
#include <string>

#include "stopwatch.cuh"

constexpr int n = 1 << 23;

__global__ void warp_per_row(int columns, const float* in, float* out) {
  const int first = thread_in_grid() / 32 * columns, lane = thread_in_grid() % 32;
  float sum = 0;
  for (int i = lane; i < columns; i += 32) sum += in[first + i];
  for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
  for (int i = lane; i < columns; i += 32) out[first + i] = in[first + i] - sum;
}

__global__ void block_per_row(int columns, const float* in, float* out) {
  __shared__ float total;
  const unsigned first = blockIdx.x * columns;
  float sum = 0;
  for (unsigned i = threadIdx.x; i < columns; i += blockDim.x) sum += in[first + i];
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  for (unsigned i = threadIdx.x; i < columns; i += blockDim.x)
    out[first + i] = in[first + i] - total;
}

__global__ void thread_per_row(int columns, const float* in, float* out) {
  float sum = 0;
  for (int i = 0; i < columns; ++i) sum += in[thread_in_grid() * columns + i];
  out[thread_in_grid()] = sum;
}

int main() {
  const float* in = random_floats(n);
  float* out = random_floats(n);
  const auto show = [](const char* name, int columns, auto work) {
    show_time((name + std::to_string(columns)).c_str(), work);
  };
  for (const int columns : {256, 1024, 4096, 16384})
    show("warp-", columns, [&] { warp_per_row<<<n / columns / 4, 128>>>(columns, in, out); });
  for (const int columns : {1024, 8192, 65536})
    show("block-", columns, [&] { block_per_row<<<n / columns, 256>>>(columns, in, out); });
  for (const int columns : {8, 32, 128, 512})
    show("thread-", columns, [&] { thread_per_row<<<n / columns / 128, 128>>>(columns, in, out); });
}
