// A sweep of copies between two kinds of buffer. The case makes each of `steps()`.
template <typename From, typename To>
class TransferCopies : public TransferSweep<To> {
 public:
  explicit TransferCopies(const TransferSteps& steps)
      : TransferSweep<To>(steps), source_(this->slots(steps, &TransferStep::from).back()) {
    const Bytes bytes = transfer_pattern(source_.size());
    source_.write(bytes);
    const std::vector<size_t> starts = this->slots(steps, &TransferStep::from);
    for (size_t i = 0; i < steps.size(); ++i) {
      TransferStep& step = this->steps_[i];
      const size_t origin = starts[i] + this->kMargin;
      step.source = source_.data() + origin;
      for (size_t slice = 0; slice < step.depth; ++slice) {
        for (size_t row = 0; row < step.height; ++row) {
          std::memcpy(this->expected_row(step, row, slice),
                      &bytes[origin + step.from.offset(row, slice)], step.width);
        }
      }
    }
  }

 private:
  From source_;
};
