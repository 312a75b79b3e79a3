#include "card.hpp"

#include "numbers.hpp"

namespace emu {

// Registers go to a warp in units, from one quarter of the multiprocessor.
Occupancy occupancy_of(const BlockNeeds& block) {
  constexpr size_t quarters = 4, register_unit = 256, shared_unit = 128;
  if (block.threads > most_block_threads) return {0, "threads"};
  const size_t warps = warps_for(block.threads);
  Occupancy least = {card.blocks, "blocks"};
  const auto limit_to = [&](size_t blocks, const char* limit) {
    if (blocks < least.blocks) least = {static_cast<unsigned>(blocks), limit};
  };
  limit_to(card.threads / lanes_per_warp / warps, "threads");
  if (const size_t each = round_up(block.thread_registers * lanes_per_warp, register_unit))
    limit_to(card.registers / quarters / each * quarters / warps, "registers");
  if (const size_t each = round_up(block.shared_bytes + card.reserved_shared_bytes, shared_unit))
    limit_to(card.shared_bytes / each, "shared memory");
  return least;
}

}  // namespace emu
