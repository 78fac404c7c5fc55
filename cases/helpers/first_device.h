inline hipMemLocation first_device() {
  hipMemLocation location{};
  location.type = hipMemLocationTypeDevice;
  location.id = 0;
  return location;
}
