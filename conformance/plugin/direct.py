"""For `hip-conformance run`: leaves out the parts of pytest that a run does not need.

For thousands of cases, set-up, capture and tear-down cost more than the rest of a warm run.
"""

import pytest

from conformance.plugin.items import CaseItem

_NEEDS_NO_SET_UP = pytest.StashKey[bool]()
_WITHOUT_BANNERS = -2


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """The run's own summary says more than pytest's header and counts."""
    given = session.config.option
    if given.verbose <= 0 and not given.collectonly:
        given.verbose = _WITHOUT_BANNERS


def pytest_collection_finish(session: pytest.Session) -> None:
    """A plugin that the user names gets all of its hooks, and a mark such as `skip` its effect."""
    named = set(session.config.option.plugins) - {__name__, __package__}
    session.stash[_NEEDS_NO_SET_UP] = not named and all(
        isinstance(item, CaseItem) and not item.own_markers for item in session.items
    )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> bool | None:
    if not item.session.stash[_NEEDS_NO_SET_UP]:
        return None
    hooks = item.config.hook
    hooks.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    endings = (KeyboardInterrupt, pytest.exit.Exception)
    call = pytest.CallInfo.from_call(item.runtest, "call", reraise=endings)
    hooks.pytest_runtest_logreport(report=hooks.pytest_runtest_makereport(item=item, call=call))
    hooks.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True
