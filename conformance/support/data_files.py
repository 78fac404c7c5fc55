"""Where the shipped data lies: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent

CASES = _ROOT / "cases"
TABLES = CASES / "tables"
DATA = _ROOT / "data"
SNAPSHOTS = DATA / "api"
RELEASES = DATA / "releases"
PROFILES = DATA / "profiles"
SHIMS = _ROOT / "shims"
BASELINES = SHIMS / "baselines"
PUBLISHED_RUNS = _ROOT / "reports" / "runs"
PUBLISHED_DEPTHS = _ROOT / "reports" / "depth"
