// What HIP takes an address for. Versions differ in how they say that they do not know it.
inline std::string kind_of(const void* pointer) {
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, pointer) != hipSuccess) return "unknown";
  const std::string kind = MemoryType::name(memory_type_of(attributes));
  return attributes.isManaged ? "managed" : kind == "unregistered" ? "unknown" : kind;
}
