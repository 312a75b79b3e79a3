// Carries one case's values between the checker's files and the function under test. It judges
// nothing: the checker does that, in another process.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace harness {

// Unused memory on both sides of a host array, where a stray access harms nothing and can be named.
constexpr long margin_bytes = 4096;

inline void require(bool holds, const char* complaint) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::exit(EXIT_FAILURE);
}

inline std::FILE* open_file(const char* path, const char* mode) {
  std::FILE* file = std::fopen(path, mode);
  require(file != nullptr, "the check cannot open its files");
  return file;
}

template <typename T>
void read_values(std::FILE* file, T* values, std::size_t count) {
#ifdef __GLIBC__
  // The OpenMP simulator would count what `fread` writes as serial work of the answer.
  const std::size_t done = fread_unlocked(values, sizeof(T), count, file);
#else
  const std::size_t done = std::fread(values, sizeof(T), count, file);
#endif
  require(done == count, "the check's input is cut short");
}

template <typename T>
T* read_array(std::FILE* file, std::size_t count) {
  char* const block = static_cast<char*>(std::calloc(count * sizeof(T) + 2 * margin_bytes, 1));
  require(block != nullptr, "the check has run out of memory");
  T* const values = reinterpret_cast<T*>(block + margin_bytes);
  read_values(file, values, count);
  return values;
}

template <typename T>
T read_value(std::FILE* file) {
  T value;
  read_values(file, &value, 1);
  return value;
}

}  // namespace harness

// A printf that was left in must cost no time. Its arguments still have their effects.
#ifdef HARNESS_QUIET
template <typename... Arguments>
__host__ __device__ int harness_quiet_printf(const char*, Arguments...) {
  return 0;
}
namespace std {
using ::harness_quiet_printf;
}
#define printf(...) harness_quiet_printf(__VA_ARGS__)
#endif
