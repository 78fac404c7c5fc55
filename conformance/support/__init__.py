"""The plumbing: files, processes, the cache, errors and output. It knows nothing of HIP."""
