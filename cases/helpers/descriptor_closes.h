#include <unistd.h>

// Closes a file descriptor, and tells whether it was an open one.
inline bool descriptor_closes(int descriptor) { return descriptor > 2 && close(descriptor) == 0; }
