// Device memory that hipMalloc did not make, and checks that a copy or a fill serves it alike.
#pragma once

#include <unistd.h>

#include <functional>
#include <memory>

#include "transfer_memory.h"
#include "virtual_memory.h"

// Memory that only copies can reach.
class CopiedBuffer : public Buffer {
 protected:
  using Buffer::Buffer;

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDeviceToHost));
  }
};

// Stream-ordered memory.
class PoolBuffer : public CopiedBuffer {
 public:
  explicit PoolBuffer(size_t size) : CopiedBuffer(size) {
    void* memory = nullptr;
    REQUIRE(hipMallocAsync(&memory, guarded_size(), nullptr));
    REQUIRE(hipStreamSynchronize(nullptr));
    adopt(memory);
  }
  ~PoolBuffer() override {
    CLEANUP(hipFreeAsync(base_, nullptr));
    CLEANUP(hipStreamSynchronize(nullptr));
  }
};

// Physical blocks that are mapped side by side, each of some granules.
class AdjacentMappings {
 public:
  AdjacentMappings(size_t count, size_t granules) : part(granules * smallest_block()) {
    const hipMemAllocationProp wanted = block_properties();
    REQUIRE(hipMemAddressReserve(address_.output(), count * part, 0, Address(), 0));
    while (blocks.size() < count) {
      REQUIRE(hipMemCreate(&blocks.emplace_back(), part, &wanted, 0));
      REQUIRE(hipMemMap(at(blocks.size() - 1), part, 0, blocks.back(), 0));
    }
  }
  AdjacentMappings(const AdjacentMappings&) = delete;
  ~AdjacentMappings() {
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (is_mapped) CLEANUP(hipMemUnmap(at(i), part));
      CLEANUP(hipMemRelease(blocks[i]));
    }
    CLEANUP(hipMemAddressFree(address_, blocks.size() * part));
  }

  unsigned char* start(size_t block) const {
    return static_cast<unsigned char*>(address_.get()) + block * part;
  }
  Address at(size_t block) const {
    Address address;
    *static_cast<void**>(address.output()) = start(block);
    return address;
  }
  void allow(size_t block, hipMemAccessFlags flags = hipMemAccessFlagsProtReadWrite) const {
    const hipMemAccessDesc access{first_device(), flags};
    REQUIRE(hipMemSetAccess(at(block), part, &access, 1));
  }

  const size_t part;
  std::vector<hipMemGenericAllocationHandle_t> blocks;
  bool is_mapped = true;

 private:
  Address address_;
};

// The access that device 0 has to each of them.
inline std::vector<unsigned long long> access_to(const AdjacentMappings& mappings) {
  const hipMemLocation device = first_device();
  std::vector<unsigned long long> flags(mappings.blocks.size(), 12345);
  for (size_t i = 0; i < flags.size(); ++i) {
    REQUIRE(hipMemGetAccess(&flags[i], &device, mappings.at(i)));
  }
  return flags;
}

// Virtual memory whose two halves lie in different physical blocks.
class SplitBuffer : public CopiedBuffer {
 public:
  explicit SplitBuffer(size_t size)
      : CopiedBuffer(size), halves_(2, guarded_size() / smallest_block() + 1) {
    halves_.allow(0);
    halves_.allow(1);
    adopt(halves_.start(1) - guarded_size() / 512 * 256);
  }

 private:
  AdjacentMappings halves_;
};

struct alignas(256) VariableHalf {
  unsigned char bytes[640 << 10];
};

// An array, since only that turns into the address which a graph's calls take.
using VariableRoom = VariableHalf[2];

__device__ VariableRoom variable_room = {};

__global__ void use_variable_room(int index) { variable_room[0].bytes[index] = 0; }

// A part of a device variable. Two can live at once.
class VariableBuffer : public CopiedBuffer {
 public:
  explicit VariableBuffer(size_t size) : CopiedBuffer(size) {
    static unsigned made = 0;
    // A compiler may drop a variable that no kernel uses.
    if (made == 0) hipLaunchKernelGGL(use_variable_room, dim3(1), dim3(1), 0, nullptr, 0);
    adopt(halves()[made++ % 2].bytes);
  }

  static size_t offset_of(const unsigned char* address) { return address - halves()->bytes; }

 private:
  static VariableHalf* halves() {
    void* address = nullptr;
    REQUIRE(hipGetSymbolAddress(&address, HIP_SYMBOL(variable_room)));
    return static_cast<VariableHalf*>(address);
  }
};

// A short step, one that holds most of the bytes and so crosses the middle, and a single byte.
inline TransferSteps transfer_crossing_steps(int dimensions) {
  if (dimensions == 1) {
    return {TransferStep::span(33, 1, 2), TransferStep::span(9001, 5, 3), TransferStep::span(1, 3)};
  }
  const size_t depth = transfer_depth(dimensions), z = depth > 1 ? 1 : 0;
  return {{37, 2, 1, {53, 3, 2, 1}, {71, 4, 5, 2}},
          {131, 33, depth, {160, 35, 4, 1, z}, {192, 34, 8, 0}},
          {1, 1, 1, {7, 3, 2, 1}, {5, 4, 1, 2}}};
}

using CopyOfAStep = std::function<void(const TransferStep&, hipMemcpyKind)>;

// Gives "none", or the first step that wrote wrongly, or says that the source was changed.
template <typename From, typename To>
std::string copies_miss(const TransferSteps& steps, hipMemcpyKind kind, const CopyOfAStep& copy) {
  const TransferCopies<From, To> sweep(steps);
  for (const TransferStep& step : sweep.steps()) copy(step, kind);
  const std::string miss = sweep.first_miss();
  return miss != "none" || sweep.source_is_unchanged() ? miss : "the source was changed";
}

// The same in each direction that is named, with `Memory` on the device's side.
template <typename Memory, typename Host = HostBuffer>
std::string copies_miss(const TransferSteps& steps, const std::vector<std::string>& directions,
                        const CopyOfAStep& copy) {
  for (const std::string& direction : directions) {
    const std::string miss =
        direction == "host-to-device"
            ? copies_miss<Host, Memory>(steps, hipMemcpyHostToDevice, copy)
        : direction == "device-to-host"
            ? copies_miss<Memory, Host>(steps, hipMemcpyDeviceToHost, copy)
            : copies_miss<Memory, Memory>(steps, hipMemcpyDeviceToDevice, copy);
    if (miss != "none") return direction + ": " + miss;
  }
  return "none";
}

// Pageable memory with the size and the windows of a TransferHugeBuffer. Only pages that are
// written take room.
class HugeHostBuffer {
 public:
  explicit HugeHostBuffer(const Bytes& windows) {
    const double room = double(sysconf(_SC_AVPHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    SKIP_UNLESS(data() && room > 8.0 * Huge::kSize, "the host has too little room");
    for (size_t i = 0; i < 4; ++i) std::memcpy(window(i), &windows[i * kWindow], kWindow);
  }

  unsigned char* data() const { return static_cast<unsigned char*>(memory_.get()); }
  Bytes windows() const {
    Bytes bytes;
    REQUIRE(hipDeviceSynchronize());
    for (size_t i = 0; i < 4; ++i) bytes.insert(bytes.end(), window(i), window(i) + kWindow);
    return bytes;
  }

 private:
  using Huge = TransferHugeBuffer;
  static constexpr size_t kWindow = Huge::kWindow;

  unsigned char* window(size_t index) const { return data() + Huge::window_start(index); }

  std::unique_ptr<void, void (*)(void*)> memory_{std::calloc(Huge::kSize, 1), std::free};
};
