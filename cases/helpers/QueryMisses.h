// Collects the names of the queries that a sweep found wrong, so that one run reports them all.
class QueryMisses {
 public:
  void add(const std::string& name) { names_ += (names_.empty() ? "" : ", ") + name; }
  void check(const std::string& name, bool is_right) {
    if (!is_right) add(name);
  }
  std::string text() const { return names_.empty() ? "none" : names_; }

 private:
  std::string names_;
};
