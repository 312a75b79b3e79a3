// Kept aside from the clock's design: grids, particles, signals and a network's pieces.
#include "stopwatch.cuh"

constexpr int n = 1 << 22, edge = 128, side = 2048;

__global__ void diffuse_cube(const float* in, float* out) {
  const int i = thread_in_grid(), x = i % edge, y = i / edge % edge, z = i / (edge * edge);
  if (min(x, min(y, z)) == 0 || max(x, max(y, z)) == edge - 1) return;
  out[i] = in[i - 1] + in[i + 1] + in[i - edge] + in[i + edge] + in[i - edge * edge] +
           in[i + edge * edge] - 5 * in[i];
}

__global__ void relax_one_colour(int colour, float* grid) {
  const int y = thread_in_grid() / (side / 2);
  const int x = thread_in_grid() % (side / 2) * 2 + (y + colour) % 2, i = y * side + x;
  if (min(x, y) > 0 && max(x, y) < side - 1)
    grid[i] = (grid[i - 1] + grid[i + 1] + grid[i - side] + grid[i + side]) / 4;
}

__global__ void rotate_image(float cosine, float sine, const float* in, float* out) {
  const int row = thread_in_grid() / side - side / 2, column = thread_in_grid() % side - side / 2;
  const auto x = static_cast<float>(column), y = static_cast<float>(row);
  const int u = static_cast<int>(cosine * x + sine * y) & (side - 1);
  const int v = static_cast<int>(cosine * y - sine * x) & (side - 1);
  out[thread_in_grid()] = in[v * side + u];
}

__global__ void pool(const float* in, float* out) {
  const int i = thread_in_grid() / (side / 2) * 2 * side + thread_in_grid() % (side / 2) * 2;
  out[thread_in_grid()] = fmaxf(fmaxf(in[i], in[i + 1]), fmaxf(in[i + side], in[i + side + 1]));
}

__global__ void adam(const float* gradients, float* weights, float* means, float* squares) {
  const int i = thread_in_grid();
  const float mean = means[i] = 0.9F * means[i] + 0.1F * gradients[i];
  const float square = squares[i] = 0.99F * squares[i] + 0.01F * gradients[i] * gradients[i];
  weights[i] -= 0.001F * mean / (sqrtf(square) + 1e-8F);
}

__global__ void standardise_rows(int columns, const float* in, float* out) {
  const int first = thread_in_grid() / 32 * columns, lane = thread_in_grid() % 32;
  const auto over_row = [&](auto term) {
    float sum = 0;
    for (int i = lane; i < columns; i += 32) sum += term(in[first + i]);
    for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
    return sum / static_cast<float>(columns);
  };
  const float mean = over_row([](float x) { return x; });
  const float scale = rsqrtf(over_row([&](float x) { return (x - mean) * (x - mean); }));
  for (int i = lane; i < columns; i += 32) out[first + i] = (in[first + i] - mean) * scale;
}

__global__ void pendulums(int steps, float* angles) {
  float angle = angles[thread_in_grid()], speed = 0;
  for (int step = 0; step < steps; ++step) {
    speed -= 0.01F * sinf(angle);
    angle += 0.01F * speed;
  }
  angles[thread_in_grid()] = angle;
}

__global__ void deposit_charge(unsigned cells, const float* charges, float* grid) {
  const unsigned cell = mix(thread_in_grid()) % cells;
  atomicAdd(&grid[cell], 0.25F * charges[thread_in_grid()]);
  atomicAdd(&grid[cell + 1], 0.75F * charges[thread_in_grid()]);
}

__global__ void correlate(int length, const float* in, float* out) {
  float sum = 0;
  for (int i = 0; i < length; ++i) sum += in[i] * in[i + thread_in_grid()];
  out[thread_in_grid()] = sum;
}

__global__ void butterflies(int half, float2* values) {
  const int k = thread_in_grid() % half, i = thread_in_grid() / half * 2 * half + k;
  float sine = 0, cosine = 0;
  sincospif(static_cast<float>(k) / static_cast<float>(half), &sine, &cosine);
  const float2 a = values[i], b = values[i + half];
  const float2 turned = {b.x * cosine + b.y * sine, b.y * cosine - b.x * sine};
  values[i] = {(a.x + turned.x) / 2, (a.y + turned.y) / 2};
  values[i + half] = {(a.x - turned.x) / 2, (a.y - turned.y) / 2};
}

__global__ void reverse_bits(const float* in, float* out) {
  out[__brev(thread_in_grid()) >> 10] = in[thread_in_grid()];
}

// Each thread has a system of 64 equations.
__global__ void sweep_systems(int system_step, int equation_step, float* values) {
  float* own = &values[static_cast<size_t>(thread_in_grid() * system_step)];
  float last = 0;
  for (size_t i = 0; i < 64; ++i) last = own[i * equation_step] = own[i * equation_step] - last / 4;
}

__global__ void integrate(int steps, double* sums) {
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    const double x = (thread_in_grid() * steps + step) * 1e-7;
    sum += exp(-x * x);
  }
  sums[thread_in_grid()] = sum;
}

int main() {
  float *a = random_floats(n), *b = random_floats(n), *c = random_floats(n), *d = random_floats(n);
  show_time("cube", [&] { diffuse_cube<<<edge * edge * edge / 256, 256>>>(a, b); });
  show_time("red-black", [&] {
    for (const int colour : {0, 1}) relax_one_colour<<<n / 512, 256>>>(colour, b);
  });
  show_time("turn-little", [&] { rotate_image<<<n / 256, 256>>>(0.995F, 0.1F, a, b); });
  show_time("turn-quarter", [&] { rotate_image<<<n / 256, 256>>>(0, 1, a, b); });
  show_time("pool", [&] { pool<<<n / 4 / 256, 256>>>(a, b); });
  show_time("adam", [&] { adam<<<n / 256, 256>>>(a, b, c, d); });
  show_time("short-rows", [&] { standardise_rows<<<n / 512 / 8, 256>>>(512, a, b); });
  show_time("long-rows", [&] { standardise_rows<<<n / 2048 / 8, 256>>>(2048, a, b); });
  show_time("pendulums-few", [&] { pendulums<<<8, 128>>>(1000, c); });
  show_time("pendulums-many", [&] { pendulums<<<1024, 256>>>(50, c); });
  show_time("charge-1000", [&] { deposit_charge<<<2048, 256>>>(1000, a, d); });
  show_time("charge-1M", [&] { deposit_charge<<<2048, 256>>>(1000000, a, d); });
  show_time("lags-few", [&] { correlate<<<8, 128>>>(8192, a, b); });
  show_time("lags-many", [&] { correlate<<<1024, 128>>>(256, a, b); });
  show_time("butterflies", [&] {
    for (int half = 1; half < 1 << 18; half *= 2)
      butterflies<<<512, 256>>>(half, reinterpret_cast<float2*>(c));
  });
  show_time("reverse-bits", [&] { reverse_bits<<<n / 256, 256>>>(a, b); });
  show_time("systems-apart", [&] { sweep_systems<<<n / 64 / 128, 128>>>(64, 1, b); });
  show_time("systems-woven", [&] { sweep_systems<<<n / 64 / 128, 128>>>(1, n / 64, b); });
  show_time("integral", [&] { integrate<<<1024, 256>>>(32, reinterpret_cast<double*>(d)); });
}
