inline void* at(void* buffer, size_t offset) { return static_cast<char*>(buffer) + offset; }

inline void* whole_pages(size_t size) { return std::aligned_alloc(4096, (size / 4096 + 1) * 4096); }

inline size_t& unused_pitch() {
  static thread_local size_t pitch;
  return pitch;
}

inline Bytes starting_bytes(size_t size, int seed) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = i * 7 + i / 251 + seed;
  return bytes;
}

// CRC-32, as zlib has it.
inline uint32_t checksum(const Bytes& bytes) {
  static const std::vector<uint32_t> table = [] {
    std::vector<uint32_t> remainders(256);
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t value = byte;
      for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ (value & 1 ? 0xedb88320 : 0);
      remainders[byte] = value;
    }
    return remainders;
  }();
  uint32_t sum = 0xffffffff;
  for (const unsigned char byte : bytes) sum = table[(sum ^ byte) & 255] ^ (sum >> 8);
  return ~sum;
}

inline void store(void* to, const Bytes& bytes) { std::memcpy(to, bytes.data(), bytes.size()); }

inline Bytes loaded(void* from, size_t size) {
  return Bytes(static_cast<unsigned char*>(from), static_cast<unsigned char*>(at(from, size)));
}

// A copy from pageable memory may return before it has arrived.
inline void upload(void* to, const Bytes& bytes) {
  REQUIRE(hipMemcpy(to, bytes.data(), bytes.size(), hipMemcpyHostToDevice));
  REQUIRE(hipDeviceSynchronize());
}

inline Bytes downloaded(void* from, size_t size) {
  Bytes bytes(size);
  REQUIRE(hipMemcpy(bytes.data(), from, size, hipMemcpyDeviceToHost));
  return bytes;
}

inline int greatest_priority() {
  int least = 0, greatest = 0;
  REQUIRE(hipDeviceGetStreamPriorityRange(&least, &greatest));
  return greatest;
}

// Each slice has one row more than is copied or filled.
inline hipPitchedPtr pitched(void* start, size_t pitch, size_t height) {
  return make_hipPitchedPtr(start, pitch, pitch, height + 1);
}

inline const hipMemcpy3DParms* box_copy(hipPitchedPtr to, hipPitchedPtr from, hipExtent extent,
                                        hipMemcpyKind direction) {
  static thread_local hipMemcpy3DParms copy;
  copy.dstPtr = to;
  copy.srcPtr = from;
  copy.extent = extent;
  copy.kind = static_cast<decltype(copy.kind)>(direction);
  return &copy;
}

__global__ void stir_on_device(void* to, void* from, int size, int addend) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) static_cast<uint8_t*>(to)[i] = static_cast<uint8_t*>(from)[i] * 5 + addend;
}

struct Stirring {
  uint8_t* to;
  uint8_t* from;
  int size, addend;
};

// Never freed, since a graph may run it again.
inline Stirring* stirring(void* to, void* from, int size, int addend) {
  return new Stirring{static_cast<uint8_t*>(to), static_cast<uint8_t*>(from), size, addend};
}

// The next call overwrites them, so the shim must have taken a copy.
inline void** plain_arguments(void* to, void* from, int size, int addend) {
  static thread_local Stirring task;
  static thread_local void* pointers[] = {&task.to, &task.from, &task.size, &task.addend};
  task = {static_cast<uint8_t*>(to), static_cast<uint8_t*>(from), size, addend};
  return pointers;
}

inline void stir_on_host(void* data) {
  const Stirring& task = *static_cast<Stirring*>(data);
  for (int i = 0; i < task.size; ++i) task.to[i] = task.from[i] * 5 + task.addend;
}

inline int& delay_milliseconds() {
  static int milliseconds = 50;
  return milliseconds;
}

// Holds a stream, so that work which does not wait for it overtakes it.
inline void take_a_while(void*) {
  std::this_thread::sleep_for(std::chrono::milliseconds(delay_milliseconds()));
}

template <void (*function)(void*)>
void as_callback(hipStream_t, hipError_t, void* data) {
  function(data);
}

template <typename Query>
hipError_t polled(Query query) {
  hipError_t status;
  while ((status = query()) == hipErrorNotReady) {
    std::this_thread::sleep_for(std::chrono::microseconds(300));
  }
  return status;
}

// A new thread must name its device before a call in the driver's style, or CUDA has no context.
inline void use_device(int device) {
  static thread_local int current = -1;
  if (device != current) REQUIRE(hipSetDevice(device));
  current = device;
}
