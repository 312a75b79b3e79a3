#include "footprint.hpp"

#include <algorithm>
#include <bit>

#include "core/numbers.hpp"
#include "tools/counts/request.hpp"

namespace emu::clocking {
namespace {

// Whether each lane names what the lane `gap` away does.
bool lanes_pair_up(const uint64_t* addresses, unsigned lanes, unsigned gap) {
  bool alike = true;
  for_each_lane(lanes, [&](unsigned lane) {
    alike &= !(lanes >> (lane ^ gap) & 1) || addresses[lane] == addresses[lane ^ gap];
  });
  return alike;
}

// Wide accesses are served half or a quarter of a warp at a time, or twice that if lanes pair up.
unsigned passes_through_banks(const uint64_t* addresses, unsigned lanes, size_t size) {
  const size_t unit = std::max(size, bank_bytes);
  unsigned group = lanes_per_warp * bank_bytes / unit, passes = 0;
  if (unit > bank_bytes &&
      (lanes_pair_up(addresses, lanes, 1) || lanes_pair_up(addresses, lanes, 2)))
    group *= 2;
  for (unsigned first = 0; first < lanes_per_warp; first += group) {
    uint64_t rows[banks][lanes_per_warp];
    uint8_t depth[banks] = {};
    for_each_lane(lanes & (~0U >> (lanes_per_warp - group) << first), [&](unsigned lane) {
      const uint64_t row = addresses[lane] / line_bytes;
      const size_t bank = (addresses[lane] & (line_bytes - unit)) / bank_bytes;
      if (std::find(rows[bank], rows[bank] + depth[bank], row) == rows[bank] + depth[bank])
        rows[bank][depth[bank]++] = row;
    });
    passes += *std::max_element(depth, depth + banks);
  }
  return passes;
}

}  // namespace

Footprint footprint_of(const uint64_t* addresses, unsigned lanes, size_t size) {
  Footprint print;
  print.passes = passes_through_banks(addresses, lanes, size);
  uint64_t sorted[lanes_per_warp];
  uint8_t in_bank[banks] = {};
  unsigned count = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    sorted[count++] = addresses[lane];
    print.fullest_bank =
        std::max(print.fullest_bank, ++in_bank[addresses[lane] / bank_bytes % banks]);
  });
  std::sort(sorted, sorted + count);

  const uint64_t first_line = addresses[std::countr_zero(lanes)] / line_bytes;
  for (unsigned i = 0; i < count;) {
    const uint64_t sector = sorted[i] / sector_bytes;
    const auto distance = static_cast<int32_t>(sorted[i] / line_bytes - first_line);
    if (print.line_count == 0 || print.lines[print.line_count - 1].distance != distance)
      print.lines[print.line_count++].distance = distance;
    uint8_t bytes = 0, rounds = 0;
    for (uint8_t alike = 0; i < count && sorted[i] / sector_bytes == sector; ++i) {
      alike = alike > 0 && sorted[i] == sorted[i - 1] ? alike + 1 : 1;
      rounds = std::max(rounds, alike);
      print.addresses += alike == 1;
      bytes += alike == 1 ? size : 0;
    }
    Footprint::Line& line = print.lines[print.line_count - 1];
    line.sectors |= 1 << sector % 4;
    line.partial_sectors += bytes < sector_bytes;
    line.burst_bytes[sector % 4 / 2] += bytes;
    line.atomic_rounds += rounds;
    print.fullest_word = std::max(print.fullest_word, rounds);
  }
  return print;
}

const Footprint& remembered_footprint(const WarpAccess& access, size_t size) {
  static auto& known = *new Remembered<Footprint>;
  return known.of(shape_of_request(access, access.lanes, size, line_bytes),
                  [&] { return footprint_of(access.addresses, access.lanes, size); });
}

}  // namespace emu::clocking
