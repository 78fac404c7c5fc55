// Further kinds of memory to copy and fill.
#pragma once

#include "buffers.h"
#include "bytes.h"
#include "devices.h"
#include "transfer_sweeps.h"

// Skips the case unless the device has this many GiB free, which is far more than the case takes.
inline void transfer_needs_room(size_t gibibytes) {
  size_t available = 0, total = 0;
  REQUIRE(hipMemGetInfo(&available, &total));
  SKIP_UNLESS(std::min(available, total) >> 30 >= gibibytes, "the device has too little room");
}

// Live allocations, each of which holds a pattern of its own from its first byte to its last.
class TransferBlocks {
 public:
  // Gives "none", or what is wrong with the new block's address.
  std::string add(void* memory, size_t size) {
    const uintptr_t start = reinterpret_cast<uintptr_t>(memory);
    if (start == 0) return words(size) + " is null";
    // The widest built-in vector types need this much.
    if (start % 16 != 0) return words(size) + " is not aligned to 16 bytes";
    for (const Block& other : blocks_) {
      const uintptr_t taken = reinterpret_cast<uintptr_t>(other.memory);
      if (start < taken + other.size && taken < start + size) {
        return words(size) + " overlaps " + words(other.size);
      }
    }
    blocks_.push_back({memory, size, ++seed_});
    REQUIRE(hipMemcpy(memory, transfer_pattern(size, seed_).data(), size, hipMemcpyDefault));
    return "none";
  }

  // Gives "none", or the first block that has lost its pattern.
  std::string first_spoilt() const {
    for (const Block& block : blocks_) {
      Bytes got(block.size);
      REQUIRE(hipMemcpy(got.data(), block.memory, block.size, hipMemcpyDefault));
      if (got == transfer_pattern(block.size, block.seed)) continue;
      const Bytes control = transfer_pattern(block.size);
      SKIP_UNLESS(DeviceBuffer(control).read() == control,
                  "hipMemcpy cannot write and read back this much memory");
      return words(block.size) + " lost its data";
    }
    return "none";
  }

  // Forgets every `stride`-th block, and gives those for the case to free.
  std::vector<void*> take_every(size_t stride) {
    REQUIRE(hipDeviceSynchronize());
    std::vector<void*> taken;
    std::vector<Block> kept;
    for (size_t i = 0; i < blocks_.size(); ++i) {
      if (i % stride == 0) {
        taken.push_back(blocks_[i].memory);
      } else {
        kept.push_back(blocks_[i]);
      }
    }
    blocks_ = kept;
    return taken;
  }

 private:
  struct Block {
    void* memory;
    size_t size;
    unsigned seed;
  };

  static std::string words(size_t size) { return "a block of " + std::to_string(size) + " bytes"; }

  std::vector<Block> blocks_;
  unsigned seed_ = 0;
};

// Device memory of more than 4 GiB. Only windows are written and read: at both ends, and across the
// offsets at which a signed and an unsigned 32-bit number wrap.
class TransferHugeBuffer {
 public:
  static constexpr size_t kPitch = 1 << 20, kRows = 4099, kSize = kPitch * kRows;
  static constexpr size_t kWindow = 4096, kSampled = 4 * kWindow;

  explicit TransferHugeBuffer(const Bytes& windows) {
    transfer_needs_room(32);
    REQUIRE(hipMalloc(&memory_, kSize));
    for (size_t i = 0; i < 4; ++i) {
      REQUIRE(hipMemcpy(window(i), &windows[i * kWindow], kWindow, hipMemcpyHostToDevice));
    }
    REQUIRE(hipDeviceSynchronize());
  }
  TransferHugeBuffer(const TransferHugeBuffer&) = delete;
  ~TransferHugeBuffer() { CLEANUP(hipFree(memory_)); }

  unsigned char* data() const { return static_cast<unsigned char*>(memory_); }

  Bytes windows() const {
    Bytes bytes(kSampled);
    REQUIRE(hipDeviceSynchronize());
    for (size_t i = 0; i < 4; ++i) {
      REQUIRE(hipMemcpy(&bytes[i * kWindow], window(i), kWindow, hipMemcpyDeviceToHost));
    }
    return bytes;
  }

  static size_t window_start(size_t index) {
    const size_t starts[] = {0, (size_t{1} << 31) - 2048, (size_t{1} << 32) - 1024,
                             kSize - kWindow};
    return starts[index];
  }

 private:
  unsigned char* window(size_t index) const { return data() + window_start(index); }

  void* memory_ = nullptr;
};

// Registered host memory that is reached only through its device pointer.
class TransferMappedBuffer : public Buffer {
 public:
  explicit TransferMappedBuffer(size_t size) : Buffer(size), host_(size) {
    void* memory = nullptr;
    REQUIRE(hipHostGetDevicePointer(&memory, host_.base(), 0));
    adopt(memory);
  }

  // The same memory, as the host sees it.
  RegisteredBuffer& host() { return host_; }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDefault));
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDefault));
  }

  RegisteredBuffer host_;
};

// Memory of device 1. That device is current only while the buffer is made.
class TransferPeerBuffer : public DeviceBuffer {
 public:
  explicit TransferPeerBuffer(size_t size) : TransferPeerBuffer(size, OnDevice(1)) {}

 private:
  TransferPeerBuffer(size_t size, const OnDevice&) : DeviceBuffer(size) {}
};

// A device variable as a buffer. `Locate` gives its address.
template <void* (*Locate)()>
class TransferSymbolBuffer : public Buffer {
 public:
  explicit TransferSymbolBuffer(size_t size) : Buffer(size) { adopt(Locate()); }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDeviceToHost));
  }
};
