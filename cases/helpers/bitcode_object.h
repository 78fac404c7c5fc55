// Program::kSource as bitcode, which the linkers take.
inline std::string bitcode_object() {
  Program program;
  const char* options[] = {"-fgpu-rdc"};
  size_t size = 0;
  REQUIRE(hiprtcCompileProgram(program, 1, options));
  REQUIRE(hiprtcGetBitcodeSize(program, &size));
  std::string bitcode(size, '\0');
  REQUIRE(hiprtcGetBitcode(program, bitcode.data()));
  return bitcode;
}
