inline bool filled_with(const Buffer& buffer, int value) {
  return buffer.read() == Bytes(buffer.size(), value) && buffer.guards_intact();
}
