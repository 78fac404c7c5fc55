// Whether memory that a case allocated itself keeps what is copied to it.
inline bool holds_data(void* memory, size_t size) {
  if (memory == nullptr) return false;
  const Bytes sent = pattern(size, 9);
  Bytes received(size);
  REQUIRE(hipMemcpy(memory, sent.data(), size, hipMemcpyDefault));
  REQUIRE(hipMemcpy(received.data(), memory, size, hipMemcpyDefault));
  return received == sent;
}
