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
