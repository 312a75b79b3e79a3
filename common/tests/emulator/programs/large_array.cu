// Allocates a gigabyte, and sets as many megabytes of it as the argument says.

#include <cstdio>
#include <cstdlib>

__global__ void fill(size_t n, int* x) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 7;
}

int main(int argc, char** argv) {
  if (argc != 2) return EXIT_FAILURE;
  const size_t n = std::strtoul(argv[1], nullptr, 10) * 1'000'000 / sizeof(int);
  int* x = nullptr;
  if (cudaMalloc(&x, 1'000'000'000) != cudaSuccess) return EXIT_FAILURE;
  fill<<<n / 250, 250>>>(n, x);
  int last = 0;
  cudaMemcpy(&last, x + n - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("%d\n", last);
  cudaFree(x);
}
