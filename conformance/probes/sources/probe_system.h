// System calls that pass by the C library. A preloaded library (an emulator, a profiler, a
// sanitiser) may wrap any of its functions, and cannot serve them before its own constructor has
// run. So code that may run earlier than that calls only what is here.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace probe::kernel {

// Gives the result, or the negated error number.
inline long call(long number, long first = 0, long second = 0, long third = 0, long fourth = 0) {
#if defined(__x86_64__)
  long result;
  asm volatile("mov %5, %%r10\n\tsyscall"
               : "=a"(result)
               : "a"(number), "D"(first), "S"(second), "d"(third), "r"(fourth)
               : "rcx", "r10", "r11", "memory");
  return result;
#elif defined(__aarch64__)
  long result;
  asm volatile(
      "mov x8, %1\n\tmov x0, %2\n\tmov x1, %3\n\tmov x2, %4\n\tmov x3, %5\n\t"
      "svc 0\n\tmov %0, x0"
      : "=r"(result)
      : "r"(number), "r"(first), "r"(second), "r"(third), "r"(fourth)
      : "x0", "x1", "x2", "x3", "x8", "memory");
  return result;
#else
  // Of all the C library's functions, this is the one that is least often wrapped.
  const long result = syscall(number, first, second, third, fourth);
  return result < 0 ? -errno : result;
#endif
}

inline long address(const void* pointer) { return reinterpret_cast<long>(pointer); }

inline pid_t process_id() { return static_cast<pid_t>(call(SYS_getpid)); }

inline int duplicate(int file) {
  return static_cast<int>(call(SYS_fcntl, file, F_DUPFD_CLOEXEC, 3));
}

inline void write(int file, const char* bytes, long size) {
  while (call(SYS_write, file, address(bytes), size) == -EINTR) {
  }
}

inline void forbid_core_files() {
  static const rlimit64 none{0, 0};
  call(SYS_prlimit64, 0, RLIMIT_CORE, address(&none));
}

// Gives this thread a stack on which a handler can run after its own stack has overflowed.
inline void make_signal_stack() {
  static char memory[1 << 16];
  static const stack_t stack{memory, 0, sizeof memory};
  call(SYS_sigaltstack, address(&stack));
}

// The handler must not return, since only the C library knows the way back from one.
inline void handle(int number, void (*handler)(int)) {
  constexpr unsigned long kHasWayBack = 0x04000000;  // x86-64 delivers no signal without this.
  // The kernel's own layout of `struct sigaction`.
  const struct {
    void (*handler)(int);
    unsigned long flags;
    void (*way_back)();
    unsigned long mask;
  } action{handler, SA_ONSTACK | SA_NODEFER | kHasWayBack, nullptr, 0};
  call(SYS_rt_sigaction, number, address(&action), 0, sizeof action.mask);
}

// Ends the process as that signal would have, had it not been handled.
[[noreturn]] inline void die_of(int number) {
  handle(number, SIG_DFL);
  call(SYS_tgkill, process_id(), call(SYS_gettid), number);
  // The first process of a container is spared the signals that it sends itself.
  while (true) call(SYS_exit_group, 128 + number);
}

}  // namespace probe::kernel
