// hipDeviceptr_t is a pointer on some platforms and an integer on others.
inline hipDeviceptr_t driver_pointer(const void* pointer) { return (hipDeviceptr_t)pointer; }
