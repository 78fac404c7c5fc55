// Guarded memory of each kind.
#pragma once

#include "bytes.h"

// Memory between two guard zones, preset so that a missing write and an overrun both show.
class Buffer {
 public:
  static constexpr size_t kGuardSize = 512;
  static constexpr int kBlank = 0xEE;

  Buffer(const Buffer&) = delete;
  virtual ~Buffer() = default;

  template <typename T = unsigned char>
  T* data() const {
    return reinterpret_cast<T*>(base_ + kGuardSize);
  }
  size_t size() const { return size_; }
  // Where the allocation itself starts.
  unsigned char* base() const { return base_; }

  template <typename T = unsigned char>
  std::vector<T> read() const {
    return fetch<T>(kGuardSize, size_);
  }

  template <typename T>
  void write(const std::vector<T>& values) {
    store(data(), values.data(), values.size() * sizeof(T));
  }

  bool is_blank() const { return read() == Bytes(size_, kBlank); }

  bool guards_intact() const {
    const Bytes guard(kGuardSize, kBlank);
    return fetch(0, kGuardSize) == guard && fetch(kGuardSize + size_, kGuardSize) == guard;
  }

 protected:
  explicit Buffer(size_t size) : size_(size) {}

  size_t guarded_size() const { return size_ + 2 * kGuardSize; }

  void adopt(void* memory) {
    base_ = static_cast<unsigned char*>(memory);
    store(base_, Bytes(guarded_size(), kBlank).data(), guarded_size());
  }

  virtual void store(void* to, const void* from, size_t size) { std::memcpy(to, from, size); }
  virtual void load(void* to, const void* from, size_t size) const { std::memcpy(to, from, size); }

  unsigned char* base_ = nullptr;

 private:
  template <typename T = unsigned char>
  std::vector<T> fetch(size_t offset, size_t size) const {
    std::vector<T> values(size / sizeof(T));
    // Neither zero nor blank, so that a read-back that does nothing cannot pass.
    std::memset(static_cast<void*>(values.data()), 0xD5, values.size() * sizeof(T));
    load(values.data(), base_ + offset, values.size() * sizeof(T));
    return values;
  }

  size_t size_;
};

// What a buffer holds before anything writes to it.
inline Bytes blank(size_t size) { return Bytes(size, Buffer::kBlank); }

// Device memory. Reading and writing it go through the null stream.
class DeviceBuffer : public Buffer {
 public:
  explicit DeviceBuffer(size_t size) : Buffer(size) {
    void* memory = nullptr;
    REQUIRE(hipMalloc(&memory, guarded_size()));
    adopt(memory);
  }

  template <typename T>
  explicit DeviceBuffer(const std::vector<T>& values) : DeviceBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~DeviceBuffer() override { CLEANUP(hipFree(base_)); }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    // An upload from pageable memory may return early, and a non-blocking stream would race it.
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDeviceToHost));
  }
};

// Plain, pageable host memory.
class HostBuffer : public Buffer {
 public:
  explicit HostBuffer(size_t size) : Buffer(size) { adopt(new unsigned char[guarded_size()]); }

  template <typename T>
  explicit HostBuffer(const std::vector<T>& values) : HostBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~HostBuffer() override { delete[] base_; }
};

// Pinned host memory. Reading it waits for nothing.
class PinnedBuffer : public Buffer {
 public:
  explicit PinnedBuffer(size_t size) : Buffer(size) {
    void* memory = nullptr;
    REQUIRE(hipHostMalloc(&memory, guarded_size(), hipHostMallocDefault));
    adopt(memory);
  }

  template <typename T>
  explicit PinnedBuffer(const std::vector<T>& values) : PinnedBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~PinnedBuffer() override { CLEANUP(hipHostFree(base_)); }
};

// Whole pages of host memory, registered with the runtime. Reading it waits for nothing.
class RegisteredBuffer : public Buffer {
 public:
  explicit RegisteredBuffer(size_t size) : Buffer(size) {
    constexpr size_t kLargestPage = 1 << 16;
    const size_t rounded = (guarded_size() / kLargestPage + 1) * kLargestPage;
    adopt(std::aligned_alloc(kLargestPage, rounded));
    REQUIRE(hipHostRegister(base_, rounded, hipHostRegisterDefault));
  }

  template <typename T>
  explicit RegisteredBuffer(const std::vector<T>& values)
      : RegisteredBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~RegisteredBuffer() override {
    CLEANUP(hipHostUnregister(base_));
    std::free(base_);
  }
};

// Managed memory. Reading it waits for nothing.
class ManagedBuffer : public Buffer {
 public:
  explicit ManagedBuffer(size_t size) : Buffer(size) {
    void* memory = nullptr;
    REQUIRE(hipMallocManaged(&memory, guarded_size(), hipMemAttachGlobal));
    adopt(memory);
  }

  template <typename T>
  explicit ManagedBuffer(const std::vector<T>& values) : ManagedBuffer(values.size() * sizeof(T)) {
    write(values);
  }

  ~ManagedBuffer() override { CLEANUP(hipFree(base_)); }
};
