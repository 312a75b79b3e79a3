#include "memory_system.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "core/listing.hpp"

namespace emu::clocking {
namespace {

constexpr size_t least_l1_bytes = 24 << 10;  // that shared memory cannot take
constexpr size_t lines_an_atomic_unit = 4;
constexpr double tags_a_cycle = 4;

double cycles_for(double bytes, double gbs) { return bytes / gbs * cycles_a_ns(); }

void add_read_of_l2(const Bill& bill, double sectors, double share = 1) {
  bill.add(port, share * std::max(speeds.port_request_cycles, sectors * speeds.port_read_cycles));
  bill.add(l2, share * std::max(speeds.l2_request_ns * cycles_a_ns(),
                                cycles_for(sectors * sector_bytes, speeds.l2_read_gbs)));
}

void add_write_to_l2(const Bill& bill, const Footprint::Line& line, double times = 1) {
  const double sectors = std::popcount(line.sectors);
  bill.add(port,
           times * std::max(speeds.port_write_request_cycles, sectors * speeds.port_write_cycles));
  bill.add(l2, times * (line.partial_sectors * speeds.l2_partial_write_ns * cycles_a_ns() +
                        cycles_for((sectors - line.partial_sectors) * sector_bytes,
                                   speeds.l2_write_gbs)));
}

double shared_access(const WarpAccess& access, const Bill& bill) {
  const Instruction& instruction = *access.instruction;
  // Loads are merged only where the compiler knows that they are aligned.
  uint64_t low_bits = 0;
  if (instruction.width && access.runs == Runs::same)
    for (unsigned lane = 0; lane < lanes_per_warp; lane += lanes_per_run)
      low_bits |= access.addresses[lane];
  else if (instruction.width)
    for (uint64_t lane = 0; lane < lanes_per_warp; ++lane)
      low_bits |= access.addresses[lane] & -(uint64_t{access.lanes} >> lane & 1);
  const bool is_wide = instruction.width && (low_bits & (instruction.width - 1)) == 0;
  const Footprint& print = remembered_footprint(access, is_wide ? instruction.width : access.size);
  double passes = print.passes, rounds = 1;
  if (instruction.width && !is_wide) passes *= 1.0 * instruction.width / access.size;
  if (is_update(access.kind) && !instruction.is_combined)
    passes = print.fullest_bank * speeds.shared_atomic_cycles;
  if (is_update(access.kind) && instruction.is_retried) {
    // A round is a read and a swap, which is two passes; of the lanes on a word, one succeeds.
    rounds = 2.0 * print.fullest_word;
    passes = 3 * (passes + print.fullest_word * (print.fullest_word - 1) / 2.0);
  }
  bill.add(shared_banks, passes);
  return rounds * speeds.shared_latency + 2 * (passes - 1);
}

double constant_access(const WarpAccess& access, const Bill& bill) {
  const double cycles =
      speeds.constant_cycles * remembered_footprint(access, access.size).addresses;
  bill.add(constant_cache, cycles);
  return speeds.shared_latency + cycles;
}

}  // namespace

void MemorySystem::launch_begins(const Grid& grid, unsigned resident_blocks) {
  const size_t shared = resident_blocks * grid.needs.shared_bytes;
  const size_t l1_bytes = least_l1_bytes + card.shared_bytes - std::min(shared, card.shared_bytes);
  turns_.launch_begins(warps_for(grid.shape.threads()));
  l2_.launch_begins(
      std::min(grid.shape.blocks(), uint64_t{resident_blocks} * card.multiprocessors));
  l1_.resize(card.multiprocessors);
  const uint64_t in_use = std::min<uint64_t>(grid.shape.blocks(), card.multiprocessors);
  for (size_t i = 0; i < in_use; ++i) l1_[i].launch_begins(l1_bytes, resident_blocks);

  const double local = 1.0 * grid.local_bytes * grid.shape.threads() * resident_blocks;
  // A word is found only if it has a share of the room, and the kernel's other data has left it.
  const auto beyond = [](double bytes, double room) {
    return bytes > room ? 1 - room / bytes * room / bytes : 0;
  };
  local_beyond_l1_ = beyond(local, static_cast<double>(l1_bytes));
  local_beyond_l2_ = beyond(local * static_cast<double>(in_use), speeds.l2_keeps_mb * (1 << 20));
  atomic_units_.assign(std::max<size_t>(1, speeds.atomic_ns / speeds.atomic_scattered_ns), 0);
  atomic_lines_.assign(1024, 0);
}

double MemorySystem::access(const WarpAccess& access, const Asker& asker) {
  if (access.array->space == Space::shared) return shared_access(access, asker.bill);
  if (access.array->space == Space::constant) return constant_access(access, asker.bill);
  return global_access(access, remembered_footprint(access, access.size), asker);
}

double MemorySystem::global_access(const WarpAccess& access, const Footprint& print,
                                   const Asker& asker) {
  const Allocation& array = *access.array;
  const Instruction& instruction = *access.instruction;
  const size_t first = access.addresses[std::countr_zero(access.lanes)] / line_bytes -
                       reinterpret_cast<uintptr_t>(array.data) / line_bytes;
  const double passes = std::max<double>(print.passes, print.line_count / tags_a_cycle);
  if (instruction.unit != Unit::texture) asker.bill.add(l1_banks, passes);
  turns_.asked_by(asker.block, access.warp);
  l2_.follow(turns_);
  double latency = 0;
  for (const Footprint::Line& line : std::span(print.lines.data(), print.line_count)) {
    const LineName name = {array, first + line.distance};
    if (array.space == Space::pinned) {
      asker.bill.add(
          link, cycles_for(std::popcount(line.sectors) * 1.0 * sector_bytes, speeds.pinned_gbs));
      latency = speeds.copy_us * 1000 * cycles_a_ns();
    } else if (is_update(access.kind)) {
      latency = std::max(latency, update(name, line, instruction, asker.bill));
    } else if (is_read(access.kind)) {
      latency = std::max(latency, read(name, line.sectors, !is_plain(access.kind), asker));
    } else {
      add_write_to_l2(asker.bill, line);
      asker.bill.add(dram, cycles_for(l2_.write(name, line.burst_bytes), speeds.dram_gbs));
    }
  }
  return latency + 2 * (passes - 1);
}

double MemorySystem::read(LineName name, unsigned sectors, bool skips_l1, const Asker& asker) {
  L1::Line& held = l1_[asker.multiprocessor].find(name, turns_);
  const unsigned missing = skips_l1 ? sectors : sectors & ~held.sectors;
  // Another warp may have asked for it so lately that it is still on its way.
  if (!missing) return std::clamp(held.arrives - asker.now, speeds.l1_latency, speeds.dram_latency);
  add_read_of_l2(asker.bill, std::popcount(missing));
  const double from_dram = l2_.read(name, missing);
  asker.bill.add(dram, cycles_for(from_dram, speeds.dram_gbs));
  const double latency = from_dram > 0 ? speeds.dram_latency : speeds.l2_latency;
  held.sectors |= missing;
  held.arrives = static_cast<float>(asker.now + latency);
  return latency;
}

// L2 has units that each do one sector's atomics at a time, and lanes on one word take turns.
double MemorySystem::update(LineName name, const Footprint::Line& line,
                            const Instruction& instruction, const Bill& bill) {
  const double rounds = instruction.is_combined ? 1 : line.atomic_rounds;
  const double cycles = rounds * speeds.atomic_ns * cycles_a_ns();
  const size_t unit = name.index / lines_an_atomic_unit + name.array.slot * size_t{7};
  atomic_units_[unit % atomic_units_.size()] += cycles;
  if (instruction.adds_reals)
    atomic_lines_[name.hash() >> 22] +=
        rounds / std::popcount(line.sectors) * speeds.float_atomic_ns * cycles_a_ns();
  bill.add(atomic_units, cycles);
  bill.add(port, std::max(speeds.port_write_request_cycles, rounds * speeds.port_write_cycles));
  const double from_dram = l2_.read(name, line.sectors);
  bill.add(dram, cycles_for(from_dram + l2_.write(name, line.burst_bytes), speeds.dram_gbs));
  return (from_dram > 0 ? speeds.dram_latency : speeds.l2_latency) + cycles;
}

// The same word of all lanes lies side by side in one line.
double MemorySystem::local_access(const WarpAccess& access, const Asker& asker) const {
  uint64_t addresses[lanes_per_warp];
  for (size_t lane = 0; lane < lanes_per_warp; ++lane)
    addresses[lane] = access.addresses[lane] / bank_bytes * line_bytes + lane * bank_bytes;
  const WarpAccess interleaved = {.addresses = addresses, .lanes = access.lanes};
  const Footprint& print = remembered_footprint(interleaved, bank_bytes);
  const double words = std::max(1.0, 1.0 * access.size / bank_bytes);
  asker.bill.add(l1_banks, words * print.line_count);
  const double beyond_l1 = is_read(access.kind) ? local_beyond_l1_ : 1;
  for (const Footprint::Line& line : std::span(print.lines.data(), print.line_count)) {
    if (is_read(access.kind))
      add_read_of_l2(asker.bill, std::popcount(line.sectors), words * beyond_l1);
    else
      add_write_to_l2(asker.bill, line, words);
    const bool is_whole = line.burst_bytes[0] > 0 && line.burst_bytes[1] > 0;
    const double bytes = is_whole ? line_bytes : speeds.dram_scattered_bytes;
    asker.bill.add(dram, cycles_for(words * beyond_l1 * local_beyond_l2_ * bytes, speeds.dram_gbs));
  }
  return speeds.l1_latency + 2 * (words * print.line_count - 1) +
         beyond_l1 * (speeds.l2_latency + local_beyond_l2_ * speeds.dram_latency);
}

void MemorySystem::stream(const Allocation& array, const char* start, size_t size, bool writes,
                          Costs& costs) {
  constexpr uint8_t whole[2] = {burst_bytes, burst_bytes};
  const size_t offset = array.offset_of(start);
  // To L2, a copy is a launch of one warp.
  turns_.launch_begins(1);
  l2_.launch_begins(1);
  l2_.follow(turns_);
  double bytes = 0;
  for (size_t line = offset / line_bytes; line * line_bytes < offset + size; ++line)
    bytes += writes ? l2_.write({array, line}, whole) : l2_.read({array, line}, 15);
  costs[dram] += cycles_for(bytes, speeds.dram_gbs);
  costs[l2] +=
      cycles_for(static_cast<double>(size), writes ? speeds.l2_write_gbs : speeds.l2_read_gbs);
}

double MemorySystem::atomic_cycles() const {
  return std::max(*std::max_element(atomic_units_.begin(), atomic_units_.end()),
                  *std::max_element(atomic_lines_.begin(), atomic_lines_.end()));
}

}  // namespace emu::clocking
