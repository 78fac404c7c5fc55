#include <optional>

// Empty if the device refuses the attribute, or leaves it unwritten.
inline std::optional<int> attribute_answer(hipDeviceAttribute_t attribute, int device = 0) {
  // A few attributes are an address or several numbers, so there is room behind the first int.
  alignas(8) int room[4] = {unwritten<int>()};
  // Over CUDA, a few are asked of the driver, which does not start by itself.
  start_runtime();
  const hipError_t status = hipDeviceGetAttribute(room, attribute, device);
  if (status != hipSuccess || !is_written(room[0])) return std::nullopt;
  return room[0];
}
