// Holds a device function of numbers against an oracle on the host.
#pragma once

#include <cfenv>
#include <random>

#include "buffers.h"
#include "bytes.h"

// Holds every value of every format exactly, with eleven bits more than a double.
using Real = long double;

// How the host reads a type of the kernels. It uses none of the shim's own conversions.
struct NumberFormat {
  enum Kind { kUnsigned, kSigned, kBits, kIeee, kWithoutInfinity };

  NumberFormat(const char* name) {
    static const std::pair<std::string, NumberFormat> known[] = {
        {"bool", {kUnsigned, 8}},
        {"short", {kSigned, 16}},
        {"unsigned short", {kUnsigned, 16}},
        {"int", {kSigned, 32}},
        {"unsigned", {kUnsigned, 32}},
        {"long", {kSigned, 64}},
        {"long long", {kSigned, 64}},
        {"unsigned long", {kUnsigned, 64}},
        {"unsigned long long", {kUnsigned, 64}},
        {"16 bits", {kBits, 16}},
        {"32 bits", {kBits, 32}},
        {"64 bits", {kBits, 64}},
        {"e4m3", {kWithoutInfinity, 8, 3}},
        {"e4m3 pair", {kWithoutInfinity, 8, 3, 2}},
        {"e5m2", {kIeee, 8, 2}},
        {"e5m2 pair", {kIeee, 8, 2, 2}},
        {"__half", {kIeee, 16, 10}},
        {"__half2", {kIeee, 16, 10, 2}},
        {"__hip_bfloat16", {kIeee, 16, 7}},
        {"__hip_bfloat162", {kIeee, 16, 7, 2}},
        {"float", {kIeee, 32, 23}},
        {"float2", {kIeee, 32, 23, 2}},
        {"double", {kIeee, 64, 52}},
        {"double2", {kIeee, 64, 52, 2}},
    };
    const auto is_it = [&](const auto& one) { return one.first == name; };
    const auto found = std::find_if(std::begin(known), std::end(known), is_it);
    if (found == std::end(known)) throw std::string("no such format: ") + name;
    *this = found->second;
  }
  NumberFormat(Kind kind, int bits, int fraction_bits = 0, int lanes = 1)
      : kind(kind), bits(bits), fraction_bits(fraction_bits), lanes(lanes) {}

  constexpr bool is_real() const { return kind >= kIeee; }
  uint64_t mask() const { return ~uint64_t{0} >> (64 - bits); }
  uint64_t sign_bit() const { return uint64_t{1} << (bits - 1); }
  int bias() const { return (1 << (bits - fraction_bits - 2)) - 1; }
  // The bits of the first value beyond the finite ones.
  uint64_t beyond_finite() const {
    return kind == kIeee ? (sign_bit() - 1) >> fraction_bits << fraction_bits : sign_bit() - 1;
  }

  Real value_of(uint64_t pattern) const {
    const bool is_negative = pattern & sign_bit();
    if (!is_real()) return kind == kSigned && is_negative ? pattern - ldexpl(1, bits) : pattern;
    const uint64_t size = pattern & ~sign_bit(), one = uint64_t{1} << fraction_bits;
    const int exponent = static_cast<int>(size >> fraction_bits);
    const uint64_t digits = exponent ? one + size % one : size;
    Real value = ldexpl(digits, std::max(exponent, 1) - bias() - fraction_bits);
    if (size >= beyond_finite()) value = size == beyond_finite() && kind == kIeee ? INFINITY : NAN;
    return is_negative ? -value : value;
  }

  // The distance between neighbouring values at `value`.
  Real ulp(Real value) const {
    if (!is_real()) return 1;
    return ldexpl(1, std::max(value == 0 ? -bias() : ilogbl(value), 1 - bias()) - fraction_bits);
  }

  // In the host's current rounding mode.
  Real rounded(Real value) const {
    if (!std::isfinite(value)) return value;
    const Real unit = ulp(value), near = nearbyintl(value / unit) * unit;
    if (!is_real() || fabsl(near) <= largest()) return near;
    const int mode = std::fegetround();
    const bool overflows = mode == FE_TONEAREST || mode == (value > 0 ? FE_UPWARD : FE_DOWNWARD);
    return copysignl(overflows ? INFINITY : largest(), value);
  }

  Real largest() const {
    return value_of(is_real() ? beyond_finite() - 1 : kind == kSigned ? sign_bit() - 1 : mask());
  }
  Real lowest() const { return is_real() ? -largest() : kind == kSigned ? -largest() - 1 : 0; }

  std::string shown(Real value) const {
    char text[48];
    std::snprintf(text, sizeof text, "%.*Lg", !is_real() ? 20 : bits == 64 ? 17 : 9, value);
    return text;
  }

  Kind kind;
  int bits, fraction_bits, lanes;
};

// The inputs of a NumberSweep, as bit patterns. They are the same on every machine.
class NumberInputs {
 public:
  using Row = std::vector<uint64_t>;

  // `limits` has a low and a high end for each scalar; the last pair stands for any further ones.
  // Without limits, the inputs are of every kind.
  NumberInputs(const std::vector<NumberFormat>& scalars, const std::vector<double>& limits)
      : scalars_(scalars) {
    if (limits.empty()) add_special_rows();
    const int count = scalars[0].bits == 16 ? 1 << 16 : 1 << 12;
    for (int index = 0; index < count; ++index) {
      Row row;
      for (const NumberFormat& format : scalars) {
        const size_t at = std::min(2 * row.size(), limits.size() - 2);
        row.push_back(limits.empty() ? any(format, index, row)
                                     : between(format, limits[at], limits[at + 1]));
      }
      rows.push_back(row);
    }
  }

  std::vector<Row> rows;

 private:
  static Row special(const NumberFormat& format) {
    Row sizes{0, 1, 2, 3, 31, 32, 33, 64, 200, format.sign_bit() - 1};
    if (format.is_real()) {
      const uint64_t step = uint64_t{1} << format.fraction_bits, one = format.bias() * step;
      const uint64_t end = format.beyond_finite();
      sizes = {0, 1, step - 1, step, one - step, one, one + step / 2, one + step};
      sizes.insert(sizes.end(), {one + step + step / 4, one + step + step / 2, end - 1, end});
    }
    // A quiet NaN, or the lowest integer.
    Row values{format.is_real() ? format.sign_bit() - 1 : format.sign_bit()};
    for (const uint64_t size : sizes) {
      values.push_back(size);
      values.push_back(format.is_real() ? size | format.sign_bit() : -size & format.mask());
    }
    return values;
  }

  // Every pair of special values in any two scalars.
  void add_special_rows() {
    const size_t count = scalars_.size();
    for (size_t first = 0; first < std::max<size_t>(count - 1, 1); ++first) {
      for (size_t second = std::min(first + 1, count - 1); second < count; ++second) {
        for (const uint64_t a : special(scalars_[first])) {
          for (const uint64_t b : count > 1 ? special(scalars_[second]) : Row{a}) {
            Row row;
            for (const NumberFormat& format : scalars_) row.push_back(one_of(special(format)));
            row[first] = a;
            row[second] = b;
            rows.push_back(row);
          }
        }
      }
    }
  }

  uint64_t any(const NumberFormat& format, uint64_t index, const Row& earlier) {
    // An odd factor takes a small format through all its values.
    if (format.bits <= 16 && earlier.size() < size_t(format.lanes)) {
      return index * (earlier.empty() ? 1 : 40503) & format.mask();
    }
    // Operands that are equal or close decide comparisons, and cancel in sums.
    if (earlier.size() >= size_t(format.lanes) && below(3) == 0) {
      const size_t partner = earlier.size() - format.lanes;
      const bool is_alike = scalars_[partner].bits == format.bits;
      if (is_alike) return (earlier[partner] ^ (below(2) ? 0 : below(256))) & format.mask();
    }
    if (format.bits <= 16 || below(4) == 0) return random_() & format.mask();
    // Few digits make ties, and a last bit after them makes what is nearly one.
    const int width = format.is_real() ? format.fraction_bits : 1 + below(format.bits);
    const int zeros = below(width);
    uint64_t size = random_() >> (64 - width) >> zeros << zeros;
    size |= below(4) == 0;
    if (!format.is_real()) return (below(2) ? size : -size) & format.mask();
    const int exponent = below(2) ? below(96) - 30 : below(24) - 8;
    return size | uint64_t(format.bias() + exponent) << width | below(2) * format.sign_bit();
  }

  // Half of them are spread evenly, and half over the magnitudes.
  uint64_t between(const NumberFormat& format, double low, double high) {
    double value = low + (high - low) * std::ldexp(random_() >> 11, -53);
    const double smaller = std::ldexp(value, -below(24));
    if (below(2) && format.is_real() && low <= smaller && smaller <= high) value = smaller;
    if (!format.is_real()) return static_cast<uint64_t>(std::llround(value)) & format.mask();
    const float narrow = static_cast<float>(value);
    uint64_t pattern = 0;
    std::memcpy(&pattern, format.bits == 32 ? static_cast<const void*>(&narrow) : &value,
                format.bits / 8);
    return pattern;
  }

  int below(int limit) { return static_cast<int>(random_() % limit); }
  uint64_t one_of(const Row& values) { return values[below(values.size())]; }

  std::vector<NumberFormat> scalars_;
  std::mt19937_64 random_;
};

// One operand or result of one thread of a NumberSweep. Each operand has a column of these.
struct alignas(16) NumberSlot {
  unsigned char value[16];

  // A result of at most eight bytes leaves room for what the kernel concluded from it.
  static constexpr int kBranches = 8;

  // An optimiser that assumes too much of a function stores the right result, and yet takes the
  // wrong branch on it.
  template <typename T>
  static __host__ __device__ unsigned char branches_on(T value) {
    return (value < T(0)) | (value == T(0)) << 1 | (value != value) << 2 | (value <= 1) << 3 |
           (value < 32) << 4 | (value < 64) << 5;
  }

  static __device__ unsigned own_slot(int column) {
    return (column * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  }

  template <typename T>
  static __device__ T operand(const NumberSlot* in, int column) {
    return *reinterpret_cast<const T*>(in[own_slot(column)].value);
  }

  template <typename T>
  static __device__ void put(NumberSlot* out, int column, T result) {
    unsigned char* bytes = out[own_slot(column)].value;
    *reinterpret_cast<T*>(bytes) = result;
    if constexpr (std::is_arithmetic_v<T>) bytes[kBranches] = branches_on(result);
  }
};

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
    const bool branched_wrongly =
        is_plain && slot[NumberSlot::kBranches] != NumberSlot::branches_on(got);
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
