// Program::kSource, compiled once a process, since that may take seconds.
inline const std::string& code_object() {
  static const std::string code = [] {
    Program program;
    REQUIRE(hiprtcCompileProgram(program, 0, nullptr));
    return code_of(program);
  }();
  return code;
}
