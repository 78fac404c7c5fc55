// The part of a probe that knows no HIP. It is compiled once, and linked into every unit.
#pragma once

namespace probe {

struct Case {
  const char* id;
  void (*run)();
};

// Each unit defines these. A null id ends the list. Clang would copy a const list to the device.
extern Case cases[];
void clear_last_error();

// False if sabotage makes this call hollow.
bool enter(const char* function);
// The same, but the call counts as entered only once `argument_is_ready` has been called that
// often.
bool enter_after(int arguments, const char* function);
void argument_is_ready();
// True if sabotage asks for this alteration of an argument.
bool is_altered(const char* alteration);
// True if sabotage falsifies this call's status.
bool leave(bool may_have_set_error);

void report_signed(const char* name, const char* kind, long long value);
void report_unsigned(const char* name, unsigned long long value);
void report_real(const char* name, double value);
void report_text(const char* name, const char* text);
// Reports `false`, with the comparison that made it so.
void report_difference(const char* name, const char* expression, const char* got,
                       const char* expected);
void unlaunched(long long status);
void refused(const char* kind, long long status, bool stop);
void skip(const char* reason);

// The arguments with which this program runs the current case again, as its peer.
const char* const* peer_arguments();
// Takes the status from waitpid, or 0 if the peer could not be started.
void peer_gone(int wait_status);

}  // namespace probe
