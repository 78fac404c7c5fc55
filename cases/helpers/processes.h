// Second processes, and what a process prints.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <climits>
#include <fstream>
#include <iterator>

#include "common.h"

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

// What reaches standard output from `launch` until the device has been synchronised.
template <typename Launch>
std::string printed_during(Launch launch) {
  TemporaryFile file;
  const int original = dup(STDOUT_FILENO);
  FILE* capture = std::fopen(file.path(), "w");
  dup2(fileno(capture), STDOUT_FILENO);
  launch();
  CLEANUP(hipDeviceSynchronize());
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  std::fclose(capture);
  return file.read();
}

// Whether each line of `expected` is in the output, in order. A shim may log there too.
inline bool has_lines(const std::string& output, const std::string& expected) {
  for (size_t start = 0, reached = 0; start < expected.size();) {
    const std::string line = expected.substr(start, expected.find('\n', start) + 1 - start);
    const size_t found = output.find(line, reached);
    if (found == std::string::npos)
      return output.substr(reached, output.find('\n', reached) + 1 - reached) == line;
    start += line.size(), reached = found + line.size();
  }
  return true;
}

// Runs the same case in a second process, whose observations count too:
//
//   if (Peer::receive(handle)) { ...; return; }
//   ...
//   Peer::run(handle);
class Peer {
 public:
  // True in the second process, which gets the bytes that the first one sent.
  template <typename Message>
  static bool receive(Message& message) {
    const char* hex = std::getenv(kVariable);
    auto* bytes = reinterpret_cast<unsigned char*>(&message);
    for (size_t i = 0; hex && i < sizeof message; ++i) std::sscanf(hex + 2 * i, "%2hhx", bytes + i);
    return hex != nullptr;
  }

  // A copy of a file descriptor that the second process inherits.
  static int inheritable(int descriptor) { return dup(descriptor); }

  // Waits for the second process.
  template <typename Message>
  static void run(const Message& message) {
    std::string setting = std::string(kVariable) + "=";
    for (size_t i = 0; i < sizeof message; ++i) {
      char hex[3];
      std::snprintf(hex, sizeof hex, "%02x", reinterpret_cast<const unsigned char*>(&message)[i]);
      setting += hex;
    }
    std::vector<char*> environment{setting.data()};
    for (char** entry = environ; *entry; ++entry) environment.push_back(*entry);
    environment.push_back(nullptr);
    pid_t child = 0;
    const int error = posix_spawn(&child, own_path().c_str(), nullptr, nullptr,
                                  const_cast<char**>(probe::peer_arguments()), environment.data());
    int status = 0;
    while (error == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    probe::peer_gone(status);
  }

 private:
  // Under Valgrind or an emulator, running the link itself would run the tool.
  static std::string own_path() {
    char path[PATH_MAX] = "";
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? path : "";
  }

  static constexpr const char* kVariable = "HIP_PROBE_PEER_MESSAGE";
};

// Runs the same case in a second process whose death is no fault, and keeps what that wrote to
// standard error. It observes nothing there: it only ends, with `_Exit`.
struct DoomedProcess {
  // What this process was given, or null in the first one.
  static const char* task() { return std::getenv("HIP_PROBE_DOOMED_TASK"); }

  explicit DoomedProcess(const std::string& given) {
    std::string setting = "HIP_PROBE_DOOMED_TASK=" + given;
    std::vector<char*> environment{setting.data()};
    for (char** entry = environ; *entry; ++entry) environment.push_back(*entry);
    environment.push_back(nullptr);
    const TemporaryFile file;
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, file.path(), O_WRONLY, 0);
    char path[PATH_MAX] = "";
    pid_t child = 0;
    int status = 0;
    const bool ran =
        readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
        posix_spawn(&child, path, &streams, nullptr, const_cast<char**>(probe::peer_arguments()),
                    environment.data()) == 0 &&
        waitpid(child, &status, 0) == child;
    posix_spawn_file_actions_destroy(&streams);
    SKIP_UNLESS(ran, "a second process cannot be started here");
    ended_well = status == 0;
    errors = file.read();
  }

  bool ended_well = false;
  std::string errors;
};
