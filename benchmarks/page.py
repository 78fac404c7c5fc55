"""How soon the page opens, and answers a search, with many runs of the whole suite."""

import shutil
import statistics
import time
from pathlib import Path

from msgspec.structs import replace

from conformance.corpus.load import load_corpus
from conformance.report.outputs import read_runs, report_files
from conformance.results.load import load_run
from conformance.results.references import reference_runs
from conformance.results.runfile import format_run


def page_of(count: int, folder: Path) -> Path:
    """Its columns are the references' runs in turn, under other names."""
    runs, paths = [*map(load_run, reference_runs())], []
    for number in range(count):
        run = runs[number % len(runs)]
        paths.append(folder / f"{number}.json")
        paths[-1].write_text(format_run(replace(run, shim=replace(run.shim, name=f"s{number}"))))
    page = folder / "index.html"
    page.write_text(report_files(read_runs(paths), load_corpus())["index.html"])
    return page


def seconds_to_open_and_search(path: Path) -> tuple[float, float]:
    from playwright.sync_api import sync_playwright  # Only developers have it.

    with sync_playwright() as playwright:
        browser, times = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        for _ in range(5):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(path.as_uri())
            page.wait_for_selector("tr.area", state="attached")
            opened = time.perf_counter()
            page.fill("#search", "hipErrorOutOfMemory")
            page.wait_for_selector('tr[data-key="hipMalloc"]', state="attached")
            times.append((opened - start, time.perf_counter() - opened))
            page.close()
    opening, searching = map(statistics.median, zip(*times, strict=True))
    return opening, searching
