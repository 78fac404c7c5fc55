// Whether the shim fills in the flags of `arch` at all. The wrappers over CUDA do not.
inline bool has_features() { return properties_of(0).arch.hasGlobalInt32Atomics; }
