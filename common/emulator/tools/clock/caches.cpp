#include "caches.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace emu::clocking {
namespace {

constexpr unsigned l1_table_bits = 12;
constexpr size_t lines_a_page = 8;
constexpr double lines_a_mb = double{1 << 20} / line_bytes;

size_t l1_slot(LineName name) { return name.hash() >> (32 - l1_table_bits); }

}  // namespace

void L1::launch_begins(size_t bytes, unsigned resident_blocks) {
  lines_.resize(size_t{1} << l1_table_bits);
  capacity_ = bytes / line_bytes;
  fills_.count += 2 * lines_.size();
  fills_.resident_blocks = resident_blocks;
}

L1::Line& L1::find(LineName name, Turns& turns) {
  const uint32_t hash = name.hash();
  Line& line = lines_[l1_slot(name)];
  // The tables outgrow the host's caches, and later warps most likely want the lines that follow.
  for (const size_t ahead : {1, 3})
    __builtin_prefetch(&lines_[l1_slot({name.array, name.index + ahead})]);
  const uint16_t block = turns.block;
  fills_.follow(turns);
  if (line.name != hash || line.block != block) turns.note_line_new_to_block();
  if (line.name != hash || fills_.since(line.used_at, line.block == block) > capacity_) {
    line = {.name = hash};
    ++fills_.count;
  }
  if (line.block != block) line.arrives = 0;
  line.block = block;
  line.used_at = fills_.count;
  return line;
}

void L2::launch_begins(uint64_t resident_blocks) {
  ++launch_;
  touched_bytes_ = 0;
  fills_.resident_blocks = static_cast<double>(resident_blocks);
}

L2::Line& L2::find(LineName name) {
  if (name.array.slot >= arrays_.size()) arrays_.resize(name.array.slot + 1);
  std::vector<Line>& lines = arrays_[name.array.slot];
  if (lines.empty()) lines.resize(name.array.size / line_bytes + 2);
  Line& line = lines[name.index];
  // Some lines go sooner than others.
  const double share = name.hash() / 0x1p32;
  const double room = lines_a_mb * (speeds.l2_keeps_mb * (1 - share) + speeds.l2_loses_mb * share);
  const double age = fills_.since(line.used_at, fills_.is_in_this_block(line.used_at));
  if (age > room) line = {};
  // A line that is used again after long pushes the others back as a new one does.
  if (age > room / 4) line.used_at = ++fills_.count;
  return line;
}

void L2::touch(Line& line, unsigned bits) {
  if (std::exchange(line.launch, launch_) != launch_) line.touched = 0;
  touched_bytes_ += std::popcount(bits & ~line.touched) * burst_bytes;
  line.touched |= bits;
}

// DRAM opens a page for a lone burst, unless a neighbour has just had it opened.
double L2::bytes_for(LineName name, unsigned bursts) {
  if (!bursts) return 0;
  const uint32_t page = LineName{name.array, name.index / lines_a_page}.hash();
  const bool was_open = std::exchange(open_pages_[page >> 24], page) == page;
  const double bytes = std::popcount(bursts) * double{burst_bytes};
  return was_open ? bytes : std::max(bytes, speeds.dram_scattered_bytes);
}

double L2::read(LineName name, unsigned sectors) {
  Line& line = find(name);
  const unsigned bursts = (sectors & 3 ? 1 : 0) | (sectors & 12 ? 2 : 0);
  const unsigned missing = bursts & ~line.valid;
  touch(line, bursts);
  line.valid |= missing;
  return bytes_for(name, missing);
}

// Writing back is paid for when a burst becomes dirty. One that is only partly written is read too.
double L2::write(LineName name, const uint8_t* bytes) {
  Line& line = find(name);
  unsigned dirtied = 0;
  double fills = 0, refund = 0;
  for (unsigned burst = 0; burst < 2; ++burst) {
    if (!bytes[burst]) continue;
    const unsigned bit = 1U << burst;
    touch(line, bit << 2);
    dirtied |= bit & ~line.dirty;
    uint8_t& written = line.written[burst];
    if (!(line.valid & bit) && bytes[burst] < burst_bytes) {
      written = bytes[burst];
      ++fills;
    } else if (written && written + bytes[burst] >= burst_bytes) {
      written = 0;
      refund += burst_bytes;
    } else if (written) {
      written += bytes[burst];
    }
    line.valid |= bit;
  }
  line.dirty |= dirtied;
  const double back = bytes_for(name, dirtied);
  return back + (fills > 0 ? back * fills / std::popcount(dirtied) : 0) - refund;
}

void L2::forget(const Allocation& array) {
  if (array.slot < arrays_.size()) arrays_[array.slot] = {};
}

}  // namespace emu::clocking
