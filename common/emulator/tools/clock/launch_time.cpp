#include "launch_time.hpp"

#include <algorithm>
#include <cmath>

namespace emu::clocking {
namespace {

// Parts that work side by side still get in each other's way, so the time is a little above the
// largest bound: it is their norm of this order.
constexpr double overlap = 3;

double on_banks(const Costs& costs) { return costs[shared_banks] + costs[l1_banks]; }

Part busiest_unit(const Costs& costs) {
  return static_cast<Part>(std::max_element(&costs[issue], &costs[shared_banks]) - costs.data());
}

double load_of(const Costs& costs) {
  return std::max({costs[busiest_unit(costs)], on_banks(costs), costs[port]});
}

Json figure(double value) { return Json::decimal(value, 3); }

}  // namespace

LaunchTime::LaunchTime(const Grid& grid)
    : grid_(grid),
      occupancy_(occupancy_of(grid.needs)),
      resident_blocks_(std::clamp<uint64_t>(occupancy_.blocks, 1,
                                            (grid.shape.blocks() - 1) / card.multiprocessors + 1)),
      multiprocessors_(std::min<uint64_t>(card.multiprocessors, grid.shape.blocks())),
      loads_(multiprocessors_.size()) {}

unsigned LaunchTime::block_begins() {
  const auto idlest = std::min_element(loads_.begin(), loads_.end());
  ++*idlest;  // so that blocks which wait for one another spread out
  return idlest - loads_.begin();
}

void LaunchTime::block_ends(unsigned multiprocessor, const Costs& costs, double latency) {
  for (size_t part = 0; part < parts; ++part) {
    multiprocessors_[multiprocessor][part] += costs[part];
    total_[part] += costs[part];
  }
  loads_[multiprocessor] += load_of(costs);
  double start = 0;
  if (places_.size() == size_t{resident_blocks_} * card.multiprocessors) {
    start = places_.top() + speeds.turnover_cycles;
    places_.pop();
  }
  places_.push(start + latency);
  last_end_ = std::max(last_end_, start + latency);
  latencies_ += latency + speeds.turnover_cycles;
}

std::array<LaunchTime::Bound, 4> LaunchTime::bounds(double atomic_cycles) const {
  const auto largest = [](std::initializer_list<Bound> all) {
    return std::max(all, [](const Bound& a, const Bound& b) { return a.cycles < b.cycles; });
  };
  const Costs& busiest =
      multiprocessors_[std::max_element(loads_.begin(), loads_.end()) - loads_.begin()];
  const bool is_shared = total_[shared_banks] > total_[l1_banks];
  const double dispatch =
      static_cast<double>(grid_.shape.blocks()) * speeds.dispatch_ns * cycles_a_ns();
  return {Bound{busiest[busiest_unit(busiest)], busiest_unit(busiest), "arithmetic"},
          largest({{on_banks(busiest), shared_banks, is_shared ? "shared memory" : "L1"},
                   {busiest[constant_cache], constant_cache, "constant memory"},
                   {busiest[texture_unit], texture_unit, "textures"}}),
          Bound{last_end_, waiting, "latency"},
          largest({{total_[dram], dram, "DRAM"},
                   {total_[l2], l2, "L2"},
                   {busiest[port], port, "L2"},
                   {total_[link], link, "the link to the host"},
                   {atomic_cycles, atomic_units, "atomics"},
                   {dispatch, parts, "too many blocks"}})};
}

LaunchTime::Outcome LaunchTime::finish(double atomic_cycles,
                                       const std::map<Place, Costs>& lines) const {
  const std::array<Bound, 4> all = bounds(atomic_cycles);
  double powers = 1;
  for (const Bound& bound : all) powers += std::pow(bound.cycles, overlap);
  // No part is busy until the first blocks have started and have their data, nor while the last
  // results are on their way. The bound of latency has that in it already.
  const double ramp = static_cast<double>(places_.size()) * speeds.dispatch_ns * cycles_a_ns() +
                      speeds.dram_latency + speeds.l2_latency;
  const double share_of_parts = 1 - (1 + std::pow(last_end_, overlap)) / powers;
  const double body_us = to_us(std::pow(powers, 1 / overlap) + share_of_parts * ramp);
  const double fixed_us = grid_.work.is_in_graph ? speeds.graph_kernel_us : speeds.kernel_us;

  const Bound& worst = *std::max_element(
      all.begin(), all.end(), [](const Bound& a, const Bound& b) { return a.cycles < b.cycles; });
  const uint64_t blocks = grid_.shape.blocks();
  const bool leaves_room = blocks < card.multiprocessors ||
                           (worst.part == waiting && 2 * resident_blocks_ <= occupancy_.blocks);
  const char* name = body_us < fixed_us                                          ? "launch"
                     : leaves_room && (worst.part < l2 || worst.part == waiting) ? "too few blocks"
                                                                                 : worst.name;

  // Other streams' kernels can have what this one leaves of the card.
  const double places = 1.0 * std::max(occupancy_.blocks, 1U) * card.multiprocessors;
  const double busy = std::max({latencies_ / places, load_of(total_) / card.multiprocessors,
                                all.back().part == port ? total_[l2] : all.back().cycles});
  const bool fills_card = static_cast<double>(blocks) > places;
  Outcome outcome = {{Duration::kernels, fixed_us + body_us,
                      fills_card ? body_us : std::min(body_us, to_us(busy))},
                     Json::object(),
                     {}};

  const auto cost_in = [](const Costs& costs, Part part) {
    return part == shared_banks ? on_banks(costs) : part < parts ? costs[part] : 0;
  };
  for (const auto& [place, costs] : lines) {
    double us = 0, most = 0;
    const char* cause = worst.name;
    for (const Bound& bound : all) {
      if (cost_in(total_, bound.part) <= 0) continue;
      const double share = body_us * std::pow(bound.cycles, overlap) / powers *
                           cost_in(costs, bound.part) / cost_in(total_, bound.part);
      us += share;
      if (share > most) most = share, cause = bound.name;
    }
    outcome.lines[place] = Json::object().add("predicted_us", figure(us)).add("bound", cause);
  }

  Json times = Json::object();
  for (const Bound& bound : all) times.add(bound.name, figure(to_us(bound.cycles)));
  const double warps = warps_for(grid_.shape.threads());
  const double most_warps = 1.0 * card.threads / lanes_per_warp;
  const double dram_bytes = to_us(total_[dram]) * 1000 * speeds.dram_gbs;
  outcome.json.add("predicted_us", figure(outcome.duration.us))
      .add("fixed_us", figure(fixed_us))
      .add("bound", name)
      .add("bounds_us", times)
      .add("registers", grid_.needs.thread_registers)
      .add("local_bytes", grid_.local_bytes)
      .add("spilled_bytes", grid_.spilled_bytes)
      .add("occupancy", figure(occupancy_.blocks * warps / most_warps))
      .add("occupancy_limit", occupancy_.limit)
      .add("operations", std::llround(operations_))
      .add("dram_bytes", std::llround(dram_bytes));
  return outcome;
}

}  // namespace emu::clocking
