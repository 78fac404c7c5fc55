// For cases that hold an answer against something else. A refusal is the sweeps' to report.
inline int attribute_or_skip(hipDeviceAttribute_t attribute) {
  const auto answer = attribute_answer(attribute);
  SKIP_UNLESS(answer.has_value(), "the device does not answer the attribute");
  return *answer;
}
