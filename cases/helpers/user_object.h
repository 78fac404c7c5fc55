// An object with one reference, which counts its own destruction.
inline hipUserObject_t user_object(const Counter& destroyed) {
  hipUserObject_t object = nullptr;
  start_runtime();
  REQUIRE(hipUserObjectCreate(&object, destroyed.data(), Counter::bump, 1,
                              hipUserObjectNoDestructorSync));
  return object;
}
