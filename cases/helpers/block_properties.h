// ROCm's headers call this field one thing, and NVIDIA's wrappers another.
template <typename Properties>
auto handle_type_of(Properties& properties, int) -> decltype((properties.requestedHandleType)) {
  return properties.requestedHandleType;
}

template <typename Properties>
auto handle_type_of(Properties& properties, long) -> decltype((properties.requestedHandleTypes)) {
  return properties.requestedHandleTypes;
}

inline hipMemAllocationProp block_properties(bool shareable = false) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = first_device();
  if (shareable) handle_type_of(properties, 0) = hipMemHandleTypePosixFileDescriptor;
  return properties;
}
