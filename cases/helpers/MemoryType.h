// Names a memory type. The numbers changed in HIP 6.0, and older headers lack two of the names.
class MemoryType {
 public:
  static const char* name(hipMemoryType type) {
    if (type == hipMemoryTypeHost) return "host";
    if (type == hipMemoryTypeDevice) return "device";
    if (is_managed(type, 0)) return "managed";
    if (is_unregistered(type, 0)) return "unregistered";
    return "other";
  }

 private:
  template <typename Type>
  static auto is_managed(Type type, int) -> decltype(type == Type::hipMemoryTypeManaged) {
    return type == Type::hipMemoryTypeManaged;
  }
  static bool is_managed(hipMemoryType, long) { return false; }

  template <typename Type>
  static auto is_unregistered(Type type, int) -> decltype(type == Type::hipMemoryTypeUnregistered) {
    return type == Type::hipMemoryTypeUnregistered;
  }
  static bool is_unregistered(hipMemoryType, long) { return false; }
};
