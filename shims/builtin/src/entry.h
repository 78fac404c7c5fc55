// What every entry point does around its function: faults, and the last error.
#pragma once

#include <functional>
#include <type_traits>

#include "model_api.h"

namespace model {

hipError_t call(const char* function, const std::function<hipError_t()>& body);
// Null for a value that is no status code.
const char* name_of(hipError_t error);

template <typename Body>
auto enter(const char* function, Body body) {
  if constexpr (std::is_same_v<decltype(body()), hipError_t>) {
    return call(function, body);
  } else {
    decltype(body()) result{};
    call(function, [&] { return result = body(), hipSuccess; });
    return result;
  }
}

}  // namespace model
