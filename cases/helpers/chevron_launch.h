// Announces a `<<<>>>` launch, which the harness cannot see, so that a crash is charged to it.
template <typename Launch>
void chevron_launch(Launch launch) {
  const auto triple_chevron = [](Launch& statement) {
    statement();
    return true;
  };
  (void)ANNOUNCE(triple_chevron, launch);
}
