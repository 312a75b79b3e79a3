// What one warp's request costs a GPU.
#pragma once

#include "core/card.hpp"
#include "core/events.hpp"
#include "profile.hpp"
#include "remembered.hpp"

namespace emu {

// One lane's access: its address above its size, so that sorting these sorts by address.
struct Touch {
  uint64_t bits;
  Touch() = default;
  Touch(uintptr_t address, size_t size) : bits(address << 8 | size) {}
  uintptr_t address() const { return bits >> 8; }
  size_t size() const { return bits & 0xff; }
  bool operator<(Touch other) const { return bits < other.bits; }
};

struct Request {
  std::array<Touch, lanes_per_warp> touches;
  unsigned lanes;  // that are active
};

Counts cost_of_request(Group group, const Request& request);

class RememberedCosts {
 public:
  const Counts& of(Group group, bool is_global, const WarpAccess& access, unsigned lanes);

 private:
  Remembered<Counts> known_;
};

// The same for any two requests that differ only by a multiple of `period` in all their addresses.
uint64_t shape_of_request(const WarpAccess& access, unsigned lanes, size_t size, size_t period);

// The sectors, passes or turns that the hardware needs for a request, and the fewest that would do
// if the same number of bytes lay in the best places.
struct Price {
  uint64_t cost, least_cost;
};
Price price_of_request(Group group, const Request& request);

}  // namespace emu
