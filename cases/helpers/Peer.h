#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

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
