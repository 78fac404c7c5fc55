"""A folder of cases that multiplies the corpus."""

import re
from pathlib import Path

from conformance.corpus.model import Corpus
from conformance.support.data_files import CASES


def write_copies(corpus: Corpus, folder: Path, times: int) -> None:
    """Generated cases have no file to copy, so more copies of the written ones stand for them."""
    written = [case.file for case in corpus.cases.values() if (CASES / case.file).is_file()]
    copies = round((times - 1) * len(corpus.cases) / len(written))
    for file in set(written):
        text = (CASES / file).read_text().replace("basic = true\n", "")
        for copy in range(copies):
            path = folder / f"copy{copy}-{file}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(re.sub(r'^name = "', f'name = "copy{copy}-', text, flags=re.MULTILINE))
