// Runs a function on a second thread, which may observe but not require.
template <typename Function>
void in_thread(Function function) {
  std::thread(function).join();
}
