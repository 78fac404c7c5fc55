inline hipChannelFormatDesc byte_format() {
  hipChannelFormatDesc format{};
  format.x = 8;
  format.f = hipChannelFormatKindUnsigned;
  return format;
}
