#include <cfenv>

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
