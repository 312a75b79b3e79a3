// The way of a request through the card's memories: what it costs each, and how long it takes.
#pragma once

#include "caches.hpp"
#include "core/events.hpp"
#include "footprint.hpp"

namespace emu::clocking {

// Who asks, and when.
struct Asker {
  unsigned multiprocessor;
  uint16_t block;
  double now;
  Bill bill;
};

class MemorySystem {
 public:
  void launch_begins(const Grid& grid, unsigned resident_blocks);

  // Each gives its latency. The lanes of an access are all in one array.
  double access(const WarpAccess& access, const Asker& asker);
  double local_access(const WarpAccess& access, const Asker& asker) const;

  // A copy's or a fill's bytes pass through L2.
  void stream(const Allocation& array, const char* start, size_t size, bool writes, Costs& costs);
  void forget(const Allocation& array) { l2_.forget(array); }

  // For how long the launch's atomics have kept their busiest unit or address.
  [[nodiscard]] double atomic_cycles() const;
  [[nodiscard]] uint64_t touched_bytes() const { return l2_.touched_bytes(); }

 private:
  double global_access(const WarpAccess& access, const Footprint& print, const Asker& asker);
  double read(LineName name, unsigned sectors, bool skips_l1, const Asker& asker);
  double update(LineName name, const Footprint::Line& line, const Instruction& instruction,
                const Bill& bill);

  Turns turns_;
  std::vector<L1> l1_;
  L2 l2_;
  // The shares of the resident threads' local memory that the caches have no room for.
  double local_beyond_l1_ = 0, local_beyond_l2_ = 0;
  std::vector<double> atomic_units_, atomic_lines_;
};

}  // namespace emu::clocking
