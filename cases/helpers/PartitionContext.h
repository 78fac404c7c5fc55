// An execution context on a small part of device 0, with one non-blocking stream.
class PartitionContext {
 public:
  PartitionContext() {
    hipDevResourceDesc_t description = nullptr;
    REQUIRE(hipDevResourceGenerateDesc(&description, &part, 1));
    REQUIRE(hipGreenCtxCreate(&context_, description, 0, 0));
    REQUIRE(hipExecutionCtxStreamCreate(&stream, context_, hipStreamNonBlocking, 0));
  }
  PartitionContext(const PartitionContext&) = delete;
  ~PartitionContext() {
    CLEANUP(hipStreamSynchronize(stream));
    CLEANUP(hipStreamDestroy(stream));
    CLEANUP(hipExecutionCtxDestroy(context_));
  }

  operator hipExecutionCtx_t() const { return context_; }

  hipDevResource part = partition_of(partition_source());
  hipStream_t stream = nullptr;

 private:
  hipExecutionCtx_t context_ = nullptr;
};
