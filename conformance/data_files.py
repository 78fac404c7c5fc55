"""Where the shipped data lies: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent

CASES = _DATA / "cases"
SHIMS = _DATA / "shims"
PUBLISHED_RUNS = _DATA / "reports" / "runs"
PUBLISHED_DEPTHS = _DATA / "reports" / "depth"
SNAPSHOTS = CASES / "api"
RELEASES = CASES / "releases"
PROFILES = CASES / "profiles"
BASELINES = SHIMS / "baselines"
