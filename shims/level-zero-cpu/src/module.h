#pragma once

#include <string>
#include <vector>

#include "opencl.h"
#include "spirv.h"

struct _ze_module_handle_t {
  std::string native_binary;
  cpu::Symbols symbols;
  std::vector<cpu::Shared<cl_program>> objects;
  cpu::Shared<cl_program> program;  // Null until its imports are resolved.
};
