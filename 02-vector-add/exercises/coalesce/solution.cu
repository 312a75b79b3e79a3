// Limit every value to the range from -limit to limit.
//
// The starter is right. It shares the work as one would on a CPU, with a stretch of the array for
// each thread, and so fetches eight times the memory that it uses at each request.
// Share the elements out in a way that suits a GPU.

__global__ void clamp_values(int n, float limit, float* values) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int threads = gridDim.x * blockDim.x;
  // SOLUTION
  for (int i = thread; i < n; i += threads) {
    values[i] = fmaxf(-limit, fminf(limit, values[i]));
  }
  // STARTER
  // const int stretch = (n + threads - 1) / threads;
  // for (int i = thread * stretch; i < (thread + 1) * stretch && i < n; ++i) {
  //   values[i] = fmaxf(-limit, fminf(limit, values[i]));
  // }
  // END
}

// `values` is in device memory. The grid is small, to give each thread many elements. It is too
// small to keep the memory busy, so look for your gain in the count of sectors and not in the time.
void clamp_all(int n, float limit, float* values) { clamp_values<<<8, 128>>>(n, limit, values); }
