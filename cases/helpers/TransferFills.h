// A sweep of fills with elements of some size. The case makes each of `steps()`.
template <typename To>
class TransferFills : public TransferSweep<To> {
 public:
  explicit TransferFills(const TransferSteps& steps, size_t element = 1)
      : TransferSweep<To>(as_fills(steps, element)) {
    for (const TransferStep& step : this->steps_) {
      Bytes line(step.width);
      std::memcpy(line.data(), &step.value, element);
      for (size_t done = element; done < step.width; done *= 2) {
        std::memcpy(&line[done], line.data(), std::min(done, step.width - done));
      }
      for (size_t slice = 0; slice < step.depth; ++slice) {
        for (size_t row = 0; row < step.height; ++row) {
          std::memcpy(this->expected_row(step, row, slice), line.data(), step.width);
        }
      }
    }
  }

 private:
  // Rounds each shape up to whole elements, and gives it a value.
  static TransferSteps as_fills(TransferSteps steps, size_t element) {
    // Zero, unlike bytes, like bytes, and each size's sign bit and upper half.
    const unsigned values[] = {0x12345678, 0,    0xFFFFFFFF, 0x89ABCDEF, 0,         1,
                               0x80,       0xFF, 0x8000,     0x80000000, 0x07070707};
    const auto whole = [&](size_t bytes) { return (bytes + element - 1) / element * element; };
    size_t count = 0;
    for (TransferStep& step : steps) {
      step.from = {0, 0};
      step.width = whole(step.width);
      step.to.x = whole(step.to.x);
      step.to.pitch = std::max(whole(step.to.pitch), step.to.x + step.width);
      step.value = values[count++ % std::size(values)];
    }
    return steps;
  }
};
