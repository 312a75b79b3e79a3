#include "scoreboard.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace emu::clocking {
namespace {

struct Pipe {
  Part part;
  double cycles_a_turn, latency;
};

Pipe pipe_of(Unit unit) {
  switch (unit) {
    case Unit::floats:
      return {float_unit, speeds.float_cycles, speeds.plain_latency};
    case Unit::products:
      return {product_unit, speeds.integer_cycles, speeds.plain_latency};
    case Unit::logic:
    case Unit::compare:
      return {logic_unit, speeds.integer_cycles, speeds.plain_latency};
    case Unit::doubles:
      return {double_unit, speeds.double_cycles, speeds.double_latency};
    case Unit::special:
      return {special_unit, speeds.special_cycles, speeds.special_latency};
    case Unit::tensor:
      return {tensor_unit, speeds.tensor_cycles, speeds.tensor_latency};
    // A multiprocessor shuffles for one warp a cycle, and filters four texels.
    case Unit::shuffle:
      return {shared_banks, quarters, speeds.shuffle_latency};
    case Unit::texture:
      return {texture_unit, quarters * 8, speeds.l1_latency};
    case Unit::plain:
      return {issue, 0, speeds.plain_latency};
    default:
      return {issue, 0, 0};
  }
}

double latency_of(const Instruction& instruction) {
  return pipe_of(instruction.unit).latency + instruction.chain * speeds.plain_latency;
}

bool is_fence(const Instruction& instruction) {
  return instruction.unit >= Unit::branch || instruction.branches;
}

// When each could issue if nothing but its operands held it back.
std::vector<double> earliest_times(const std::vector<Instruction>& code) {
  std::vector<double> times;
  std::map<uint32_t, double> ready, last_read;
  double last_access[2] = {}, last_store[2] = {}, fence = 0, latest = 0;
  for (const Instruction& instruction : code) {
    double time = fence, latency = latency_of(instruction);
    for (const uint32_t read : instruction.reads) time = std::max(time, ready[read]);
    for (const uint32_t written : instruction.writes) time = std::max(time, last_read[written]);
    if (instruction.unit == Unit::memory || instruction.unit == Unit::texture) {
      latency = instruction.is_shared ? speeds.shared_latency : speeds.l2_latency;
      const size_t space = instruction.is_shared;
      if (instruction.is_store) last_store[space] = time = std::max(time, last_access[space]);
      if (!instruction.is_read_only) {
        time = std::max(time, last_store[space]);
        last_access[space] = std::max(last_access[space], time);
      }
    }
    if (is_fence(instruction)) fence = time = std::max(time, latest);
    for (const uint32_t read : instruction.reads) last_read[read] = std::max(last_read[read], time);
    for (const uint32_t written : instruction.writes) {
      ready[written] = time + latency;
      last_read[written] = time;
    }
    latest = std::max(latest, times.emplace_back(time));
  }
  return times;
}

}  // namespace

Costs costs_of(const Instruction& instruction) {
  Costs costs = {};
  const Pipe pipe = pipe_of(instruction.unit);
  costs[issue] = instruction.issues / quarters;
  costs[pipe.part] += instruction.turns * pipe.cycles_a_turn / quarters;
  costs[waiting] = latency_of(instruction);
  return costs;
}

Schedule::Schedule(const Listing& code) : listing(code) {
  const std::vector<double> times = earliest_times(code.instructions);
  std::vector<size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(times[index], index); });
  for (const size_t index : order) {
    const Instruction& instruction = code.instructions[index];
    const Costs own = costs_of(instruction);
    for (size_t part = 0; part < parts; ++part) costs[part] += own[part];
    operations += instruction.operations;
    is_open &= !is_fence(instruction) && (!instruction.is_store || instruction.is_shared);
    const bool is_free = instruction.unit == Unit::none;
    if (is_free && (instruction.reads.empty() || instruction.writes.empty())) continue;

    double gap = instruction.issues, latency = latency_of(instruction);
    double busy = instruction.turns * pipe_of(instruction.unit).cycles_a_turn;
    if (instruction.unit == Unit::branch) gap = instruction.turns * speeds.branch_latency;
    if (instruction.branches) gap = latency;
    if (instruction.unit == Unit::wait) busy = instruction.turns;
    const Instruction& last = code.instructions.back();
    if (last.unit == Unit::branch && !last.reads.empty() && instruction.writes == last.reads)
      latency = speeds.compare_latency;
    steps.push_back({static_cast<float>(gap), static_cast<float>(busy), static_cast<float>(latency),
                     instruction.place, static_cast<uint8_t>(instruction.reads.size()),
                     static_cast<uint8_t>(instruction.writes.size()), instruction.unit,
                     instruction.is_copy, is_fence(instruction), instruction.is_shared});
    registers.insert(registers.end(), instruction.reads.begin(), instruction.reads.end());
    registers.insert(registers.end(), instruction.writes.begin(), instruction.writes.end());
  }
}

void Scoreboard::start() {
  now = issued_ = shared_stored_ = 0;
  ready_.clear();
  free_ = {};
  batches_.assign(1, 0);
}

void Scoreboard::note_access(const Instruction& instruction, double latency) {
  if (instruction.place >= access_latencies_.size())
    access_latencies_.resize(instruction.place + 1);
  float& longest = access_latencies_[instruction.place];
  longest = std::max(longest, static_cast<float>(latency));
}

void Scoreboard::run(const Schedule& schedule) {
  const Listing& listing = schedule.listing;
  if (ready_.size() < listing.registers) ready_.resize(listing.registers);
  if (access_latencies_.size() < listing.places) access_latencies_.resize(listing.places);
  // Copies, which can stay in the host's registers.
  double next = now, issued = issued_;
  double* const ready = ready_.data();
  const uint32_t* registers = schedule.registers.data();
  for (const Schedule::Step& step : schedule.steps) {
    if (step.is_fence) next = std::max(next, issued);
    double time = 0, latency = step.latency;
    for (size_t i = 0; i < step.reads; ++i) time = std::max(time, ready[*registers++]);
    if (step.unit == Unit::wait) {
      next = std::max(next, wait_for_copies(static_cast<size_t>(step.busy)));
    } else if (step.unit != Unit::none) {
      double& free = free_[static_cast<size_t>(step.unit)];
      const double first_slot = std::max(next, free);
      time = std::max(step.is_shared ? std::max(time, shared_stored_) : time, first_slot);
      if (step.is_shared && step.writes == 0) shared_stored_ = time;
      // In an open stretch, one that waits holds up no other: the compiler has moved it down.
      const double slot = schedule.is_open ? first_slot : time;
      next = slot + step.gap;
      free = slot + step.busy;
      issued = std::max(issued, time + step.gap);
    }
    if (step.unit == Unit::memory || step.unit == Unit::texture) {
      latency += std::exchange(access_latencies_[step.place], 0) / listing.rounds_at_once;
      if (step.is_copy) batches_.back() = std::max(batches_.back(), time + latency);
    } else if (step.unit == Unit::commit) {
      batches_.push_back(0);
    }
    for (size_t i = 0; i < step.writes; ++i) ready[*registers++] = time + latency;
  }
  now = schedule.is_open ? next : std::max(next, issued);
  issued_ = issued;
}

double Scoreboard::wait_for_copies(size_t newest_kept) {
  double arrived = newest_kept == 0 ? batches_.back() : 0;
  for (; batches_.size() > newest_kept + 1; batches_.erase(batches_.begin()))
    arrived = std::max(arrived, batches_.front());
  return arrived;
}

}  // namespace emu::clocking
