// Freeing null starts the runtime. Over CUDA, driver-style calls need the context that it makes.
inline void start_runtime() { REQUIRE(hipFree(nullptr)); }
