// A Level Zero driver for the CPU, over OpenCL. The loader finds it through ZE_ENABLE_ALT_DRIVERS.
//
// It gives no more than the specification promises, so that a program that relies on more goes
// wrong: see scheduler.h for the order of commands, and memory.cpp for allocations. Where the
// specification can be read in two ways, it takes the one that is kinder to the program.
#include <algorithm>
#include <cstring>
#include <iterator>

#include "entry.h"
#include "opencl.h"

struct _ze_driver_handle_t {};
struct _ze_context_handle_t {};

namespace cpu {
namespace {

_ze_driver_handle_t the_driver;

constexpr ze_driver_extension_properties_t kExtensions[] = {
    {ZE_MODULE_PROGRAM_EXP_NAME, ZE_MODULE_PROGRAM_EXP_VERSION_1_0},
    {ZE_FLOAT_ATOMICS_EXT_NAME, ZE_FLOAT_ATOMICS_EXT_VERSION_1_0},
};

void init(ze_init_flags_t flags) {
  require(flags <= (ZE_INIT_FLAG_GPU_ONLY | ZE_INIT_FLAG_VPU_ONLY),
          ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require(flags != ZE_INIT_FLAG_VPU_ONLY && opencl().context, ZE_RESULT_ERROR_UNINITIALIZED);
}

void get(uint32_t* count, ze_driver_handle_t* drivers) {
  require(opencl().context, ZE_RESULT_ERROR_UNINITIALIZED);
  if (negotiate(count, drivers, 1)) *drivers = &the_driver;
}

// The version that brought in-order lists, whatever the version of the headers.
void get_api_version(ze_driver_handle_t, ze_api_version_t* version) {
  pointee(version) = static_cast<ze_api_version_t>(ZE_MAKE_VERSION(1, 7));
}

void get_properties(ze_driver_handle_t, ze_driver_properties_t* out) {
  cleared(out).driverVersion = 1;
  std::memcpy(out->uuid.id, "level-zero-cpu", sizeof "level-zero-cpu");
}

void get_extensions(ze_driver_handle_t, uint32_t* count, ze_driver_extension_properties_t* out) {
  std::copy_n(kExtensions, negotiate(count, out, std::size(kExtensions)), out);
}

void get_extension_function(ze_driver_handle_t, const char* name, void** function) {
  pointee(name);
  pointee(function) = nullptr;
  throw ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

void create_context(ze_driver_handle_t, const ze_context_desc_t* desc, ze_context_handle_t* out) {
  require(pointee(desc).flags <= ZE_CONTEXT_FLAG_TBD, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  give(out, _ze_context_handle_t{});
}

void create_context_for(ze_driver_handle_t driver, const ze_context_desc_t* desc, uint32_t count,
                        ze_device_handle_t* devices, ze_context_handle_t* out) {
  require(devices || !count, ZE_RESULT_ERROR_INVALID_SIZE);
  create_context(driver, desc, out);
}

}  // namespace

TABLE(Global, ze_global_dditable_t) { table.pfnInit = entry<init>; }

TABLE(Driver, ze_driver_dditable_t) {
  table.pfnGet = entry<get>;
  table.pfnGetApiVersion = entry<get_api_version>;
  table.pfnGetProperties = entry<get_properties>;
  table.pfnGetExtensionProperties = entry<get_extensions>;
  table.pfnGetExtensionFunctionAddress = entry<get_extension_function>;
}

TABLE(Context, ze_context_dditable_t) {
  table.pfnCreate = entry<create_context>;
  table.pfnCreateEx = entry<create_context_for>;
  table.pfnDestroy = entry<destroy<ze_context_handle_t>>;
  table.pfnMakeMemoryResident = nothing_to_do;
  table.pfnEvictMemory = nothing_to_do;
}

}  // namespace cpu
