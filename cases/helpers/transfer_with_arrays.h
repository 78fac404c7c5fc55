// Makes each step with elements of each size, through `copy(step, element, from, to)`, and gives
// the first miss or "none". `From` and `To` are buffers or `TransferArray`; a buffer's array is
// null.
template <typename From, typename To, typename Copy>
std::string transfer_with_arrays(const TransferSteps& steps, bool is_3d, Copy copy) {
  const auto make = [&](auto* type, const Box& box, size_t depth, size_t element) {
    using Memory = std::remove_pointer_t<decltype(type)>;
    if constexpr (std::is_same_v<Memory, TransferArray>) {
      return Memory(box, is_3d ? box.z + depth : 0, element);
    } else {
      return Memory(box.offset(0, depth));
    }
  };
  const auto preset = [](auto& memory, const Bytes& bytes, unsigned char*& address) -> hipArray_t {
    memory.write(bytes);
    SKIP_UNLESS(memory.read() == bytes, "the memory cannot be preset and read back");
    if constexpr (std::is_same_v<decltype(memory), TransferArray&>) {
      return memory;
    } else {
      address = memory.data();
      return nullptr;
    }
  };
  // Bytes come last: a shim that takes them for words would write far past the array.
  for (size_t element : {4, 16, 1}) {
    for (TransferStep step : steps) {
      for (size_t* bytes :
           {&step.width, &step.from.pitch, &step.from.x, &step.to.pitch, &step.to.x}) {
        *bytes *= element;
      }
      auto source = make(static_cast<From*>(nullptr), step.from, step.depth, element);
      auto destination = make(static_cast<To*>(nullptr), step.to, step.depth, element);
      const Bytes sent = transfer_pattern(source.size());
      const Bytes before = transfer_pattern(destination.size(), 2);
      const hipArray_t from = preset(source, sent, step.source);
      const hipArray_t to = preset(destination, before, step.destination);
      REQUIRE(step.named(copy(step, element, from, to)));
      REQUIRE(hipDeviceSynchronize());
      const Bytes expected =
          step.to.copied(before, sent, step.from, step.width, step.height, step.depth);
      const std::string miss = step.miss(destination.read().data(), expected.data(), before.size());
      if (miss != "none") return std::to_string(element) + "-byte elements: " + miss;
    }
  }
  return "none";
}
