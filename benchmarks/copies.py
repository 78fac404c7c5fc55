"""A folder of cases that multiplies the corpus."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from conformance.corpus.model import Corpus
from conformance.support.data_files import CASES, TABLES


def write_copies(corpus: Corpus, folder: Path, times: int) -> None:
    """Generated cases have no file to copy, so more copies of the written ones stand for them."""
    written = [case.file for case in corpus.cases.values() if (CASES / case.file).is_file()]
    copies = round((times - 1) * len(corpus.cases) / len(written))
    for file in set(written):
        document = tomllib.loads((CASES / file).read_text())
        for copy in range(copies):
            path = folder / f"copy{copy}-{file}"
            path.parent.mkdir(parents=True, exist_ok=True)
            cases = [_renamed(case, f"copy{copy}-") for case in document["case"]]
            path.write_text(tomlkit.dumps(document | {"case": cases}))


def _renamed(case: dict[str, Any], prefix: str) -> dict[str, Any]:
    template = TABLES / "templates" / f"{case.get('template')}.toml"
    name = case.get("name") or tomllib.loads(template.read_text())["name"]
    return case | {"name": prefix + name, "basic": False}
