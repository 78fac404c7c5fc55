// Checks that a call keeps its place in a stream.
#pragma once

#include <functional>

#include "arrays.h"
#include "buffers.h"
#include "bytes.h"
#include "graphs.h"
#include "streams.h"
#include "transfer_shapes.h"

// A call that gives a stream work, and the memory that it reads and writes. Each check of it gives
// "none", or says what went wrong first.
class OrderedWork {
 public:
  using Call = std::function<hipError_t(hipStream_t)>;
  // The shape of the memory, for the calls that take rows and slices.
  static constexpr size_t kWidth = 256, kRows = 16, kSize = kWidth * kRows;
  // What a fill writes to each byte.
  static constexpr int kFill = 0x2A;

  // Work that copies `in` to `out`.
  template <typename In, typename Out>
  OrderedWork(In& in, Out& out, Call call)
      : call(call),
        in_(&in),
        out_(out),
        in_is_host_(std::is_same_v<In, PinnedBuffer>),
        out_is_host_(std::is_same_v<Out, PinnedBuffer>) {}
  // Work that fills device memory.
  OrderedWork(Buffer& out, Call call) : call(call), out_(out) {}

  // Gives the work an input that differs for each seed, and clears its output.
  void prepare(unsigned seed) {
    if (in_) in_->write(pattern(size(), seed));
    out_.write(blank(size()));
  }
  Bytes result_for(unsigned seed) const {
    return in_ ? pattern(size(), seed) : Bytes(size(), kFill);
  }
  Bytes output() const { return out_.read(); }
  size_t size() const { return out_.size(); }

  // The first use of a call may load code, and wait for the device to do so.
  void warm_up(hipStream_t stream) {
    prepare(1);
    REQUIRE(call(stream));
    REQUIRE(hipDeviceSynchronize());
  }

  // Gives the call the stream `given`, between work on `stream` that it must follow and precede.
  std::string miss_between(hipStream_t stream, hipStream_t given) {
    PinnedBuffer fresh(size()), junk(pattern(size(), 3)), seen(size());
    const bool is_on_device = !in_is_host_ && !out_is_host_;
    prepare(1);
    // A call that does not wait reads the old input, or has its output overwritten.
    if (out_is_host_ && in_) in_->write(pattern(size(), in_is_host_ ? 1 : 2));
    const Drain drain;
    late(stream, [&] {
      (in_is_host_ ? *in_ : fresh).write(pattern(size(), 2));
      if (out_is_host_) out_.write(junk.read());
    });
    if (is_on_device) {
      if (in_) queue_copy(*in_, fresh, hipMemcpyHostToDevice, stream);
      queue_copy(out_, junk, hipMemcpyHostToDevice, stream);
    }
    const hipError_t status = call(given);
    if (status == hipErrorNotSupported) REQUIRE(status);
    if (status != hipSuccess) return "refused with status " + std::to_string(status);
    // Later work that does not wait misses the output, or spoils the input.
    if (is_on_device) queue_copy(seen, out_, hipMemcpyDeviceToHost, stream);
    ordered_callback(stream, [&] {
      if (out_is_host_) seen.write(out_.read());
      if (in_is_host_) in_->write(pattern(size(), 4));
    });
    REQUIRE(hipDeviceSynchronize());

    const Bytes last = output(), wanted = result_for(2);
    if (last == wanted && (seen.read() == wanted || (in_is_host_ && !out_is_host_))) return "none";
    if (is_on_device) skip_unless_copies_keep_order(stream);
    if (last == wanted || last == pattern(size(), 4)) return "later work did not wait for it";
    if (last == junk.read() || last == result_for(1)) return "it did not follow earlier work";
    return "its result is wrong";
  }

  const Call call;

 private:
  // Queued actions refer to local buffers, so they must end before an early return frees those.
  struct Drain {
    ~Drain() { (void)hipDeviceSynchronize(); }
  };

  static void queue_copy(Buffer& to, const Buffer& from, hipMemcpyKind kind, hipStream_t stream) {
    REQUIRE(hipMemcpyAsync(to.data(), from.data(), to.size(), kind, stream));
  }

  // Order in device memory is seen through uploads and downloads, which have cases of their own.
  void skip_unless_copies_keep_order(hipStream_t stream) {
    PinnedBuffer sent(size()), received(size());
    const Drain drain;
    late(stream, [&] { sent.write(pattern(size(), 5)); });
    queue_copy(out_, sent, hipMemcpyHostToDevice, stream);
    queue_copy(received, out_, hipMemcpyDeviceToHost, stream);
    REQUIRE(hipDeviceSynchronize());
    SKIP_UNLESS(received.read() == pattern(size(), 5),
                "hipMemcpyAsync is out of order, so no other call's order can be seen");
  }

  Buffer* in_ = nullptr;
  Buffer& out_;
  bool in_is_host_ = false, out_is_host_ = false;
};

// An array that is read and written whole, as a buffer is. It has no guards.
class OrderedArray : public Buffer {
 public:
  OrderedArray(size_t width, size_t rows)
      : Buffer(width * rows), width_(width), array_(width, rows > 1 ? rows : 0) {
    base_ = unused_.data();
  }

  operator hipArray_t() const { return array_; }

 private:
  void store(void*, const void* from, size_t size) override {
    const auto* bytes = static_cast<const unsigned char*>(from);
    write_array(array_, Bytes(bytes, bytes + size), width_);
  }

  void load(void* to, const void*, size_t size) const override {
    std::memcpy(to, read_array(array_, width_, size / width_).data(), size);
  }

  size_t width_;
  Array array_;
  Bytes unused_ = Bytes(guarded_size());
};

// A device variable as a buffer. Its data starts at the offset `kGuardSize`.
class OrderedSymbol : public Buffer {
 public:
  OrderedSymbol(void* address, size_t size) : Buffer(size) { adopt(address); }

 private:
  void store(void* to, const void* from, size_t size) override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyHostToDevice));
    REQUIRE(hipStreamSynchronize(nullptr));
  }

  void load(void* to, const void* from, size_t size) const override {
    REQUIRE(hipMemcpy(to, from, size, hipMemcpyDeviceToHost));
  }
};

// A copy of one whole buffer to another, for a call of so many dimensions.
inline TransferStep ordered_copy_step(int dimensions, const Buffer& in, const Buffer& out) {
  const size_t rows = out.size() / OrderedWork::kWidth;
  return transfer_dense(dimensions, OrderedWork::kWidth, rows, out.data(), in.data());
}

// A fill of a whole buffer, for a call of so many dimensions whose value has `element` bytes.
inline TransferStep ordered_fill_step(int dimensions, size_t element, const Buffer& out) {
  const size_t rows = out.size() / OrderedWork::kWidth;
  TransferStep step = transfer_dense(dimensions, OrderedWork::kWidth, rows, out.data());
  step.value = transfer_repeated(OrderedWork::kFill, element);
  return step;
}

// A blocking stream that is held. Work on the per-thread stream passes it, and work on the null
// stream cannot.
class OrderBystander {
 public:
  OrderBystander() {
    // Not a callback, since a runtime may run them all on the thread that the gate holds.
    const Event reached;
    REQUIRE(hipEventRecord(reached, hipStreamPerThread));
    REQUIRE(hipStreamSynchronize(hipStreamPerThread));
    SKIP_UNLESS(is_still_held(), "the per-thread stream cannot run beside a blocking stream");
  }
  ~OrderBystander() {
    gate_.open();
    CLEANUP(hipStreamSynchronize(stream_));
  }

  bool is_still_held() const { return !gate_.has_passed(); }

 private:
  const Stream stream_{hipStreamDefault};
  Gate gate_{stream_, 2000};
};

// Runs a check on each kind of stream that can be created, and on the null stream if that is
// wanted. It gives "none", or the first miss with its kind of stream.
inline std::string order_on_each_stream(const std::function<std::string(hipStream_t)>& check,
                                        bool with_null = true) {
  std::string miss = check(Stream());
  if (miss != "none") return "on a non-blocking stream: " + miss;
  miss = check(Stream(hipStreamDefault));
  if (miss != "none") return "on a blocking stream: " + miss;
  miss = check(UrgentStream());
  if (miss != "none") return "on a stream of the greatest priority: " + miss;
  miss = with_null ? check(nullptr) : "none";
  return miss == "none" ? miss : "on the null stream: " + miss;
}

// Whether the work keeps its place on each kind of stream.
inline std::string order_miss(OrderedWork& work, bool with_null = true) {
  work.warm_up(Stream());
  return order_on_each_stream([&](hipStream_t stream) { return work.miss_between(stream, stream); },
                              with_null);
}

// The same, for a call that refuses the null stream or takes it for another.
inline std::string order_created_miss(OrderedWork& work) { return order_miss(work, false); }

// Whether the work keeps its place on the per-thread stream.
inline std::string order_per_thread_miss(OrderedWork& work) {
  work.warm_up(Stream());
  return work.miss_between(hipStreamPerThread, hipStreamPerThread);
}

// Whether the call returns while its stream is held, and does its work afterwards.
inline std::string order_prompt_miss(OrderedWork& work) {
  const Stream stream;
  work.warm_up(stream);
  work.prepare(2);
  Gate gate(stream, 1500);
  SKIP_UNLESS(!gate.has_passed(), "an earlier call waited for the stream");
  REQUIRE(work.call(stream));
  const bool has_waited = gate.has_passed();
  gate.open();
  REQUIRE(hipDeviceSynchronize());
  if (has_waited) return "the call waited for its stream";
  return work.output() == work.result_for(2) ? "none" : "its result is wrong";
}

// Whether a call that is given no stream uses its thread's own. The null stream would keep the same
// order, but would also wait for a blocking stream that is held.
inline std::string order_spt_miss(OrderedWork& work) {
  work.warm_up(nullptr);
  const std::string miss = work.miss_between(hipStreamPerThread, nullptr);
  if (miss != "none") return miss;
  work.prepare(2);
  const OrderBystander bystander;
  REQUIRE(work.call(nullptr));
  REQUIRE(hipStreamSynchronize(hipStreamPerThread));
  return bystander.is_still_held() ? "none" : "it waited for an unrelated blocking stream";
}

// Whether captured work waits for a launch, is done at each one, and is part of the stream's chain.
inline std::string order_capture_miss(OrderedWork& work) {
  const Stream stream, other;
  work.warm_up(stream);
  work.prepare(1);
  Capture capture(stream);
  REQUIRE(work.call(stream));
  REQUIRE(work.call(stream));
  const Graph graph(capture.end());
  REQUIRE(hipDeviceSynchronize());
  if (work.output() != blank(work.size())) return "it ran during the capture";

  const GraphExec exec(graph);
  unsigned launch = 0;
  for (const hipStream_t on : {hipStream_t(stream), hipStream_t(stream), hipStream_t(other)}) {
    work.prepare(++launch + 1);
    exec.run(on);
    if (work.output() != work.result_for(launch + 1)) {
      return "its result is wrong after launch " + std::to_string(launch);
    }
  }
  hipGraphNode_t roots[16] = {};
  size_t count = 16;
  REQUIRE(hipGraphGetRootNodes(graph, roots, &count));
  return roots[1] ? "the second of two calls does not depend on the first" : "none";
}

// Shows whether a stream's next work waits for a gate elsewhere. That work is an event's record,
// since a runtime may run all callbacks on one thread, where they would wait for any gate.
inline bool order_comes_after(hipStream_t stream, const Gate& gate) {
  const Event reached;
  REQUIRE(hipEventRecord(reached, stream));
  REQUIRE(hipEventSynchronize(reached));
  const bool has_waited = gate.has_passed();
  REQUIRE(hipDeviceSynchronize());
  return has_waited;
}
