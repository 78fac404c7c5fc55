#include <utility>

// A library of any code object. The code must outlive it, since loading may be put off.
class LibraryOf {
 public:
  explicit LibraryOf(const std::string& code) {
    // Typed, since HIP 7.2 has an overload that a bare nullptr fits too.
    hipJitOption* no_options = nullptr;
    start_runtime();
    REQUIRE(
        hipLibraryLoadData(&library_, code.data(), no_options, nullptr, 0, nullptr, nullptr, 0));
  }
  LibraryOf(const LibraryOf&) = delete;
  ~LibraryOf() {
    if (library_) CLEANUP(hipLibraryUnload(library_));
  }

  operator hipLibrary_t() const { return library_; }
  hipLibrary_t release() { return std::exchange(library_, nullptr); }
  hipKernel_t kernel(const char* name) const {
    hipKernel_t found = nullptr;
    REQUIRE(hipLibraryGetKernel(&found, library_, name));
    return found;
  }

 private:
  hipLibrary_t library_ = nullptr;
};
