// One copy or fill of a sweep. The tables give its shape, and the sweep gives it memory and a
// value.
struct TransferStep {
  size_t width, height, depth;
  Box from, to;
  // Where the two boxes count their positions from.
  unsigned char* source = nullptr;
  unsigned char* destination = nullptr;
  unsigned value = 0;

  static TransferStep span(size_t size, size_t from = 0, size_t to = 0) {
    return {size, 1, 1, {from + size, 1, from}, {to + size, 1, to}};
  }

  unsigned char* first_read() const { return source + from.offset(); }
  unsigned char* first_written() const { return destination + to.offset(); }

  // Something else to do, for a graph's node to hold until it is given this step.
  TransferStep decoy() const {
    TransferStep other = *this;
    if (source) other.source -= 32;
    other.destination -= 64;
    other.value = ~value;
    return other;
  }

  TransferStep cut_to(size_t bytes) const {
    TransferStep other = *this;
    other.width = bytes;
    other.height = other.depth = 1;
    return other;
  }

  std::string words() const {
    const std::string extent = std::to_string(width) + " x " + std::to_string(height) + " x " +
                               std::to_string(depth) + " bytes";
    const std::string origin = from.pitch ? " from " + place(from) : " of " + hex(value);
    return extent + origin + " to " + place(to);
  }

  // Passes a status on. A refusal ends the case, so the step is named in its output.
  hipError_t named(hipError_t status) const {
    if (status != hipSuccess) std::fprintf(stderr, "refused: %s\n", words().c_str());
    return status;
  }

  // Says where the memory of this step first differs. Position 0 is the step's `destination`.
  std::string miss(const unsigned char* got, const unsigned char* expected, size_t size,
                   size_t margin = 0) const {
    if (std::memcmp(got, expected, size) == 0) return "none";
    constexpr size_t kPage = 4096;
    size_t at = 0;
    while (at + kPage < size && std::memcmp(got + at, expected + at, kPage) == 0) at += kPage;
    while (got[at] == expected[at]) ++at;
    const long long position = static_cast<long long>(at) - static_cast<long long>(margin);
    return words() + ": byte " + std::to_string(position) + " is not " + hex(expected[at]);
  }

 private:
  static std::string hex(unsigned number) {
    char text[16];
    std::snprintf(text, sizeof text, "0x%02x", number);
    return text;
  }

  std::string place(const Box& box) const {
    if (height == 1 && depth == 1) return "offset " + std::to_string(box.offset());
    return "(" + std::to_string(box.x) + ", " + std::to_string(box.y) + ", " +
           std::to_string(box.z) + ") in slices of " + std::to_string(box.pitch) + " x " +
           std::to_string(box.rows);
  }
};
