// Faults that the harness's tests switch on: HIP_BUILTIN_FAULTS=function:kind,...
#pragma once

#include <functional>

#include "model_api.h"

namespace model {

hipError_t with_faults(const char* function, const std::function<hipError_t()>& body);

}  // namespace model
