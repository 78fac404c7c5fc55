class Library {
 public:
  Library() {
    const void* code = code_object().data();
    // Typed, since HIP 7.2 has an overload that a bare nullptr fits too.
    hipJitOption* no_options = nullptr;
    REQUIRE(hipLibraryLoadData(&library_, code, no_options, nullptr, 0, nullptr, nullptr, 0));
  }
  Library(const Library&) = delete;
  ~Library() { CLEANUP(hipLibraryUnload(library_)); }

  operator hipLibrary_t() const { return library_; }
  hipKernel_t kernel() const {
    hipKernel_t found = nullptr;
    REQUIRE(hipLibraryGetKernel(&found, library_, "store"));
    return found;
  }

 private:
  hipLibrary_t library_ = nullptr;
};
