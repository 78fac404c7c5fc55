// Skips the case unless the device has this many GiB free, which is far more than the case takes.
inline void transfer_needs_room(size_t gibibytes) {
  size_t available = 0, total = 0;
  REQUIRE(hipMemGetInfo(&available, &total));
  SKIP_UNLESS(std::min(available, total) >> 30 >= gibibytes, "the device has too little room");
}
