// Whether `copy(to, from, size, stream)` moves an odd number of bytes between odd addresses, and
// changes nothing else.
template <typename From, typename To, typename Copy>
bool copies_exactly(Copy copy) {
  const Bytes bytes = pattern(4111);
  From source(bytes);
  To destination(bytes.size());
  Stream stream;
  REQUIRE(copy(destination.data() + 3, source.data() + 5, size_t{4099}, hipStream_t(stream)));
  REQUIRE(hipDeviceSynchronize());
  Bytes expected = blank(bytes.size());
  std::copy_n(&bytes[5], 4099, &expected[3]);
  return destination.read() == expected && destination.guards_intact();
}
