#include <cstring>
#include <utility>

#include "entry.h"
#include "faults.h"
#include "state.h"

namespace model {
namespace {

thread_local hipError_t last_error = hipSuccess;

bool needs_device(const char* function) {
  return !std::strstr(function, "Error") && !std::strstr(function, "Version") &&
         std::strcmp(function, "hipGetDeviceCount") != 0;
}

}  // namespace

hipError_t call(const char* function, const std::function<hipError_t()>& body) {
  const hipError_t status = with_faults(function, [&] {
    return device_count() == 0 && needs_device(function) ? hipErrorNoDevice : body();
  });
  const bool is_new_error = status != hipSuccess && status != hipErrorNotReady;
  if (is_new_error && !std::strstr(function, "LastError")) last_error = status;
  return status;
}

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipPeekAtLastError() { return last_error; }

const char* hipGetErrorName(hipError_t error) {
  return name_of(error) ? name_of(error) : "hipErrorUnknown";
}

const char* hipGetErrorString(hipError_t error) { return model::hipGetErrorName(error); }

hipError_t hipDrvGetErrorName(hipError_t error, const char** text) {
  if (!text || !name_of(error)) return hipErrorInvalidValue;
  *text = name_of(error);
  return hipSuccess;
}

hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  return model::hipDrvGetErrorName(error, text);
}

}  // namespace model
