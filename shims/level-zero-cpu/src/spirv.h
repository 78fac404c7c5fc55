// The names in SPIR-V, which OpenCL does not give before a program is linked.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace cpu {

struct Symbols {
  std::vector<std::string> kernels;
  std::set<std::string> imports, exports;
};

// Adds those of one binary. False if it is not well-formed SPIR-V in the host's byte order.
bool read_symbols(const std::string& binary, Symbols& symbols);

}  // namespace cpu
