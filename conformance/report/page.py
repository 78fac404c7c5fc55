"""The page: one file with its data, style and script, which works offline."""

import base64
import hashlib
import json
from collections.abc import Sequence
from typing import Any

from conformance.corpus.model import Corpus
from conformance.report.page_data import page_blocks
from conformance.report.table import Column, Table
from conformance.support.data_files import PACKAGE

_FOLDER = PACKAGE / "report" / "templates"
_SCRIPTS = (
    "elements",
    "data",
    "address",
    "filters",
    "matrix",
    "dialogs",
    "sections",
    "changes",
    "main",
)


def page_parts(table: Table, corpus: Corpus, references: Sequence[Column]) -> dict[str, Any]:
    """What `index.html.j2` takes beyond the other templates."""
    script = "\n".join((_FOLDER / "page" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    blocks = page_blocks(table, corpus, references)
    return {
        "blocks": {name: _as_script_text(block) for name, block in blocks.items()},
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": (_FOLDER / "page.css").read_text("utf-8"),
        "ranked": table.ranked,
    }


def _as_script_text(block: Any) -> str:
    return json.dumps(block, separators=(",", ":")).replace("<", "\\u003c")
