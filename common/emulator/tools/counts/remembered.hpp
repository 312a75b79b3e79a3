// A kernel makes the same few shapes of request again and again, so each is worked out once.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace emu {

template <class Value>
class Remembered {
 public:
  // `key` is a hash. The reference lasts until the next call.
  template <class WorkOut>
  const Value& of(uint64_t key, WorkOut work_out) {
    // With one place, two common keys that fell on it would push each other out for ever.
    auto& [newer, older] = known_[key >> 54];
    if (newer.first == key) [[likely]]
      return newer.second;
    if (older.first == key) return older.second;
    older = newer;
    newer = {key, work_out()};
    return newer.second;
  }

 private:
  std::array<std::array<std::pair<uint64_t, Value>, 2>, 1024> known_ = {};
};

}  // namespace emu
