// Takes "case-id [hollow|falsify function]" lines on standard input, and answers with records:
// one line each, led by the nonce, because shims print to standard output too.
//
//   probe NONCE SECONDS [MASK[|MASK...]=position,...]
//   probe NONCE --peer LINE
//
// SECONDS ends a case that the harness cannot reach. With --peer, it is a case's second process.
#include "probe_runtime.h"

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe_system.h"

namespace probe {
namespace {

// A pipe keeps a write of this size in one piece, whatever other threads and processes print.
constexpr int kLongestRecord = 4096;
constexpr int kLongestText = 1500;
constexpr int kLongestLine = 1024;
constexpr int kDeepestCalls = 16;

struct Stop {};

// Plain data only: `begin_process` runs before any constructor.
const char* nonce = "";
bool is_peer = false;
int records = STDOUT_FILENO;
pid_t own_process;
pthread_t case_thread;
char request[kLongestLine];
char sabotage[16];
char victim[128];
std::atomic<bool> error_may_be_set;
thread_local const char* calls[kDeepestCalls];
thread_local int depth = 0;
thread_local const char* last_call = "-";

// Calls whose arguments are still being worked out, the innermost last.
struct Awaited {
  const char* function;
  int arguments;
};
thread_local Awaited awaited[kDeepestCalls];
thread_local int awaited_count = 0;

// This and the next three functions may run before a preloaded library is ready, so they call
// nothing of the C library. `volatile` keeps the compiler from making such calls of their loops.
void send(const char* text, const char* ending = "") {
  if (kernel::process_id() != own_process) return;  // A child that the shim forked.
  char record[kLongestRecord];
  int length = 0;
  const auto append = [&](const volatile char* part) {
    while (*part && length < kLongestRecord - 1) record[length++] = *part++;
  };
  append("\n");
  append(nonce);
  append(" ");
  append(text);
  append(ending);
  record[length++] = '\n';
  kernel::write(records, record, length);
}

// Tells a crash from a launcher's own failure, whatever status the launcher then gives.
void on_fatal_signal(int number) {
  const char digits[] = {static_cast<char>('0' + number / 10), static_cast<char>('0' + number % 10),
                         '\0'};
  send("signal ", digits);
  kernel::die_of(number);
}

bool is_option(const char* argument) { return argument[0] == '-'; }

void begin_process(int count, char** arguments, char**) {
  if (count < 3) return;
  nonce = arguments[1];
  is_peer = is_option(arguments[2]);
  own_process = kernel::process_id();
  records = kernel::duplicate(STDOUT_FILENO);
  kernel::forbid_core_files();
  kernel::make_signal_stack();
  static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  for (int number : fatal_signals) kernel::handle(number, on_fatal_signal);
  send(is_peer ? "peer hello" : "hello");
}

__attribute__((format(printf, 1, 2))) void emit(const char* format, ...) {
  char text[kLongestRecord];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  send(text);
}

void on_exit_call(int status, void*) {
  if (!is_peer) emit("exit %d", status);
}

// The value of the first of the `|`-separated variables that has one.
const char* mask_in_force(char* variables) {
  char* rest = nullptr;
  for (char* name = strtok_r(variables, "|", &rest); name; name = strtok_r(nullptr, "|", &rest)) {
    const char* value = getenv(name);
    if (value && value[0]) return value;
  }
  return nullptr;
}

// Keeps the given positions of the mask that is in force, so it can only narrow it.
void narrow_mask(const char* choice) {
  char variable[kLongestLine], mask[kLongestRecord] = "";
  snprintf(variable, sizeof variable, "%.*s", static_cast<int>(strcspn(choice, "=")), choice);
  const char* given = mask_in_force(variable);  // Leaves the first name in `variable`.
  for (const char* next = strchr(choice, '='); next && next[1]; next = strchr(next + 1, ',')) {
    const char* entry = given ? given : next + 1;
    for (int skip = given ? atoi(next + 1) : 0; entry && skip > 0; --skip) {
      entry = strchr(entry, ',');
      if (entry) ++entry;
    }
    if (!entry) break;
    const size_t used = strlen(mask);
    snprintf(mask + used, sizeof mask - used, "%s%.*s", used ? "," : "",
             static_cast<int>(strcspn(entry, ",")), entry);
  }
  // Some runtimes read an empty mask as no mask, so only a case that asks for one gets it.
  const bool asked_for_empty = strchr(choice, '=')[1] == '\0';
  setenv(variable, mask[0] || asked_for_empty ? mask : "-1", 1);
}

// Mixes text into an FNV-1a hash, which keeps the names of nodes out of all records.
void mix(unsigned long long& hash, const char* text) {
  do {
    hash = (hash ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
  } while (*text++);
}

// Tells apart processes that were given different devices, without asking the shim: by the node,
// the masks, and the device files that may be opened. A scheduler that confines a job to its
// devices numbers them from 0 in every job.
void report_place() {
  const char* masks = getenv("HIP_PROBE_MASKS");
  if (!masks) return;
  unsigned long long hash = 0xcbf29ce484222325;
  char text[kLongestLine] = "";
  // Unlike the host's name, this is the same in each container on a node.
  if (FILE* boot = fopen("/proc/sys/kernel/random/boot_id", "r")) {
    if (fgets(text, sizeof text, boot)) mix(hash, text);
    fclose(boot);
  }
  snprintf(text, sizeof text, "%s", masks);
  char* rest = nullptr;
  for (char* name = strtok_r(text, "|", &rest); name; name = strtok_r(nullptr, "|", &rest)) {
    mix(hash, getenv(name) ? getenv(name) : "unset");
  }
  glob_t files{};
  glob("/dev/{nvidia[0-9]*,dri/renderD*}", GLOB_BRACE, nullptr, &files);
  for (size_t i = 0; i < files.gl_pathc; ++i) {
    if (access(files.gl_pathv[i], R_OK | W_OK) == 0) mix(hash, files.gl_pathv[i]);
  }
  globfree(&files);
  emit("place %llx", hash);
}

// The launcher starts in the user's folder, since the run's own may be missing on this node.
void leave_the_users_folder() {
  const char* own = getenv("HIP_PROBE_FOLDER");
  if (!own || chdir(own) == 0) return;
  const char* temporary = getenv("TMPDIR");
  if (!temporary || chdir(temporary) != 0) (void)!chdir("/tmp");
}

// Before the unit's own constructors, which may start the runtime.
__attribute__((constructor(101))) void prepare_process(int count, char** arguments) {
  on_exit(on_exit_call, nullptr);
  if (count < 3 || is_peer) return;
  leave_the_users_folder();
  report_place();
  if (count > 3) narrow_mask(arguments[3]);
}

void run_request() {
  char id[kLongestLine] = "";
  sabotage[0] = victim[0] = '\0';
  sscanf(request, "%1023s %15s %127s", id, sabotage, victim);
  const Case* found = cases;
  while (found->id && strcmp(found->id, id) != 0) ++found;
  if (!found->id) return emit("unknown");
  if (!is_peer) emit("begin");
  try {
    found->run();
  } catch (const Stop&) {
    awaited_count = 0;
  }
  victim[0] = '\0';
  if (error_may_be_set) clear_last_error();
  error_may_be_set = false;
  emit(is_peer ? "peer end" : "end");
}

void stop_case() {
  if (pthread_equal(pthread_self(), case_thread) && depth == 0) throw Stop{};
  // No way leads back to the case from a thread or a callback.
  emit(is_peer ? "peer end" : "abandoned");
  _Exit(EXIT_SUCCESS);
}

bool is_sabotaged(const char* how, const char* function) {
  return strcmp(function, victim) == 0 && strcmp(how, sabotage) == 0;
}

void encode_hex(const char* text, char* hex, int longest = kLongestText) {
  hex[0] = '\0';
  for (int i = 0; i < longest && text[i]; ++i) {
    snprintf(hex + 2 * i, 3, "%02x", static_cast<unsigned char>(text[i]));
  }
}

}  // namespace

bool enter(const char* function) {
  calls[depth++ % kDeepestCalls] = function;
  emit("call %s", function);
  return !is_sabotaged("hollow", function);
}

bool enter_after(int arguments, const char* function) {
  if (arguments == 0 || is_sabotaged("hollow", function)) return enter(function);
  awaited[awaited_count++ % kDeepestCalls] = {function, arguments};
  return true;
}

void argument_is_ready() {
  Awaited& innermost = awaited[(awaited_count - 1) % kDeepestCalls];
  if (--innermost.arguments > 0) return;
  --awaited_count;
  enter(innermost.function);
}

bool is_altered(const char* alteration) { return is_sabotaged("alter", alteration); }

bool leave(bool may_have_set_error) {
  last_call = calls[--depth % kDeepestCalls];
  emit("return %s", last_call);
  if (may_have_set_error) error_may_be_set = true;
  return is_sabotaged("falsify", last_call);
}

void report_signed(const char* name, const char* kind, long long value) {
  emit("observe %s %s %s %lld", name, last_call, kind, value);
}

void report_unsigned(const char* name, unsigned long long value) {
  emit("observe %s %s integer %llu", name, last_call, value);
}

void report_real(const char* name, double value) {
  emit("observe %s %s real %.17g", name, last_call, value);
}

void report_text(const char* name, const char* text) {
  char hex[2 * kLongestText + 1];
  encode_hex(text ? text : "(null)", hex);
  emit("observe %s %s text %s", name, last_call, hex);
}

void report_difference(const char* name, const char* expression, const char* got,
                       const char* expected) {
  constexpr int kLongestPart = kLongestText / 3;
  char hex[3][2 * kLongestPart + 1];
  encode_hex(expression, hex[0], kLongestPart);
  encode_hex(got, hex[1], kLongestPart);
  encode_hex(expected, hex[2], kLongestPart);
  emit("differs %s %s %s %s %s", name, last_call, hex[0], hex[1], hex[2]);
}

void unlaunched(long long status) { emit("unlaunched %s %lld", last_call, status); }

void refused(const char* kind, long long status, bool stop) {
  emit("refused %s %s %lld", last_call, kind, status);
  if (stop) stop_case();
}

void skip(const char* reason) {
  char hex[2 * kLongestText + 1];
  encode_hex(reason, hex);
  emit("skip %s", hex);
  stop_case();
}

const char* const* peer_arguments() {
  static const char* const arguments[] = {"probe", nonce, "--peer", request, nullptr};
  return arguments;
}

void peer_gone(int wait_status) {
  emit("peer gone %d",
       WIFSIGNALED(wait_status) ? -WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}

}  // namespace probe

// Runs before any library's constructor, so that a shim that dies there is seen to have started.
__attribute__((section(".preinit_array"),
               used)) static void (*begin_first)(int, char**, char**) = probe::begin_process;

int main(int count, char** arguments) {
  if (count < 3) {
    fputs("This probe is run by hip-conformance.\n", stderr);
    return EXIT_FAILURE;
  }
  probe::case_thread = pthread_self();
  if (probe::is_peer) {
    snprintf(probe::request, sizeof probe::request, "%s", arguments[3]);
    probe::run_request();
    return EXIT_SUCCESS;
  }
  const unsigned last_resort_seconds = atoi(arguments[2]);
  probe::emit("ready");
  while (fgets(probe::request, sizeof probe::request, stdin)) {
    alarm(last_resort_seconds);
    probe::run_request();
    alarm(0);
  }
  alarm(last_resort_seconds);
  return EXIT_SUCCESS;
}
