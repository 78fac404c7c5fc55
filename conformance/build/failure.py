"""Tells a tool's failure that is about the source from one that is the machine's."""

import errno
import os
import re
import signal

from conformance.support.processes import NOT_STARTED, Finished

_SIGNAL_BASE = 128
_CRASHES = {"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP"}
_FROM_THE_MACHINE = {
    number: signal.strsignal(number) or number.name
    for number in signal.Signals
    if number.name not in _CRASHES
}
_SHORTAGE = re.compile(
    r"No space left on device|Disk quota exceeded|File too large|File size limit exceeded"
    r"|Cannot allocate memory|out of memory|memory exhausted|\bKilled\b|\bTerminated\b"
    r"|Input/output error|Resource temporarily unavailable|signal (9|15|25)\b"
)
_ALSO_OF_SOURCES = {errno.ENOENT, errno.EINVAL, errno.ENOSYS, errno.ENOTSUP}
"""A shim may lack a file, and its headers may use the other words in a static assertion."""
_SYSTEM_ERRORS = [os.strerror(n) for n in errno.errorcode if n not in _ALSO_OF_SOURCES]
_SYSTEM_SAID = re.compile(
    r"(?:^|(?<=: ))(?:{})(?=$| signal| \()".format(
        "|".join(map(re.escape, [*_SYSTEM_ERRORS, *_FROM_THE_MACHINE.values()]))
    ),
    re.MULTILINE,
)
_DIAGNOSTIC = re.compile(
    r"^\S.*?(?::\d+|\(\d+\)): (?:error\b|fatal error: .*(?:No such file|file not found))"
    r"|undefined (?:reference|(?:\w+ )?symbol)",
    re.MULTILINE,
)
_LACK = re.compile(r"fatal error: .*(?:No such file|file not found)|#\s*error\b")
"""A header may also ask with `__has_include`, and answer with `#error`."""


def machine_trouble(done: Finished) -> str:
    """What certainly went wrong outside the source, in the C library's own words if it has any."""
    if said := _SHORTAGE.search(done.output) or _SYSTEM_SAID.search(done.output):
        return said[0]
    if done.timed_out:
        return "it was stopped"
    if done.status == NOT_STARTED:
        return done.output.strip().partition("\n")[0][:200] or "it was not found"
    ended_by = (-done.status, done.status - _SIGNAL_BASE)
    return next((words for number, words in _FROM_THE_MACHINE.items() if number in ended_by), "")


def is_about_the_source(done: Finished) -> bool:
    """The tool came to its own end, and named a faulty line, or a missing header or symbol."""
    return done.status > 0 and bool(_DIAGNOSTIC.search(done.output)) and not machine_trouble(done)


def lacks_a_file(done: Finished) -> bool:
    """No list of what a tool read can name the file whose arrival would mend this."""
    return bool(_LACK.search(done.output))
