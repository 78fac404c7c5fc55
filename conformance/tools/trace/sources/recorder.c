// Writes each call that differs from all earlier ones as a line, at once, so a crash loses nothing.
#define _GNU_SOURCE
#include "recorder.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { SLOTS = 1 << 16, MOST_PROBES = 64, LINE_BYTES = 1024 };

__thread bool is_launch_configured;
static __thread int depth;
static _Atomic uint64_t seen[SLOTS];
static char log_path[PATH_MAX];

// Each machine has a file of its own, since appending is not atomic across a network.
static void find_log(void) {
  struct utsname machine;
  const char* folder = getenv("HIP_CONFORMANCE_TRACE");
  if (!folder || uname(&machine) != 0) return;
  snprintf(log_path, sizeof log_path, "%s/%s.log", folder, machine.nodename);
}

// No descriptor stays open, since the program may close or count them.
static void write_line(const char* line) {
  // Another library's constructor may call HIP before ours has run.
  if (!log_path[0]) find_log();
  const int log = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (log < 0) return;
  (void)!write(log, line, strlen(line));
  close(log);
}

static bool is_new(const Call* call) {
  uint64_t words[sizeof *call / sizeof(uint64_t)], hash = 0;
  memcpy(words, call, sizeof words);
  for (size_t i = 0; i < sizeof words / sizeof *words; ++i) {
    hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 29;
  }
  const uint64_t mark = hash | 1;
  for (uint64_t probe = 0; probe < MOST_PROBES; ++probe) {
    _Atomic uint64_t* slot = &seen[((hash >> 32) + probe) % SLOTS];
    uint64_t held = atomic_load(slot);
    if (held == 0 && atomic_compare_exchange_strong(slot, &held, mark)) return true;
    if (held == mark) return false;
  }
  static atomic_flag has_said = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&has_said)) write_line("note full\n");
  return false;
}

void record(const Call* call) {
  if (!is_new(call)) return;
  const char* const conditions[][2] = {
      {"memory", call->memory},
      {"source", call->source},
      {"destination", call->destination},
      {"pointer", call->pointer},
      {"size", call->size},
      {"stream", call->stream},
      {"capture", call->capture},
      {"thread", call->thread},
      {"devices", call->devices},
      {"parameters", call->parameters},
      {"options", call->options},
  };
  char line[LINE_BYTES];
  char* end = line + sprintf(line, "call %s %lld", call->function, (long long)call->status);
  for (size_t i = 0; i < sizeof conditions / sizeof *conditions; ++i) {
    if (conditions[i][1]) end += sprintf(end, " %s=%s", conditions[i][0], conditions[i][1]);
  }
  for (int i = 0; i < call->choice_count; ++i) {
    end += sprintf(end, " %lld", (long long)call->choices[i]);
  }
  strcpy(end, "\n");
  write_line(line);
}

bool enter(void) { return depth++ == 0; }

void leave(void) { --depth; }

typedef struct {
  int to_skip;
  char name[PATH_MAX];
} Wanted;

static int copy_name(struct dl_phdr_info* object, size_t size, void* data) {
  Wanted* wanted = data;
  if (!object->dlpi_name[0] || wanted->to_skip-- > 0) return 0;
  snprintf(wanted->name, sizeof wanted->name, "%s", object->dlpi_name);
  return 1;
}

// A plugin, such as a Python extension, brings HIP in out of the reach of RTLD_NEXT.
static void* among_plugins(const char* symbol) {
  Dl_info ours, theirs;
  dladdr(seen, &ours);
  Wanted wanted;
  for (int index = 0; wanted.to_skip = index, dl_iterate_phdr(copy_name, &wanted); ++index) {
    void* object = dlopen(wanted.name, RTLD_LAZY | RTLD_NOLOAD);
    if (!object) continue;
    void* found = dlsym(object, symbol);
    const bool is_hips = found && dladdr(found, &theirs) && theirs.dli_fbase != ours.dli_fbase;
    // The address is kept, so its library must outlive the plugin.
    if (is_hips) dlopen(theirs.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    dlclose(object);
    if (is_hips) return found;
  }
  return NULL;
}

void* real_function(const char* symbol, void** kept) {
  void* found = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
  if (found) return found;
  found = dlsym(RTLD_NEXT, symbol);
  if (!found) {
    found = among_plugins(symbol);
    dlerror();
  }
  __atomic_store_n(kept, found, __ATOMIC_RELEASE);
  return found;
}

__attribute__((constructor)) static void start(void) { find_log(); }
