// Like an emulator's library, this wraps functions of the C library, and cannot serve them until
// libraries' constructors run. The first of those, the C library's own, sets `environ`.
extern "C" {
extern char** environ;
void* dlsym(void* handle, const char* name);
}

#define WRAP(function)                                                                       \
  extern "C" void wrapped_##function() asm(#function);                                       \
  void wrapped_##function() {                                                                \
    void* arguments = __builtin_apply_args();                                                \
    if (!environ) __builtin_trap();                                                          \
    static void* real = dlsym(reinterpret_cast<void*>(-1) /*RTLD_NEXT*/, #function);         \
    __builtin_return(__builtin_apply(reinterpret_cast<void (*)(...)>(real), arguments, 64)); \
  }

WRAP(fcntl)
WRAP(fcntl64)
WRAP(getpid)
WRAP(setrlimit)
WRAP(sigaction)
WRAP(sigaltstack)
WRAP(snprintf)
WRAP(strcmp)
WRAP(strlen)
WRAP(syscall)
WRAP(vsnprintf)
WRAP(write)
