// The one description of the emulated card.
#pragma once

#include <cstddef>

namespace emu {

// These are the same on every CUDA card.
inline constexpr unsigned lanes_per_warp = 32;
inline constexpr unsigned most_block_threads = 1024;
inline constexpr unsigned most_block_warps = most_block_threads / lanes_per_warp;
inline constexpr unsigned most_block_depth = 64;
inline constexpr size_t default_shared_bytes = size_t{48} << 10;
inline constexpr size_t constant_memory_bytes = size_t{64} << 10;
inline constexpr size_t sector_bytes = 32, bank_bytes = 4, banks = 32;

constexpr unsigned warps_for(unsigned threads) {
  return (threads + lanes_per_warp - 1) / lanes_per_warp;
}

inline constexpr size_t real_memory_bytes = size_t{80} << 30;
inline constexpr size_t usual_memory_bytes = size_t{4} << 30;  // what a laptop can spare

struct Card {
  int capability = 90;
  unsigned multiprocessors = 132;
  // What one multiprocessor holds.
  unsigned threads = 2048, blocks = 32, registers = 65536;
  size_t shared_bytes = size_t{228} << 10;
  size_t reserved_shared_bytes = 1024;  // of each block, for the driver's own use
  size_t l2_bytes = size_t{50} << 20;
  int clock_khz = 1'980'000, memory_clock_khz = 2'619'000, memory_bus_bits = 5120;
  int copy_engines = 3;

  [[nodiscard]] constexpr size_t most_block_shared_bytes() const {
    return shared_bytes - reserved_shared_bytes;
  }
};

// An H100 (SXM, 80 GB), unless times are predicted for another.
inline constinit Card card;

struct BlockNeeds {
  unsigned threads = 0, thread_registers = 0;
  size_t shared_bytes = 0;
};

// How many blocks one multiprocessor holds at once, and what it runs out of first.
struct Occupancy {
  unsigned blocks;
  const char* limit;
};
Occupancy occupancy_of(const BlockNeeds& block);

}  // namespace emu
