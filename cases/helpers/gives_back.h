// Whether releasing gives the device about this many bytes back. Other processes allocate too, so
// it tries several times, and skips where the device does not account for such memory at all.
template <typename Allocate, typename Release>
bool gives_back(size_t size, Allocate allocate, Release release) {
  const auto free_bytes = [] {
    size_t available = 0, total = 0;
    REQUIRE(hipMemGetInfo(&available, &total));
    return static_cast<double>(available);
  };
  const auto is_about_size = [&](double change) {
    return change > 0.9 * size && change < 1.5 * size;
  };
  bool is_accounted = false;
  for (int attempt = 0; attempt < 12; ++attempt) {
    const double before = free_bytes();
    allocate();
    const double held = free_bytes();
    release();
    if (is_about_size(free_bytes() - held)) return true;
    is_accounted |= is_about_size(before - held);
    std::this_thread::sleep_for(std::chrono::milliseconds(5 * attempt));
  }
  SKIP_UNLESS(is_accounted, "hipMemGetInfo does not show this kind of memory");
  return false;
}
