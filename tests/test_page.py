"""The page, in real Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from conformance.results.load import load_run
from tests.harness import ROOT, WHOLE_RUN_OF_0_1_0, report_of, require, result, run_of
from tests.test_report import HOSTILE

pytestmark = pytest.mark.slow

PUBLISHED = (ROOT / "reports/index.html").as_uri()
PEER = "hipMemcpyPeerAsync/moves-data/within-one-device"
CHIPSTAR, CUDA = "chipstar-pocl", "cuda-7.13-h100"


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    """Offline, and with no script error."""
    clipboard = ["clipboard-read", "clipboard-write"]
    context, errors = browser.new_context(offline=True, permissions=clipboard), []
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    yield page
    context.close()
    assert not errors


def row(page, key):
    return page.locator(f'tr[data-key="{key}"]')


def headings(page):
    return page.locator("#matrix thead th span")


def tick_verdict(page, name):
    page.locator("#verdict-choice").evaluate("choice => choice.open = true")
    page.locator(f'input[name=verdict][value="{name}"]').check()


def open_own(page, harness, corpus, *runs):
    made = report_of([harness.saved(run) for run in runs], corpus)
    page.goto(harness.write("index.html", made["index.html"]).as_uri())


def test_it_leads_with_the_scores_their_caveats_and_the_way_in(page):
    page.goto(PUBLISHED)
    assert page.locator("h2").all_inner_texts()[:2] == ["Scoreboard", "Will it run?"]
    caveats = {
        "rocm-7.2.4-emulated": "emulated",
        "chipstar-level0-no-execution": "nothing executed",
        "cuda-6.2.2-h100": "substituted",
    }
    for name, caveat in caveats.items():
        expect(page.locator("#score-table tr", has_text=name).locator(".badge")).to_contain_text(
            [caveat]
        )
    expect(page.locator("#score-table tr", has_text=CUDA)).to_contain_text("of 799")
    expect(page.locator("header")).to_contain_text("pip install")
    for name in ("The manual", "findings.md"):
        assert (ROOT / "reports" / page.get_by_text(name).first.get_attribute("href")).is_file()


def test_a_run_of_an_earlier_release_is_marked(page, harness, corpus):
    open_own(page, harness, corpus, load_run(WHOLE_RUN_OF_0_1_0))
    expect(page.locator("#score-table .badge")).to_contain_text(["outdated"])
    expect(page.locator("#score-table")).to_contain_text("at least")


@pytest.mark.parametrize("width", [1280, 375])
def test_every_usual_column_is_on_the_screen_under_a_name_of_its_own(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{PUBLISHED}#row={PEER}")
    names = headings(page).all_inner_texts()
    assert len(set(names)) == len(names) == 10
    last = row(page, PEER).locator("td").last.bounding_box()
    assert last["x"] + last["width"] <= width
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_dark_mode(page):
    page.emulate_media(color_scheme="dark")
    page.goto(PUBLISHED)
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 23)")


def test_filters_go_by_the_chosen_columns_alone(page, harness, corpus):
    def shim(name, *verdicts):
        ids = ("hipFree/a", "hipInit/a", "hipMalloc/a")
        return run_of(*map(result, ids, verdicts), name=name)

    runs = shim("a", "pass", "pass", "fail"), shim("b", "pass", "crash", "fail")
    open_own(page, harness, corpus, *runs, shim("c", "timeout", "pass", "pass"))
    shown = page.locator("tr.function button")
    page.get_by_label("Only where they differ").check()
    expect(shown).to_have_count(3)
    page.locator('#score-table input[value="c"]').uncheck()
    expect(headings(page)).to_have_text(["a", "b"])
    expect(shown).to_have_text(["hipInit"])
    page.get_by_label("Only where they differ").uncheck()
    tick_verdict(page, "timeout")
    expect(page.locator("#count")).to_have_text("nothing matches")
    tick_verdict(page, "crash")
    tick_verdict(page, "fail")
    expect(shown).to_have_text(["hipInit", "hipMalloc"])


def test_the_whole_view_survives_a_reload_and_back(page):
    page.goto(PUBLISHED)
    page.locator("#score-table").get_by_label(f"Only {CHIPSTAR}", exact=True).click()
    page.get_by_label("Search").fill("hipMemcpyPeerAsync")
    page.locator("#workload").select_option("upcxx")
    tick_verdict(page, "unsupported")
    row(page, PEER).get_by_text("unsupported").click()
    expect(page.locator("#detail-title")).to_have_text(PEER)
    for leave in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave()
        expect(page.locator("#detail-title")).to_have_text(PEER)
        expect(headings(page)).to_have_text([CHIPSTAR])
        expect(page.locator("#search")).to_have_value("hipMemcpyPeerAsync")
        expect(page.locator("#count")).to_have_text("1 shown")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    page.go_back()
    expect(page.locator("#verdict-count")).to_have_text("any")
    page.get_by_role("link", name="Legend").click()
    assert "workload=upcxx" in page.url


def test_a_cell_has_its_evidence_and_commands_for_its_back_end(page):
    page.goto(f"{PUBLISHED}#cell={PEER}&in={CHIPSTAR}")
    wanted = ["no peer access", "consensus", "as measured", "hipErrorNotSupported"]
    for text in [*wanted, "hipSuccess", "REQUIRE(hipMemcpyPeerAsync(", "(model-labelled)"]:
        expect(page.locator("#detail")).to_contain_text(text)
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    command = f"hip-conformance run --shim=chipstar --case={PEER}"
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"CHIP_BE=opencl CHIP_DEVICE_TYPE=cpu {command}"
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("cell="))


def test_a_function_lists_all_its_faults_and_the_cases_that_it_stops(page):
    page.goto(f"{PUBLISHED}#cell=hipGraphGetNodes&in={CHIPSTAR}")
    assert page.locator("dt:text-is('Faults') + dd a").count() > 1
    stopped = page.locator("dt:text-is('It stops') + dd")
    expect(stopped).to_contain_text("not reached")
    stopped.locator("a").first.click()
    expect(page.locator("dt:text-is('Stopped by') + dd")).to_have_text("hipGraphGetNodes")


def test_a_workloads_blocker_stands_apart_and_leads_to_its_case(page):
    page.goto(f"{PUBLISHED}#columns={CHIPSTAR}")
    page.locator("#workload-table tr", has_text="kokkos").get_by_text("will not run").click()
    blockers = page.locator("dt:text-is('What stops it') + dd")
    expect(blockers).to_contain_text("hipStreamGetDevice")
    expect(page.locator("dt:text-is('Risks') + dd li").first).to_be_hidden()
    assert "hipMemAdvise: undeclared" not in page.locator("#detail").text_content()
    blockers.locator("li", has_text="hipStreamGetDevice").locator("small a").first.click()
    expect(page.locator("#detail-title")).to_contain_text("hipStreamGetDevice/")


def test_blocked_is_not_a_word_of_the_tables(page):
    page.goto(f"{PUBLISHED}#verdict=blocked,blocks")
    shown = " ".join(page.locator("table").all_inner_texts())
    assert "not reached" in shown and "will not run" in shown and "blocked" not in shown


def test_each_column_has_its_triage_list(page):
    page.goto(PUBLISHED)
    expect(page.locator("#causes > details")).to_have_count(10)
    own = page.locator(f'#causes [data-column="{CHIPSTAR}"]')
    own.locator("summary").first.click()
    own.get_by_role("link").first.click()
    expect(page.locator("#detail-title")).to_contain_text("a null argument")
    expect(page.locator("dt:text-is('May free') + dd")).to_contain_text("hipEventCreate")


@pytest.mark.parametrize(
    ("column", "totals"), [(CHIPSTAR, slice(0, 2)), ("chipstar-level0-no-execution", slice(2, 3))]
)
def test_the_areas_add_up_to_the_scoreboard(page, column, totals):
    page.goto(f"{PUBLISHED}#columns={column}")
    board = page.locator(f'#score-table tr:has(input[value="{column}"]) td').all_inner_texts()
    areas = page.locator("tr.area td").all_inner_texts()
    counts = [text for text in areas if "/" in text and ("link" in text) == (column != CHIPSTAR)]
    expected = sum(int(text.split()[0]) for text in board[totals])
    assert sum(int(text.split("/")[0]) for text in counts) == expected


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("hipGetErrorName spelling", "hipGetErrorName"),
        ("hipErrorStreamCaptureInvalidated hipStreamWait", "hipStreamWaitEvent"),
        ("hipErrorOutOfMemory", "hipMalloc"),
        ("virtual", "hipMemMap"),
        ("upcxx", "hipMemcpyPeerAsync"),
    ],
)
def test_search_finds_claims_codes_areas_and_workloads(page, words, found):
    page.goto(PUBLISHED)
    page.get_by_label("Search").fill(words)
    expect(row(page, found)).to_be_visible()
    expect(row(page, "__popc")).to_have_count(0)


def test_the_vendors_differences_and_the_accuracy_are_on_the_page(page):
    page.goto(f"{PUBLISHED}#columns={CUDA}")
    page.get_by_role("link", name="Where the vendors differ").click()
    expect(page.locator("#difference-table")).to_contain_text("cudaErrorMemoryAllocation")
    page.get_by_role("link", name="Accuracy", exact=True).click()
    expect(page.locator("#accuracy-table thead th")).to_have_text(["Case", CUDA])
    page.locator("#accuracy-table td a").first.click()
    expect(page.locator("#detail")).to_contain_text("Worst error")


def test_a_case_that_no_real_shim_passed_is_marked(page):
    page.goto(f"{PUBLISHED}#row=hipLibraryGetGlobal")
    expect(row(page, "hipLibraryGetGlobal/finds-the-variable")).to_contain_text("unconfirmed")
    page.goto(f"{PUBLISHED}#row={PEER}")
    expect(row(page, PEER)).to_be_in_viewport()
    expect(row(page, PEER)).not_to_contain_text("unconfirmed")


def test_the_keyboard_reaches_a_cell_and_returns_to_it(page):
    page.goto(f"{PUBLISHED}#row=area:peer")
    for key in ("Enter", "Enter", "Tab", "Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-title")).to_contain_text("hipDeviceCanAccessPeer")
    page.keyboard.press("Escape")
    expect(row(page, "hipDeviceCanAccessPeer").locator("td a").first).to_be_focused()


def test_focus_is_never_under_the_fixed_heading_or_first_column(page):
    page.set_viewport_size({"width": 800, "height": 400})
    page.goto(f"{PUBLISHED}#row={PEER}")
    is_on_top = """() => {
      const { x, y, height } = document.activeElement.getClientRects()[0];
      return document.activeElement.contains(document.elementFromPoint(x + 2, y + height / 2));
    }"""
    for _ in range(90):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_on_top)


def test_thirty_runs_open_with_ten_and_can_all_be_shown(page, harness, corpus):
    runs = [run_of(result("hipFree/a"), name=f"shim {number}") for number in range(30)]
    open_own(page, harness, corpus, *runs)
    expect(headings(page)).to_have_count(10)
    page.locator("#column-choice summary").click()
    page.get_by_role("button", name="all", exact=True).click()
    expect(headings(page)).to_have_count(30)


def test_a_strangers_text_stays_text(page, harness, corpus):
    fault = result(f"{HOSTILE}/x", "fail", got=HOSTILE, claim=HOSTILE, output=HOSTILE, area=HOSTILE)
    open_own(page, harness, corpus, run_of(fault, name=HOSTILE))
    tick_verdict(page, "fail")
    page.locator("tr.case").get_by_text("✗ fail").click()
    expect(page.locator("#detail")).to_contain_text('<img src=x onerror="alert(1)">')
    expect(page.locator("img")).to_have_count(0)
