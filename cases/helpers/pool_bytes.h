inline uint64_t pool_bytes(hipMemPool_t pool, hipMemPoolAttr which) {
  uint64_t bytes = 12345;
  REQUIRE(hipMemPoolGetAttribute(pool, which, &bytes));
  return bytes;
}
