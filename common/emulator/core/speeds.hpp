// How fast a card is. cards/measure.cu measures each figure, and a card's file gives them all.
#pragma once

#include <string>
#include <string_view>

namespace emu {

// A latency is in cycles, from an instruction to one that needs its result.
#define EMU_SPEEDS(X)                                                                        \
  X(start_ms)        /* the first call of CUDA */                                            \
  X(launch_call_us)  /* the host's time for a launch */                                      \
  X(launch_delay_us) /* from then until the card has it */                                   \
  X(kernel_us)       /* the card's time for a kernel that does nothing */                    \
  X(graph_kernel_us) /* the same within a graph */                                           \
  X(wait_us)         /* until the host learns that work has ended */                         \
  X(dispatch_ns)     /* between the starts of two blocks, on the whole card */               \
  X(turnover_cycles) /* from the end of a block to the start of the next in its place */     \
  X(plain_latency)                                                                           \
  X(double_latency)                                                                          \
  X(special_latency)                                                                         \
  X(shuffle_latency)                                                                         \
  X(tensor_latency)                                                                          \
  X(compare_latency) /* to a branch */                                                       \
  X(branch_latency)                                                                          \
  X(barrier_latency)                                                                         \
  X(shared_latency)                                                                          \
  X(l1_latency)                                                                              \
  X(l2_latency)                                                                              \
  X(dram_latency)                                                                            \
  X(float_cycles) /* a warp's instruction keeps its unit busy, in one quarter of four */     \
  X(integer_cycles)                                                                          \
  X(double_cycles)                                                                           \
  X(special_cycles)                                                                          \
  X(tensor_cycles)                                                                           \
  X(constant_cycles)           /* of a multiprocessor, for each address of a request */      \
  X(shared_atomic_cycles)      /* for each lane that uses the busiest bank */                \
  X(port_request_cycles)       /* of a multiprocessor's port to L2, to read within a line */ \
  X(port_read_cycles)          /* and for each sector */                                     \
  X(port_write_request_cycles) /* the same two for writing */                                \
  X(port_write_cycles)                                                                       \
  X(l2_request_ns) /* of the whole L2, to read within a line */                              \
  X(l2_read_gbs)                                                                             \
  X(l2_write_gbs)                                                                            \
  X(l2_partial_write_ns) /* to write less than a whole sector */                             \
  X(l2_keeps_mb)         /* so much that is used again and again stays in L2 */              \
  X(l2_loses_mb)         /* and of so much, nothing does */                                  \
  X(dram_gbs)                                                                                \
  X(dram_scattered_bytes) /* would move in the time of one word from anywhere */             \
  X(atomic_ns)            /* between two on one address */                                   \
  X(float_atomic_ns)                                                                         \
  X(atomic_scattered_ns) /* between two anywhere */                                          \
  X(copy_us)             /* a copy of next to nothing */                                     \
  X(pinning_gbs)         /* to allocate pinned memory */                                     \
  X(pinned_gbs)                                                                              \
  X(pageable_gbs)                                                                            \
  X(both_ways_gbs) /* each way, while the other is in use too */

struct Speeds {
#define EMU_FIELD(name) double name = 0;
  EMU_SPEEDS(EMU_FIELD)
#undef EMU_FIELD
  // To get a piece of the card's memory, or to give it back. A file may lack it.
  double mapping_us = 0;
  char name[64] = {};
};
inline constinit Speeds speeds;

// Sets `card` and `speeds` from a card's file: lines of `key = value`, and comments after #. It
// gives what is wrong with the text, or nothing.
std::string read_card(std::string_view text);

// Takes "h100", "h200" or the path of a card's file, or else gives up.
void choose_card(const char* name);

}  // namespace emu
