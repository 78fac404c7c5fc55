inline hipMemAllocationProp block_properties(bool shareable = false) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = first_device();
  if (shareable) properties.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
  return properties;
}
