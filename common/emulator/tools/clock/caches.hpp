// What the caches hold. A line stays until so many others have come in after its last use as the
// cache has room for. Lines are known by their array and place in it, never by an address of the
// host's, so every run is the same.
#pragma once

#include "core/allocation.hpp"
#include "costs.hpp"
#include "turns.hpp"

namespace emu::clocking {

struct LineName {
  const Allocation& array;
  size_t index;

  [[nodiscard]] uint32_t hash() const {
    return (static_cast<uint32_t>(index) + array.slot * 0x3c6ef372U) * 0x9e3779b1U;
  }
};

// One multiprocessor's. Writes go through it.
class L1 {
 public:
  struct Line {
    uint32_t name = 0, used_at = 0;
    float arrives = 0;  // on the clock of the block that fetched it
    uint16_t block = 0;
    uint8_t sectors = 0;
  };

  void launch_begins(size_t bytes, unsigned resident_blocks);
  // If it was not there, it now is, with no sectors.
  Line& find(LineName name, Turns& turns);

 private:
  std::vector<Line> lines_;
  Fills fills_;
  uint32_t capacity_ = 0;
};

// It lasts from launch to launch. DRAM moves half a line at once.
class L2 {
 public:
  // Each gives what DRAM must move for it, in bytes. A write may give less than 0, where it makes
  // whole what had to be read for an earlier one.
  double read(LineName name, unsigned sectors);
  double write(LineName name, const uint8_t* burst_bytes);
  void forget(const Allocation& array);

  void launch_begins(uint64_t resident_blocks);
  void follow(const Turns& turns) { fills_.follow(turns); }
  // What the launch has read, and what it has written, each burst once.
  [[nodiscard]] uint64_t touched_bytes() const { return touched_bytes_; }

 private:
  struct Line {
    uint32_t used_at = 0;
    uint8_t valid = 0, dirty = 0;  // a bit for each burst
    uint8_t written[2] = {};       // bytes of a burst that was not read
    uint16_t launch = 0;
    uint8_t touched = 0;  // by that launch: two bits for reading, and two for writing
  };
  Line& find(LineName name);
  void touch(Line& line, unsigned bits);
  double bytes_for(LineName name, unsigned bursts);

  std::vector<std::vector<Line>> arrays_;
  Fills fills_;
  uint16_t launch_ = 0;
  uint64_t touched_bytes_ = 0;
  std::array<uint32_t, 256> open_pages_ = {};
};

}  // namespace emu::clocking
