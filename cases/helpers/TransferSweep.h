// Gives each step a slot of its own in one buffer, which is preset once and read back once.
template <typename To>
class TransferSweep {
 public:
  const TransferSteps& steps() const { return steps_; }

  // Waits for the device. Gives "none", or the first step whose slot is not as it should be.
  std::string first_miss() const {
    REQUIRE(hipDeviceSynchronize());
    const Bytes got = destination_.read();
    for (size_t i = 0; i < steps_.size(); ++i) {
      const size_t start = slots_[i], size = slots_[i + 1] - start;
      const std::string miss = steps_[i].miss(&got[start], &expected_[start], size, kMargin);
      if (miss == "none") continue;
      SKIP_UNLESS(can_be_checked(), "hipMemcpy cannot preset and read back this much memory");
      return miss;
    }
    return destination_.guards_intact() ? "none" : "a guard zone was written";
  }

 protected:
  static constexpr size_t kMargin = 256;

  explicit TransferSweep(const TransferSteps& steps)
      : steps_(steps),
        slots_(slots(steps, &TransferStep::to)),
        destination_(slots_.back()),
        expected_(blank(slots_.back())) {
    for (size_t i = 0; i < steps_.size(); ++i) {
      steps_[i].destination = destination_.data() + slots_[i] + kMargin;
    }
  }

  // Where each slot starts, and then where the last one ends.
  static std::vector<size_t> slots(const TransferSteps& steps, Box TransferStep::* side) {
    std::vector<size_t> starts{0};
    for (const TransferStep& step : steps) {
      const size_t reach = (step.*side).offset(0, step.depth);
      starts.push_back(starts.back() + (reach / kMargin + 3) * kMargin);
    }
    return starts;
  }

  unsigned char* expected_row(const TransferStep& step, size_t row, size_t slice) {
    return &expected_[step.destination - destination_.data() + step.to.offset(row, slice)];
  }

  TransferSteps steps_;

 private:
  // A fault in the copies that prepare and read the buffers is not that of the function under test.
  bool can_be_checked() const {
    const Bytes bytes = transfer_pattern(destination_.size(), 3);
    return std::memcmp(DeviceBuffer(bytes).read().data(), bytes.data(), bytes.size()) == 0;
  }

  std::vector<size_t> slots_;
  To destination_;
  Bytes expected_;
};
