// What the rendered wrappers need of the recorder. It is C, because a preloaded C++ library would
// force its own libstdc++ on the program.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

enum { MOST_CHOICES = 3 };

// One call, without anything that is the program's own: no address, no size and no data. Each text
// is a literal, or null where the condition does not apply.
typedef struct {
  const char* function;
  const char* memory;
  const char* source;
  const char* destination;
  const char* pointer;
  const char* size;
  const char* stream;
  const char* capture;
  const char* thread;
  const char* devices;
  const char* parameters;
  const char* options;
  int64_t status;
  int64_t choice_count;
  int64_t choices[MOST_CHOICES];
} Call;

// HIP's own function, or null if no loaded library has it. `kept` saves the next search.
void* real_function(const char* symbol, void** kept);

// False for a call that HIP makes of itself, which is not the program's.
bool enter(void);
void leave(void);

void note_situation(Call* call);
void record(const Call* call);

// Also sets the call's `pointer`.
const char* kind_of_memory(Call* call, const void* address);
const char* size_class(size_t bytes);
void remember_memory(const void* start, size_t bytes, const char* kind);
void forget_memory(const void* start);

const char* kind_of_stream(const void* stream, bool null_is_per_thread);
void remember_stream(const void* stream, const char* kind);
void forget_stream(const void* stream);

const char* kind_of_options(int count, const char* const* options);

void count_captures(int change);
void note_device(int device);

// The compiler turns `<<<>>>` into two calls. This says whether the first has just been made.
extern __thread bool is_launch_configured;
