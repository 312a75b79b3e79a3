#include "request.hpp"

#include <algorithm>

namespace emu {
namespace {

// Calls visit(first, end) for the units of memory that sorted touches cover, each unit once.
template <size_t unit, class Visit>
void for_distinct_units(const Touch* touches, unsigned lanes, Visit visit) {
  uintptr_t covered = 0;
  for (unsigned i = 0; i < lanes; ++i) {
    const uintptr_t first = std::max(covered, touches[i].address() / unit);
    covered = std::max(covered, (touches[i].address() + touches[i].size() - 1) / unit + 1);
    visit(first, covered);
  }
}

template <size_t unit>
uint64_t distinct_units(const Touch* touches, unsigned lanes) {
  uint64_t count = 0;
  for_distinct_units<unit>(touches, lanes,
                           [&](uintptr_t first, uintptr_t end) { count += end - first; });
  return count;
}

// A bank gives one word a pass. Passes that the amount of data needs anyway are no conflict.
Price bank_passes(const Touch* touches, unsigned lanes) {
  unsigned depth[banks] = {}, words = 0;
  for_distinct_units<bank_bytes>(touches, lanes, [&](uintptr_t first, uintptr_t end) {
    for (uintptr_t word = first; word < end; ++word, ++words) ++depth[word % banks];
  });
  return {*std::max_element(depth, depth + banks), (words + banks - 1) / banks};
}

uint64_t distinct_addresses(const Touch* touches, unsigned lanes) {
  uint64_t count = 1;
  for (unsigned i = 1; i < lanes; ++i) count += touches[i].address() != touches[i - 1].address();
  return count;
}

// Gives how many there are.
unsigned sort_active(const Request& request, Touch* touches) {
  unsigned lanes = 0;
  for_each_lane(request.lanes, [&](unsigned lane) { touches[lanes++] = request.touches[lane]; });
  if (!std::is_sorted(touches, touches + lanes)) std::sort(touches, touches + lanes);
  return lanes;
}

constexpr auto weights_of_lanes = [] {
  std::array<uint32_t, lanes_per_warp> weights = {};
  uint64_t state = 1;
  for (uint32_t& weight : weights) weight = (state = state * 6364136223846793005 + 1) >> 32 | 1;
  return weights;
}();

constexpr uint64_t mixer = 0x9e3779b97f4a7c15;

uint64_t shape_of_runs(const WarpAccess& access, size_t size, size_t period) {
  const uint64_t start = access.addresses[0] & -period;
  uint64_t weight = mixer;
  uint64_t sum = (size << 10 | access.size << 2 | static_cast<uint64_t>(access.runs)) * weight;
  for (unsigned lane = 0; lane < lanes_per_warp; lane += lanes_per_run)
    sum += (access.addresses[lane] - start) * (weight *= mixer);
  return sum;
}

uint64_t shape_of_lanes(const uint64_t* addresses, unsigned lanes, size_t size, size_t period) {
  const uint64_t start = addresses[__builtin_ctz(lanes)] & -period;
  uint64_t sum = 0;
  for (uint64_t lane = 0; lane < lanes_per_warp; ++lane) {
    const uint64_t offset = (addresses[lane] - start) & -(uint64_t{lanes} >> lane & 1);
    sum +=
        uint64_t{static_cast<uint32_t>(offset)} * weights_of_lanes[lane] + (offset >> 32 << lane);
  }
  return (sum * mixer + (uint64_t{lanes} << 8 | size)) * 0xbf58476d1ce4e5b9;
}

}  // namespace

uint64_t shape_of_request(const WarpAccess& access, unsigned lanes, size_t size, size_t period) {
  return access.runs == Runs::none ? shape_of_lanes(access.addresses, lanes, size, period)
                                   : shape_of_runs(access, size, period);
}

const Counts& RememberedCosts::of(Group group, bool is_global, const WarpAccess& access,
                                  unsigned lanes) {
  const uint64_t* addresses = access.addresses;
  const size_t size = access.size, period = group <= global_store ? sector_bytes : bank_bytes;
  const uint64_t shape = shape_of_request(access, lanes, size, period);
  return known_.of((shape + 2 * uint64_t{group} + is_global) * mixer, [&] {
    Request request = {{}, lanes};
    for_each_lane(lanes, [&](unsigned lane) { request.touches[lane] = {addresses[lane], size}; });
    Counts cost = cost_of_request(group, request);
    cost.global_lanes = is_global ? cost.lanes : 0;
    return cost;
  });
}

[[gnu::noinline]] Counts cost_of_request(Group group, const Request& request) {
  Touch touches[lanes_per_warp];
  const unsigned lanes = sort_active(request, touches);
  Counts cost = {.requests = 1, .lanes = lanes};
  if (group <= shared_store) cost.bytes = distinct_units<1>(touches, lanes);
  if (group <= global_store) {
    cost.sectors = distinct_units<sector_bytes>(touches, lanes);
    cost.ideal_sectors = (cost.bytes + sector_bytes - 1) / sector_bytes;
  }
  if (group == shared_load || group == shared_store) {
    const auto [passes, fewest] = bank_passes(touches, lanes);
    cost.excess = passes - fewest;
  }
  if (group == constant_load) cost.excess = distinct_addresses(touches, lanes) - 1;
  if (group == atomic) cost.excess = lanes - distinct_addresses(touches, lanes);
  return cost;
}

Price price_of_request(Group group, const Request& request) {
  Touch touches[lanes_per_warp];
  const unsigned lanes = sort_active(request, touches);
  const Counts counts = cost_of_request(group, request);
  if (group <= global_store) return {counts.sectors, counts.ideal_sectors};
  if (group <= shared_store) return bank_passes(touches, lanes);
  if (group == constant_load) return {counts.excess + 1, 1};
  uint64_t longest = 1;
  for (uint64_t i = 1, run = 1; i < lanes; ++i) {
    run = touches[i].address() == touches[i - 1].address() ? run + 1 : 1;
    longest = std::max(longest, run);
  }
  return {longest, 1};
}

}  // namespace emu
