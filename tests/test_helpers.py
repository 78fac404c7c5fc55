"""The C++ of the corpus, as an editor and a reader meet it."""

import re

import pytest

from conformance.corpus import cpp
from conformance.support.data_files import CASES

pytestmark = pytest.mark.slow

HELPERS = CASES / "helpers"


def included_by(name):
    own = re.findall(r'^#include "(\w+\.h)"', (HELPERS / name).read_text(), re.MULTILINE)
    return {name}.union(*(included_by(other) for other in own if (HELPERS / other).exists()))


@pytest.mark.parametrize("name", sorted(path.name for path in HELPERS.glob("*.h")))
def test_a_header_includes_all_the_helpers_that_it_names(corpus, name):
    home = {helper: one.path.rpartition("/")[2] for helper, one in corpus.helpers.items()}
    needed = {home[word] for word in cpp.names((HELPERS / name).read_text()) if word in home}
    assert needed <= included_by(name)
