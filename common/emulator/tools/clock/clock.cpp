#include "clock.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>

#include "launch_time.hpp"
#include "memory_system.hpp"
#include "scoreboard.hpp"
#include "tools/counts/profile.hpp"

namespace emu::clocking {

class BlockClock {
 public:
  std::array<Scoreboard, most_block_warps> warps;
  Costs costs = {};
  unsigned multiprocessor = 0;
  uint16_t name = 0;
};

namespace {

constexpr size_t most_spans = 2000;
// A library's code is not known, so a call is taken to reach these shares of the card's peaks.
constexpr double library_share_of_arithmetic = 0.75, library_share_of_dram = 0.9;

// One listing's part in the launch.
struct Tally {
  explicit Tally(const Listing& listing) : schedule(listing) {}

  Schedule schedule;
  uint64_t passes = 0, lanes = 0;
};

struct State {
  MemorySystem memory;
  std::optional<LaunchTime> launch;
  unsigned warps = 0;
  std::vector<std::unique_ptr<Tally>> tallies;  // by the listing's serial
  std::vector<Tally*> used;
  std::vector<Costs> accesses;  // by the instruction's serial
  bool keeps_locals_in_registers = false;

  Duration duration;
  Costs copy = {};
  Json spans = Json::list();
  size_t span_count = 0;
  std::map<std::string, std::pair<uint64_t, double>> library_calls;  // how many, and their time
};
State& state = *new State;

template <class Access>
void note_access(BlockClock& block, const WarpAccess& access, Access latency_of) {
  const Instruction& instruction = *access.instruction;
  if (instruction.unit == Unit::none || instruction.unit == Unit::plain) return;
  if (instruction.serial >= state.accesses.size()) state.accesses.resize(instruction.serial + 1);
  Scoreboard& warp = block.warps[access.warp];
  const Bill bill = {block.costs, state.accesses[instruction.serial]};
  const double latency = latency_of(Asker{block.multiprocessor, block.name, warp.now, bill});
  warp.note_access(instruction, latency);
  if (!instruction.writes.empty()) bill.add(waiting, latency);
}

double latest_of(const BlockClock& block) {
  double latest = 0;
  for (unsigned warp = 0; warp < state.warps; ++warp)
    latest = std::max(latest, block.warps[warp].end());
  return latest;
}

// It leaves the tallies empty for the next launch.
std::map<Place, Costs> take_costs_of_lines(Site launch) {
  std::map<Site, Costs> sites;
  for (Tally* tally : std::exchange(state.used, {})) {
    const auto passes = static_cast<double>(std::exchange(tally->passes, 0));
    state.launch->add_operations(static_cast<double>(std::exchange(tally->lanes, 0)) *
                                 tally->schedule.operations);
    for (const Instruction& instruction : tally->schedule.listing.instructions) {
      const Costs fixed = costs_of(instruction);
      const Costs accesses = instruction.serial < state.accesses.size()
                                 ? std::exchange(state.accesses[instruction.serial], {})
                                 : Costs{};
      Costs& site = sites[instruction.site ? instruction.site : launch];
      for (size_t part = 0; part < parts; ++part)
        site[part] += passes * fixed[part] + accesses[part];
    }
  }
  std::map<Place, Costs> lines;
  for (const auto& [site, costs] : sites) {
    Costs& line = lines[place_of(site)];
    for (size_t part = 0; part < parts; ++part) line[part] += costs[part];
  }
  return lines;
}

double peak_gflops(Precision precision) {
  const double fused = 2 * lanes_per_warp, tile = 2 * 16 * 8 * 16;
  const double a_cycle[] = {fused / speeds.double_cycles, fused / speeds.float_cycles,
                            tile / 2 / speeds.tensor_cycles, tile / speeds.tensor_cycles};
  return a_cycle[static_cast<size_t>(precision)] * quarters * card.multiprocessors * cycles_a_ns();
}

bool is_on_card(const Allocation* array) { return array && array->space != Space::pinned; }

}  // namespace

BlockClock* new_block_clock() { return new BlockClock; }

void block_begins(BlockClock& block, uint64_t index) {
  block.multiprocessor = state.launch->block_begins();
  block.name = static_cast<uint16_t>(index);
  block.costs = {};
  for (unsigned warp = 0; warp < state.warps; ++warp) block.warps[warp].start();
}

void access(BlockClock& block, const WarpAccess& access) {
  note_access(block, access, [&](const Asker& asker) {
    if (!access.arrays) return state.memory.access(access, asker);
    double latency = 0;
    for (unsigned rest = access.lanes; rest;) {
      WarpAccess part = access;
      part.array = access.arrays[std::countr_zero(rest)];
      part.lanes = 0;
      for_each_lane(rest, [&](unsigned lane) {
        part.lanes |= unsigned{access.arrays[lane] == part.array} << lane;
      });
      latency = std::max(latency, state.memory.access(part, asker));
      rest &= ~part.lanes;
    }
    return latency;
  });
}

void local_access(BlockClock& block, const WarpAccess& access) {
  if (state.keeps_locals_in_registers) return;
  note_access(block, access,
              [&](const Asker& asker) { return state.memory.local_access(access, asker); });
}

void stretch_ends(BlockClock& block, unsigned warp, unsigned lanes, const Listing& listing) {
  if (listing.serial >= state.tallies.size()) state.tallies.resize(listing.serial + 1);
  std::unique_ptr<Tally>& tally = state.tallies[listing.serial];
  if (!tally) tally = std::make_unique<Tally>(listing);
  if (tally->passes++ == 0) state.used.push_back(tally.get());
  tally->lanes += std::popcount(lanes);
  for (size_t part = 0; part < parts; ++part) block.costs[part] += tally->schedule.costs[part];
  block.warps[warp].run(tally->schedule);
}

void barrier(BlockClock& block) {
  const double open = latest_of(block) + speeds.barrier_latency;
  for (unsigned warp = 0; warp < state.warps; ++warp) block.warps[warp].now = open;
}

void block_ends(BlockClock& block) {
  state.launch->block_ends(block.multiprocessor, block.costs, latest_of(block));
}

double cycles(const BlockClock& block, unsigned warp) { return block.warps[warp].end(); }

void launch_begins(const Grid& grid) {
  state.warps = warps_for(grid.shape.threads());
  state.keeps_locals_in_registers = grid.local_bytes == 0;
  state.memory.launch_begins(grid, state.launch.emplace(grid).resident_blocks());
}

void launch_ends(const Grid& grid) {
  const std::map<Place, Costs> lines = take_costs_of_lines(grid.work.site);
  LaunchTime::Outcome outcome = state.launch->finish(state.memory.atomic_cycles(), lines);
  state.duration = outcome.duration;
  add_to_profile(outcome.json.add("touched_bytes", state.memory.touched_bytes()), outcome.lines);
}

void copying(const CopiedRow& row) {
  const bool to_card = is_on_card(row.to_array), from_card = is_on_card(row.from_array);
  if (row.is_first) state.copy = {};
  if (from_card) state.memory.stream(*row.from_array, row.from, row.size, false, state.copy);
  if (to_card) state.memory.stream(*row.to_array, row.to, row.size, true, state.copy);
  if (to_card && (from_card || !row.from)) {
    const double us = to_us(std::max(state.copy[dram], state.copy[l2]));
    state.duration = {Duration::kernels, speeds.kernel_us + us, us};
    return;
  }
  const bool is_pinned = row.to_array && (row.from_array || !row.from);
  state.copy[link] +=
      static_cast<double>(row.size) / (is_pinned ? speeds.pinned_gbs : speeds.pageable_gbs) / 1000;
  const double us = speeds.copy_us + state.copy[link];
  state.duration = {to_card ? Duration::uploads : Duration::downloads, us, us};
}

void library_ends(const Work& call, const LibraryCost& cost) {
  const auto bytes = static_cast<double>(cost.bytes_read + cost.bytes_written);
  const double ns =
      std::max(cost.operations / peak_gflops(cost.precision) / library_share_of_arithmetic,
               bytes / speeds.dram_gbs / library_share_of_dram);
  state.duration = {Duration::kernels, speeds.kernel_us + ns / 1000, ns / 1000};
  auto& [calls, us] = state.library_calls[call.kernel];
  ++calls;
  us += state.duration.us;
}

void freed(const Allocation& array) { state.memory.forget(array); }

Duration take_duration() { return std::exchange(state.duration, {}); }

void work_timed(const Work& work, Duration::Engine engine, double start_us, double end_us) {
  if (++state.span_count > most_spans) return;
  constexpr const char* kinds[] = {"", "kernel", "upload", "download"};
  const char* copy = engine == Duration::kernels ? "copy or fill" : kinds[engine];
  state.spans.add(Json::object()
                      .add("name", work.kernel ? work.kernel : copy)
                      .add("engine", kinds[engine])
                      .add("stream", work.stream)
                      .add("start_us", Json::decimal(start_us, 3))
                      .add("end_us", Json::decimal(end_us, 3)));
}

void add_prediction(Json& report) {
  Json libraries = Json::list();
  for (const auto& [name, tally] : state.library_calls)
    libraries.add(Json::object()
                      .add("name", name)
                      .add("calls", tally.first)
                      .add("estimated_us", Json::decimal(tally.second, 3)));
  report.add("prediction",
             Json::object()
                 .add("card", speeds.name)
                 .add("multiprocessors", card.multiprocessors)
                 .add("dram_gbs", Json::decimal(speeds.dram_gbs, 0))
                 .add("float_gflops", Json::decimal(peak_gflops(Precision::fp32), 0))
                 .add("tensor_gflops", Json::decimal(peak_gflops(Precision::tensor_halves), 0))
                 .add("libraries", libraries)
                 .add("span_count", state.span_count)
                 .add("spans", state.spans));
}

}  // namespace emu::clocking
