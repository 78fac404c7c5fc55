// Modules: compiling and linking SPIR-V, and the logs of that.
#include "module.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "entry.h"

struct _ze_module_build_log_handle_t {
  std::string text;
};

namespace cpu {
namespace {

using Module = _ze_module_handle_t;

struct Input {
  std::string spirv, flags;
};

// A native binary holds the inputs, to be compiled again. PoCL's own binaries lose the initial
// values of variables.
constexpr char kNativeMark[] = "level-zero-cpu";

std::string pack(const std::vector<Input>& inputs) {
  std::ostringstream packed;
  packed << kNativeMark << ' ' << inputs.size();
  for (const Input& input : inputs) packed << std::quoted(input.spirv) << std::quoted(input.flags);
  return packed.str();
}

std::vector<Input> unpack(const std::string& binary) {
  std::istringstream packed(binary);
  std::string mark;
  size_t count = 0;
  packed >> mark >> count;
  std::vector<Input> inputs;
  for (Input input; packed >> std::quoted(input.spirv) >> std::quoted(input.flags);) {
    inputs.push_back(input);
  }
  require(mark == kNativeMark && count && inputs.size() == count,
          ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
  return inputs;
}

Input input_of(const uint8_t* bytes, size_t size, const char* flags,
               const ze_module_constants_t* constants) {
  pointee(bytes);
  require(size, ZE_RESULT_ERROR_INVALID_SIZE);
  require(!constants || !constants->numConstants, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  return {{bytes, bytes + size}, flags ? flags : ""};
}

std::vector<Input> inputs_of(const ze_module_desc_t& desc) {
  require(desc.format <= ZE_MODULE_FORMAT_NATIVE, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  auto* several = extension<const ze_module_program_exp_desc_t>(
      desc.pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
  if (!several) {
    Input only = input_of(desc.pInputModule, desc.inputSize, desc.pBuildFlags, desc.pConstants);
    return desc.format == ZE_MODULE_FORMAT_NATIVE ? unpack(only.spirv) : std::vector{only};
  }
  require(several->pInputModules && several->inputSizes, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  require(several->count, ZE_RESULT_ERROR_INVALID_SIZE);
  std::vector<Input> inputs;
  for (uint32_t i = 0; i < several->count; ++i) {
    inputs.push_back(input_of(several->pInputModules[i], several->inputSizes[i],
                              several->pBuildFlags ? several->pBuildFlags[i] : nullptr,
                              several->pConstants ? several->pConstants[i] : nullptr));
  }
  return inputs;
}

// Level Zero's other flags tune code for a GPU. Like Intel's driver, this one takes OpenCL's too.
std::string opencl_options(const std::string& flags) {
  std::string options = "-cl-std=CL3.0 -cl-kernel-arg-info";
  std::istringstream words(flags);
  for (std::string flag, level; words >> flag;) {
    if (flag == "-ze-opt-level" && words >> level) flag += "=" + level;
    if (flag == "-ze-opt-disable" || flag == "-ze-opt-level=0") flag = "-cl-opt-disable";
    if (flag.rfind("-ze-", 0) != 0) options += " " + flag;
  }
  return options;
}

std::string log_of(const Shared<cl_program>& program) {
  if (!program) return "";
  return info<std::string>(clGetProgramBuildInfo, program.get(), opencl().device,
                           CL_PROGRAM_BUILD_LOG);
}

void compile(const Input& input, Module& module, std::string& log) {
  if (!read_symbols(input.spirv, module.symbols)) {
    log += "The input is not SPIR-V.\n";
    throw ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  }
  cl_int error;
  auto compiled =
      share(clCreateProgramWithIL(opencl().context, input.spirv.data(), input.spirv.size(), &error),
            clReleaseProgram);
  if (!error) {
    error = clCompileProgram(compiled.get(), 0, nullptr, opencl_options(input.flags).c_str(), 0,
                             nullptr, nullptr, nullptr, nullptr);
  }
  log += log_of(compiled);
  if (error) log += "OpenCL's compiler failed with " + std::to_string(error) + ".\n";
  require(!error, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  module.objects.push_back(compiled);
}

// Null on failure.
Shared<cl_program> link(const std::vector<Module*>& modules, std::string& log) {
  std::vector<cl_program> objects;
  for (Module* module : modules) {
    for (auto& compiled : module->objects) objects.push_back(compiled.get());
  }
  cl_int error;
  auto program = share(clLinkProgram(opencl().context, 0, nullptr, nullptr, objects.size(),
                                     objects.data(), nullptr, nullptr, &error),
                       clReleaseProgram);
  log += log_of(program);
  if (error) log += "OpenCL's linker failed with " + std::to_string(error) + ".\n";
  return error ? nullptr : program;
}

bool imports_from_elsewhere(const Module& module) {
  auto& [kernels, imports, exports] = module.symbols;
  return !std::includes(exports.begin(), exports.end(), imports.begin(), imports.end());
}

// Where to write the log: in a new object if the program asks for one, even if the call then fails.
std::string& open_log(ze_module_build_log_handle_t* out, std::string& unwanted) {
  if (!out) return unwanted;
  give(out, {});
  return (*out)->text;
}

void create(ze_context_handle_t, ze_device_handle_t device, const ze_module_desc_t* desc,
            ze_module_handle_t* out, ze_module_build_log_handle_t* out_log) {
  std::string unwanted, &log = open_log(out_log, unwanted);
  object(device);
  std::vector<Input> inputs = inputs_of(pointee(desc));
  Module module;
  module.native_binary = pack(inputs);
  for (const Input& input : inputs) compile(input, module, log);
  module.program = link({&module}, log);
  require(module.program || imports_from_elsewhere(module), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  give(out, std::move(module));
}

// The modules that were unlinked get one program, with its own copy of the others' variables.
void dynamic_link(uint32_t count, ze_module_handle_t* handles,
                  ze_module_build_log_handle_t* out_log) {
  std::string unwanted, &log = open_log(out_log, unwanted);
  std::vector<Module*> modules(&pointee(handles), handles + count), unlinked;
  for (Module* module : modules) {
    if (!object(module).program) unlinked.push_back(module);
  }
  if (unlinked.empty()) return;
  auto program = link(modules, log);
  require(program != nullptr, ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
  for (Module* module : unlinked) module->program = program;
}

void get_native_binary(ze_module_handle_t module, size_t* size, uint8_t* out) {
  give_bytes(module->native_binary, size, out);
}

void get_kernel_names(ze_module_handle_t module, uint32_t* count, const char** names) {
  auto& kernels = module->symbols.kernels;
  size_t wanted = negotiate(count, names, kernels.size());
  for (size_t i = 0; i < wanted; ++i) names[i] = kernels[i].c_str();
}

void get_properties(ze_module_handle_t module, ze_module_properties_t* out) {
  cleared(out).flags = imports_from_elsewhere(*module) ? ZE_MODULE_PROPERTY_FLAG_IMPORTS : 0;
}

void get_log(ze_module_build_log_handle_t log, size_t* size, char* out) {
  give_bytes(log->text + '\0', size, out);
}

}  // namespace

TABLE(Module, ze_module_dditable_t) {
  table.pfnCreate = entry<create>;
  table.pfnDestroy = entry<destroy<ze_module_handle_t>>;
  table.pfnDynamicLink = entry<dynamic_link>;
  table.pfnGetNativeBinary = entry<get_native_binary>;
  table.pfnGetKernelNames = entry<get_kernel_names>;
  table.pfnGetProperties = entry<get_properties>;
}

TABLE(ModuleBuildLog, ze_module_build_log_dditable_t) {
  table.pfnDestroy = entry<destroy<ze_module_build_log_handle_t>>;
  table.pfnGetString = entry<get_log>;
}

}  // namespace cpu
