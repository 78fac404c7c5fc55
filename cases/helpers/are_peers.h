// As the shim says it: 1 or 0.
inline int are_peers(int device, int peer) {
  int can = -1;
  REQUIRE(hipDeviceCanAccessPeer(&can, device, peer));
  return can;
}
