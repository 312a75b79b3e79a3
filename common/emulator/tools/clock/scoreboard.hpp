// A warp's own time: how long it would take with the multiprocessor all to itself. It issues its
// instructions in order, each once its operands have arrived and its unit is free.
#pragma once

#include "core/listing.hpp"
#include "costs.hpp"

namespace emu::clocking {

inline constexpr size_t units = static_cast<size_t>(Unit::wait) + 1;

// A listing in the order that the compiler would give it, with loads as early as they can be.
struct Schedule {
  explicit Schedule(const Listing& listing);

  struct Step {
    float gap;   // before the warp's next instruction
    float busy;  // before its unit's next
    float latency;
    uint32_t place;
    uint8_t reads, writes;
    Unit unit;
    bool is_copy, is_fence, is_shared;
  };
  const Listing& listing;
  std::vector<Step> steps;
  std::vector<uint32_t> registers;  // each step's reads, and then its writes
  Costs costs = {};                 // of one warp's pass
  float operations = 0;
  // It neither branches nor writes to global memory, so the compiler mixes it with what follows.
  bool is_open = true;
};

// What an instruction costs whatever its addresses are.
Costs costs_of(const Instruction& instruction);

class Scoreboard {
 public:
  void start();
  // Before the stretch that holds it is run.
  void note_access(const Instruction& instruction, double latency);
  void run(const Schedule& schedule);

  // When it has issued all that it was given.
  [[nodiscard]] double end() const { return std::max(now, issued_); }

  double now = 0;

 private:
  // Gives the time at which they have arrived.
  double wait_for_copies(size_t newest_kept);

  double issued_ = 0, shared_stored_ = 0;
  std::vector<double> ready_;
  std::vector<float> access_latencies_;
  std::array<double, units> free_ = {};
  std::vector<double> batches_;  // when asynchronous copies have arrived; the last is still open
};

}  // namespace emu::clocking
