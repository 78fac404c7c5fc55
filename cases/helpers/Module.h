class Module {
 public:
  explicit Module(const std::string& code) {
    start_runtime();
    REQUIRE(hipModuleLoadData(&module_, code.data()));
  }
  // Takes over a module that another call loaded.
  explicit Module(hipModule_t module) : module_(module) {}
  Module(const Module&) = delete;
  ~Module() { CLEANUP(hipModuleUnload(module_)); }

  operator hipModule_t() const { return module_; }

 private:
  hipModule_t module_ = nullptr;
};
