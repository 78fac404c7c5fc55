#include <functional>

// Runs a check on each kind of stream that can be created, and on the null stream if that is
// wanted. It gives "none", or the first miss with its kind of stream.
inline std::string order_on_each_stream(const std::function<std::string(hipStream_t)>& check,
                                        bool with_null = true) {
  std::string miss = check(Stream());
  if (miss != "none") return "on a non-blocking stream: " + miss;
  miss = check(Stream(hipStreamDefault));
  if (miss != "none") return "on a blocking stream: " + miss;
  miss = check(UrgentStream());
  if (miss != "none") return "on a stream of the greatest priority: " + miss;
  miss = with_null ? check(nullptr) : "none";
  return miss == "none" ? miss : "on the null stream: " + miss;
}
