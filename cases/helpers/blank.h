// What a buffer holds before anything writes to it.
inline Bytes blank(size_t size) { return Bytes(size, Buffer::kBlank); }
