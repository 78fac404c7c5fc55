// The scalars of all operands, or of all results, in order. A pair gives two.
using Reals = std::array<Real, 6>;
// What an oracle says where no source fixes the result.
constexpr Real kAny = std::numeric_limits<Real>::lowest();

// Runs a kernel with a thread for each row of inputs, and holds its results against an oracle.
class NumberSweep {
 public:
  struct Bound {
    double ulps = 0;      // From the correctly rounded result.
    double absolute = 0;  // An error up to this passes too.
    int rounding = FE_TONEAREST;
  };

  // The kernel takes (NumberSlot* out, const NumberSlot* in).
  template <typename Kernel>
  NumberSweep(Kernel kernel, std::vector<NumberFormat> operands, std::vector<NumberFormat> results,
              const std::vector<double>& limits)
      : operands_(scalars_of(operands)), results_(scalars_of(results)) {
    std::vector<NumberFormat> formats;
    for (const Scalar& scalar : operands_) formats.push_back(scalar.format);
    rows_ = NumberInputs(formats, limits).rows;
    rows_.resize((rows_.size() + kBlock - 1) / kBlock * kBlock, rows_[0]);
    std::vector<NumberSlot> slots(operands.size() * rows_.size());
    for (size_t row = 0; row < rows_.size(); ++row) {
      for (size_t k = 0; k < operands_.size(); ++k) {
        const Scalar& scalar = operands_[k];
        std::memcpy(slots[scalar.column * rows_.size() + row].value + scalar.offset, &rows_[row][k],
                    scalar.format.bits / 8);
      }
    }
    DeviceBuffer in(slots), out(results.size() * rows_.size() * sizeof(NumberSlot));
    hipLaunchKernelGGL(kernel, dim3(rows_.size() / kBlock), dim3(kBlock), 0, nullptr,
                       out.data<NumberSlot>(), in.data<const NumberSlot>());
    got_ = out.read<NumberSlot>();
  }

  void compare(Reals (*oracle)(const Reals&), Bound bound) {
    bound_ = bound;
    for (size_t row = 0; row < rows_.size(); ++row) {
      const Reals given = inputs_of(row);
      std::fesetround(bound.rounding);
      const Reals exact = oracle(given);
      Reals rounded{};
      for (size_t k = 0; k < results_.size(); ++k)
        rounded[k] = results_[k].format.rounded(exact[k]);
      std::fesetround(FE_TONEAREST);
      for (size_t k = 0; k < results_.size(); ++k) {
        if (exact[k] != kAny) judge(row, results_[k], exact[k], rounded[k]);
      }
    }
  }

  // In ULP, unless the bound is an absolute one.
  double worst_error() const { return static_cast<double>(worst_.size); }
  std::string worst_input() const { return worst_.size > 0 ? shown_inputs(worst_.row) : ""; }

  bool is_right() const {
    if (judged_ == 0) return probe::differed("", "no result that could be judged", "some");
    if (misses_ == 0) return probe::agreed();
    const std::string got = miss_.got + " for " + shown_inputs(miss_.row) +
                            probe::printed(" (%zu of %zu are wrong)", misses_, judged_);
    return probe::differed(
        "", got,
        miss_.expected + (bound_.ulps ? probe::printed(" within %g ULP", bound_.ulps) : ""));
  }

 private:
  static constexpr size_t kBlock = 64;

  struct Scalar {
    NumberFormat format;
    size_t column, offset;
  };
  struct Error {
    Real size = 0;
    size_t row = 0;
    std::string got, expected;
  };

  static std::vector<Scalar> scalars_of(const std::vector<NumberFormat>& formats) {
    std::vector<Scalar> scalars;
    for (size_t column = 0; column < formats.size(); ++column) {
      for (int lane = 0; lane < formats[column].lanes; ++lane) {
        scalars.push_back({formats[column], column, size_t(lane * formats[column].bits / 8)});
      }
    }
    return scalars;
  }

  // Infinite if the result is of another kind: a NaN, an infinity, or the other zero.
  static Real ulps_off(const NumberFormat& format, Real got, Real exact, Real rounded) {
    if (std::isnan(got) || std::isnan(exact))
      return std::isnan(got) == std::isnan(exact) ? 0 : INFINITY;
    if (got == rounded) {
      const bool has_sign = format.is_real() && (exact == 0 || got != 0);
      return has_sign && std::signbit(got) != std::signbit(exact) ? INFINITY : 0;
    }
    // Infinity is the neighbour of the largest number.
    const Real beyond = copysignl(format.largest() + format.ulp(format.largest()), got);
    if (std::isinf(got) && std::isfinite(rounded)) got = beyond;
    return fabsl(got - (std::isinf(rounded) ? exact : rounded)) /
           format.ulp(std::isinf(rounded) ? format.largest() : rounded);
  }

  void judge(size_t row, const Scalar& scalar, Real exact, Real rounded) {
    const NumberFormat& format = scalar.format;
    // The vendors differ in what becomes of a number that an integer cannot hold.
    if (!format.is_real() && !(format.lowest() <= rounded && rounded <= format.largest())) return;
    const unsigned char* slot = got_[scalar.column * rows_.size() + row].value;
    uint64_t pattern = 0;
    std::memcpy(&pattern, slot + scalar.offset, format.bits / 8);
    const Real got = format.value_of(pattern), ulps = ulps_off(format, got, exact, rounded);
    const bool is_near = bound_.absolute > 0 && fabsl(got - exact) <= bound_.absolute;
    const bool is_plain = format.is_real() ? format.bits >= 32 && format.lanes == 1
                                           : format.kind != NumberFormat::kBits;
    const bool branched_wrongly = is_plain && slot[NumberSlot::kBranches] != branches_on(got);
    ++judged_;
    const Real error = bound_.absolute > 0 && ulps > 0 ? fabsl(got - exact) : ulps;
    if (error > worst_.size) worst_ = {error, row};
    if ((ulps <= bound_.ulps || is_near) && !branched_wrongly) return;
    if (++misses_ > 1 && ulps <= miss_.size) return;
    const bool is_only_the_branch = ulps <= bound_.ulps || is_near;
    miss_ = {ulps, row,
             format.shown(got) + (is_only_the_branch ? ", but a branch on it went wrong," : ""),
             format.shown(rounded)};
  }

  Reals inputs_of(size_t row) const {
    Reals values{};
    for (size_t k = 0; k < operands_.size(); ++k)
      values[k] = operands_[k].format.value_of(rows_[row][k]);
    return values;
  }

  std::string shown_inputs(size_t row) const {
    const Reals values = inputs_of(row);
    std::string text;
    for (size_t k = 0; k < operands_.size(); ++k)
      text += (k ? ", " : "") + operands_[k].format.shown(values[k]);
    return text;
  }

  std::vector<Scalar> operands_, results_;
  std::vector<NumberInputs::Row> rows_;
  std::vector<NumberSlot> got_;
  Bound bound_;
  Error worst_, miss_;
  size_t judged_ = 0, misses_ = 0;
};
