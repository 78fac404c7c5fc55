// What reaches standard output from `launch` until the device has been synchronised.
template <typename Launch>
std::string printed_during(Launch launch) {
  TemporaryFile file;
  const int original = dup(STDOUT_FILENO);
  FILE* capture = std::fopen(file.path(), "w");
  dup2(fileno(capture), STDOUT_FILENO);
  launch();
  CLEANUP(hipDeviceSynchronize());
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  std::fclose(capture);
  return file.read();
}
