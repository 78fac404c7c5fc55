#include <random>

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
