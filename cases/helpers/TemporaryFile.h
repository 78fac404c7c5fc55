#include <unistd.h>

#include <fstream>
#include <iterator>

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& content = "") {
    const int descriptor = mkstemp(path_);
    SKIP_UNLESS(descriptor >= 0, "no temporary file can be made here");
    close(descriptor);
    std::ofstream(path_, std::ios::binary) << content;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_); }

  const char* path() const { return path_; }
  std::string read() const {
    std::ifstream file(path_, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  }

 private:
  char path_[32] = "/tmp/hip-probe-XXXXXX";
};
