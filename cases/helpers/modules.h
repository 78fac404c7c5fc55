// Modules and libraries that are loaded from code.
#pragma once

#include <utility>

#include "buffers.h"
#include "devices.h"
#include "kernels.h"
#include "rtc.h"

class Module {
 public:
  explicit Module(const std::string& code) {
    start_runtime();
    REQUIRE(hipModuleLoadData(&module_, code.data()));
  }
  // Takes over a module that another call loaded.
  explicit Module(hipModule_t module) : module_(module) {}
  Module(const Module&) = delete;
  ~Module() { CLEANUP(hipModuleUnload(module_)); }

  operator hipModule_t() const { return module_; }

 private:
  hipModule_t module_ = nullptr;
};

inline hipFunction_t function_of(hipModule_t module, const char* name = "store") {
  hipFunction_t function = nullptr;
  REQUIRE(hipModuleGetFunction(&function, module, name));
  return function;
}

// What a kernel of the form (int* out, int value) stores when it is given 42.
inline int stored_by(hipFunction_t function) {
  DeviceBuffer out(sizeof(int));
  StoreArguments arguments(out, 42);
  REQUIRE(
      hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.pointers(), nullptr));
  return out.read<int>()[0];
}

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
