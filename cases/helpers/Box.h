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
