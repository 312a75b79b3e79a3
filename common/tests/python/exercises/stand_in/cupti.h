// Stands in for CUPTI on the emulator. Each flush tells of kernels of 1 and 2 microseconds, and of
// a copy between them. With CUPTI_REFUSES defined, it cannot be switched on.
#pragma once

#include <cstdint>
#include <cstring>

#define CUPTIAPI
// NOLINTBEGIN(readability-identifier-naming): they are NVIDIA's names.
using CUcontext = struct CUctx_st*;
enum { CUPTI_SUCCESS, CUPTI_ERROR };
enum { CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_KERNEL };
struct CUpti_Activity {
  int kind;
  std::uint64_t start, end;
};
using CUpti_ActivityKernel9 = CUpti_Activity;

inline void (*cupti_borrow)(std::uint8_t**, std::size_t*, std::size_t*);
inline void (*cupti_return)(CUcontext, std::uint32_t, std::uint8_t*, std::size_t, std::size_t);

inline int cuptiActivityRegisterCallbacks(decltype(cupti_borrow) from, decltype(cupti_return) to) {
  cupti_borrow = from;
  cupti_return = to;
  return CUPTI_SUCCESS;
}

inline int cuptiActivityEnable(int) {
#ifdef CUPTI_REFUSES
  return CUPTI_ERROR;
#else
  return CUPTI_SUCCESS;
#endif
}

inline int cuptiActivityFlushAll(int) {
  const CUpti_Activity records[] = {{CUPTI_ACTIVITY_KIND_KERNEL, 0, 1000},
                                    {CUPTI_ACTIVITY_KIND_MEMCPY, 1000, 5000},
                                    {CUPTI_ACTIVITY_KIND_KERNEL, 7000, 9000}};
  std::uint8_t* buffer = nullptr;
  std::size_t bytes = 0, most = 0;
  cupti_borrow(&buffer, &bytes, &most);
  std::memcpy(buffer, records, sizeof records);
  cupti_return(nullptr, 0, buffer, bytes, sizeof records);
  return CUPTI_SUCCESS;
}

inline int cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t filled,
                                      CUpti_Activity** record) {
  *record = *record ? *record + 1 : reinterpret_cast<CUpti_Activity*>(buffer);
  return reinterpret_cast<std::uint8_t*>(*record) < buffer + filled ? CUPTI_SUCCESS : CUPTI_ERROR;
}
// NOLINTEND(readability-identifier-naming)
