class Event {
 public:
  Event() : Event(hipEventDefault) {}
  template <typename Flags>
  explicit Event(Flags flags) {
    REQUIRE(hipEventCreateWithFlags(&event_, flags));
  }
  Event(const Event&) = delete;
  ~Event() { CLEANUP(hipEventDestroy(event_)); }

  operator hipEvent_t() const { return event_; }

 private:
  hipEvent_t event_ = nullptr;
};
