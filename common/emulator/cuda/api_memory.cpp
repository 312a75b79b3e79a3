// The API's allocations.

#include "api_memory.hpp"

#include <cstring>
#include <utility>

#include "capture.hpp"
#include "core/events.hpp"
#include "core/settings.hpp"
#include "core/speeds.hpp"
#include "emu/api.h"
#include "engine.hpp"
#include "errors.hpp"
#include "host_access.hpp"
#include "memory.hpp"
#include "queue.hpp"

namespace emu {
namespace {

struct Label {
  const char* name = nullptr;
  Element element;
};
constinit thread_local Label next_label;

void spend_on_pinning(size_t bytes) {
  if (settings.predicting) host_time::spend(static_cast<double>(bytes) / speeds.pinning_gbs / 1000);
}

// The driver maps memory in pieces of 2 MB, and arrays of up to half that share a piece.
void spend_on_mapping(size_t bytes, bool frees) {
  constexpr size_t piece = 2 << 20;
  static size_t shared_bytes = 0;
  if (!settings.predicting) return;
  const size_t before = round_up(shared_bytes, piece);
  if (bytes <= piece / 2) shared_bytes += frees ? -std::min(bytes, shared_bytes) : bytes;
  if (bytes > piece / 2 || round_up(shared_bytes, piece) != before)
    host_time::spend(speeds.mapping_us);
}

cudaError_t allocate_at_once(void** pointer, Space space, size_t bytes) {
  return api_call([&] {
    if (const cudaError_t error = check_unsafe_call()) return error;
    const cudaError_t result = allocate_for_program(pointer, space, bytes);
    if (space == Space::pinned && result == cudaSuccess) spend_on_pinning(bytes);
    if (space == Space::global && result == cudaSuccess) spend_on_mapping(bytes, false);
    return result;
  });
}

cudaError_t free_for_program(void* pointer, bool pinned) {
  return api_call([&] {
    if (const cudaError_t error = check_unsafe_call()) return error;
    if (!pointer) return cudaSuccess;
    wait_for_device();
    if (device_fault()) return device_fault();
    Allocation* allocation = to_be_freed(pointer, pinned);
    if (!allocation) return fail(cudaErrorInvalidValue);
    if (allocation->space == Space::global) spend_on_mapping(allocation->size, true);
    release(*allocation, this_site());
    return cudaSuccess;
  });
}

Allocation* variable_at(const void* symbol) {
  Allocation* variable = allocation_at(engine::device_address(symbol));
  return variable && variable->origin == Allocation::Origin::variable ? variable : nullptr;
}

cudaError_t check_managed(const void* pointer, size_t bytes) {
  return api_call([&] {
    const Allocation* array = allocation_at(pointer);
    return array && array->space == Space::managed && !array->freed && array->holds(pointer, bytes)
               ? cudaSuccess
               : fail(cudaErrorInvalidValue);
  });
}

}  // namespace

cudaError_t allocate_for_program(void** pointer, Space space, size_t bytes) {
  const Label label = std::exchange(next_label, {});
  return api_call([&] {
    if (!pointer) return fail(cudaErrorInvalidValue);
    library_touches(pointer, sizeof *pointer, Access::write);
    *pointer = nullptr;
    if (bytes == 0) return cudaSuccess;
    Allocation* allocation = allocate(space, Allocation::Origin::call, bytes, this_site());
    if (!allocation) {
      explain_small_device(space, bytes);
      return fail(cudaErrorMemoryAllocation, describe_shortage(space, bytes));
    }
    allocation->name = label.name;
    allocation->element = label.element;
    engine::label(*allocation);
    if (settings.checking && space == Space::managed)
      std::memset(allocation->data, unwritten_byte, bytes);
    *pointer = allocation->data;
    return cudaSuccess;
  });
}

Allocation* to_be_freed(void* pointer, bool pinned) {
  Allocation* allocation = allocation_at(pointer);
  if (allocation && !allocation->freed && allocation->data == pointer &&
      allocation->origin == Allocation::Origin::call &&
      (allocation->space == Space::pinned) == pinned)
    return allocation;
  report_invalid_free(pinned ? "cudaFreeHost" : "cudaFree", pointer);
  return nullptr;
}

cudaMemLocation location_for_old_call(const char* function, int device) {
  report(Finding("deprecated",
                 format("CUDA 13's %s no longer takes a device's number; pass a cudaMemLocation, "
                        "such as {cudaMemLocationTypeDevice, 0}",
                        function),
                 "It works here, but nvcc 13 will refuse it.", Severity::warning)
             .at(this_site()));
  if (device == cudaCpuDeviceId) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device};
}

void name_next_allocation(const char* name, Element element) { next_label = {name, element}; }

}  // namespace emu

using namespace emu;

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate_at_once(pointer, Space::global, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  constexpr size_t alignment = 512;
  if (!pitch) return fail(cudaErrorInvalidValue);
  *pitch = (width + alignment - 1) / alignment * alignment;
  size_t bytes = 0;
  const cudaError_t error =
      cudaMalloc(pointer, __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes);
  if (!error) note_pitch(*pointer, *pitch, width);
  return error;
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
    return fail(cudaErrorInvalidValue);
  return allocate_at_once(pointer, Space::managed, bytes);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate_at_once(pointer, Space::pinned, bytes);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  if (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
    return fail(cudaErrorInvalidValue);
  return cudaMallocHost(pointer, bytes);
}

cudaError_t cudaFree(void* pointer) { return free_for_program(pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return free_for_program(pointer, true); }

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned) {
  return api_call([&] {
    if (!pointer || bytes == 0) return fail(cudaErrorInvalidValue);
    if (const Allocation* known = allocation_at(pointer))
      return fail(known->origin == Allocation::Origin::registered
                      ? cudaErrorHostMemoryAlreadyRegistered
                      : cudaErrorInvalidValue);
    register_host_memory(pointer, bytes, this_site());
    spend_on_pinning(bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api_call([&] {
    Allocation* allocation = allocation_at(pointer);
    if (!allocation) return fail(cudaErrorHostMemoryNotRegistered);
    if (allocation->origin != Allocation::Origin::registered) return fail(cudaErrorInvalidValue);
    wait_for_device();
    release(*allocation, this_site());
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned) {
  const Allocation* allocation = allocation_at(host);
  if (!device || !allocation || allocation->space != Space::pinned)
    return fail(cudaErrorInvalidValue);
  *device = host;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api_call([&] {
    if (free) *free = free_device_bytes();
    if (total) *total = settings.device_bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  if (!attributes) return fail(cudaErrorInvalidValue);
  const Allocation* allocation = allocation_at(pointer);
  void* address = const_cast<void*>(pointer);
  const bool known = allocation && !allocation->freed;
  // Field by field, as CUDA 12's structure is shorter.
  attributes->type = !known                                ? cudaMemoryTypeUnregistered
                     : allocation->space == Space::pinned  ? cudaMemoryTypeHost
                     : allocation->space == Space::managed ? cudaMemoryTypeManaged
                                                           : cudaMemoryTypeDevice;
  attributes->device = known ? 0 : cudaInvalidDeviceId;
  attributes->devicePointer = known ? address : nullptr;
  attributes->hostPointer = !known || allocation->host_may_touch() ? address : nullptr;
  return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  Allocation* variable = variable_at(symbol);
  if (!variable) return fail(cudaErrorInvalidSymbol);
  variable->address_was_asked_for = true;
  return answer(pointer, variable->data);
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  const Allocation* variable = variable_at(symbol);
  return variable ? answer(bytes, variable->size) : fail(cudaErrorInvalidSymbol);
}

// These say where managed memory should be, which changes no result. They look only at the range,
// since CUDA 12 passes other arguments after it, under the same names.
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation, unsigned,
                                 cudaStream_t) {
  return check_managed(pointer, bytes);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise, cudaMemLocation) {
  return check_managed(pointer, bytes);
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void* pointer, size_t bytes, unsigned) {
  return check_managed(pointer, bytes);
}
