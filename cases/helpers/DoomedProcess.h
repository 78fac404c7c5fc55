#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cassert>
#include <climits>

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
