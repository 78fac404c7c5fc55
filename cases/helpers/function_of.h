inline hipFunction_t function_of(hipModule_t module, const char* name = "store") {
  hipFunction_t function = nullptr;
  REQUIRE(hipModuleGetFunction(&function, module, name));
  return function;
}
