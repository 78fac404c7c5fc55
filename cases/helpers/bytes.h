// Known bytes to send, and sentinels that show what a call left unwritten.
#pragma once

#include "common.h"

using Bytes = std::vector<unsigned char>;

// Bytes that repeat only after a long way, so that a shifted or partial copy shows.
inline Bytes pattern(size_t size, unsigned seed = 1) {
  Bytes bytes(size);
  uint32_t state = seed * 2654435761u + 1;
  for (unsigned char& byte : bytes) {
    state = state * 1664525u + 1013904223u;
    byte = static_cast<unsigned char>(state >> 24);
  }
  return bytes;
}

// An output whose every byte is a sentinel, so that a call that never writes it shows.
template <typename T>
T unwritten() {
  T value;
  std::memset(static_cast<void*>(&value), 0x5A, sizeof value);
  return value;
}

// Whether a call has written this part of an output that began as `unwritten`.
template <typename T>
bool is_written(const T& part) {
  return part != unwritten<T>();
}

template <typename T>
bool is_all_zero(const T& value) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(&value);
  return std::all_of(bytes, bytes + sizeof value, [](unsigned char byte) { return byte == 0; });
}

// A value of the same type as a valid flag or enumerator, to which no HIP gives a meaning.
template <typename T>
T unknown_like(T) {
  return static_cast<T>(0x100000);
}

// A box within pitched memory, and the host's own version of copying and filling it.
struct Box {
  size_t pitch, rows;
  size_t x = 0, y = 0, z = 0;

  size_t offset(size_t row = 0, size_t slice = 0) const {
    return ((z + slice) * rows + y + row) * pitch + x;
  }

  Bytes copied(Bytes into, const Bytes& source, const Box& from, size_t width, size_t height,
               size_t depth = 1) const {
    for (size_t slice = 0; slice < depth; ++slice) {
      for (size_t row = 0; row < height; ++row) {
        std::copy_n(&source[from.offset(row, slice)], width, &into[offset(row, slice)]);
      }
    }
    return into;
  }

  Bytes filled(const Bytes& into, int value, size_t width, size_t height, size_t depth = 1) const {
    return copied(into, Bytes(into.size(), value), *this, width, height, depth);
  }
};
