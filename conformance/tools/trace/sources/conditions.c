// Follows what the program allocates and creates. To ask HIP instead would change its last error.
#define _GNU_SOURCE
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "recorder.h"

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

typedef struct {
  uintptr_t start, end;
  const char* kind;
} Range;

// Each tree holds only what is alive. A stream is a range of one byte.
static void *allocations, *streams;
static pthread_mutex_t trees = PTHREAD_MUTEX_INITIALIZER;
static atomic_int captures, threads, first_device = -1;
static atomic_bool has_two_devices;

static void lock(void) { pthread_mutex_lock(&trees); }

static void unlock(void) { pthread_mutex_unlock(&trees); }

__attribute__((constructor)) static void survive_forks(void) {
  pthread_atfork(lock, unlock, unlock);
}

// Ranges that overlap are equal, so an address finds the allocation that it lies in.
static int compare(const void* left, const void* right) {
  const Range *one = left, *other = right;
  return (one->start >= other->end) - (other->start >= one->end);
}

static Range range_at(const void* start, size_t bytes, const char* kind) {
  return (Range){(uintptr_t)start, (uintptr_t)start + bytes, kind};
}

static void replace(void** tree, Range range) {
  lock();
  for (Range** found; (found = tfind(&range, tree, compare));) {
    Range* old = *found;
    tdelete(old, tree, compare);
    free(old);
  }
  Range* kept = range.kind ? malloc(sizeof *kept) : NULL;
  if (kept) {
    *kept = range;
    tsearch(kept, tree, compare);
  }
  unlock();
}

static Range find(void* const* tree, const void* address) {
  const Range wanted = range_at(address, 1, NULL);
  lock();
  Range** found = tfind(&wanted, tree, compare);
  const Range range = found ? **found : wanted;
  unlock();
  return range;
}

const char* kind_of_memory(Call* call, const void* address) {
  if (!address) return NULL;
  const Range range = find(&allocations, address);
  if (!range.kind) return "host";
  if (range.start != (uintptr_t)address) call->pointer = "interior";
  if (!call->pointer) call->pointer = "base";
  return range.kind;
}

void remember_memory(const void* start, size_t bytes, const char* kind) {
  if (start && bytes) replace(&allocations, range_at(start, bytes, kind));
}

void forget_memory(const void* start) {
  if (find(&allocations, start).start == (uintptr_t)start) remember_memory(start, 1, NULL);
}

const char* size_class(size_t bytes) {
  if (bytes == 0) return "zero";
  if (bytes <= 64 << 10) return "small";
  if (bytes <= 64 << 20) return "medium";
  return bytes <= 4ull << 30 ? "large" : "huge";
}

const char* kind_of_stream(const void* stream, bool null_is_per_thread) {
  if ((uintptr_t)stream == PER_THREAD_STREAM || (!stream && null_is_per_thread))
    return "per-thread";
  return (uintptr_t)stream <= LEGACY_STREAM ? "null" : find(&streams, stream).kind;
}

void remember_stream(const void* stream, const char* kind) {
  replace(&streams, range_at(stream, 1, kind));
}

void forget_stream(const void* stream) { remember_stream(stream, NULL); }

const char* kind_of_options(int count, const char* const* options) {
  for (int i = 0; options && i < count; ++i) {
    if (options[i] && strpbrk(options[i], " \t\n\"'\\()[]{}<>|&;$*?`#~")) return "special";
  }
  return "plain";
}

void count_captures(int change) { captures += change; }

void note_device(int device) {
  int first = -1;
  if (!atomic_compare_exchange_strong(&first_device, &first, device) && first != device) {
    has_two_devices = true;
  }
}

void note_situation(Call* call) {
  static __thread bool is_counted;
  if (!is_counted) ++threads;
  is_counted = true;
  if (captures > 0) call->capture = "during-capture";
  if (threads > 1) call->thread = "other-thread";
  if (has_two_devices) call->devices = "two";
}
