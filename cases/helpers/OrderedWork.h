#include <functional>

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
