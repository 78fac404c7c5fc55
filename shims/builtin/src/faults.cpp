#include "faults.h"

#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

namespace model {
namespace {

enum class Fault {
  kNone,
  kUnsupported,
  kWrongCode,
  kRefuse,
  kHollow,
  kAbort,
  kSegfault,
  kExit,
  kHang,
  kHangIgnoringTerm,
  kAbortAtExit,
  kFlaky,
  kFlood,
  kNoise,
  kFork,
  kCloseStdout,
  kKill,
  kLoseDevice,
  kSlow,
};

// The harness reads this table, to refuse a misspelt fault.
constexpr std::pair<const char*, Fault> kFaults[] = {
    {"unsupported", Fault::kUnsupported},
    {"wrong-code", Fault::kWrongCode},
    {"refuse", Fault::kRefuse},
    {"hollow", Fault::kHollow},
    {"abort", Fault::kAbort},
    {"segfault", Fault::kSegfault},
    {"exit", Fault::kExit},
    {"hang", Fault::kHang},
    {"hang-ignoring-term", Fault::kHangIgnoringTerm},
    {"abort-at-exit", Fault::kAbortAtExit},
    {"flaky", Fault::kFlaky},
    {"flood", Fault::kFlood},
    {"noise", Fault::kNoise},
    {"fork", Fault::kFork},
    {"close-stdout", Fault::kCloseStdout},
    {"kill", Fault::kKill},
    {"lose-device", Fault::kLoseDevice},
    {"slow", Fault::kSlow},
};

Fault fault_of(const char* function) {
  const char* setting = std::getenv("HIP_BUILTIN_FAULTS");
  if (!setting) return Fault::kNone;
  const std::string list = std::string(",") + setting + ",";
  for (const auto& [kind, fault] : kFaults) {
    if (list.find(std::string(",") + function + ":" + kind + ",") != list.npos) return fault;
  }
  return Fault::kNone;
}

// What must outlast a process is kept in its folder, which all probes of a run share.
constexpr const char* kLostFile = "builtin-device-lost";
constexpr const char* kTurnsFile = "builtin-flaky-turns";

size_t append_byte(const char* path) {
  FILE* file = std::fopen(path, "a");
  if (!file) return 0;
  std::fputc('.', file);
  const size_t size = std::ftell(file);
  std::fclose(file);
  return size;
}

[[noreturn]] void hang() {
  for (;;) pause();
}

[[noreturn]] void flood() {
  const std::string text(1 << 16, 'x');
  for (;;) std::fputs(text.c_str(), stdout);
}

void misbehave(Fault fault) {
  static constexpr char kNoise[] = "end\n\0\x1b[31m\xff\xfe<&]]>\nobserve status - status 0";
  switch (fault) {
    case Fault::kAbort:
      std::abort();
    case Fault::kSegfault:
      return (void)raise(SIGSEGV);
    case Fault::kExit:
      std::exit(EXIT_SUCCESS);
    case Fault::kHangIgnoringTerm:
      signal(SIGTERM, SIG_IGN);
      hang();
    case Fault::kHang:
      hang();
    case Fault::kAbortAtExit:
      return (void)std::atexit(std::abort);
    case Fault::kFlood:
      flood();
    case Fault::kNoise:
      return (void)!write(STDOUT_FILENO, kNoise, sizeof kNoise);
    case Fault::kFork:
      if (fork() == 0) setsid(), hang();
      return;
    case Fault::kCloseStdout:
      return (void)close(STDOUT_FILENO);
    case Fault::kKill:
      return (void)raise(SIGKILL);
    case Fault::kLoseDevice:
      append_byte(kLostFile);
      std::abort();
    case Fault::kSlow:
      return (void)usleep(100 * 1000);
    default:
      return;
  }
}

}  // namespace

hipError_t with_faults(const char* function, const std::function<hipError_t()>& body) {
  if (access(kLostFile, F_OK) == 0) return hipErrorLaunchFailure;
  const Fault fault = fault_of(function);
  misbehave(fault);
  if (fault == Fault::kUnsupported) return hipErrorNotSupported;
  if (fault == Fault::kRefuse) return hipErrorUnknown;
  if (fault == Fault::kHollow) return hipSuccess;
  if (fault == Fault::kFlaky && append_byte(kTurnsFile) % 2 == 1) return hipErrorUnknown;
  const hipError_t status = body();
  return fault == Fault::kWrongCode && status != hipSuccess ? hipErrorUnknown : status;
}

}  // namespace model
