// Runs a copy or a fill over a list of shapes, and finds the first wrong byte.
#pragma once

#include "arrays.h"
#include "buffers.h"
#include "bytes.h"
#include "transfer_shapes.h"

// A pattern that is quick to make at any size. Its period is prime, so a misplaced chunk shows.
inline Bytes transfer_pattern(size_t size, unsigned seed = 1) {
  const Bytes period = pattern(std::min<size_t>(size, 65521), seed);
  Bytes bytes(size);
  for (size_t at = 0; at < size; at += period.size()) {
    std::memcpy(&bytes[at], period.data(), std::min(period.size(), size - at));
  }
  return bytes;
}

// Gives each step a slot of its own in one buffer, which is preset once and read back once.
template <typename To>
class TransferSweep {
 public:
  const TransferSteps& steps() const { return steps_; }

  // Waits for the device. Gives "none", or the first step whose slot is not as it should be.
  std::string first_miss() const {
    REQUIRE(hipDeviceSynchronize());
    const Bytes got = destination_.read();
    for (size_t i = 0; i < steps_.size(); ++i) {
      const size_t start = slots_[i], size = slots_[i + 1] - start;
      const std::string miss = steps_[i].miss(&got[start], &expected_[start], size, kMargin);
      if (miss == "none") continue;
      SKIP_UNLESS(can_be_checked(), "hipMemcpy cannot preset and read back this much memory");
      return miss;
    }
    return destination_.guards_intact() ? "none" : "a guard zone was written";
  }

 protected:
  static constexpr size_t kMargin = 256;

  explicit TransferSweep(const TransferSteps& steps)
      : steps_(steps),
        slots_(slots(steps, &TransferStep::to)),
        destination_(slots_.back()),
        expected_(blank(slots_.back())) {
    for (size_t i = 0; i < steps_.size(); ++i) {
      steps_[i].destination = destination_.data() + slots_[i] + kMargin;
    }
  }

  // Where each slot starts, and then where the last one ends.
  static std::vector<size_t> slots(const TransferSteps& steps, Box TransferStep::* side) {
    std::vector<size_t> starts{0};
    for (const TransferStep& step : steps) {
      const size_t reach = (step.*side).offset(0, step.depth);
      starts.push_back(starts.back() + (reach / kMargin + 3) * kMargin);
    }
    return starts;
  }

  unsigned char* expected_row(const TransferStep& step, size_t row, size_t slice) {
    return &expected_[step.destination - destination_.data() + step.to.offset(row, slice)];
  }

  TransferSteps steps_;

 private:
  // A fault in the copies that prepare and read the buffers is not that of the function under test.
  bool can_be_checked() const {
    const Bytes bytes = transfer_pattern(destination_.size(), 3);
    return std::memcmp(DeviceBuffer(bytes).read().data(), bytes.data(), bytes.size()) == 0;
  }

  std::vector<size_t> slots_;
  To destination_;
  Bytes expected_;
};

// A sweep of copies between two kinds of buffer. The case makes each of `steps()`.
template <typename From, typename To>
class TransferCopies : public TransferSweep<To> {
 public:
  explicit TransferCopies(const TransferSteps& steps)
      : TransferSweep<To>(steps), source_(this->slots(steps, &TransferStep::from).back()) {
    const Bytes bytes = transfer_pattern(source_.size());
    source_.write(bytes);
    const std::vector<size_t> starts = this->slots(steps, &TransferStep::from);
    for (size_t i = 0; i < steps.size(); ++i) {
      TransferStep& step = this->steps_[i];
      const size_t origin = starts[i] + this->kMargin;
      step.source = source_.data() + origin;
      for (size_t slice = 0; slice < step.depth; ++slice) {
        for (size_t row = 0; row < step.height; ++row) {
          std::memcpy(this->expected_row(step, row, slice),
                      &bytes[origin + step.from.offset(row, slice)], step.width);
        }
      }
    }
  }

  bool source_is_unchanged() const { return source_.read() == transfer_pattern(source_.size()); }

 private:
  From source_;
};

// A sweep of fills with elements of some size. The case makes each of `steps()`.
template <typename To>
class TransferFills : public TransferSweep<To> {
 public:
  explicit TransferFills(const TransferSteps& steps, size_t element = 1)
      : TransferSweep<To>(as_fills(steps, element)) {
    for (const TransferStep& step : this->steps_) {
      Bytes line(step.width);
      std::memcpy(line.data(), &step.value, element);
      for (size_t done = element; done < step.width; done *= 2) {
        std::memcpy(&line[done], line.data(), std::min(done, step.width - done));
      }
      for (size_t slice = 0; slice < step.depth; ++slice) {
        for (size_t row = 0; row < step.height; ++row) {
          std::memcpy(this->expected_row(step, row, slice), line.data(), step.width);
        }
      }
    }
  }

 private:
  // Rounds each shape up to whole elements, and gives it a value.
  static TransferSteps as_fills(TransferSteps steps, size_t element) {
    // Zero, unlike bytes, like bytes, and each size's sign bit and upper half.
    const unsigned values[] = {0x12345678, 0,    0xFFFFFFFF, 0x89ABCDEF, 0,         1,
                               0x80,       0xFF, 0x8000,     0x80000000, 0x07070707};
    const auto whole = [&](size_t bytes) { return (bytes + element - 1) / element * element; };
    size_t count = 0;
    for (TransferStep& step : steps) {
      step.from = {0, 0};
      step.width = whole(step.width);
      step.to.x = whole(step.to.x);
      step.to.pitch = std::max(whole(step.to.pitch), step.to.x + step.width);
      step.value = values[count++ % std::size(values)];
    }
    return steps;
  }
};

// An array with elements of 1, 4 or 16 bytes, as large as a box's pitch and rows.
class TransferArray {
 public:
  // With no slices, it is a 2D array. With one row as well, it is a 1D array.
  TransferArray(const Box& box, size_t slices, size_t element)
      : pitch_(box.pitch), extent_(make_hipExtent(box.pitch / element, box.rows, slices)) {
    hipChannelFormatDesc format = byte_format();
    if (element > 1) format.x = 32;
    if (element > 4) format.y = format.z = format.w = 32;
    if (slices > 0) {
      REQUIRE(hipMalloc3DArray(&array_, &format, extent_, hipArrayDefault));
    } else {
      const size_t height = box.rows > 1 ? box.rows : 0;
      REQUIRE(hipMallocArray(&array_, &format, extent_.width, height, hipArrayDefault));
    }
  }
  TransferArray(const TransferArray&) = delete;
  ~TransferArray() { CLEANUP(hipFreeArray(array_)); }

  operator hipArray_t() const { return array_; }
  size_t size() const { return pitch_ * extent_.height * std::max<size_t>(extent_.depth, 1); }

  void write(Bytes bytes) {
    if (extent_.depth == 0) return write_array(array_, bytes, pitch_);
    hipMemcpy3DParms copy = whole(hipMemcpyHostToDevice);
    copy.srcPtr = pitched(bytes);
    copy.dstArray = array_;
    REQUIRE(hipMemcpy3D(&copy));
    REQUIRE(hipDeviceSynchronize());
  }

  Bytes read() const {
    if (extent_.depth == 0) return read_array(array_, pitch_, extent_.height);
    Bytes bytes(size());
    hipMemcpy3DParms copy = whole(hipMemcpyDeviceToHost);
    copy.srcArray = array_;
    copy.dstPtr = pitched(bytes);
    REQUIRE(hipMemcpy3D(&copy));
    return bytes;
  }

 private:
  hipMemcpy3DParms whole(hipMemcpyKind kind) const {
    hipMemcpy3DParms copy{};
    copy.extent = extent_;
    copy.kind = kind;
    return copy;
  }

  hipPitchedPtr pitched(Bytes& bytes) const {
    return make_hipPitchedPtr(bytes.data(), pitch_, extent_.width, extent_.height);
  }

  size_t pitch_;
  hipExtent extent_;
  hipArray_t array_ = nullptr;
};

// Makes each step with elements of each size, through `copy(step, element, from, to)`, and gives
// the first miss or "none". `From` and `To` are buffers or `TransferArray`; a buffer's array is
// null.
template <typename From, typename To, typename Copy>
std::string transfer_with_arrays(const TransferSteps& steps, bool is_3d, Copy copy) {
  const auto make = [&](auto* type, const Box& box, size_t depth, size_t element) {
    using Memory = std::remove_pointer_t<decltype(type)>;
    if constexpr (std::is_same_v<Memory, TransferArray>) {
      return Memory(box, is_3d ? box.z + depth : 0, element);
    } else {
      return Memory(box.offset(0, depth));
    }
  };
  const auto made_ready = [](auto& memory, const Bytes& bytes,
                             unsigned char*& address) -> hipArray_t {
    memory.write(bytes);
    SKIP_UNLESS(memory.read() == bytes, "the memory cannot be preset and read back");
    if constexpr (std::is_same_v<decltype(memory), TransferArray&>) {
      return memory;
    } else {
      address = memory.data();
      return nullptr;
    }
  };
  // Bytes come last: a shim that takes them for words would write far past the array.
  for (size_t element : {4, 16, 1}) {
    for (TransferStep step : steps) {
      for (size_t* bytes :
           {&step.width, &step.from.pitch, &step.from.x, &step.to.pitch, &step.to.x}) {
        *bytes *= element;
      }
      auto source = make(static_cast<From*>(nullptr), step.from, step.depth, element);
      auto destination = make(static_cast<To*>(nullptr), step.to, step.depth, element);
      const Bytes sent = transfer_pattern(source.size());
      const Bytes before = transfer_pattern(destination.size(), 2);
      const hipArray_t from = made_ready(source, sent, step.source);
      const hipArray_t to = made_ready(destination, before, step.destination);
      REQUIRE(step.named(copy(step, element, from, to)));
      REQUIRE(hipDeviceSynchronize());
      const Bytes expected =
          step.to.copied(before, sent, step.from, step.width, step.height, step.depth);
      const std::string miss = step.miss(destination.read().data(), expected.data(), before.size());
      if (miss != "none") return std::to_string(element) + "-byte elements: " + miss;
    }
  }
  return "none";
}
