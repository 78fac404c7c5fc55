// Events and fences, as the host sees them.
#include "event.h"

#include "entry.h"

struct _ze_event_pool_handle_t {
  uint32_t count;
  bool has_timestamps;
};

namespace cpu {
namespace {

// The second is from Level Zero 1.6, so older headers lack it.
constexpr ze_event_pool_flags_t kTimestampFlags = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_BIT(3);

void create_pool(ze_context_handle_t, const ze_event_pool_desc_t* desc, uint32_t device_count,
                 ze_device_handle_t* devices, ze_event_pool_handle_t* out) {
  require(pointee(desc).flags <= 0xf, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require(desc->count && (devices || !device_count), ZE_RESULT_ERROR_INVALID_SIZE);
  give(out, {desc->count, (desc->flags & kTimestampFlags) != 0});
}

void create_event(ze_event_pool_handle_t pool, const ze_event_desc_t* desc,
                  ze_event_handle_t* out) {
  require(pointee(desc).signal <= 0x7 && desc->wait <= 0x7, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require(desc->index < pool->count, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  give(out, {std::make_shared<Signal>(), pool->has_timestamps});
}

void create_fence(ze_command_queue_handle_t queue, const ze_fence_desc_t* desc,
                  ze_fence_handle_t* out) {
  require(pointee(desc).flags <= ZE_FENCE_FLAG_SIGNALED, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  give(out, {std::make_shared<Signal>(), queue});
  (*out)->signal->set(desc->flags & ZE_FENCE_FLAG_SIGNALED);
}

template <typename Handle>
void destroy_unless_in_use(Handle handle) {
  require(!handle->signal->in_use(), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  delete handle;
}

template <typename Handle, bool signalled>
void set(Handle handle) {
  handle->signal->set(signalled);
}

template <typename Handle>
ze_result_t synchronize(Handle handle, uint64_t timeout) {
  return handle->signal->wait(timeout);
}

template <typename Handle>
ze_result_t query(Handle handle) {
  return synchronize(handle, 0);
}

ze_result_t query_timestamp(ze_event_handle_t event, ze_kernel_timestamp_result_t* out) {
  auto& result = pointee(out);
  require(event->has_timestamps, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  ze_result_t status = query(event);
  if (status == ZE_RESULT_SUCCESS) result.global = result.context = event->signal->times();
  return status;
}

}  // namespace

TABLE(EventPool, ze_event_pool_dditable_t) {
  table.pfnCreate = entry<create_pool>;
  table.pfnDestroy = entry<destroy<ze_event_pool_handle_t>>;
}

TABLE(Event, ze_event_dditable_t) {
  table.pfnCreate = entry<create_event>;
  table.pfnDestroy = entry<destroy_unless_in_use<ze_event_handle_t>>;
  table.pfnHostSignal = entry<set<ze_event_handle_t, true>>;
  table.pfnHostReset = entry<set<ze_event_handle_t, false>>;
  table.pfnHostSynchronize = entry<synchronize<ze_event_handle_t>>;
  table.pfnQueryStatus = entry<query<ze_event_handle_t>>;
  table.pfnQueryKernelTimestamp = entry<query_timestamp>;
}

TABLE(Fence, ze_fence_dditable_t) {
  table.pfnCreate = entry<create_fence>;
  table.pfnDestroy = entry<destroy_unless_in_use<ze_fence_handle_t>>;
  table.pfnReset = entry<set<ze_fence_handle_t, false>>;
  table.pfnHostSynchronize = entry<synchronize<ze_fence_handle_t>>;
  table.pfnQueryStatus = entry<query<ze_fence_handle_t>>;
}

}  // namespace cpu
