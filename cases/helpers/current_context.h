inline hipCtx_t current_context() {
  hipCtx_t context = nullptr;
  start_runtime();
  REQUIRE(hipCtxGetCurrent(&context));
  return context;
}
