inline hipStreamBatchMemOpParams write_operation(uint32_t* word, uint32_t value) {
  hipStreamBatchMemOpParams write{};
  write.operation = hipStreamMemOpWriteValue32;
  write.writeValue.address = driver_pointer(word);
  write.writeValue.value = value;
  return write;
}
