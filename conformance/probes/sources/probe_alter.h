// Alters one argument of a call, for `sabotage --arguments`. No other build includes this.
#pragma once

namespace probe {

// Puts an argument's bytes back when the call has returned.
class Undo {
 public:
  Undo() = default;
  Undo(const Undo&) = delete;
  ~Undo() {
    if (place_) std::memcpy(place_, bytes_.data(), bytes_.size());
  }

  template <typename T>
  void keep(const T* place) {
    if (!place) return;
    place_ = const_cast<T*>(place);
    bytes_.assign(reinterpret_cast<const char*>(place), sizeof *place);
  }

 private:
  void* place_ = nullptr;
  std::string bytes_;
};

template <typename T>
void zero(const T& value) {
  std::memset(static_cast<void*>(const_cast<T*>(&value)), 0, sizeof value);
}

// An address may be a pointer or an integer.
template <typename Address>
void move_on(Address& address) {
  if (address) address = (Address)((uintptr_t)address + 1);
}

// A shim's struct may lack a field that the snapshot has, and then nothing is altered.
template <typename Struct, typename Reset>
void reset_field(Undo& undo, const Struct* whole, Reset reset) {
  if constexpr (std::is_invocable_v<Reset, const Struct&>) {
    undo.keep(whole);
    if (whole) reset(*whole);
  }
}

inline hipStream_t another_stream() {
  static hipStream_t stream = nullptr;
  if (!stream) (void)hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
  return stream;
}

}  // namespace probe
