#include "block.hpp"

#include <bit>

#include "cuda/memory.hpp"

namespace emu::ptx {

void Block::join(Launch& launch) {
  launch_ = &launch;
  accesses = 0;
  has_sought_grid_barrier = false;
  const Shape& shape = launch.shape;
  warp_count_ = warps_for(shape.threads());
  while (warps_.size() < warp_count_)
    warps_.push_back(std::make_unique<Warp>(*this, warps_.size()));
  for (unsigned thread = 0; thread < warp_count_ * lanes_per_warp; ++thread) {
    const uint3 at = position_in(shape.block, thread);
    thread_positions[0][thread] = at.x;
    thread_positions[1][thread] = at.y;
    thread_positions[2][thread] = at.z;
  }
  place_shared_variables();
  if (events) events->launch_begins(launch);
}

// The arrays are kept from launch to launch, and only named and sized anew.
void Block::place_shared_variables() {
  shared_parts_.clear();
  for (size_t i = 0; i < entry().shared.size(); ++i) {
    if (i == shared_arrays_.size())
      shared_arrays_.push_back(
          &allocate_variable(Space::shared, "shared memory", card.shared_bytes, nullptr, 0));
    const SharedVariable& variable = *entry().shared[i];
    const bool is_dynamic = variable.part == SharedVariable::dynamic;
    Allocation& array = *shared_arrays_[i];
    array.name = variable.name.empty() ? nullptr : variable.name.c_str();
    array.origin = is_dynamic ? Allocation::Origin::dynamic_shared : Allocation::Origin::variable;
    array.size = is_dynamic ? launch_->shape.shared_bytes : variable.bytes;
    array.allocated_at = is_dynamic ? launch_->work.site : variable.declared_at;
    array.element = variable.element;
    shared_parts_.resize(std::max<size_t>(shared_parts_.size(), variable.part + 1));
    shared_parts_[variable.part] = &array;
  }
}

void Block::leave() {
  if (events) events->launch_ends();
}

void Block::start(uint64_t block) {
  index = block;
  position = position_in(launch_->shape.grid, block);
  alive_ = launch_->shape.threads();
  for_each_lane(std::exchange(gates_in_use_, 0), [&](unsigned gate) { gates_[gate] = {}; });
  for (unsigned warp = 0; warp < warp_count_; ++warp) {
    const unsigned lanes = std::min(alive_ - warp * lanes_per_warp, lanes_per_warp);
    warps_[warp]->start(*entry().function, all_lanes >> (lanes_per_warp - lanes));
  }
  running_warp_ = warps_[0].get();
  note_progress();
  if (!events) return;
  events->block_begins(block);
  for (unsigned thread = 0; thread < alive_; ++thread) events->thread_begins(thread);
}

bool Block::run() {
  bool has_ended = true;
  try {
    has_ended = take_turns();
  } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): the launch has been told why
  }
  if (events && has_ended) events->block_ends();
  return has_ended;
}

bool Block::take_turns() {
  // A wait that passes barriers looks like work, but other blocks must still get their turn.
  constexpr unsigned most_rounds_with_waits = 64;
  for (unsigned rounds_with_waits = 0; alive_ > 0 && !launch_->stopped();) {
    const uint64_t before = progress_;
    bool any_moved = false;
    waiting_warp_ = nullptr;
    for (unsigned warp = 0; warp < warp_count_; ++warp) {
      if (!warps_[warp]->alive) continue;
      running_warp_ = warps_[warp].get();
      any_moved |= warps_[warp]->run();
    }
    if (waiting_warp_ && (progress_ == before || ++rounds_with_waits == most_rounds_with_waits))
      return false;
    for (unsigned warp = 0; warp < warp_count_ && !any_moved; ++warp)
      any_moved = warps_[warp]->give_up_waiting();
    if (!any_moved) fault(faults::stuck_at_barrier(), *running_warp_, running_warp_->path_lanes());
  }
  return true;
}

void Block::arrive(const Warp& warp, const Arrival& arrival) {
  Gate& gate = gates_[arrival.barrier];
  const unsigned thread = warp.thread(arrival.lanes);
  const Barrier where = arrival.where;
  if (gate.arrived == 0) {
    gate = {0, arrival.expected, 0, thread, where};
    gates_in_use_ |= 1U << arrival.barrier;
  } else if (events && !arrival.expected && where.line && gate.where.line &&
             (where.line != gate.where.line || where.number != gate.where.number)) {
    events->barriers_differ(gate.where, gate.first_thread, where, thread);
  }
  // A barrier with a count takes each warp for 32 threads.
  const bool counts_whole = arrival.expected && arrival.lanes == warp.alive;
  gate.arrived += counts_whole ? lanes_per_warp : std::popcount(arrival.lanes);
  gate.yes_votes += arrival.yes_votes;
  open_if_complete(arrival.barrier);
}

void Block::note_ended(const Warp& warp, unsigned lanes) {
  alive_ -= std::popcount(lanes);
  note_progress();
  if (events && !warp.alive) events->warp_ends(warp.number);
  for_each_lane(gates_in_use_, [&](unsigned barrier) { open_if_complete(barrier); });
}

void Block::open_if_complete(unsigned barrier) {
  Gate& gate = gates_[barrier];
  const unsigned threads = launch_->shape.threads();
  if (gate.arrived < (gate.expected ? gate.expected : alive_)) return;
  if (events && !gate.expected && alive_ < threads && gate.where.line) {
    unsigned warp = 0;
    while (warps_[warp]->alive == warps_[warp]->existing) ++warp;
    events->barrier_missed(gate.where, gate.first_thread,
                           warps_[warp]->thread(~warps_[warp]->alive), threads - alive_);
  }
  if (events) {
    events->accesses_done();
    events->barrier(gate.where);
  }
  for (unsigned warp = 0; warp < warp_count_; ++warp)
    warps_[warp]->pass_barrier(barrier, gate.yes_votes);
  gate.arrived = 0;
  gates_in_use_ &= ~(1U << barrier);
}

void Block::report(const Fault& fault, const Warp& warp, unsigned lanes) {
  events::interrupted();
  if (!launch_->stopped())
    emu::report(
        Finding(fault.finding)
            .at(site_of(warp.op()), launch_->name_thread(index, warp.thread(lanes)) + fault.deed));
  launch_->stop(fault.error);
}

void Block::report_deadlock() {
  report(faults::deadlock(), *waiting_warp_, waiting_warp_->path_lanes());
}

void Block::fault(const Fault& fault, const Warp& warp, unsigned lanes) {
  report(fault, warp, lanes);
  throw Stop{};
}

void Block::abandon(cudaError_t error) {
  launch_->stop(error);
  throw Stop{};
}

std::string Block::name_thread() const {
  return launch_->name_thread(index, running_warp_->thread(running_warp_->path_lanes() | 1U << 31));
}

}  // namespace emu::ptx
