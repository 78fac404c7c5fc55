#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>

#include "state.h"

namespace model {
namespace {

// A mask ends at its first entry that names no device.
std::vector<int> read_mask() {
  const char* mask = std::getenv("HIP_VISIBLE_DEVICES");
  std::istringstream entries(mask ? mask : "0,1");
  std::vector<int> visible;
  for (std::string entry; std::getline(entries, entry, ',');) {
    if (entry != "0" && entry != "1") break;
    if (std::count(visible.begin(), visible.end(), std::stoi(entry))) break;
    visible.push_back(std::stoi(entry));
  }
  return visible;
}

const std::vector<int>& visible_devices() {
  static const auto& visible = *new std::vector<int>(read_mask());
  return visible;
}

hipDeviceProp_t properties_of(int device) {
  hipDeviceProp_t properties{};
  std::snprintf(properties.name, sizeof properties.name, "Model device %d",
                physical_device(device));
  std::snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "model");
  std::memset(properties.uuid.bytes, 1 + physical_device(device), sizeof properties.uuid.bytes);
  properties.totalGlobalMem = kDeviceMemory;
  properties.sharedMemPerBlock = properties.totalConstMem = 1 << 16;
  properties.regsPerBlock = properties.l2CacheSize = 1 << 16;
  properties.warpSize = properties.memoryBusWidth = 32;
  properties.maxThreadsPerBlock = properties.maxThreadsPerMultiProcessor = 1024;
  std::fill_n(properties.maxThreadsDim, 3, 1024);
  std::fill_n(properties.maxGridSize, 3, 65535);
  properties.clockRate = properties.memoryClockRate = 1000 * 1000;
  properties.major = properties.multiProcessorCount = 1;
  properties.pciBusID = 1 + physical_device(device);
  properties.canMapHostMemory = properties.unifiedAddressing = 1;
  properties.managedMemory = properties.concurrentManagedAccess = 1;
  properties.sharedMemPerBlockOptin = properties.sharedMemPerMultiprocessor = 1 << 16;
  properties.maxSharedMemoryPerMultiProcessor = properties.regsPerMultiprocessor = 1 << 16;
  properties.maxBlocksPerMultiProcessor = 32;
  properties.hostRegisterSupported = properties.streamPrioritiesSupported = 1;
  return properties;
}

std::string bus_id(int device) {
  return "0000:0" + std::to_string(properties_of(device).pciBusID) + ":00.0";
}

template <typename Output, typename Value>
hipError_t answer(Output* output, int device, Value value) {
  if (!output) return hipErrorInvalidValue;
  if (!is_device(device)) return hipErrorInvalidDevice;
  *output = value(properties_of(device));
  return hipSuccess;
}

hipError_t answer_text(char* text, int length, int device, std::string (*value)(int)) {
  if (!text || length <= 0) return hipErrorInvalidValue;
  if (!is_device(device)) return hipErrorInvalidDevice;
  std::snprintf(text, length, "%s", value(device).c_str());
  return hipSuccess;
}

}  // namespace

// Never destroyed, since work may still be running at exit.
State& state() {
  static State& only = *new State;
  return only;
}

int device_count() { return static_cast<int>(visible_devices().size()); }

int physical_device(int device) { return visible_devices()[device]; }

int& current_device() {
  thread_local int device = 0;
  return device;
}

hipError_t hipInit(unsigned flags) { return flags == 0 ? hipSuccess : hipErrorInvalidValue; }

hipError_t hipRuntimeGetVersion(int* version) {
  if (!version) return hipErrorInvalidValue;
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int* version) { return model::hipRuntimeGetVersion(version); }

hipError_t hipGetDeviceCount(int* count) {
  if (!count) return hipErrorInvalidValue;
  *count = device_count();
  return *count ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipSetDevice(int device) {
  if (!is_device(device)) return hipErrorInvalidDevice;
  current_device() = device;
  return hipSuccess;
}

hipError_t hipGetDevice(int* device) { return model::hipDeviceGet(device, current_device()); }

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return answer(device, ordinal, [&](auto&&) { return ordinal; });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return answer(properties, device, [](auto&& all) { return all; });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return answer(uuid, device, [](auto&& all) { return all.uuid; });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return answer(bytes, device, [](auto&& all) { return all.totalGlobalMem; });
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return answer_text(name, length, device,
                     [](int which) { return std::string(properties_of(which).name); });
}

hipError_t hipDeviceGetPCIBusId(char* id, int length, int device) {
  const hipError_t status = answer_text(id, length, device, bus_id);
  // Unlike a name, an id is of no use once it is cut.
  return status == hipSuccess && bus_id(device) != id ? hipErrorInvalidValue : status;
}

hipError_t hipDeviceGetByPCIBusId(int* device, const char* id) {
  for (int candidate = 0; id && candidate < device_count(); ++candidate) {
    if (bus_id(candidate) == id) return model::hipDeviceGet(device, candidate);
  }
  return hipErrorInvalidValue;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  if (attribute < 0 || attribute >= hipDeviceAttributeAmdSpecificEnd) return hipErrorInvalidValue;
  return answer(value, device, [&](const hipDeviceProp_t& all) {
    std::map<hipDeviceAttribute_t, size_t> values = {
        {hipDeviceAttributeCanMapHostMemory, all.canMapHostMemory},
        {hipDeviceAttributeClockRate, all.clockRate},
        {hipDeviceAttributeComputeCapabilityMajor, all.major},
        {hipDeviceAttributeConcurrentManagedAccess, all.concurrentManagedAccess},
        {hipDeviceAttributeHostRegisterSupported, all.hostRegisterSupported},
        {hipDeviceAttributeL2CacheSize, all.l2CacheSize},
        {hipDeviceAttributeManagedMemory, all.managedMemory},
        {hipDeviceAttributeMaxBlockDimX, all.maxThreadsDim[0]},
        {hipDeviceAttributeMaxBlockDimY, all.maxThreadsDim[1]},
        {hipDeviceAttributeMaxBlockDimZ, all.maxThreadsDim[2]},
        {hipDeviceAttributeMaxBlocksPerMultiProcessor, all.maxBlocksPerMultiProcessor},
        {hipDeviceAttributeMaxGridDimX, all.maxGridSize[0]},
        {hipDeviceAttributeMaxGridDimY, all.maxGridSize[1]},
        {hipDeviceAttributeMaxGridDimZ, all.maxGridSize[2]},
        {hipDeviceAttributeMaxRegistersPerBlock, all.regsPerBlock},
        {hipDeviceAttributeMaxRegistersPerMultiprocessor, all.regsPerMultiprocessor},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, all.sharedMemPerBlock},
        {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, all.maxSharedMemoryPerMultiProcessor},
        {hipDeviceAttributeMaxThreadsPerBlock, all.maxThreadsPerBlock},
        {hipDeviceAttributeMaxThreadsPerMultiProcessor, all.maxThreadsPerMultiProcessor},
        {hipDeviceAttributeMemoryBusWidth, all.memoryBusWidth},
        {hipDeviceAttributeMemoryClockRate, all.memoryClockRate},
        {hipDeviceAttributeMultiprocessorCount, all.multiProcessorCount},
        {hipDeviceAttributePciBusId, all.pciBusID},
        {hipDeviceAttributeSharedMemPerBlockOptin, all.sharedMemPerBlockOptin},
        {hipDeviceAttributeSharedMemPerMultiprocessor, all.sharedMemPerMultiprocessor},
        {hipDeviceAttributeStreamPrioritiesSupported, all.streamPrioritiesSupported},
        {hipDeviceAttributeTotalConstantMemory, all.totalConstMem},
        {hipDeviceAttributeUnifiedAddressing, all.unifiedAddressing},
        {hipDeviceAttributeWarpSize, all.warpSize},
    };
    return static_cast<int>(values[attribute]);
  });
}

hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer) {
  if (!is_device(peer)) return hipErrorInvalidDevice;
  return answer(can, device, [&](auto&&) { return device != peer; });
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  if (flags != 0) return hipErrorInvalidValue;
  if (!is_device(peer) || peer == current_device()) return hipErrorInvalidDevice;
  const Lock lock(state().mutex);
  const bool is_new = state().peers.emplace(current_device(), peer).second;
  return is_new ? hipSuccess : hipErrorPeerAccessAlreadyEnabled;
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
  if (!is_device(peer)) return hipErrorInvalidDevice;
  const Lock lock(state().mutex);
  return state().peers.erase({current_device(), peer}) ? hipSuccess : hipErrorPeerAccessNotEnabled;
}

}  // namespace model
