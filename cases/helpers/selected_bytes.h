// Each of the selector's four lowest hexadecimal digits names one of eight bytes.
inline uint32_t selected_bytes(uint64_t bytes, uint32_t selector) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}
