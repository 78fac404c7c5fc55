// A shared library that a case opens while it runs.
#pragma once

#include <dlfcn.h>

#include "common.h"

// The library that the case's parts were built into, loaded for as long as this lives.
class Plugin {
 public:
  Plugin() : handle_(dlopen("libparts.so", RTLD_NOW)) { error = handle_ ? "" : dlerror(); }
  Plugin(const Plugin&) = delete;
  ~Plugin() {
    if (handle_) dlclose(handle_);
  }

  template <typename Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(dlsym(handle_, name));
  }

  std::string error;

 private:
  void* handle_;
};
