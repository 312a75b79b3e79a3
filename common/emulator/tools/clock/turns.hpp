// Blocks and warps take turns here, but on a card they run side by side. So while one warp brings a
// line into a cache, each of the others brings one too, unless they want the same lines.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace emu::clocking {

// Whose turn it is. A turn lasts until another warp comes.
class Turns {
 public:
  void launch_begins(unsigned block_warps) {
    warps_apart = warps_ = block_warps;
    block_lines_ = turn_lines_ = most_turn_lines_ = 0;
    ++blocks, ++turns;
  }

  void asked_by(uint16_t asking_block, unsigned warp) {
    if (asking_block == block && warp == warp_) return;
    ++turns;
    warp_ = warp;
    most_turn_lines_ = std::max(most_turn_lines_, std::exchange(turn_lines_, 0));
    if (asking_block == block) return;
    ++blocks;
    block = asking_block;
    if (block_lines_ > 0) warps_apart = std::min(warps_, block_lines_ / most_turn_lines_);
    block_lines_ = most_turn_lines_ = 0;
  }

  void note_line_new_to_block() { ++block_lines_, ++turn_lines_; }

  uint32_t blocks = 0, turns = 0;  // so far
  uint16_t block = 0;
  // How many times one warp's lines a block wants, as the last block showed.
  double warps_apart = 1;

 private:
  unsigned warp_ = 0;
  double warps_ = 1, block_lines_ = 0, turn_lines_ = 0, most_turn_lines_ = 0;
};

// Counts the lines that come into one cache.
class Fills {
 public:
  void follow(const Turns& turns) {
    if (turn_ == turns.turns) return;
    turn_ = turns.turns;
    turn_began_ = count;
    warps_ = resident_blocks * turns.warps_apart;
    if (std::exchange(block_, turns.blocks) != turns.blocks) block_began_ = count;
  }

  [[nodiscard]] bool is_in_this_block(uint32_t then) const {
    return count - then < count - block_began_;
  }

  // How many the card would have brought in since the count was `then`.
  [[nodiscard]] double since(uint32_t then, bool is_this_block) const {
    const uint32_t here = count - then;
    return here * (here < count - turn_began_ ? warps_ : is_this_block ? resident_blocks : 1);
  }

  uint32_t count = 1U << 30;
  double resident_blocks = 1;  // that share the cache

 private:
  uint32_t block_ = 0, turn_ = 0, block_began_ = 0, turn_began_ = 0;
  double warps_ = 1;
};

}  // namespace emu::clocking
