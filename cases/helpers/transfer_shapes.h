// The sizes and shapes over which copies and fills are swept.
#pragma once

#include "bytes.h"

// One copy or fill of a sweep. The tables give its shape, and the sweep gives it memory and a
// value.
struct TransferStep {
  size_t width, height, depth;
  Box from, to;
  // Where the two boxes count their positions from.
  unsigned char* source = nullptr;
  unsigned char* destination = nullptr;
  unsigned value = 0;
  // Only the copies between peers take these.
  int source_device = 0, destination_device = 0;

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

// A step over all of some rows without padding: as one run, as a rectangle, or as two slices.
inline TransferStep transfer_dense(int dimensions, size_t width, size_t rows,
                                   unsigned char* destination, unsigned char* source = nullptr) {
  const size_t depth = dimensions == 3 ? 2 : 1;
  const Box box = dimensions == 1 ? Box{width * rows, 1} : Box{width, rows / depth};
  return {box.pitch, box.rows, depth, box, box, source, destination};
}

// The step that does on the device what `Box::filled` does on the host.
inline TransferStep transfer_fill_step(unsigned char* destination, const Box& box, unsigned value,
                                       size_t width, size_t height, size_t depth = 1) {
  return {width, height, depth, {0, 0}, box, nullptr, destination, value};
}

// The value of `element` bytes with which a fill sets every byte alike.
inline unsigned transfer_repeated(unsigned char byte, size_t element) {
  return byte * 0x01010101u >> (32 - 8 * element);
}

using TransferSteps = std::vector<TransferStep>;

// For cases that vary something other than the size.
inline TransferSteps transfer_few_spans() {
  return {TransferStep::span(1, 3, 7), TransferStep::span(256), TransferStep::span(100, 4, 8),
          TransferStep::span(4099, 5, 3)};
}

// Sizes around a word, a vector, a block of threads and a page, and then unlike alignments.
inline TransferSteps transfer_spans() {
  TransferSteps steps;
  for (size_t size : {1, 2, 3, 4, 7, 8, 16, 17, 255, 256, 1025, 4095, 4096, 4097, 65535}) {
    steps.push_back(TransferStep::span(size));
  }
  // The size, and the offsets of the source and the destination.
  const size_t unaligned[][3] = {{1, 3, 7},   {2, 1, 3},  {64, 0, 1},   {64, 1, 0},   {100, 4, 8},
                                 {130, 2, 6}, {61, 3, 3}, {256, 16, 4}, {8200, 13, 5}};
  for (const auto& row : unaligned) steps.push_back(TransferStep::span(row[0], row[1], row[2]));
  return steps;
}

// Sizes past 64 KiB that end in a part of a word. A small or emulated device can afford them.
inline TransferSteps transfer_medium_spans() {
  return {TransferStep::span(65537), TransferStep::span(65542, 4, 8),
          TransferStep::span(131075, 1, 2), TransferStep::span(262147, 16, 32)};
}

// Sizes at and just past those that staging buffers tend to have.
inline TransferSteps transfer_long_spans() {
  constexpr size_t kMiB = 1 << 20;
  return {TransferStep::span(65537),        TransferStep::span(kMiB + 1, 0, 1),
          TransferStep::span(kMiB),         TransferStep::span(4 * kMiB + 3, 5, 0),
          TransferStep::span(2 * kMiB - 1), TransferStep::span(64 * kMiB + 4099, 16, 32)};
}

// Each shape has a pitch that is no multiple of four. `transfer_word_boxes` has the other kind.
inline TransferSteps transfer_rectangles() {
  return {
      {37, 6, 1, {53, 9, 2, 1}, {71, 9, 5, 2}},      // The destination has the greater pitch.
      {37, 6, 1, {71, 11, 5, 3}, {53, 8, 2, 1}},     // The source has.
      {1, 1, 1, {7, 3, 2, 1}, {5, 4, 1, 2}},         // One byte.
      {301, 1, 1, {333, 1}, {512, 1}},               // One row.
      {1, 67, 1, {3, 67, 1}, {16, 68, 2, 1}},        // One column.
      {37, 5, 1, {37, 5}, {37, 5}},                  // Dense on both sides.
      {37, 5, 1, {37, 5}, {256, 5}},                 // A dense source.
      {37, 5, 1, {256, 5}, {37, 5}},                 // A dense destination.
      {30, 4, 1, {45, 4}, {45, 4}},                  // Equal pitches, with padding.
      {4099, 2, 1, {4101, 3, 1, 1}, {4352, 2, 16}},  // Rows longer than a page.
  };
}

// Each shape has a pitch that is no multiple of four. `transfer_word_boxes` has the other kind.
inline TransferSteps transfer_boxes() {
  return {
      {37, 4, 3, {53, 8, 2, 1, 1}, {71, 9, 5, 2, 3}},  // The destination has the greater slices.
      {37, 4, 3, {71, 9, 5, 3, 2}, {53, 6, 2, 1, 1}},  // The source has.
      {1, 1, 1, {7, 3, 2, 1, 3}, {5, 4, 1, 2, 1}},     // One byte.
      {21, 5, 1, {23, 7, 1, 2, 2}, {64, 6, 0, 1, 1}},  // One slice.
      {21, 1, 5, {23, 3, 1, 2}, {64, 2, 0, 1}},        // One row of each slice.
      {1, 1, 19, {3, 2, 1}, {5, 3, 2, 1}},             // One byte of each slice.
      {13, 3, 4, {13, 3}, {13, 3}},                    // Dense on both sides.
      {13, 3, 4, {13, 3}, {256, 3}},                   // A dense source.
      {13, 3, 4, {256, 4}, {13, 3}},                   // A dense destination.
      {13, 3, 2, {19, 5}, {19, 5}},                    // Equal layouts, with padding.
  };
}

// Adds dense rows in padded slices. The vendors copy that shape alike, but fill it differently.
inline TransferSteps transfer_copied_boxes() {
  TransferSteps steps = transfer_boxes();
  steps.push_back({13, 3, 4, {13, 5}, {13, 4}});
  return steps;
}

// The rectangles or the boxes, for a call of two or three dimensions.
inline TransferSteps transfer_copied_shapes(int dimensions) {
  return dimensions == 3 ? transfer_copied_boxes() : transfer_rectangles();
}

inline TransferSteps transfer_filled_shapes(int dimensions) {
  return dimensions == 3 ? transfer_boxes() : transfer_rectangles();
}

// The depth for the lists below. Only a call of three dimensions can take several slices.
inline size_t transfer_depth(int dimensions, size_t slices = 3) {
  return dimensions == 3 ? slices : 1;
}

// Shapes of whole words, as matrices of numbers have. Runtimes give them a faster path.
inline TransferSteps transfer_word_boxes(size_t depth) {
  const size_t z = depth > 1 ? 1 : 0;
  return {
      {64, 8, depth, {64, 8}, {64, 8}},
      {48, 5, depth, {48, 5}, {256, 5}},
      {48, 5, depth, {256, 6}, {48, 5}},
      {32, 3, depth, {128, 7, 16, 2, z}, {96, 6, 48, 1, 2 * z}},
      {4, 33, depth, {12, 34, 4, 1}, {20, 33, 8}},
      {37, 1, depth, {48, 1}, {64, 1}},
  };
}

// Thin shapes with more rows than a block has threads. A small or emulated device can afford them.
inline TransferSteps transfer_tall_boxes(size_t depth) {
  return {{4, 1025, depth, {8, 1025}, {12, 1026, 4, 1}}, {8, 2100, 1, {16, 2100}, {16, 2100}}};
}

// Shapes of whole words, from small ones to more rows than 16 bits count and more than 64 MiB.
inline TransferSteps transfer_large_boxes(size_t depth) {
  TransferSteps steps = transfer_word_boxes(depth);
  const size_t rows = 4200 / depth;
  steps.push_back({4, 66000 / depth, depth, {8, 66000 / depth}, {12, 66000 / depth, 4}});
  steps.push_back({(1 << 20) + 4, 2, depth, {(1 << 20) + 4, 2}, {(1 << 20) + 256, 2}});
  steps.push_back({16004, rows, depth, {16008, rows + 1, 4, 1}, {16128, rows + 2, 16, 2}});
  return steps;
}

// The longest span, or the large boxes, for a call of so many dimensions.
inline TransferSteps transfer_large_steps(int dimensions) {
  if (dimensions == 1) return {transfer_long_spans().back()};
  const TransferSteps steps = transfer_large_boxes(transfer_depth(dimensions));
  return {steps.end() - 3, steps.end()};
}
