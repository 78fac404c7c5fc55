inline std::string code_of(hiprtcProgram compiled) {
  size_t size = 0;
  REQUIRE(hiprtcGetCodeSize(compiled, &size));
  std::string code(size, '\0');
  REQUIRE(hiprtcGetCode(compiled, code.data()));
  return code;
}
